//! Finds errors too small to leave any one pixel's box, but consistent over an object.

use std::collections::BTreeMap;
use std::ops::Range;

use proofmark_raster::Strip;
use proofmark_scene::{Image, ObjectId};
use proofmark_simd::*;
use rayon::prelude::*;

use crate::judge::Subject;
use crate::{Bias, TIGHT_LEVELS};

/// Fewer pixels than this may lean one way by chance.
const MIN_PIXELS: u64 = 256;
/// Pixels of one shade share their error, so a lean must show in at least this many.
const MIN_SHADES: usize = 32;
/// Always rounding one way, which is allowed, moves the mean by half a level.
const MIN_LEVELS: f64 = 0.75;

/// The differences from the nominal image over one object.
#[derive(Default)]
struct Tally {
    pixels: u64,
    sums: [i64; 4],
    /// The first [`MIN_SHADES`] distinct nominal colours.
    shades: Vec<i32>,
}

impl Tally {
    fn add_shade(&mut self, shade: i32) {
        if self.shades.len() < MIN_SHADES && !self.shades.contains(&shade) {
            self.shades.push(shade);
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, lanes: Mask<S>, actual: Ints<S>, nominal: Ints<S>) {
        self.pixels += u64::from(lanes_of(lanes).count_ones());
        // Sixteen levels add up within half a word, so two channels share one sum.
        let actual = lanes.select(actual, nominal);
        for first in 0..2 {
            let drawn = (actual >> (8 * first) & 0x00ff_00ff).reduce_sum();
            let expected = (nominal >> (8 * first) & 0x00ff_00ff).reduce_sum();
            self.sums[first as usize] += i64::from((drawn & 0xffff) - (expected & 0xffff));
            self.sums[first as usize + 2] += i64::from((drawn >> 16) - (expected >> 16));
        }
        let mut unseen = lanes_of(lanes);
        while unseen != 0 && self.shades.len() < MIN_SHADES {
            let shade = nominal[unseen.trailing_zeros() as usize];
            self.add_shade(shade);
            unseen &= !lanes_of(nominal.simd_eq(shade));
        }
    }
}

type Tallies = BTreeMap<ObjectId, Tally>;

#[simd]
fn tally<S: Simd>(
    simd: S,
    subject: &Subject,
    images: [&Image; 2],
    pixels: Range<usize>,
) -> Tallies {
    let mut tallies = Tallies::new();
    for first in pixels.step_by(LANES) {
        let strip = subject.envelope.strip(simd, first);
        let (actual, nominal) =
            (Strip::colors(simd, images[0], first), Strip::colors(simd, images[1], first));
        // A box of no width is black, white or clipped, and says nothing of a lean.
        let tells = strip.no_wider_than(TIGHT_LEVELS) & !strip.no_wider_than(0);
        let mut left = strip.lanes
            & strip.draws.simd_ge(0)
            & tells
            & strip.holds(actual)
            & strip.holds(nominal);
        while left.any_true() {
            let draw = strip.draws[lanes_of(left).trailing_zeros() as usize];
            let (object, lanes) =
                (subject.pass.draws[draw as usize].object, left & strip.draws.simd_eq(draw));
            tallies.entry(object).or_default().add(lanes, actual, nominal);
            left &= !lanes;
        }
    }
    tallies
}

fn merged(mut all: Tallies, more: Tallies) -> Tallies {
    for (object, Tally { pixels, sums, shades }) in more {
        let tally = all.entry(object).or_default();
        tally.pixels += pixels;
        tally.sums = std::array::from_fn(|channel| tally.sums[channel] + sums[channel]);
        shades.into_iter().for_each(|shade| tally.add_shade(shade));
    }
    all
}

/// The biased objects, the most biased first.
pub fn find(subject: &Subject, actual: &Image, nominal: &Image) -> Vec<Bias> {
    let (set, images) = (InstructionSet::best(), [actual, nominal]);
    let shares = subject
        .envelope
        .shares()
        .map(|pixels| dispatch!(set, simd => tally(simd, subject, images, pixels)));
    let tallies = shares.reduce(Tallies::new, merged);
    let size = |bias: &Bias| bias.levels.iter().fold(0.0, |size, level| level.abs().max(size));
    let mut biases: Vec<_> = tallies
        .into_iter()
        .filter(|(_, tally)| tally.pixels >= MIN_PIXELS && tally.shades.len() == MIN_SHADES)
        .map(|(object, Tally { pixels, sums, .. })| Bias {
            object: subject.resources[object].clone(),
            levels: sums.map(|sum| sum as f64 / pixels as f64),
            pixels,
        })
        .filter(|bias| size(bias) >= MIN_LEVELS)
        .collect();
    biases.sort_by(|a, b| size(b).total_cmp(&size(a)));
    biases
}
