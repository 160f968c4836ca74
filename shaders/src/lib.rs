//! The WGSL sources of Proofmark's built-in scenes.
//!
//! They stay within what WGSL defines on every device: the inputs of `pow`, `sqrt` and `asin` are
//! clamped, no divisor can be zero, and every texture is sampled before any `discard`.

/// Phong-lit impostors, fed by instance attributes or by a uniform per ball.
pub const BALLS: &str = include_str!("../balls.wgsl");
/// Flat, per-vertex and per-pixel lighting of an untextured model.
pub const CUPS: &str = include_str!("../cups.wgsl");
/// A user's model with its materials and maps.
pub const MODEL: &str = include_str!("../model.wgsl");
/// A sphere computed on a quad, with three ways to cross the map's seam.
pub const PLANET: &str = include_str!("../planet.wgsl");
/// A decal on metal, and the surroundings that it reflects.
pub const STICKER: &str = include_str!("../sticker.wgsl");
/// Tangent-space bump mapping.
pub const TORUS: &str = include_str!("../torus.wgsl");

/// The pieces that the probes' shaders are put together from.
pub mod probes {
    /// Compares expressions with their answers. It needs [`TRIANGLES`] and a function `ask`.
    pub const ANSWERS: &str = include_str!("../probes/answers.wgsl");
    /// A uniform with every kind of padding.
    pub const LAYOUT: &str = include_str!("../probes/layout.wgsl");
    /// Functions that exercise control flow and memory.
    pub const STATEMENTS: &str = include_str!("../probes/statements.wgsl");
    /// A vertex stage for triangles given in clip space.
    pub const TRIANGLES: &str = include_str!("../probes/triangles.wgsl");
}
