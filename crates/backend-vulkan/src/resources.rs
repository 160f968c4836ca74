//! Buffers, textures, samplers and descriptor sets.

use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stages};
use proofmark_scene::*;

use crate::conv::{self, During};
use crate::objects::Objects;

/// The stages that read textures.
pub const SHADERS: Stages =
    Stages::from_raw(Stages::VERTEX_SHADER.as_raw() | Stages::FRAGMENT_SHADER.as_raw());
/// The stages that read buffers.
pub const BUFFER_READERS: Stages =
    Stages::from_raw(SHADERS.as_raw() | Stages::VERTEX_INPUT.as_raw());

/// A scene's resources, each at the position of its id.
pub struct Bindings {
    pub buffers: Vec<vk::Buffer>,
    pub images: Vec<vk::Image>,
    /// For each texture, the depth buffer of its pass, if shaders read that.
    pub depths: Vec<Option<vk::ImageView>>,
    pub layouts: Vec<vk::DescriptorSetLayout>,
    pub sets: Vec<vk::DescriptorSet>,
}

impl Bindings {
    pub fn new(objects: &mut Objects, scene: &ValidResources) -> Result<Self, BackendError> {
        let device = &objects.device.raw;
        let buffers = scene.buffers.iter().map(|buffer| create_buffer(objects, buffer));
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        let textures = scene.textures.iter().map(|texture| create_texture(objects, texture));
        let (images, views) = textures.collect::<Result<(Vec<_>, Vec<_>), _>>()?;
        let depths = (0..).map(TextureId).zip(&scene.textures).map(|(id, texture)| {
            scene.keeps_depth(id).then(|| create_depth(objects, texture.size)).transpose()
        });
        let depths = depths.collect::<Result<Vec<_>, _>>()?;
        // SAFETY: every sampler of a scene is valid in Vulkan, and each is new.
        let samplers = scene.samplers.iter().map(|sampler| unsafe {
            let sampler = device.create_sampler(&conv::sampler(sampler), None);
            objects.own(sampler, ash::Device::destroy_sampler)
        });
        let samplers = samplers.collect::<Result<Vec<_>, _>>()?;
        let layouts = scene.layouts.iter().map(|layout| create_layout(objects, layout));
        let layouts = layouts.collect::<Result<Vec<_>, _>>()?;
        let sets = allocate_sets(objects, scene, &layouts)?;
        for (group, &set) in scene.bind_groups.iter().zip(&sets) {
            let entries = group.entries.iter().zip(&scene[group.layout].entries);
            for (binding, (&entry, &kind)) in (0..).zip(entries) {
                let mut buffer = [vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)];
                let mut image = [vk::DescriptorImageInfo::default()
                    .image_layout(Layout::SHADER_READ_ONLY_OPTIMAL)];
                match entry {
                    Binding::Uniform(id) | Binding::Storage(id) => {
                        buffer[0].buffer = buffers[id.index()]
                    }
                    Binding::Sampler(id) => image[0].sampler = samplers[id.index()],
                    Binding::Texture(id) => image[0].image_view = views[id.index()],
                    Binding::Depth(id) => {
                        image[0].image_view = depths[id.index()].unwrap_or_default()
                    }
                }
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(binding)
                    .descriptor_type(conv::descriptor_type(kind));
                if let BindingType::Uniform { bytes, .. } = kind {
                    buffer[0].range = bytes.into();
                }
                let write = match kind.kind() {
                    BindingKind::Uniform | BindingKind::Storage => write.buffer_info(&buffer),
                    BindingKind::Texture | BindingKind::Sampler => write.image_info(&image),
                };
                // SAFETY: validation has matched the entry to its layout, and the set is unused.
                unsafe { device.update_descriptor_sets(&[write], &[]) };
            }
        }
        Ok(Self { buffers, images, depths, layouts, sets })
    }
}

