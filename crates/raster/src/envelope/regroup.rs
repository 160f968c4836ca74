//! Bounds on the arithmetic that a driver may rearrange: sums, products and quotients.
//!
//! WGSL lets a driver add the terms of a sum in any order, and Vulkan lets it distribute a factor or
//! a divisor over them. So `x + (big - big)` may be rounded at the size of `big`, and
//! `(x - 10.5) * 0.1` need not be 0 where `x` is 10.5. Each value therefore remembers the size of
//! the terms that it is the sum of, and is exact only if every arrangement of them is.

use super::precision::{DIVISION, FLUSHED_TERMS, LARGEST_DIVISOR, ROUNDING, TINY};
use super::span::{Linear, Span};
use proofmark_simd::*;

/// The multiples of a power of two that floats hold without a gap.
const WHOLE_MULTIPLES: f32 = (1 << f32::MANTISSA_DIGITS) as f32;

/// The terms that a value is the sum of.
#[derive(Clone, Copy)]
pub struct Terms<S: Simd> {
    /// The sum of their absolute values.
    pub size: Floats<S>,
    /// A power of two of which each is a whole multiple; 0 unless all are exact.
    pub grain: Floats<S>,
}

impl<S: Simd> Terms<S> {
    /// Of a value that cannot be taken apart.
    #[inline(always)]
    pub fn single(span: Span<S>) -> Self {
        let size = span.largest();
        let bits = size.to_bits();
        let higher_bits = (bits & (bits - 1)).bitcast::<Floats<S>>();
        let lowest_bit = pick((bits << 9).simd_eq(0), size, size - higher_bits);
        let grain = pick(size.simd_eq(0.0), f32::MAX, lowest_bit);
        Self { size, grain: pick(span.is_exact(), grain, 0.0) }
    }

    /// `accept` in the lanes of `mask`, else `reject`.
    #[inline(always)]
    pub fn select(mask: Mask<S>, accept: Self, reject: Self) -> Self {
        Self {
            size: mask.select(accept.size, reject.size),
            grain: mask.select(accept.grain, reject.grain),
        }
    }

    /// Whether they add up to `total` with no rounding in any order. The largest partial sum is
    /// that of all the terms of one sign.
    #[inline(always)]
    fn are_exact(self, total: Floats<S>) -> Mask<S> {
        (self.size + total.abs()).simd_lt(2.0 * WHOLE_MULTIPLES * self.grain)
            & self.grain.simd_ge(TINY)
    }
}

/// A value with its terms.
#[derive(Clone, Copy)]
pub struct Operand<S: Simd> {
    pub span: Span<S>,
    pub terms: Terms<S>,
}

impl<S: Simd> Operand<S> {
    #[inline(always)]
    pub fn negated(self) -> Self {
        Self { span: self.span.negated(), ..self }
    }

    /// Whether any of its terms may be negative, and whether any may be positive.
    #[inline(always)]
    fn signs(self) -> [Mask<S>; 2] {
        let ([negative, positive], both) = (self.span.signs(), self.cancelled().simd_gt(0.0));
        [negative | both, positive | both]
    }

    /// How much of its terms' size has cancelled.
    #[inline(always)]
    fn cancelled(self) -> Floats<S> {
        max(self.terms.size - self.span.largest(), 0.0)
    }
}

/// The result of an operation on `N` operands, with its terms.
pub type Regrouped<S, const N: usize> = (Linear<S, N>, Terms<S>);

/// The least and the greatest product of two intervals.
#[inline(always)]
fn products<S: Simd>(a: Span<S>, [low, high]: [Floats<S>; 2]) -> (Floats<S>, Floats<S>) {
    let [p, q, r, s] = [a.low * low, a.low * high, a.high * low, a.high * high];
    (min(min(p, q), min(r, s)), max(max(p, q), max(r, s)))
}

/// Whether a term of a product or a quotient may be negative, and whether one may be positive.
#[inline(always)]
fn signs<S: Simd>(a: Operand<S>, b: Operand<S>) -> [Mask<S>; 2] {
    let ([a_below, a_above], [b_below, b_above]) = (a.signs(), b.signs());
    [a_below & b_above | a_above & b_below, a_below & b_below | a_above & b_above]
}

