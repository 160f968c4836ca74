//! Everything naga: parses, validates and reflects WGSL, and translates it to SPIR-V and GLSL.
//!
//! naga has faults of its own, so a [`Shader`] comes in two forms. Its own module and translations
//! mean what the WGSL says, and are for the reference and the raw backends. [`Shader::for_wgpu`] is
//! what any program would give wgpu, faults and all.

mod bulk;
mod constants;
mod emit;
mod front;
mod glsl;
mod guard;
mod panics;
mod parse;
mod reflect;
mod repair;
mod tokens;

pub use emit::{Language, RUNTIME_CHECKS, RuntimeChecks};
pub use glsl::{Glsl, GlslOptions, GlslTexture};
pub use panics::catch_panic;
pub use parse::{MAX_SOURCE_BYTES, Shader, ShaderError, Stage};
pub use reflect::{Interface, Number, Resource, ResourceKind, Slot, Variable};
pub use repair::{Construct, Repair};
