//! Stored runs and journals, through every report and a comparison. No CSV file is ever read.

use proofmark::report;
use proofmark::results::{Rules, Run};
use serde_json::{Value, json};

use crate::harness::Folder;

const STORED: &str = include_str!("../fixtures/format-1.json");

/// The stored run as a shard of an A/B run, with enough repetitions for intervals.
fn experiment(mut run: Value) -> Value {
    run["settings"]["shard"] = json!({ "index": 1, "count": 2 });
    run["settings"]["experiment"] =
        json!({ "threshold_percent": 3.0, "budget_seconds": 1.0, "sides": ["a", "b"] });
    for (case, side) in run["cases"].as_array_mut().unwrap().iter_mut().zip(["A", "B"]) {
        let mut repetition = case["repetitions"][0].take();
        repetition["samples"]["cpu_load"] =
            json!({ "capacity_ms": 160.0, "own_ms": 90.0, "other_ms": 60.0, "steal_ms": 10.0 });
        repetition["samples"]["warm_up"] = json!({ "total_ms": 40.0, "ramp_ms": null });
        repetition["sensors"] =
            json!({ "readings": [[0, { "gpu_mhz": 900.0, "throttle": "power" }]], "watts": 9.0 });
        repetition["burst_ms"] = json!([2.0, 2.5]);
        (case["side"], case["repetitions"]) = (json!(side), json!(vec![repetition; 9]));
    }
    run
}

#[test]
fn runs() {
    let (folder, stored) = (Folder::new("runs"), serde_json::from_str::<Value>(STORED).unwrap());
    let baseline = Run::load(&folder.write("unfinished/run.json", STORED)).unwrap();
    let mut merged = baseline.clone();
    merged.merge(baseline.clone());
    let journal = [0, 1].map(|case| format!("{}\n", json!([case, 1, stored["cases"][case]])));
    let samples = [
        folder.sample("timed/run.json", STORED),
        folder.sample("failed/run.json", include_str!("samples/failed.json")),
        folder.sample("ab/run.json", &format!("{:#}", experiment(stored))),
        folder.sample("merged/run.json", &format!("{:#}", json!(merged))),
        folder.sample("unfinished/journal.jsonl", &journal.concat()),
    ];
    let image = proofmark::scene::Image::from_fn(proofmark::scene::Size::new(8, 8), |_, _| [9; 4]);
    folder.write("failed/images/image.png", proofmark::runner::png::encode(&image));

    let rules = Rules { threshold_percent: 3.0, edited: false, force: true };
    folder.fuzz(&samples, |position| {
        let folder = samples[position].path.parent().unwrap();
        let Ok(run) = Run::load(folder) else { return false };
        let _ = (run.csv_files(), report::files(&run, folder), report::summary(&run).to_terminal());
        let comparison = rules.compare(&[baseline.clone(), run.clone(), run.clone()], &run);
        let _ = (report::comparison(&comparison), report::page(&run, folder, Some(&comparison)));
        true
    });
}
