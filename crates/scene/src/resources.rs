//! What a scene creates once: buffers, textures, samplers, shaders and bind groups.

use std::ops::Index;

use serde::{Deserialize, Serialize};

use crate::{Compare, Image, Pipeline, Size};

macro_rules! resources {
    ($($(#[$doc:meta])* $list:ident, $add:ident: $id:ident => $item:ty;)*) => {
        /// Everything that a scene's frames refer to.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Resources {
            /// The image that each frame ends in.
            pub output: Output,
            $($(#[$doc])* pub $list: Vec<$item>,)*
        }

        impl Resources {
            /// No resources yet, for frames that end in `output`.
            pub fn new(output: Output) -> Self {
                Self { output, $($list: Vec::new(),)* }
            }

            $(#[doc = concat!("Appends to [`Resources::", stringify!($list), "`].")]
            pub fn $add(&mut self, item: $item) -> $id {
                self.$list.push(item);
                $id(self.$list.len() as u32 - 1)
            })*
        }

        $(#[doc = concat!("A position in [`Resources::", stringify!($list), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $id(pub u32);

        impl $id {
            /// The position, as an index.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Resources {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.index()]
            }
        })*
    };
}

resources! {
    /// Vertex, index and uniform data.
    buffers, add_buffer: BufferId => Buffer;
    /// Uploaded images and render targets.
    textures, add_texture: TextureId => Texture;
    /// Ways to read a texture.
    samplers, add_sampler: SamplerId => Sampler;
    /// WGSL modules.
    shaders, add_shader: ShaderId => ShaderSource;
    /// The shapes of bind groups.
    layouts, add_layout: LayoutId => BindGroupLayout;
    /// Resources that are bound together.
    bind_groups, add_bind_group: BindGroupId => BindGroup;
    /// Shaders with their fixed-function state.
    pipelines, add_pipeline: PipelineId => Pipeline;
    /// The names by which a diagnosis refers to what was drawn.
    objects, add_object: ObjectId => String;
}

/// The image that each frame ends in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output {
    /// Its size.
    pub size: Size,
    /// Its format.
    pub format: Format,
    /// Samples per pixel, 1 or 4. The pass ends by resolving them.
    pub samples: u32,
}

impl Output {
    /// A single-sampled `Rgba8Unorm` output.
    pub fn new(size: Size) -> Self {
        Self { size, format: Format::Rgba8Unorm, samples: 1 }
    }
}

/// How colours are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Format {
    /// Eight linear bits per channel.
    #[default]
    Rgba8Unorm,
    /// The same, with sRGB-encoded red, green and blue.
    Rgba8UnormSrgb,
    /// Ten linear bits per colour and two of alpha, for fixed textures only. In a normal map it
    /// quarters the error that a filter may make.
    Rgb10a2Unorm,
}

impl Format {
    /// The width of each channel. They fill a little-endian word from its lowest bit.
    pub fn bits(self) -> [u32; 4] {
        if self == Self::Rgb10a2Unorm { [10, 10, 10, 2] } else { [8; 4] }
    }

    /// The greatest level of each channel.
    pub fn largest(self) -> [u32; 4] {
        self.bits().map(|bits| (1 << bits) - 1)
    }

    /// The levels of a texel's channels.
    pub fn unpack(self, texel: [u8; 4]) -> [u32; 4] {
        let (word, bits, largest) = (u32::from_le_bytes(texel), self.bits()[0], self.largest());
        std::array::from_fn(|channel| word >> (bits * channel as u32) & largest[channel])
    }

    /// The texel with these levels, each at most [`Format::largest`].
    pub fn pack(self, levels: [u32; 4]) -> [u8; 4] {
        levels.iter().rev().fold(0, |word, level| word << self.bits()[0] | level).to_le_bytes()
    }
}

/// A block of bytes with one use.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    /// Its name in messages.
    pub label: String,
    /// Its one use.
    pub usage: BufferUsage,
    /// Its bytes. The length is a multiple of 4, and not 0.
    pub contents: BufferContents,
}

impl Buffer {
    /// A buffer that holds `data` for good, padded with zeros to a multiple of 4 bytes.
    pub fn fixed<T: bytemuck::NoUninit>(label: &str, usage: BufferUsage, data: &[T]) -> Self {
        let mut bytes: Vec<u8> = bytemuck::cast_slice(data).to_vec();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        Self { label: label.into(), usage, contents: BufferContents::Fixed(bytes) }
    }

    /// A buffer of `bytes` bytes that every frame fills.
    pub fn per_frame(label: &str, usage: BufferUsage, bytes: usize) -> Self {
        Self { label: label.into(), usage, contents: BufferContents::PerFrame { bytes } }
    }

    /// Its length in bytes.
    pub fn bytes(&self) -> usize {
        match &self.contents {
            BufferContents::Fixed(bytes) => bytes.len(),
            BufferContents::PerFrame { bytes } => *bytes,
        }
    }
}

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferUsage {
    /// Per-vertex or per-instance attributes.
    Vertex,
    /// Indices. The contents must be [`BufferContents::Fixed`].
    Index(IndexFormat),
    /// Uniforms.
    Uniform,
    /// Data that shaders only read, as `var<storage>`.
    Storage,
}

/// The width of an index. The largest value, which restarts a strip in GLES, is not allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexFormat {
    /// 16 bits.
    Uint16,
    /// 32 bits.
    Uint32,
}

impl IndexFormat {
    /// The size of one index.
    pub fn bytes(self) -> usize {
        match self {
            Self::Uint16 => 2,
            Self::Uint32 => 4,
        }
    }

