//! Records made up for tests.

use proofmark_results::*;

pub fn repetition(frame_ms: Vec<f64>) -> Repetition {
    let samples =
        Samples { cpu_ms: frame_ms.clone(), gpu_ms: vec![None; frame_ms.len()], frame_ms };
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
