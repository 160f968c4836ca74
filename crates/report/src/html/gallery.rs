//! The grid of thumbnails, and how the backends' images differ from each other.

use std::cmp::Reverse;
use std::path::Path;

use itertools::Itertools;
use proofmark_results::{Case, Standing};
use proofmark_scene::Image;
use rayon::prelude::*;
use serde::Serialize;

use super::layout::{Layout, Row};
use super::pictures;
use crate::units::number;
use crate::{Cell, Tone, unchecked};

/// The most cells of the grid.
const CELLS: usize = 900;
/// The most pixels that are read for it: five scenes on six backends at 1080p.
const PIXELS: u64 = 64_000_000;
/// A pixel of a thumbnail counts for this many that are read, which bounds the size of the page.
const THUMBNAIL_WEIGHT: u64 = 12;
/// With more columns than this, there are too many pairs to compare or to read.
const MATRIX_COLUMNS: usize = 16;

#[derive(Serialize)]
pub struct Gallery {
    rows: Vec<Strip>,
    /// The rows that there is no room for.
    left_out: usize,
    /// Whether a case names an image that is not shown.
    lacks_images: bool,
}

/// One workload on every backend.
#[derive(Serialize)]
struct Strip {
    name: String,
    tiles: Vec<Option<Tile>>,
    /// For each pair of columns. Empty unless some image differs from another.
    matrix: Vec<Vec<Option<Difference>>>,
    /// Whether there are several images, and all are the same.
    is_identical: bool,
}

#[derive(Serialize)]
struct Tile {
    verdict: Cell,
    unchecked: Option<String>,
    frame_ms: Option<String>,
    is_fastest: bool,
    thumbnail: Option<String>,
    /// The saved image.
    file: Option<String>,
    /// The saved mask of its unchecked pixels.
    mask: Option<String>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Difference {
    pixels: usize,
    percent: f64,
    /// The largest, in any channel.
    levels: u8,
}

pub fn gallery(layout: &Layout, folder: &Path) -> Gallery {
    let mut rows: Vec<&Row> = layout.rows.iter().collect();
    let room = (CELLS / layout.columns.len().max(1)).max(1);
    if rows.len() > room {
        let tones = |row: &Row| cases(row).map(|case| Tone::from(case.verdict)).max();
        rows.sort_by_cached_key(|row| Reverse(tones(row)));
    }
    let mut spent = 0;
    let with_images = |row| {
        let cost: u64 = cases(row).map(cost).sum();
        let has_room = spent + cost <= PIXELS;
        spent += if has_room { cost } else { 0 };
        (row, has_room.then_some(folder))
    };
    let shown: Vec<_> = rows.iter().copied().take(room).map(with_images).collect();
    let left_out = rows.len() - shown.len();
    let rows: Vec<Strip> = shown.into_par_iter().map(|(row, folder)| strip(row, folder)).collect();
    let mut tiles = rows.iter().flat_map(|row| &row.tiles).flatten();
    let lacks_images = tiles.any(|tile| tile.file.is_some() && tile.thumbnail.is_none());
    Gallery { rows, left_out, lacks_images }
}

fn cases<'a>(row: &Row<'a>) -> impl Iterator<Item = &'a Case> {
    row.cells.iter().flatten().map(|standing| standing.case)
}

fn file(case: &Case) -> Option<&String> {
    case.pixels.as_ref()?.images.actual.as_ref()
}

/// A name from a stored run becomes a link only if it is that of a file in the run's folder.
fn saved_mask(case: &Case, folder: &Path) -> Option<String> {
    let name = case.pixels.as_ref()?.images.mask.clone();
    name.filter(|name| proofmark_results::is_saved(folder, name))
}

/// What showing the image of `case` takes, in pixels read.
fn cost(case: &Case) -> u64 {
    let [width, height] = case.work.as_ref().map_or([0; 2], |work| work.size).map(u64::from);
    let thumbnail = (width * height).min(320 * 180);
    file(case).map_or(0, |_| (width * height).max(thumbnail * THUMBNAIL_WEIGHT).min(PIXELS + 1))
}

fn strip(row: &Row, folder: Option<&Path>) -> Strip {
    let read = |cell: &Option<&Standing>| pictures::read(folder?, file(cell.as_ref()?.case)?);
    let files: Vec<Option<Vec<u8>>> = row.cells.iter().map(read).collect();
    // Backends on one driver often draw the very same image, which is then decoded once.
    let first_of: Vec<usize> =
        files.iter().map(|own| files.iter().take_while(|&other| other != own).count()).collect();
    let decode = |(column, file): (usize, &Option<Vec<u8>>)| {
        let image = pictures::decode(file.as_ref().filter(|_| first_of[column] == column)?)?;
        Some((pictures::thumbnail(&image), image))
    };
    let decoded: Vec<Option<(String, Image)>> = files.par_iter().enumerate().map(decode).collect();

    let tile = |(cell, &first): (&Option<&Standing>, &usize)| {
        let Standing { case, figures, ratio_to_fastest, is_clear, .. } = cell.as_ref()?;
        Some(Tile {
            verdict: Cell::new(case.verdict_name(), case.verdict),
            unchecked: unchecked::of_case(case),
            frame_ms: figures.frame_ms_median.map(number),
            is_fastest: *is_clear && *ratio_to_fastest == Some(1.0),
            thumbnail: decoded[first].as_ref().map(|(thumbnail, _)| thumbnail.clone()),
            file: file(case).cloned(),
            mask: folder.and_then(|folder| saved_mask(case, folder)),
        })
    };
    let images: Vec<_> = decoded.iter().map(|each| each.as_ref().map(|(_, image)| image)).collect();
    let mut matrix = matrix(row, &images, &first_of);
    let pairs = matrix.iter().flatten().flatten().count();
    let differs = matrix.iter().flatten().flatten().any(|difference| difference.pixels > 0);
    if !differs {
        matrix.clear();
    }
    Strip {
        name: row.name.clone(),
        tiles: row.cells.iter().zip(&first_of).map(tile).collect(),
        matrix,
        is_identical: pairs > 0 && !differs,
    }
}

/// The image of a column is in `images` at the position that `first_of` gives.
fn matrix(
    row: &Row,
    images: &[Option<&Image>],
    first_of: &[usize],
) -> Vec<Vec<Option<Difference>>> {
    let columns = if images.len() <= MATRIX_COLUMNS { images.len() } else { 0 };
    let mut between = vec![vec![None; columns]; columns];
    for (a, b) in (0..columns).tuple_combinations() {
        between[a][b] = images[a].zip(images[b]).and_then(|(a, b)| difference(a, b));
    }
    // A case that fails in an early pass keeps the image of that pass.
    let pass = |column: usize| Some(row.cells[column]?.case.pixels.as_ref()?.pass);
    let entry = |a: usize, b: usize| match (first_of[a], first_of[b]) {
        _ if a == b || pass(a) != pass(b) => None,
        (a, b) if a == b => images[a].map(|_| Difference::default()),
        (a, b) => between[a.min(b)][a.max(b)],
    };
    (0..columns).map(|a| (0..columns).map(|b| entry(a, b)).collect()).collect()
}

fn difference(a: &Image, b: &Image) -> Option<Difference> {
    (a.size == b.size).then(|| {
        let pixels = a.pixels.iter().zip(&b.pixels).filter(|(a, b)| a != b).count();
        let levels = a.bytes().iter().zip(b.bytes()).map(|(a, &b)| a.abs_diff(b)).fold(0, u8::max);
        Difference { pixels, percent: 100.0 * pixels as f64 / a.size.pixels() as f64, levels }
    })
}
