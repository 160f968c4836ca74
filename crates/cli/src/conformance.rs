//! Conformance as an assertion, for `cargo test`.

use std::sync::{Mutex, PoisonError};

use proofmark_results::Verdict;
use proofmark_runner::{BackendKind, Executor, Prepared, RunError};
use proofmark_scene::{OpenOptions, Scene};

/// Draws frame `frame` of `scene` on the first device of each of `backends`, in this process, and
/// judges every pixel.
///
/// # Panics
/// With the diagnosis of each backend that does not pass. One that cannot run does not pass, and
/// nor does an image that is inconclusive.
#[track_caller]
pub fn assert_conforms(scene: &dyn Scene, frame: u32, backends: &[BackendKind]) {
    // Tests run on several threads, and not every loader and driver is safe to start like that.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    assert!(!backends.is_empty(), "no backend is named, so nothing would be checked");
    let prepared = match Prepared::new("the scene", scene, frame, false) {
        Ok(prepared) => prepared,
        Err(error) => panic!("{error}"),
    };
    let check = |backend| -> Result<_, RunError> {
        Executor::open(backend, &OpenOptions::default())?.check(&prepared)
    };
    let complaints = backends.iter().filter_map(|&backend| match check(backend) {
        Ok(found) if found.verdict == Verdict::Pass => None,
        Ok(found) => Some(format!("\n{}: {}: {}", backend.name(), found.verdict, found.diagnosis)),
        Err(error) => Some(format!("\n{}: {error}", backend.name())),
    });
    let complaints: String = complaints.collect();
    assert!(complaints.is_empty(), "frame {frame} does not conform:{complaints}");
}
