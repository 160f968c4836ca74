//! Figures that the template draws as bars. Lengths and places are in percent of a track.

use itertools::Itertools;
use proofmark_results::{Change, Comparison, Standing};
use serde::Serialize;

use super::layout::{Layout, Row};
use crate::comparison::{percent, rating};
use crate::units::{NONE, number, optional, range};
use crate::{Cell, summary};

/// The most workloads that get bars and charts of their own.
pub const MAX_CHARTS: usize = 40;
/// The most changes that are drawn.
const CHANGES: usize = 120;

/// The backends' times for one workload, the fastest first and those that are not ranked last.
#[derive(Serialize)]
pub struct BarChart {
    name: String,
    bars: Vec<BarRow>,
}

#[derive(Serialize)]
struct BarRow {
    column: usize,
    frame: Bar,
    cpu: Bar,
    gpu: Bar,
    interval: Option<[f64; 2]>,
    range: String,
    rank: Cell,
}

#[derive(Serialize)]
struct Bar {
    ms: String,
    length: f64,
    /// Whether it goes on past the end of its track.
    is_cut: bool,
}

/// One change, on a track that all changes share.
#[derive(Serialize)]
struct Mark<'a> {
    scene: &'a str,
    backend: &'a str,
    verdict: Cell,
    change: String,
    place: Option<f64>,
    interval: Option<[f64; 2]>,
}

#[derive(Serialize)]
pub struct Changes<'a> {
    marks: Vec<Mark<'a>>,
    /// Where the changes that are too small to count begin and end.
    threshold: [f64; 2],
}

pub fn bar_charts(layout: &Layout) -> Vec<BarChart> {
    layout.rows.iter().filter_map(bar_chart).take(MAX_CHARTS).collect()
}

fn bar_chart(row: &Row) -> Option<BarChart> {
    let times = |(_, Standing { figures, .. }): (_, &Standing)| {
        let high = figures.frame_ms_interval.map(|interval| interval.high);
        [figures.frame_ms_median, high, figures.cpu_ms_median, figures.gpu_ms_median]
    };
    let graphics = row.timed().filter(|(_, standing)| !standing.case.is_reference());
    let longest = graphics.flat_map(times).flatten().reduce(f64::max);
    let longest = longest.or_else(|| row.timed().flat_map(times).flatten().reduce(f64::max))?;
    let length = |ms: f64| (100.0 * ms / longest).min(100.0);
    let bar = |ms: Option<f64>| Bar {
        ms: optional(ms),
        length: ms.map_or(0.0, length),
        is_cut: ms.is_some_and(|ms| ms > longest),
    };
    let bar_row = |(column, standing): (usize, &Standing)| {
        let figures = &standing.figures;
        BarRow {
            column,
            frame: bar(figures.frame_ms_median),
            cpu: bar(figures.cpu_ms_median),
            gpu: bar(figures.gpu_ms_median),
            interval: (figures.frame_ms_interval.filter(|it| it.high <= longest))
                .map(|it| [it.low, it.high].map(length)),
            range: range(figures.frame_ms_interval, number),
            rank: summary::rank(standing),
        }
    };
    // Positive numbers sort as their bits do.
    let order = |(_, it): &(usize, &Standing)| {
        (it.case.is_reference(), !it.is_ranked, it.figures.frame_ms_median.map(f64::to_bits))
    };
    let bars = row.timed().sorted_by_key(order).map(bar_row);
    Some(BarChart { name: row.name.clone(), bars: bars.collect() })
}

pub fn changes<'a>(comparison: &'a Comparison) -> Changes<'a> {
    let worst_first = comparison.changes.iter().sorted_by_key(|change| change.verdict);
    let shown: Vec<&Change> = worst_first.take(CHANGES).collect();
    let threshold = comparison.threshold_percent;
    // The estimates set the scale. An interval, which can be vast, is cut off at the track's ends.
    let estimates = shown.iter().filter_map(|change| change.change_percent);
    let reach = 1.5 * estimates.map(f64::abs).fold((2.0 * threshold).max(1.0), f64::max);
    let place = |percent: f64| (50.0 + 50.0 * percent / reach).clamp(0.0, 100.0);
    let mark = |change: &'a Change| Mark {
        scene: &change.scene,
        backend: &change.backend,
        verdict: rating(change),
        change: change.change_percent.map_or(NONE.into(), percent),
        place: change.change_percent.map(place),
        interval: change.interval_percent.map(|it| [it.low, it.high].map(place)),
    };
    Changes {
        marks: shown.into_iter().map(mark).collect(),
        threshold: [-threshold, threshold].map(place),
    }
}
