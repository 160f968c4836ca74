//! The line charts, as data for charts.js.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use itertools::Itertools;
use proofmark_results::{Figures, Run, Standing, Workload};
use serde::Serialize;

use super::bars::MAX_CHARTS;
use super::layout::{Layout, Row};
use crate::units::distinct;

/// A trace with more frames keeps the quickest and the slowest of each of this many stretches.
const STRETCHES: usize = 120;

/// The charts of each part of the page.
#[derive(Serialize)]
pub struct Charts {
    /// One for each bar chart, in the same order.
    traces: Vec<Chart>,
    /// Likewise.
    distributions: Vec<Chart>,
    sweeps: Vec<Chart>,
    trends: Vec<Chart>,
}

/// Frame times in milliseconds, against `x`.
#[derive(Serialize)]
struct Chart {
    title: String,
    x: String,
    /// If not empty, `x` counts these.
    x_names: Vec<String>,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    name: String,
    colour: usize,
    /// The reference's line does not set the scale, unless it is alone.
    is_reference: bool,
    points: Vec<Point>,
}

/// `x`, the time, and the ends of its interval.
#[derive(Clone, Copy, Serialize)]
struct Point(f64, f32, Option<[f32; 2]>);

/// The points of each column.
type Points = BTreeMap<usize, Vec<Point>>;

impl Point {
    fn median(x: f64, figures: &Figures) -> Self {
        let interval = figures.frame_ms_interval.map(|it| [it.low as f32, it.high as f32]);
        Self(x, figures.frame_ms_median.unwrap_or_default() as f32, interval)
    }
}

impl Chart {
    fn new(title: &str, x: &str, layout: &Layout, points: Points) -> Self {
        let line = |(column, mut points): (usize, Vec<Point>)| {
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            points.dedup_by_key(|point| point.0);
            let column = &layout.columns[column];
            Line {
                name: column.name.clone(),
                colour: column.colour,
                is_reference: column.is_reference,
                points,
            }
        };
        let lines = points.into_iter().map(line).collect();
        Self { title: title.into(), x: x.into(), x_names: Vec::new(), lines }
    }
}

pub fn charts(run: &Run, standings: &[Standing], layout: &Layout) -> Charts {
    let bar_charts =
        || layout.rows.iter().filter(|row| row.timed().next().is_some()).take(MAX_CHARTS);
    let for_each_chart = |title, x, points: fn(&Standing) -> Vec<Point>| {
        let lines = |row: &Row| row.timed().map(|(column, case)| (column, points(case))).collect();
        bar_charts().map(|row| Chart::new(title, x, layout, lines(row))).collect()
    };
    Charts {
        traces: for_each_chart("Trace", "% of the timed frames, process after process", trace),
        distributions: for_each_chart("Distribution", "percentile", distribution),
        sweeps: sweeps(layout),
        trends: trends(run, standings, layout),
    }
}

fn frames(standing: &Standing) -> Vec<f64> {
    standing.case.timed().iter().flat_map(|each| &each.samples.frame_ms).copied().collect()
}

fn trace(standing: &Standing) -> Vec<Point> {
    let frames: Vec<_> = frames(standing).into_iter().enumerate().collect();
    let last = (frames.len() - 1).max(1) as f64;
    let point = |&(frame, ms): &(usize, f64)| {
        Point((1e4 * frame as f64 / last).round() / 100.0, ms as f32, None)
    };
    let extremes = |stretch: &[(usize, f64)]| {
        let ends = stretch.iter().minmax_by(|a, b| a.1.total_cmp(&b.1)).into_option();
        // The slowest goes first, so that it is the one kept if both round to one place.
        ends.map(|(quickest, slowest)| [point(slowest), point(quickest)])
    };
    frames.chunks(frames.len().div_ceil(STRETCHES)).filter_map(extremes).flatten().collect()
}

/// Nearest-rank percentiles. The median is the one of the tables, with its interval.
fn distribution(standing: &Standing) -> Vec<Point> {
    let mut frames = frames(standing);
    frames.sort_unstable_by(f64::total_cmp);
    let point = |percentile: usize| match (percentile * frames.len()).div_ceil(100) {
        _ if percentile == 50 => Point::median(50.0, &standing.figures),
        rank => Point(percentile as f64, frames[rank.max(1) - 1] as f32, None),
    };
    (0..=100).map(point).collect()
}

/// Groups points into charts by `Key`, in order of appearance, and keeps the charts in which some
/// line has more than one place.
fn curves<Key: Clone + Eq + Hash>(points: Vec<(Key, usize, Point)>) -> Vec<(Key, Points)> {
    let keys = distinct(points.iter().map(|(key, ..)| key.clone()));
    let mut charts = HashMap::<Key, Points>::new();
    for (key, column, point) in points {
        charts.entry(key).or_default().entry(column).or_default().push(point);
    }
    let is_curve = |points: &Vec<Point>| points.iter().any(|point| point.0 != points[0].0);
    let charts = keys.into_iter().filter_map(|key| charts.remove_entry(&key));
    charts.filter(|(_, lines)| lines.values().any(is_curve)).take(MAX_CHARTS).collect()
}

/// A chart for each numeric parameter that varies while all else stays the same.
fn sweeps(layout: &Layout) -> Vec<Chart> {
    let mut points = Vec::new();
    for row in &layout.rows {
        let parts: Vec<&str> = row.workload.scene.split(':').collect();
        for part in &parts {
            let Some((parameter, value)) = part.split_once('=') else { continue };
            let Some(value) = value.parse().ok().filter(|x: &f64| x.is_finite()) else { continue };
            let scene = parts.iter().filter(|&other| other != part).join(":");
            let key = (Workload { scene, ..row.workload.clone() }, parameter);
            points.extend(
                row.timed()
                    .map(|(column, it)| (key.clone(), column, Point::median(value, &it.figures))),
            );
        }
    }
    let chart = |((rest, parameter), points): ((Workload, &str), _)| {
        Chart::new(&rest.scene, parameter, layout, points)
    };
    curves(points).into_iter().map(chart).collect()
}

/// A chart for each workload that one backend of one machine drew in several runs. A scene whose
/// contents have changed starts a new chart.
fn trends(run: &Run, standings: &[Standing], layout: &Layout) -> Vec<Chart> {
    let starts: Vec<&String> = run.origins().map(|it| &it.started).sorted().dedup().collect();
    let mut points = Vec::new();
    for (Standing { case, figures, .. }, &column) in standings.iter().zip(&layout.column_of) {
        if figures.frames > 0 {
            let place = starts.partition_point(|&start| *start < run.origin_of(case).started);
            let key = (layout.names.scene(case), case.work.as_ref().map(|work| &work.hash));
            points.push((key, column, Point::median(place as f64, figures)));
        }
    }
    let chart = |((scene, _), points): ((String, _), _)| Chart {
        x_names: starts.iter().copied().cloned().collect(),
        ..Chart::new(&scene, "run", layout, points)
    };
    curves(points).into_iter().map(chart).collect()
}
