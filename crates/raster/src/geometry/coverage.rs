//! Which samples of a block a triangle covers.

use super::setup::{Edge, SUBPIXELS, Setup};
use super::tile::{COLUMNS, ROWS};
use super::{Samples, Tile};
use proofmark_simd::*;

/// A triangle's edge functions over a tile, in steps of a pixel; negative is outside.
pub struct Coverage<S: Simd> {
    /// For each sample index, each edge's value in the tile's first pixel.
    first: [[i32; 3]; 4],
    samples: usize,
    steps: [[i32; 2]; 3],
    /// How each edge's value in each lane differs from that in the first.
    lanes: [Ints<S>; 3],
}

impl<S: Simd> Coverage<S> {
    /// A sample at one of `offsets` is covered if each edge's value is at least `threshold(edge)`.
    #[inline(always)]
    pub fn new(
        simd: S,
        setup: &Setup,
        tile: &Tile,
        offsets: &[[i32; 2]],
        threshold: impl Fn(&Edge) -> i64,
    ) -> Self {
        let (columns, rows) = (Ints::simd_from(simd, COLUMNS), Ints::simd_from(simd, ROWS));
        let (mut first, mut steps, mut lanes) = ([[0; 3]; 4], [[0; 2]; 3], [columns; 3]);
        for (index, edge) in setup.edges.iter().enumerate() {
            for (first, offset) in first.iter_mut().zip(offsets) {
                let point = [0, 1].map(|axis| tile.origin[axis] * SUBPIXELS + offset[axis]);
                // Values at pixels differ by multiples of SUBPIXELS, so dividing keeps every sign;
                // and they differ by under 2^30 across a tile, so clamping does too.
                let value = (edge.at(point) - threshold(edge)) >> SUBPIXELS.ilog2();
                first[index] = value.clamp(-(1 << 30), 1 << 30) as i32;
            }
            steps[index] = [edge.a, edge.b];
            lanes[index] = columns * edge.a + rows * edge.b;
        }
        Self { first, samples: offsets.len(), steps, lanes }
    }

    /// The covered samples of a block.
    #[inline(always)]
    pub fn block(&self, block: usize) -> Samples {
        let [x, y] = Tile::offset(block, 0);
        let moved = self.steps.map(|[across, down]| across * x + down * y);
        let mut covered = self.sample(0, moved);
        if self.samples > 1 {
            for sample in 1..4 {
                covered |= self.sample(sample, moved) << (16 * sample);
            }
        }
        covered
    }

    #[inline(always)]
    fn sample(&self, sample: usize, moved: [i32; 3]) -> Samples {
        let ([e, f, g], first) = (self.lanes, self.first[sample]);
        let signs =
            (e + (first[0] + moved[0])) | (f + (first[1] + moved[1])) | (g + (first[2] + moved[2]));
        Samples::from(!lanes_of(signs.simd_lt(0)))
    }
}
