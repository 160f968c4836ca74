//! Follows every way that a shader's close decisions can go.
//!
//! A comparison or a rounding whose operands' errors leave it open is a *fork*. Each run takes one
//! side of every fork, so booleans and integers stay exact, and the vector runs again until each
//! lane has been down all its paths. Every path gives an outcome of its own.
//!
//! A lane's bounds can differ a little from run to run, since its neighbours' loops use up shared
//! unknowns. If a run then forks elsewhere than the run that it retraces, paths could be missed, so
//! the lane is given up.

use proofmark_simd::*;

/// Paths that one invocation may have, and forks on one path. Past either, anything is allowed.
pub const MAX_PATHS: usize = 48;
const MAX_FORKS: u32 = 16;

pub struct Paths<S: Simd> {
    /// Bit `n` is the side to take at a lane's fork `n`.
    sides: Ints<S>,
    /// The bit of each lane's next fork in this run.
    next: Ints<S>,
    /// The decisions, open or not, that each lane has made in this run.
    decisions: Ints<S>,
    /// For each fork of each lane, the decision at which it was first met.
    places: [[i32; LANES]; MAX_FORKS as usize],
    /// The line of each lane's last fork, or the line where it was lost.
    pub line: Ints<S>,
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
            line: zero,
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
        (self.line, self.lost) = (zero, mask(sides.simd, 0));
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

    /// Counts a decision of `lanes`, which is a fork where `open`. Returns the lanes that take its
    /// second side in this run.
    #[inline(always)]
    pub fn fork(&mut self, lanes: Mask<S>, open: Mask<S>, line: u32) -> Mask<S> {
        self.decisions -= lanes.to_vector();
        let open = open & lanes & !self.lost;
        if !open.any_true() {
            return open;
        }
        let second = open & (self.sides & self.next).simd_gt(0);
        self.line = open.select(ints(open.token(), line as i32), self.line);
        self.lost |= open & self.next.simd_ge(1 << MAX_FORKS);
        let strayed = self.note_places(lanes_of(open & !self.lost));
        self.lost |= mask(open.token(), strayed);
        self.next = open.select(self.next << 1, self.next);
        second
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
        line: u32,
    ) -> Floats<S> {
        while lanes.any_true() {
            lanes = self.fork(lanes, first.simd_lt(last), line);
            first = pick(lanes, first + 1.0, first);
        }
        first
    }

    /// Gives up on `lanes`.
    #[inline(always)]
    pub fn lose(&mut self, lanes: Mask<S>, line: Ints<S>) {
        self.line = (lanes & !self.lost).select(line, self.line);
        self.lost |= lanes;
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
