//! The CSV files. Each struct is a row, and its fields are the columns.

use std::borrow::Cow;

use serde::Serialize;

use crate::{Case, Run, Side, Standing, Throttle, Verdict, stats};

/// A row of `summary.csv`. docs/results.md explains the columns.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SummaryRow<'a> {
    scene: Cow<'a, str>,
    backend: Cow<'a, str>,
    device: Cow<'a, str>,
    verdict: Option<Verdict>,
    frames: usize,
    fps: Option<f64>,
    frame_ms_median: Option<f64>,
    frame_ms_p99: Option<f64>,
    cpu_ms_median: Option<f64>,
    gpu_ms_median: Option<f64>,
    ratio_to_fastest: Option<f64>,
    repetitions: usize,
    frame_ms_low: Option<f64>,
    frame_ms_high: Option<f64>,
    confidence: Option<f64>,
    frame_ms_mean: Option<f64>,
    frame_ms_deviation: Option<f64>,
    frame_ms_p95: Option<f64>,
    frame_ms_p999: Option<f64>,
    frame_ms_max: Option<f64>,
    fps_mean_of_worst_1_percent: Option<f64>,
    fps_mean_of_worst_01_percent: Option<f64>,
    gpu_rejected: usize,
    drift_percent: Option<f64>,
    software: bool,
    side: Option<Side>,
    case: usize,
}

/// A row of `startup.csv`.
#[derive(Clone, Debug, Default, Serialize)]
struct StartupRow<'a> {
    scene: Cow<'a, str>,
    backend: Cow<'a, str>,
    device: Cow<'a, str>,
    startup_ms: Option<f64>,
    pipeline_cold_ms: Option<f64>,
    pipeline_warm_ms: Option<f64>,
    first_frame_cold_ms: Option<f64>,
    first_frame_warm_ms: Option<f64>,
    readback_ms: Option<f64>,
    peak_memory_mb: Option<f64>,
    case: usize,
}

/// A row of `frames.csv`.
#[derive(Clone, Debug, Default, Serialize)]
struct FrameRow<'a> {
    scene: &'a str,
    backend: &'a str,
    device: &'a str,
    repetition: usize,
    frame: usize,
    frame_ms: f64,
    cpu_ms: f64,
    gpu_ms: Option<f64>,
    gpu_mhz: Option<f64>,
    memory_mhz: Option<f64>,
    temperature_c: Option<f64>,
    throttle: Option<Throttle>,
    energy_mj: Option<f64>,
    case: usize,
}

/// A row of `repetitions.csv`.
#[derive(Clone, Debug, Default, Serialize)]
struct RepetitionRow<'a> {
    scene: &'a str,
    backend: &'a str,
    device: &'a str,
    repetition: usize,
    frame_ms_median: Option<f64>,
    other_cpu_percent: Option<f64>,
    steal_percent: Option<f64>,
    drift_percent: Option<f64>,
    warm_up_ms: Option<f64>,
    steady: Option<bool>,
    watts: Option<f64>,
    case: usize,
}

/// A row of `conformance.csv`. docs/results.md explains the columns.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ConformanceRow<'a> {
    scene: Cow<'a, str>,
    backend: Cow<'a, str>,
    device: Cow<'a, str>,
    frame: u32,
    verdict: Option<Verdict>,
    failed_pixels: Option<u64>,
    tight_share: Option<f64>,
    diagnosis: Cow<'a, str>,
    median_box_levels: Option<u8>,
    width: Option<u32>,
    height: Option<u32>,
    seed: u64,
    reproduce: Cow<'a, str>,
    unchecked_share: Option<f64>,
    case: usize,
}

/// How text goes into a cell.
type Escape = fn(&str) -> Cow<'_, str>;

