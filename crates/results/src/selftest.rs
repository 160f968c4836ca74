//! What came of planting faults.

use serde::{Deserialize, Serialize};

use crate::{Device, Status, Verdict, Workload};

/// The faults planted on one backend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selftest {
    /// The backend's name.
    pub backend: String,
    /// Its device.
    pub device: Device,
    /// Each scene, with every fault.
    pub scenes: Vec<SceneTrials>,
    /// If the probes were searched, those that catch a fault that no scene does.
    pub probes: Option<Vec<SceneTrials>>,
}

/// The faults planted in one scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SceneTrials {
    /// The scene and its frame.
    pub workload: Workload,
    /// The verdict with no fault planted, or what stopped the worker.
    pub verdict: Verdict,
    /// Why, if it is not a pass.
    pub diagnosis: String,
    /// The faults that were tried.
    pub trials: Vec<Trial>,
}

/// One fault in one scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The fault's name.
    pub fault: String,
    /// What came of it.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The file that holds the faulty output, if it was saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
}

/// What came of a fault at its standard strength.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "kebab-case")]
pub enum Outcome {
    /// It changes no pixel.
    NotApplicable,
    /// The image fails.
    Caught {
        /// For a graded fault, the weakest of its strengths down to which it is caught.
        weakest: Option<f64>,
        /// What that measures.
        unit: String,
    },
    /// It changes pixels, but only within legal variation.
    Missed {
        /// How many it changes.
        changed_pixels: u64,
        /// By how many levels at most.
        largest_difference: u8,
    },
}

impl SceneTrials {
    /// What came of `fault`, if it was tried.
    pub fn outcome(&self, fault: &str) -> Option<&Outcome> {
        self.trials.iter().find(|trial| trial.fault == fault).map(|trial| &trial.outcome)
    }

    /// Whether `fault` is caught.
    pub fn catches(&self, fault: &str) -> bool {
        matches!(self.outcome(fault), Some(Outcome::Caught { .. }))
    }
}

impl Selftest {
    /// No trials yet.
    pub fn new(backend: &str, device: Device) -> Self {
        Self { backend: backend.into(), device, scenes: Vec::new(), probes: None }
    }

    /// The names of the faults, in the order tried.
    pub fn faults(&self) -> Vec<&str> {
        let fullest = self.scenes.iter().max_by_key(|scene| scene.trials.len());
        fullest.iter().flat_map(|scene| &scene.trials).map(|trial| trial.fault.as_str()).collect()
    }

    /// The faults that neither a scene nor a probe catches.
    pub fn uncaught(&self) -> Vec<&str> {
        let tried = || self.scenes.iter().chain(self.probes.iter().flatten());
        self.faults()
            .into_iter()
            .filter(|fault| !tried().any(|scene| scene.catches(fault)))
            .collect()
    }

    /// How many pairs of a fault and a scene are caught, and how many change any pixel.
    pub fn pairs(&self) -> (usize, usize) {
        let outcomes =
            || self.scenes.iter().flat_map(|scene| &scene.trials).map(|trial| &trial.outcome);
        (
            outcomes().filter(|outcome| matches!(outcome, Outcome::Caught { .. })).count(),
            outcomes().filter(|outcome| **outcome != Outcome::NotApplicable).count(),
        )
    }

    /// That of the scenes with no fault planted. It is inconclusive at best if a fault has
    /// escaped even the probes.
    pub fn status(&self) -> Status {
        let escaped = self.probes.is_some() && !self.uncaught().is_empty();
        let worst =
            self.scenes.iter().map(|scene| scene.verdict.status()).max().unwrap_or(Status::Good);
        match worst {
            Status::Good if self.faults().is_empty() => Status::NotRun,
            Status::Good if escaped => Status::Inconclusive,
            other => other,
        }
    }
}
