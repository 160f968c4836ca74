//! A stored run against stored baselines.
//!
//! Runs made at different times differ by more than the processes within one run do. Three or more
//! baselines show by how much, and the new run is held against a prediction interval from their
//! spread. Fewer cannot, so a change must then also clear an assumed drift to be called one.

use std::collections::{BTreeMap, BTreeSet};

use crate::comparison::shared;
use crate::stats::{self, Interval};
use crate::{Case, Change, Comparison, Origin, Rating, Run, Status, Verdict};

const CONFIDENCE: f64 = 0.95;
/// The fewest baselines whose spread says anything.
const ENOUGH_BASELINES: usize = 3;
/// Two runs of the same thing on a shared machine commonly differ by up to this.
const ASSUMED_DRIFT_PERCENT: f64 = 15.0;

/// How to rate a run against its baselines.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// The least change that counts, in percent.
    pub threshold_percent: f64,
    /// Whether to rate a case though its workload or its device is another.
    pub force: bool,
}

/// A case with where it ran.
#[derive(Clone, Copy)]
struct Placed<'a> {
    case: &'a Case,
    origin: &'a Origin,
}

fn placed(run: &Run) -> impl Iterator<Item = Placed<'_>> + Clone {
    run.cases.iter().map(|case| Placed { case, origin: run.origin_of(case) })
}

impl Placed<'_> {
    fn has_name_of(self, other: Self) -> bool {
        let (ours, theirs) = (self.case, other.case);
        (&ours.workload.scene, &ours.backend, ours.side)
            == (&theirs.workload.scene, &theirs.backend, theirs.side)
    }

    fn has_workload_of(self, other: Self) -> bool {
        // Presenting is work too.
        if self.origin.settings.present_mode != other.origin.settings.present_mode {
            return false;
        }
        self.case.workload == other.case.workload && self.case.work == other.case.work
    }

    /// A software renderer's name and UUID change with its version, and its device is the CPU.
    fn has_device_of(self, other: Self) -> bool {
        let (ours, theirs) = (&self.case.device, &other.case.device);
        if !ours.software || !theirs.software {
            return ours.name == theirs.name || ours.is_same_hardware(theirs);
        }
        let [here, there] =
            [self, other].map(|it| (&it.origin.machine.cpu, it.origin.machine.threads));
        ours.name.split(' ').next() == theirs.name.split(' ').next() && here == there
    }

    /// The case of `run` that stands for this one: of the same name, and as like it as any.
    fn counterpart(self, run: &Run) -> Option<Placed<'_>> {
        placed(run).filter(|&other| self.has_name_of(other)).max_by_key(|&other| {
            let same_uuid = self.case.device.uuid == other.case.device.uuid;
            (self.case.workload == other.case.workload, self.has_device_of(other), same_uuid)
        })
    }

    /// The logarithm of each process's median frame time.
    fn logarithms(self) -> Vec<f64> {
        self.case.medians(|samples| &samples.frame_ms).into_iter().map(f64::ln).collect()
    }

    fn facts(self) -> BTreeMap<String, String> {
        let (Origin { tool, machine, settings, environment, .. }, case) = (self.origin, self.case);
        let (backend, workload) = (&case.backend, &case.workload);
        let timing = settings.timing.map(|it| format!("{} x {} s", it.repetitions, it.seconds));
        let facts = [
            ("Proofmark".into(), tool.version.clone()),
            ("debug build".into(), tool.debug_build.to_string()),
            ("system".into(), machine.os.clone()),
            ("processor".into(), format!("{}, {} threads", machine.cpu, machine.threads)),
            ("validation".into(), settings.validate.to_string()),
            ("window".into(), settings.present_mode.clone().unwrap_or("none".into())),
            ("timing".into(), timing.unwrap_or("none".into())),
            ("size".into(), format!("{}x{}", workload.width, workload.height)),
            ("samples".into(), workload.samples.to_string()),
            ("seed".into(), workload.seed.to_string()),
            ("frame".into(), workload.frame.to_string()),
            (format!("device of {backend}"), case.device.name.clone()),
            (
                format!("UUID of {backend}'s device"),
                case.device.uuid.clone().unwrap_or("none".into()),
            ),
            (format!("driver of {backend}"), case.device.driver.clone()),
        ];
        facts.into_iter().chain(tool.libraries.clone()).chain(environment.clone()).collect()
    }

    fn differences(self, new: Self) -> Vec<String> {
        let (before, after) = (self.facts(), new.facts());
        let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
        let differing = names.into_iter().filter(|&name| before.get(name) != after.get(name));
        let describe = |name: &String| {
            let [before, after] =
                [&before, &after].map(|facts| facts.get(name).map_or("unset", |it| it));
            format!("{name}: {before} -> {after}")
        };
        differing.map(describe).collect()
    }
}

/// The standard deviation between the processes of one run, pooled over `runs`, and its degrees
/// of freedom.
fn within_runs<'a>(runs: impl Iterator<Item = &'a [f64]>) -> (f64, f64) {
    let (mut squares, mut freedom) = (0.0, 0.0);
    for run in runs {
        squares += stats::deviation(run).unwrap_or(0.0).powi(2) * (run.len() - 1) as f64;
        freedom += (run.len() - 1) as f64;
    }
    ((squares / f64::max(freedom, 1.0)).sqrt(), freedom)
}

