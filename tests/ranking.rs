//! What the reports and the exports say of stored times.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::harness::*;

/// Stores a run of one scene, with each backend's verdict and frame time.
fn stored(scratch: &Scratch, folder: &str, backends: &[(&str, &str, f64)]) {
    scratch.stored_run(folder, |run| {
        let case = |&(backend, verdict, milliseconds): &(&str, &str, f64)| {
            let mut case = run["cases"][0].clone();
            (case["backend"], case["verdict"]) = (json!(backend), json!(verdict));
            retime_case(&mut case, milliseconds);
            if backend == "gl" {
                case["repetitions"].as_array_mut().unwrap().reverse();
            }
            case
        };
        run["cases"] = backends.iter().map(case).collect();
    });
}

const FIELD: [(&str, &str, f64); 4] = [
    ("cpu", "pass", 1.0),
    ("gles", "inconclusive", 2.0),
    ("gl", "pass", 15.0),
    ("vulkan", "pass", 10.0),
];

fn words(line: &str) -> String {
    line.split_whitespace().filter(|&word| word != "|").collect::<Vec<_>>().join(" ")
}

#[test]
fn every_report_leads_with_one_line_for_each_api() {
    let scratch = Scratch::new();
    stored(&scratch, "r", &FIELD);
    let terminal = scratch.run("report r").exits(3).says("Fastest: vulkan.").stdout;
    let lines = [
        "vulkan fastest 1.00x -",
        "gl slower 1.50x 1.49 to 1.51",
        "gles not ranked: it passed no scene - -",
    ];
    assert!(terminal.starts_with("Which API is fastest?"));
    assert_eq!(Vec::from_iter(terminal.lines().skip(2).take(3).map(words)), lines);
    let markdown = scratch.read("r/summary.md");
    let first_table = markdown.lines().filter(|line| line.starts_with('|'));
    assert_eq!(Vec::from_iter(first_table.skip(2).take(3).map(words)), lines);
    let mut browser = Browser::start();
    browser.open(&scratch.path("r/report.html"), 1280);
    assert!(words(&browser.text("#speed")).contains(&lines.join(" ")));
    assert_eq!(scratch.column("r/summary.csv", "ratio_to_fastest")[..2], ["", ""]);
    let places = &scratch.run("report r --json").json()["rankings"][0]["places"];
    assert_eq!((&places[0]["backend"], &places[0]["is_clear"]), (&json!("vulkan"), &json!(true)));

    stored(&scratch, "close", &[("gl", "pass", 10.0), ("vulkan", "pass", 10.001), FIELD[0]]);
    scratch.run("report close").exits(0).says("Fastest: too close to call (gl, vulkan).");
    stored(&scratch, "alone", &[FIELD[0], FIELD[2]]);
    assert!(!scratch.run("report alone").exits(0).stdout.contains("Fastest"));
}

#[test]
fn the_reference_sets_no_scale() {
    let scratch = Scratch::new();
    stored(&scratch, "slow", &[("cpu", "pass", 900.0), FIELD[2], FIELD[3]]);
    stored(&scratch, "none", &FIELD[2..]);
    let mut browser = Browser::start();
    let [slow, none] = ["slow", "none"].map(|folder| {
        scratch.run(&format!("report {folder}")).exits(0);
        browser.open(&scratch.path(&format!("{folder}/report.html")), 1280);
        browser.wait_for("$('.times canvas')?.width > 400");
        browser.assert_quiet();
        // The left edge of a chart holds its y axis.
        browser.value(
            "[$$('.bars .track:not(.split) .bar').slice(0, 2).map((bar) => bar.style.width),
              pixels('.times canvas', 0, 0, 40, 170).data.reduce((hash, it) => (hash * 31 + it) % 1e9)]",
        )
    });
    assert_eq!(slow, none);
}

#[test]
fn only_passes_are_exported_in_each_tracker_s_format() {
    let scratch = Scratch::new();
    stored(&scratch, "r", &[FIELD[1], FIELD[3], ("gl", "unexpected-pass", 1.0)]);
    scratch.run("report r").exits(1);
    let read =
        |file: &str| serde_json::from_str::<Value>(&scratch.read(&format!("r/{file}"))).unwrap();
    let [low, median, high] = [0.0, 0.002, 0.004].map(|luck| 10.0 * (1.0 + luck) * 1e6);
    let measures =
        json!({ "latency": { "value": median, "lower_value": low, "upper_value": high } });
    assert_eq!(read("bencher.json"), json!({ "cups on vulkan": measures }));
    assert_eq!(read("bencher-v1.json"), json!({ "cups on vulkan": [{ "measures": measures }] }));
    let github = read("github-benchmark.json");
    assert!(matches!(&github.as_array().unwrap()[..], [only] if only["name"] == "cups on vulkan"));
}

#[test]
fn noise_is_not_given_as_the_cost_of_a_draw() {
    let scratch = Scratch::new();
    let row = |folder: &str, wgpu_ms: [f64; 5]| {
        scratch.stored_run(folder, |run| {
            for (case, times) in [wgpu_ms, [2.0; 5]].into_iter().enumerate() {
                run["cases"][case]["work"]["draws"] = json!(1000);
                for (at, time) in times.into_iter().enumerate() {
                    run["cases"][case]["repetitions"][at]["samples"]["cpu_ms"] =
                        json!(vec![time; 3]);
                }
            }
        });
        let ran = scratch.run(&format!("report {folder}"));
        words(ran.stdout.lines().find(|line| line.contains("wgpu-gl / gl")).unwrap())
    };
    assert!(row("noise", [1.0, 1.5, 1.5, 2.5, 3.0]).contains("1000 ~-500.0 - ~0.75x"));
    assert!(row("real", [2.5, 3.0, 3.0, 3.0, 3.5]).contains("1000 +1000.0 +1000 1.50x"));
}

#[test]
fn the_conditions_of_a_repetition_are_in_the_files_and_the_notes() {
    let scratch = Scratch::new();
    scratch.stored_run("r", |run| {
        retime_case(&mut run["cases"][0], 2.0);
        let first = &mut run["cases"][0]["repetitions"][0];
        let reading = |mhz, throttle| json!({ "gpu_mhz": mhz, "temperature_c": 88, "throttle": throttle });
        first["sensors"] = json!({ "readings": [[0, reading(1900, "none")], [2, reading(900, "thermal")]], "watts": 50 });
        first["samples"]["warm_up"] = json!({ "total_ms": 1350, "ramp_ms": null });
        first["samples"]["cpu_load"] = json!({ "capacity_ms": 200, "own_ms": 100, "other_ms": 50, "steal_ms": 25 });
    });
    let ran = scratch.run("report r").exits(0).says("900 to 1900 MHz, and at up to 88 °C");
    let ran = ran.says("throttled during cups on wgpu-gl").says("never became steady");
    ran.says("up to 38% of the processor, during 1 of 10 repetitions");
    let frames = |column| scratch.column("r/frames.csv", column)[..4].join(",");
    assert_eq!(frames("gpu_mhz"), "1900.0,1900.0,900.0,");
    assert_eq!(frames("throttle"), "none,none,thermal,");
    assert_eq!(frames("energy_mj"), "100.0,100.0,100.0,");
    let rows = scratch.csv("r/repetitions.csv");
    let conditions =
        |row: &Row| ["other_cpu_percent", "steal_percent", "steady"].map(|it| &*row[it]).join(",");
    assert_eq!([&rows[0], &rows[1]].map(conditions), ["25.0,12.5,false", ",,"]);
}
