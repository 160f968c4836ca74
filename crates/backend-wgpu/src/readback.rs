//! From a target to an image in memory.

use proofmark_scene::{BackendError, Image, Size};
use wgpu::BufferUsages as Usage;
use wgpu::hal::{api::Gles, gles::TextureInner};

use crate::conv;
use crate::device::Device;
use crate::resources::{buffer, level, rows};
use crate::targets::Surface;

/// Has `buffer` mapped once the encoder's commands finish. [`take_mapped`] reports a failure.
pub fn map_on_submit(encoder: &wgpu::CommandEncoder, buffer: &wgpu::Buffer) {
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., |_| {});
}

/// Reads a mapped buffer, and unmaps it.
pub fn take_mapped<T>(
    buffer: &wgpu::Buffer,
    read: impl FnOnce(&[u8]) -> T,
) -> Result<T, BackendError> {
    let value = (buffer.get_mapped_range(..).map(|bytes| read(&bytes)))
        .map_err(|error| BackendError::Driver(format!("mapping a buffer: {error}")))?;
    buffer.unmap();
    Ok(value)
}

pub fn read(device: &Device, surface: &Surface, size: Size) -> Result<Image, BackendError> {
    device.adapter.activate()?;
    // Over OpenGL, wgpu does not copy out of cube maps: it leaves the buffer as it was.
    if let Some(context) = &device.adapter.context
        // SAFETY: the texture is only read.
        && let Some(hal) = unsafe { surface.texture.as_hal::<Gles>() }
        && let TextureInner::Texture { raw, .. } = hal.inner
        && surface.texture.depth_or_array_layers() > 1
    {
        return context.read_cube_face(raw, surface.layer, size);
    }
    let pitch = (size.width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let bytes = u64::from(pitch) * u64::from(size.height);
    let buffer = buffer(device, "read-back", bytes, Usage::MAP_READ | Usage::COPY_DST);
    let mut encoder = device.raw.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        level(&surface.texture, surface.layer, 0),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: rows(pitch) },
        conv::extent(size, 1),
    );
    map_on_submit(&encoder, &buffer);
    device.queue.submit([encoder.finish()]);
    device.wait(None)?;
    take_mapped(&buffer, |bytes| {
        let mut pixels = Vec::with_capacity(size.pixels());
        for row in bytes.chunks_exact(pitch as usize) {
            pixels.extend_from_slice(&row.as_chunks().0[..size.width as usize]);
        }
        Image { size, pixels }
    })
}
