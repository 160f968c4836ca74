//! Finds errors too small to leave any one pixel's box, but consistent over an object.

use std::collections::{BTreeMap, HashSet};

use crate::Bias;
use crate::classify::{Classifier, NEAR_LEVELS, contrast};

/// Fewer pixels than this may lean one way by chance.
const MIN_PIXELS: u64 = 256;
/// Pixels of one shade share their error, so a channel must lean in at least this many.
const MIN_SHADES: usize = 32;
/// Always rounding one way, which is allowed, moves the mean by half a level.
const MIN_LEVELS: f64 = 0.75;

/// The biased objects of an image with no wrong pixel, the most biased first. `differing` are its
/// pixels that differ from the nominal image.
pub fn find(classifier: &Classifier, differing: &[u32]) -> Vec<Bias> {
    let &Classifier { subject, actual, expected, .. } = classifier;
    let colors = |pixel: usize| (actual.pixels[pixel], expected.pixels[pixel]);
    // A pixel that is further off has taken another decision, which is no lean.
    let leaning = || {
        differing.iter().map(|&pixel| pixel as usize).filter(|&pixel| {
            let (color, nominal) = colors(pixel);
            contrast(color, nominal) <= NEAR_LEVELS && !subject.is_clear(nominal)
        })
    };
    let mut by_draw = vec![[0i64; 4]; subject.pass.draws.len()];
    for pixel in leaning() {
        if let Some(draw) = subject.survey.draw(pixel) {
            let (color, nominal) = colors(pixel);
            (0..4).for_each(|c| by_draw[draw][c] += i64::from(color[c]) - i64::from(nominal[c]));
        }
    }
    let mut by_object = BTreeMap::<_, [i64; 4]>::new();
    for (draw, sums) in subject.pass.draws.iter().zip(by_draw).filter(|(_, sums)| *sums != [0; 4]) {
        let total = by_object.entry(draw.object).or_default();
        (0..4).for_each(|channel| total[channel] += sums[channel]);
    }

    let size = |levels: [f64; 4]| levels.iter().fold(0.0, |size, level| level.abs().max(size));
    let biases = by_object.into_iter().filter_map(|(object, sums)| {
        let pixels = *subject.objects.get(&object)?;
        let levels = sums.map(|sum| sum as f64 / pixels as f64);
        let is_varied = |channel: usize| {
            let mut shades = HashSet::new();
            let own = leaning().filter(|&pixel| subject.object(pixel) == Some(object));
            own.filter(|&pixel| shades.insert(colors(pixel).1[channel]))
                .nth(MIN_SHADES - 1)
                .is_some()
        };
        (pixels >= MIN_PIXELS && (0..4).any(|c| levels[c].abs() >= MIN_LEVELS && is_varied(c)))
            .then(|| Bias { object: subject.resources[object].clone(), levels, pixels })
    });
    let mut biases: Vec<_> = biases.collect();
    biases.sort_by(|a, b| size(b.levels).total_cmp(&size(a.levels)));
    biases
}
