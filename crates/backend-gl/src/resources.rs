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
    Storage(Copies),
    Texture { target: u32, texture: glow::Texture },
    Sampler(glow::Sampler),
}

/// A scene's resources, each at the position of its id.
pub struct Bindings {
    pub buffers: Vec<Copies>,
    pub textures: Vec<glow::Texture>,
    /// For each texture, the depth buffer of its pass, if shaders read that.
    pub depths: Vec<Option<glow::Texture>>,
    pub groups: Vec<Vec<Entry>>,
}

impl Bindings {
    /// # Safety
    /// The context is current.
    pub unsafe fn new(objects: &mut Objects, scene: &ValidResources) -> Result<Self, BackendError> {
        let gl = &objects.context.gl;
        let (mut buffers, mut textures, mut samplers) = (Vec::new(), Vec::new(), Vec::new());
        let mut depths = Vec::new();
        // SAFETY: the context is current, and the scene is valid.
        unsafe {
            for buffer in &scene.buffers {
                buffers.push(create_buffer(objects, buffer)?);
            }
            for (id, texture) in (0..).map(TextureId).zip(&scene.textures) {
                textures.push(create_texture(objects, texture)?);
                depths.push(
                    scene
                        .keeps_depth(id)
                        .then(|| create_depth(objects, texture.size))
                        .transpose()?,
                );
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
            (Binding::Storage(id), _) => Entry::Storage(buffers[id.index()]),
            (Binding::Depth(id), _) => Entry::Texture {
                target: glow::TEXTURE_2D,
                texture: depths[id.index()].expect("a bound depth buffer is kept"),
            },
            (Binding::Sampler(id), _) => Entry::Sampler(samplers[id.index()]),
            _ => unreachable!("validation matches each entry to its layout"),
        };
        let groups = (scene.bind_groups.iter())
            .map(|g| g.entries.iter().zip(&scene[g.layout].entries).map(entry).collect())
            .collect();
        Ok(Self { buffers, textures, depths, groups })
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
        let (format, kind) =
            (conv::format(texture.format) as i32, conv::texel_type(texture.format));
        let layers = match &texture.contents {
            TextureContents::Fixed(layers) => &layers[..],
            TextureContents::Rendered => &[],
        };
        for level in 0..texture.levels() as i32 {
            let Size { width, height } = texture.size.mip(level as u32);
            let (width, height) = (width as i32, height as i32);
            let mut texels = layers.iter().map(|levels| levels[level as usize].bytes());
            if texture.dimension == Dimension::D2Array {
                let (all, depth) = (texels.collect::<Vec<_>>().concat(), layers.len() as i32);
                let data = PixelUnpackData::Slice(Some(&all));
                gl.tex_image_3d(
                    target,
                    level,
                    format,
                    width,
                    height,
                    depth,
                    0,
                    glow::RGBA,
                    kind,
                    data,
                );
                continue;
            }
            for layer in 0..texture.layers() {
                let (target, data) = (
                    conv::layer_target(texture.dimension, layer),
                    PixelUnpackData::Slice(texels.next()),
                );
                gl.tex_image_2d(target, level, format, width, height, 0, glow::RGBA, kind, data);
            }
        }
        Ok(raw)
    }
}

/// # Safety
/// The context is current.
unsafe fn create_depth(objects: &mut Objects, size: Size) -> Result<glow::Texture, BackendError> {
    const TARGET: u32 = glow::TEXTURE_2D;
    let (gl, width, height) = (&objects.context.gl, size.width as i32, size.height as i32);
    let (format, none) = (glow::DEPTH_COMPONENT32F as i32, PixelUnpackData::Slice(None));
    // SAFETY: as the caller promises.
    unsafe {
        let raw = objects.create(Gl::create_texture, Gl::delete_texture)?;
        gl.bind_texture(TARGET, Some(raw));
        gl.tex_parameter_i32(TARGET, glow::TEXTURE_MAX_LEVEL, 0);
        gl.tex_image_2d(
            TARGET,
            0,
            format,
            width,
            height,
            0,
            glow::DEPTH_COMPONENT,
            glow::FLOAT,
            none,
        );
        Ok(raw)
    }
}
