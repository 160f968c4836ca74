//! The keys of a scene file. docs/own-scenes.md describes them for users; change both together.
//!
//! Within a version, keys and values are only ever added, so every old file keeps its meaning.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

/// The newest version that can be read.
pub const VERSION: u32 = 1;

pub type Named<T> = BTreeMap<String, Spanned<T>>;

/// What is read first, so that a newer file is refused for its version and not for its keys.
#[derive(Deserialize)]
pub struct Header {
    pub version: Option<Spanned<u32>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    #[serde(rename = "version")]
    _version: u32,
    pub cameras: Named<Camera>,
    pub meshes: Named<Mesh>,
    pub textures: Named<Texture>,
    pub samplers: Named<Sampler>,
    pub buffers: Named<Buffer>,
    pub uniforms: Named<toml::Value>,
    pub passes: Vec<Spanned<Pass>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Camera {
    pub eye: [f32; 3],
    pub target: [f32; 3],
    pub up: [f32; 3],
    /// Degrees from the top of the view to the bottom.
    pub fov: f32,
    /// If set, the camera is orthographic and takes in this much from top to bottom.
    pub height: Option<f32>,
    pub near: f32,
    pub far: f32,
}

impl Default for Camera {
    fn default() -> Self {
        let (eye, target, up) = ([0.0, 0.0, 5.0], [0.0; 3], [0.0, 1.0, 0.0]);
        Self { eye, target, up, fov: 40.0, height: None, near: 0.5, far: 100.0 }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mesh {
    pub file: Option<Spanned<String>>,
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub colors: Vec<[f32; 3]>,
    pub indices: Option<Vec<u32>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Texture {
    pub dimension: Dimension,
    pub format: Format,
    pub file: Option<Spanned<String>>,
    /// One for each layer.
    pub files: Vec<Spanned<String>>,
    pub mips: Option<bool>,
    /// Of a texture that passes draw; by default the output's.
    pub size: Option<[u32; 2]>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Sampler {
    pub filter: Filter,
    pub mip_filter: Filter,
    pub address_u: AddressMode,
    pub address_v: AddressMode,
    pub compare: Option<Compare>,
}

/// A storage buffer.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Buffer {
    #[serde(default, rename = "type")]
    pub number: Number,
    pub values: toml::Value,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Number {
    #[default]
    F32,
    I32,
    U32,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pass {
    pub target: Option<Spanned<String>>,
    pub layer: u32,
    pub camera: Option<Spanned<String>>,
    pub clear: Option<Spanned<Vec<f32>>>,
    pub clear_depth: Option<f32>,
    pub draws: Vec<Spanned<Draw>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Draw {
    pub name: Option<String>,
    pub shader: Spanned<String>,
    pub vertex: Option<String>,
    pub fragment: Option<String>,
    pub mesh: Spanned<String>,
    pub instances: Option<u32>,
    /// A row of numbers for each instance.
    pub instance_data: Option<Spanned<Vec<Vec<f32>>>>,
    #[serde(default)]
    pub translate: [f32; 3],
    #[serde(default)]
    pub rotate: [f64; 3],
    #[serde(default)]
    pub spin: [f64; 3],
    pub scale: Option<Spanned<toml::Value>>,
    pub cull: Option<Face>,
    pub blend: Option<Blend>,
    pub depth_compare: Option<Compare>,
    pub depth_write: Option<bool>,
    #[serde(default)]
    pub uniforms: Named<toml::Value>,
    #[serde(default)]
    pub bindings: Named<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blend {
    Alpha,
    Premultiplied,
    Add,
}

/// Declares the words for some of the variants of an enum of the scene vocabulary, so that the
/// file format does not change with it. The first is the default.
macro_rules! words {
    ($($name:ident { $first_word:literal => $first:ident $(, $word:literal => $variant:ident)* })*) => {$(
        #[derive(Clone, Copy, Default, Deserialize)]
        pub enum $name {
            #[default]
            #[serde(rename = $first_word)]
            $first,
            $(#[serde(rename = $word)] $variant,)*
        }

        impl From<$name> for proofmark_scene::$name {
            fn from(word: $name) -> Self {
                match word {
                    $name::$first => Self::$first,
                    $($name::$variant => Self::$variant,)*
                }
            }
        }
    )*};
}

words! {
    Dimension { "2d" => D2, "2d-array" => D2Array, "cube" => Cube }
    Format { "rgba8unorm" => Rgba8Unorm, "rgba8unorm-srgb" => Rgba8UnormSrgb }
    Filter { "linear" => Linear, "nearest" => Nearest }
    AddressMode { "clamp-to-edge" => ClampToEdge, "repeat" => Repeat, "mirror-repeat" => MirrorRepeat }
    Face { "back" => Back, "front" => Front }
    Compare {
        "less" => Less, "less-equal" => LessEqual, "equal" => Equal, "not-equal" => NotEqual,
        "greater" => Greater, "greater-equal" => GreaterEqual, "always" => Always, "never" => Never
    }
}
