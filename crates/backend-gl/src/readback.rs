//! From a target to an image in memory.

use glow::{HasContext, PixelPackData};
use proofmark_scene::{BackendError, Dimension, Image, Size};

use crate::context::Context;
use crate::conv;
use crate::objects::Objects;
use crate::targets::{Attachment, framebuffer};

pub fn read(
    context: &Context,
    source: glow::Framebuffer,
    size: Size,
) -> Result<Image, BackendError> {
    context.activate()?;
    let mut pixels = vec![[0; 4]; size.pixels()];
    let (gl, width, height) = (&context.gl, size.width as i32, size.height as i32);
    // SAFETY: the context is current, and rows of RGBA are packed, so `pixels` is long enough.
    unsafe {
        // wgpu leaves both of these set.
        gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
        gl.pixel_store_i32(glow::PACK_ROW_LENGTH, 0);
        gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(source));
        let into = PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, into);
    }
    context.check("reading pixels")?;
    Ok(Image { size, pixels })
}

impl Context {
    /// Reads one face of a cube map of this context.
    pub fn read_cube_face(
        &self,
        cube: glow::Texture,
        layer: u32,
        size: Size,
    ) -> Result<Image, BackendError> {
        self.activate()?;
        let mut scratch = Objects::new(self);
        let face = Attachment::Layer(conv::layer_target(Dimension::Cube, layer), cube);
        // SAFETY: the context is current.
        read(self, unsafe { framebuffer(&mut scratch, face, None) }?, size)
    }
}
