//! For each continuous function, how errors pass through it and what it adds to them.

use std::f32::consts::{LN_2, LOG2_E, PI};

use super::precision::*;
use super::span::{Linear, Span};
use proofmark_simd::math;
use proofmark_simd::*;

type Unary<S> = Linear<S, 1>;
type Binary<S> = Linear<S, 2>;

#[inline(always)]
pub fn same<S: Simd>(a: Span<S>) -> Unary<S> {
    let Span { center, low, high } = a;
    Linear { center, slopes: [floats(low.simd, 1.0)], error: floats(low.simd, 0.0), low, high }
}

#[inline(always)]
pub fn within<S: Simd>(a: Span<S>, least: Span<S>, most: Span<S>) -> Unary<S> {
    let (low, high) = (clamp(a.low, least.low, most.high), clamp(a.high, least.low, most.high));
    Linear { low, high, ..same(a) }.only_if(a.is_defined())
}

/// `value`, which is `a + (b - a) * t`, with room for the roundings of `a * (1 - t) + b * t`.
#[inline(always)]
pub fn mixed<S: Simd>(value: Span<S>, [a, b]: [Span<S>; 2], t: Span<S>) -> Unary<S> {
    let rest = max(1.0 - t.low, t.high - 1.0);
    let error = ROUNDING * fma(3.0 * a.largest(), rest, 2.0 * b.largest() * t.largest());
    // It adds none if `t` picks one end, and the two formulas are one if `a` is 0.
    let is_no_worse = rest.simd_eq(0.0) | t.largest().simd_eq(0.0) | a.largest().simd_eq(0.0);
    let error = pick(is_no_worse, 0.0, error);
    // Between two ends of one sign it keeps that sign.
    let between = t.low.simd_ge(0.0) & t.high.simd_le(1.0);
    let (positive, negative) = (min(a.low, b.low).simd_ge(0.0), max(a.high, b.high).simd_le(0.0));
    let least = pick(between & positive, min(value.low, 0.0), f32::NEG_INFINITY);
    let most = pick(between & negative, max(value.high, 0.0), f32::INFINITY);
    let (low, high) = (max(value.low - error, least), min(value.high + error, most));
    Linear { error, low, high, ..same(value) }.only_if(value.is_defined())
}

/// The greater of two values, as a blend of both where either may be.
#[inline(always)]
pub fn maximum<S: Simd>(a: Span<S>, b: Span<S>) -> Binary<S> {
    let (least, most) = (a.low - b.high, a.high - b.low);
    let either = least.simd_lt(0.0) & most.simd_gt(0.0);
    let share = pick(either, most / (most - least), pick(most.simd_gt(0.0), 1.0, 0.0));
    let gap = pick(either, -0.5 * share * least, 0.0);
    Linear {
        center: fma(share, a.center, fma(1.0 - share, b.center, gap)),
        slopes: [share, 1.0 - share],
        error: pick(either, fma(a.largest() + b.largest(), ROUNDING, gap), 0.0),
        low: max(a.low, b.low),
        high: max(a.high, b.high),
    }
}

#[inline(always)]
pub fn minimum<S: Simd>(a: Span<S>, b: Span<S>) -> Binary<S> {
    let result = maximum(a.negated(), b.negated());
    Linear { center: -result.center, low: -result.high, high: -result.low, ..result }
}

#[inline(always)]
pub fn abs<S: Simd>(a: Span<S>) -> Unary<S> {
    let result = maximum(a, a.negated());
    Linear { low: a.smallest(), ..result.with_slopes([result.slopes[0] - result.slopes[1]]) }
}

/// A function that is monotonic, as is its derivative, from its value at the centre and its values
/// and slopes at both ends.
#[inline(always)]
fn monotonic<S: Simd>(
    a: Span<S>,
    center: Floats<S>,
    ends: [Floats<S>; 2],
    slopes: [Floats<S>; 2],
) -> Unary<S> {
    Linear {
        center,
        slopes: [0.5 * (slopes[0] + slopes[1])],
        error: 0.5 * (slopes[1] - slopes[0]).abs() * a.reach(),
        low: min(ends[0], ends[1]),
        high: max(ends[0], ends[1]),
    }
}

#[inline(always)]
pub fn sqrt<S: Simd>(a: Span<S>) -> Unary<S> {
    let (first, last) = (a.low.sqrt(), a.high.sqrt());
    monotonic(a, a.center.sqrt(), [first, last], [0.5 / first, 0.5 / last])
        .stretched(SQUARE_ROOT)
        .only_if(a.low.simd_ge(0.0))
}

