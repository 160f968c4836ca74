//! Users' own shaders, models and scene files, on real drivers.

use proofmark::BackendKind;

use crate::harness::{Ran, SMALL, Scratch};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

#[test]
fn the_example_scenes_pass_on_every_backend() {
    let scratch = Scratch::new();
    let files =
        ["blur/scene.toml", "instances/scene.toml", "shadow-map/scene.toml", "instances/gem.obj"];
    let mut command = scratch.command(&format!("check {SMALL} --validate --out run"));
    Ran::of(command.args(files.map(|file| format!("{EXAMPLES}/{file}")))).exits(0);
    let verdicts = scratch.column("run/conformance.csv", "verdict");
    // Asking for llvmpipe leaves out `cpu`.
    assert_eq!(verdicts, vec!["pass"; files.len() * (BackendKind::ALL.len() - 1)]);
}

#[test]
fn the_example_shaders_pass_unless_they_are_not_portable() {
    let (scratch, folder) =
        (Scratch::new(), std::fs::read_dir(format!("{EXAMPLES}/shaders")).unwrap());
    let mut command =
        scratch.command(&format!("check {SMALL} --frame 70 --backend gl,vulkan --out run"));
    Ran::of(command.args(folder.map(|entry| entry.unwrap().path()))).exits(3);
    let rows = scratch.csv("run/conformance.csv");
    assert!(rows.len() >= 40);
    for row in rows {
        let blames = |place| row["verdict"] == "inconclusive" && row["diagnosis"].contains(place);
        let is_right = match row["scene"].rsplit('/').next().unwrap() {
            "negative-power.wgsl" => blames("negative-power.wgsl:13"),
            // A driver whose sine is the reference's draws the same static.
            "sine-hash.wgsl" => blames("sine-hash.wgsl:12") || row["verdict"] == "pass",
            _ => row["verdict"] == "pass",
        };
        assert!(is_right, "{row:?}");
    }
}

/// The last of these programs meets the bug of the probe `sum-at-break-if`, on a driver that has it.
#[test]
fn random_shaders_agree_with_the_drivers_but_for_a_known_bug() {
    let (scratch, options) = (Scratch::new(), "--backend gl,vulkan,cpu --device llvmpipe");
    scratch.run(&format!("check probes:rule=sum-at-break-if {options} --out probe"));
    scratch.run(&format!("check random-shader --random 5 {options} --out run"));
    let (probes, rows) = (scratch.csv("probe/conformance.csv"), scratch.csv("run/conformance.csv"));
    assert_eq!(rows.len(), 15);
    for row in rows {
        let probe = probes.iter().find(|probe| probe["backend"] == row["backend"]).unwrap();
        let meets_bug = row["seed"] == "921185416" && probe["verdict"] == "fail";
        assert_eq!(row["verdict"], if meets_bug { "fail" } else { "pass" }, "{row:?}");
    }
}

#[test]
fn a_model_warns_of_what_is_missing_and_is_refused_with_no_faces() {
    let (scratch, corners) = (Scratch::new(), "mtllib lost.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n");
    scratch.write("model.obj", format!("{corners}f 1 2 3"));
    scratch.run("render model.obj -o model.png").exits(0).says("\"lost.mtl\"");
    scratch.run(&format!("check model.obj --backend gl {SMALL}")).exits(0).says("\"lost.mtl\"");
    scratch.write("model.obj", format!("{corners}l 1 2 3"));
    scratch.run(&format!("check model.obj --backend gl {SMALL}")).exits(2).says("it has no faces");
}

/// In one pixel of this frame, runs over the shader's paths differ in which decisions are open.
#[test]
fn no_path_of_a_chaotic_shader_is_missed() {
    let scratch = Scratch::new();
    let mut command = scratch.command("check --backend cpu --size 1280x720 --out run");
    Ran::of(command.arg(format!("{EXAMPLES}/shaders/newton.wgsl"))).exits(0);
}
