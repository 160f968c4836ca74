//! Render passes and framebuffers.

use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stages};
use proofmark_scene::*;

use crate::conv::{self, DEPTH_FORMAT};
use crate::objects::Objects;
use crate::resources::{Bindings, SHADERS, image_info, layer_range};

/// A render pass with the framebuffer that it draws into.
#[derive(Clone, Copy)]
pub struct Framebuffer {
    pub pass: vk::RenderPass,
    pub raw: vk::Framebuffer,
}

/// One layer that passes can draw into.
pub struct Surface {
    pub image: vk::Image,
    pub layer: u32,
    /// The layout in which a pass leaves it.
    pub layout: Layout,
    pub plain: Framebuffer,
    pub with_depth: Option<Framebuffer>,
}

pub struct Targets {
    output: Vec<Surface>,
    /// By texture, then by layer; empty for a texture that is not rendered.
    textures: Vec<Vec<Surface>>,
}

impl Targets {
    pub fn new(
        objects: &mut Objects,
        scene: &ValidResources,
        bindings: &Bindings,
    ) -> Result<Self, BackendError> {
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let info = image_info(scene.output.size, conv::format(scene.output.format), 1, usage);
        // SAFETY: the size was held against the limits; Vulkan requires this format and use.
        let image = unsafe { objects.image(&info) }?;
        let output = surfaces(objects, scene, None, image, None)?;
        let textures = (0..).map(TextureId).zip(&bindings.images).map(|(id, &image)| {
            match scene[id].contents {
                TextureContents::Rendered => {
                    surfaces(objects, scene, Some(id), image, bindings.depths[id.index()])
                }
                TextureContents::Fixed(_) => Ok(Vec::new()),
            }
        });
        Ok(Self { output, textures: textures.collect::<Result<_, _>>()? })
    }

    pub fn get(&self, target: Target) -> &Surface {
        match target {
            Target::Output => &self.output[0],
            Target::Texture { texture, layer } => &self.textures[texture.index()][layer as usize],
        }
    }
}

fn final_layout(kind: PipelineTarget) -> Layout {
    match kind {
        PipelineTarget::Output => Layout::COLOR_ATTACHMENT_OPTIMAL,
        PipelineTarget::Texture(_) => Layout::SHADER_READ_ONLY_OPTIMAL,
    }
}

