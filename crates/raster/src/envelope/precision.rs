//! The precision model: every allowance that the envelope makes, each with its source.
//!
//! *Spec* is WGSL or Vulkan, *device* is a limit that the driver reports, and *assumed* is where
//! neither gives a bound. An allowance in ULP includes the reference's own error in the operation.
//! docs/precision.md lists the same entries for users; change both together.

use proofmark_scene::{DevicePrecision, Size};

use crate::context::STANDARD_SAMPLES;
use crate::geometry::SUBPIXELS;

/// The largest relative size of one unit in the last place.
const ULP: f32 = f32::EPSILON;

/// Spec: a result or an operand below this, the least normal float, is kept or flushed to zero.
pub const TINY: f32 = f32::MIN_POSITIVE;
/// So may each term and each partial sum of a rearranged expression be, which comes to at most this.
pub const FLUSHED_TERMS: f32 = 256.0 * TINY;
/// Spec: sums and products are correctly rounded in either direction, and may be fused, regrouped
/// or distributed. So an error is relative to the terms, and a sum has half as much again for each
/// further term. A result is exact if every arrangement of it is. Assumed: no arrangement reaches
/// through a function or a comparison, and a sum is multiplied out by one factor at most.
pub const ROUNDING: f32 = 2.0 * ULP;
/// Spec: 2.5 ULP. Assumed: division of an exact value by a power of two is exact.
pub const DIVISION: f32 = 4.0 * ULP;
/// Spec: no bound is given for a larger divisor.
pub const LARGEST_DIVISOR: f32 = 1.0 / f32::MIN_POSITIVE;
/// Spec: 2 ULP for `inverseSqrt`; `sqrt` and `normalize` add a division to it.
pub const SQUARE_ROOT: f32 = 6.0 * ULP;
/// Spec: 3 + 2|x| ULP, as a constant and a factor of |x|.
pub const EXP2: [f32; 2] = [5.0 * ULP, 2.0 * ULP];
/// Spec: 3 ULP, and 2^-21 absolute near 1.
pub const LOG2: [f32; 2] = [5.0 * ULP, 6.0 * ULP];
/// Spec: 2^-11 absolute from -pi to pi. Assumed: beyond that, 4 ULP of the argument as well.
pub const SINE: [f32; 2] = [1.0 / 2048.0 + 3.0 * ULP, 4.0 * ULP];
/// Spec: 4096 ULP. Assumed: 2^-16 absolute, since GLSL gives no bound near 0.
pub const ARCTANGENT: [f32; 2] = [4100.0 * ULP, 1.0 / 65536.0];
/// Assumed: 2^-11 absolute beyond the error of `atan2`, since GLSL gives no bound.
pub const ARCSINE: f32 = 1.0 / 2048.0;
/// Spec: 1e-5 absolute, where that is worse than the error of its formula.
pub const HYPERBOLIC_TANGENT: f32 = 1e-5;

/// Assumed: a vertex made by clipping is off by 2 ULP of the values at the edge's two ends.
pub const CLIPPING: f32 = 2.0 * ULP;
/// Assumed: an interpolated value is off by 8 ULP of the largest value at a corner.
pub const INTERPOLATION: f32 = 8.0 * ULP;
/// Assumed: depth is off by 2^-22, unless it is constant and a multiple of 2^-16.
const DEPTH: f32 = 2.0 * ULP;

/// Spec: the scale factor of a footprint may be anything from its largest component to this
/// multiple of the sum of its components.
pub const FOOTPRINT: f32 = std::f32::consts::SQRT_2;
/// Assumed: the logarithm of the scale factor may be approximated, and fall short by this many levels.
pub const MIP_LOGARITHM: f32 = 0.1;
/// Observed: between two mip levels, the weight of the second is off by 3/32 on AMD's GPUs, as the
/// WebGPU CTS records, and by its own rounding. Whole levels have no such error, and a level that
/// comes from derivatives has more room than this on both sides already.
pub const MIP_WEIGHT: f32 = 3.0 / 32.0 + 1.0 / 256.0;
/// Assumed: in a cube map the level is off by this much more, as the footprint is projected.
pub const CUBE_LEVEL: f32 = 0.5;
/// Assumed: filter arithmetic is off by this many levels of the texture's format, within the
/// texels that it mixes.
pub const FILTER_LEVELS: f32 = 1.0;
/// Assumed: a texel reaches the shader within this many 8-bit levels of its value.
pub const TEXEL_LEVELS: f32 = 1.0 / 16.0;
/// Assumed: conversion to and from sRGB is off by this many encoded levels.
pub const SRGB_LEVELS: f32 = 0.5;
/// Assumed: resolving samples that differ is off by this many levels beyond rounding.
pub const RESOLVE_LEVELS: f32 = 1.0;

/// The part of the model that differs between devices. Equal precisions give equal envelopes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Precision {
    subpixel_bits: u32,
    subtexel_bits: u32,
    mipmap_bits: u32,
    depth_from_zero: bool,
    pub(crate) sample_positions: [[u8; 2]; 4],
}

impl From<DevicePrecision> for Precision {
    /// Assumed, where the device does not say: 8 subpixel bits, 8 subtexel bits, 4 mip bits and the
    /// standard sample positions. No device is held to more than those, or excused below 4 bits.
    fn from(device: DevicePrecision) -> Self {
        let bits = |reported: Option<u32>, most: u32| reported.unwrap_or(most).clamp(4, most);
        Self {
            subpixel_bits: bits(device.subpixel_bits, 8),
            subtexel_bits: bits(device.subtexel_bits, 8),
            mipmap_bits: bits(device.mipmap_bits, 4),
            depth_from_zero: device.depth_from_zero,
            sample_positions: device.sample_positions.unwrap_or(STANDARD_SAMPLES),
        }
    }
}

impl Default for Precision {
    fn default() -> Self {
        DevicePrecision::default().into()
    }
}

fn step(bits: u32) -> f32 {
    1.0 / (1 << bits) as f32
}

/// Assumed: the viewport transform and plane equations work in floats from the image's corner, so
/// positions are off by 2 ULP of the longer side, in pixels.
pub fn position_rounding(size: Size) -> f32 {
    2.0 * ULP * size.width.max(size.height) as f32
}

impl Precision {
    /// The fractional bits to which the device places vertices.
    pub fn subpixel_bits(&self) -> u32 {
        self.subpixel_bits
    }

    /// Device: a vertex moves by one subpixel step. The reference's own snapping adds half of its.
    pub(crate) fn vertex_pixels(&self, size: Size) -> f32 {
        step(self.subpixel_bits) + 0.5 / SUBPIXELS as f32 + position_rounding(size)
    }

    /// How far off a depth may be in a triangle whose corners reach `deepest`. Assumed: where the API
    /// clips to 0..1, a small depth is as precise as any interpolated value.
    pub(crate) fn depth(&self, deepest: f32) -> f32 {
        if self.depth_from_zero { DEPTH.min(INTERPOLATION * deepest + TINY) } else { DEPTH }
    }

    /// Device: a position in a texture moves by one subtexel step.
    pub(crate) fn texels(&self) -> f32 {
        step(self.subtexel_bits)
    }

    /// Device: a mip level moves by one step.
    pub(crate) fn mip_levels(&self) -> f32 {
        step(self.mipmap_bits)
    }
}
