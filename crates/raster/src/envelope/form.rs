//! Values with error bounds: affine forms, each with an interval beside it.
//!
//! A form says that the true value is `center + sum(term[k] * e[k]) + r`, for unknown `e[k]` from -1
//! to 1 that all forms of one invocation share, and `|r| <= residual`. Shared unknowns let errors
//! cancel, as they do in `normalize`. The interval keeps what a form cannot, such as "not
//! negative". An undefined value has an infinite interval.

use crate::math::{clamp, max, min};
use crate::simd::{LANES, Lanes, each, is_true};

/// Unknowns per invocation. The first two are the error in the fragment's position.
pub const SYMBOLS: usize = 20;
/// A value whose interval is wider than this has lost precision, and remembers where.
const LOOSE: f32 = 1.0 / 16.0;

/// One lane of a form, without its terms.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub center: f32,
    pub low: f32,
    pub high: f32,
}

impl Span {
    /// The furthest that the value is from the centre.
    #[inline(always)]
    pub fn reach(self) -> f32 {
        max(self.high - self.center, self.center - self.low)
    }

    /// The largest absolute value.
    #[inline(always)]
    pub fn largest(self) -> f32 {
        max(-self.low, self.high)
    }

    /// The smallest absolute value.
    #[inline(always)]
    pub fn smallest(self) -> f32 {
        max(max(self.low, -self.high), 0.0)
    }

    #[inline(always)]
    pub fn is_exact(self) -> bool {
        self.low == self.high
    }

    #[inline(always)]
    pub fn is_defined(self) -> bool {
        self.high < f32::INFINITY
    }
}

/// An operation near its operands' centres: the result is within `error` of `center` plus `slopes`
/// times the first two operands' offsets from their centres, and from `low` to `high`.
#[derive(Clone, Copy, Debug)]
pub struct Linear {
    pub center: f32,
    pub slopes: [f32; 2],
    pub error: f32,
    pub low: f32,
    pub high: f32,
}

impl Linear {
    /// Anything from `low` to `high`.
    #[inline(always)]
    pub fn between(low: f32, high: f32) -> Self {
        Self { center: 0.0, slopes: [0.0; 2], error: f32::INFINITY, low, high }
    }

    /// The same if `defined`, else undefined.
    #[inline(always)]
    pub fn only_if(self, defined: bool) -> Self {
        Self { high: if defined { self.high } else { f32::INFINITY }, ..self }
    }
}

/// A batch of values. Integers and booleans are exact: all three of centre, low and high.
#[derive(Clone, Default)]
pub struct Form {
    pub center: Lanes,
    pub low: Lanes,
    pub high: Lanes,
    pub residual: Lanes,
    /// For a loose value, the line that first made it so; 0 for an input.
    pub blame: Lanes<u32>,
    /// A bit for each of `terms` that is in use.
    pub symbols: u32,
    pub terms: [Lanes; SYMBOLS],
}

/// The positions of the bits that are set.
#[inline(always)]
pub fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

static NO_TERM: Lanes = Lanes([0.0; LANES]);

impl Form {
    #[inline(always)]
    pub fn span(&self, lane: usize) -> Span {
        Span { center: self.center[lane], low: self.low[lane], high: self.high[lane] }
    }

    #[inline(always)]
    pub fn term(&self, symbol: usize) -> &Lanes {
        if self.symbols >> symbol & 1 != 0 { &self.terms[symbol] } else { &NO_TERM }
    }

    #[inline(always)]
    pub fn is_loose(&self, lane: usize) -> bool {
        self.high[lane] - self.low[lane] > LOOSE
    }

    #[inline(always)]
    pub fn set_exact(&mut self, values: &Lanes) {
        (self.center, self.low, self.high) = (*values, *values, *values);
        (self.residual, self.symbols) = (Lanes::default(), 0);
    }

    /// Sets one lane to anything from `low` to `high`, apart from its terms.
    #[inline(always)]
    pub fn set_between(&mut self, lane: usize, low: f32, high: f32) {
        let defined = (low > f32::NEG_INFINITY) & (high < f32::INFINITY);
        let (center, residual) =
            (0.5 * low + 0.5 * high, max(low.abs(), high.abs()) * f32::EPSILON);
        self.center[lane] = if defined { center } else { 0.0 };
        self.low[lane] = if defined { low } else { f32::NEG_INFINITY };
        self.high[lane] = if defined { high } else { f32::INFINITY };
        let residual = if low == high { 0.0 } else { 0.5 * high - 0.5 * low + residual };
        self.residual[lane] = if defined { residual } else { f32::INFINITY };
    }

