//! Looks at doubtful pixels together. A few scattered ones are the price of rounding, but a patch, a
//! line or an object of them could hide a fault.

use std::collections::{BTreeMap, HashMap, HashSet};

use proofmark_raster::{Construct, Reason};
use proofmark_scene::ObjectId;

use crate::Gap;
use crate::classify::{Classes, Classifier, Doubted, MAX_UNCHECKED_SHARE};
use crate::classify::{NEAR_LEVELS, contrast};
use crate::nominal::NominalPass;

/// So many unchecked pixels that touch, if only by their corners, are a patch or a line.
const PATCH_PIXELS: usize = 16;
/// In noise, some pixels of a patch or a line match by chance, and the rest do not touch. So many in
/// a square that reaches so far from one of them are a patch too.
const CLUSTER: (usize, u32) = (24, 8);
/// So are so many in a straight run of so many pixels.
const RUN: (usize, i32) = (20, 64);
/// A picture of specks on a plain ground is unchecked if over one in so many of the specks are.
const DETAIL_SHARE: usize = 4;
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
    let Classes { edges, unchecked, drawn_pixels, .. } = classes;
    // Any number of samples may lie on the edges of triangles or of texels. Other ties are rare, and
    // here may be as many as the pixels of a line across and one down.
    let is_tie = |(_, (_, blame)): &Doubted| {
        let cause = (blame.reason(), blame.construct());
        !matches!(cause, (Reason::Edge, _) | (Reason::Decision, Construct::TextureSample))
    };
    let most = f64::from(actual.size.width + actual.size.height);
    if edges.iter().filter(|one| is_tie(one)).count() as f64
        > most.max(MAX_UNCHECKED_SHARE * *drawn_pixels as f64)
    {
        unchecked.extend(edges.extract_if(.., |one| is_tie(one)));
    }
    if !edges.is_empty() {
        let is_doubted = marked(subject, edges.iter().chain(&*unchecked));
        let is_in_region = |&mut (pixel, _): &mut Doubted| {
            let around = || subject.around(pixel, EDGE_REACH);
            2 * around().filter(|&pixel| is_doubted[pixel as usize]).count() > around().count()
        };
        unchecked.extend(edges.extract_if(.., is_in_region));
        let lost: Vec<_> = mostly_doubted(subject, edges.iter().chain(&*unchecked)).collect();
        unchecked.extend(
            edges.extract_if(.., |(pixel, _)| lost.contains(&subject.object(*pixel as usize))),
        );
    }
    let biased = biased_cells(classifier, &classes.loose);
    let is_biased =
        |(pixel, _): &mut Doubted| biased.contains(&subject.place(*pixel).map(|at| at / CELL));
    if !biased.is_empty() {
        classes.unchecked.extend(classes.loose.extract_if(.., is_biased));
    }
}

/// For each pixel of the image, whether it is among `pixels`.
fn marked<'p>(subject: &NominalPass, pixels: impl Iterator<Item = &'p Doubted>) -> Vec<bool> {
    let mut is_marked = vec![false; subject.nominal().pixels.len()];
    pixels.for_each(|&(pixel, _)| is_marked[pixel as usize] = true);
    is_marked
}

/// The objects that have most of their pixels among `pixels`.
fn mostly_doubted<'p>(
    subject: &NominalPass,
    pixels: impl Iterator<Item = &'p Doubted>,
) -> impl Iterator<Item = Option<ObjectId>> {
    let mut counts = BTreeMap::<_, u64>::new();
    for pixel in pixels.map(|&(pixel, _)| pixel as usize).filter(|&pixel| subject.is_drawn(pixel)) {
        *counts.entry(subject.object(pixel)).or_default() += 1;
    }
    counts.into_iter().filter_map(|(object, count)| {
        let all = *subject.objects.get(&object?)?;
        (all >= OBJECT_PIXELS && 2 * count > all).then_some(object)
    })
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
pub fn gap(subject: &NominalPass, classes: &Classes) -> Option<(Gap, Vec<Doubted>)> {
    let Classes { unchecked, unbounded, drawn_pixels, .. } = classes;
    let count = (unchecked.len() + unbounded.len()) as f64;
    if count > MAX_UNCHECKED_SHARE * *drawn_pixels as f64 || !unbounded.is_empty() {
        let pixels = unchecked.iter().map(|(pixel, _)| pixel).chain(unbounded);
        let (share, bounds) =
            (count / count.max(*drawn_pixels as f64), subject.bounds(pixels.copied()));
        return Some((Gap::Share { share, bounds }, unchecked.clone()));
    }
    let only =
        |keep: &dyn Fn(u32) -> bool| unchecked.iter().copied().filter(|one| keep(one.0)).collect();
    if let Some(object) = mostly_doubted(subject, unchecked.iter()).next() {
        let pixels: Vec<Doubted> = only(&|pixel| subject.object(pixel as usize) == object);
        return Some((
            Gap::Object { name: subject.object_name(pixels[0].0 as usize).into() },
            pixels,
        ));
    }
    if unchecked.len() < PATCH_PIXELS {
        return None;
    }
    let touching =
        Some(largest_patch(subject, unchecked)).filter(|patch| patch.len() >= PATCH_PIXELS);
    let crowded = || {
        let pixels = crowd(subject, unchecked)?;
        Some(only(&|pixel| pixels.contains(&pixel)))
    };
    if let Some(patch) = touching.or_else(crowded) {
        let bounds = subject.bounds(patch.iter().map(|&(pixel, _)| pixel));
        return Some((Gap::Patch { pixels: patch.len() as u64, bounds }, patch));
    }
    let specks: Vec<Doubted> = only(&|pixel| is_detail(subject, pixel as usize));
    let mut details =
        (0..subject.nominal().pixels.len()).filter(|&pixel| is_detail(subject, pixel));
    (specks.len() >= PATCH_PIXELS && details.nth(DETAIL_SHARE * specks.len()).is_none())
        .then_some((Gap::Detail { pixels: specks.len() as u64 }, specks))
}

/// Whether a pixel of the nominal image stands out from the one before it.
fn is_detail(subject: &NominalPass, pixel: usize) -> bool {
    let colors = &subject.nominal().pixels;
    contrast(colors[pixel], colors[pixel.saturating_sub(1)]) > NEAR_LEVELS
}

/// A square or a straight run of pixels in which too many are unchecked, if there is one.
fn crowd(subject: &NominalPass, unchecked: &[Doubted]) -> Option<Vec<u32>> {
    let (is_unchecked, size) = (marked(subject, unchecked.iter()), subject.nominal().size);
    let holds = |least: usize, pixels: &mut dyn Iterator<Item = u32>| {
        Some(pixels.filter(|&pixel| is_unchecked[pixel as usize]).collect::<Vec<_>>())
            .filter(|pixels| pixels.len() >= least)
    };
    unchecked.iter().find_map(|&(pixel, _)| {
        let [x, y] = subject.place(pixel);
        let run = |[across, down]: [i32; 2]| {
            let mut pixels = (0..RUN.1).map_while(|step| {
                let (x, y) =
                    (x.checked_add_signed(across * step)?, y.checked_add_signed(down * step)?);
                (x < size.width && y < size.height).then_some(y * size.width + x)
            });
            holds(RUN.0, &mut pixels)
        };
        holds(CLUSTER.0, &mut subject.around(pixel, CLUSTER.1))
            .or_else(|| [[1, 0], [0, 1], [1, 1], [-1, 1]].into_iter().find_map(run))
    })
}

fn largest_patch(subject: &NominalPass, unchecked: &[Doubted]) -> Vec<Doubted> {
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
