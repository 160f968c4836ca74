//! Tiles, and where their blocks, quads and pixels lie.

use fearless_simd::{i32x8, u64x8};
use proofmark_scene::Size;

use super::{Quad, SUBPIXELS};
use crate::context::Context;
use proofmark_simd::math::to_float;
use proofmark_simd::*;

/// The side of a tile in pixels.
pub const TILE: i32 = 64;
/// Blocks in a tile. A block is 4x4 pixels: the four quads of one vector.
pub const BLOCKS: usize = (TILE * TILE) as usize / LANES;
pub const BLOCKS_ACROSS: usize = TILE as usize / 4;
/// Vectors in a row of a tile.
pub const STRIPS_ACROSS: usize = TILE as usize / LANES;
/// Each lane's column and row within its block.
pub const COLUMNS: [i32; LANES] = [0, 1, 0, 1, 2, 3, 2, 3, 0, 1, 0, 1, 2, 3, 2, 3];
pub const ROWS: [i32; LANES] = [0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 3, 3, 2, 2, 3, 3];

/// A set of a vector's samples: sixteen bits for the lanes of each sample index.
pub type Samples = u64;

/// Every sample of `lanes`.
#[inline(always)]
pub const fn all_samples(lanes: u16) -> Samples {
    lanes as Samples * 0x0001_0001_0001_0001
}

/// The lanes that have the sample of index `sample` in `samples`.
#[inline(always)]
pub fn lanes_with(samples: Samples, sample: usize) -> u16 {
    (samples >> (16 * sample)) as u16
}

/// The samples of index `sample` in `lanes`.
#[inline(always)]
pub fn samples_at<S: Simd>(lanes: Mask<S>, sample: usize) -> Samples {
    Samples::from(lanes_of(lanes)) << (16 * sample)
}

/// The lanes that have any sample in `samples`.
#[inline(always)]
pub fn lanes_with_any(samples: Samples) -> u16 {
    (samples | samples >> 16 | samples >> 32 | samples >> 48) as u16
}

/// Whether, after `scanned` triangles, it pays to see if a tile has any open sample left.
#[inline(always)]
pub fn is_time_to_look(scanned: usize) -> bool {
    scanned % 32 == 31
}

/// 32 bits for one sample of each pixel of a tile, block by block.
#[derive(Clone, bytemuck::Zeroable)]
#[repr(align(64))]
pub struct TilePlane(pub [[i32; LANES]; BLOCKS]);

impl TilePlane {
    pub const ZERO: Self = Self([[0; LANES]; BLOCKS]);

    /// Its quads, by [`Quad::place`](super::Quad::place).
    #[inline(always)]
    pub fn quads(&mut self) -> &mut [[i32; 4]] {
        self.0.as_flattened_mut().as_chunks_mut().0
    }

    /// The rows `2 * pair` and `2 * pair + 1`, with [`STRIPS_ACROSS`] vectors to each.
    #[inline(always)]
    pub fn two_rows<S: Simd>(&self, simd: S, pair: usize) -> [[i32; LANES]; 2 * STRIPS_ACROSS] {
        let blocks = &self.0[pair / 2 * BLOCKS_ACROSS..][..BLOCKS_ACROSS];
        let mut rows = [[0; LANES]; 2 * STRIPS_ACROSS];
        four_times!(strip => {
            // In half of a block, the pairs of pixels alternate between its two rows.
            let mut halves = [i32x8::splat(simd, 0); 4];
            four_times!(block => {
                let half = &blocks[4 * strip + block][pair % 2 * 8..][..8];
                halves[block] = i32x8::from_slice(simd, half);
            });
            let left = halves[0].combine(halves[1]).bitcast::<u64x8<S>>();
            let right = halves[2].combine(halves[3]).bitcast::<u64x8<S>>();
            let (upper, lower) = left.deinterleave(right);
            rows[strip] = upper.bitcast::<Ints<S>>().into();
            rows[STRIPS_ACROSS + strip] = lower.bitcast::<Ints<S>>().into();
        });
        rows
    }
}