/// Makes copies into buffers visible to the draws that follow.
///
/// # Safety
/// `commands` is recording, outside a render pass.
pub unsafe fn publish_buffers(device: &ash::Device, commands: vk::CommandBuffer) {
    let barrier =
        vk::MemoryBarrier::default().src_access_mask(Access::TRANSFER_WRITE).dst_access_mask(
            Access::INDEX_READ
                | Access::VERTEX_ATTRIBUTE_READ
                | Access::UNIFORM_READ
                | Access::SHADER_READ,
        );
    let (from, flags) = (Stages::TRANSFER, vk::DependencyFlags::empty());
    // SAFETY: as the caller promises.
    unsafe {
        device.cmd_pipeline_barrier(commands, from, BUFFER_READERS, flags, &[barrier], &[], &[])
    }
}

/// How an image is used on one side of a barrier.
pub type ImageUse = (Layout, Stages, Access);

/// Moves part of an image from one use to the next.
///
/// # Safety
/// `commands` is recording, outside a render pass, and the range is in the layout of `from`.
pub unsafe fn transition(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    (image, range): (vk::Image, vk::ImageSubresourceRange),
    from: ImageUse,
    to: ImageUse,
) {
    let barrier = vk::ImageMemoryBarrier::default()
        .image(image)
        .subresource_range(range)
        .old_layout(from.0)
        .new_layout(to.0)
        .src_access_mask(from.2)
        .dst_access_mask(to.2)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
    let flags = vk::DependencyFlags::empty();
    // SAFETY: as the caller promises.
    unsafe { device.cmd_pipeline_barrier(commands, from.1, to.1, flags, &[], &[], &[barrier]) }
}

/// A flat image of one level and one layer.
pub fn image_info(
    size: Size,
    format: vk::Format,
    samples: u32,
    usage: vk::ImageUsageFlags,
) -> vk::ImageCreateInfo<'static> {
    vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(format)
        .extent(conv::extent(size).into())
        .mip_levels(1)
        .array_layers(1)
        .samples(conv::samples(samples))
        .usage(usage)
}

/// Level 0 of one layer of a colour image.
pub fn layer_range(layer: u32) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .base_array_layer(layer)
        .layer_count(1)
        .level_count(1)
}

/// A copy of one whole level of one layer, with its rows packed in the buffer.
pub fn level_copy(size: Size, layer: u32, level: u32) -> vk::BufferImageCopy {
    let subresource = vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .mip_level(level)
        .base_array_layer(layer)
        .layer_count(1);
    vk::BufferImageCopy::default()
        .image_subresource(subresource)
        .image_extent(conv::extent(size).into())
}

fn create_buffer(objects: &mut Objects, buffer: &Buffer) -> Result<vk::Buffer, BackendError> {
    let device = &objects.device.raw;
    let raw = objects.device_buffer(buffer.bytes(), conv::buffer_usage(buffer.usage))?;
    if let BufferContents::Fixed(bytes) = &buffer.contents {
        let mut scratch = Objects::new(objects.device);
        let mut staging = scratch.host_buffer(bytes.len())?;
        let region = vk::BufferCopy::default().size(bytes.len() as u64);
        // SAFETY: both buffers are new and as long as the copy.
        unsafe {
            staging.bytes().copy_from_slice(bytes);
            scratch.run(|commands| {
                device.cmd_copy_buffer(commands, staging.raw, raw, &[region]);
                publish_buffers(device, commands);
            })?;
        }
    }
    Ok(raw)
}

