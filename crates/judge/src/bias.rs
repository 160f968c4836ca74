//! Finds errors too small to leave any one pixel's box, but consistent over an object.

use proofmark_scene::Image;

use crate::judge::Subject;
use crate::{Bias, TIGHT_LEVELS};

/// Fewer pixels than this may lean one way by chance.
const MIN_PIXELS: u64 = 256;
/// Pixels of one shade share their error, so a lean must show in at least this many.
const MIN_SHADES: usize = 32;
/// Always rounding one way, which is allowed, moves the mean by half a level.
const MIN_LEVELS: f64 = 0.75;

/// The differences from the nominal image over one object.
#[derive(Clone, Default)]
struct Tally {
    pixels: u64,
    sums: [i64; 4],
    /// The first [`MIN_SHADES`] distinct nominal colours.
    shades: Vec<[u8; 4]>,
}

/// The biased objects, the most biased first.
pub fn find(subject: &Subject, actual: &Image, nominal: &Image) -> Vec<Bias> {
    let mut tallies = vec![Tally::default(); subject.resources.objects.len()];
    let colors = actual.pixels.iter().zip(&nominal.pixels);
    for (pixel, (allowed, (&actual, &nominal))) in
        subject.envelope.widest_boxes().zip(colors).enumerate()
    {
        // A box of no width is black, white or clipped, and says nothing of a lean.
        if let Some(origin) = subject.envelope.origin(pixel)
            && (1..=TIGHT_LEVELS).contains(&allowed.width())
            && allowed.distance(actual) == 0
            && allowed.distance(nominal) == 0
        {
            let tally = &mut tallies[subject.pass.draws[origin.draw].object.index()];
            tally.pixels += 1;
            for (channel, sum) in tally.sums.iter_mut().enumerate() {
                *sum += i64::from(actual[channel]) - i64::from(nominal[channel]);
            }
            if tally.shades.len() < MIN_SHADES && !tally.shades.contains(&nominal) {
                tally.shades.push(nominal);
            }
        }
    }
    let size = |bias: &Bias| bias.levels.iter().fold(0.0, |size, level| level.abs().max(size));
    let objects = subject.resources.objects.iter().zip(tallies);
    let mut biases: Vec<_> = objects
        .filter(|(_, tally)| tally.pixels >= MIN_PIXELS && tally.shades.len() == MIN_SHADES)
        .map(|(object, Tally { pixels, sums, .. })| Bias {
            object: object.clone(),
            levels: sums.map(|sum| sum as f64 / pixels as f64),
            pixels,
        })
        .filter(|bias| size(bias) >= MIN_LEVELS)
        .collect();
    biases.sort_by(|a, b| size(b).total_cmp(&size(a)));
    biases
}