/// A square of the image that one thread draws.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tile {
    pub index: u32,
    /// Its top left pixel.
    pub origin: [i32; 2],
    /// How much of it lies in the image.
    pub sides: [i32; 2],
}

impl Tile {
    /// How many tiles an image has across, and in all.
    #[inline(always)]
    pub fn counts(size: Size) -> [u32; 2] {
        let across = size.width.div_ceil(TILE as u32);
        [across, across * size.height.div_ceil(TILE as u32)]
    }

    /// The tile of an image that has `index`.
    pub fn of(size: Size, index: u32) -> Self {
        let across = Self::counts(size)[0];
        let origin @ [x, y] = [index % across, index / across].map(|at| at as i32 * TILE);
        let sides = [size.width as i32 - x, size.height as i32 - y].map(|left| left.min(TILE));
        Self { index, origin, sides }
    }

    /// Divides an image into each tile that is `reached`, and each run of others within a row of
    /// tiles. Gives the rows of `pixels` in each part, and the tile if it is reached.
    pub fn split<'p, T>(
        size: Size,
        pixels: &'p mut [T],
        reached: &[bool],
    ) -> impl Iterator<Item = (Option<Self>, Vec<&'p mut [T]>)> {
        let (width, side, across) = (size.width as usize, TILE as usize, Self::counts(size)[0]);
        let bands = pixels.chunks_mut(width * side).zip(reached.chunks(across as usize));
        (0..).zip(bands).flat_map(move |(band, (pixels, reached))| {
            let (mut rows, mut next): (Vec<_>, _) =
                (pixels.chunks_mut(width).collect(), band * across);
            reached.chunk_by(|&a, &b| !a && !b).map(move |run| {
                let (tile, columns) = (Self::of(size, next), rows[0].len().min(run.len() * side));
                next += run.len() as u32;
                let parts =
                    rows.iter_mut().map(|row| row.split_off_mut(..columns).unwrap_or_default());
                (run[0].then_some(tile), parts.collect())
            })
        })
    }

    /// The column and row within a tile of a block's lane.
    #[inline(always)]
    pub fn offset(block: usize, lane: usize) -> [i32; 2] {
        let (column, row) = ((block % BLOCKS_ACROSS) as i32, (block / BLOCKS_ACROSS) as i32);
        [4 * column + COLUMNS[lane], 4 * row + ROWS[lane]]
    }

    /// The number of a block's lane in an image of `size`, row by row from the top.
    #[inline(always)]
    pub fn pixel(&self, size: Size, block: usize, lane: usize) -> u32 {
        let [x, y] = Self::offset(block, lane);
        (self.origin[1] + y) as u32 * size.width + (self.origin[0] + x) as u32
    }

    /// The inverse of [`Tile::pixel`]: a pixel's tile, block and lane.
    #[inline(always)]
    pub fn locate(size: Size, pixel: u32) -> [usize; 3] {
        let (x, y, side) =
            ((pixel % size.width) as usize, (pixel / size.width) as usize, TILE as usize);
        let tile = y / side * Self::counts(size)[0] as usize + x / side;
        let lane = (y & 2) << 2 | (x & 2) << 1 | (y & 1) << 1 | x & 1;
        [tile, y % side / 4 * BLOCKS_ACROSS + x % side / 4, lane]
    }

    /// Whether `samples` has any in a block that holds some of the columns and rows `pixels`.
    #[inline(always)]
    pub fn any_within(&self, samples: &[Samples; BLOCKS], pixels: [[i32; 2]; 2]) -> bool {
        let [[left, right], [top, bottom]] = self.blocks(pixels);
        let rows = &samples.as_chunks::<BLOCKS_ACROSS>().0[top..=bottom];
        rows.iter().any(|row| row[left..=right].iter().any(|&samples| samples != 0))
    }

    /// The position in the image, in subpixels, of the sample at `offset` in the tile's first pixel.
    #[inline(always)]
    pub fn subpixels(&self, [x, y]: [i32; 2]) -> [i32; 2] {
        [self.origin[0] * SUBPIXELS + x, self.origin[1] * SUBPIXELS + y]
    }

    /// The same in pixels.
    #[inline(always)]
    pub fn first_point(&self, offset: [i32; 2]) -> [f32; 2] {
        self.subpixels(offset).map(|at| at as f32 / SUBPIXELS as f32)
    }

    /// [`Tile::first_point`] for each of a pass's `N` samples.
    #[inline(always)]
    pub fn first_points<const N: usize>(&self, context: &Context) -> [[f32; 2]; N] {
        std::array::from_fn(|sample| self.first_point(context.samples[sample]))
    }

    /// The position of that sample in each lane of a block, given [`Tile::first_point`].
    #[inline(always)]
    pub fn block_points<S: Simd>(simd: S, block: usize, [x, y]: [f32; 2]) -> [Floats<S>; 2] {
        const STARTS: [f32; BLOCKS_ACROSS] =
            [0., 4., 8., 12., 16., 20., 24., 28., 32., 36., 40., 44., 48., 52., 56., 60.];
        let (column, row) = (block % BLOCKS_ACROSS, block / BLOCKS_ACROSS % BLOCKS_ACROSS);
        [
            to_float(COLUMNS.simd_into(simd)) + x + STARTS[column],
            to_float(ROWS.simd_into(simd)) + y + STARTS[row],
        ]
    }

    /// The same for the lanes of four quads.
    #[inline(always)]
    pub fn quad_points<S: Simd>(simd: S, quads: &[Quad; QUADS], first: [f32; 2]) -> [Floats<S>; 2] {
        let place = per_quad(simd, quads.map(|quad| quad.place as i32));
        let x = (place & 0x3c) | (place & 1) << 1 | (Ints::simd_from(simd, COLUMNS) & 1);
        let y = (place >> 4 & 0x3c) | (place & 2) | (Ints::simd_from(simd, ROWS) & 1);
        [to_float(x) + first[0], to_float(y) + first[1]]
    }

    /// The lanes of a block whose columns and rows in the image are within `pixels`.
    #[inline(always)]
    pub fn lanes_within<S: Simd>(
        &self,
        simd: S,
        block: usize,
        [columns, rows]: [[i32; 2]; 2],
    ) -> u16 {
        let [x, y] = Self::offset(block, 0);
        let x = Ints::simd_from(simd, COLUMNS) + (self.origin[0] + x);
        let y = Ints::simd_from(simd, ROWS) + (self.origin[1] + y);
        lanes_of(((x - columns[0]) | (columns[1] - x) | (y - rows[0]) | (rows[1] - y)).simd_ge(0))
    }

    /// The samples of each block that lie in the image, with `count` to a pixel.
    #[inline(always)]
    pub fn samples_in_image<S: Simd>(&self, simd: S, count: usize) -> [Samples; BLOCKS] {
        let each_lane = if count == 1 { 1 } else { all_samples(1) };
        let mut samples = [0xffff * each_lane; BLOCKS];
        if self.sides != [TILE; 2] {
            let pixels =
                [0, 1].map(|axis| [self.origin[axis], self.origin[axis] + self.sides[axis] - 1]);
            for block in 0..BLOCKS {
                samples[block] = Samples::from(self.lanes_within(simd, block, pixels)) * each_lane;
            }
        }
        samples
    }

    /// The first and last column of blocks, and row of blocks, that hold any of the columns and rows
    /// `pixels`, some of which are in the tile.
    #[inline(always)]
    pub fn blocks(&self, pixels: [[i32; 2]; 2]) -> [[usize; 2]; 2] {
        let block = |axis: usize, end: usize| {
            (pixels[axis][end] - self.origin[axis]).clamp(0, TILE - 1) as usize / 4
        };
        [[block(0, 0), block(0, 1)], [block(1, 0), block(1, 1)]]
    }
}
