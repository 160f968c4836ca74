//! The scene's conformance, in this process and through the crate's own program.

use std::process::Command;

use proofmark::scene::{Output, Size};
use proofmark::{BackendKind, assert_conforms};
use proofmark_example::Wheel;

#[test]
fn every_backend_draws_the_wheel_rightly() {
    let wheel = Wheel::new(Output::new(Size::new(320, 180)), 12);
    assert_conforms(&wheel, 25, BackendKind::ALL);
}

#[test]
#[should_panic(expected = "inconclusive: nothing is drawn")]
fn an_empty_image_is_no_proof() {
    assert_conforms(&Wheel::new(Output::new(Size::new(32, 18)), 0), 0, &[BackendKind::CPU]);
}

#[test]
fn the_program_checks_and_times_a_sweep() {
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_proofmark-example"))
        .args("run wheel:blades=5,50 --backend gl --size 320x180 --quick".split(' '))
        .current_dir(&folder)
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("2 pass"), "{output:?}");
}
