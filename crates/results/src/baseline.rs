//! A stored run against stored baselines.
//!
//! Runs made at different times differ by more than the processes within one run do. Three or more
//! baselines show by how much, and the new run is held against a prediction interval from their
//! spread. Fewer cannot, so a change must then also clear an assumed drift to be called one.

use std::collections::BTreeSet;

use crate::comparison::shared;
use crate::counterparts::{Counterparts, Placed, placed};
use crate::disturbance::{Allowance, Times};
use crate::stats::{self, Interval};
use crate::{Case, Change, Comparison, Rating, Run, Status, Verdict};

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
    /// Whether to rate a case though its scene's shaders or other contents have changed.
    pub edited: bool,
    /// Whether to rate a case though its workload or its device is another.
    pub force: bool,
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

/// The log ratio of `new` to the mean of `baselines`, which is not empty, and its interval.
fn estimate(baselines: &[Times], new: &Times, confidence: f64) -> (f64, Option<Interval>) {
    let mean = |values: &[f64]| stats::mean(values).unwrap_or_default();
    let runs = || baselines.iter().map(|run| run.logarithms.as_slice());
    let means: Vec<f64> = runs().map(mean).collect();
    let (centre, count) = (mean(&new.logarithms) - mean(&means), means.len() as f64);
    let (deviation, freedom) = within_runs(runs().chain([new.logarithms.as_slice()]));
    let processes = runs().map(<[f64]>::len).sum::<usize>() as f64;
    let error = deviation * (1.0 / new.logarithms.len() as f64 + 1.0 / processes).sqrt();
    let within = stats::student(centre, error, freedom, confidence);
    let spread = stats::deviation(&means).filter(|_| means.len() >= ENOUGH_BASELINES);
    let between = spread.and_then(|spread| {
        stats::student(centre, spread * (1.0 + 1.0 / count).sqrt(), count - 1.0, confidence)
    });
    // Baselines that agree by luck must not claim more than their own processes allow.
    let wider = within.into_iter().chain(between).max_by(|a, b| a.high.total_cmp(&b.high));
    (centre, wider.map(|interval| new.widen(baselines, interval)))
}

impl Rules {
    /// Rates `new` against `baselines`.
    pub fn compare(self, baselines: &[Run], new: &Run) -> Comparison {
        let timed = new.cases.iter().filter(|case| !case.timed().is_empty());
        let confidence = shared(CONFIDENCE, timed.count());
        let (mut changes, mut differences, mut matched) =
            (Vec::new(), BTreeSet::new(), BTreeSet::new());
        let counterparts: Vec<_> = baselines.iter().map(Counterparts::new).collect();
        for after in placed(new) {
            let before: Vec<Placed> = counterparts.iter().filter_map(|it| it.of(after)).collect();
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
        let alike: Vec<&Case> = (right.iter().filter(|it| self.obstacle(**it, after).is_none()))
            .map(|it| it.case)
            .collect();
        match self.obstacle(right[0], after).filter(|_| alike.is_empty()) {
            Some(obstacle) => bare(Rating::Incomparable, obstacle),
            None => self.rate(alike, after.case, confidence),
        }
    }

    /// Why the times of two cases cannot be compared, if so.
    fn obstacle(self, before: Placed, after: Placed) -> Option<&'static str> {
        if self.force {
            None
        } else if !before.has_workload_of(after) {
            Some("another workload; --force rates it anyway")
        } else if !before.has_device_of(after) {
            Some("another device; --force rates it anyway")
        } else if before.case.work != after.case.work && !self.edited {
            Some(
                "another workload, as its shaders or other contents were edited; --edited rates it",
            )
        } else {
            None
        }
    }

    fn rate(self, mut before: Vec<&Case>, after: &Case, confidence: f64) -> Change {
        let undecided =
            |remark: &str| Change::bare(after, after, Rating::Inconclusive, remark.into());
        let is_timed = |case: &Case| case.timed().iter().any(|it| !it.samples.frame_ms.is_empty());
        before.retain(|case| is_timed(case));
        if before.is_empty() && !is_timed(after) {
            return undecided(
                "neither side was timed; `proofmark run` times, and `check` does not",
            );
        } else if before.is_empty() || !is_timed(after) {
            return undecided("only one side was timed");
        }
        // With no verdict, only an equal image shows that the same was drawn.
        if after.verdict == Some(Verdict::Inconclusive) {
            let drawn = after.output_hashes();
            before.retain(|case| !drawn.is_empty() && drawn.is_subset(&case.output_hashes()));
        }
        let all = || before.iter().copied().chain([after]);
        let allowance = Allowance::of(&all().collect::<Vec<_>>());
        let runs: Vec<Times> = before.iter().filter_map(|it| allowance.times(it)).collect();
        let Some(new) = allowance.times(after).filter(|_| !runs.is_empty()) else {
            return undecided(
                "its image has no verdict, and is not the baseline's; `proofmark ab OLD --against \
                 NEW` times it all the same",
            );
        };
        let (centre, interval) = estimate(&runs, &new, confidence);
        let mean = stats::mean(&new.logarithms).unwrap_or_default();
        let mut change = Change {
            before_ms: Some((mean - centre).exp()),
            after_ms: Some(mean.exp()),
            samples: runs.len(),
            unverified: all().any(|case| case.verdict == Some(Verdict::Inconclusive)),
            ..undecided(if interval.is_some() { "" } else { "too few repetitions" })
        };
        change.rate(centre, interval, self.threshold_percent);
        match allowance {
            Allowance::None => {}
            Allowance::Widened => change.add_remark("other programs were busy, so the range is wider"),
            Allowance::Scaled(_) => change.add_remark(
                "other programs were busy, so the times are means scaled to the least load, and the \
                 range is wider",
            ),
        }
        let is_unsteady = all().any(|case| {
            2 * case.timed().iter().filter(|it| it.is_unsteady()).count() > case.timed().len()
        });
        if runs.len() < ENOUGH_BASELINES || is_unsteady {
            allow_for_drift(&mut change);
        }
        if is_unsteady {
            change.add_remark("its frame times never became steady");
            if matches!(change.verdict, Rating::Unchanged | Rating::NotSlower) {
                change.verdict = Rating::Inconclusive;
            }
        }
        change
    }
}

fn allow_for_drift(change: &mut Change) {
    let Some(Interval { low, high, .. }) = change.interval_percent else { return };
    let (verdict, remark) = match change.verdict {
        Rating::Regressed if low < ASSUMED_DRIFT_PERCENT => {
            (Rating::Inconclusive, "slower, but it may be drift")
        }
        Rating::Improved if high > -ASSUMED_DRIFT_PERCENT => {
            (Rating::NotSlower, "faster, but it may be drift")
        }
        _ => return,
    };
    change.verdict = verdict;
    change.add_remark(remark);
}
