//! Intervals, and linear approximations over them.

use proofmark_simd::*;

/// A value whose interval is wider than this has lost precision, and remembers where.
const LOOSE: f32 = 1.0 / 16.0;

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
        self.width().simd_gt(LOOSE)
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

    /// Off by up to `absolute` more.
    #[inline(always)]
    pub fn widened(self, absolute: f32) -> Self {
        Self {
            error: self.error + absolute,
            low: self.low - absolute,
            high: self.high + absolute,
            ..self
        }
    }
}
