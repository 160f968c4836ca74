//! Records made up for tests.

use proofmark_results::*;

pub fn repetition(frame_ms: Vec<f64>) -> Repetition {
    let samples = Samples {
        cpu_ms: frame_ms.clone(),
        gpu_ms: vec![None; frame_ms.len()],
        frame_ms,
        ..Samples::default()
    };
    Repetition { samples, ..Repetition::default() }
}

/// A case that passed, with the frame times of each repetition.
pub fn passed(backend: &str, repetitions: impl IntoIterator<Item = Vec<f64>>) -> Case {
    Case {
        backend: backend.into(),
        verdict: Some(Verdict::Pass),
        work: Some(Work { draws: 1000, ..Work::default() }),
        repetitions: repetitions.into_iter().map(repetition).collect(),
        ..Case::default()
    }
}

pub fn run(cases: Vec<Case>) -> Run {
    Run::new(Origin::default(), cases)
}

pub const RULES: Rules = Rules { threshold_percent: 3.0, edited: false, force: false };

/// The run as an A/B run, whose cases come in twos.
pub fn as_experiment(mut run: Run) -> Run {
    run.origin.settings.experiment = Some(Experiment {
        threshold_percent: 3.0,
        budget_seconds: 1.0,
        sides: Default::default(),
        accepts_unverified: false,
    });
    run
}