    /// Takes `accept` where `condition` is true, else `reject`.
    #[inline(always)]
    pub fn select(&mut self, condition: &Lanes, accept: &Self, reject: &Self) {
        #[inline(always)]
        fn pick<T: Copy + Default>(
            condition: &Lanes,
            accept: &Lanes<T>,
            reject: &Lanes<T>,
        ) -> Lanes<T> {
            Lanes(each!(|lane| {
                let (accept, reject) = (accept[lane], reject[lane]);
                if is_true(condition[lane]) { accept } else { reject }
            }))
        }
        self.center = pick(condition, &accept.center, &reject.center);
        self.low = pick(condition, &accept.low, &reject.low);
        self.high = pick(condition, &accept.high, &reject.high);
        self.residual = pick(condition, &accept.residual, &reject.residual);
        self.blame = pick(condition, &accept.blame, &reject.blame);
        self.symbols = accept.symbols | reject.symbols;
        for symbol in bits(self.symbols.into()) {
            self.terms[symbol] = pick(condition, accept.term(symbol), reject.term(symbol));
        }
    }

    /// Becomes the result of an operation on `a` and `b` at `line`.
    #[inline(always)]
    pub fn apply(&mut self, [a, b]: [&Self; 2], line: u32, operation: impl Fn(usize) -> Linear) {
        let mut slopes = [Lanes::default(); 2];
        for lane in 0..LANES {
            let Linear { center, slopes: [of_a, of_b], error, low, high } = operation(lane);
            let inside = clamp(center, low, high);
            let residual = of_a.abs() * a.residual[lane]
                + of_b.abs() * b.residual[lane]
                + error
                + (inside - center).abs();
            self.set_between(lane, low, high);
            // Where the form would say less than the interval does, or overflows, it is dropped.
            let useful = (residual < self.residual[lane]) & (self.residual[lane] < f32::INFINITY);
            self.center[lane] = if useful { inside } else { self.center[lane] };
            self.residual[lane] = if useful { residual } else { self.residual[lane] };
            slopes[0][lane] = if useful { of_a } else { 0.0 };
            slopes[1][lane] = if useful { of_b } else { 0.0 };
        }
        self.symbols = a.symbols | b.symbols;
        if self.symbols != 0 {
            let mut radius = self.residual;
            for symbol in bits(self.symbols.into()) {
                let (of_a, of_b) = (a.term(symbol), b.term(symbol));
                let term = Lanes(each!(
                    |lane| slopes[0][lane] * of_a[lane] + slopes[1][lane] * of_b[lane]
                ));
                radius = Lanes(each!(|lane| radius[lane] + term[lane].abs()));
                self.terms[symbol] = term;
            }
            self.narrow(&radius);
        }
        self.blame([a, b], line);
    }

    /// Narrows the interval to within `radius` of the centre.
    #[inline(always)]
    pub fn narrow(&mut self, radius: &Lanes) {
        for lane in 0..LANES {
            let center = self.center[lane];
            let radius = radius[lane] * (1.0 + 16.0 * f32::EPSILON) + center.abs() * f32::EPSILON;
            self.low[lane] = max(center - radius, self.low[lane]);
            self.high[lane] = min(center + radius, self.high[lane]);
        }
    }

    /// Blames the line that made an operand loose, if one is, else `line`.
    #[inline(always)]
    pub fn blame(&mut self, [a, b]: [&Self; 2], line: u32) {
        self.blame = Lanes(each!(|lane| {
            let (of_a, of_b) = (a.blame[lane], b.blame[lane]);
            let a_is_wider = a.high[lane] - a.low[lane] >= b.high[lane] - b.low[lane];
            if a.is_loose(lane) | b.is_loose(lane) {
                if a_is_wider { of_a } else { of_b }
            } else {
                line
            }
        }));
    }

    /// Moves the residual into the unused term `symbol`, so that it can cancel from here on.
    #[inline(always)]
    pub fn name_residual(&mut self, symbol: usize) {
        let residual = self.residual;
        self.terms[symbol] =
            Lanes(each!(|lane| if residual[lane] < f32::INFINITY { residual[lane] } else { 0.0 }));
        self.residual = Lanes(each!(|lane| residual[lane] - self.terms[symbol][lane]));
        self.symbols |= 1 << symbol;
    }

    /// The reverse of [`Form::name_residual`], which frees `symbol`.
    #[inline(always)]
    pub fn forget(&mut self, symbol: usize) {
        if self.symbols >> symbol & 1 != 0 {
            self.residual =
                Lanes(each!(|lane| self.residual[lane] + self.terms[symbol][lane].abs()));
            self.symbols &= !(1 << symbol);
        }
    }
}
