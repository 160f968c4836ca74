//! Stored repetitions, with allowance for the other programs that ran beside them.
//!
//! A software renderer shares the processor with everything else, so a busy machine multiplies its
//! frame times. The worker's own CPU time for a frame hardly changes, though. A disturbed
//! repetition is therefore scaled by the share of the processor that it got, over the share that
//! the case gets when least disturbed. That is an estimate, so the interval grows with the
//! disturbance. Where it cannot be made, as for a GPU, the interval grows by all that the
//! disturbance could have cost.

use crate::stats::{self, Interval};
use crate::{Case, NOTABLE_DRIFT_PERCENT, Repetition};

/// How much too long a scaled time may be when others take the whole processor. Sharing a core also
/// costs caches and task switches, and those count as the worker's own time.
const INFLATION: f64 = 0.25;
/// How far off it may be besides, either way.
const SCALING_ERROR: f64 = 0.05;
/// Keeps what is left of the processor above zero.
const MOST_DISTURBANCE: f64 = 0.99;

/// How the times of the runs that are compared are made comparable.
#[derive(Clone, Copy, PartialEq)]
pub enum Allowance {
    /// None of them was disturbed.
    None,
    /// Their times stay as they are.
    Widened,
    /// Their times are scaled to this share of the processor.
    Scaled(f64),
}

/// One run's frame time for a case, in logarithms of milliseconds.
pub struct Times {
    /// One for each process; never empty.
    pub logarithms: Vec<f64>,
    /// How far below their mean the undisturbed time may lie, beyond their spread.
    below: f64,
    /// How far above it.
    above: f64,
    /// How much further below, for a reason that two equally disturbed runs share.
    inflation: f64,
}

fn own_share(repetition: &Repetition) -> Option<f64> {
    repetition.samples.cpu_load.map(|load| load.share(load.own_ms)).filter(|&share| share > 0.0)
}

fn taken(repetition: &Repetition) -> f64 {
    repetition.disturbance().unwrap_or(0.0).min(MOST_DISTURBANCE)
}

impl Allowance {
    /// The allowance for one case's `runs`.
    pub fn of(runs: &[&Case]) -> Self {
        let all = || runs.iter().flat_map(|case| case.timed());
        if all().all(|each| each.disturbance().is_none()) {
            return Self::None;
        }
        let shares: Option<Vec<f64>> = all().map(own_share).collect();
        let Some(shares) = shares.filter(|_| runs.iter().all(|case| case.device.software)) else {
            return Self::Widened;
        };
        let quiet = all().filter(|each| each.disturbance().is_none()).filter_map(own_share);
        let usual = stats::median(&quiet.collect::<Vec<_>>());
        Self::Scaled(usual.unwrap_or_else(|| shares.into_iter().fold(0.0, f64::max)))
    }

    /// The frame time of one process, and how far too long and too short its logarithm may be.
    fn time(self, repetition: &Repetition, is_software: bool) -> Option<(f64, [f64; 2])> {
        let (samples, taken) = (&repetition.samples, taken(repetition));
        if let Self::Scaled(usual) = self {
            let factor = (own_share(repetition)? / usual).clamp(1.0 - taken, 1.0);
            // Frames shorter than a time slice mostly escape, so only the mean holds the lost time.
            let mean = stats::mean(&samples.frame_ms)?;
            return Some((mean * factor, [SCALING_ERROR * taken; 2]));
        }
        let median = stats::median(&samples.frame_ms)?;
        let submitting = stats::median(&samples.cpu_ms).filter(|_| !is_software);
        let on_processor = submitting.map_or(1.0, |cpu_ms| (cpu_ms / median).clamp(0.0, 1.0));
        Some((median, [-on_processor * (1.0 - taken).ln(), 0.0]))
    }

    /// The times of `case`, if it has any.
    pub fn times(self, case: &Case) -> Option<Times> {
        let each = case.timed().iter().filter_map(|each| self.time(each, case.device.software));
        let (times, errors): (Vec<f64>, Vec<[f64; 2]>) = each.unzip();
        let error = |end: usize| stats::mean(&Vec::from_iter(errors.iter().map(|it| it[end])));
        let drift = shared_drift(case.timed());
        let taken = stats::mean(&Vec::from_iter(case.timed().iter().map(taken)))?;
        let logarithms: Vec<f64> = times.into_iter().map(f64::ln).collect();
        let wander = wander(&logarithms);
        Some(Times {
            inflation: if matches!(self, Self::Scaled(_)) { INFLATION * taken } else { 0.0 },
            logarithms,
            below: error(0)? + (-drift).max(0.0) + wander,
            above: error(1)? + drift.max(0.0) + wander,
        })
    }
}

/// How far the ends of a run's trend lie from its middle, if that is notable. The machine's speed is
/// then on the move, and the processes are not the independent samples that their spread assumes.
fn wander(logarithms: &[f64]) -> f64 {
    let trend = stats::trend(logarithms).map_or(0.0, f64::abs);
    if 100.0 * trend.exp_m1() > NOTABLE_DRIFT_PERCENT { trend / 2.0 } else { 0.0 }
}

/// The drift that every process shows, as a ramp does. Their spread cannot reveal it.
fn shared_drift(repetitions: &[Repetition]) -> f64 {
    let drifts = repetitions.iter().map(|each| each.samples.drift().unwrap_or(0.0));
    let least = |a: f64, b: f64| if a * b > 0.0 { a.abs().min(b.abs()).copysign(a) } else { 0.0 };
    drifts.reduce(least).unwrap_or(0.0)
}

impl Times {
    /// Widens `interval`, which holds the log ratio of these times to those of `baselines`.
    pub fn widen(&self, baselines: &[Self], interval: Interval) -> Interval {
        let mean =
            |end: fn(&Self) -> f64| baselines.iter().map(end).sum::<f64>() / baselines.len() as f64;
        let inflation = self.inflation - mean(|it| it.inflation);
        Interval {
            low: interval.low - self.below - mean(|it| it.above) - inflation.max(0.0),
            high: interval.high + self.above + mean(|it| it.below) - inflation.min(0.0),
            ..interval
        }
    }
}
