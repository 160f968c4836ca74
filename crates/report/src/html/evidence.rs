//! The cases that did not pass, and those that passed with a warning, with their pixels.

use std::cmp::Reverse;
use std::path::Path;

use itertools::Itertools;
use proofmark_judge::{Findings, Flip, WorstPixel};
use proofmark_results::{Case, Pixels, Run, Verdict};
use proofmark_scene::{Image, Size};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::pictures;
use crate::units::{Names, share};
use crate::{Cell, Tone};

/// The most cases that are described.
const CASES: usize = 100;
/// The most pixels that are read, counting one image of each case.
const PIXELS_READ: u64 = 12_000_000;
/// The most that is shown of an image, around its worst pixel. The first cases have this window,
/// until they add up to its area.
const LARGE_WINDOW: [u32; 2] = [1280, 720];
/// The window of later cases.
const SMALL_WINDOW: [u32; 2] = [384, 216];
/// The most bytes of images.
const BYTES: usize = 3_600_000;

/// What a mask says of a pixel. viewer.js reads these numbers.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Allowed = 0,
    Wrong = 1,
    Unchecked = 2,
}

impl Mark {
    /// A saved mask is grey, but for red where a pixel is wrong and amber where it is unchecked.
    fn of([red, green, ..]: [u8; 4]) -> Self {
        match green {
            _ if red == green => Self::Allowed,
            0 => Self::Wrong,
            _ => Self::Unchecked,
        }
    }
}

#[derive(Serialize)]
pub struct Problems<'a> {
    /// The cases that did not pass.
    failures: Group<'a>,
    /// Those that passed with a warning.
    warnings: Group<'a>,
}

#[derive(Serialize)]
struct Group<'a> {
    cases: Vec<Problem<'a>>,
    /// Those that there is no room for.
    left_out: usize,
}

#[derive(Serialize)]
struct Problem<'a> {
    name: String,
    verdict: Cell,
    diagnosis: &'a str,
    /// The share of drawn pixels that are unchecked, if that was measured.
    unchecked: Option<String>,
    reason: Option<&'a str>,
    reproduce: &'a str,
    /// What validation and the driver said.
    output: Vec<&'a str>,
    /// The saved images and shaders.
    files: Vec<&'a str>,
    findings: Option<Findings>,
    viewer: Option<Viewer>,
}

/// The pixels of a case. A canvas keeps colours exactly only if they are opaque, so alpha travels
/// as a colour.
#[derive(Serialize)]
struct Viewer {
    /// The left, top, width and height of the part that is shown.
    window: [u32; 4],
    /// The pixel that is zoomed in on at first.
    focus: [u32; 2],
    is_whole: bool,
    actual: String,
    /// The reference less the actual image, modulo 256, which is far smaller than the reference.
    difference: String,
    /// The actual alpha as red, the reference's as green, and the [`Mark`] as blue.
    extras: String,
    flip: String,
    flip_mean: f64,
    flip_max: f32,
}

pub fn problems<'a>(run: &'a Run, names: &Names, folder: &Path) -> Problems<'a> {
    let is_shown = |case: &&Case| match case.verdict {
        None | Some(Verdict::Unsupported) => false,
        _ => !case.is_verified() || !case.diagnosis.is_empty(),
    };
    let mut all: Vec<&Case> = run.cases.iter().filter(is_shown).collect();
    all.sort_by_key(|case| (case.is_verified(), Reverse(Tone::from(case.verdict))));

    let mut spent = 0_u64;
    let running_total = |case: &'a Case| {
        let size = case.work.as_ref().filter(|_| case.pixels.is_some()).map(|work| work.size);
        let pixels = size.map_or(0, |[width, height]| u64::from(width) * u64::from(height));
        let large = u64::from(LARGE_WINDOW[0] * LARGE_WINDOW[1]);
        let (has_room, is_large) = (spent < PIXELS_READ, spent <= large - pixels.min(large));
        spent = spent.saturating_add(pixels);
        (case, has_room.then_some(folder), is_large)
    };
    let planned: Vec<_> = all.iter().copied().take(CASES).map(running_total).collect();
    let mut cases: Vec<Problem> = (planned.into_par_iter())
        .map(|(case, folder, is_large)| problem(case, names, folder, is_large))
        .collect();
    let mut bytes = 0;
    for case in &mut cases {
        case.viewer = case.viewer.take().filter(|viewer| bytes + viewer.bytes() <= BYTES);
        bytes += case.viewer.as_ref().map_or(0, Viewer::bytes);
    }
    let failures = all.partition_point(|case| !case.is_verified());
    let warned = cases.split_off(failures.min(cases.len()));
    let group = |cases: Vec<_>, total: usize| Group { left_out: total - cases.len(), cases };
    Problems { failures: group(cases, failures), warnings: group(warned, all.len() - failures) }
}