/// Puts an apostrophe before text that a spreadsheet would run. Text that starts with one gets
/// another, so dropping the first apostrophe always gives the text back.
fn for_spreadsheet(text: &str) -> Cow<'_, str> {
    let runs = text.trim_start().starts_with(['=', '+', '-', '@']);
    if runs || text.starts_with(['\'', '\t', '\r']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

fn names(case: &Case, escape: Escape) -> [Cow<'_, str>; 3] {
    [&case.workload.scene, &case.backend, &case.device.name].map(|name| escape(name))
}

impl<'a> SummaryRow<'a> {
    /// The row of the case at `position` in its run, with its text as it is.
    pub fn new(position: usize, standing: &Standing<'a>) -> Self {
        Self::escaped(position, standing, |text| text.into())
    }

    fn escaped(position: usize, standing: &Standing<'a>, escape: Escape) -> Self {
        let Standing { case, ref figures, ratio_to_fastest, .. } = *standing;
        let ([scene, backend, device], interval) = (names(case, escape), figures.frame_ms_interval);
        Self {
            scene,
            backend,
            device,
            verdict: case.verdict,
            frames: figures.frames,
            fps: figures.fps,
            frame_ms_median: figures.frame_ms_median,
            frame_ms_p99: figures.frame_ms_p99,
            cpu_ms_median: figures.cpu_ms_median,
            gpu_ms_median: figures.gpu_ms_median,
            ratio_to_fastest,
            repetitions: case.timed().len(),
            frame_ms_low: interval.map(|interval| interval.low),
            frame_ms_high: interval.map(|interval| interval.high),
            confidence: interval.map(|interval| interval.confidence),
            frame_ms_mean: figures.frame_ms_mean,
            frame_ms_deviation: figures.frame_ms_deviation,
            frame_ms_p95: figures.frame_ms_p95,
            frame_ms_p999: figures.frame_ms_p999,
            frame_ms_max: figures.frame_ms_max,
            fps_mean_of_worst_1_percent: figures.fps_worst_1_percent,
            fps_mean_of_worst_01_percent: figures.fps_worst_01_percent,
            gpu_rejected: figures.gpu_rejected,
            drift_percent: figures.drift_percent,
            software: case.device.software,
            side: case.side,
            case: position,
        }
    }
}

impl<'a> StartupRow<'a> {
    fn new(position: usize, Standing { case, figures, .. }: &Standing<'a>) -> Self {
        let [scene, backend, device] = names(case, for_spreadsheet);
        Self {
            scene,
            backend,
            device,
            startup_ms: figures.startup_ms,
            pipeline_cold_ms: figures.cold.pipeline_ms,
            pipeline_warm_ms: figures.warm.pipeline_ms,
            first_frame_cold_ms: figures.cold.first_frame_ms,
            first_frame_warm_ms: figures.warm.first_frame_ms,
            readback_ms: figures.readback_ms,
            peak_memory_mb: figures.peak_memory_mb,
            case: position,
        }
    }
}

impl<'a> ConformanceRow<'a> {
    /// The row of the case at `position` in its run, with its text as it is.
    pub fn new(position: usize, case: &'a Case) -> Self {
        Self::escaped(position, case, |text| text.into())
    }

    fn escaped(position: usize, case: &'a Case, escape: Escape) -> Self {
        let ([scene, backend, device], pixels) = (names(case, escape), case.pixels.as_ref());
        Self {
            scene,
            backend,
            device,
            frame: case.workload.frame,
            verdict: case.verdict,
            failed_pixels: pixels.map(|pixels| pixels.failed_pixels),
            tight_share: pixels.map(|pixels| pixels.tight_share),
            diagnosis: escape(&case.diagnosis),
            median_box_levels: pixels.map(|pixels| pixels.median_box_levels),
            width: case.work.as_ref().map(|work| work.size[0]),
            height: case.work.as_ref().map(|work| work.size[1]),
            seed: case.workload.seed,
            reproduce: escape(&case.reproduce),
            unchecked_share: case.unchecked_share(),
            case: position,
        }
    }
}

fn frame_rows<'a>(
    position: usize,
    case: &'a Case,
    [scene, backend, device]: &'a [Cow<str>; 3],
) -> impl Iterator<Item = FrameRow<'a>> {
    case.timed().iter().enumerate().flat_map(move |(repetition, each)| {
        let samples = &each.samples;
        let times = samples.frame_ms.iter().zip(&samples.cpu_ms).zip(&samples.gpu_ms);
        let sensors = each.sensors.as_ref();
        times.enumerate().map(move |(frame, ((&frame_ms, &cpu_ms), &gpu_ms))| {
            let reading = sensors.and_then(|it| it.at(frame)).copied().unwrap_or_default();
            FrameRow {
                scene,
                backend,
                device,
                repetition,
                frame,
                frame_ms,
                cpu_ms,
                gpu_ms,
                gpu_mhz: reading.gpu_mhz,
                memory_mhz: reading.memory_mhz,
                temperature_c: reading.temperature_c,
                throttle: reading.throttle,
                energy_mj: sensors.and_then(|it| it.watts).map(|watts| watts * frame_ms),
                case: position,
            }
        })
    })
}

