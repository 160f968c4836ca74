//! `--bound-all`.

use serde_json::json;

use crate::harness::*;

/// Chaos, which no two implementations draw alike and which is costly to bound.
const CHAOS: &str = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
    var x = p.x + 0.37 * p.y;
    for (var i = 0; i < 40; i++) { x = fract(sin(x * 91.7 + p.y) * 51357.13); }
    return vec4f(vec3f(x), 1);
}";

#[test]
fn every_pixel_is_bounded_only_when_asked_and_the_run_remembers_it() {
    let scratch = Scratch::new();
    scratch.write("chaos.wgsl", CHAOS);
    let unbounded = |arguments: &str| {
        let answer = scratch.run(&format!("{arguments} --json")).exits(3).json();
        answer["cases"][0]["findings"]["unbounded_pixels"].as_u64().unwrap()
    };
    let case = format!("chaos.wgsl {SMALL} --backend gl");
    scratch.run(&format!("render {case} -o chaos.png")).exits(0);
    for command in [format!("check {case}"), "judge chaos.wgsl chaos.png".into()] {
        assert!(unbounded(&command) > 0, "{command}");
        assert_eq!(unbounded(&format!("{command} --bound-all")), 0, "{command}");
    }

    assert_eq!(unbounded(&format!("run {case} --repetitions 1 --bound-all --out r")), 0);
    let mut run = scratch.load("r");
    let case = &mut run.cases[0];
    assert!(case.reproduce.contains("--bound-all"));
    (case.verdict, case.pixels, case.repetitions) = Default::default();
    scratch.write("r/run.json", json!(run).to_string());
    assert_eq!(unbounded("run --resume r"), 0);
}
