//! Tiles, and where their blocks, quads and pixels lie.

use proofmark_scene::Size;

use super::SUBPIXELS;
use proofmark_simd::math::to_float;
use proofmark_simd::*;

/// The side of a tile in pixels.
pub const TILE: i32 = 64;
/// Blocks in a tile. A block is 4x4 pixels: the four quads of one vector.
pub const BLOCKS: usize = (TILE * TILE) as usize / LANES;
const BLOCKS_ACROSS: usize = TILE as usize / 4;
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
#[derive(Clone)]
#[repr(align(64))]
pub struct TilePlane(pub [[i32; LANES]; BLOCKS]);

impl TilePlane {
    pub const ZERO: Self = Self([[0; LANES]; BLOCKS]);

    /// Its quads, by [`Quad::place`](super::Quad::place).
    #[inline(always)]
    pub fn quads(&mut self) -> &mut [[i32; 4]] {
        self.0.as_flattened_mut().as_chunks_mut().0
    }

    /// One row of pixels.
    #[inline(always)]
    pub fn row(&self, y: usize) -> [i32; TILE as usize] {
        let (first, lane) = Tile::locate(0, y);
        let mut row = [0; TILE as usize];
        for (four, block) in row.as_chunks_mut().0.iter_mut().zip(&self.0[first..][..BLOCKS_ACROSS])
        {
            let lanes = &block[lane & 10..];
            *four = [lanes[0], lanes[1], lanes[4], lanes[5]];
        }
        row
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
    /// Every tile of an image, with the rows of `pixels` that lie in it.
    pub fn split<T>(size: Size, pixels: &mut [T]) -> impl Iterator<Item = (Self, Vec<&mut [T]>)> {
        let (width, side) = (size.width as usize, TILE as usize);
        let across = width.div_ceil(side);
        pixels.chunks_mut(width * side).enumerate().flat_map(move |(band, pixels)| {
            let mut rows: Vec<_> =
                pixels.chunks_mut(width).map(|row| row.chunks_mut(side)).collect();
            (0..across).map(move |column| {
                let rows: Vec<_> =
                    rows.iter_mut().map(|row| row.next().unwrap_or_default()).collect();
                let tile = Self {
                    index: (band * across + column) as u32,
                    origin: [column as i32 * TILE, band as i32 * TILE],
                    sides: [rows[0].len() as i32, rows.len() as i32],
                };
                (tile, rows)
            })
        })
    }

    /// The block and the lane of the pixel at `x`, `y` within a tile.
    #[inline(always)]
    fn locate(x: usize, y: usize) -> (usize, usize) {
        (y / 4 * BLOCKS_ACROSS + x / 4, (y & 2) * 4 + (x & 2) * 2 + (y & 1) * 2 + (x & 1))
    }

    /// The column and row within a tile of a block's lane.
    #[inline(always)]
    pub fn offset(block: usize, lane: usize) -> [i32; 2] {
        let (column, row) = ((block % BLOCKS_ACROSS) as i32, (block / BLOCKS_ACROSS) as i32);
        [4 * column + COLUMNS[lane], 4 * row + ROWS[lane]]
    }

    /// The position in the image of the sample at `offset` in each lane of a block.
    #[inline(always)]
    pub fn block_points<S: Simd>(&self, simd: S, block: usize, offset: [i32; 2]) -> [Floats<S>; 2] {
        let corner = Self::offset(block, 0);
        let first = |axis: usize| {
            (self.origin[axis] + corner[axis]) as f32 + offset[axis] as f32 / SUBPIXELS as f32
        };
        [to_float(COLUMNS.simd_into(simd)) + first(0), to_float(ROWS.simd_into(simd)) + first(1)]
    }

    /// The same for the quads at `places`.
    #[inline(always)]
    pub fn quad_points<S: Simd>(
        &self,
        simd: S,
        places: [usize; QUADS],
        offset: [i32; 2],
    ) -> [Floats<S>; 2] {
        let [a, b, c, d] = places;
        let place = per_quad(simd, [a as i32, b as i32, c as i32, d as i32]);
        let x = (place & 0x3c) | (place & 1) << 1 | (Ints::simd_from(simd, COLUMNS) & 1);
        let y = (place >> 4 & 0x3c) | (place & 2) | (Ints::simd_from(simd, ROWS) & 1);
        let first = |axis: usize| self.origin[axis] as f32 + offset[axis] as f32 / SUBPIXELS as f32;
        [to_float(x) + first(0), to_float(y) + first(1)]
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

    /// The blocks that hold any of the columns and rows `pixels`, some of which are in the tile.
    #[inline(always)]
    pub fn blocks(&self, pixels: [[i32; 2]; 2]) -> impl Iterator<Item = usize> + use<> {
        let along = |axis: usize| {
            pixels[axis].map(|at| (at - self.origin[axis]).clamp(0, TILE - 1) as usize / 4)
        };
        let ([left, right], [top, bottom]) = (along(0), along(1));
        let (mut next, last) = (top * BLOCKS_ACROSS + left, bottom * BLOCKS_ACROSS + right);
        std::iter::from_fn(move || {
            let block = next;
            next += if block % BLOCKS_ACROSS == right { BLOCKS_ACROSS + left - right } else { 1 };
            (block <= last).then_some(block % BLOCKS)
        })
    }
}
