//! Holds images against the envelope, a vector of pixels at a time.

use fearless_simd::u8x64;
use proofmark_scene::Image;
use proofmark_simd::*;
use rayon::prelude::*;

use super::boxes::Patch;
use super::color::Boxes;
use super::fragments::NONE;
use super::{ColorBox, Envelope};
use crate::geometry::{STRIPS_ACROSS, Tile};

/// The widest boxes of [`LANES`] pixels of one row.
pub struct Strip<S: Simd> {
    /// The number of its first pixel.
    pub first: usize,
    low: u8x64<S>,
    high: u8x64<S>,
    /// The [`Origin::draw`](super::Origin::draw) of each, or -1.
    pub draws: Ints<S>,
    /// The lanes that are not past the row's end.
    pub lanes: u16,
    /// The lanes that have other boxes too.
    pub several: u16,
}

impl<S: Simd> Strip<S> {
    /// The pixels of `image` from `first` on, each with red in its lowest byte.
    #[inline(always)]
    pub fn colors(simd: S, image: &Image, first: usize) -> Ints<S> {
        let pixels = &image.pixels[first..];
        let padded = || std::array::from_fn(|lane| pixels.get(lane).copied().unwrap_or_default());
        let pixels: [[u8; 4]; LANES] = pixels.first_chunk().copied().unwrap_or_else(padded);
        Ints::simd_from(simd, bytemuck::cast::<_, [i32; LANES]>(pixels))
    }

    /// The lanes whose colour is inside their box.
    #[inline(always)]
    pub fn holds(&self, colors: Ints<S>) -> u16 {
        let colors = colors.bitcast::<u8x64<S>>();
        zeros(self.low.saturating_sub(colors) | colors.saturating_sub(self.high))
    }

    /// The lanes whose box lies inside `outer`.
    #[inline(always)]
    pub fn lies_within(&self, outer: ColorBox) -> u16 {
        let [low, high] = splat(self.low.simd, outer);
        zeros(low.saturating_sub(self.low) | self.high.saturating_sub(high))
    }

    /// Each one's [`ColorBox::width`].
    #[inline(always)]
    pub fn widths(&self) -> Ints<S> {
        let each = self.high.saturating_sub(self.low).bitcast::<Ints<S>>();
        (each & 255).max(each >> 8 & 255).max((each >> 16 & 255).max(each >> 24 & 255))
    }
}

#[inline(always)]
fn zeros<S: Simd>(colors: u8x64<S>) -> u16 {
    lanes_of(colors.bitcast::<Ints<S>>().simd_eq(0))
}

#[inline(always)]
fn splat<S: Simd>(simd: S, color: ColorBox) -> [u8x64<S>; 2] {
    let Boxes { low, high } = Boxes::splat(simd, color);
    [low.bitcast(), high.bitcast()]
}

/// A square of an envelope, for one thread to go through.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    envelope: &'a Envelope,
    tile: Tile,
    patch: Option<&'a Patch>,
}

impl Region<'_> {
    /// Whether no draw can reach it.
    pub fn is_blank(&self) -> bool {
        self.patch.is_none() && self.envelope.elsewhere.draw == NONE
    }

    /// Shows each of its strips to `visit`, which must be inlined to gain from `simd`.
    #[inline(always)]
    pub fn for_each_strip<S: Simd>(&self, simd: S, mut visit: impl FnMut(Strip<S>)) {
        let ([left, top], [width, height]) =
            (self.tile.origin.map(|at| at as usize), self.tile.sides.map(|side| side as usize));
        let elsewhere = self.envelope.elsewhere;
        let ([low, high], draws) =
            (splat(simd, elsewhere.widest), ints(simd, elsewhere.draw as i32));
        for y in 0..height {
            for column in 0..width.div_ceil(LANES) {
                let first = (top + y) * self.envelope.size.width as usize + left + column * LANES;
                let lanes = !0 >> ((column + 1) * LANES).saturating_sub(width);
                let mut strip = Strip { first, low, high, draws, lanes, several: 0 };
                if let Some(Patch { planes, several, .. }) = self.patch {
                    let index = y * STRIPS_ACROSS + column;
                    strip.low = Ints::simd_from(simd, planes[0].0[index]).bitcast();
                    strip.high = Ints::simd_from(simd, planes[1].0[index]).bitcast();
                    (strip.draws, strip.several) =
                        (planes[2].0[index].simd_into(simd), several[index]);
                }
                visit(strip);
            }
        }
    }

    #[simd]
    fn failed_pixels<S: Simd>(&self, simd: S, image: &Image) -> Vec<usize> {
        let mut outside = Vec::new();
        self.for_each_strip(
            simd,
            #[inline(always)]
            |strip| {
                let lanes = strip.lanes & !strip.holds(Strip::colors(simd, image, strip.first));
                if lanes != 0 {
                    outside.extend(bits(lanes.into()).map(|lane| strip.first + lane));
                }
            },
        );
        outside.retain(|&pixel| self.envelope.allowed(pixel).distance(image.pixels[pixel]) > 0);
        outside
    }
}

impl Envelope {
    /// Regions that together hold every pixel once.
    pub fn regions(&self) -> impl IndexedParallelIterator<Item = Region<'_>> {
        self.patches.par_iter().enumerate().map(|(index, patch)| Region {
            envelope: self,
            tile: Tile::of(self.size, index as u32),
            patch: patch.as_ref(),
        })
    }

    /// The pixels of `image`, which has the envelope's size, that lie in none of their boxes, in order.
    pub fn failed_pixels(&self, image: &Image) -> Vec<usize> {
        let set = InstructionSet::best();
        let failed = |region: Region| dispatch!(set, simd => region.failed_pixels(simd, image));
        let mut failed: Vec<_> = self.regions().flat_map_iter(failed).collect();
        failed.par_sort_unstable();
        failed
    }
}
