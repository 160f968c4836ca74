//! A scene that the reference cannot run is inconclusive, and costs no other scene its verdict.

use std::time::Duration;

use proofmark::Catalog;
use proofmark::results::{Store, Verdict, Workload};
use proofmark::runner::worker::Launcher;
use proofmark::runner::{DeviceChoice, Plan, Supervisor};

use crate::harness::*;

const HEAD: &str = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f";
const TINY: &str = "--size 8x4";

/// `plain.wgsl` passes. The reference stops `long.wgsl`, and refuses `override.wgsl` when it
/// compiles it. `atomic.wgsl` is refused as it is read.
fn scenes() -> Scratch {
    let scratch = Scratch::new();
    for (name, before, body) in [
        ("plain", "", "return vec4f(0.2, 0.4, 0.6, 1);"),
        (
            "long",
            "",
            "var sum = 0u;
            for (var i = 0u; i < 80000u + u32(p.y); i++) { sum = sum * 3u + i; }
            return vec4f(f32(sum & 1u));",
        ),
        ("override", "override gain = 0.5;", "return vec4f(gain);"),
        (
            "atomic",
            "@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;",
            "return vec4f(f32(atomicAdd(&count, 1u)));",
        ),
    ] {
        scratch.write(&format!("{name}.wgsl"), format!("{before} {HEAD} {{ {body} }}"));
    }
    scratch
}

#[test]
fn the_other_scenes_of_a_run_get_their_verdicts() {
    let files = "long.wgsl override.wgsl atomic.wgsl plain.wgsl";
    for command in ["check", "run --duration 0.05 --warm-up 0.01 --repetitions 2"] {
        let scratch = scenes();
        let backends = "--backend vulkan,cpu";
        scratch.run(&format!("{command} {files} {TINY} {backends} --out r")).exits(3);
        assert!(scratch.path("r/report.html").exists());
        let cases = scratch.load("r").cases;
        let reasons = ["the loop on line 2", "override.wgsl:1: ", "atomic.wgsl:1: "];
        for (pair, reason) in cases.chunks(2).zip(reasons) {
            for case in pair {
                assert_eq!(case.verdict, Some(Verdict::Inconclusive), "{case:?}");
                assert!(case.diagnosis.contains("the reference cannot run"), "{case:?}");
                assert!(case.diagnosis.contains(reason) && case.timed().is_empty(), "{case:?}");
            }
        }
        assert!(cases[6..].iter().map(|case| case.verdict).eq([Some(Verdict::Pass); 2]));
    }
}

#[test]
fn every_command_names_the_reference() {
    let scratch = scenes();
    scratch.run(&format!("render plain.wgsl {TINY} -o plain.png")).exits(0);
    for command in [
        format!("check long.wgsl {TINY} --backend cpu"),
        format!("selftest long.wgsl {TINY} --backend gl"),
        format!("ab long.wgsl {TINY} --backend gl"),
        format!("render long.wgsl {TINY} -o long.png"),
        format!("render atomic.wgsl {TINY} -o atomic.png"),
        "judge long.wgsl plain.png".into(),
        "judge atomic.wgsl plain.png".into(),
    ] {
        scratch.run(&command).exits(3).says("the reference cannot run");
    }
}

#[test]
fn a_loop_that_hangs_one_worker_is_given_to_no_other() {
    let (scratch, catalog) = (scenes(), &Catalog::builtin());
    let plan = Plan {
        scenes: vec![scratch.path("long.wgsl").display().to_string()],
        template: Workload { width: 8, height: 4, samples: 1, ..Workload::default() },
        backends: ["gl", "gles", "vulkan"].map(|name| name.parse().unwrap()).into(),
        devices: DeviceChoice { selector: Some("llvmpipe".into()), require_hardware: false },
        ..Plan::default()
    };
    let timeout = Duration::from_secs(60);
    let sound = Launcher { program: PROGRAM.into(), environment: Vec::new(), timeout };
    let mut run = plan.into_run(catalog, &sound).unwrap();
    let store = &Store::create(&scratch.path("r"), &run).unwrap();
    // llvmpipe cuts long loops short, so the worker has to be hung for it.
    let (program, timeout) = (scratch.wrapper("worker", "kill -STOP $$"), Duration::from_secs(1));
    let launcher = &Launcher { program, timeout, ..sound };
    let supervisor = Supervisor { catalog, launcher, store, jobs: Some(1), observer: &|_| {} };
    supervisor.finish(&mut run).unwrap();
    assert!(run.cases.iter().map(|case| case.verdict).eq([Some(Verdict::Inconclusive); 3]));
    assert!(run.cases[0].diagnosis.contains("no answer in 1 s"), "{}", run.cases[0].diagnosis);
    assert_eq!(scratch.read("worker.starts").lines().count(), 1);
}
