//! The answer to "did it get slower?", whether from an A/B run or from stored baselines.

use std::fmt;

use serde::Serialize;

use crate::stats::Interval;
use crate::{Case, Status};

/// How a case's time has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rating {
    /// The interval is above zero, and the estimate is past the threshold.
    Regressed,
    /// A side crashed, hung or drew wrong pixels.
    Wrong,
    /// The baseline has the case, and the new run does not.
    Vanished,
    /// The interval allows both no change and a regression.
    Inconclusive,
    /// The workload or the device is another.
    Incomparable,
    /// The interval is below zero, and the estimate is past the threshold.
    Improved,
    /// The interval is below the threshold, and the estimate is an improvement that is not proven.
    NotSlower,
    /// The interval is below the threshold, and the estimate is within it.
    Unchanged,
    /// There is nothing to compare it with, as when a case is new or unsupported.
    Unrated,
}

impl Rating {
    /// The rating of a change of `percent`, which lies in `interval`.
    pub fn of(percent: f64, interval: Option<Interval>, threshold: f64) -> Self {
        match interval {
            Some(interval) if interval.low > 0.0 && percent > threshold => Self::Regressed,
            Some(interval) if interval.high < 0.0 && percent < -threshold => Self::Improved,
            Some(interval) if interval.high < threshold && percent < -threshold => Self::NotSlower,
            Some(interval) if interval.high < threshold => Self::Unchanged,
            _ => Self::Inconclusive,
        }
    }

    /// What the rating makes of a command's status.
    pub fn status(self) -> Status {
        match self {
            Self::Regressed | Self::Wrong | Self::Vanished => Status::Failed,
            Self::Inconclusive | Self::Incomparable => Status::Inconclusive,
            Self::Improved | Self::NotSlower | Self::Unchanged | Self::Unrated => Status::Good,
        }
    }
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The change in one case's frame time.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// The selector, or both if the sides differ.
    pub scene: String,
    /// The backend, or both if the sides differ.
    pub backend: String,
    /// The rating.
    pub verdict: Rating,
    /// Whether it rests on the times of an image that got no verdict.
    pub unverified: bool,
    /// The frame time of side A or of the baselines.
    pub before_ms: Option<f64>,
    /// The frame time of side B or of the new run, which is `before_ms` times `ratio`.
    pub after_ms: Option<f64>,
    /// The estimate of after over before.
    pub ratio: Option<f64>,
    /// The same in percent; above zero is slower.
    pub change_percent: Option<f64>,
    /// Where the change lies, in percent.
    pub interval_percent: Option<Interval>,
    /// The pairs of workers, or the baselines, that it rests on.
    pub samples: usize,
    /// For an inconclusive A/B, about the budget that would settle it.
    pub seconds_needed: Option<f64>,
    /// Why it has no figures, or no firmer rating; often empty.
    pub remark: String,
}

impl Change {
    /// A change with no figures.
    pub(crate) fn bare(before: &Case, after: &Case, verdict: Rating, remark: String) -> Self {
        let both = |a: &str, b: &str| if a == b { a.into() } else { format!("{a} -> {b}") };
        Self {
            scene: both(&before.workload.scene, &after.workload.scene),
            backend: both(&before.backend, &after.backend),
            verdict,
            unverified: false,
            before_ms: None,
            after_ms: None,
            ratio: None,
            change_percent: None,
            interval_percent: None,
            samples: 0,
            seconds_needed: None,
            remark,
        }
    }

    pub(crate) fn add_remark(&mut self, remark: &str) {
        self.remark += if self.remark.is_empty() { "" } else { "; " };
        self.remark += remark;
    }

    /// The rating in words, with its label if it is unverified.
    pub fn rating(&self) -> String {
        format!("{}{}", self.verdict, if self.unverified { " (unverified)" } else { "" })
    }

    /// Fills in the estimate and the rating, from the logarithm of the ratio.
    pub(crate) fn rate(&mut self, centre: f64, interval: Option<Interval>, threshold: f64) {
        let percent = |logarithm: f64| 100.0 * logarithm.exp_m1();
        (self.ratio, self.change_percent) = (Some(centre.exp()), Some(percent(centre)));
        self.interval_percent = interval.map(|interval| interval.map(percent));
        self.verdict = Rating::of(percent(centre), self.interval_percent, threshold);
    }
}

/// The changes in all cases.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The least change that counts, in percent.
    pub threshold_percent: f64,
    /// The chance that all of the intervals hold at once.
    pub confidence: f64,
    /// One for each case.
    pub changes: Vec<Change>,
    /// How the two sides differ in drivers, machines and settings.
    pub differences: Vec<String>,
    /// What the comparison cannot know.
    pub caveats: Vec<String>,
}

impl Comparison {
    /// The worst of the ratings. If nothing could be rated, that is no answer either.
    pub fn status(&self) -> Status {
        let rated = self.changes.iter().filter(|change| change.verdict != Rating::Unrated);
        rated.map(|change| change.verdict.status()).max().unwrap_or(Status::Inconclusive)
    }
}

/// The confidence that each of `count` intervals needs for all to hold with `overall` (Bonferroni).
pub(crate) fn shared(overall: f64, count: usize) -> f64 {
    1.0 - (1.0 - overall) / count.max(1) as f64
}
