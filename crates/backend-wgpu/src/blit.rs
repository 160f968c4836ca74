//! A draw that stretches one texture over another. wgpu's own `TextureBlitter` starts from WGSL
//! text, which older validation layers reject.

use proofmark_scene::BackendError;
use proofmark_shader::Shader;

use crate::pipeline::create_module;

const WGSL: &str = "
@group(0) @binding(0) var source: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) share: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let share = 2.0 * vec2f(f32(index & 1u), f32(index >> 1u));
    return Corner(vec4f(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, 0.0, 1.0), share);
}

@fragment
fn copy(corner: Corner) -> @location(0) vec4f {
    let size = textureDimensions(source);
    return textureLoad(source, min(vec2u(corner.share * vec2f(size)), size - 1u), 0);
}
";

pub struct Blit {
    pipeline: wgpu::RenderPipeline,
    source: wgpu::BindGroup,
}

impl Blit {
    /// A copy from `source` to targets of `format`.
    pub fn new(
        device: &wgpu::Device,
        source: &wgpu::Texture,
        format: wgpu::TextureFormat,
    ) -> Result<Self, BackendError> {
        let module = &create_module(device, &Shader::parse("blit.wgsl", WGSL)?)?;
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("blit"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let resource = wgpu::BindingResource::TextureView(&source.create_view(&Default::default()));
        let source = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("blit"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
        });
        Ok(Self { pipeline, source })
    }

    pub fn record(&self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::Texture) {
        let (view, ops) = (&target.create_view(&Default::default()), wgpu::Operations::default());
        let color =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.source, &[]);
        pass.draw(0..3, 0..1);
    }
}
