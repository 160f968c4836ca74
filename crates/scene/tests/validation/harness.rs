//! Runs tables of changes to the sound scene.

use proofmark_scene::*;

use crate::sound::sound;

/// Part of the message that refuses a change, or [`ACCEPTED`], and the change.
pub type Case = (&'static str, fn(&mut Still));

pub const ACCEPTED: &str = "";

/// Validates the resources of each case, but not its frame.
#[track_caller]
pub fn check_resources(cases: &[Case]) {
    check(cases, |still| ValidResources::new(still.resources).map(drop));
}

/// Validates the frame of each case, whose resources must be sound.
#[track_caller]
pub fn check_frames(cases: &[Case]) {
    check(cases, |Still { resources, frame }| {
        ValidFrame::new(&ValidResources::new(resources).unwrap(), frame).map(drop)
    });
}

#[track_caller]
fn check(cases: &[Case], validate: fn(Still) -> Result<(), InvalidScene>) {
    validate(sound()).unwrap();
    let mut surprises = Vec::new();
    for (row, &(expected, change)) in cases.iter().enumerate() {
        let mut still = sound();
        change(&mut still);
        match validate(still).map_err(|error| error.to_string()) {
            Ok(()) if expected == ACCEPTED => {}
            Err(message) if expected != ACCEPTED && message.contains(expected) => {}
            other => surprises.push(format!("row {row}: expected {expected:?}, got {other:?}")),
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}
