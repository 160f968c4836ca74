//! The main job: `run`, `check` and the lists.

use std::collections::HashSet;

use proofmark::{BackendKind, Catalog};

use crate::harness::*;

fn number(row: &Row, column: &str) -> Option<f64> {
    row[column].parse().ok()
}

fn sorted(rows: &[&Row], column: &str) -> Vec<f64> {
    let mut values: Vec<f64> = rows.iter().filter_map(|row| number(row, column)).collect();
    values.sort_by(f64::total_cmp);
    values
}

fn median(sorted: &[f64]) -> Option<f64> {
    let count = sorted.len();
    (count > 0).then(|| (sorted[(count - 1) / 2] + sorted[count / 2]) / 2.0)
}

/// Every figure of a summary row but its ratio, from the frames and the documented formulas.
fn recompute(frames: &[&Row]) -> Vec<(&'static str, Option<f64>)> {
    let (times, gpu) = (sorted(frames, "frame_ms"), sorted(frames, "gpu_ms"));
    let count = times.len();
    let mean = times.iter().sum::<f64>() / count as f64;
    let squares: f64 = times.iter().map(|time| (time - mean).powi(2)).sum();
    let rank = |per_mille: usize| {
        (count * (1000 - per_mille) >= 1000).then(|| times[(count * per_mille).div_ceil(1000) - 1])
    };
    let worst =
        |n: usize| (n > 0).then(|| 1000.0 * n as f64 / times[count - n..].iter().sum::<f64>());
    let of_repetition = |repetition: i32| {
        let own = frames.iter().filter(|row| row["repetition"] == repetition.to_string());
        median(&sorted(&own.copied().collect::<Vec<_>>(), "frame_ms")).unwrap()
    };
    let medians: Vec<f64> = (0..5).map(of_repetition).collect();
    let pairs = (0..5).flat_map(|late| (0..late).map(move |early| (early, late)));
    let mut slopes: Vec<f64> =
        pairs.map(|(i, j)| (medians[j] / medians[i]).ln() / (j - i) as f64).collect();
    slopes.sort_by(f64::total_cmp);
    vec![
        ("frames", Some(count as f64)),
        ("fps", Some(1000.0 / mean)),
        ("frame_ms_median", median(&times)),
        ("frame_ms_p99", rank(990)),
        ("cpu_ms_median", median(&sorted(frames, "cpu_ms"))),
        ("gpu_ms_median", median(&gpu).filter(|_| 2 * gpu.len() >= count)),
        ("repetitions", Some(5.0)),
        ("frame_ms_low", medians.iter().copied().reduce(f64::min)),
        ("frame_ms_high", medians.iter().copied().reduce(f64::max)),
        ("confidence", Some(1.0 - 2.0 / 32.0)),
        ("frame_ms_mean", Some(mean)),
        ("frame_ms_deviation", Some((squares / (count - 1) as f64).sqrt())),
        ("frame_ms_p95", rank(950)),
        ("frame_ms_p999", rank(999)),
        ("frame_ms_max", times.last().copied()),
        ("fps_mean_of_worst_1_percent", worst(count / 100)),
        ("fps_mean_of_worst_01_percent", worst(count / 1000)),
        ("gpu_rejected", Some((count - gpu.len()) as f64)),
        ("drift_percent", median(&slopes).map(|slope| 100.0 * ((4.0 * slope).exp() - 1.0))),
    ]
}