/// `result` with room for its terms to be flushed to zero, unless it is `exact`. It keeps to its
/// `signs`, as it does if none of the terms cancel.
#[inline(always)]
fn flushed<S: Simd, const N: usize>(
    result: Linear<S, N>,
    exact: Mask<S>,
    [negative, positive]: [Mask<S>; 2],
) -> Linear<S, N> {
    let ([below, above], simd) = (result.span().signs(), result.low.simd);
    let wider = result.widened(pick(exact, 0.0, floats(simd, FLUSHED_TERMS)));
    Linear {
        low: pick(negative | below, wider.low, max(wider.low, 0.0)),
        high: pick(positive | above, wider.high, min(wider.high, 0.0)),
        ..wider
    }
}

/// A product keeps the terms that distributing would give it while they are exact. Once it is
/// rounded, its error stands for them.
#[inline(always)]
fn settled<S: Simd, const N: usize>(
    product: Linear<S, N>,
    exact: Mask<S>,
    terms: Terms<S>,
) -> Regrouped<S, N> {
    (product, Terms::select(exact, terms, Terms::single(product.span())))
}

/// `a + b`, where each is the sum of so many `addends`. A term may be rounded once more for each
/// addend of the other side.
#[inline(always)]
pub fn add<S: Simd>(a: Operand<S>, b: Operand<S>, addends: [u8; 2]) -> Regrouped<S, 2> {
    let terms =
        Terms { size: a.terms.size + b.terms.size, grain: min(a.terms.grain, b.terms.grain) };
    let (x, y, center) = (a.span, b.span, a.span.center + b.span.center);
    let (exact, cancelled) = (terms.are_exact(center), [a.cancelled(), b.cancelled()]);
    let weights = [addends[1], addends[0]].map(|others| 0.5 * ROUNDING * (f32::from(others) + 1.0));
    let hidden = fma(cancelled[0], weights[0], cancelled[1] * weights[1]);
    let is_pair = hidden.simd_eq(0.0) & Mask::splat(center.simd, addends == [1, 1]);
    let mut ends = [x.low + y.low, x.high + y.high];
    for (end, (p, q, outwards)) in
        ends.iter_mut().zip([(x.low, y.low, -1.0), (x.high, y.high, 1.0)])
    {
        // Rounding is monotonic, so it keeps facts such as that `1 - saturate(x)` is not negative.
        let stays = exact
            | (p.abs() + cancelled[0]).simd_eq(0.0)
            | (q.abs() + cancelled[1]).simd_eq(0.0)
            | is_pair & end.simd_eq(0.0);
        let error = fma(p.abs(), weights[0], fma(q.abs(), weights[1], hidden));
        *end = pick(stays, *end, fma(error, outwards, *end));
    }
    let ([low, high], slopes) = (ends, [floats(center.simd, 1.0); 2]);
    let error = fma(x.largest(), weights[0], fma(y.largest(), weights[1], hidden));
    let sum = Linear { center, slopes, error, low, high };
    let ([a_below, a_above], [b_below, b_above]) = (a.signs(), b.signs());
    // An end that has stayed at 0 is sure of its sign.
    let signs = [(a_below | b_below) & !low.simd_eq(0.0), (a_above | b_above) & !high.simd_eq(0.0)];
    let sum = flushed(sum, exact, signs).only_if(x.is_defined() & y.is_defined());
    // A term of the other sign must show as cancelled, however small it is.
    let least =
        pick((a_below | b_below) & (a_above | b_above), 1.0 + ROUNDING, floats(low.simd, 0.0));
    let size = max(least * sum.span().largest(), terms.size);
    (sum, Terms::select(exact, terms, Terms { size, grain: floats(low.simd, 0.0) }))
}

#[inline(always)]
pub fn sub<S: Simd>(a: Operand<S>, b: Operand<S>, addends: [u8; 2]) -> Regrouped<S, 2> {
    let (sum, terms) = add(a, b.negated(), addends);
    (sum.with_slopes([sum.slopes[0], -sum.slopes[1]]), terms)
}

