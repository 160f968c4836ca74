//! Looks at doubtful pixels together. A few scattered ones are the price of rounding, but a patch, a
//! line or an object of them could hide a fault.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::Gap;
use crate::classify::{Classes, Classifier, Doubted, MAX_UNCHECKED_SHARE};
use crate::subject::Subject;

/// So many unchecked pixels that touch, if only by their corners, are a patch or a line.
const PATCH_PIXELS: usize = 16;
/// An object of at least so many pixels is unchecked if over half of them are.
const OBJECT_PIXELS: u64 = 8;
/// An open decision explains an edge, which fills at most half of the square that reaches so many
/// pixels from any point of it.
const EDGE_REACH: u32 = 2;
/// Loosely confirmed pixels are averaged over squares of two by two cells with this side.
const CELL: u32 = 8;
/// Rounding may move a whole region of one shade by one level, and no further.
const MAX_BIAS_LEVELS: i64 = 1;

/// Moves into `classes.unchecked` each region that only an open decision explains, and each in which
/// the loosely confirmed pixels lean one way.
pub fn demote(classifier: &Classifier, classes: &mut Classes) {
    let &Classifier { subject, actual, .. } = classifier;
    let Classes { edges, open, unchecked, drawn_pixels, .. } = classes;
    if !edges.is_empty() || !open.is_empty() {
        let mut is_doubted = vec![false; actual.pixels.len()];
        for &(pixel, _) in edges.iter().chain(&*open).chain(&*unchecked) {
            is_doubted[pixel as usize] = true;
        }
        let is_in_region = |&mut (pixel, _): &mut Doubted| {
            let around = || subject.around(pixel, EDGE_REACH);
            2 * around().filter(|&pixel| is_doubted[pixel as usize]).count() > around().count()
        };
        unchecked
            .extend(edges.extract_if(.., is_in_region).chain(open.extract_if(.., is_in_region)));
    }
    // Away from edges, few pixels meet a threshold by chance.
    if open.len() as f64 > MAX_UNCHECKED_SHARE * *drawn_pixels as f64 {
        unchecked.append(open);
    }
    let biased = biased_cells(classifier, &classes.loose);
    let is_biased =
        |(pixel, _): &mut Doubted| biased.contains(&subject.place(*pixel).map(|at| at / CELL));
    if !biased.is_empty() {
        classes.unchecked.extend(classes.loose.extract_if(.., is_biased));
    }
}

/// The cells of each square whose mean the `loose` pixels move too far from the nominal image's.
fn biased_cells(classifier: &Classifier, loose: &[Doubted]) -> HashSet<[u32; 2]> {
    let &Classifier { subject, actual, expected, .. } = classifier;
    let mut cells = HashMap::<[u32; 2], [i64; 4]>::new();
    for &(pixel, _) in loose {
        let sums = cells.entry(subject.place(pixel).map(|at| at / CELL)).or_default();
        let (color, nominal) = (actual.pixels[pixel as usize], expected.pixels[pixel as usize]);
        (0..4).for_each(|c| sums[c] += i64::from(color[c]) - i64::from(nominal[c]));
    }
    // A square at the image's edge is moved inside.
    let [columns, rows] = [actual.size.width, actual.size.height].map(|side| side.div_ceil(CELL));
    let square = |[x, y]: [u32; 2]| {
        let [x, y] = [x.min(columns.saturating_sub(2)), y.min(rows.saturating_sub(2))];
        [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]]
    };
    let is_biased = |square: &[[u32; 2]; 4]| {
        let side = |axis: usize, whole: u32| (whole - CELL * square[0][axis]).min(2 * CELL);
        let pixels = i64::from(side(0, actual.size.width) * side(1, actual.size.height));
        let sum = |c: usize| {
            square.iter().flat_map(|cell| cells.get(cell)).map(|sums| sums[c]).sum::<i64>()
        };
        (0..4).any(|channel| sum(channel).abs() > MAX_BIAS_LEVELS * pixels)
    };
    let corners = cells.keys().flat_map(|&[x, y]| {
        [[0, 0], [1, 0], [0, 1], [1, 1]]
            .map(|[left, up]| [x.saturating_sub(left), y.saturating_sub(up)])
    });
    corners.map(square).filter(is_biased).flatten().collect()
}

/// What keeps an image with no wrong pixel from passing, if anything does, and the unchecked pixels
/// that make it up.
pub fn gap(subject: &Subject, classes: &Classes) -> Option<(Gap, Vec<Doubted>)> {
    let Classes { unchecked, unbounded, drawn_pixels, .. } = classes;
    let count = (unchecked.len() + unbounded.len()) as f64;
    if count > MAX_UNCHECKED_SHARE * *drawn_pixels as f64 || !unbounded.is_empty() {
        let pixels = unchecked.iter().map(|(pixel, _)| pixel).chain(unbounded);
        return Some((Gap::Share { bounds: subject.bounds(pixels.copied()) }, unchecked.clone()));
    }
    let patch = largest_patch(subject, unchecked);
    if patch.len() >= PATCH_PIXELS {
        let bounds = subject.bounds(patch.iter().map(|&(pixel, _)| pixel));
        return Some((Gap::Patch { pixels: patch.len() as u64, bounds }, patch));
    }
    let mut by_object = BTreeMap::<_, Vec<Doubted>>::new();
    for &doubted in unchecked.iter().filter(|(pixel, _)| subject.is_drawn(*pixel as usize)) {
        by_object.entry(subject.object(doubted.0 as usize)).or_default().push(doubted);
    }
    by_object.into_iter().find_map(|(object, pixels)| {
        let all = *subject.objects.get(&object?)?;
        (all >= OBJECT_PIXELS && 2 * pixels.len() as u64 > all).then(|| {
            (Gap::Object { name: subject.object_name(pixels[0].0 as usize).into() }, pixels)
        })
    })
}

fn largest_patch(subject: &Subject, unchecked: &[Doubted]) -> Vec<Doubted> {
    let (mut rest, mut largest) = (BTreeMap::from_iter(unchecked.iter().copied()), Vec::new());
    while let Some(first) = rest.pop_first() {
        let (mut patch, mut next) = (vec![first], 0);
        while let Some(&(pixel, _)) = patch.get(next) {
            let touching = subject.around(pixel, 1);
            patch.extend(touching.filter_map(|pixel| rest.remove_entry(&pixel)));
            next += 1;
        }
        if patch.len() > largest.len() {
            largest = patch;
        }
    }
    largest
}
