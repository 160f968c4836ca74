//! `ab` and `compare`. No test here rests on how long anything takes, short of a hundredfold load.

use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn a_hundred_times_the_work_is_slower_and_both_sides_are_judged() {
    let scratch = Scratch::new();
    let sides = format!("--a-exe {PROGRAM} --b-set count=2000 --b-backend gles");
    let ran = scratch
        .run(&format!("ab balls:count=20 {SMALL} --backend gl {sides} --budget 4 --json --out r"));
    let change = &ran.json()["comparison"]["changes"][0];
    assert!(change["ratio"].as_f64().unwrap() > 2.0, "{change}");
    // Eight pairs are the fewest that give an interval, and a crowded machine may fit fewer.
    let has_interval = change["samples"].as_u64().unwrap() >= 8;
    assert_eq!(change["verdict"], if has_interval { "regressed" } else { "inconclusive" });
    let code = ran.code.unwrap();
    assert_eq!(code, if has_interval { 1 } else { 3 });
    assert_eq!(scratch.column("r/conformance.csv", "verdict"), ["pass", "pass"]);
    assert_eq!(
        scratch.column("r/conformance.csv", "scene"),
        ["balls:count=20", "balls:count=2000"]
    );
    scratch.run("report r").exits(code).says("gl -> gles");
}

#[test]
fn too_short_a_budget_says_what_an_answer_needs() {
    let ran = Scratch::new().run(&format!("ab cups {SMALL} --budget 0.01"));
    ran.exits(3).says("an answer needs about --budget");
}

#[test]
fn a_side_that_draws_wrongly_fails_however_fast_it_is() {
    let (name, value) = BROKEN_DEPTH;
    let ran = Scratch::new().run(&format!("ab cups {SMALL} --backend gl --b-env {name}={value}"));
    ran.exits(1).says("side B: fail").says("Side B: LP_PERF=no_depth");
}

/// Gives every frame of the stored run about `milliseconds`.
fn retime(run: &mut Value, milliseconds: f64) {
    for case in run["cases"].as_array_mut().unwrap() {
        for (index, repetition) in
            case["repetitions"].as_array_mut().unwrap().iter_mut().enumerate()
        {
            let times = repetition["samples"]["frame_ms"].as_array_mut().unwrap();
            times.fill(json!(milliseconds * (1.0 + 0.001 * index as f64)));
        }
    }
}

#[test]
fn several_baselines_show_what_one_cannot() {
    let scratch = Scratch::new();
    for time in [99.0, 100.0, 100.5, 101.0, 110.0, 150.0] {
        scratch.stored_run(&time.to_string(), |run| retime(run, time));
    }
    scratch.run("compare 100 100").exits(0).says("2 unchanged").says("cannot be known");
    scratch.run("compare 100 110").exits(3).says("it may be drift");
    scratch.run("compare 100 150 --markdown pr.md").exits(1).says("2 regressed").says("+50.0%");
    assert!(scratch.read("pr.md").contains("| **regressed** |"));
    scratch.run("compare 150 100").exits(0).says("2 improved");
    scratch.run("compare 99 100 100.5 101 110").exits(1).says("2 regressed");
    scratch.run("compare 99 110 150 110").exits(3);
}

#[test]
fn only_like_is_rated_against_like() {
    let scratch = Scratch::new();
    scratch.stored_run("base", |run| retime(run, 100.0));
    let new = |folder: &str, time: f64, edit: &dyn Fn(&mut Value)| {
        scratch.stored_run(folder, |run| {
            retime(run, time);
            (0..2).for_each(|case| edit(&mut run["cases"][case]));
        });
        scratch.run(&format!("compare base {folder}"))
    };
    new("work", 200.0, &|case| case["work"]["hash"] = json!("0")).exits(3).says("another workload");
    scratch.run("compare base work --force").exits(1).says("2 regressed");
    new("device", 200.0, &|case| case["device"]["name"] = json!("softpipe"))
        .exits(3)
        .says("another device");
    new("driver", 200.0, &|case| case["device"]["driver"] = json!("Mesa 99"))
        .exits(1)
        .says("-> Mesa 99");
    new("wrong", 50.0, &|case| case["verdict"] = json!("fail")).exits(1).says("2 wrong");
    new("gone", 100.0, &|case| case["scene"] = json!("other")).exits(1).says("2 vanished");
    new("unfinished", 100.0, &|case| case["verdict"] = json!(null)).exits(3);
}

#[test]
fn files_that_a_spreadsheet_saved_again_change_no_comparison() {
    let scratch = Scratch::new();
    scratch.stored_run("r", |_| {});
    scratch.run("report r").exits(0);
    let before = scratch.run("compare r r --json").stdout;
    for file in ["r/summary.csv", "r/frames.csv"] {
        let saved = scratch.read(file).replace(',', ";").replace('.', ",").replace('\n', "\r\n");
        scratch.write(file, format!("\u{feff}{saved}"));
    }
    scratch.write(
        "r/run.json",
        format!("\u{feff}{}", scratch.read("r/run.json").replace('\n', "\r\n")),
    );
    assert_eq!(scratch.run("compare r r --json").stdout, before);
    scratch.run("compare r/summary.csv r").exits(2).says("name the run's folder");
}
