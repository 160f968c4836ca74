//! Finds errors too small to leave any one pixel's box, but consistent over an object.

use std::collections::BTreeMap;

use proofmark_raster::{Region, Strip};
use proofmark_scene::{Image, ObjectId, Resources};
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
/// The runs that one thread takes at a time.
const SHARE: usize = 2048;

/// Some of the [`LANES`] pixels from a first one on.
type Run = (u32, u16);

/// The pixels of one object that can show a lean.
#[derive(Default)]
struct Sample {
    runs: Vec<Run>,
    pixels: u64,
    /// The first [`MIN_SHADES`] distinct nominal colours.
    shades: Vec<i32>,
}

impl Sample {
    fn add_shade(&mut self, shade: i32) {
        if self.shades.len() < MIN_SHADES && !self.shades.contains(&shade) {
            self.shades.push(shade);
        }
    }
}

type Samples = BTreeMap<ObjectId, Sample>;

#[simd]
fn gather<S: Simd>(
    simd: S,
    mut samples: Samples,
    subject: &Subject,
    nominal: &Image,
    region: Region,
) -> Samples {
    region.for_each_strip(
        simd,
        #[inline(always)]
        |strip| {
            // A box of no width is black, white or clipped, and says nothing of a lean.
            let (widths, drawn) = (strip.widths(), strip.draws.simd_ge(0));
            let tells = drawn & widths.simd_gt(0) & widths.simd_le(i32::from(TIGHT_LEVELS));
            let colors = Strip::colors(simd, nominal, strip.first);
            let lanes = strip.lanes & !strip.several & lanes_of(tells) & strip.holds(colors);
            for (draw, lanes) in distinct(strip.draws, lanes) {
                let sample = samples.entry(subject.pass.draws[draw as usize].object).or_default();
                sample.runs.push((strip.first as u32, lanes));
                sample.pixels += u64::from(lanes.count_ones());
                if sample.shades.len() < MIN_SHADES {
                    for (shade, _) in distinct(colors, lanes) {
                        sample.add_shade(shade);
                    }
                }
            }
        },
    );
    samples
}

fn merged(mut all: Samples, more: Samples) -> Samples {
    for (object, Sample { runs, pixels, shades }) in more {
        let sample = all.entry(object).or_default();
        sample.runs.extend(runs);
        sample.pixels += pixels;
        shades.into_iter().for_each(|shade| sample.add_shade(shade));
    }
    all
}

/// Each channel's sum over `runs`, of which there are at most [`SHARE`].
#[simd]
fn sum_share<S: Simd>(simd: S, image: &Image, runs: &[Run]) -> [i64; 4] {
    let mut sums = [ints(simd, 0); 4];
    for &(first, lanes) in runs {
        let colors =
            mask(simd, lanes).select(Strip::colors(simd, image, first as usize), ints(simd, 0));
        for (shift, sum) in [0u32, 8, 16, 24].into_iter().zip(&mut sums) {
            *sum += colors >> shift & 255;
        }
    }
    sums.map(|sum| sum.iter().map(|&lane| i64::from(lane)).sum())
}

fn sums(image: &Image, runs: &[Run]) -> [i64; 4] {
    let set = InstructionSet::best();
    runs.par_chunks(SHARE)
        .map(|runs| dispatch!(set, simd => sum_share(simd, image, runs)))
        .reduce(|| [0; 4], |a, b| std::array::from_fn(|channel| a[channel] + b[channel]))
}

/// The objects that are large and varied enough to show a bias, each with its nominal sums.
pub struct Gauge(Vec<(ObjectId, Sample, [i64; 4])>);

impl Gauge {
    pub fn new(subject: &Subject, nominal: &Image) -> Self {
        let set = InstructionSet::best();
        let samples = (subject.envelope.regions())
            .filter(|region| !region.is_blank())
            .fold(Samples::new, |samples, region| {
                dispatch!(set, simd => gather(simd, samples, subject, nominal, region))
            })
            .reduce(Samples::new, merged);
        let objects = samples
            .into_par_iter()
            .filter(|(_, sample)| sample.pixels >= MIN_PIXELS && sample.shades.len() == MIN_SHADES)
            .map(|(object, sample)| {
                let expected = sums(nominal, &sample.runs);
                (object, sample, expected)
            });
        Self(objects.collect())
    }

    /// The biased objects of an image with no failed pixel, the most biased first.
    pub fn find(&self, resources: &Resources, actual: &Image) -> Vec<Bias> {
        let size = |levels: [f64; 4]| levels.iter().fold(0.0, |size, level| level.abs().max(size));
        let biases =
            self.0.par_iter().filter_map(|&(object, Sample { ref runs, pixels, .. }, expected)| {
                let drawn = sums(actual, runs);
                let levels =
                    std::array::from_fn(|c| (drawn[c] - expected[c]) as f64 / pixels as f64);
                (size(levels) >= MIN_LEVELS).then(|| Bias {
                    object: resources[object].clone(),
                    levels,
                    pixels,
                })
            });
        let mut biases: Vec<_> = biases.collect();
        biases.sort_by(|a, b| size(b.levels).total_cmp(&size(a.levels)));
        biases
    }
}
