//! Workers that misbehave. Each is the real program behind a script that spoils its start.

use std::time::Duration;

use proofmark::Catalog;
use proofmark::results::{Case, Settings, Store, Verdict, Workload};
use proofmark::runner::worker::Launcher;
use proofmark::runner::{DeviceChoice, Plan, RunError, Supervisor};

use crate::harness::*;

/// Checks two scenes on `gl`, with workers that run `prelude` first.
fn check(prelude: &str, timeout_seconds: u64) -> Result<Vec<Case>, RunError> {
    let (scratch, catalog) = (Scratch::new(), &Catalog::builtin());
    let plan = Plan {
        scenes: vec!["cups".into(), "balls:count=50".into()],
        template: Workload { width: 320, height: 180, samples: 1, ..Workload::default() },
        backends: vec!["gl".parse().unwrap()],
        devices: DeviceChoice { selector: Some("llvmpipe".into()), require_hardware: false },
        settings: Settings::default(),
        ..Plan::default()
    };
    let sound = Launcher {
        program: PROGRAM.into(),
        environment: Vec::new(),
        timeout: Duration::from_secs(60),
    };
    let mut run = plan.into_run(catalog, &sound)?;
    let store = &Store::create(&scratch.path("r"), &run)?;
    let (program, timeout) =
        (scratch.wrapper("worker", prelude), Duration::from_secs(timeout_seconds));
    let launcher = &Launcher { program, timeout, ..sound };
    Supervisor { catalog, launcher, store, jobs: Some(1), observer: &|_| {} }.finish(&mut run)?;
    assert_eq!(scratch.load("r"), run, "all is saved");
    Ok(run.cases)
}

/// The first case, when only the first worker runs `prelude`. The second case must not suffer.
fn first_case(prelude: &str, timeout_seconds: u64, verdict: Verdict) -> Case {
    let mut cases = check(&format!("if [ $n = 0 ]; then {prelude}; fi"), timeout_seconds).unwrap();
    let verdicts: Vec<_> = cases.iter().map(|case| case.verdict).collect();
    assert_eq!(verdicts, [Some(verdict), Some(Verdict::Pass)], "{cases:#?}");
    cases.remove(0)
}

#[test]
fn a_crash_costs_one_case_and_keeps_the_last_output() {
    let case = first_case(
        "seq 9999 >&2; echo device lost >&2; ulimit -c 0; kill -SEGV $$",
        60,
        Verdict::Crash,
    );
    assert!(case.diagnosis.contains("SIGSEGV"), "{}", case.diagnosis);
    assert!(case.driver_output.ends_with("9999\ndevice lost") && case.driver_output.len() <= 4096);
}

#[test]
fn a_hang_costs_one_case() {
    let case = first_case("echo waiting for the GPU >&2; kill -STOP $$", 5, Verdict::Timeout);
    assert_eq!(case.driver_output, "waiting for the GPU");
}

#[test]
fn running_out_of_memory_costs_one_case() {
    first_case("ulimit -c 0; ulimit -v 60000", 60, Verdict::Crash);
}

#[test]
fn rubbish_on_standard_output_costs_nothing() {
    // Mesa prints every shader that it compiles.
    let prelude =
        r"printf '\377\0PMSG'; seq 99999; export MESA_GLSL=dump MESA_SHADER_CACHE_DISABLE=true";
    first_case(prelude, 60, Verdict::Pass);
}

#[test]
fn rubbish_among_the_answers_costs_one_case() {
    let prelude = "printf '\\nproofmark worker, protocol 1\\nnot an answer'";
    assert!(first_case(prelude, 60, Verdict::Crash).diagnosis.contains("garbled"));
}

#[test]
fn a_worker_of_another_protocol_is_refused() {
    let error = check("echo proofmark worker, protocol 99", 60).unwrap_err();
    assert!(error.to_string().contains("protocol 99"), "{error}");
}

#[test]
fn wrong_pixels_that_a_second_try_does_not_repeat_are_flaky() {
    let (name, value) = BROKEN_DEPTH;
    let case = first_case(&format!("export {name}={value}"), 60, Verdict::Flaky);
    assert!(case.pixels.unwrap().failed_pixels > 0);
}

#[test]
fn a_crash_in_the_second_try_stands() {
    let (name, value) = BROKEN_DEPTH;
    let cases =
        check(&format!("case $n in 0) export {name}={value};; 1) exit 9;; esac"), 60).unwrap();
    assert_eq!(cases[0].verdict, Some(Verdict::Crash));
}

#[test]
fn a_message_from_validation_fails_the_case() {
    // No backend makes an error, so the layer is given two features that it reports as clashing.
    let features =
        ["GPU_ASSISTED", "DEBUG_PRINTF"].map(|it| format!("VK_VALIDATION_FEATURE_ENABLE_{it}_EXT"));
    let features = features.join(":");
    let check = format!("check cups {SMALL} --backend vulkan,wgpu-vulkan --validate");
    Scratch::new()
        .run_with(&[("VK_LAYER_ENABLES", &features)], &check)
        .exits(1)
        .says("fail: validation: ")
        .says("2 fail");
}

#[test]
fn an_endless_loop_is_stopped_in_drivers_and_in_the_reference() {
    let scratch = Scratch::new();
    let shader = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
        var x = p.x;
        while x > 0.0 { x = x * 0.5 + 1.0; }
        return vec4f(x); }";
    scratch.write("endless.wgsl", shader);
    let check = "check endless.wgsl cups --size 32x18 --backend gl,vulkan,cpu --timeout 10 --out r";
    scratch.run(check).exits(3).says("the loop on line 3");
    let verdicts = scratch.column("r/conformance.csv", "verdict");
    assert_eq!(verdicts[..3], ["inconclusive"; 3]);
    assert!(verdicts[3..].iter().all(|verdict| verdict == "pass" || verdict == "inconclusive"));
}

#[test]
fn an_index_far_out_of_range_harms_no_backend() {
    let scratch = Scratch::new();
    let shader = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
        var list = array<f32, 40>();
        list[i32(p.x) * 1000003 - 5] = 1.0;
        return vec4f(list[0], list[39], list[u32(p.y) * 99991u], 1.0); }";
    scratch.write("wild.wgsl", shader);
    let ran = scratch.run("check wild.wgsl --size 64x36 --validate --out r");
    ran.exits(0).says("pass: warning").says("out of bounds at wild.wgsl:");
    assert_eq!(scratch.column("r/conformance.csv", "verdict"), ["pass"; 6]);
}

#[test]
fn a_driver_that_crashes_as_soon_as_it_loads_is_a_crash_and_not_an_absence() {
    let scratch = Scratch::new();
    scratch.wrapper("broken", "exit 9");
    scratch
        .run(&format!("ab cups {SMALL} --backend gl --b-exe ./broken --out r"))
        .exits(1)
        .says("side B: crash");
}