fn create_texture(
    objects: &mut Objects,
    texture: &Texture,
) -> Result<(vk::Image, vk::ImageView), BackendError> {
    use vk::ImageUsageFlags as Usage;
    let usage = match texture.contents {
        TextureContents::Fixed(_) => Usage::TRANSFER_DST,
        TextureContents::Rendered => Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC,
    };
    let (levels, layers) = (texture.levels(), texture.layers());
    let mut info =
        image_info(texture.size, conv::format(texture.format), 1, usage | Usage::SAMPLED)
            .mip_levels(levels)
            .array_layers(layers);
    if texture.dimension == Dimension::Cube {
        info.flags = vk::ImageCreateFlags::CUBE_COMPATIBLE;
    }
    let range = layer_range(0).layer_count(layers).level_count(levels);
    // SAFETY: the size was held against the limits; Vulkan requires these formats and uses.
    let (image, view) = unsafe {
        let image = objects.image(&info)?;
        (image, objects.view(image, conv::view_type(texture.dimension), info.format, range)?)
    };
    let TextureContents::Fixed(layers) = &texture.contents else { return Ok((image, view)) };

    let device = &objects.device.raw;
    let mut scratch = Objects::new(objects.device);
    let total = layers.iter().flatten().map(|level| level.bytes().len()).sum();
    let mut staging = scratch.host_buffer(total)?;
    let (mut regions, mut offset) = (Vec::new(), 0);
    for (layer, levels) in (0..).zip(layers) {
        for (level, texels) in (0..).zip(levels) {
            let end = offset + texels.bytes().len();
            // SAFETY: the buffer is new.
            (unsafe { staging.bytes() })[offset..end].copy_from_slice(texels.bytes());
            regions.push(level_copy(texels.size, layer, level).buffer_offset(offset as u64));
            offset = end;
        }
    }
    let fresh = (Layout::UNDEFINED, Stages::TOP_OF_PIPE, Access::NONE);
    let copied = (Layout::TRANSFER_DST_OPTIMAL, Stages::TRANSFER, Access::TRANSFER_WRITE);
    let sampled = (Layout::SHADER_READ_ONLY_OPTIMAL, SHADERS, Access::SHADER_READ);
    // SAFETY: the image is new, and validation has matched each level to its size.
    unsafe {
        scratch.run(|commands| {
            transition(device, commands, (image, range), fresh, copied);
            device.cmd_copy_buffer_to_image(commands, staging.raw, image, copied.0, &regions);
            transition(device, commands, (image, range), copied, sampled);
        })?;
    }
    Ok((image, view))
}

fn create_depth(objects: &mut Objects, size: Size) -> Result<vk::ImageView, BackendError> {
    let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
    let range = layer_range(0).aspect_mask(vk::ImageAspectFlags::DEPTH);
    // SAFETY: the size and the depth format were checked; Vulkan requires that it can be sampled.
    unsafe {
        let image = objects.image(&image_info(size, conv::DEPTH_FORMAT, 1, usage))?;
        objects.view(image, vk::ImageViewType::TYPE_2D, conv::DEPTH_FORMAT, range)
    }
}

fn create_layout(
    objects: &mut Objects,
    layout: &BindGroupLayout,
) -> Result<vk::DescriptorSetLayout, BackendError> {
    let bindings = (0..).zip(&layout.entries).map(|(binding, &kind)| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(binding)
            .descriptor_type(conv::descriptor_type(kind))
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT)
    });
    let bindings: Vec<_> = bindings.collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: the bindings are distinct, and the layout is new.
    unsafe {
        let layout = objects.device.raw.create_descriptor_set_layout(&info, None);
        objects.own(layout, ash::Device::destroy_descriptor_set_layout)
    }
}

fn allocate_sets(
    objects: &mut Objects,
    scene: &Resources,
    layouts: &[vk::DescriptorSetLayout],
) -> Result<Vec<vk::DescriptorSet>, BackendError> {
    if scene.bind_groups.is_empty() {
        return Ok(Vec::new());
    }
    let mut sizes: Vec<vk::DescriptorPoolSize> = Vec::new();
    for &kind in scene.bind_groups.iter().flat_map(|group| &scene[group.layout].entries) {
        let ty = conv::descriptor_type(kind);
        match sizes.iter_mut().find(|size| size.ty == ty) {
            Some(size) => size.descriptor_count += 1,
            None => sizes.push(vk::DescriptorPoolSize { ty, descriptor_count: 1 }),
        }
    }
    let layouts: Vec<_> = scene.bind_groups.iter().map(|g| layouts[g.layout.index()]).collect();
    let info =
        vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(&sizes);
    let device = &objects.device.raw;
    // SAFETY: the pool is new and sized for exactly these sets, which it frees.
    unsafe {
        let pool = device.create_descriptor_pool(&info, None);
        let pool = objects.own(pool, ash::Device::destroy_descriptor_pool)?;
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        device.allocate_descriptor_sets(&info).during("allocating descriptor sets")
    }
}
