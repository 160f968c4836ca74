//! Says where an image is wrong.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use proofmark_scene::Image;

use crate::judge::Subject;
use crate::{FailedObject, Failure, WorstPixel, cause};

/// How many objects, draws per object and pixels a diagnosis lists.
const LISTED: usize = 8;

/// `without` renders the pass with an object left out.
pub fn failure(
    subject: &Subject,
    actual: &Image,
    nominal: &Image,
    failed: &[usize],
    without: &dyn Fn(&str) -> Option<Image>,
) -> Failure {
    let (envelope, width) = (subject.envelope, actual.size.width as usize);
    let place = |pixel: usize| [(pixel % width) as u32, (pixel / width) as u32];
    let bounds = failed
        .iter()
        .map(|&pixel| place(pixel))
        .fold([u32::MAX, u32::MAX, 0, 0], |[l, t, r, b], [x, y]| {
            [l.min(x), t.min(y), r.max(x), b.max(y)]
        });

    let mut by_object = BTreeMap::<&str, (u64, BTreeSet<usize>)>::new();
    for &pixel in failed {
        let (count, draws) = by_object.entry(subject.object(pixel)).or_default();
        *count += 1;
        draws.extend(
            envelope.origin(pixel).map(|origin| origin.draw).filter(|_| draws.len() < LISTED),
        );
    }
    let object = |(name, (failed_pixels, draws)): (&str, (u64, BTreeSet<usize>))| FailedObject {
        name: name.into(),
        draws: draws.into_iter().collect(),
        failed_pixels,
    };
    let mut objects: Vec<_> = by_object.into_iter().map(object).collect();
    objects.sort_by_key(|object| Reverse(object.failed_pixels));
    objects.truncate(LISTED);

    let miss =
        |&pixel: &usize| (Reverse(envelope.allowed(pixel).distance(actual.pixels[pixel])), pixel);
    let mut misses: Vec<_> = failed.iter().map(miss).collect();
    misses.sort_unstable();
    let worst = |&(Reverse(miss_levels), pixel): &(Reverse<u8>, usize)| {
        let ([x, y], actual) = (place(pixel), actual.pixels[pixel]);
        let mut boxes: Vec<_> = envelope.allowed(pixel).boxes().collect();
        boxes.sort_by_key(|allowed| allowed.distance(actual));
        let allowed = boxes.iter().map(|allowed| [allowed.low, allowed.high]).collect();
        WorstPixel { x, y, object: subject.object(pixel).into(), actual, allowed, miss_levels }
    };
    let cause = cause::find(
        &cause::Evidence { subject, actual, nominal, failed },
        &objects[0].name,
        without,
    );
    Failure {
        bounds,
        worst_pixels: misses.iter().take(LISTED).map(worst).collect(),
        objects,
        cause,
    }
}

/// The failed pixels in red, over the nominal image in pale grey.
pub fn mask(nominal: &Image, failed: &[usize]) -> Image {
    let fade = |&[r, g, b, _]: &[u8; 4]| {
        let grey = 170 + ((u32::from(r) + 2 * u32::from(g) + u32::from(b)) / 12) as u8;
        [grey, grey, grey, 255]
    };
    let mut mask = Image { size: nominal.size, pixels: nominal.pixels.iter().map(fade).collect() };
    failed.iter().for_each(|&pixel| mask.pixels[pixel] = [230, 0, 0, 255]);
    mask
}
