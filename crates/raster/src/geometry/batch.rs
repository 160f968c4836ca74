//! Packs covered quads, from any number of triangles and draws, into batches for shading.

use proofmark_scene::Draw;

use super::{BLOCKS, Samples, all_samples};
use proofmark_simd::QUADS;

/// The samples of a vector's first quad.
const FIRST_QUAD: Samples = all_samples(15);

/// The most vectors in a batch.
const MAX_VECTORS: usize = 8;

/// Some samples of one of a tile's blocks.
#[derive(Clone, Copy)]
pub struct Block {
    pub index: usize,
    pub samples: Samples,
}

/// Some samples of 2x2 pixels.
#[derive(Clone, Copy, Default)]
pub struct Quad {
    /// Where it lies in the tile: four times its block, plus its position in the block.
    pub place: usize,
    /// As if it were the first quad of a vector.
    pub samples: Samples,
}

impl Quad {
    /// Its samples that `set` holds.
    #[inline(always)]
    pub fn among(self, set: &[Samples; BLOCKS]) -> Self {
        let held = set[self.place / QUADS % BLOCKS] >> (self.place % QUADS * 4);
        Self { samples: self.samples & held, ..self }
    }

    #[inline(always)]
    pub fn remove_from(self, set: &mut [Samples; BLOCKS]) {
        set[self.place / QUADS % BLOCKS] &= !(self.samples << (self.place % QUADS * 4));
    }

    /// Its samples that `samples` holds, where it is quad `slot` of that vector.
    #[inline(always)]
    pub fn within(self, samples: Samples, slot: usize) -> Self {
        Self { samples: self.samples & samples >> (4 * slot), ..self }
    }

    /// Where the quads of a vector lie.
    #[inline(always)]
    pub fn places(quads: &[Self; QUADS]) -> [usize; QUADS] {
        quads.map(|quad| quad.place % (QUADS * BLOCKS))
    }

    /// The samples of the quads of a vector.
    #[inline(always)]
    pub fn samples([a, b, c, d]: &[Self; QUADS]) -> Samples {
        a.samples | b.samples << 4 | c.samples << 8 | d.samples << 12
    }
}

/// The quads that wait to be shaded, by one program with one set of bindings.
pub struct Batch<'a, const VECTORS: usize> {
    /// The vector after the batch's last takes the quads of a block that did not fit.
    pub quads: [[Quad; QUADS]; MAX_VECTORS + 1],
    pub count: usize,
    /// The draw of the last quad.
    pub draw: Option<&'a Draw>,
}

impl<const VECTORS: usize> Batch<'_, VECTORS> {
    pub fn new() -> Self {
        const { assert!(VECTORS <= MAX_VECTORS) };
        Self { quads: Default::default(), count: 0, draw: None }
    }

    /// Appends the quads of a block that have any sample.
    #[inline(always)]
    pub fn push(&mut self, Block { index, samples }: Block) {
        // Which quads are empty is too random to branch on.
        let mut count = self.count % (QUADS * VECTORS);
        for quad in 0..QUADS {
            let samples = samples >> (4 * quad) & FIRST_QUAD;
            self.quads.as_flattened_mut()[count] = Quad { place: QUADS * index + quad, samples };
            count += usize::from(samples != 0);
        }
        self.count = count;
    }

    /// How many vectors hold a quad.
    #[inline(always)]
    pub fn vectors(&self) -> usize {
        self.count.div_ceil(QUADS).min(VECTORS)
    }

    /// The vectors that hold the quads from `first` on, each with the lanes of those quads.
    #[inline(always)]
    pub fn vectors_from(&self, first: usize) -> impl Iterator<Item = (usize, u16)> + use<VECTORS> {
        let lanes = move |vector: usize| !0 << (4 * first.saturating_sub(QUADS * vector));
        (first / QUADS..self.vectors()).map(move |vector| (vector, lanes(vector)))
    }
}
