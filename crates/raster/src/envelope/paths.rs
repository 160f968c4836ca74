//! Follows every way that a shader's close decisions can go.
//!
//! A comparison or a rounding whose operands' errors leave it open is a *fork*. Each run takes one
//! side of every fork, so booleans and integers stay exact, and the batch runs again until each
//! lane has been down all its paths. Every path gives an outcome of its own.

use crate::simd::{LANES, Lanes, is_true};

/// Paths that one invocation may have, and forks on one path. Past either, anything is allowed.
pub const MAX_PATHS: usize = 48;
const MAX_FORKS: u32 = 16;

#[derive(Default)]
pub struct Paths {
    /// Bit `n` is the side to take at a lane's fork `n`.
    sides: Lanes<u32>,
    /// The forks that each lane has met in this run.
    pub forks: Lanes<u32>,
    /// The line of each lane's last fork, or the line where it was lost.
    pub line: Lanes<u32>,
    /// True where nothing can be said of the invocation.
    pub lost: Lanes,
}

impl Paths {
    pub fn start_batch(&mut self) {
        self.sides = Lanes::default();
    }

    pub fn start_run(&mut self) {
        (self.forks, self.lost) = Default::default();
    }

    /// Counts a fork if `open`, and returns whether this run takes its second side.
    #[inline(always)]
    pub fn fork(&mut self, lane: usize, open: bool, line: u32) -> bool {
        let met = self.forks[lane];
        self.forks[lane] = met + u32::from(open);
        self.line[lane] = if open & !is_true(self.lost[lane]) { line } else { self.line[lane] };
        self.lose(lane, open & (met >= MAX_FORKS), line);
        open & (self.sides[lane] >> (met & 31) & 1 != 0)
    }

    /// One of the integers from `first` to `last`; between them the runs take each.
    #[inline(always)]
    pub fn choose(&mut self, lane: usize, [mut first, last]: [i32; 2], line: u32) -> i32 {
        while first < last && self.fork(lane, true, line) {
            first += 1;
        }
        first
    }

    /// Gives up on a lane if `lost`.
    #[inline(always)]
    pub fn lose(&mut self, lane: usize, lost: bool, line: u32) {
        let before = is_true(self.lost[lane]);
        self.line[lane] = if lost & !before { line } else { self.line[lane] };
        self.lost[lane] = crate::simd::truth(before | lost);
    }

    /// Moves a lane on to its next path, if it has one.
    pub fn advance(&mut self, lane: usize) -> bool {
        if is_true(self.lost[lane]) {
            return false;
        }
        let untried = !self.sides[lane] & ((1 << self.forks[lane]) - 1);
        let Some(deepest) = untried.checked_ilog2() else { return false };
        self.sides[lane] = self.sides[lane] & ((1 << deepest) - 1) | 1 << deepest;
        true
    }
}

const _: () = assert!(LANES <= 64, "a set of lanes is a u64");
