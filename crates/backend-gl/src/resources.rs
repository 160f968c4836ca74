//! Buffers, textures, samplers and bind groups.

use glow::{Context as Gl, HasContext, PixelUnpackData};
use proofmark_scene::*;

use crate::conv;
use crate::objects::Objects;

/// A buffer as each frame in flight sees it. Per-frame buffers have a copy for each, so that an
/// upload never waits for a draw.
pub type Copies = [glow::Buffer; FRAMES_IN_FLIGHT];

/// An entry of a bind group, ready to bind.
#[derive(Clone, Copy)]
pub enum Entry {
    Uniform { buffer: Copies, bytes: i32, dynamic: bool },
    Texture { target: u32, texture: glow::Texture },
    Sampler(glow::Sampler),
}

/// A scene's resources, each at the position of its id.
pub struct Bindings {
    pub buffers: Vec<Copies>,
    pub textures: Vec<glow::Texture>,
    pub groups: Vec<Vec<Entry>>,
}

impl Bindings {
    /// # Safety
    /// The context is current.
    pub unsafe fn new(objects: &mut Objects, scene: &ValidResources) -> Result<Self, BackendError> {
        let gl = &objects.context.gl;
        let (mut buffers, mut textures, mut samplers) = (Vec::new(), Vec::new(), Vec::new());
        // SAFETY: the context is current, and the scene is valid.
        unsafe {
            for buffer in &scene.buffers {
                buffers.push(create_buffer(objects, buffer)?);
            }
            for texture in &scene.textures {
                textures.push(create_texture(objects, texture)?);
            }
            for sampler in &scene.samplers {
                let raw = objects.create(Gl::create_sampler, Gl::delete_sampler)?;
                for (name, value) in conv::sampler(sampler) {
                    gl.sampler_parameter_i32(raw, name, value as i32);
                }
                samplers.push(raw);
            }
        }
        let entry = |(binding, kind): (&Binding, &BindingType)| match (*binding, *kind) {
            (Binding::Uniform(id), BindingType::Uniform { bytes, dynamic }) => {
                Entry::Uniform { buffer: buffers[id.index()], bytes: bytes as i32, dynamic }
            }
            (Binding::Texture(id), BindingType::Texture(dimension)) => Entry::Texture {
                target: conv::texture_target(dimension),
                texture: textures[id.index()],
            },
            (Binding::Sampler(id), _) => Entry::Sampler(samplers[id.index()]),
            _ => unreachable!("validation matches each entry to its layout"),
        };
        let groups = (scene.bind_groups.iter())
            .map(|g| g.entries.iter().zip(&scene[g.layout].entries).map(entry).collect())
            .collect();
        Ok(Self { buffers, textures, groups })
    }
}

/// # Safety
/// The context is current.
unsafe fn create_buffer(objects: &mut Objects, buffer: &Buffer) -> Result<Copies, BackendError> {
    // This target, unlike that of indices, needs no vertex array.
    const TARGET: u32 = glow::COPY_WRITE_BUFFER;
    let gl = &objects.context.gl;
    // SAFETY: as the caller promises.
    let mut create = || unsafe {
        let raw = objects.create(Gl::create_buffer, Gl::delete_buffer)?;
        gl.bind_buffer(TARGET, Some(raw));
        match buffer.contents {
            BufferContents::Fixed(ref bytes) => {
                gl.buffer_data_u8_slice(TARGET, bytes, glow::STATIC_DRAW);
            }
            BufferContents::PerFrame { bytes } => {
                gl.buffer_data_size(TARGET, bytes as i32, glow::DYNAMIC_DRAW);
            }
        }
        Ok::<_, BackendError>(raw)
    };
    let mut copies = [create()?; FRAMES_IN_FLIGHT];
    if let BufferContents::PerFrame { .. } = buffer.contents {
        for copy in &mut copies[1..] {
            *copy = create()?;
        }
    }
    Ok(copies)
}

/// # Safety
/// The context is current, and each level holds as many texels as its size says.
unsafe fn create_texture(
    objects: &mut Objects,
    texture: &Texture,
) -> Result<glow::Texture, BackendError> {
    let (gl, target) = (&objects.context.gl, conv::texture_target(texture.dimension));
    // SAFETY: as the caller promises; rows of RGBA meet the default alignment.
    unsafe {
        let raw = objects.create(Gl::create_texture, Gl::delete_texture)?;
        gl.bind_texture(target, Some(raw));
        // This makes a chain that stops early complete under any sampler.
        gl.tex_parameter_i32(target, glow::TEXTURE_MAX_LEVEL, texture.levels() as i32 - 1);
        for layer in 0..texture.dimension.layers() {
            for level in 0..texture.levels() {
                let Size { width, height } = texture.size.mip(level);
                let texels = match &texture.contents {
                    TextureContents::Fixed(all) => {
                        Some(all[layer as usize][level as usize].bytes())
                    }
                    TextureContents::Rendered => None,
                };
                gl.tex_image_2d(
                    conv::layer_target(texture.dimension, layer),
                    level as i32,
                    conv::format(texture.format) as i32,
                    width as i32,
                    height as i32,
                    0,
                    glow::RGBA,
                    conv::texel_type(texture.format),
                    PixelUnpackData::Slice(texels),
                );
            }
        }
        Ok(raw)
    }
}