fn repetition_rows<'a>(
    position: usize,
    case: &'a Case,
    [scene, backend, device]: &'a [Cow<str>; 3],
) -> impl Iterator<Item = RepetitionRow<'a>> {
    case.timed().iter().enumerate().map(move |(repetition, each)| {
        let samples = &each.samples;
        RepetitionRow {
            scene,
            backend,
            device,
            repetition,
            frame_ms_median: stats::median(&samples.frame_ms),
            other_cpu_percent: samples.cpu_load.map(|load| 100.0 * load.share(load.other_ms)),
            steal_percent: samples.cpu_load.map(|load| 100.0 * load.share(load.steal_ms)),
            drift_percent: samples.drift().map(|drift| 100.0 * drift.exp_m1()),
            warm_up_ms: samples.warm_up.map(|it| it.total_ms),
            steady: samples.warm_up.map(|it| it.ramp_ms.is_some()),
            watts: each.sensors.as_ref().and_then(|it| it.watts),
            case: position,
        }
    })
}

/// The file's bytes. The header comes from a blank row, so that a file with no rows has one too.
fn csv<Row: Serialize + Default>(rows: impl Iterator<Item = Row>) -> Vec<u8> {
    let write = |rows: &mut dyn Iterator<Item = Row>, has_headers| {
        let mut writer = csv::WriterBuilder::new().has_headers(has_headers).from_writer(Vec::new());
        rows.for_each(|row| writer.serialize(row).expect("rows are flat"));
        writer.into_inner().expect("memory takes every write")
    };
    let blank = write(&mut std::iter::once(Row::default()), true);
    let header = blank.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
    [header, &write(&mut { rows }, false)].concat()
}

impl Run {
    /// The name and the contents of each CSV file. Unfinished cases have no rows.
    pub fn csv_files(&self) -> [(&'static str, Vec<u8>); 5] {
        let standings = self.standings();
        let finished = || standings.iter().enumerate().filter(|(_, s)| s.case.verdict.is_some());
        let names: Vec<_> = self.cases.iter().map(|case| names(case, for_spreadsheet)).collect();
        let summary = finished().map(|(at, each)| SummaryRow::escaped(at, each, for_spreadsheet));
        let frames = finished().flat_map(|(at, each)| frame_rows(at, each.case, &names[at]));
        let repetitions =
            finished().flat_map(|(at, each)| repetition_rows(at, each.case, &names[at]));
        let conformance =
            finished().map(|(at, each)| ConformanceRow::escaped(at, each.case, for_spreadsheet));
        let timed = finished().filter(|(_, each)| each.figures.frames > 0);
        [
            ("summary.csv", csv(summary)),
            ("frames.csv", csv(frames)),
            ("repetitions.csv", csv(repetitions)),
            ("conformance.csv", csv(conformance)),
            ("startup.csv", csv(timed.map(|(at, each)| StartupRow::new(at, each)))),
        ]
    }
}
