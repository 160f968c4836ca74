//! Elementary functions that give the same bits everywhere. Each is within a few ULP, which the
//! precision model adds to its allowances.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

use crate::*;

/// Stands for the logarithm of 0: finite, and so low that any power made from it is 0.
const LOG2_OF_ZERO: f32 = -1e20;
/// Adding 1.5 * 2^23 leaves a small float's nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// The nearest integer to `x`, for `|x| < 2^22`.
#[inline(always)]
pub fn nearest<S: Simd>(x: Floats<S>) -> Ints<S> {
    (x + ROUNDER).bitcast::<Ints<S>>() - ROUNDER.to_bits() as i32
}

/// The float nearest to each integer.
#[inline(always)]
pub fn to_float<S: Simd>(x: Ints<S>) -> Floats<S> {
    x.to_float()
}

#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: Floats<S>, highest_first: [f32; N]) -> Floats<S> {
    let mut sum = floats(x.simd, highest_first[0]);
    for &coefficient in &highest_first[1..] {
        sum = fma(sum, x, coefficient);
    }
    sum
}

/// 2 to the power `x`.
#[inline(always)]
pub fn exp2<S: Simd>(x: Floats<S>) -> Floats<S> {
    // Below this the result would be subnormal, which is slow and which drivers flush.
    let x = pick(x.simd_gt(-126.0), min(x, 128.0), -127.0);
    let whole = nearest(x);
    let series = [1. / 5040., 1. / 720., 1. / 120., 1. / 24., 1. / 6., 0.5, 1., 1.];
    polynomial((x - to_float(whole)) * LN_2, series) * ((whole + 127) << 23).bitcast::<Floats<S>>()
}

/// The base-2 logarithm; [`LOG2_OF_ZERO`] for anything but a positive number.
#[inline(always)]
pub fn log2<S: Simd>(x: Floats<S>) -> Floats<S> {
    let bits = x.bitcast::<Ints<S>>();
    let exponent = (bits - (SQRT_2 / 2.0).to_bits() as i32) >> 23;
    let mantissa = (bits - (exponent << 23)).bitcast::<Floats<S>>();
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let atanh = s * polynomial(s * s, [1. / 9., 1. / 7., 1. / 5., 1. / 3., 1.]);
    pick(x.simd_gt(0.0), fma(atanh, 2.0 * LOG2_E, to_float(exponent)), LOG2_OF_ZERO)
}

/// `sin(x + quarter_turns * pi / 2)`, for `quarter_turns` of 0 or 1.
#[inline(always)]
fn sine<S: Simd>(x: Floats<S>, quarter_turns: f32) -> Floats<S> {
    let half_turns = nearest(fma(x, FRAC_1_PI, 0.5 * quarter_turns));
    let k = to_float(half_turns) - 0.5 * quarter_turns;
    // Pi in two parts: the float nearest to it, and the rest.
    let r = clamp(fma(k, 8.742_278e-8, fma(k, -PI, x)), -2.0, 2.0);
    let series = [-1. / 39_916_800., 1. / 362_880., -1. / 5040., 1. / 120., -1. / 6., 1.];
    ((r * polynomial(r * r, series)).bitcast::<Ints<S>>() ^ (half_turns << 31)).bitcast()
}

/// The sine of an angle in radians.
#[inline(always)]
pub fn sin<S: Simd>(x: Floats<S>) -> Floats<S> {
    sine(x, 0.0)
}

/// The cosine of an angle in radians.
#[inline(always)]
pub fn cos<S: Simd>(x: Floats<S>) -> Floats<S> {
    sine(x, 1.0)
}

/// The angle of the point `x`, `y`, from -pi to pi.
#[inline(always)]
pub fn atan2<S: Simd>(y: Floats<S>, x: Floats<S>) -> Floats<S> {
    let (small, large) = (min(x.abs(), y.abs()), max(max(x.abs(), y.abs()), f32::MIN_POSITIVE));
    let past_eighth = small.simd_gt(large * (SQRT_2 - 1.0));
    let t = pick(past_eighth, small - large, small) / pick(past_eighth, small + large, large);
    let series = [-1. / 15., 1. / 13., -1. / 11., 1. / 9., -1. / 7., 1. / 5., -1. / 3., 1.];
    let angle = fma(t, polynomial(t * t, series), pick(past_eighth, FRAC_PI_4, 0.0));
    let angle = pick(y.abs().simd_gt(x.abs()), FRAC_PI_2 - angle, angle);
    pick(x.simd_lt(0.0), PI - angle, angle).copysign(y)
}

/// A linear value from 0 to 1 in sRGB encoding.
#[simd]
pub fn encode_srgb<S: Simd>(linear: Floats<S>) -> Floats<S> {
    let curve = fma(exp2(log2(linear) / 2.4) - 1.0, 1.055, 1.0);
    pick(linear.simd_le(0.003_130_8), linear * 12.92, curve)
}

/// The inverse of [`encode_srgb`].
#[simd]
pub fn decode_srgb<S: Simd>(encoded: Floats<S>) -> Floats<S> {
    let curve = exp2(log2(1.0 + (encoded - 1.0) / 1.055) * 2.4);
    pick(encoded.simd_le(0.040_45), encoded / 12.92, curve)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `$value` on one lane, with each `$name` a vector.
    macro_rules! scalar {
        ($($name:ident),+ => $value:expr) => {
            f64::from(dispatch!(InstructionSet::best(), simd => {
                $(let $name = floats(simd, $name as f32);)+
                $value[0]
            }))
        };
    }

    /// The largest error, in ULP of 1, at floats from `low` to `high`.
    fn worst(low: f64, high: f64, error: impl Fn(f64) -> f64) -> f64 {
        let points = (0..=5000).map(|i| (low + (high - low) * f64::from(i) / 5000.0) as f32);
        points.map(|x| error(x.into()).abs()).fold(0.0, f64::max) / f64::from(f32::EPSILON)
    }

    #[test]
    fn each_function_is_within_a_few_ulp_of_double_precision() {
        assert!(worst(-100.0, 100.0, |x| scalar!(x => exp2(x)) / x.exp2() - 1.0) < 2.0);
        assert!(worst(0.5, 2.0, |x| scalar!(x => log2(x)) - x.log2()) < 2.0);
        assert!(worst(2.0, 1e9, |x| scalar!(x => log2(x)) / x.log2() - 1.0) < 2.0);
        assert!(worst(-100.0, 100.0, |x| scalar!(x => sin(x)) - x.sin()) < 3.0);
        assert!(worst(-100.0, 100.0, |x| scalar!(x => cos(x)) - x.cos()) < 3.0);
        for x in [-3.0, -0.25, 0.0, 0.75] {
            assert!(worst(-9.1, 9.0, |y| scalar!(y, x => atan2(y, x)) / y.atan2(x) - 1.0) < 4.0);
        }
    }

    #[test]
    fn srgb_keeps_its_ends_and_every_level() {
        for end in [0.0, 1.0] {
            assert_eq!(
                [scalar!(end => encode_srgb(end)), scalar!(end => decode_srgb(end))],
                [end; 2]
            );
        }
        let half = 0.5;
        assert_eq!((255.0 * scalar!(half => encode_srgb(half))).round(), 188.0);
        for level in (0..=255).map(f64::from) {
            let again = scalar!(level => 255.0 * encode_srgb(decode_srgb(level / 255.0)));
            assert_eq!(again.round(), level);
        }
    }
}
