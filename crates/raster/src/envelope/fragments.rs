//! The shaded fragments of a tile's wanted pixels.

use std::ops::Range;

use super::{Blame, ColorBox};
use crate::geometry::{BLOCKS, TriangleRef};
use proofmark_simd::LANES;

/// Ends a list, or stands for no draw.
pub const NONE: u32 = u32::MAX;

/// A triangle in one pixel.
#[derive(Clone)]
pub struct Entry<'a> {
    pub triangle: TriangleRef<'a>,
    /// A bit for each sample that it may cover.
    pub samples: u8,
    /// Whether it is certain to be drawn in every sample of a cleared target, if its shader agrees.
    pub is_sure: bool,
    /// The lane in which it was shaded, and that vector's positions in [`Fragments::runs`].
    pub lane: usize,
    pub runs: Range<u32>,
}

/// One run of a fragment shader over a vector: the end of one path for some of its lanes.
pub struct PathResult {
    /// The lanes whose path gives a colour.
    pub colored: u16,
    /// The lanes whose path may discard.
    pub discarded: u16,
    /// The lanes that have another path after this one.
    pub unfinished: u16,
    /// The least and the greatest colour, as they would be stored.
    pub color: [[i32; LANES]; 2],
    /// The same once the pipeline has blended it with the clear colour.
    pub on_clear: [[i32; LANES]; 2],
    /// The least and the greatest depth, if the shader writes it.
    pub depth: Option<Box<[[f32; LANES]; 2]>>,
    /// Each lane's [`Outcome::loss`](super::Outcome::loss).
    pub loss: [i32; LANES],
    /// Each lane's [`Outcome::decision`](super::Outcome::decision).
    pub decision: [i32; LANES],
}

impl PathResult {
    /// A lane's box among `colors`, which are one of its own two sets.
    pub fn color_box(colors: &[[i32; LANES]; 2], lane: usize) -> ColorBox {
        ColorBox::from_words([colors[0][lane], colors[1][lane]])
    }

    /// A lane's loss and decision.
    pub fn blames(&self, lane: usize) -> [Blame; 2] {
        [self.loss[lane], self.decision[lane]].map(|blame| Blame(blame as u32))
    }
}

/// A pixel's *place* in its tile is sixteen times its block, plus its lane.
pub struct Fragments<'a> {
    /// For each place, its first entry.
    heads: Vec<u32>,
    /// Each with the position of the pixel's next, in drawing order.
    entries: Vec<(Entry<'a>, u32)>,
    runs: Vec<PathResult>,
}

impl<'a> Fragments<'a> {
    pub fn new() -> Self {
        Self { heads: vec![NONE; LANES * BLOCKS], entries: Vec::new(), runs: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.heads.fill(NONE);
        self.entries.clear();
        self.runs.clear();
    }

    pub fn all_runs(&mut self) -> &mut Vec<PathResult> {
        &mut self.runs
    }

    /// The runs of the vector in which `entry` was shaded.
    pub fn runs(&self, entry: &Entry) -> &[PathResult] {
        &self.runs[entry.runs.start as usize..entry.runs.end as usize]
    }

    /// Adds a triangle that is drawn before all that the pixel has so far.
    #[inline(always)]
    pub fn prepend(&mut self, place: usize, entry: Entry<'a>) {
        let next = std::mem::replace(&mut self.heads[place], self.entries.len() as u32);
        self.entries.push((entry, next));
    }

    /// The entries of a pixel, in drawing order.
    pub fn at(&self, place: usize) -> impl Iterator<Item = &Entry<'a>> {
        let link = |index: u32| self.entries.get(index as usize);
        std::iter::successors(link(self.heads[place]), move |last| link(last.1)).map(|link| &link.0)
    }
}
