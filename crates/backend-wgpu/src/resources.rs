//! Buffers, textures, samplers and bind groups.

use proofmark_scene::*;
use wgpu::{BufferUsages, TextureUsages};

use crate::conv;
use crate::device::Device;

/// A scene's resources, each at the position of its id.
pub struct Bindings {
    pub buffers: Vec<wgpu::Buffer>,
    pub textures: Vec<wgpu::Texture>,
    /// For each texture, the depth buffer of its pass, if shaders read that.
    pub depths: Vec<Option<wgpu::TextureView>>,
    pub layouts: Vec<wgpu::BindGroupLayout>,
    pub groups: Vec<wgpu::BindGroup>,
}

impl Bindings {
    pub fn new(device: &Device, scene: &ValidResources) -> Self {
        let raw = &device.raw;
        let buffers: Vec<_> = scene.buffers.iter().map(|b| create_buffer(device, b)).collect();
        let (textures, views): (Vec<_>, Vec<_>) =
            scene.textures.iter().map(|texture| create_texture(device, texture)).unzip();
        let depth = |(id, texture): (_, &Texture)| {
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
            let descriptor = texture_descriptor(texture.size, conv::DEPTH_FORMAT, 1, usage);
            scene
                .keeps_depth(id)
                .then(|| raw.create_texture(&descriptor).create_view(&Default::default()))
        };
        let depths: Vec<_> = (0..).map(TextureId).zip(&scene.textures).map(depth).collect();
        let samplers: Vec<_> = scene
            .samplers
            .iter()
            .map(|sampler| raw.create_sampler(&conv::sampler(sampler)))
            .collect();
        let layouts: Vec<_> =
            scene.layouts.iter().map(|layout| create_layout(raw, layout)).collect();
        let resource = |entry, kind| match (entry, kind) {
            (Binding::Uniform(id), BindingType::Uniform { bytes, .. }) => {
                let (buffer, size) = (&buffers[id.index()], wgpu::BufferSize::new(bytes.into()));
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size })
            }
            (Binding::Texture(id), _) => wgpu::BindingResource::TextureView(&views[id.index()]),
            (Binding::Storage(id), _) => buffers[id.index()].as_entire_binding(),
            (Binding::Depth(id), _) => wgpu::BindingResource::TextureView(
                depths[id.index()].as_ref().expect("a bound depth buffer is kept"),
            ),
            (Binding::Sampler(id), _) => wgpu::BindingResource::Sampler(&samplers[id.index()]),
            _ => unreachable!("validation matches each entry to its layout"),
        };
        let groups = scene.bind_groups.iter().map(|group| {
            let entries = (0..).zip(group.entries.iter().zip(&scene[group.layout].entries));
            let entries = entries.map(|(binding, (&entry, &kind))| wgpu::BindGroupEntry {
                binding,
                resource: resource(entry, kind),
            });
            raw.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layouts[group.layout.index()],
                entries: &entries.collect::<Vec<_>>(),
            })
        });
        let groups = groups.collect();
        Self { buffers, textures, depths, layouts, groups }
    }
}

pub fn buffer(device: &Device, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let label = Some(label);
    device.raw.create_buffer(&wgpu::BufferDescriptor {
        label,
        size,
        usage,
        mapped_at_creation: false,
    })
}

/// A 2D texture of one level and one layer.
pub fn texture_descriptor(
    size: Size,
    format: wgpu::TextureFormat,
    samples: u32,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: conv::extent(size, 1),
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

/// One level of one layer, as the side of a copy.
pub fn level(
    texture: &wgpu::Texture,
    layer: u32,
    mip_level: u32,
) -> wgpu::TexelCopyTextureInfo<'_> {
    let origin = wgpu::Origin3d { x: 0, y: 0, z: layer };
    wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() }
}

pub fn rows(bytes: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(bytes), rows_per_image: None }
}

fn create_buffer(device: &Device, source: &Buffer) -> wgpu::Buffer {
    let usage = conv::buffer_usage(source.usage) | BufferUsages::COPY_DST;
    let raw = buffer(device, &source.label, source.bytes() as u64, usage);
    if let BufferContents::Fixed(bytes) = &source.contents {
        device.queue.write_buffer(&raw, 0, bytes);
    }
    raw
}

fn create_texture(device: &Device, texture: &Texture) -> (wgpu::Texture, wgpu::TextureView) {
    let usage = TextureUsages::TEXTURE_BINDING
        | match texture.contents {
            TextureContents::Fixed(_) => TextureUsages::COPY_DST,
            TextureContents::Rendered => TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        };
    let dimension = Some(conv::dimension(texture.dimension));
    let raw = device.raw.create_texture(&wgpu::TextureDescriptor {
        label: Some(&texture.label),
        size: conv::extent(texture.size, texture.layers()),
        mip_level_count: texture.levels(),
        texture_binding_view_dimension: dimension,
        ..texture_descriptor(texture.size, conv::format(texture.format), 1, usage)
    });
    if let TextureContents::Fixed(layers) = &texture.contents {
        for (layer, levels) in (0..).zip(layers) {
            for (mip, image) in (0..).zip(levels) {
                let (layout, size) = (rows(image.size.width * 4), conv::extent(image.size, 1));
                device.queue.write_texture(level(&raw, layer, mip), image.bytes(), layout, size);
            }
        }
    }
    let view = raw.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() });
    (raw, view)
}

fn create_layout(device: &wgpu::Device, layout: &BindGroupLayout) -> wgpu::BindGroupLayout {
    let entries = (0..).zip(&layout.entries).map(|(binding, &kind)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty: conv::binding_type(kind),
        count: None,
    });
    let entries = &entries.collect::<Vec<_>>();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
}