/// The log ratio of `new` to the mean of `baselines`, and its interval. No list is empty.
fn estimate(baselines: &[Vec<f64>], new: &[f64], confidence: f64) -> (f64, Option<Interval>) {
    let mean = |values: &[f64]| stats::mean(values).unwrap_or_default();
    let means: Vec<f64> = baselines.iter().map(|run| mean(run)).collect();
    let (centre, count) = (mean(new) - mean(&means), means.len() as f64);
    let (deviation, freedom) = within_runs(baselines.iter().map(Vec::as_slice).chain([new]));
    let processes = baselines.iter().map(Vec::len).sum::<usize>() as f64;
    let error = deviation * (1.0 / new.len() as f64 + 1.0 / processes).sqrt();
    let within = stats::student(centre, error, freedom, confidence);
    let spread = stats::deviation(&means).filter(|_| means.len() >= ENOUGH_BASELINES);
    let between = spread.and_then(|spread| {
        stats::student(centre, spread * (1.0 + 1.0 / count).sqrt(), count - 1.0, confidence)
    });
    // Baselines that agree by luck must not claim more than their own processes allow.
    (centre, within.into_iter().chain(between).max_by(|a, b| a.high.total_cmp(&b.high)))
}

impl Rules {
    /// Rates `new` against `baselines`.
    pub fn compare(self, baselines: &[Run], new: &Run) -> Comparison {
        let timed = new.cases.iter().filter(|case| !case.timed().is_empty());
        let confidence = shared(CONFIDENCE, timed.count());
        let (mut changes, mut differences, mut matched) =
            (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for after in placed(new) {
            let before: Vec<Placed> =
                baselines.iter().filter_map(|run| after.counterpart(run)).collect();
            differences.extend(before.iter().flat_map(|before| before.differences(after)));
            matched.extend(before.iter().map(|before| std::ptr::from_ref(before.case)));
            changes.push(self.change(&before, after, confidence));
        }
        let is_gone = |case: &&Case| {
            case.verdict != Some(Verdict::Unsupported)
                && !matched.contains(&std::ptr::from_ref(case))
        };
        let mut named = BTreeSet::new();
        for case in baselines.iter().flat_map(|run| &run.cases).filter(is_gone) {
            if named.insert((&case.workload.scene, &case.backend)) {
                changes.push(Change::bare(
                    case,
                    case,
                    Rating::Vanished,
                    "not in the new run".into(),
                ));
            }
        }
        let rests_on_few = changes.iter().any(|it| (1..ENOUGH_BASELINES).contains(&it.samples));
        let caveat = format!(
            "With fewer than {ENOUGH_BASELINES} baselines, how much this machine varies from run to \
             run cannot be known. The intervals cover only the spread within the runs, so a change \
             is called one only beyond {ASSUMED_DRIFT_PERCENT}%. Give more baselines, or use \
             `proofmark ab`."
        );
        Comparison {
            threshold_percent: self.threshold_percent,
            confidence: CONFIDENCE,
            changes,
            differences: differences.into_iter().collect(),
            caveats: Vec::from_iter(rests_on_few.then_some(caveat)),
        }
    }

    fn change(self, before: &[Placed], after: Placed, confidence: f64) -> Change {
        let bare =
            |rating, remark: &str| Change::bare(after.case, after.case, rating, remark.into());
        let is_right = |it: &&Placed| it.case.verdict.is_some_and(Verdict::is_timed);
        let right: Vec<Placed> = before.iter().filter(is_right).copied().collect();
        let now = after.case.verdict_name();
        match after.case.verdict {
            None => return bare(Rating::Inconclusive, &now),
            Some(verdict) if verdict.status() == Status::Failed => {
                return bare(Rating::Wrong, &now);
            }
            Some(_) if right.is_empty() => return bare(Rating::Unrated, "no baseline drew it"),
            Some(Verdict::Unsupported) => return bare(Rating::Vanished, &now),
            Some(Verdict::ExpectedFail) => return bare(Rating::Wrong, &now),
            Some(_) => {}
        }
        let is_alike =
            |it: &&Placed| self.force || it.has_workload_of(after) && it.has_device_of(after);
        let alike: Vec<Placed> = right.iter().filter(is_alike).copied().collect();
        if alike.is_empty() {
            let what = if right[0].has_workload_of(after) { "device" } else { "workload" };
            return bare(Rating::Incomparable, &format!("another {what}; --force rates it anyway"));
        }
        let runs: Vec<Vec<f64>> =
            alike.iter().map(|it| it.logarithms()).filter(|it| !it.is_empty()).collect();
        let new = after.logarithms();
        let mean = match (stats::mean(&new), runs.is_empty()) {
            (None, true) => return bare(Rating::Unchanged, "pixels only"),
            (Some(mean), false) => mean,
            _ => return bare(Rating::Inconclusive, "only one side was timed"),
        };
        let (centre, interval) = estimate(&runs, &new, confidence);
        let mut change = Change {
            before_ms: Some((mean - centre).exp()),
            after_ms: Some(mean.exp()),
            samples: runs.len(),
            ..bare(
                Rating::Inconclusive,
                if interval.is_some() { "" } else { "too few repetitions" },
            )
        };
        change.rate(centre, interval, self.threshold_percent);
        if runs.len() < ENOUGH_BASELINES {
            allow_for_drift(&mut change);
        }
        change
    }
}

fn allow_for_drift(change: &mut Change) {
    let Some(Interval { low, high, .. }) = change.interval_percent else { return };
    match change.verdict {
        Rating::Regressed if low < ASSUMED_DRIFT_PERCENT => {
            (change.verdict, change.remark) =
                (Rating::Inconclusive, "slower, but it may be drift".into());
        }
        Rating::Improved if high > -ASSUMED_DRIFT_PERCENT => {
            (change.verdict, change.remark) =
                (Rating::Unchanged, "faster, but it may be drift".into());
        }
        _ => {}
    }
}
