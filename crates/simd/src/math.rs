//! Elementary functions that give the same bits everywhere. Each is within a few ULP, which the
//! precision model adds to its allowances.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

use crate::*;

/// Stands for the logarithm of 0: finite, and so low that any power made from it is 0.
pub const LOG2_OF_ZERO: f32 = -1e20;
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
fn polynomial<L: Lanes, const N: usize>(x: Word<L>, highest_first: [f32; N]) -> Word<L> {
    let mut sum = x.like(highest_first[0]);
    for &coefficient in &highest_first[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// 2 to the power `x`.
#[inline(always)]
pub fn exp2<L: Lanes>(x: L) -> L {
    // Below this the result would be subnormal, which is slow and which drivers flush.
    let x = Word(x).like(-126.0).less(Word(x)).select(Word(x).min(128.0), -127.0);
    let shifted = x + ROUNDER;
    let power = shifted.int_add(127).shift_left(23);
    let series = [1. / 5040., 1. / 720., 1. / 120., 1. / 24., 1. / 6., 0.5, 1., 1.];
    (polynomial((x - (shifted - ROUNDER)) * LN_2, series) * power).0
}

/// The base-2 logarithm; [`LOG2_OF_ZERO`] for anything but a positive number.
#[inline(always)]
pub fn log2<L: Lanes>(x: L) -> L {
    let x = Word(x);
    let exponent = x.int_sub((SQRT_2 / 2.0).to_bits()).signed_shift_right(23);
    let mantissa = x.int_sub(exponent.shift_left(23));
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let atanh = s * polynomial(s * s, [1. / 9., 1. / 7., 1. / 5., 1. / 3., 1.]);
    let logarithm = atanh.mul_add(2.0 * LOG2_E, exponent.int_to_float());
    x.like(0.0).less(x).select(logarithm, LOG2_OF_ZERO).0
}

/// The sine of `x - k * pi`, negated if the lowest bit of `half_turns` is set.
#[inline(always)]
fn sine<L: Lanes>(x: Word<L>, k: Word<L>, half_turns: Word<L>) -> L {
    // Pi in two parts: the float nearest to it, and the rest.
    let r = k.mul_add(8.742_278e-8, k.mul_add(-PI, x)).max(-2.0).min(2.0);
    let series = [-1. / 39_916_800., 1. / 362_880., -1. / 5040., 1. / 120., -1. / 6., 1.];
    ((r * polynomial(r * r, series)) ^ half_turns.shift_left(31)).0
}

/// The sine of an angle in radians. Past 2^22 half turns it is any value from about -1 to 1.
#[inline(always)]
pub fn sin<L: Lanes>(x: L) -> L {
    let shifted = Word(x) * FRAC_1_PI + ROUNDER;
    sine(Word(x), shifted - ROUNDER, shifted)
}

/// The cosine, with the range of [`sin`].
#[inline(always)]
pub fn cos<L: Lanes>(x: L) -> L {
    let shifted = Word(x).mul_add(FRAC_1_PI, 0.5) + ROUNDER;
    sine(Word(x), shifted - ROUNDER - 0.5, shifted)
}

/// The angle of the point `x`, `y`, from -pi to pi.
#[inline(always)]
pub fn atan2<L: Lanes>(y: L, x: L) -> L {
    let (y, x) = (Word(y), Word(x));
    let (across, up) = (x.abs(), y.abs());
    let (small, large) = (across.min(up), across.max(up).max(f32::MIN_POSITIVE));
    let past_eighth = (large * (SQRT_2 - 1.0)).less(small);
    let t = past_eighth.select(small - large, small) / past_eighth.select(small + large, large);
    let series = [-1. / 15., 1. / 13., -1. / 11., 1. / 9., -1. / 7., 1. / 5., -1. / 3., 1.];
    let angle = t.mul_add(polynomial(t * t, series), past_eighth & FRAC_PI_4);
    let angle = across.less(up).select(x.like(FRAC_PI_2) - angle, angle);
    (x.less(0.0).select(x.like(PI) - angle, angle).abs() | y.sign()).0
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
