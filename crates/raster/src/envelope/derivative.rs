//! Bounds a difference across a quad.

use std::convert::identity;

use super::form::{Form, bits};
use super::precision::ROUNDING;
use crate::math::{max, min};
use crate::simd::{LANES, Lanes, each};

/// How a triangle's moved corners move the point at which each lane's inputs are taken. Neighbours
/// move almost alike, so most of that error cancels in a derivative.
#[derive(Default)]
pub struct Jitter {
    /// The furthest that the point moves on each axis, in pixels: the size of symbols 0 and 1.
    pub pixels: Lanes,
    /// The most that this movement differs from that of the next pixel across, and the next down.
    pub shear: [Lanes; 2],
}

/// A driver may take the difference in either row of the quad, or in either column if `vertical`.
#[inline(always)]
pub fn bound(
    result: &mut Form,
    of: &Form,
    vertical: bool,
    defined: &[bool; LANES],
    jitter: &Jitter,
) {
    let mut own = of.residual;
    for symbol in bits((of.symbols & !3).into()) {
        own = Lanes(each!(|lane| own[lane] + of.terms[symbol][lane].abs()));
    }
    let slope = identity(
        #[inline(always)]
        |symbol: usize| -> Lanes {
            let term = of.term(symbol);
            Lanes(each!(|lane| term[lane] / max(jitter.pixels[lane], f32::MIN_POSITIVE)))
        },
    );
    let (across, down, shear) = (slope(0), slope(1), &jitter.shear[usize::from(vertical)]);
    let pairs = if vertical { [(0, 2), (1, 3)] } else { [(0, 1), (2, 3)] };
    result.symbols = 0;
    for quad in (0..LANES).step_by(4) {
        let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
        let mut known = defined[quad..quad + 4] == [true; 4];
        for (from, to) in pairs {
            let (from, to) = (quad + from, quad + to);
            let difference = of.center[to] - of.center[from];
            let bend = (across[to] - across[from]).abs() + (down[to] - down[from]).abs();
            let moved =
                bend * jitter.pixels[to] + (across[from].abs() + down[from].abs()) * shear[from];
            let error = own[from] + own[to] + moved + ROUNDING * difference.abs();
            known &= error < f32::INFINITY;
            (low, high) = (min(low, difference - error), max(high, difference + error));
        }
        for lane in quad..quad + 4 {
            result.set_between(lane, low, if known { high } else { f32::INFINITY });
        }
    }
}
