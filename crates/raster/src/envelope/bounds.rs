//! For each continuous operation, how errors pass through it and what it adds to them.

use std::convert::identity;
use std::f32::consts::{LN_2, LOG2_E, PI};

use super::form::{Linear, Span};
use super::precision::*;
use crate::math::{self, clamp, max, min};

/// A bound on `a + b`, from below if `side` is -1 and from above if it is 1.
#[inline(always)]
fn sum(a: f32, b: f32, side: f32) -> f32 {
    let sum = a + b;
    if (sum - a == b) & (sum - b == a) { sum } else { sum + side * ROUNDING * (a.abs() + b.abs()) }
}

#[inline(always)]
fn product_is_exact(a: f32, b: f32) -> bool {
    f64::from(a) * f64::from(b) == f64::from(a * b)
}

/// Widens `result` by the share `relative` of its size, which keeps its sign, and by `absolute`.
#[inline(always)]
fn widened(result: Linear, relative: f32, absolute: f32) -> Linear {
    let Linear { low, high, error, .. } = result;
    Linear {
        error: error + relative * max(-low, high) + absolute,
        low: low - (relative * low.abs() + absolute),
        high: high + (relative * high.abs() + absolute),
        ..result
    }
}

/// The least and the greatest of `f` at the corners of the operands' intervals.
#[inline(always)]
fn corners(a: Span, b: Span, f: impl Fn(f32, f32) -> f32) -> (f32, f32) {
    let [p, q, r, s] = [f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)];
    (min(min(p, q), min(r, s)), max(max(p, q), max(r, s)))
}

#[inline(always)]
fn negated(a: Span) -> Span {
    Span { center: -a.center, low: -a.high, high: -a.low }
}

#[inline(always)]
pub fn same(a: Span) -> Linear {
    Linear { center: a.center, slopes: [1.0, 0.0], error: 0.0, low: a.low, high: a.high }
}

#[inline(always)]
pub fn neg(a: Span) -> Linear {
    Linear { slopes: [-1.0, 0.0], ..same(negated(a)) }
}

/// `a`, off by up to `absolute` more.
#[inline(always)]
pub fn loosened(a: Span, absolute: f32) -> Linear {
    widened(same(a), 0.0, absolute)
}

#[inline(always)]
pub fn within(a: Span, low: Span, high: Span) -> Linear {
    let bound = |value| clamp(value, low.low, high.high);
    Linear { low: bound(a.low), high: bound(a.high), ..same(a) }.only_if(a.is_defined())
}

#[inline(always)]
pub fn add(a: Span, b: Span) -> Linear {
    let (low, high) = (sum(a.low, b.low, -1.0), sum(a.high, b.high, 1.0));
    Linear {
        center: a.center + b.center,
        slopes: [1.0, 1.0],
        error: ROUNDING * (a.largest() + b.largest()),
        low,
        high,
    }
}

#[inline(always)]
pub fn sub(a: Span, b: Span) -> Linear {
    Linear { slopes: [1.0, -1.0], ..add(a, negated(b)) }
}

#[inline(always)]
pub fn mul(a: Span, b: Span) -> Linear {
    let (low, high) = corners(a, b, |a, b| a * b);
    let exact = a.is_exact() & b.is_exact() & product_is_exact(a.center, b.center);
    let result = Linear {
        center: a.center * b.center,
        slopes: [b.center, a.center],
        error: a.reach() * b.reach(),
        low,
        high,
    };
    widened(result, if exact { 0.0 } else { ROUNDING }, 0.0)
        .only_if(a.is_defined() & b.is_defined())
}

#[inline(always)]
pub fn square(a: Span) -> Linear {
    let bound = |x: f32, side: f32| {
        x * x * if product_is_exact(x, x) { 1.0 } else { 1.0 + side * ROUNDING }
    };
    let (low, high, bend) =
        (bound(a.smallest(), -1.0), bound(a.largest(), 1.0), 0.5 * a.reach() * a.reach());
    Linear {
        center: a.center * a.center + bend,
        slopes: [2.0 * a.center, 0.0],
        error: bend + ROUNDING * high,
        low,
        high,
    }
}

#[inline(always)]
pub fn div(a: Span, b: Span) -> Linear {
    let (inverse, least) = (1.0 / b.center, b.smallest());
    let center = a.center * inverse;
    let inverses = Span { center: inverse, low: 1.0 / b.high, high: 1.0 / b.low };
    let (low, high) = corners(a, inverses, |a, b| a * b);
    let error = (a.reach() + center.abs() * b.reach()) * b.reach() * inverse.abs() / least;
    let exact = a.is_exact() & b.is_exact() & (b.center.to_bits() << 9 == 0);
    let result = Linear { center, slopes: [inverse, -center * inverse], error, low, high };
    widened(result, if exact { 0.0 } else { DIVISION }, 0.0).only_if((least > 0.0) & a.is_defined())
}