#[inline(always)]
pub fn inverse_sqrt<S: Simd>(a: Span<S>) -> Unary<S> {
    let (first, last) = (1.0 / a.low.sqrt(), 1.0 / a.high.sqrt());
    let slopes = [-0.5 * first * first * first, -0.5 * last * last * last];
    monotonic(a, 1.0 / a.center.sqrt(), [first, last], slopes)
        .unless_underflowed(slopes[1])
        .stretched(SQUARE_ROOT)
        .only_if(a.low.simd_gt(0.0))
}

#[inline(always)]
pub fn exp2<S: Simd>(a: Span<S>) -> Unary<S> {
    let (first, last) = (math::exp2(a.low), math::exp2(a.high));
    // Only the power of a base of 0 is certain to be 0.
    let signs = [mask(first.simd, 0), a.high.simd_gt(1e-6 * math::LOG2_OF_ZERO)];
    monotonic(a, math::exp2(a.center), [first, last], [LN_2 * first, LN_2 * last])
        .stretched(fma(min(a.largest(), 128.0), EXP2[1], EXP2[0]))
        .or_flushed(signs)
}

/// `may_be_zero` is for the base of a positive power.
#[inline(always)]
pub fn log2<S: Simd>(a: Span<S>, may_be_zero: Mask<S>) -> Unary<S> {
    let ends = [math::log2(a.low), math::log2(a.high)];
    monotonic(a, math::log2(a.center), ends, [LOG2_E / a.low, LOG2_E / a.high])
        .stretched(LOG2[0])
        .widened(LOG2[1])
        .only_if(a.low.simd_gt(0.0) | (may_be_zero & a.low.simd_eq(0.0)))
}

/// A sine, or else a cosine.
#[inline(always)]
pub fn wave<S: Simd>(a: Span<S>, sine: bool) -> Unary<S> {
    let (sin, cos) = (math::sin(a.center), math::cos(a.center));
    let (center, slope) = if sine { (sin, cos) } else { (cos, -sin) };
    let own = pick(a.largest().simd_gt(PI), SINE[1] * a.largest(), 0.0) + SINE[0];
    let error = fma(0.5 * a.reach(), a.reach(), own);
    let reach = fma(slope.abs(), a.reach(), error);
    let (low, high) = (max(center - reach, -1.0 - SINE[0]), min(center + reach, 1.0 + SINE[0]));
    Linear { center, slopes: [slope], error, low, high }.only_if(a.is_defined())
}

#[inline(always)]
pub fn atan2<S: Simd>(y: Span<S>, x: Span<S>) -> Binary<S> {
    let (center, squared) =
        (math::atan2(y.center, x.center), fma(x.center, x.center, y.center * y.center));
    let nearest = fma(x.smallest(), x.smallest(), y.smallest() * y.smallest());
    let slopes = [x.center / squared, -y.center / squared];
    let crosses_cut = x.low.simd_lt(0.0) & y.smallest().simd_eq(0.0);
    let moved = x.reach() + y.reach();
    let error = pick(crosses_cut, 2.0 * PI, 0.5 * moved * moved / nearest);
    let reach = fma(slopes[0].abs(), y.reach(), fma(slopes[1].abs(), x.reach(), error));
    Linear { center, slopes, error, low: max(center - reach, -PI), high: min(center + reach, PI) }
        .stretched(ARCTANGENT[0])
        .widened(ARCTANGENT[1])
        .only_if(
            nearest.simd_ge(TINY)
                & squared.simd_lt(f32::INFINITY)
                & x.is_defined()
                & y.is_defined(),
        )
}

/// The mip levels that may go with the derivatives `du/dx, dv/dx, du/dy, dv/dy`.
#[inline(always)]
pub fn mip_level<S: Simd>([a, b, c, d]: [Span<S>; 4]) -> [Floats<S>; 2] {
    let least = max(max(a.smallest(), b.smallest()), max(c.smallest(), d.smallest()));
    let most = FOOTPRINT * max(a.largest() + b.largest(), c.largest() + d.largest());
    [math::log2(clamp(least, 1e-30, 1e30)) - MIP_LOGARITHM, math::log2(clamp(most, 1e-30, 1e30))]
}

/// What an integer may become whose nearest float is `value`.
#[inline(always)]
pub fn from_integer<S: Simd>(value: Floats<S>) -> [Floats<S>; 2] {
    let error = pick(value.abs().simd_lt(16_777_216.0), 0.0, ROUNDING * value.abs());
    [value - error, value + error]
}
