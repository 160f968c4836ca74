//! `selftest`.

use crate::harness::{SMALL, Scratch};

#[test]
fn the_table_shows_what_scenes_and_probes_catch() {
    let (scratch, faults) = (Scratch::new(), "--fault wrong-pixel,wrong-shader,base-vertex");
    let command = format!("selftest {faults} --backend gl {SMALL} --out saved");
    let table = scratch.run(&command).exits(0).says("3 of 3 kinds of fault are caught").stdout;
    let row = |fault: &str| -> Vec<_> {
        let line = table.lines().find(|line| line.trim_start().starts_with(fault));
        line.unwrap().split_whitespace().skip(1).collect()
    };
    assert_eq!(row("wrong-shader"), ["-", "-", "-", "caught", "-"]);
    assert_eq!(row("base-vertex"), ["-", "-", "-", "-", "-", "base-vertex"]);

    let saved: serde_json::Value =
        serde_json::from_str(&scratch.read("saved/selftest.json")).unwrap();
    let trials = saved["selftests"][0]["scenes"][3]["trials"].as_array().unwrap();
    let image =
        trials.iter().find(|trial| trial["fault"] == "wrong-shader").unwrap()["image"].as_str();
    scratch.run(&format!("judge cups saved/{}", image.unwrap())).exits(1).says("tea sugar 1");
    scratch.run(&command).exits(2).says("saved is not empty");
}

#[test]
fn a_fault_within_legal_variation_is_listed_with_its_size() {
    let command =
        format!("selftest probes:rule=mip-selection --fault nearest-mip --backend gl {SMALL}");
    Scratch::new().run(&command).exits(0).says("MISSED").says("Largest difference");
    let answer = Scratch::new().run(&format!("{command} --json")).json();
    let trial = &answer["selftests"][0]["scenes"][0]["trials"][0];
    assert_eq!(trial["result"], "missed");
    assert!((1..=4).contains(&trial["largest_difference"].as_u64().unwrap()));
}

#[test]
fn multisampling_and_several_passes_are_covered() {
    let faults = "--fault msaa-off,flipped-target,swapped-cube-faces,crack";
    let command = format!("selftest sticker --msaa 4 {faults} --backend vulkan {SMALL}");
    Scratch::new().run(&command).exits(0).says("4 of 4 kinds of fault are caught");
}

#[test]
fn nothing_counts_as_caught_on_a_driver_that_is_wrong_already() {
    let command = format!("selftest cups --backend gl {SMALL}");
    let ran = Scratch::new().run_with(&[crate::harness::BROKEN_DEPTH], &command);
    ran.exits(1).says("cups: fail").says("0 of the 0 pairs");
}
