//! A run's folder, and its format.

use serde_json::json;

use crate::harness::*;

const CHECK: &str = "check cups --size 320x180 --backend cpu";

#[test]
fn a_run_is_never_overwritten() {
    let scratch = Scratch::new();
    scratch.run(&format!("{CHECK} --out r")).exits(0);
    let before = scratch.read("r/run.json");
    scratch.run(&format!("{CHECK} --out r")).exits(2).says("already holds a run");
    scratch.run("check planet --out r --resume").exits(2).says("other scenes");
    scratch.run(&format!("{CHECK} --out r --resume")).exits(0);
    scratch.run("compare r r --html r/run.json").exits(2).says("would replace the run");
    assert_eq!(scratch.read("r/run.json"), before);
}

#[test]
fn runs_at_once_do_not_collide() {
    let scratch = Scratch::new();
    let at_once = |arguments: &str| {
        let children = [0; 3].map(|_| spawn(&mut scratch.command(arguments)));
        let mut codes = children.map(|child| Ran::after(child).code.unwrap());
        codes.sort_unstable();
        codes
    };
    assert_eq!(at_once(CHECK), [0, 0, 0]);
    assert_eq!(std::fs::read_dir(scratch.path("bench-results")).unwrap().count(), 3);
    assert_eq!(at_once(&format!("{CHECK} --out r")), [0, 2, 2]);
}

#[test]
fn a_folder_that_cannot_be_written_is_found_before_measuring() {
    let scratch = Scratch::new();
    scratch.write("file", "");
    scratch
        .run("run --duration 600 --backend cpu --out file/r")
        .exits(2)
        .says("cannot write file/r");
}

#[test]
fn running_out_of_room_is_an_error_that_loses_nothing() {
    let scratch = Scratch::new();
    // Files may have 32 KiB, which the first scene's images fit in and the second's do not.
    let check = "proofmark check balls:count=1 balls --size 320x180 --backend cpu --jobs 1 --out r";
    scratch
        .shell(&format!("trap '' XFSZ; ulimit -f 64; {check}"))
        .exits(2)
        .says("cannot write r/images");
    scratch.run("report r").exits(3).says("1 case did not finish");
    scratch.run("check --resume r").exits(0).says("2 pass");
}

#[test]
fn a_run_of_format_1_opens_with_its_figures() {
    let scratch = Scratch::new();
    scratch.stored_run("r", |run| run["a field of a later release"] = json!([1]));
    scratch.run("report r").exits(0);
    assert!(scratch.read("r/run.json").contains("a later release"));
    assert_eq!(scratch.column("r/summary.csv", "backend"), ["wgpu-gl", "gl"]);
    assert_eq!(scratch.column("r/summary.csv", "frame_ms_median"), ["2.339309", "2.237116"]);
}

#[test]
fn a_run_that_is_newer_or_damaged_is_refused_and_left_alone() {
    let scratch = Scratch::new();
    scratch.stored_run("newer", |run| *run = json!({ "format": 2 }));
    scratch.run("report newer").exits(2).says("format 2");
    assert_eq!(std::fs::read_dir(scratch.path("newer")).unwrap().count(), 1);
    scratch.stored_run("short", |run| {
        run["cases"][0]["repetitions"][0]["samples"]["cpu_ms"] = json!([])
    });
    scratch.run("report short").exits(2).says("frame times");
    scratch.stored_run("astray", |run| run["cases"][0]["shaders"] = json!(["images/../../x"]));
    scratch.run("report astray --out copy").exits(2).says("outside images/");
}

#[test]
fn a_run_is_not_finished_with_another_scene_or_driver_than_it_began_with() {
    let scratch = Scratch::new();
    let shader =
        |level| format!("@fragment fn main() -> @location(0) vec4f {{ return vec4f({level}); }}");
    scratch.write("s.wgsl", shader(0.5));
    scratch.run("run s.wgsl --size 8x8 --backend gl --device llvmpipe --quick --out r").exits(0);
    let mut run = scratch.load("r");
    run.cases[0].verdict = None;
    run.cases[0].repetitions.pop();
    scratch.write("r/run.json", json!(run).to_string());

    let threads = scratch.run_with(&[("LP_NUM_THREADS", "1")], "run --resume r");
    threads.exits(2).says("LP_NUM_THREADS was unset and is now 1");
    let mut updated = run.clone();
    updated.cases[0].device.driver = "Mesa 1.0".into();
    std::fs::create_dir(scratch.path("updated")).unwrap();
    scratch.write("updated/run.json", json!(updated).to_string());
    scratch.run("run --resume updated").exits(2).says("Mesa 1.0").says("now opens llvmpipe");
    scratch.write("s.wgsl", shader(0.25));
    scratch.run("run --resume r").exits(2).says("edited");
    scratch.write("s.wgsl", shader(0.5));
    scratch.run("run --resume r").exits(0);
}
