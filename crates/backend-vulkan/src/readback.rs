//! From a target to an image in memory.

use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stages};
use proofmark_scene::{BackendError, Image, Size};

use crate::device::Device;
use crate::objects::Objects;
use crate::resources::{SHADERS, layer_range, level_copy, transition};
use crate::targets::Surface;

/// # Safety
/// `surface` is alive, has this size, and has been drawn.
pub unsafe fn read(device: &Device, surface: &Surface, size: Size) -> Result<Image, BackendError> {
    let mut scratch = Objects::new(device);
    let mut buffer = scratch.host_buffer(size.pixels() * 4)?;
    let (raw, part) = (&device.raw, (surface.image, layer_range(surface.layer)));
    let users = Stages::COLOR_ATTACHMENT_OUTPUT | SHADERS;
    let drawn = (surface.layout, users, Access::COLOR_ATTACHMENT_WRITE);
    let copied = (Layout::TRANSFER_SRC_OPTIMAL, Stages::TRANSFER, Access::TRANSFER_READ);
    let to_host = [vk::MemoryBarrier::default()
        .src_access_mask(Access::TRANSFER_WRITE)
        .dst_access_mask(Access::HOST_READ)];
    let (region, flags) = (level_copy(size, surface.layer, 0), vk::DependencyFlags::empty());
    // SAFETY: a pass left the layer in `surface.layout`, and the buffer holds all of it. `run`
    // waits for the copy before the bytes are read.
    unsafe {
        scratch.run(|commands| {
            transition(raw, commands, part, drawn, copied);
            raw.cmd_copy_image_to_buffer(commands, surface.image, copied.0, buffer.raw, &[region]);
            transition(raw, commands, part, copied, drawn);
            raw.cmd_pipeline_barrier(commands, copied.1, Stages::HOST, flags, &to_host, &[], &[]);
        })?;
        Ok(Image { size, pixels: buffer.bytes().as_chunks().0.to_vec() })
    }
}
