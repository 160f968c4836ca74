//! Everything naga: parses and validates WGSL, and reflects its entry points.

mod parse;
mod reflect;

pub use parse::{MAX_SOURCE_BYTES, Shader, ShaderError, Stage};
pub use reflect::{Interface, Number, Resource, ResourceKind, Slot, Variable};