/// The layers of a texture's image, or with `None` of the output's. They share one depth buffer,
/// which is `kept_depth` if shaders read it.
fn surfaces(
    objects: &mut Objects,
    scene: &ValidResources,
    texture: Option<TextureId>,
    image: vk::Image,
    kept_depth: Option<vk::ImageView>,
) -> Result<Vec<Surface>, BackendError> {
    use vk::{ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
    let target = texture.map_or(Target::Output, |texture| Target::Texture { texture, layer: 0 });
    let Output { size, format, samples } = scene.attachment(target);
    let kind = texture.map_or(PipelineTarget::Output, |_| PipelineTarget::Texture(format));
    let (format, flat) = (conv::format(format), vk::ImageViewType::TYPE_2D);
    // SAFETY: the size and the depth format were checked; Vulkan requires four samples.
    let mut transient = |format, usage, aspect| unsafe {
        let info = image_info(size, format, samples, usage | Usage::TRANSIENT_ATTACHMENT);
        let image = objects.image(&info)?;
        objects.view(image, flat, format, layer_range(0).aspect_mask(aspect))
    };
    let multisampled = (samples > 1)
        .then(|| transient(format, Usage::COLOR_ATTACHMENT, Aspect::COLOR))
        .transpose()?;
    let depth = (scene.needs_depth(texture) && kept_depth.is_none())
        .then(|| transient(DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT, Aspect::DEPTH))
        .transpose()?
        .or(kept_depth);
    let depth_store = if kept_depth.is_some() {
        vk::AttachmentStoreOp::STORE
    } else {
        vk::AttachmentStoreOp::DONT_CARE
    };
    let layers = texture.map_or(1, |id| scene[id].layers());
    let surface = |layer| {
        // SAFETY: the image has this format and layer.
        let view = unsafe { objects.view(image, flat, format, layer_range(layer)) }?;
        let mut framebuffer = |depth: Option<vk::ImageView>| {
            let pass = render_pass(objects, scene.output, kind, depth.map(|_| depth_store))?;
            let views = [multisampled.or(Some(view)), depth, multisampled.and(Some(view))];
            let views: Vec<_> = views.into_iter().flatten().collect();
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(pass)
                .attachments(&views)
                .width(size.width)
                .height(size.height)
                .layers(1);
            // SAFETY: the views are in the order of the pass's attachments, and of one size.
            let raw = unsafe {
                let raw = objects.device.raw.create_framebuffer(&info, None);
                objects.own(raw, ash::Device::destroy_framebuffer)?
            };
            Ok::<_, BackendError>(Framebuffer { pass, raw })
        };
        let plain = framebuffer(None)?;
        let with_depth = depth.map(|depth| framebuffer(Some(depth))).transpose()?;
        Ok(Surface { image, layer, layout: final_layout(kind), plain, with_depth })
    };
    (0..layers).map(surface).collect()
}

/// A pass whose attachments are colour, then depth and the resolved image where it has them.
/// Passes whose arguments differ at most in what they do with their depth are compatible.
pub fn render_pass(
    objects: &mut Objects,
    output: Output,
    kind: PipelineTarget,
    depth_store: Option<vk::AttachmentStoreOp>,
) -> Result<vk::RenderPass, BackendError> {
    let (format, samples) = match kind {
        PipelineTarget::Output => (output.format, output.samples),
        PipelineTarget::Texture(format) => (format, 1),
    };
    let transient = |format, layout| {
        vk::AttachmentDescription::default()
            .format(format)
            .samples(conv::samples(samples))
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::DONT_CARE)
            .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
            .stencil_store_op(vk::AttachmentStoreOp::DONT_CARE)
            .final_layout(layout)
    };
    let reference =
        |index: usize, layout| vk::AttachmentReference { attachment: index as u32, layout };
    let color = transient(conv::format(format), Layout::COLOR_ATTACHMENT_OPTIMAL);
    let stored = color.store_op(vk::AttachmentStoreOp::STORE).final_layout(final_layout(kind));
    let mut attachments = vec![if samples > 1 { color } else { stored }];
    let colors = [reference(0, Layout::COLOR_ATTACHMENT_OPTIMAL)];
    let depth = reference(1, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
    let resolves =
        [reference(1 + usize::from(depth_store.is_some()), Layout::COLOR_ATTACHMENT_OPTIMAL)];
    let mut subpass = vk::SubpassDescription::default().color_attachments(&colors);

    // The images are reused, so a pass waits for whatever last wrote or sampled them.
    let mut before = vk::SubpassDependency::default()
        .src_subpass(vk::SUBPASS_EXTERNAL)
        .src_stage_mask(Stages::COLOR_ATTACHMENT_OUTPUT)
        .src_access_mask(Access::COLOR_ATTACHMENT_WRITE)
        .dst_stage_mask(Stages::COLOR_ATTACHMENT_OUTPUT)
        .dst_access_mask(Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE);
    let mut after = vk::SubpassDependency::default()
        .dst_subpass(vk::SUBPASS_EXTERNAL)
        .src_stage_mask(Stages::COLOR_ATTACHMENT_OUTPUT)
        .src_access_mask(Access::COLOR_ATTACHMENT_WRITE)
        .dst_stage_mask(Stages::COLOR_ATTACHMENT_OUTPUT);
    if kind != PipelineTarget::Output {
        before.src_stage_mask |= SHADERS;
        after = after.dst_stage_mask(SHADERS).dst_access_mask(Access::SHADER_READ);
    }
    if let Some(store) = depth_store {
        let is_kept = store == vk::AttachmentStoreOp::STORE;
        let layout = if is_kept { Layout::SHADER_READ_ONLY_OPTIMAL } else { depth.layout };
        attachments.push(transient(DEPTH_FORMAT, layout).store_op(store));
        subpass = subpass.depth_stencil_attachment(&depth);
        let tests = Stages::EARLY_FRAGMENT_TESTS | Stages::LATE_FRAGMENT_TESTS;
        before.src_stage_mask |= tests;
        before.src_access_mask |= Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
        if kind != PipelineTarget::Output {
            after.src_stage_mask |= tests;
            after.src_access_mask |= Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
        }
        before.dst_stage_mask |= tests;
        before.dst_access_mask |=
            Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
    }
    if samples > 1 {
        attachments.push(stored.samples(conv::samples(1)).load_op(vk::AttachmentLoadOp::DONT_CARE));
        subpass = subpass.resolve_attachments(&resolves);
    }
    let (subpasses, dependencies) = ([subpass], [before, after]);
    let info = vk::RenderPassCreateInfo::default()
        .attachments(&attachments)
        .subpasses(&subpasses)
        .dependencies(&dependencies);
    // SAFETY: every reference names an attachment pushed above, and the pass is new.
    unsafe {
        let pass = objects.device.raw.create_render_pass(&info, None);
        objects.own(pass, ash::Device::destroy_render_pass)
    }
}
