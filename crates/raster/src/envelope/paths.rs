//! Follows every way that a shader's close decisions can go.
//!
//! A comparison or a rounding whose operands' errors leave it open is a *fork*. Each run takes one
//! side of every fork, so booleans and integers stay exact, and the vector runs again until each
//! lane has been down all its paths. Every path gives an outcome of its own.

use proofmark_simd::*;

/// Paths that one invocation may have, and forks on one path. Past either, anything is allowed.
pub const MAX_PATHS: usize = 48;
const MAX_FORKS: u32 = 16;

pub struct Paths<S: Simd> {
    /// Bit `n` is the side to take at a lane's fork `n`.
    sides: Ints<S>,
    /// The bit of each lane's next fork in this run.
    next: Ints<S>,
    /// The line of each lane's last fork, or the line where it was lost.
    pub line: Ints<S>,
    /// Where nothing can be said of the invocation.
    pub lost: Mask<S>,
}

impl<S: Simd> Paths<S> {
    /// At the start of every lane's first path.
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = ints(simd, 0);
        Self { sides: zero, next: zero + 1, line: zero, lost: mask(simd, 0) }
    }

    /// The lanes that have met a fork in this run, or are lost.
    #[inline(always)]
    pub fn forked(&self) -> Mask<S> {
        self.next.simd_gt(1) | self.lost
    }

    /// Counts a fork where `open`, and returns the lanes that take its second side in this run.
    #[inline(always)]
    pub fn fork(&mut self, open: Mask<S>, line: u32) -> Mask<S> {
        let open = open & !self.lost;
        if !open.any_true() {
            return open;
        }
        let second = open & (self.sides & self.next).simd_gt(0);
        self.line = open.select(ints(open.token(), line as i32), self.line);
        self.lost |= open & self.next.simd_ge(1 << MAX_FORKS);
        self.next = open.select(self.next << 1, self.next);
        second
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
            lanes = self.fork(lanes & first.simd_lt(last), line);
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
        *self = Self { sides, ..Self::new(sides.simd) };
    }
}
