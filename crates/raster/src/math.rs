//! Elementary functions with no branches and no calls, so that they vectorise and give the same
//! bits everywhere. Each is within a few ULP, which the precision model adds to its allowances.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

/// Stands for the logarithm of 0: finite, and so low that any power made from it is 0.
pub const LOG2_OF_ZERO: f32 = -1e20;
/// Adding 1.5 * 2^23 leaves a small float's nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// The smaller value; `b` if either is NaN.
#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The larger value; `b` if either is NaN.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// `x` brought within `low..=high`; `low` if it is NaN.
#[inline(always)]
pub fn clamp(x: f32, low: f32, high: f32) -> f32 {
    min(max(x, low), high)
}

/// The nearest integer to `x`, for `|x| < 2^22`. Unlike `as`, it vectorises.
#[inline(always)]
pub fn nearest(x: f32) -> i32 {
    (x + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}

#[inline(always)]
fn polynomial<const N: usize>(x: f32, highest_first: [f32; N]) -> f32 {
    let mut sum = highest_first[0];
    for coefficient in &highest_first[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    let x = clamp(x, -127.0, 128.0);
    let whole = nearest(x);
    let series = [1. / 5040., 1. / 720., 1. / 120., 1. / 24., 1. / 6., 0.5, 1., 1.];
    polynomial((x - whole as f32) * LN_2, series) * f32::from_bits(((whole + 127) as u32) << 23)
}

/// The base-2 logarithm; [`LOG2_OF_ZERO`] for anything but a positive number.
#[inline(always)]
pub fn log2(x: f32) -> f32 {
    let exponent = x.to_bits().wrapping_sub((SQRT_2 / 2.0).to_bits()) as i32 >> 23;
    let mantissa = f32::from_bits(x.to_bits().wrapping_sub((exponent << 23) as u32));
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let atanh = s * polynomial(s * s, [1. / 9., 1. / 7., 1. / 5., 1. / 3., 1.]);
    if x > 0.0 { atanh * (2.0 * LOG2_E) + exponent as f32 } else { LOG2_OF_ZERO }
}

/// `sin(x + quarter_turns * pi / 2)`, for `quarter_turns` of 0 or 1.
#[inline(always)]
fn sine(x: f32, quarter_turns: f32) -> f32 {
    let half_turns = nearest(x * FRAC_1_PI + 0.5 * quarter_turns);
    let k = half_turns as f32 - 0.5 * quarter_turns;
    // Pi in three parts, the first two short enough that their products are exact.
    let r = clamp(x - k * 3.140_625 - k * 9.675_026e-4 - k * 1.509_958e-7, -2.0, 2.0);
    let series = [-1. / 39_916_800., 1. / 362_880., -1. / 5040., 1. / 120., -1. / 6., 1.];
    f32::from_bits((r * polynomial(r * r, series)).to_bits() ^ ((half_turns as u32) << 31))
}

#[inline(always)]
pub fn sin(x: f32) -> f32 {
    sine(x, 0.0)
}

#[inline(always)]
pub fn cos(x: f32) -> f32 {
    sine(x, 1.0)
}

#[inline(always)]
pub fn atan2(y: f32, x: f32) -> f32 {
    let (small, large) = (min(x.abs(), y.abs()), max(max(x.abs(), y.abs()), f32::MIN_POSITIVE));
    let past_eighth = small > large * (SQRT_2 - 1.0);
    let (above, below) = if past_eighth { (small - large, small + large) } else { (small, large) };
    let t = above / below;
    let series = [-1. / 15., 1. / 13., -1. / 11., 1. / 9., -1. / 7., 1. / 5., -1. / 3., 1.];
    let angle = t * polynomial(t * t, series) + if past_eighth { FRAC_PI_4 } else { 0.0 };
    let angle = if y.abs() > x.abs() { FRAC_PI_2 - angle } else { angle };
    (if x < 0.0 { PI - angle } else { angle }).copysign(y)
}

/// A linear value from 0 to 1 in sRGB encoding.
#[inline(always)]
pub fn encode_srgb(linear: f32) -> f32 {
    let curve = 1.0 + 1.055 * (exp2(log2(linear) / 2.4) - 1.0);
    if linear <= 0.003_130_8 { linear * 12.92 } else { curve }
}

/// The inverse of [`encode_srgb`].
#[inline(always)]
pub fn decode_srgb(encoded: f32) -> f32 {
    let curve = exp2(log2(1.0 + (encoded - 1.0) / 1.055) * 2.4);
    if encoded <= 0.040_45 { encoded / 12.92 } else { curve }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worst(low: f64, high: f64, error: impl Fn(f32) -> f64) -> f64 {
        let points = (0..=20_000).map(|i| (low + (high - low) * f64::from(i) / 20_000.0) as f32);
        points.map(|x| error(x).abs()).fold(0.0, f64::max) / f64::from(f32::EPSILON)
    }

    #[test]
    fn each_function_is_within_a_few_ulp_of_double_precision() {
        let wide = f64::from;
        assert!(worst(-100.0, 100.0, |x| wide(exp2(x)) / wide(x).exp2() - 1.0) < 2.0);
        assert!(worst(0.5, 2.0, |x| wide(log2(x)) - wide(x).log2()) < 2.0);
        assert!(worst(2.0, 1e9, |x| wide(log2(x)) / wide(x).log2() - 1.0) < 2.0);
        assert!(worst(-100.0, 100.0, |x| wide(sin(x)) - wide(x).sin()) < 3.0);
        assert!(worst(-100.0, 100.0, |x| wide(cos(x)) - wide(x).cos()) < 3.0);
        for x in [-3.0, -0.2, 0.0, 0.7] {
            assert!(worst(-9.1, 9.0, |y| wide(atan2(y, x)) / wide(y).atan2(wide(x)) - 1.0) < 4.0);
        }
    }

    #[test]
    fn srgb_keeps_its_ends_and_every_level() {
        assert_eq!([encode_srgb(0.0), encode_srgb(1.0), decode_srgb(1.0)], [0.0, 1.0, 1.0]);
        assert_eq!(nearest(255.0 * encode_srgb(0.5)), 188);
        for level in 0..=255 {
            assert_eq!(nearest(255.0 * encode_srgb(decode_srgb(level as f32 / 255.0))), level);
        }
    }
}
