//! Says where an image is wrong.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use proofmark_scene::Image;

use crate::cause::{self, Symptoms};
use crate::classify::{Classes, Wrong};
use crate::evidence::Evidence;
use crate::nominal::NominalPass;
use crate::{FailedObject, Failure, WorstPixel};

/// How many objects, draws per object and pixels a diagnosis lists.
const LISTED: usize = 8;
const WRONG_COLOR: [u8; 4] = [230, 0, 0, 255];
const UNCHECKED_COLOR: [u8; 4] = [255, 170, 0, 255];

/// The wrong pixels that a diagnosis lists, the worst first.
pub fn worst(wrong: &[Wrong]) -> impl Iterator<Item = &Wrong> {
    wrong.iter().k_smallest_by_key(LISTED, |wrong| (Reverse(wrong.miss_levels), wrong.pixel))
}

/// `without` renders the pass with an object left out.
pub fn failure(
    subject: &NominalPass,
    actual: &Image,
    evidence: &Evidence,
    without: &dyn Fn(&str) -> Option<Image>,
) -> Failure {
    let wrong = &evidence.classes.wrong;
    let mut by_draw = BTreeMap::<Option<usize>, (u64, usize)>::new();
    for pixel in wrong.iter().map(|wrong| wrong.pixel as usize) {
        by_draw.entry(subject.survey.draw(pixel)).or_insert((0, pixel)).0 += 1;
    }
    let mut by_object = BTreeMap::<&str, (u64, BTreeSet<usize>)>::new();
    for (draw, (pixels, first)) in by_draw {
        let (count, draws) = by_object.entry(subject.object_name(first)).or_default();
        *count += pixels;
        draws.extend(draw.filter(|_| draws.len() < LISTED));
    }
    let object = |(name, (failed_pixels, draws)): (&str, (u64, BTreeSet<usize>))| FailedObject {
        name: name.into(),
        draws: draws.into_iter().collect(),
        failed_pixels,
    };
    let mut objects: Vec<_> = by_object.into_iter().map(object).collect();
    objects.sort_by_key(|object| Reverse(object.failed_pixels));
    objects.truncate(LISTED);

    let describe = |&Wrong { pixel, miss_levels, .. }: &Wrong| {
        let ([x, y], actual) = (subject.place(pixel), actual.pixels[pixel as usize]);
        let boxes = evidence.worst.allowed(pixel).into_iter().flat_map(|allowed| allowed.outcomes);
        let boxes = boxes.map(|outcome| outcome.color).sorted_by_key(|one| one.distance(actual));
        let allowed = boxes.map(|one| [one.low, one.high]).unique().collect();
        let object = subject.object_name(pixel as usize).into();
        WorstPixel { x, y, object, actual, allowed, miss_levels }
    };
    let symptoms = Symptoms { subject, actual, classes: &evidence.classes };
    Failure {
        bounds: subject.bounds(wrong.iter().map(|wrong| wrong.pixel)),
        worst_pixels: worst(wrong).map(describe).collect(),
        cause: cause::find(&symptoms, &objects[0].name, without),
        objects,
    }
}

/// The wrong pixels in red and the unchecked ones in amber, over the nominal image in pale grey.
/// `None` if there are neither.
pub fn mask(nominal: &Image, classes: &Classes) -> Option<Image> {
    let unchecked = classes.unchecked.iter().map(|(pixel, _)| pixel).chain(&classes.unbounded);
    let mut marks = (unchecked.map(|&pixel| (pixel, UNCHECKED_COLOR)))
        .chain(classes.wrong.iter().map(|wrong| (wrong.pixel, WRONG_COLOR)))
        .peekable();
    marks.peek()?;
    let fade = |&[r, g, b, _]: &[u8; 4]| {
        let grey = 170 + ((u32::from(r) + 2 * u32::from(g) + u32::from(b)) / 12) as u8;
        [grey, grey, grey, 255]
    };
    let mut mask = Image { size: nominal.size, pixels: nominal.pixels.iter().map(fade).collect() };
    marks.for_each(|(pixel, color)| mask.pixels[pixel as usize] = color);
    Some(mask)
}
