//! Values with error bounds: affine forms, each with an interval beside it.
//!
//! A form says that the true value is `center + sum(term[k] * e[k]) + r`, for unknown `e[k]` from -1
//! to 1 that all forms of one invocation share, and `|r| <= residual`. Shared unknowns let errors
//! cancel, as they do in `normalize`. The interval keeps what a form cannot, such as "not
//! negative".

use std::cell::Cell;

use super::blame::{Blame, Reason};
use super::regroup::{Operand, Regrouped, Terms};
use super::span::{Linear, Span};
use crate::program::Site;
use proofmark_simd::*;

/// Unknowns per invocation.
pub const SYMBOLS: usize = 20;
/// The first unknowns are the error in the fragment's position, across and down.
pub const POSITION_SYMBOLS: usize = 2;

/// A vector of values. Integers and booleans are exact: all three of centre, low and high. The
/// fields are cells, because an instruction reads some forms while it writes another.
#[derive(Clone)]
#[repr(C)]
pub struct Form<S: Simd> {
    /// A bit for each of `terms` that is in use. The others are 0.
    symbols: Cell<u32>,
    is_sum: Cell<bool>,
    pub center: Cell<Floats<S>>,
    low: Cell<Floats<S>>,
    high: Cell<Floats<S>>,
    pub residual: Cell<Floats<S>>,
    /// For a loose value, the [`Blame`] of what first made it so.
    pub blame: Cell<Ints<S>>,
    /// What it is the sum of, if it `is_sum`.
    addends: Cell<Terms<S>>,
    pub terms: [Cell<Floats<S>>; SYMBOLS],
}

impl<S: Simd> Form<S> {
    pub fn new(simd: S, value: f32) -> Self {
        let cell = |value| Cell::new(floats(simd, value));
        Self {
            symbols: Cell::new(0),
            is_sum: Cell::new(false),
            addends: Cell::new(Terms { size: floats(simd, 0.0), grain: floats(simd, 0.0) }),
            center: cell(value),
            low: cell(value),
            high: cell(value),
            residual: cell(0.0),
            terms: std::array::from_fn(|_| cell(0.0)),
            blame: Cell::new(ints(simd, 0)),
        }
    }

    #[inline(always)]
    fn simd(&self) -> S {
        self.center.get().simd
    }

    #[inline(always)]
    pub fn span(&self) -> Span<S> {
        Span { center: self.center.get(), low: self.low.get(), high: self.high.get() }
    }

    /// It as one side of a sum or a product.
    #[inline(always)]
    pub fn operand(&self) -> Operand<S> {
        let span = self.span();
        let terms = if self.is_sum.get() { self.addends.get() } else { Terms::single(span) };
        Operand { span, terms }
    }

    #[inline(always)]
    fn set_addends(&self, terms: Terms<S>) {
        self.is_sum.set(true);
        self.addends.set(terms);
    }

    #[inline(always)]
    pub fn symbols(&self) -> u32 {
        self.symbols.get()
    }

    /// Sets all but the terms of `symbols`, which the caller sets, and the blame.
    #[inline(always)]
    pub fn set(&self, span: Span<S>, residual: Floats<S>, symbols: u32) {
        self.center.set(span.center);
        self.low.set(span.low);
        self.high.set(span.high);
        self.residual.set(residual);
        self.is_sum.set(false);
        for unused in bits(self.symbols.replace(symbols) & !symbols) {
            self.terms[unused].set(floats(self.simd(), 0.0));
        }
    }

    #[inline(always)]
    pub fn set_exact(&self, value: Floats<S>) {
        self.set(Span::exact(value), floats(value.simd, 0.0), 0);
    }

    /// Becomes anything from `low` to `high`, as the result of `operands` at `site`.
    #[inline(always)]
    pub fn set_between(&self, [low, high]: [Floats<S>; 2], operands: &[&Self], site: Site) {
        let (span, reach) = Span::between(low, high);
        self.set(span, reach, 0);
        self.assign_blame(operands, site);
    }

    /// Takes `accept` in the lanes of `mask`, else `reject`.
    #[inline(always)]
    pub fn select(&self, mask: Mask<S>, accept: &Self, reject: &Self) {
        let symbols = accept.symbols() | reject.symbols();
        for symbol in bits(symbols) {
            self.terms[symbol]
                .set(mask.select(accept.terms[symbol].get(), reject.terms[symbol].get()));
        }
        self.blame.set(mask.select(accept.blame.get(), reject.blame.get()));
        let residual = mask.select(accept.residual.get(), reject.residual.get());
        let addends = (accept.is_sum.get() || reject.is_sum.get()).then(
            #[inline(always)]
            || Terms::select(mask, accept.operand().terms, reject.operand().terms),
        );
        self.set(Span::select(mask, accept.span(), reject.span()), residual, symbols);
        if let Some(addends) = addends {
            self.set_addends(addends);
        }
    }

