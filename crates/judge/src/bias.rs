//! Finds errors too small to leave any one pixel's box, but consistent over an object.

use proofmark_scene::Image;

use crate::judge::Subject;
use crate::{Bias, TIGHT_LEVELS};

/// Fewer pixels than this may lean one way by chance.
const MIN_PIXELS: u64 = 256;
/// Always rounding one way, which is allowed, moves the mean by half a level.
const MIN_LEVELS: f64 = 0.75;

/// The biased objects, the most biased first.
pub fn find(subject: &Subject, actual: &Image) -> Vec<Bias> {
    let mut sums = vec![(0u64, [0i64; 4]); subject.resources.objects.len()];
    for (pixel, (allowed, &color)) in
        subject.envelope.widest_boxes().zip(&actual.pixels).enumerate()
    {
        // A box of no width is black, white or clipped, and says nothing of a lean.
        if let Some(origin) = subject.envelope.origin(pixel)
            && (1..=TIGHT_LEVELS).contains(&allowed.width())
            && allowed.distance(color) == 0
        {
            let (count, sum) = &mut sums[subject.pass.draws[origin.draw].object.index()];
            *count += 1;
            for (c, sum) in sum.iter_mut().enumerate() {
                *sum += 2 * i64::from(color[c])
                    - i64::from(allowed.low[c])
                    - i64::from(allowed.high[c]);
            }
        }
    }
    let size = |bias: &Bias| bias.levels.iter().fold(0.0, |size, level| level.abs().max(size));
    let objects =
        subject.resources.objects.iter().zip(sums).filter(|(_, (pixels, _))| *pixels >= MIN_PIXELS);
    let biases = objects.map(|(object, (pixels, sums))| Bias {
        object: object.clone(),
        levels: sums.map(|sum| sum as f64 / (2 * pixels) as f64),
        pixels,
    });
    let mut biases: Vec<_> = biases.filter(|bias| size(bias) >= MIN_LEVELS).collect();
    biases.sort_by(|a, b| size(b).total_cmp(&size(a)));
    biases
}
