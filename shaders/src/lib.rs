//! The WGSL sources of Proofmark's built-in scenes.
//!
//! They stay within what WGSL defines on every device: the inputs of `pow`, `sqrt` and `asin` are
//! clamped, no divisor can be zero, and every texture is sampled before any `discard`.

/// Phong-lit impostors, fed by instance attributes or by a uniform per ball.
pub const BALLS: &str = include_str!("../balls.wgsl");
/// Flat, per-vertex and per-pixel lighting of an untextured model.
pub const CUPS: &str = include_str!("../cups.wgsl");
/// A sphere computed on a quad, with three ways to cross the map's seam.
pub const PLANET: &str = include_str!("../planet.wgsl");
/// Tangent-space bump mapping.
pub const TORUS: &str = include_str!("../torus.wgsl");