    /// Becomes the negation of `other`.
    #[inline(always)]
    pub fn negate(&self, other: &Self) {
        for symbol in bits(other.symbols()) {
            self.terms[symbol].set(-other.terms[symbol].get());
        }
        self.set(other.span().negated(), other.residual.get(), other.symbols());
        self.blame.set(other.blame.get());
        if other.is_sum.get() {
            self.set_addends(other.addends.get());
        }
    }

    /// [`Form::apply`] for arithmetic that a driver may rearrange.
    #[inline(always)]
    pub fn regroup<const N: usize>(
        &self,
        operands: [&Self; N],
        site: Site,
        (operation, terms): Regrouped<S, N>,
    ) {
        self.apply(operands, site, operation);
        self.set_addends(terms);
    }

    /// Becomes the result of an operation at `site`.
    #[inline(always)]
    pub fn apply<const N: usize>(&self, operands: [&Self; N], site: Site, operation: Linear<S, N>) {
        let Linear { center, mut slopes, error, low, high } = operation;
        let mut span = Span { center: clamp(center, low, high), low, high };
        // Each sum starts with what is known first, since the next operation waits for all of it.
        let (mut carried, mut symbols) = (floats(center.simd, 0.0), 0);
        for index in 0..N {
            carried = fma(slopes[index].abs(), operands[index].residual.get(), carried);
            symbols |= operands[index].symbols();
        }
        let mut residual = carried + error + (span.center - center).abs();
        // Where the form would say less than the interval does, or overflows, it is dropped.
        let useful =
            (residual + residual).simd_lt(span.width()) & span.width().simd_lt(f32::INFINITY);
        if !useful.all_true() {
            let (plain, reach) = Span::between(low, high);
            (span, residual) = (Span::select(useful, span, plain), useful.select(residual, reach));
            for slope in &mut slopes {
                *slope = pick(useful, *slope, 0.0);
            }
            symbols = if useful.any_true() { symbols } else { 0 };
        }
        let mut shared = floats(center.simd, 0.0);
        for symbol in bits(symbols) {
            let mut term = slopes[0] * operands[0].terms[symbol].get();
            for index in 1..N {
                term = fma(slopes[index], operands[index].terms[symbol].get(), term);
            }
            shared += term.abs();
            self.terms[symbol].set(term);
        }
        // A little more than the radius covers the rounding in the sums above.
        let radius =
            fma(shared + residual, 1.0 + 16.0 * f32::EPSILON, span.center.abs() * f32::EPSILON);
        (span.low, span.high) =
            (max(span.center - radius, span.low), min(span.center + radius, span.high));
        self.set(span, residual, symbols);
        self.assign_blame(&operands, site);
    }

    /// Where it is loose, blames what made the widest loose operand so, or else `site`.
    #[inline(always)]
    pub fn assign_blame(&self, operands: &[&Self], site: Site) {
        if self.span().is_loose().any_true() {
            let [error, undefined] = [Reason::Error, Reason::NearlyUndefined].map(
                #[inline(always)]
                |reason| Blame::new(reason, site).splat(self.simd()),
            );
            let own = self.span().is_defined().select(error, undefined);
            self.blame.set(widest_blame(self.simd(), operands, own));
        }
    }

    /// Blames `blame` in `lanes`, whatever the operands were.
    #[inline(always)]
    pub fn blame_lanes(&self, lanes: Mask<S>, blame: Blame) {
        self.blame.set(lanes.select(blame.splat(self.simd()), self.blame.get()));
    }

    /// Blames `site` in the lanes whose operands certainly lie `outside` its domain.
    #[inline(always)]
    pub fn blame_domain(&self, outside: Mask<S>, site: Site) {
        self.blame_lanes(outside, Blame::new(Reason::Undefined, site));
    }

    /// Moves the residual into the unused term `symbol`, so that it can cancel from here on.
    #[inline(always)]
    pub fn name_residual(&self, symbol: usize) {
        let residual = self.residual.get();
        let named = pick(residual.simd_lt(f32::INFINITY), residual, 0.0);
        self.terms[symbol].set(named);
        self.residual.set(residual - named);
        self.symbols.set(self.symbols() | 1 << symbol);
    }

    /// The reverse of [`Form::name_residual`], which frees `symbol`.
    #[inline(always)]
    pub fn forget(&self, symbol: usize) {
        if self.symbols() >> symbol & 1 != 0 {
            let term = self.terms[symbol].replace(floats(self.simd(), 0.0));
            self.residual.set(self.residual.get() + term.abs());
            self.symbols.set(self.symbols() & !(1 << symbol));
        }
    }
}

/// In each lane, the blame of the widest of `operands` that is loose, or else `blame`.
#[simd]
#[inline(never)]
pub fn widest_blame<S: Simd>(simd: S, operands: &[&Form<S>], mut blame: Ints<S>) -> Ints<S> {
    let mut widest = floats(simd, 0.0);
    for operand in operands {
        let span = operand.span();
        let wider = span.is_loose() & span.width().simd_gt(widest);
        (blame, widest) =
            (wider.select(operand.blame.get(), blame), wider.select(span.width(), widest));
    }
    blame
}
