//! Tiles, their blocks of 4x4 pixels, and which samples of a block a triangle covers.

use proofmark_scene::Size;

use super::setup::{Edge, SUBPIXELS, Setup};
use crate::simd::each;

/// The side of a tile in pixels.
pub const TILE: i32 = 64;
/// Pixels in a block: four quads, in the order of a quad's own lanes.
pub const BLOCK: usize = 16;
/// Blocks in a tile.
pub const BLOCKS: usize = (TILE * TILE) as usize / BLOCK;
const COLUMNS: [i32; BLOCK] = [0, 1, 0, 1, 2, 3, 2, 3, 0, 1, 0, 1, 2, 3, 2, 3];
const ROWS: [i32; BLOCK] = [0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 3, 3, 2, 2, 3, 3];

/// A square of the image that one thread draws.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub index: u32,
    /// Its top left pixel.
    pub origin: [i32; 2],
    /// How much of it lies in the image.
    pub sides: [i32; 2],
}

impl Tile {
    /// Every tile of an image, with the rows of `pixels` that lie in it.
    pub fn split<T>(size: Size, pixels: &mut [T]) -> Vec<(Self, Vec<&mut [T]>)> {
        let (width, side) = (size.width as usize, TILE as usize);
        let mut tiles: Vec<(Self, Vec<&mut [T]>)> = Vec::new();
        for (y, row) in pixels.chunks_mut(width).enumerate() {
            for (column, part) in row.chunks_mut(side).enumerate() {
                let index = y / side * width.div_ceil(side) + column;
                if index == tiles.len() {
                    let (origin, sides) =
                        ([column as i32 * TILE, y as i32], [part.len() as i32, 0]);
                    tiles.push((
                        Self { index: index as u32, origin, sides },
                        Vec::with_capacity(side),
                    ));
                }
                tiles[index].0.sides[1] += 1;
                tiles[index].1.push(part);
            }
        }
        tiles
    }

    /// The block and the lane of the pixel at `x`, `y` within a tile.
    #[inline(always)]
    pub fn locate(x: usize, y: usize) -> (usize, usize) {
        (y / 4 * (TILE as usize / 4) + x / 4, (y & 2) * 4 + (x & 2) * 2 + (y & 1) * 2 + (x & 1))
    }

    #[inline(always)]
    fn corner(block: usize) -> [i32; 2] {
        [block as i32 % (TILE / 4) * 4, block as i32 / (TILE / 4) * 4]
    }

    /// The column and row in the image of a block's lane.
    #[inline(always)]
    pub fn pixel(&self, block: usize, lane: usize) -> [i32; 2] {
        let [x, y] = Self::corner(block);
        [self.origin[0] + x + COLUMNS[lane], self.origin[1] + y + ROWS[lane]]
    }

    /// The position in the image of the sample at `offset` in a block's lane.
    #[inline(always)]
    pub fn point(&self, block: usize, lane: usize, offset: [i32; 2]) -> [f32; 2] {
        let [x, y] = self.pixel(block, lane);
        [
            x as f32 + offset[0] as f32 / SUBPIXELS as f32,
            y as f32 + offset[1] as f32 / SUBPIXELS as f32,
        ]
    }

    /// The lanes of a block whose columns and rows are within `pixels`.
    #[inline(always)]
    pub fn lanes_within(&self, block: usize, [columns, rows]: [[i32; 2]; 2]) -> u16 {
        Self::mask::<BLOCK>(each!(|lane| {
            let [x, y] = self.pixel(block, lane);
            (x - columns[0]) | (columns[1] - x) | (y - rows[0]) | (rows[1] - y) >= 0
        }))
    }

    /// The lanes of each block that lie in the image.
    pub fn lanes_in_image(&self) -> [u16; BLOCKS] {
        if self.sides == [TILE; 2] {
            return [!0; BLOCKS];
        }
        let pixels =
            [0, 1].map(|axis| [self.origin[axis], self.origin[axis] + self.sides[axis] - 1]);
        each!(|block| self.lanes_within(block, pixels))
    }

    /// The blocks that hold any of the columns and rows `pixels`.
    #[inline(always)]
    pub fn blocks(&self, pixels: [[i32; 2]; 2]) -> impl Iterator<Item = usize> + use<> {
        let along = |axis: usize| {
            let [first, last] = pixels[axis];
            (first - self.origin[axis]).max(0) / 4..(last - self.origin[axis]).min(TILE - 1) / 4 + 1
        };
        let columns = along(0);
        along(1).flat_map(move |row| {
            columns.clone().map(move |column| (row * TILE / 4 + column) as usize)
        })
    }

    /// One bit per lane.
    #[inline(always)]
    pub fn mask<const N: usize>(lanes: [bool; N]) -> u16 {
        let mut mask = 0;
        for (lane, &set) in lanes.iter().enumerate() {
            mask |= u32::from(set) << lane;
        }
        mask as u16
    }
}

/// A triangle's edge functions over one sample of each pixel of a tile.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    /// Each edge's value in the first block, in steps of a pixel; negative is outside.
    first: [[i32; BLOCK]; 3],
    steps: [[i32; 2]; 3],
}

impl Coverage {
    /// A sample at `offset` is covered if each edge's value is at least `threshold(edge)`.
    #[inline(always)]
    pub fn new(
        setup: &Setup,
        tile: &Tile,
        offset: [i32; 2],
        threshold: impl Fn(&Edge) -> i64,
    ) -> Self {
        let origin =
            [tile.origin[0] * SUBPIXELS + offset[0], tile.origin[1] * SUBPIXELS + offset[1]];
        let mut coverage = Self::default();
        for (index, edge) in setup.edges.iter().enumerate() {
            // Values at pixels differ by multiples of SUBPIXELS, so dividing keeps every sign; and
            // they differ by under 2^30 across a tile, so clamping does too.
            let value = (edge.at(origin) - threshold(edge)).div_euclid(SUBPIXELS.into());
            let value = value.clamp(-(1 << 30), 1 << 30) as i32;
            coverage.first[index] =
                each!(|lane| value + edge.a * COLUMNS[lane] + edge.b * ROWS[lane]);
            coverage.steps[index] = [edge.a, edge.b];
        }
        coverage
    }

    /// The covered lanes of a block.
    #[inline(always)]
    pub fn block(&self, block: usize) -> u16 {
        let [x, y] = Tile::corner(block);
        let moved: [i32; 3] = each!(|edge| self.steps[edge][0] * x + self.steps[edge][1] * y);
        let value = |edge: usize, lane: usize| self.first[edge][lane] + moved[edge];
        Tile::mask::<BLOCK>(each!(|lane| value(0, lane) | value(1, lane) | value(2, lane) >= 0))
    }
}
