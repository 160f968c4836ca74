//! Where the pixels of a tile come from, for a [`Survey`](crate::Survey).

use super::VECTORS;
use crate::geometry::{Quad, TilePlane, lanes_with_any};
use proofmark_simd::*;

/// 0 stands for no mark.
#[derive(bytemuck::Zeroable)]
pub struct Marks {
    /// One more than the position of the draw that coloured each pixel last.
    pub draws: TilePlane,
    /// The site of an operation that left its domain in one of the pixel's fragments.
    pub undefined: TilePlane,
    /// That number for the draw of each quad of the batch.
    owners: [[i32; QUADS]; VECTORS],
}

impl Marks {
    #[inline(always)]
    pub fn clear(&mut self) {
        (self.draws, self.undefined) = (TilePlane::ZERO, TilePlane::ZERO);
    }

    /// Gives the batch's quads from `first` on to `draw`.
    #[inline(always)]
    pub fn own(&mut self, first: usize, draw: u32) {
        self.owners.as_flattened_mut()[first..].fill(draw as i32 + 1);
    }

    /// Notes that `lanes` of one of the batch's vectors have been stored.
    #[inline(always)]
    pub fn draw<S: Simd>(&mut self, simd: S, vector: usize, lanes: u16, places: [usize; QUADS]) {
        scatter_quads(per_quad(simd, self.owners[vector]), lanes, self.draws.quads(), places);
    }

    /// Notes those of a vector's `sites` that are not 0.
    #[inline(always)]
    pub fn flag<S: Simd>(&mut self, quads: &[Quad; QUADS], sites: Ints<S>) {
        let lanes = lanes_with_any(Quad::samples(quads)) & !lanes_of(sites.simd_eq(0));
        if lanes != 0 {
            scatter_quads(sites, lanes, self.undefined.quads(), Quad::places(quads));
        }
    }
}
