//! Proofmark's built-in scenes and scene-file loaders.
//!
//! A [`Catalog`] turns a selector such as `balls:count=1000:draw=per-ball`, or the path of an
//! `.obj`, `.wgsl` or `.toml` file, into a scene.
//!
//! Every worker process builds its scene anew and must arrive at the same bytes on any machine. So
//! transcendental functions come from `libm`, random numbers from one fixed hash, and glam is built
//! with `scalar-math`, since its SSE and NEON paths sum in different orders.

mod assets;
mod catalog;
mod files;
mod message;
mod mips;
pub mod obj;
mod probes;
mod random_shader;
mod scenes;

pub use catalog::*;
pub use files::read::image as read_image;
pub use files::sources::Sources;
pub use message::Message;
pub use mips::mip_chain;
