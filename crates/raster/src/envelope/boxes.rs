//! The envelope as its users see it.

use bytemuck::{Pod, Zeroable};
use proofmark_scene::{Image, Size};
use rayon::prelude::*;

use super::fragments::NONE;
use crate::geometry::{BLOCKS, TILE, Tile, TilePlane};

/// The colours from `low` to `high` in every channel, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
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

    /// `high` less `low` in the widest channel.
    #[inline]
    pub fn width(self) -> u8 {
        (0..4).map(|c| self.high[c].saturating_sub(self.low[c])).fold(0, u8::max)
    }

    /// Whether every colour of `other` is inside.
    pub fn encloses(self, other: Self) -> bool {
        self.distance(other.low) == 0 && self.distance(other.high) == 0
    }

    /// The smallest box around both.
    pub fn hull(self, other: Self) -> Self {
        Self {
            low: std::array::from_fn(|c| self.low[c].min(other.low[c])),
            high: std::array::from_fn(|c| self.high[c].max(other.high[c])),
        }
    }
}

/// Where a pixel's colour comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin {
    /// The position in the pass of a draw that may colour it last.
    pub draw: usize,
    /// The line of that draw's shader at which the colour lost its precision, if it did.
    pub imprecise_line: Option<u32>,
}

/// What one pixel may be.
#[derive(Clone, Copy, Debug)]
pub struct Allowed<'a> {
    first: ColorBox,
    others: &'a [(usize, ColorBox)],
}

impl Allowed<'_> {
    /// One box for each outcome. There is at least one.
    pub fn boxes(&self) -> impl Iterator<Item = ColorBox> {
        std::iter::once(self.first).chain(self.others.iter().map(|&(_, other)| other))
    }

    /// By how many levels `color` misses the nearest box; 0 if it is allowed.
    pub fn distance(&self, color: [u8; 4]) -> u8 {
        self.boxes().map(|allowed| allowed.distance(color)).fold(u8::MAX, u8::min)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pixel {
    /// Its widest box.
    pub widest: ColorBox,
    pub draw: u32,
    pub blame: u32,
}

/// The pixels of one tile, row by row. A pixel's *place* is its position among them.
pub(super) struct Patch {
    /// The least and the greatest colour of each one's widest box, and its draw.
    pub planes: Box<[TilePlane; 3]>,
    /// Only where a pixel has any.
    pub blames: Option<Box<TilePlane>>,
    /// The remaining boxes, sorted by place; and for each strip, the lanes that have any.
    pub others: Vec<(usize, ColorBox)>,
    pub several: Box<[u16; BLOCKS]>,
}

/// For each pixel of a pass, the colours that a correct driver may give it. Pixels are numbered
/// row by row from the top.
pub struct Envelope {
    pub(super) size: Size,
    /// One for each tile, unless all its pixels are as `elsewhere`.
    pub(super) patches: Vec<Option<Patch>>,
    pub(super) elsewhere: Pixel,
    pub(super) clear: ColorBox,
}

impl Envelope {
    /// The size of the pass's target.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What the clear colour may be stored as.
    pub fn clear(&self) -> ColorBox {
        self.clear
    }

    /// Each pixel's widest box. A colour inside it is allowed; for any other, ask
    /// [`Envelope::allowed`]. [`Envelope::regions`] is the faster way through them.
    pub fn widest_boxes(&self) -> impl ExactSizeIterator<Item = ColorBox> {
        (0..self.size.pixels()).map(|pixel| self.pixel(self.locate(pixel)).widest)
    }

    /// A pixel's patch, and its place there.
    #[inline]
    fn locate(&self, pixel: usize) -> (Option<&Patch>, usize) {
        let (width, side) = (self.size.width, TILE as u32);
        let (x, y) = (pixel as u32 % width, pixel as u32 / width);
        let tile = y / side * Tile::counts(self.size)[0] + x / side;
        (self.patches[tile as usize].as_ref(), (y % side * side + x % side) as usize)
    }

    /// The pixel that [`Envelope::locate`] has found.
    #[inline]
    fn pixel(&self, (patch, place): (Option<&Patch>, usize)) -> Pixel {
        let Some(patch) = patch else { return self.elsewhere };
        let read = |plane: &TilePlane| plane.0.as_flattened()[place];
        let [low, high, draw] = patch.planes.each_ref().map(read);
        let blame = patch.blames.as_deref().map_or(0, read) as u32;
        Pixel { widest: ColorBox::from_words([low, high]), draw: draw as u32, blame }
    }

    /// What a pixel may be.
    pub fn allowed(&self, pixel: usize) -> Allowed<'_> {
        let (patch, place) = self.locate(pixel);
        let others = patch.map_or(&[][..], |patch| &patch.others);
        let [start, end] =
            [place, place + 1].map(|at| others.partition_point(|other| other.0 < at));
        Allowed { first: self.pixel((patch, place)).widest, others: &others[start..end] }
    }

    /// The least and the greatest colour of each pixel, over all its boxes.
    pub(crate) fn hull(&self) -> [Image; 2] {
        let hulls = (0..self.size.pixels()).into_par_iter().map(|pixel| {
            let allowed = self.allowed(pixel);
            allowed.boxes().fold(allowed.first, ColorBox::hull)
        });
        let (low, high) = hulls.map(|hull| (hull.low, hull.high)).unzip();
        [low, high].map(|pixels| Image { size: self.size, pixels })
    }

    /// Where a pixel's colour comes from; `None` if it can only keep the clear colour.
    pub fn origin(&self, pixel: usize) -> Option<Origin> {
        let Pixel { draw, blame, .. } = self.pixel(self.locate(pixel));
        (draw != NONE).then_some(Origin {
            draw: draw as usize,
            imprecise_line: (blame != 0).then_some(blame),
        })
    }
}