/// The greater of two values, as a blend of both where either may be.
#[inline(always)]
pub fn maximum(a: Span, b: Span) -> Linear {
    let (least, most) = (a.low - b.high, a.high - b.low);
    let either = (least < 0.0) & (most > 0.0);
    let share = if either {
        most / (most - least)
    } else if most > 0.0 {
        1.0
    } else {
        0.0
    };
    let gap = if either { -0.5 * share * least } else { 0.0 };
    let rounding = if either { ROUNDING * (a.largest() + b.largest()) } else { 0.0 };
    Linear {
        center: share * a.center + (1.0 - share) * b.center + gap,
        slopes: [share, 1.0 - share],
        error: gap + rounding,
        low: max(a.low, b.low),
        high: max(a.high, b.high),
    }
}

#[inline(always)]
pub fn minimum(a: Span, b: Span) -> Linear {
    let result = maximum(negated(a), negated(b));
    Linear { center: -result.center, low: -result.high, high: -result.low, ..result }
}

#[inline(always)]
pub fn abs(a: Span) -> Linear {
    let result = maximum(a, negated(a));
    Linear { slopes: [result.slopes[0] - result.slopes[1], 0.0], low: a.smallest(), ..result }
}

/// A function that is monotonic, as is its derivative `slope(x, f(x))`.
#[inline(always)]
fn monotonic(a: Span, f: impl Fn(f32) -> f32, slope: impl Fn(f32, f32) -> f32) -> Linear {
    let (first, last) = (f(a.low), f(a.high));
    let (from, to) = (slope(a.low, first), slope(a.high, last));
    let error = 0.5 * (to - from).abs() * a.reach();
    Linear {
        center: f(a.center),
        slopes: [0.5 * (from + to), 0.0],
        error,
        low: min(first, last),
        high: max(first, last),
    }
}

#[inline(always)]
pub fn sqrt(a: Span) -> Linear {
    widened(monotonic(a, f32::sqrt, |_, root| 0.5 / root), SQUARE_ROOT, 0.0).only_if(a.low >= 0.0)
}

#[inline(always)]
pub fn inverse_sqrt(a: Span) -> Linear {
    widened(monotonic(a, |x| 1.0 / x.sqrt(), |_, y| -0.5 * y * y * y), SQUARE_ROOT, 0.0)
        .only_if(a.low > 0.0)
}

#[inline(always)]
pub fn exp2(a: Span) -> Linear {
    let result = monotonic(a, math::exp2, |_, power| LN_2 * power);
    widened(result, EXP2[0] + EXP2[1] * min(a.largest(), 128.0), 0.0)
}

/// `may_be_zero` is for the base of a positive power.
#[inline(always)]
pub fn log2(a: Span, may_be_zero: bool) -> Linear {
    let result = monotonic(a, math::log2, |x, _| LOG2_E / x);
    widened(result, LOG2[0], LOG2[1]).only_if((a.low > 0.0) | (may_be_zero & (a.low == 0.0)))
}

/// A sine or a cosine, from its value and slope at the centre.
#[inline(always)]
pub fn wave(a: Span, center: f32, slope: f32) -> Linear {
    let own = SINE[0] + if a.largest() > PI { SINE[1] * a.largest() } else { 0.0 };
    let error = 0.5 * a.reach() * a.reach() + own;
    let reach = slope.abs() * a.reach() + error;
    let (low, high) = (max(center - reach, -1.0 - SINE[0]), min(center + reach, 1.0 + SINE[0]));
    Linear { center, slopes: [slope, 0.0], error, low, high }.only_if(a.is_defined())
}

#[inline(always)]
pub fn atan2(y: Span, x: Span) -> Linear {
    let (center, squared) =
        (math::atan2(y.center, x.center), x.center * x.center + y.center * y.center);
    let nearest = x.smallest() * x.smallest() + y.smallest() * y.smallest();
    let slopes = [x.center / squared, -y.center / squared];
    let crosses_cut = (x.low < 0.0) & (y.smallest() == 0.0);
    let moved = x.reach() + y.reach();
    let error = if crosses_cut { 2.0 * PI } else { 0.5 * moved * moved / nearest };
    let reach = slopes[0].abs() * y.reach() + slopes[1].abs() * x.reach() + error;
    let result = Linear {
        center,
        slopes,
        error,
        low: max(center - reach, -PI),
        high: min(center + reach, PI),
    };
    widened(result, ARCTANGENT[0], ARCTANGENT[1])
        .only_if((nearest > 0.0) & x.is_defined() & y.is_defined())
}

/// The mip levels that may go with the derivatives `du/dx, dv/dx, du/dy, dv/dy`.
#[inline(always)]
pub fn mip_level(a: Span, b: Span, c: Span, d: Span) -> Linear {
    let least = max(max(a.smallest(), b.smallest()), max(c.smallest(), d.smallest()));
    let most = FOOTPRINT * max(a.largest() + b.largest(), c.largest() + d.largest());
    let level = identity(
        #[inline(always)]
        |scale: f32| math::log2(clamp(scale, 1e-30, 1e30)),
    );
    Linear::between(level(least) - MIP_LOGARITHM, level(most) + MIP_LOGARITHM)
}

/// The float `value` made from an integer.
#[inline(always)]
pub fn from_integer(value: f32) -> Linear {
    widened(
        Linear::between(value, value),
        if value.abs() < 16_777_216.0 { 0.0 } else { ROUNDING },
        0.0,
    )
}