#[test]
fn every_figure_in_the_summary_follows_from_the_frames() {
    let scratch = Scratch::new();
    let scenes = "planet balls:count=200:draw=per-ball";
    let ran = scratch.run(&format!("run {scenes} {SMALL} --backend gl,wgpu-gl,vulkan,cpu --out r"));
    ran.exits(0).says("[software]").says("wgpu-gl / gl");
    let (summary, frames) = (scratch.csv("r/summary.csv"), scratch.csv("r/frames.csv"));
    assert_eq!(summary.len(), 8);
    for row in &summary {
        let is_own =
            |frame: &&Row| ["scene", "backend", "device"].iter().all(|&k| frame[k] == row[k]);
        let own: Vec<&Row> = frames.iter().filter(is_own).collect();
        let rivals: Vec<&Row> = summary
            .iter()
            .filter(|it| it["scene"] == row["scene"] && it["backend"] != "cpu")
            .collect();
        let ratio = (number(row, "frame_ms_median").filter(|_| row["backend"] != "cpu"))
            .map(|it| it / sorted(&rivals, "frame_ms_median")[0]);
        let mut figures = recompute(&own);
        figures.push(("ratio_to_fastest", ratio));
        let labels = ["scene", "backend", "device", "verdict", "software", "side", "case"];
        assert_eq!(figures.len() + labels.len(), row.len(), "a column is not recomputed");
        for (column, expected) in figures {
            let agree = match (number(row, column), expected) {
                (Some(stated), Some(expected)) => {
                    (stated - expected).abs() <= 1e-9 * expected.abs().max(1.0)
                }
                (stated, expected) => stated == expected,
            };
            assert!(agree, "{column} should be {expected:?} in {row:?}");
        }
        assert_eq!(own.len() % 3, 0, "whole turns of the ring");
        assert_eq!(row["gpu_ms_median"].is_empty(), row["backend"] == "cpu", "{row:?}");
    }
    let repetitions = scratch.csv("r/repetitions.csv");
    assert_eq!(repetitions.len(), 5 * summary.len());
    for column in ["other_cpu_percent", "steal_percent"] {
        let is_share = |row| number(row, column).is_some_and(|it| (0.0..=100.0).contains(&it));
        assert!(repetitions.iter().all(is_share), "{column}");
    }
    for row in scratch.csv("r/startup.csv").iter().filter(|row| row["backend"] != "cpu") {
        assert!(row.values().all(|cell| !cell.is_empty()), "{row:?}");
    }
}

#[test]
fn the_default_command_passes_every_scene_on_every_backend_with_validation_silent() {
    let scratch = Scratch::new();
    let answer = scratch
        .run("--size 320x180 --validate --repetitions 1 --duration 0.001 --json")
        .exits(0)
        .json();
    let cases = answer["cases"].as_array().unwrap();
    assert_eq!(cases.len(), Catalog::builtin().default_selectors().len() * BackendKind::ALL.len());
    assert!(cases.iter().all(|case| case["verdict"] == "pass" && case["failed_pixels"] == 0));

    let folder = answer["folder"].as_str().unwrap();
    assert!(folder.starts_with("bench-results/"));
    for (file, columns) in [
        (
            "summary.csv",
            "verdict,frames,fps,frame_ms_median,frame_ms_p99,cpu_ms_median,gpu_ms_median,",
        ),
        ("frames.csv", "repetition,frame,frame_ms,cpu_ms,gpu_ms,"),
        ("conformance.csv", "frame,verdict,failed_pixels,tight_share,diagnosis,"),
    ] {
        let text = scratch.read(&format!("{folder}/{file}"));
        assert!(text.starts_with(&format!("scene,backend,device,{columns}")), "{file}");
    }
    assert_eq!(
        scratch.read(&format!("{folder}/junit.xml")).matches("<testcase").count(),
        cases.len()
    );
    let run = scratch.load(folder);
    assert!(run.origin.tool.libraries["wgpu"].starts_with("31."));
    for images in run.cases.iter().map(|case| &case.pixels.as_ref().unwrap().images) {
        let files = [&images.actual, &images.reference].map(|name| name.as_ref().unwrap());
        assert!(files.iter().all(|name| scratch.path(folder).join(name).exists()));
    }
}

#[test]
fn random_cases_pass_repeat_with_their_seed_and_can_be_run_alone() {
    let scratch = Scratch::new();
    scratch.run("check --random 2 --seed 7 --backend gl,vulkan --out all").exits(0);
    scratch.run("check cups --random 2 --seed 7 --backend cpu --out cups").exits(0);
    let (all, cups) = (scratch.load("all").cases, scratch.load("cups").cases);
    assert!(cups.iter().all(|case| all.iter().any(|other| other.workload == case.workload)));
    let workloads: HashSet<_> =
        all.iter().map(|case| (case.workload.seed, case.workload.width)).collect();
    assert_eq!(workloads.len(), all.len() / 2);
    assert!(workloads.iter().any(|(_, width)| width % 2 == 1));

    scratch.shell(&format!("{} --out again", cups[1].reproduce)).exits(0);
    assert_eq!(scratch.load("again").cases[0].work, cups[1].work);
}

