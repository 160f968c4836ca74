//! Everything naga: parses, validates and reflects WGSL, and translates it to SPIR-V and GLSL.

mod bulk;
mod emit;
mod glsl;
mod guard;
mod parse;
mod reflect;

pub use emit::{Language, RUNTIME_CHECKS, RuntimeChecks};
pub use glsl::{Glsl, GlslOptions, GlslTexture};
pub use parse::{MAX_SOURCE_BYTES, Shader, ShaderError, Stage};
pub use reflect::{Interface, Number, Resource, ResourceKind, Slot, Variable};
