//! Packs covered quads, from any number of triangles, into one batch.

use super::{SUBPIXELS, Tile};
use crate::simd::{Lanes, QUADS, truth};

/// The quads of a batch that is being filled.
#[derive(Default)]
pub struct Quads {
    pub count: usize,
    /// Where each lies in the tile: four times its block, plus its position in the block.
    pub places: [u16; QUADS],
    /// The centre of each lane's pixel.
    pub x: Lanes,
    pub y: Lanes,
}

impl Quads {
    /// Adds the quad at position `quad` of a block, and returns its position in the batch.
    #[inline(always)]
    pub fn push(&mut self, tile: &Tile, block: usize, quad: usize) -> usize {
        let slot = self.count % QUADS;
        let [x, y] = tile.point(block, 4 * quad, [SUBPIXELS / 2; 2]);
        self.x.as_chunks_mut().0[slot] = [x, x + 1.0, x, x + 1.0];
        self.y.as_chunks_mut().0[slot] = [y, y, y + 1.0, y + 1.0];
        self.places[slot] = (4 * block + quad) as u16;
        self.count += 1;
        slot
    }

    pub fn is_full(&self) -> bool {
        self.count == QUADS
    }

    /// Which lanes hold a quad.
    #[inline(always)]
    pub fn live(&self) -> Lanes {
        Lanes::from_fn(|lane| truth(lane < 4 * self.count))
    }
}
