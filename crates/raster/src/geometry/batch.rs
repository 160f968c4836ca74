//! Packs covered quads, from any number of triangles and draws, into batches for shading.

use proofmark_scene::Draw;

use super::{BLOCKS, Placed, Samples, all_samples};
use crate::program::EndlessLoop;
use proofmark_simd::QUADS;

/// The samples of a vector's first quad.
const FIRST_QUAD: Samples = all_samples(15);

/// Some samples of 2x2 pixels.
#[derive(Clone, Copy, Default)]
pub struct Quad {
    /// Where it lies in the tile: four times its block, plus its position in the block.
    pub place: usize,
    /// As if it were the first quad of a vector.
    pub samples: Samples,
}

impl Quad {
    /// Appends the quads of a block that have any of `samples`.
    #[inline(always)]
    pub fn split(block: usize, samples: Samples, quads: &mut Vec<Self>) {
        // Which quads are empty is too random to branch on.
        let (start, mut count) = (quads.len(), 0);
        quads.extend_from_slice(&[Self::default(); QUADS]);
        let new = &mut quads[start..][..QUADS];
        for quad in 0..QUADS {
            let samples = samples >> (4 * quad) & FIRST_QUAD;
            new[count % QUADS] = Self { place: QUADS * block + quad, samples };
            count += usize::from(samples != 0);
        }
        quads.truncate(start + count);
    }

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
    /// Those past `count` have no samples.
    pub quads: [[Quad; QUADS]; VECTORS],
    pub count: usize,
    /// The draw of the last quad.
    pub draw: Option<&'a Draw>,
}

impl<const VECTORS: usize> Batch<'_, VECTORS> {
    pub fn new() -> Self {
        Self { quads: [Default::default(); VECTORS], count: 0, draw: None }
    }

    /// The lanes of a vector in use that hold a quad.
    #[inline(always)]
    pub fn live_lanes(&self, vector: usize) -> u16 {
        !0 >> (4 * (QUADS * (vector + 1)).saturating_sub(self.count))
    }

    /// The vectors that hold the quads from `first` on, each with the lanes of those quads.
    #[inline(always)]
    pub fn vectors_from(&self, first: usize) -> impl Iterator<Item = (usize, u16)> + use<VECTORS> {
        let lanes = move |vector: usize| !0 << (4 * first.saturating_sub(QUADS * vector));
        (first / QUADS..self.count.div_ceil(QUADS).min(VECTORS))
            .map(move |vector| (vector, lanes(vector)))
    }
}

/// Something that shades batches.
pub trait Shader<'a, const VECTORS: usize> {
    fn batch(&mut self) -> &mut Batch<'a, VECTORS>;

    /// Whether `draw`, of the batch's pipeline, reads what the batch's quads read.
    fn suits(&mut self, draw: &'a Draw) -> bool;

    /// Makes ready for quads of `draw`.
    fn bind(&mut self, draw: &'a Draw) -> Result<(), EndlessLoop>;

    /// Sets the inputs of the batch's quads from `first` on, which belong to `triangle`.
    fn interpolate(&mut self, triangle: &Placed<'a>, first: usize);

    /// Shades the batch, which is not empty, and uses the results.
    fn shade(&mut self, draw: &'a Draw) -> Result<(), EndlessLoop>;

    /// Adds quads of one triangle, shading each batch that fills.
    #[inline(always)]
    fn add(&mut self, triangle: &Placed<'a>, mut quads: &[Quad]) -> Result<(), EndlessLoop> {
        let (draw, last) = (triangle.draw, self.batch().draw);
        if !quads.is_empty() && !last.is_some_and(|last| std::ptr::eq(last, draw)) {
            if !(last.is_some_and(|last| last.pipeline == draw.pipeline) && self.suits(draw)) {
                self.flush()?;
                self.bind(draw)?;
            }
            self.batch().draw = Some(draw);
        }
        while !quads.is_empty() {
            let batch = self.batch();
            let first = batch.count;
            let room = &mut batch.quads.as_flattened_mut()[first..];
            let (now, later) = quads.split_at(room.len().min(quads.len()));
            room[..now.len()].copy_from_slice(now);
            batch.count += now.len();
            quads = later;
            self.interpolate(triangle, first);
            if self.batch().count == QUADS * VECTORS {
                self.flush()?;
            }
        }
        Ok(())
    }

    /// Shades whatever waits.
    fn flush(&mut self) -> Result<(), EndlessLoop> {
        let batch = self.batch();
        let Some(draw) = batch.draw.filter(|_| batch.count > 0) else { return Ok(()) };
        batch.quads.as_flattened_mut()[batch.count..].fill(Quad::default());
        self.shade(draw)?;
        self.batch().count = 0;
        Ok(())
    }
}
