//! Follows every way that a shader's close decisions can go.
//!
//! A comparison or a rounding whose operands' errors leave it open is a *fork*. Each run takes one
//! side of every fork, so booleans and integers stay exact, and the vector runs again until each
//! lane has been down all its paths. Every path gives an outcome of its own.
//!
//! A lane's bounds can differ a little from run to run, since its neighbours' loops use up shared
//! unknowns. If a run then forks elsewhere than the run that it retraces, paths could be missed, so
//! the lane is given up.

use super::blame::{Blame, Reason};
use super::form::{Form, widest_blame};
use super::precision::FLUSHED_TERMS;
use crate::program::Site;
use proofmark_simd::*;

/// Forks on one path. Past them, anything is allowed.
const MAX_FORKS: u32 = 16;

/// Which of a shader's paths to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Explore {
    /// Only the one that takes the likelier side of every fork. A driver usually takes it too.
    Likeliest,
    /// Each, up to [`Explore::MAX_PATHS`].
    All,
}

impl Explore {
    /// Paths that one invocation may have. Past them, anything is allowed.
    pub const MAX_PATHS: usize = 48;
}

/// A choice between two sides, which `lanes` make and which is a fork where it is `open`.
pub struct Decision<'a, S: Simd> {
    pub lanes: Mask<S>,
    pub open: Mask<S>,
    /// Where the second side is the likelier.
    pub likely: Mask<S>,
    /// The values that it rests on.
    pub operands: &'a [&'a Form<S>],
    pub site: Site,
}

pub struct Paths<S: Simd> {
    /// Bit `n` is set to take the less likely side at a lane's fork `n`.
    sides: Ints<S>,
    /// The bit of each lane's next fork in this run.
    next: Ints<S>,
    /// The decisions, open or not, that each lane has made in this run.
    decisions: Ints<S>,
    /// For each fork of each lane, the decision at which it was first met.
    places: [[i32; LANES]; MAX_FORKS as usize],
    /// The [`Blame`] of each lane's last unlikely turn, or else of its last fork.
    pub decision: Ints<S>,
    /// The [`Blame`] for losing a lane, or else of the first loose value that it forked on.
    pub loss: Ints<S>,
    /// Where nothing can be said of the invocation.
    pub lost: Mask<S>,
}

impl<S: Simd> Paths<S> {
    pub fn new(simd: S) -> Self {
        let zero = ints(simd, 0);
        Self {
            sides: zero,
            next: zero + 1,
            decisions: zero,
            places: Default::default(),
            decision: zero,
            loss: zero,
            lost: mask(simd, 0),
        }
    }

    /// Goes to the start of every lane's first path.
    #[inline(always)]
    pub fn reset(&mut self) {
        self.start_run(ints(self.sides.simd, 0));
    }

    #[inline(always)]
    fn start_run(&mut self, sides: Ints<S>) {
        let zero = ints(sides.simd, 0);
        (self.sides, self.next, self.decisions) = (sides, zero + 1, zero);
        (self.decision, self.loss, self.lost) = (zero, zero, mask(sides.simd, 0));
    }

    /// The lanes that have yet to reach the fork at which this run leaves an earlier one.
    #[inline(always)]
    pub fn retracing(&self) -> Mask<S> {
        self.sides.simd_ge(self.next)
    }

    /// The lanes that have met a fork in this run, or are lost.
    #[inline(always)]
    pub fn forked(&self) -> Mask<S> {
        self.next.simd_gt(1) | self.lost
    }

    /// Counts a decision, and returns the open lanes that take its second side in this run.
    #[inline(always)]
    pub fn fork(&mut self, decision: Decision<S>) -> Mask<S> {
        self.decisions -= decision.lanes.to_vector();
        let open = decision.open & decision.lanes & !self.lost;
        if open.any_true() { self.take_sides(open, &decision) } else { open }
    }

    #[simd]
    #[inline(never)]
    fn take_sides(&mut self, open: Mask<S>, decision: &Decision<S>) -> Mask<S> {
        let (simd, unlikely) = (open.token(), (self.sides & self.next).simd_gt(0));
        let has_turned = (self.sides & (self.next - 1)).simd_gt(0);
        let mut is_tiny = Mask::splat(simd, !decision.operands.is_empty());
        for operand in decision.operands {
            is_tiny &= operand.span().largest().simd_le(16.0 * FLUSHED_TERMS);
        }
        let (close, tiny) = (
            Blame::new(Reason::Decision, decision.site),
            Blame::new(Reason::Subnormal, decision.site),
        );
        let here = is_tiny.select(tiny.splat(simd), close.splat(simd));
        self.decision = (open & (unlikely | !has_turned)).select(here, self.decision);
        let loss = widest_blame(simd, decision.operands, ints(simd, 0));
        self.loss = (open & self.loss.simd_eq(0)).select(loss, self.loss);
        self.give_up(open & self.next.simd_ge(1 << MAX_FORKS));
        let strayed = self.note_places(lanes_of(open & !self.lost));
        self.give_up(mask(simd, strayed));
        self.next = open.select(self.next << 1, self.next);
        open & (unlikely ^ decision.likely)
    }

    /// Notes where `lanes` fork, and returns those that have strayed from the run that they retrace.
    #[inline(never)]
    fn note_places(&mut self, lanes: u16) -> u16 {
        let mut strayed = 0;
        for lane in bits(lanes.into()) {
            let (next, here) = (self.next[lane], self.decisions[lane]);
            let before = std::mem::replace(&mut self.places[next.ilog2() as usize][lane], here);
            strayed |= u16::from(self.sides[lane] >= next && before != here) << lane;
        }
        strayed
    }

    /// One of the whole numbers from `first` to `last`; between them the runs take each.
    #[inline(always)]
    pub fn choose(
        &mut self,
        [mut first, last]: [Floats<S>; 2],
        mut lanes: Mask<S>,
        site: Site,
    ) -> Floats<S> {
        while lanes.any_true() {
            let (open, likely) = (first.simd_lt(last), mask(first.simd, 0));
            lanes = self.fork(Decision { lanes, open, likely, operands: &[], site });
            first = pick(lanes, first + 1.0, first);
        }
        first
    }

    /// Says nothing more of `lanes`, for the reason `blame`.
    #[inline(always)]
    pub fn lose(&mut self, lanes: Mask<S>, blame: Ints<S>) {
        self.loss = (lanes & !self.lost).select(blame, self.loss);
        self.lost |= lanes;
    }

    /// Loses `lanes` for their many forks, which a loose value explains if there is one.
    #[inline(always)]
    pub fn give_up(&mut self, lanes: Mask<S>) {
        let site = self.decision & ((1 << Site::BITS) - 1);
        let own = Blame::from(Reason::TooManyDecisions).splat(site.simd) | site;
        self.lose(lanes, self.loss.simd_eq(0).select(own, self.loss));
    }

    /// The lanes that have another path after this one.
    #[inline(always)]
    pub fn unfinished(&self) -> Mask<S> {
        (!self.sides & (self.next - 1)).simd_gt(0) & !self.lost
    }

    /// Starts another run, in which `lanes`, all unfinished, take their next path.
    #[inline(always)]
    pub fn advance(&mut self, lanes: u16) {
        let mut sides = self.sides;
        for lane in bits(lanes.into()) {
            let deepest = 1 << (!sides[lane] & (self.next[lane] - 1)).ilog2();
            sides[lane] = sides[lane] & (deepest - 1) | deepest;
        }
        self.start_run(sides);
    }
}
