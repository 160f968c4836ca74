//! The envelope as its users see it.

use proofmark_scene::{Image, Size};
use rayon::prelude::*;

use super::Blame;
use super::fragments::NONE;
use crate::geometry::Tile;

/// The colours from `low` to `high` in every channel, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ColorBox {
    /// The least RGBA.
    pub low: [u8; 4],
    /// The greatest RGBA.
    pub high: [u8; 4],
}

impl ColorBox {
    /// Every colour.
    pub const ANY: Self = Self { low: [0; 4], high: [255; 4] };

    /// The box between two colours that have red in the lowest byte.
    #[inline(always)]
    pub(super) fn from_words([low, high]: [i32; 2]) -> Self {
        Self { low: low.to_le_bytes(), high: high.to_le_bytes() }
    }

    /// The bits of a least and a greatest depth, in the place of colours.
    pub(super) fn from_depths([low, high]: [f32; 2]) -> Self {
        Self { low: low.to_le_bytes(), high: high.to_le_bytes() }
    }

    /// By how many levels `color` misses the box in its worst channel; 0 if it is inside.
    #[inline]
    pub fn distance(self, color: [u8; 4]) -> u8 {
        let miss =
            |c: usize| self.low[c].saturating_sub(color[c]) | color[c].saturating_sub(self.high[c]);
        miss(0).max(miss(1)).max(miss(2).max(miss(3)))
    }

    /// Whether `color` is inside.
    #[inline]
    pub fn holds(self, color: [u8; 4]) -> bool {
        (0..4).fold(true, |holds, c| holds & (self.low[c] <= color[c]) & (color[c] <= self.high[c]))
    }

    /// `high` less `low` in the widest channel.
    #[inline]
    pub fn width(self) -> u8 {
        (0..4).map(|c| self.high[c].saturating_sub(self.low[c])).fold(0, u8::max)
    }

    /// The smallest box around both.
    pub fn hull(self, other: Self) -> Self {
        Self {
            low: std::array::from_fn(|c| self.low[c].min(other.low[c])),
            high: std::array::from_fn(|c| self.high[c].max(other.high[c])),
        }
    }
}

/// One way that a pixel may turn out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The colours that it may then have.
    pub color: ColorBox,
    /// [`Outcome::draw`], or [`NONE`].
    pub(super) draw: u32,
    /// Where precision was lost, in the colour or in a value that a decision rests on.
    pub loss: Blame,
    /// A decision on the way that could have gone otherwise, if all such were close ones: none
    /// rested on a value that had lost its precision.
    pub decision: Blame,
}

impl Outcome {
    pub(super) fn certain(color: ColorBox) -> Self {
        Self { color, draw: NONE, loss: Blame::NONE, decision: Blame::NONE }
    }

    /// One that stands for both.
    pub(super) fn hull(self, other: Self) -> Self {
        let has_more_to_say = self.loss == Blame::NONE && other.loss != Blame::NONE;
        Self {
            color: self.color.hull(other.color),
            draw: if self.draw == NONE || has_more_to_say { other.draw } else { self.draw },
            loss: self.loss.or(other.loss),
            decision: self.decision.or(other.decision),
        }
    }

    /// The position in the pass of the draw that is to blame, or else of the last to colour it.
    pub fn draw(&self) -> Option<usize> {
        (self.draw != NONE).then_some(self.draw as usize)
    }
}

/// What one pixel may be.
#[derive(Clone, Copy, Debug)]
pub struct Allowed<'a> {
    /// Its number, row by row from the top.
    pub pixel: u32,
    /// There is at least one.
    pub outcomes: &'a [Outcome],
    /// Whether those are all. Only [`Explore::Likeliest`](super::Explore) leaves any out.
    pub is_complete: bool,
}

impl Allowed<'_> {
    /// The box of each outcome.
    pub fn boxes(&self) -> impl Iterator<Item = ColorBox> {
        self.outcomes.iter().map(|outcome| outcome.color)
    }

    /// By how many levels `color` misses the nearest box; 0 if it is allowed.
    pub fn distance(&self, color: [u8; 4]) -> u8 {
        self.boxes().map(|allowed| allowed.distance(color)).fold(u8::MAX, u8::min)
    }
}

/// The bounded pixels of one tile, block by block.
#[derive(Default)]
pub(super) struct Patch {
    /// Each one's number, whether it is complete, and where its outcomes end.
    pixels: Vec<(u32, bool, u32)>,
    outcomes: Vec<Outcome>,
    pub operations: u64,
}

impl Patch {
    #[inline]
    pub fn push(&mut self, pixel: u32, is_complete: bool, outcomes: &[Outcome]) {
        self.outcomes.extend_from_slice(outcomes);
        self.pixels.push((pixel, is_complete, self.outcomes.len() as u32));
    }

    #[inline]
    fn get(&self, index: usize) -> Allowed<'_> {
        let (pixel, is_complete, end) = self.pixels[index];
        let start = index.checked_sub(1).map_or(0, |before| self.pixels[before].2);
        Allowed { pixel, is_complete, outcomes: &self.outcomes[start as usize..end as usize] }
    }

    fn iter(&self) -> impl Iterator<Item = Allowed<'_>> {
        (0..self.pixels.len()).map(|index| self.get(index))
    }
}

/// For some or all pixels of a pass, the colours that a correct driver may give them.
pub struct Envelope {
    pub(super) size: Size,
    /// One for each tile.
    pub(super) patches: Vec<Patch>,
}

impl Envelope {
    /// The size of the pass's target.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What it cost: the instructions carried out, each on a vector of pixels. The count is the same
    /// on every machine.
    pub fn operations(&self) -> u64 {
        self.patches.iter().map(|patch| patch.operations).sum()
    }

    /// Each of its pixels, in a fixed order.
    pub fn iter(&self) -> impl Iterator<Item = Allowed<'_>> {
        self.patches.iter().flat_map(Patch::iter)
    }

    /// The same, on rayon's threads.
    pub fn par_iter(&self) -> impl ParallelIterator<Item = Allowed<'_>> {
        self.patches.par_iter().flat_map_iter(Patch::iter)
    }

    /// What a pixel may be, if it is one of those that were bounded.
    pub fn allowed(&self, pixel: u32) -> Option<Allowed<'_>> {
        let place = Tile::locate(self.size, pixel);
        let patch = self.patches.get(place[0])?;
        let found = patch.pixels.binary_search_by_key(&place, |one| Tile::locate(self.size, one.0));
        Some(patch.get(found.ok()?))
    }

    /// Each pixel's widest box, in the order of [`Envelope::iter`].
    pub fn widest_boxes(&self) -> impl Iterator<Item = ColorBox> {
        self.iter().flat_map(|allowed| allowed.boxes().max_by_key(|one| one.width()))
    }

    /// Its pixels that lie in none of their boxes in `image`, which has its size, in order.
    pub fn failed_pixels(&self, image: &Image) -> Vec<usize> {
        let fails = |allowed: &Allowed| allowed.distance(image.pixels[allowed.pixel as usize]) > 0;
        let mut failed: Vec<_> = self.iter().filter(fails).map(|it| it.pixel as usize).collect();
        failed.sort_unstable();
        failed
    }

    /// Sets its pixels in two images to their least and their greatest colour, over all outcomes.
    pub(crate) fn hull_into(&self, [least, greatest]: &mut [Image; 2]) {
        for allowed in self.iter() {
            let hull = allowed.boxes().fold(allowed.outcomes[0].color, ColorBox::hull);
            least.pixels[allowed.pixel as usize] = hull.low;
            greatest.pixels[allowed.pixel as usize] = hull.high;
        }
    }
}