#[inline(always)]
pub fn mul<S: Simd>(a: Operand<S>, b: Operand<S>) -> Regrouped<S, 2> {
    let (x, y) = (a.span, b.span);
    let grain = min(a.terms.grain * b.terms.grain, f32::MAX);
    let terms = Terms { size: a.terms.size * b.terms.size, grain };
    let ((low, high), center) = (products(x, [y.low, y.high]), x.center * y.center);
    let (exact, error) = (terms.are_exact(center), x.reach() * y.reach());
    let hidden = fma(a.cancelled(), y.largest(), b.cancelled() * x.largest());
    let rounding = pick(exact, 0.0, floats(center.simd, ROUNDING));
    let product = Linear { center, slopes: [y.center, x.center], error, low, high }
        .stretched(rounding)
        .widened(rounding * hidden);
    let product = flushed(product, exact, signs(a, b)).only_if(error.simd_lt(f32::INFINITY));
    settled(product, exact, terms)
}

/// Assumed: no arrangement makes a square negative.
#[inline(always)]
pub fn square<S: Simd>(a: Operand<S>) -> Regrouped<S, 1> {
    let (x, Terms { size, grain }) = (a.span, a.terms);
    let terms = Terms { size: size * size, grain: min(grain * grain, f32::MAX) };
    let (least, most, bend) = (x.smallest(), x.largest(), 0.5 * x.reach() * x.reach());
    let exact = terms.are_exact(x.center * x.center);
    let rounding = pick(exact, 0.0, floats(most.simd, ROUNDING));
    let (center, slopes) = (fma(x.center, x.center, bend), [2.0 * x.center]);
    let square = Linear { center, slopes, error: bend, low: least * least, high: most * most }
        .stretched(rounding)
        .widened(rounding * a.cancelled() * most);
    let square = Linear { low: max(square.low, 0.0), ..square };
    settled(square.or_flushed([mask(most.simd, 0), most.simd_gt(0.0)]), exact, terms)
}

/// A product plus `addend`. It allows for both roundings, so a driver may fuse them or not.
#[inline(always)]
fn plus<S: Simd, const N: usize>(
    (product, terms): Regrouped<S, N>,
    addend: Operand<S>,
    addends: [u8; 2],
) -> Regrouped<S, 2> {
    let (sum, terms) = add(Operand { span: product.span(), terms }, addend, addends);
    (Linear { error: sum.error + product.error, ..sum }, terms)
}

#[inline(always)]
pub fn mul_add<S: Simd>([a, b, c]: [Operand<S>; 3], addends: [u8; 2]) -> Regrouped<S, 3> {
    let product = mul(a, b);
    let ((sum, terms), [first, second]) = (plus(product, c, addends), product.0.slopes);
    (sum.with_slopes([first, second, sum.slopes[1]]), terms)
}

#[inline(always)]
pub fn square_add<S: Simd>(a: Operand<S>, c: Operand<S>, addends: [u8; 2]) -> Regrouped<S, 2> {
    let product = square(a);
    let (sum, terms) = plus(product, c, addends);
    (sum.with_slopes([product.0.slopes[0], sum.slopes[1]]), terms)
}

#[inline(always)]
pub fn div<S: Simd>(a: Operand<S>, y: Span<S>) -> Regrouped<S, 2> {
    let (x, inverse, least) = (a.span, 1.0 / y.center, y.smallest());
    let center = x.center * inverse;
    let (low, high) = products(x, [1.0 / y.high, 1.0 / y.low]);
    let error = fma(center.abs(), y.reach(), x.reach()) * y.reach() * inverse.abs() / least;
    let grain = min(a.terms.grain * inverse.abs(), f32::MAX);
    let terms = Terms { size: a.terms.size * inverse.abs(), grain };
    let by_power_of_two = (y.center.to_bits() << 9).simd_eq(0) & y.is_exact();
    let exact = by_power_of_two & terms.are_exact(center);
    let rounding = pick(exact, 0.0, floats(center.simd, DIVISION));
    let quotient = Linear { center, slopes: [inverse, -center * inverse], error, low, high }
        .stretched(rounding)
        .widened(rounding * a.cancelled() / least)
        .unless_underflowed(center * inverse);
    let quotient = flushed(quotient, exact, signs(a, Operand { span: y, terms: Terms::single(y) }))
        .only_if(least.simd_gt(0.0) & y.largest().simd_le(LARGEST_DIVISOR) & x.is_defined());
    settled(quotient, exact, terms)
}
