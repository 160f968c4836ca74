//! From the output to the window.

use glow::HasContext;
use proofmark_scene::{BackendError, Format, Output, Size};

use crate::Api;
use crate::context::Context;
use crate::objects::Objects;
use crate::targets::{Attachment, framebuffer};

/// Copies the bytes of `source`, which holds the resolved `output`, over a window of `size`.
pub fn present(
    context: &Context,
    source: glow::Framebuffer,
    output: Output,
    size: Size,
) -> Result<(), BackendError> {
    if context.api == Api::Gles && output.format == Format::Rgba8UnormSrgb {
        let reason = "OpenGL ES cannot copy an sRGB output to a window unchanged";
        return Err(BackendError::Unsupported(reason.into()));
    }
    let gl = &context.gl;
    let [from_x, from_y, to_x, to_y] =
        [output.size.width, output.size.height, size.width, size.height].map(|side| side as i32);
    // SAFETY: `present` makes the context current before it calls this.
    context.native.present(size, || unsafe {
        gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(source));
        gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, None);
        // wgpu leaves this on.
        gl.disable(glow::SCISSOR_TEST);
        if context.api == Api::Gl {
            gl.disable(glow::FRAMEBUFFER_SRGB);
        }
        // The window's first row is its bottom one.
        let (mask, filter) = (glow::COLOR_BUFFER_BIT, glow::NEAREST);
        gl.blit_framebuffer(0, 0, from_x, from_y, 0, to_y, to_x, 0, mask, filter);
        if context.api == Api::Gl {
            gl.enable(glow::FRAMEBUFFER_SRGB);
        }
    })
}

/// Presents a texture that another library draws into.
pub struct TexturePresenter<'a> {
    source: glow::Framebuffer,
    objects: Objects<'a>,
}

impl<'a> TexturePresenter<'a> {
    /// `texture` is a flat one of `context`.
    pub fn new(context: &'a Context, texture: glow::Texture) -> Result<Self, BackendError> {
        context.activate()?;
        let (mut objects, color) =
            (Objects::new(context), Attachment::Layer(glow::TEXTURE_2D, texture));
        // SAFETY: the context is current.
        let source = unsafe { framebuffer(&mut objects, color, None) }?;
        Ok(Self { source, objects })
    }

    /// Copies the texture, which holds `output`, over a window of `size`.
    pub fn present(&self, output: Output, size: Size) -> Result<(), BackendError> {
        present(self.objects.context, self.source, output, size)
    }
}
