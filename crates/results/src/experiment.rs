//! The analysis of an A/B run.
//!
//! A pair of fresh workers takes turns at short bursts. The pair's median log ratio is one sample:
//! drift hits both sides alike, a burst that was interrupted is outvoted, and whatever sticks to a
//! process for its life varies between samples and so widens the interval. The number of pairs
//! follows from the budget alone. The result is looked at once, at the end.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::comparison::shared;
use crate::{Case, Change, Comparison, Rating, Run, Status, Verdict, stats};

/// A false `regressed` then has a chance of at most 1 in 200 for the whole run.
const CONFIDENCE: f64 = 0.99;

/// One side of an A/B run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    /// The baseline.
    A,
    /// What is measured against it.
    B,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The settings of an A/B run. Its cases come in twos, side A and then side B.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    /// The least change that counts, in percent.
    pub threshold_percent: f64,
    /// The time for the whole run.
    pub budget_seconds: f64,
    /// What sets each side apart.
    pub sides: [String; 2],
    /// Whether the rating alone gates an image that gets no verdict, as when two scenes are timed
    /// against each other.
    #[serde(default)]
    pub accepts_unverified: bool,
}

/// One sample for each pair of workers.
fn log_ratios(a: &Case, b: &Case) -> Vec<f64> {
    let pairs = a.timed().iter().zip(b.timed()).filter_map(|(a, b)| {
        let bursts = a.burst_ms.iter().zip(&b.burst_ms);
        stats::median(&bursts.map(|(a, b)| (b / a).ln()).collect::<Vec<_>>())
    });
    pairs.collect()
}

impl Experiment {
    fn change(&self, a: &Case, b: &Case, confidence: f64) -> Change {
        let is_wrong = |case: &&Case| case.verdict.is_some_and(|it| it.status() == Status::Failed);
        let lacks = |case: &&Case| case.verdict == Some(Verdict::Unsupported);
        let obstacle = ([a, b].into_iter().find(is_wrong).map(|case| (case, Rating::Wrong)))
            .or([a].into_iter().find(lacks).map(|case| (case, Rating::Unrated)))
            .or([b].into_iter().find(lacks).map(|case| (case, Rating::Vanished)));
        if let Some((case, rating)) = obstacle {
            let side = case.side.unwrap_or(Side::A);
            return Change::bare(a, b, rating, format!("side {side}: {}", case.verdict_name()));
        }
        let ratios = log_ratios(a, b);
        let Some((centre, interval)) = stats::signed_rank(&ratios, confidence) else {
            return Change::bare(a, b, Rating::Inconclusive, "unfinished".into());
        };
        // Side B's own median would carry the drift that pairing takes out of the ratio.
        let before_ms = a.figures().frame_ms_median;
        let mut change = Change {
            before_ms,
            after_ms: before_ms.map(|before| before * centre.exp()),
            unverified: [a, b].iter().any(|case| case.verdict == Some(Verdict::Inconclusive)),
            samples: ratios.len(),
            ..Change::bare(a, b, Rating::Inconclusive, String::new())
        };
        change.rate(centre, interval, self.threshold_percent);
        if change.verdict == Rating::Inconclusive {
            let seconds = (self.budget_seconds * self.growth_needed(&change, confidence)).ceil();
            change.seconds_needed = Some(seconds);
            change.remark = format!("an answer needs about --budget {seconds}");
        }
        change
    }

    /// By what factor the number of pairs must grow to settle `change`, if its estimate holds.
    fn growth_needed(&self, change: &Change, confidence: f64) -> f64 {
        /// So that a second try is likely, and not just able, to succeed.
        const MARGIN: f64 = 1.5;
        let (Some(percent), Some(interval)) = (change.change_percent, change.interval_percent)
        else {
            let fewest_pairs = (2.0 / (1.0 - confidence)).log2().ceil();
            return MARGIN * fewest_pairs / change.samples as f64;
        };
        let threshold = self.threshold_percent;
        let (reach, room) = match percent > threshold {
            true => (percent - interval.low, percent),
            // An estimate right at the threshold would need for ever, but will not stay there.
            false => (interval.high - percent, (threshold - percent).max(threshold / 4.0)),
        };
        MARGIN * (reach / room).powi(2).max(1.0)
    }
}

impl Run {
    /// For an A/B run, side B against side A.
    pub fn comparison(&self) -> Option<Comparison> {
        let experiment = self.origin.settings.experiment.as_ref()?;
        let own = self.cases.iter().take_while(|case| case.origin == 0).count();
        let (pairs, _) = self.cases[..own].as_chunks();
        let confidence = shared(CONFIDENCE, pairs.len());
        let sides = [Side::A, Side::B].into_iter().zip(&experiment.sides);
        Some(Comparison {
            threshold_percent: experiment.threshold_percent,
            confidence: CONFIDENCE,
            changes: pairs.iter().map(|[a, b]| experiment.change(a, b, confidence)).collect(),
            differences: (sides.filter(|(_, text)| !text.is_empty()))
                .map(|(side, text)| format!("Side {side}: {text}"))
                .collect(),
            caveats: Vec::new(),
        })
    }
}
