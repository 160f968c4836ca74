//! Bounds a difference across a quad.

use super::form::{Form, POSITION_SYMBOLS};
use super::precision::{ROUNDING, TINY};
use crate::program::derivative;
use proofmark_simd::*;

/// The other lane of a quad's row, and of its column.
const NEIGHBOURS: [[u8; 4]; 2] = [[1, 0, 3, 2], [2, 3, 0, 1]];

/// How a triangle's moved corners move the point at which each lane's inputs are taken. Neighbours
/// move almost alike, so most of that error cancels in a derivative.
pub struct Jitter<S: Simd> {
    /// The furthest that the point moves on each axis, in pixels: the size of symbols 0 and 1.
    pub pixels: Floats<S>,
    /// The most that this movement differs from that of the next pixel across, and the next down.
    pub shear: [Floats<S>; 2],
}

/// Whether the other lane of each lane's row is among `lanes`, and whether that of its column is.
#[inline(always)]
pub fn neighbours<S: Simd>(lanes: Mask<S>) -> [Mask<S>; 2] {
    let lanes = truth(lanes);
    [is_true(within_quads(lanes, NEIGHBOURS[0])), is_true(within_quads(lanes, NEIGHBOURS[1]))]
}

/// The least and greatest derivative. Unless it is `fine`, a driver may take the difference in either
/// row of the quad, or in either column if `vertical`.
#[inline(always)]
pub fn bound<S: Simd>(
    of: &Form<S>,
    [vertical, fine]: [bool; 2],
    defined: Mask<S>,
    jitter: &Jitter<S>,
) -> [Floats<S>; 2] {
    let axis = usize::from(vertical);
    let (along, beside) = (NEIGHBOURS[axis], NEIGHBOURS[1 - axis]);
    let mut own = pick(defined, of.residual.get(), f32::INFINITY);
    for symbol in bits(of.symbols() >> POSITION_SYMBOLS << POSITION_SYMBOLS) {
        own += of.terms[symbol].get().abs();
    }
    let per_pixel = 1.0 / max(jitter.pixels, f32::MIN_POSITIVE);
    let (across, down) = (of.terms[0].get() * per_pixel, of.terms[1].get() * per_pixel);
    let bend =
        (within_quads(across, along) - across).abs() + (within_quads(down, along) - down).abs();
    let moved = fma(
        bend,
        within_quads(jitter.pixels, along),
        (across.abs() + down.abs()) * jitter.shear[axis],
    );

    let difference = derivative(of.center.get(), vertical, true);
    let error = own + within_quads(own, along) + fma(difference.abs(), ROUNDING, moved);
    let error =
        min(error + pick(difference.simd_eq(0.0), 0.0, floats(own.simd, TINY)), f32::INFINITY);
    let (low, high) = (difference - error, difference + error);
    if fine {
        return [low, high];
    }
    [min(low, within_quads(low, beside)), max(high, within_quads(high, beside))]
}
