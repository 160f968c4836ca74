//! The attachments of passes.

use proofmark_scene::*;
use wgpu::TextureUsages as Usage;

use crate::conv::{self, DEPTH_FORMAT};
use crate::device::Device;
use crate::resources::{Bindings, texture_descriptor};

/// One layer that passes can draw into.
pub struct Surface {
    pub texture: wgpu::Texture,
    pub layer: u32,
    view: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: Option<wgpu::TextureView>,
    depth_store: wgpu::StoreOp,
}

pub struct Targets {
    output: Vec<Surface>,
    /// By texture, then by layer; empty for a texture that is not rendered.
    textures: Vec<Vec<Surface>>,
}

impl Targets {
    pub fn new(device: &Device, scene: &ValidResources, bindings: &Bindings) -> Self {
        let Output { size, format, .. } = scene.output;
        let mut usage = Usage::RENDER_ATTACHMENT | Usage::COPY_SRC;
        usage.set(Usage::TEXTURE_BINDING, device.adapter.surface.is_some());
        let device = &device.raw;
        let output =
            device.create_texture(&texture_descriptor(size, conv::format(format), 1, usage));
        let textures = (0..).map(TextureId).zip(&bindings.textures).map(|(id, raw)| {
            match scene[id].contents {
                TextureContents::Rendered => {
                    surfaces(device, scene, Some(id), raw, bindings.depths[id.index()].clone())
                }
                TextureContents::Fixed(_) => Vec::new(),
            }
        });
        Self { output: surfaces(device, scene, None, &output, None), textures: textures.collect() }
    }

    pub fn get(&self, target: Target) -> &Surface {
        match target {
            Target::Output => &self.output[0],
            Target::Texture { texture, layer } => &self.textures[texture.index()][layer as usize],
        }
    }
}

/// The layers of a texture, or with `None` of the output. They share one depth buffer, which
/// is `kept_depth` if shaders read it.
fn surfaces(
    device: &wgpu::Device,
    scene: &ValidResources,
    id: Option<TextureId>,
    texture: &wgpu::Texture,
    kept_depth: Option<wgpu::TextureView>,
) -> Vec<Surface> {
    let target = id.map_or(Target::Output, |texture| Target::Texture { texture, layer: 0 });
    let Output { size, samples, .. } = scene.attachment(target);
    let transient = |format| {
        let descriptor = texture_descriptor(size, format, samples, Usage::RENDER_ATTACHMENT);
        device.create_texture(&descriptor).create_view(&Default::default())
    };
    let multisampled = (samples > 1).then(|| transient(texture.format()));
    let depth_store =
        if kept_depth.is_some() { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard };
    let depth = kept_depth.or_else(|| scene.needs_depth(id).then(|| transient(DEPTH_FORMAT)));
    let surface = |layer| Surface {
        texture: texture.clone(),
        layer,
        view: texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            usage: Some(Usage::RENDER_ATTACHMENT),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        }),
        multisampled: multisampled.clone(),
        depth: depth.clone(),
        depth_store,
    };
    (0..texture.depth_or_array_layers()).map(surface).collect()
}

impl Surface {
    /// Starts `pass`. Only the resolved colour, and a depth that shaders read, is stored.
    pub fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        pass: &Pass,
    ) -> wgpu::RenderPass<'a> {
        use wgpu::{LoadOp::Clear, Operations, StoreOp};
        let [r, g, b, a] = pass.clear_color.map(f64::from);
        let (view, resolve_target, store) = match &self.multisampled {
            Some(samples) => (samples, Some(&self.view), StoreOp::Discard),
            None => (&self.view, None, StoreOp::Store),
        };
        let ops = Operations { load: Clear(wgpu::Color { r, g, b, a }), store };
        let color =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops };
        let depth = self.depth.as_ref().zip(pass.clear_depth).map(|(view, value)| {
            let depth_ops = Some(Operations { load: Clear(value), store: self.depth_store });
            wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: depth,
            ..Default::default()
        })
    }
}
