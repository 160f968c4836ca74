//! Framebuffers.

use glow::{COLOR_ATTACHMENT0, Context as Gl, FRAMEBUFFER, HasContext, RENDERBUFFER};
use proofmark_scene::*;

use crate::conv;
use crate::objects::Objects;
use crate::resources::Bindings;

/// One layer that passes can draw into.
pub struct Surface {
    pub plain: glow::Framebuffer,
    pub with_depth: Option<glow::Framebuffer>,
    /// Whether shaders read its depth.
    pub keeps_depth: bool,
    /// Where the samples go at the end of a pass, if there are several.
    pub resolved: Option<glow::Framebuffer>,
}

impl Surface {
    /// Where a pass leaves its picture.
    pub fn stored(&self) -> glow::Framebuffer {
        self.resolved.unwrap_or(self.plain)
    }
}

pub struct Targets {
    output: Surface,
    /// By texture, then by layer; empty for a texture that is not rendered.
    textures: Vec<Vec<Surface>>,
}

#[derive(Clone, Copy)]
pub enum Attachment {
    Renderbuffer(glow::Renderbuffer),
    Layer(u32, glow::Texture),
}

impl Targets {
    /// # Safety
    /// The context is current, and `bindings` are the scene's.
    pub unsafe fn new(
        objects: &mut Objects,
        scene: &ValidResources,
        bindings: &Bindings,
    ) -> Result<Self, BackendError> {
        // SAFETY: as the caller promises.
        unsafe {
            let depth = |objects: &mut Objects, texture, size, samples| {
                (scene.needs_depth(texture))
                    .then(|| {
                        renderbuffer(objects, glow::DEPTH_COMPONENT32F, size, samples)
                            .map(Attachment::Renderbuffer)
                    })
                    .transpose()
            };
            let Output { size, format, samples } = scene.output;
            let color = |objects: &mut Objects, samples| {
                renderbuffer(objects, conv::format(format), size, samples)
                    .map(Attachment::Renderbuffer)
            };
            let buffers = (color(objects, samples)?, depth(objects, None, size, samples)?);
            let mut output = surface(objects, buffers.0, buffers.1)?;
            if samples > 1 {
                let resolved = color(objects, 1)?;
                output.resolved = Some(framebuffer(objects, resolved, None)?);
            }
            let mut textures = Vec::new();
            for (id, &raw) in (0..).map(TextureId).zip(&bindings.textures) {
                let (texture, layers) = (&scene[id], textures.push_mut(Vec::new()));
                if texture.contents == TextureContents::Rendered {
                    let kept = bindings.depths[id.index()]
                        .map(|raw| Attachment::Layer(glow::TEXTURE_2D, raw));
                    let depth = if kept.is_some() {
                        kept
                    } else {
                        depth(objects, Some(id), texture.size, 1)?
                    };
                    for layer in 0..texture.layers() {
                        let color =
                            Attachment::Layer(conv::layer_target(texture.dimension, layer), raw);
                        layers.push(surface(objects, color, depth)?);
                    }
                }
            }
            Ok(Self { output, textures })
        }
    }

    pub fn get(&self, target: Target) -> &Surface {
        match target {
            Target::Output => &self.output,
            Target::Texture { texture, layer } => &self.textures[texture.index()][layer as usize],
        }
    }
}

/// # Safety
/// The context is current.
unsafe fn renderbuffer(
    objects: &mut Objects,
    format: u32,
    size: Size,
    samples: u32,
) -> Result<glow::Renderbuffer, BackendError> {
    let gl = &objects.context.gl;
    // To GL, one sample asks for a multisampled buffer, and none for an ordinary one.
    let samples = if samples > 1 { samples as i32 } else { 0 };
    let (width, height) = (size.width as i32, size.height as i32);
    // SAFETY: as the caller promises.
    unsafe {
        let raw = objects.create(Gl::create_renderbuffer, Gl::delete_renderbuffer)?;
        gl.bind_renderbuffer(RENDERBUFFER, Some(raw));
        gl.renderbuffer_storage_multisample(RENDERBUFFER, samples, format, width, height);
        Ok(raw)
    }
}

/// # Safety
/// The context is current.
unsafe fn surface(
    objects: &mut Objects,
    color: Attachment,
    depth: Option<Attachment>,
) -> Result<Surface, BackendError> {
    // SAFETY: as the caller promises.
    let mut create = |depth| unsafe { framebuffer(objects, color, depth) };
    let with_depth = depth.map(|depth| create(Some(depth))).transpose()?;
    Ok(Surface {
        plain: create(None)?,
        with_depth,
        keeps_depth: matches!(depth, Some(Attachment::Layer(..))),
        resolved: None,
    })
}

/// # Safety
/// The context is current.
pub unsafe fn framebuffer(
    objects: &mut Objects,
    color: Attachment,
    depth: Option<Attachment>,
) -> Result<glow::Framebuffer, BackendError> {
    let gl = &objects.context.gl;
    // SAFETY: as the caller promises.
    unsafe {
        let raw = objects.create(Gl::create_framebuffer, Gl::delete_framebuffer)?;
        gl.bind_framebuffer(FRAMEBUFFER, Some(raw));
        for (point, attachment) in
            [(COLOR_ATTACHMENT0, Some(color)), (glow::DEPTH_ATTACHMENT, depth)]
        {
            match attachment {
                Some(Attachment::Renderbuffer(buffer)) => {
                    gl.framebuffer_renderbuffer(FRAMEBUFFER, point, RENDERBUFFER, Some(buffer))
                }
                Some(Attachment::Layer(target, texture)) => {
                    gl.framebuffer_texture_2d(FRAMEBUFFER, point, target, Some(texture), 0)
                }
                None => {}
            }
        }
        match gl.check_framebuffer_status(FRAMEBUFFER) {
            glow::FRAMEBUFFER_COMPLETE => Ok(raw),
            glow::FRAMEBUFFER_UNSUPPORTED => {
                Err(BackendError::Unsupported("the device cannot draw into this format".into()))
            }
            status => Err(BackendError::Driver(format!("incomplete framebuffer: {status:#06x}"))),
        }
    }
}