#[test]
fn shards_share_out_the_cases_and_merge_into_the_whole() {
    let scratch = Scratch::new();
    for shard in 1..=3 {
        scratch
            .run(&format!(
                "check cups planet {SMALL} --backend gl,cpu --shard {shard}/3 --out {shard}"
            ))
            .exits(0);
    }
    scratch.run("report 1 3 --out part").exits(3).says("Shard 2/3 is missing");
    scratch.run("report 1 2 3 --out whole").exits(0);
    let cases = scratch.load("whole").cases;
    let names: Vec<_> = cases.iter().map(|case| [&*case.workload.scene, &*case.backend]).collect();
    assert_eq!(names, [["cups", "gl"], ["cups", "cpu"], ["planet", "gl"], ["planet", "cpu"]]);
    let image = cases[3].pixels.as_ref().unwrap().images.actual.as_ref().unwrap();
    assert!(scratch.path("whole").join(image).exists());
}

#[test]
fn missing_drivers_are_explained_and_never_pass() {
    let scratch = Scratch::new();
    let no_vulkan = ("VK_ICD_FILENAMES", "absent.json");
    let none = [no_vulkan, ("__EGL_VENDOR_LIBRARY_FILENAMES", "absent.json")];
    scratch.run_with(&none, "devices").exits(0).says("install libvulkan1").says("install libegl1");
    scratch.run_with(&none, "check cups --size 320x180").exits(2).says("no graphics backend ran");
    scratch
        .run_with(&[no_vulkan], "check cups --backend gl,vulkan")
        .exits(2)
        .says("vulkan cannot run");
    scratch.run_with(&[no_vulkan], "check cups --size 320x180").exits(0).says("vulkan did not run");
    scratch
        .run("check --backend gl --device llvmpipe --require-hardware")
        .exits(2)
        .says("no hardware");
}

#[test]
fn unsupported_is_good_unless_a_named_backend_ran_nothing() {
    let (scratch, softpipe) = (Scratch::new(), [("GALLIUM_DRIVER", "softpipe")]);
    let check = "check cups --size 320x180 --msaa 4 --device softpipe --backend gl";
    scratch.run_with(&softpipe, check).exits(2).says("unsupported").says("no case ran");
    let beside_cpu = scratch.run_with(&softpipe, &format!("{check},cpu --out r"));
    beside_cpu.exits(2).says("no case ran on gl").says("1 pass, 1 unsupported");
    assert!(scratch.read("r/junit.xml").contains(r#"errors="1""#));

    scratch
        .run_with(&softpipe, "check cups --size 320x180 --device softpipe --backend gl --out more")
        .exits(0);
    scratch.run("report r more --out both").exits(0).says("2 pass, 1 unsupported");
    scratch.stored_run("unnamed", |run| {
        run["settings"]["needs_graphics"] = true.into();
        run["cases"][0]["verdict"] = "unsupported".into();
    });
    scratch.run("report unnamed").exits(0);
}

#[test]
fn a_scene_that_draws_nothing_is_inconclusive() {
    let black = "balls:count=9:ambient=0:diffuse=0:specular=0";
    Scratch::new()
        .run(&format!("check {black} {SMALL} --backend cpu"))
        .exits(3)
        .says("nothing is drawn");
}

#[test]
fn a_device_is_found_by_the_uuid_that_is_listed() {
    let scratch = Scratch::new();
    let listed = scratch.run("devices --backend vulkan --json").exits(0).json();
    let uuid = listed[0]["devices"][0]["uuid"].as_str().unwrap();
    scratch
        .run(&format!("check cups --size 320x180 --backend vulkan,gl --device {uuid} --out r"))
        .exits(0);
    assert!(scratch.load("r").cases.iter().all(|case| case.device.uuid.as_deref() == Some(uuid)));
}

#[test]
fn scenes_are_listed_with_their_parameters() {
    let scratch = Scratch::new();
    scratch.run("scenes").exits(0).says("torus").says("instanced, per-ball, rebind");
    assert_eq!(
        scratch.run("scenes balls --json").exits(0).json()[0]["parameters"][0]["name"],
        "count"
    );
}
