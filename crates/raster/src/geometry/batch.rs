//! Packs covered quads, from any number of triangles and draws, into batches for shading.

use proofmark_scene::Draw;

use super::{BLOCKS, DrawMachine, Placed, Samples, all_samples};
use crate::program::EndlessLoop;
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
    pub fn add_to(self, set: &mut [Samples; BLOCKS]) {
        set[self.place / QUADS % BLOCKS] |= self.samples << (self.place % QUADS * 4);
    }

    #[inline(always)]
    pub fn remove_from(self, set: &mut [Samples; BLOCKS]) {
        set[self.place / QUADS % BLOCKS] &= !(self.samples << (self.place % QUADS * 4));
    }

    /// Its samples that `other`, at the same place, lacks.
    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        Self { samples: self.samples & !other.samples, ..self }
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
    fn push(&mut self, Block { index, samples }: Block) {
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

    /// The lanes of the first vector that hold a quad.
    #[inline(always)]
    pub fn first_lanes(&self) -> u16 {
        !0 >> (4 * QUADS.saturating_sub(self.count))
    }

    /// The vectors that hold the quads from `first` on, each with the lanes of those quads.
    #[inline(always)]
    pub fn vectors_from(&self, first: usize) -> impl Iterator<Item = (usize, u16)> + use<VECTORS> {
        let lanes = move |vector: usize| !0 << (4 * first.saturating_sub(QUADS * vector));
        (first / QUADS..self.vectors()).map(move |vector| (vector, lanes(vector)))
    }
}

/// Something that shades batches.
pub trait Shader<'a, const VECTORS: usize> {
    fn batch(&mut self) -> &mut Batch<'a, VECTORS>;

    /// The machine for the pipeline of `draw`.
    fn machine(&mut self, draw: &Draw) -> &mut impl DrawMachine;

    /// Sets the inputs of the batch's quads from `first` on, which belong to `triangle`.
    fn interpolate(&mut self, triangle: &Placed<'a>, first: usize);

    /// Shades the batch, which is not empty, and uses the results. The rest of its last vector has
    /// no samples.
    fn shade(&mut self, draw: &'a Draw) -> Result<(), EndlessLoop>;

    /// Adds the samples of one triangle, shading each batch that fills.
    #[inline(always)]
    fn add(&mut self, triangle: &Placed<'a>, blocks: &[Block]) -> Result<(), EndlessLoop> {
        let (draw, last) = (triangle.draw, self.batch().draw);
        if !blocks.is_empty() && !last.is_some_and(|last| std::ptr::eq(last, draw)) {
            let suits = self.machine(draw).suits(draw);
            if !suits || last.is_some_and(|last| last.pipeline != draw.pipeline) {
                self.flush()?;
            }
            if !suits {
                self.machine(draw).bind(draw)?;
            }
            self.batch().draw = Some(draw);
        }
        let mut first = self.batch().count;
        for &block in blocks {
            let batch = self.batch();
            batch.push(block);
            if let Some(extra) = batch.count.checked_sub(QUADS * VECTORS) {
                batch.count = QUADS * VECTORS;
                self.interpolate(triangle, first);
                self.shade(draw)?;
                let batch = self.batch();
                (batch.quads[0], batch.count, first) = (batch.quads[VECTORS], extra, 0);
            }
        }
        if self.batch().count > first {
            self.interpolate(triangle, first);
        }
        Ok(())
    }

    /// Shades whatever waits.
    fn flush(&mut self) -> Result<(), EndlessLoop> {
        let batch = self.batch();
        let Some(draw) = batch.draw.filter(|_| batch.count > 0) else { return Ok(()) };
        batch.quads.as_flattened_mut()[batch.count..][..QUADS - 1].fill(Quad::default());
        self.shade(draw)?;
        self.batch().count = 0;
        Ok(())
    }
}
