//! Which samples of a block a triangle covers.

use super::setup::{Edge, SUBPIXELS, Setup};
use super::tile::{BLOCKS_ACROSS, COLUMNS, ROWS};
use super::{Samples, Tile, samples_at};
use proofmark_simd::*;

/// A triangle's edge functions over a tile with `N` samples to a pixel, in steps of a pixel;
/// negative is outside. The value at a sample is the sum of its lane's, its column's and its row's.
pub struct Coverage<S: Simd, const N: usize> {
    /// For each sample index, each edge's value in the lanes of the tile's first block.
    lanes: [[Ints<S>; 3]; N],
    /// The greatest of those.
    greatest: [i32; 3],
    /// How much each edge's value grows up to each column of blocks, and up to each row.
    columns: [Ints<S>; 3],
    rows: [Ints<S>; 3],
}

impl<S: Simd, const N: usize> Coverage<S, N> {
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
        let blocks = Ints::from_fn(simd, |block| 4 * block as i32);
        let mut coverage = Self {
            lanes: [[blocks; 3]; N],
            greatest: [i32::MIN; 3],
            columns: [blocks; 3],
            rows: [blocks; 3],
        };
        for (index, edge) in setup.edges.iter().enumerate() {
            let within = columns * edge.a + rows * edge.b;
            for (lanes, offset) in coverage.lanes.iter_mut().zip(&offsets[..N]) {
                // Values at pixels differ by multiples of SUBPIXELS, so dividing keeps every sign;
                // and they differ by under 2^30 across a tile, so clamping does too.
                let value =
                    (edge.at(tile.subpixels(*offset)) - threshold(edge)) >> SUBPIXELS.ilog2();
                let first = value.clamp(-(1 << 30), 1 << 30) as i32;
                lanes[index] = within + first;
                let greatest = first + 3 * (edge.a.max(0) + edge.b.max(0));
                coverage.greatest[index] = coverage.greatest[index].max(greatest);
            }
            (coverage.columns[index], coverage.rows[index]) = (blocks * edge.a, blocks * edge.b);
        }
        coverage
    }

    /// Visits the blocks among `[columns, rows]` that no edge leaves wholly outside. `visit` must be
    /// inlined.
    #[inline(always)]
    pub fn for_each_block(
        &self,
        [[left, right], [top, bottom]]: [[usize; 2]; 2],
        mut visit: impl FnMut(usize),
    ) {
        let ([e, f, g], wanted) = (self.columns, (2 << right) - (1 << left));
        let (e, f, g) = (e + self.greatest[0], f + self.greatest[1], g + self.greatest[2]);
        for row in (top..bottom + 1).map(|row| row % BLOCKS_ACROSS) {
            // A vector has a lane for each block of a row.
            let signs = (e + self.rows[0][row]) | (f + self.rows[1][row]) | (g + self.rows[2][row]);
            for column in bits(wanted & u32::from(!lanes_of(signs.simd_lt(0)))) {
                visit(row * BLOCKS_ACROSS + column % BLOCKS_ACROSS);
            }
        }
    }

    /// The lanes of a block whose sample of index `sample` is covered.
    #[inline(always)]
    pub fn sample(&self, block: usize, sample: usize) -> Mask<S> {
        let (column, row) = (block % BLOCKS_ACROSS, block / BLOCKS_ACROSS % BLOCKS_ACROSS);
        let [e, f, g] = self.lanes[sample];
        let signs = (e + self.rows[0][row] + self.columns[0][column])
            | (f + self.rows[1][row] + self.columns[1][column])
            | (g + self.rows[2][row] + self.columns[2][column]);
        signs.simd_ge(0)
    }

    /// The covered samples of a block.
    #[inline(always)]
    pub fn block(&self, block: usize) -> Samples {
        let mut covered = 0;
        for sample in 0..N {
            covered |= samples_at(self.sample(block, sample), sample);
        }
        covered
    }
}
