//! Intervals, and linear approximations over them.

use super::precision::TINY;
use proofmark_simd::*;

/// A value has lost precision, and remembers where, if its interval is wider than this, and also
/// wider than this share of its size. Just under the width of a tight box, so that every colour
/// that is not tight has a line to blame.
pub const LOOSE: [f32; 2] = [1.0 / 20.0, 1.0 / 4096.0];

/// A vector of intervals, each with a point in it. An undefined value has an infinite interval.
#[derive(Clone, Copy)]
pub struct Span<S: Simd> {
    pub center: Floats<S>,
    pub low: Floats<S>,
    pub high: Floats<S>,
}

impl<S: Simd> Span<S> {
    #[inline(always)]
    pub fn exact(value: Floats<S>) -> Self {
        Self { center: value, low: value, high: value }
    }

    /// Anything from `low` to `high`, undefined unless both are finite; and how far that may be
    /// from the centre.
    #[inline(always)]
    pub fn between(low: Floats<S>, high: Floats<S>) -> (Self, Floats<S>) {
        let defined = low.simd_gt(f32::NEG_INFINITY) & high.simd_lt(f32::INFINITY);
        let span = Self {
            center: pick(defined, 0.5 * low + 0.5 * high, 0.0),
            low: pick(defined, low, f32::NEG_INFINITY),
            high: pick(defined, high, f32::INFINITY),
        };
        (span, span.reach())
    }

    /// `accept` in the lanes of `mask`, else `reject`.
    #[inline(always)]
    pub fn select(mask: Mask<S>, accept: Self, reject: Self) -> Self {
        Self {
            center: mask.select(accept.center, reject.center),
            low: mask.select(accept.low, reject.low),
            high: mask.select(accept.high, reject.high),
        }
    }

    #[inline(always)]
    pub fn negated(self) -> Self {
        Self { center: -self.center, low: -self.high, high: -self.low }
    }

    /// The furthest that the value is from the centre.
    #[inline(always)]
    pub fn reach(self) -> Floats<S> {
        max(self.high - self.center, self.center - self.low)
    }

    /// The largest absolute value.
    #[inline(always)]
    pub fn largest(self) -> Floats<S> {
        max(-self.low, self.high)
    }

    /// The smallest absolute value.
    #[inline(always)]
    pub fn smallest(self) -> Floats<S> {
        max(max(self.low, -self.high), 0.0)
    }

    #[inline(always)]
    pub fn width(self) -> Floats<S> {
        self.high - self.low
    }

    #[inline(always)]
    pub fn is_exact(self) -> Mask<S> {
        self.low.simd_eq(self.high)
    }

    #[inline(always)]
    pub fn is_defined(self) -> Mask<S> {
        self.high.simd_lt(f32::INFINITY)
    }

    #[inline(always)]
    pub fn is_loose(self) -> Mask<S> {
        self.width().simd_gt(clamp(LOOSE[1] * self.largest(), LOOSE[0], f32::MAX))
    }

    /// Whether it may be negative, and whether it may be positive.
    #[inline(always)]
    pub fn signs(self) -> [Mask<S>; 2] {
        [self.low.simd_lt(0.0), self.high.simd_gt(0.0)]
    }
}

/// An operation near its `N` operands' centres: the result is within `error` of `center` plus
/// `slopes` times the operands' offsets from their centres, and from `low` to `high`.
#[derive(Clone, Copy)]
pub struct Linear<S: Simd, const N: usize> {
    pub center: Floats<S>,
    pub slopes: [Floats<S>; N],
    pub error: Floats<S>,
    pub low: Floats<S>,
    pub high: Floats<S>,
}

impl<S: Simd, const N: usize> Linear<S, N> {
    #[inline(always)]
    pub fn span(self) -> Span<S> {
        Span { center: self.center, low: self.low, high: self.high }
    }

    #[inline(always)]
    pub fn with_slopes<const M: usize>(self, slopes: [Floats<S>; M]) -> Linear<S, M> {
        let Self { center, error, low, high, .. } = self;
        Linear { center, slopes, error, low, high }
    }

    /// The same where `defined`, else undefined.
    #[inline(always)]
    pub fn only_if(self, defined: Mask<S>) -> Self {
        Self { high: pick(defined, self.high, f32::INFINITY), ..self }
    }

    /// Off by up to the share `relative` of its size more, which keeps its sign.
    #[inline(always)]
    pub fn stretched(self, relative: impl SimdInto<Floats<S>, S>) -> Self {
        let (Self { low, high, error, .. }, relative) = (self, relative.simd_into(self.low.simd));
        Self {
            error: fma(relative, max(-low, high), error),
            low: fma(-relative, low.abs(), low),
            high: fma(relative, high.abs(), high),
            ..self
        }
    }

    /// With room for a subnormal result to be kept, rounded either way or flushed to zero. `signs`
    /// are those that the true result may have, which an end that has underflowed does not show.
    #[inline(always)]
    pub fn or_flushed(self, [negative, positive]: [Mask<S>; 2]) -> Self {
        Self {
            error: self.error + TINY,
            low: pick(self.low.abs().simd_lt(TINY), pick(negative, -TINY, 0.0), self.low),
            high: pick(self.high.abs().simd_lt(TINY), pick(positive, TINY, 0.0), self.high),
            ..self
        }
    }

    /// The same where `slope` is a normal float. One that has underflowed would drop its operand's
    /// error, so there only the interval holds.
    #[inline(always)]
    pub fn unless_underflowed(self, slope: Floats<S>) -> Self {
        let is_lost = slope.abs().simd_lt(TINY) & !self.center.simd_eq(0.0);
        Self { error: pick(is_lost, f32::INFINITY, self.error), ..self }
    }

    /// Off by up to `absolute` more.
    #[inline(always)]
    pub fn widened(self, absolute: impl SimdInto<Floats<S>, S>) -> Self {
        let absolute = absolute.simd_into(self.low.simd);
        Self {
            error: self.error + absolute,
            low: self.low - absolute,
            high: self.high + absolute,
            ..self
        }
    }
}
