//! Frame times in the formats that benchmark trackers read. Only a pass has an entry.

use proofmark_results::stats::Interval;
use proofmark_results::{Case, Run};
use serde_json::{Map, Value, json};

use crate::units::{self, Names};

/// Each timed case with its name, its median and the interval.
fn measurements(run: &Run) -> impl Iterator<Item = (&Case, String, f64, Option<Interval>)> {
    let names = Names::new(run);
    run.cases.iter().filter(|case| case.is_verified()).filter_map(move |case| {
        let figures = case.figures();
        Some((case, names.case(case), figures.frame_ms_median?, figures.frame_ms_interval))
    })
}

/// For github-action-benchmark's `customSmallerIsBetter`.
pub fn github_action_benchmark(run: &Run) -> String {
    let entries = measurements(run).map(|(case, name, median, interval)| {
        let extra = format!("{}, {}", units::device(&case.device), case.device.driver);
        let mut entry = json!({ "name": name, "unit": "ms", "value": median, "extra": extra });
        if interval.is_some() {
            entry["range"] = units::range(interval, units::number).into();
        }
        entry
    });
    format!("{:#}\n", Value::from_iter(entries))
}

/// Version 0 of the Bencher Metric Format. A project takes only the version that it is on.
pub fn bencher_v0(run: &Run) -> String {
    bencher(run, |measures| measures)
}

/// Version 1, in which a benchmark is a list of variants. The names are those of version 0, so a
/// project that moves on keeps its benchmarks.
pub fn bencher_v1(run: &Run) -> String {
    bencher(run, |measures| json!([{ "measures": measures }]))
}

/// Bencher's `latency` is in nanoseconds.
fn bencher(run: &Run, benchmark: fn(Value) -> Value) -> String {
    let entries = measurements(run).map(|(_, name, median, interval)| {
        let mut latency = json!({ "value": median * 1e6 });
        if let Some(Interval { low, high, .. }) = interval {
            latency["lower_value"] = (low * 1e6).into();
            latency["upper_value"] = (high * 1e6).into();
        }
        (name, benchmark(json!({ "latency": latency })))
    });
    format!("{:#}\n", Value::from(Map::from_iter(entries)))
}
