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

#[test]
fn scenes_are_timed_against_each_other_only_when_asked() {
    let scratch = Scratch::new();
    let shader = include_str!("../scripts/steps.wgsl");
    scratch.write("old.wgsl", shader.replace("200u", "4u"));
    scratch.write("new.wgsl", shader.replace("200u", "400u"));
    for options in ["", "--a-backend gl --backend gl"] {
        let ran = scratch.run(&format!("ab old.wgsl new.wgsl {options}"));
        ran.exits(2).says("`ab old.wgsl --against new.wgsl`");
    }
    scratch.run("ab --against new.wgsl").exits(2).says("one scene before it");
    scratch.run("ab old.wgsl --against absent.wgsl").exits(2).says("absent.wgsl");
    scratch.run("ab balls:count=1,2 --against balls:count=1,2,3").exits(2).says("cannot be paired");

    let ran = scratch.run(&format!(
        "ab old.wgsl --against new.wgsl {SMALL} --backend gl --budget 0.5 --json --out r"
    ));
    let change = &ran.json()["comparison"]["changes"][0];
    assert!(change["ratio"].as_f64().unwrap() > 2.0 && change["unverified"] == false, "{change}");
    assert_eq!(change["scene"], "old.wgsl -> new.wgsl");
    assert_eq!(scratch.column("r/conformance.csv", "verdict"), ["pass", "pass"]);

    scratch
        .run(&format!("ab balls:count=1,2 --against cups {SMALL} --budget 0.01 --out sweep"))
        .exits(3);
    let scenes = scratch.column("sweep/conformance.csv", "scene");
    assert_eq!(scenes, ["balls:count=1", "cups", "balls:count=2", "cups"]);
}

#[test]
fn a_shader_with_no_verdict_is_gated_against_another_as_unverified() {
    let scratch = Scratch::new();
    // The first draws nothing, and the reference cannot finish the second.
    let head = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f";
    let long = "var n = 0u; for (var i = 0u; i < 80000u + u32(p.y); i++) { n = n * 3u + i; }";
    scratch.write("old.wgsl", format!("{head} {{ return vec4f(0, 0, 0, 1); }}"));
    scratch.write("new.wgsl", format!("{head} {{ {long} return vec4f(f32(n & 1u)); }}"));
    scratch
        .run("ab old.wgsl --against new.wgsl --size 8x4 --backend gl --budget 0.01 --out r")
        .exits(3);
    assert_eq!(scratch.column("r/conformance.csv", "verdict"), ["inconclusive"; 2]);

    let rate = |ratio: f64, is_against: bool| {
        let mut run = scratch.load("r");
        run.origin.settings.experiment.as_mut().unwrap().accepts_unverified &= is_against;
        for (case, time) in run.cases.iter_mut().zip([1.0, ratio]) {
            case.repetitions[0].burst_ms = vec![time];
            case.repetitions = vec![case.repetitions[0].clone(); 9];
        }
        scratch.write("timed.json", json!(run).to_string());
        scratch.run("report timed.json")
    };
    rate(1.0, true).exits(0).says("Unverified: 2 inconclusive").says("1 unchanged (unverified)");
    rate(3.0, true).exits(1).says("1 regressed (unverified)");
    rate(1.0, false).exits(3);
}

fn retime(run: &mut Value, milliseconds: f64) {
    (0..2).for_each(|case| retime_case(&mut run["cases"][case], milliseconds));
}

#[test]
fn runs_with_no_times_are_not_unchanged() {
    let scratch = Scratch::new();
    scratch.run("check cups --size 320x180 --backend cpu --out r").exits(0);
    scratch.run("compare r r").exits(3).says("1 inconclusive").says("neither side was timed");
}

#[test]
fn an_image_with_no_verdict_is_rated_only_if_it_is_the_baseline_s() {
    let scratch = Scratch::new();
    let stored = |folder: &str, time, edit: &dyn Fn(&mut Value)| {
        scratch.stored_run(folder, |run| {
            retime(run, time);
            run["cases"][0]["verdict"] = json!("inconclusive");
            edit(&mut run["cases"][0]);
        });
        scratch.run(&format!("compare base {folder}"))
    };
    let drew = |hashes: [&'static str; 2]| {
        move |case: &mut Value| {
            (0..5).for_each(|at| case["repetitions"][at]["output_hash"] = json!(hashes[at / 4]))
        }
    };
    // The baseline is as commit acebc08 stored it, with the hash in its image's name.
    let same = "3f5f31febe3118cf";
    stored("base", 100.0, &|_| {}).exits(0).says("1 unchanged (unverified)");
    stored("same", 100.0, &drew([same; 2])).exits(0).says("1 unchanged (unverified)");
    stored("slower", 200.0, &drew([same; 2])).exits(1).says("1 regressed (unverified)");
    stored("other", 100.0, &drew(["0"; 2])).exits(3).says("is not the baseline's");
    stored("once-other", 100.0, &drew([same, "0"])).exits(3);
    stored("unsaved", 100.0, &|case| case["pixels"] = json!(null)).exits(3);
    stored("earlier-pass", 100.0, &|case| case["diagnosis"] = json!("in pass 1 of 2: ")).exits(3);
    scratch.run("compare base other --force").exits(3);

    scratch.run(&format!("run cups {SMALL} --backend gl --repetitions 1 --out real")).exits(0);
    let case = scratch.load("real").cases.remove(0);
    let hash = case.repetitions[0].output_hash.as_ref().unwrap();
    assert!(case.pixels.unwrap().images.actual.unwrap().ends_with(&format!("-{hash}.png")));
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
    new("work", 200.0, &|case| case["work"]["hash"] = json!("0"))
        .exits(3)
        .says("--edited rates it");
    scratch.run("compare base work --edited").exits(1).says("2 regressed");
    new("size", 200.0, &|case| case["width"] = json!(8)).exits(3).says("another workload");
    scratch.run("compare base size --edited").exits(3);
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
