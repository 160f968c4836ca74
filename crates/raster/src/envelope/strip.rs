//! Holds images against the envelope, a vector of pixels at a time.

use std::ops::Range;

use fearless_simd::u8x64;
use proofmark_scene::Image;
use proofmark_simd::*;
use rayon::prelude::*;

use super::Envelope;

/// The pixels that one thread takes at a time: a whole number of strips.
const SHARE: usize = 1 << 16;

/// The widest boxes of [`LANES`] consecutive pixels.
pub struct Strip<S: Simd> {
    low: u8x64<S>,
    high: u8x64<S>,
    /// The [`Origin::draw`](super::Origin::draw) of each, or -1.
    pub draws: Ints<S>,
    /// The lanes that are not past the image's end.
    pub lanes: Mask<S>,
}

impl<S: Simd> Strip<S> {
    /// The pixels of `image` from `first` on, each with red in its lowest byte.
    #[inline(always)]
    pub fn colors(simd: S, image: &Image, first: usize) -> Ints<S> {
        Ints::simd_from(simd, bytemuck::cast::<_, [i32; LANES]>(padded(&image.pixels[first..])))
    }

    /// The lanes whose colour is inside their box.
    #[inline(always)]
    pub fn holds(&self, colors: Ints<S>) -> Mask<S> {
        let colors = colors.bitcast::<u8x64<S>>();
        (self.low.saturating_sub(colors) | colors.saturating_sub(self.high))
            .bitcast::<Ints<S>>()
            .simd_eq(0)
    }

    /// The lanes whose box is at most `levels` wide.
    #[inline(always)]
    pub fn no_wider_than(&self, levels: u8) -> Mask<S> {
        self.high.saturating_sub(self.low).saturating_sub(levels).bitcast::<Ints<S>>().simd_eq(0)
    }
}

/// The first [`LANES`] of `items`, with zeros for any that are missing.
#[inline(always)]
fn padded<T: bytemuck::Pod>(items: &[T]) -> [T; LANES] {
    items.first_chunk().copied().unwrap_or_else(|| {
        std::array::from_fn(|index| items.get(index).copied().unwrap_or_else(T::zeroed))
    })
}

impl Envelope {
    /// The pixels from `first` on.
    #[inline(always)]
    pub fn strip<S: Simd>(&self, simd: S, first: usize) -> Strip<S> {
        let pixels = &self.pixels[first..];
        let [a, b, c, d]: [[i32; LANES]; 4] = bytemuck::cast(padded(pixels));
        let (first_half, second_half) =
            (Ints::simd_from(simd, a).deinterleave(b), Ints::simd_from(simd, c).deinterleave(d));
        let ((low, draws), high) =
            (first_half.0.deinterleave(second_half.0), first_half.1.unzip_low(second_half.1));
        let lanes = mask(simd, !0 >> LANES.saturating_sub(pixels.len()));
        Strip { low: low.bitcast(), high: high.bitcast(), draws, lanes }
    }

    /// The image's pixels, in shares for threads. Each starts at a multiple of [`LANES`].
    pub fn shares(&self) -> impl IndexedParallelIterator<Item = Range<usize>> {
        let end = self.pixels.len();
        (0..end).into_par_iter().step_by(SHARE).map(move |start| start..end.min(start + SHARE))
    }

    /// The pixels of `image`, which has the envelope's size, that lie in none of their boxes.
    pub fn failed_pixels(&self, image: &Image) -> Vec<usize> {
        let set = InstructionSet::best();
        self.shares()
            .flat_map_iter(|share| dispatch!(set, simd => self.failed_among(simd, image, share)))
            .collect()
    }

    #[simd]
    fn failed_among<S: Simd>(&self, simd: S, image: &Image, pixels: Range<usize>) -> Vec<usize> {
        let mut failed = Vec::new();
        for first in pixels.step_by(LANES) {
            let strip = self.strip(simd, first);
            let outside = lanes_of(strip.lanes & !strip.holds(Strip::colors(simd, image, first)));
            for pixel in bits(outside.into()).map(|lane| first + lane) {
                if self.allowed(pixel).distance(image.pixels[pixel]) > 0 {
                    failed.push(pixel);
                }
            }
        }
        failed
    }
}