fn problem<'a>(
    case: &'a Case,
    names: &Names,
    folder: Option<&Path>,
    is_large: bool,
) -> Problem<'a> {
    let pixels = case.pixels.as_ref();
    let findings = pixels.and_then(|pixels| Findings::deserialize(&pixels.findings).ok());
    let worst = findings.iter().flat_map(|it| &it.failure).flat_map(|it| &it.worst_pixels).next();
    let output = case.messages.iter().chain([&case.driver_output]).filter(|text| !text.is_empty());
    Problem {
        name: names.case(case),
        verdict: Cell::new(case.verdict_name(), case.verdict),
        diagnosis: &case.diagnosis,
        unchecked: case.unchecked_share().map(share),
        reason: case.expected.as_ref().map(|expected| &*expected.reason),
        reproduce: &case.reproduce,
        output: output.map(String::as_str).collect(),
        files: case.files().map(String::as_str).collect(),
        viewer: pixels.zip(folder).and_then(|(it, folder)| viewer(it, folder, worst, is_large)),
        findings,
    }
}

fn viewer(
    pixels: &Pixels,
    folder: &Path,
    worst: Option<&WorstPixel>,
    is_large: bool,
) -> Option<Viewer> {
    let load = |name: &Option<String>| pictures::decode(&pictures::read(folder, name.as_ref()?)?);
    let (actual, reference) = (load(&pixels.images.actual)?, load(&pixels.images.reference)?);
    let mask = load(&pixels.images.mask);
    // Without its mask, an image would be shown as having no wrong or unchecked pixel.
    let is_clean = pixels.failed_pixels == 0 && pixels.unchecked_share.is_none_or(|it| it == 0.0);
    let mask_fits = mask.as_ref().map_or(is_clean, |it| it.size == actual.size);
    if reference.size != actual.size || !mask_fits {
        return None;
    }
    let Size { width, height } = actual.size;
    let worst = worst.map(|pixel| [pixel.x, pixel.y]);
    let [x, y] = worst.or_else(|| marked_pixel(mask.as_ref()?)).unwrap_or([width / 2, height / 2]);
    let around_worst = |[columns, rows]: [u32; 2]| {
        let (columns, rows) = (columns.min(width), rows.min(height));
        let left = x.saturating_sub(columns / 2).min(width - columns);
        let top = y.saturating_sub(rows / 2).min(height - rows);
        Viewer::new([left, top, columns, rows], [x, y], &actual, &reference, mask.as_ref())
    };
    let large = is_large.then(|| around_worst(LARGE_WINDOW)).flatten();
    large.filter(|large| large.bytes() <= BYTES).or_else(|| around_worst(SMALL_WINDOW))
}

/// The middle one of the pixels that `mask` marks, in reading order.
fn marked_pixel(mask: &Image) -> Option<[u32; 2]> {
    let marked = || mask.pixels.iter().positions(|&pixel| Mark::of(pixel) != Mark::Allowed);
    let position = marked().nth(marked().count() / 2)? as u32;
    Some([position % mask.size.width, position / mask.size.width])
}

impl Viewer {
    fn new(
        window: [u32; 4],
        focus: [u32; 2],
        actual: &Image,
        reference: &Image,
        mask: Option<&Image>,
    ) -> Option<Self> {
        let whole_size = actual.size;
        let (actual, reference) = (crop(actual, window), crop(reference, window));
        let (size, mask) = (actual.size, mask.map(|mask| crop(mask, window)));
        let flip = Flip::between(&reference, &actual)?;
        let pairs = || actual.pixels.iter().zip(&reference.pixels);
        let opaque = |image: &Image| {
            pictures::lossless(size, image.pixels.iter().map(|&[r, g, b, _]| [r, g, b]))
        };
        let difference = pairs().map(|(actual, reference)| {
            std::array::from_fn(|channel| reference[channel].wrapping_sub(actual[channel]))
        });
        let extras = pairs().enumerate().map(|(position, (actual, reference))| {
            let mark = mask.as_ref().map_or(Mark::Allowed, |mask| Mark::of(mask.pixels[position]));
            [actual[3], reference[3], mark as u8]
        });
        Some(Self {
            window,
            focus,
            is_whole: size == whole_size,
            actual: opaque(&actual),
            difference: pictures::lossless(size, difference),
            extras: pictures::lossless(size, extras),
            flip: opaque(&flip.map()),
            flip_mean: flip.mean(),
            flip_max: flip.max(),
        })
    }

    fn bytes(&self) -> usize {
        self.actual.len() + self.difference.len() + self.extras.len() + self.flip.len()
    }
}

fn crop(image: &Image, [left, top, width, height]: [u32; 4]) -> Image {
    let rows = image.pixels.chunks(image.size.width as usize).skip(top as usize);
    let pixels = rows.take(height as usize).flat_map(|row| &row[left as usize..][..width as usize]);
    Image { size: Size::new(width, height), pixels: pixels.copied().collect() }
}
