//! The fragments of a tile, kept for the samples whose outcome is not plain.

use std::ops::Range;

use crate::geometry::{BLOCKS, Quad, TriangleRef};
use proofmark_simd::{LANES, QUADS};

/// Ends a list, or stands for no draw.
pub const NONE: u32 = u32::MAX;

/// A triangle in one quad.
pub struct Entry<'a> {
    /// The quad's next entry, in drawing order.
    next: u32,
    pub triangle: TriangleRef<'a>,
    /// The samples that it may cover.
    pub quad: Quad,
    /// Which quad of its vector it was shaded as.
    pub slot: usize,
    /// That vector's positions in [`Fragments::runs`].
    pub runs: Range<u32>,
}

/// One run of a fragment shader over a vector: the end of one path for some of its lanes.
pub struct Run {
    /// The lanes whose path gives a colour.
    pub colored: u16,
    /// The lanes whose path may discard.
    pub discarded: u16,
    /// The least and the greatest colour, as they would be stored.
    pub color: [[i32; LANES]; 2],
    /// The least and the greatest depth, if the shader writes it.
    pub depth: Option<Box<[[f32; LANES]; 2]>>,
    /// The line at which the colour lost its precision, or 0.
    pub blame: [i32; LANES],
}

pub struct Fragments<'a> {
    /// For each quad of the tile, its first entry.
    heads: Vec<u32>,
    entries: Vec<Entry<'a>>,
    pub runs: Vec<Run>,
}

impl<'a> Fragments<'a> {
    pub fn new() -> Self {
        Self { heads: vec![NONE; QUADS * BLOCKS], entries: Vec::new(), runs: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.heads.fill(NONE);
        self.entries.clear();
        self.runs.clear();
    }

    /// Adds a triangle that is drawn before all that the quad has so far.
    #[inline(always)]
    pub fn prepend(
        &mut self,
        triangle: TriangleRef<'a>,
        quad: Quad,
        slot: usize,
        runs: Range<u32>,
    ) {
        let next = std::mem::replace(&mut self.heads[quad.place], self.entries.len() as u32);
        self.entries.push(Entry { next, triangle, quad, slot, runs });
    }

    /// The entries of the quad at `place`, in drawing order.
    pub fn at(&self, place: usize) -> impl Iterator<Item = &Entry<'a>> {
        let entry = |index: u32| self.entries.get(index as usize);
        std::iter::successors(entry(self.heads[place]), move |last| entry(last.next))
    }
}
