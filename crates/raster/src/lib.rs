//! Proofmark's CPU reference. It executes a scene's own WGSL, and yields two things:
//!
//! - the *nominal image*, one correct rendering, which is also the backend `cpu`;
//! - the [`Envelope`]: for any pixel, the boxes of RGBA that a correct driver may produce under a
//!   [`Precision`].
//!
//! Both come from the same flat program (`program`) and the same triangles (`geometry`). `nominal`
//! runs the program on plain values, with its arithmetic compiled by `native`, and `envelope` runs
//! it on values with error bounds.

// Lanes and channels index several arrays at once.
#![allow(clippy::needless_range_loop)]

mod backend;
mod blend;
mod choices;
mod context;
mod envelope;
mod geometry;
mod native;
mod nominal;
mod program;
mod reference;
mod survey;
mod texture;

pub use backend::{devices, open};
pub use choices::{Choices, Footprint};
pub use envelope::precision::Precision;
pub use envelope::{Allowed, Blame, Bounder, ColorBox, Envelope, Explore, Outcome, Reason};
pub use program::Construct;
pub use proofmark_simd::InstructionSet;
pub use reference::{Reference, ReferenceError};
pub use survey::Survey;