    /// The index at `position` in a buffer's bytes.
    #[inline]
    pub fn read(self, buffer: &[u8], position: usize) -> u32 {
        match self {
            Self::Uint16 => u16::from_ne_bytes(buffer.as_chunks().0[position]).into(),
            Self::Uint32 => u32::from_ne_bytes(buffer.as_chunks().0[position]),
        }
    }
}

/// Where a buffer's bytes come from.
#[derive(Clone, Debug, PartialEq)]
pub enum BufferContents {
    /// Given once.
    Fixed(Vec<u8>),
    /// Given whole by every frame, in an [`Upload`](crate::Upload), so no frame depends on another.
    PerFrame {
        /// The length of each upload.
        bytes: usize,
    },
}

/// An image that shaders can read.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// Its name in messages.
    pub label: String,
    /// The size of level 0.
    pub size: Size,
    /// Its shape.
    pub dimension: Dimension,
    /// Its format.
    pub format: Format,
    /// Its texels.
    pub contents: TextureContents,
}

impl Texture {
    /// The number of layers.
    pub fn layers(&self) -> u32 {
        match (self.dimension, &self.contents) {
            (Dimension::D2Array, TextureContents::Fixed(layers)) => layers.len() as u32,
            (Dimension::Cube, _) => 6,
            _ => 1,
        }
    }

    /// The number of mip levels.
    pub fn levels(&self) -> u32 {
        match &self.contents {
            TextureContents::Fixed(layers) => layers.first().map_or(0, Vec::len) as u32,
            TextureContents::Rendered => 1,
        }
    }
}

/// The shape of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// One layer.
    D2,
    /// Any number of layers, of which a shader picks one. Its contents are fixed.
    D2Array,
    /// Six square layers: +X, -X, +Y, -Y, +Z, -Z.
    Cube,
}

/// Where a texture's texels come from.
#[derive(Clone, Debug, PartialEq)]
pub enum TextureContents {
    /// For each layer, its mip levels from the largest down. The chain may stop early.
    Fixed(Vec<Vec<Image>>),
    /// One level, drawn by each frame that reads it.
    Rendered,
}

/// How a texture is read. There is no anisotropy, bias or level clamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampler {
    /// What lies beyond the left and right edges.
    pub address_u: AddressMode,
    /// What lies beyond the top and bottom edges.
    pub address_v: AddressMode,
    /// The filter within a level, for magnification and minification alike.
    pub filter: Filter,
    /// The filter between levels.
    pub mip_filter: Filter,
    /// Makes it a `sampler_comparison`, which filters 1 where the shader's value passes this test
    /// against a texel, and 0 elsewhere. Only the four tests of order are allowed.
    pub compare: Option<Compare>,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AddressMode {
    /// The edge texel.
    #[default]
    ClampToEdge,
    /// The texture again.
    Repeat,
    /// Its mirror image.
    MirrorRepeat,
}

/// How neighbouring texels or levels are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// The nearest alone.
    Nearest,
    /// Weighted by distance.
    #[default]
    Linear,
}

/// The text of a WGSL module.
#[derive(Clone, Debug, PartialEq)]
pub struct ShaderSource {
    /// The file name to show in messages.
    pub name: String,
    /// The text.
    pub wgsl: String,
}

/// The shape of a bind group. Both stages see every entry.
#[derive(Clone, Debug, PartialEq)]
pub struct BindGroupLayout {
    /// Entry `n` is `@binding(n)`.
    pub entries: Vec<BindingType>,
}

impl BindGroupLayout {
    /// Whether a draw's offset moves one of its uniform buffers.
    pub fn is_dynamic(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry, BindingType::Uniform { dynamic: true, .. }))
    }
}

/// What one entry of a bind group holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingType {
    /// A range of a uniform buffer.
    Uniform {
        /// The length of the range, a multiple of 16.
        bytes: u32,
        /// Whether the range starts at the draw's offset and not at 0. At most one entry of a
        /// group is dynamic.
        dynamic: bool,
    },
    /// The whole of a storage buffer.
    Storage,
    /// A texture.
    Texture(Dimension),
    /// A `texture_depth_2d`.
    Depth,
    /// A sampler that does not compare.
    Sampler,
    /// A sampler that does.
    ComparisonSampler,
}

impl BindingType {
    /// The kind that it counts as against a limit, and among which it is numbered in GL.
    pub fn kind(self) -> BindingKind {
        match self {
            Self::Uniform { .. } => BindingKind::Uniform,
            Self::Storage => BindingKind::Storage,
            Self::Texture(_) | Self::Depth => BindingKind::Texture,
            Self::Sampler | Self::ComparisonSampler => BindingKind::Sampler,
        }
    }
}

/// The four kinds of binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    /// Uniform buffers.
    Uniform,
    /// Storage buffers.
    Storage,
    /// Textures of colour or of depth.
    Texture,
    /// Samplers of either type.
    Sampler,
}

/// Resources that are bound together.
#[derive(Clone, Debug, PartialEq)]
pub struct BindGroup {
    /// Its shape.
    pub layout: LayoutId,
    /// Entry `n` is `@binding(n)`.
    pub entries: Vec<Binding>,
}

/// One entry of a bind group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A uniform buffer.
    Uniform(BufferId),
    /// A storage buffer.
    Storage(BufferId),
    /// The depth buffer that the pass into this flat, rendered texture has left.
    Depth(TextureId),
    /// A texture, with all its layers and levels.
    Texture(TextureId),
    /// A sampler.
    Sampler(SamplerId),
}
