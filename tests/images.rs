//! Wrong pixels: `render`, `judge`, the evidence of a failure, and known failures.

use proofmark::runner::png;

use crate::harness::*;

#[test]
fn a_rendered_image_passes_the_judge_and_a_flipped_one_does_not() {
    let scratch = Scratch::new();
    scratch.run("render cups --size 321x181 --frame 9 --backend vulkan -o f.png").exits(0);
    scratch.run("judge cups f.png --frame 9").exits(0);
    scratch.run("judge cups f.png --frame 40").exits(1);

    let mut image = png::read(&scratch.path("f.png")).unwrap();
    image.pixels = image.pixels.chunks(321).rev().flatten().copied().collect();
    scratch.write("f.png", png::encode(&image));
    let answer = scratch.run("judge cups f.png --frame 9 --json").exits(1).json();
    assert_eq!(answer["cases"][0]["findings"]["failure"]["cause"], "flipped-vertically");
}

#[test]
fn a_wrong_image_is_not_ranked_and_leaves_its_evidence() {
    let scratch = Scratch::new();
    let run = format!("run cups {SMALL} --quick --backend gl,vulkan,cpu --out r");
    scratch.run_with(&[BROKEN_DEPTH], &run).exits(1).says("wrong pixels");
    assert_eq!(scratch.column("r/summary.csv", "verdict"), ["fail", "fail", "pass"]);
    assert_eq!(scratch.column("r/summary.csv", "fps")[..2], ["", ""]);
    assert_eq!(scratch.column("r/summary.csv", "ratio_to_fastest"), ["", "", ""]);
    assert!(scratch.column("r/frames.csv", "backend").iter().all(|backend| backend == "cpu"));
    assert!(!scratch.read("r/bencher.json").contains("vulkan"));
    assert_eq!(scratch.read("r/junit.xml").matches("<failure").count(), 2);

    let cases = scratch.load("r").cases;
    let pixels = cases[0].pixels.as_ref().unwrap();
    let mask = png::read(&scratch.path("r").join(pixels.images.mask.as_ref().unwrap())).unwrap();
    let marked = mask.pixels.iter().filter(|&&pixel| pixel == [230, 0, 0, 255]).count();
    assert_eq!(marked as u64, pixels.failed_pixels);
    assert!(scratch.read(&format!("r/{}", cases[0].shaders[0])).starts_with("#version"));
    let spirv = std::fs::read(scratch.path("r").join(&cases[1].shaders[0])).unwrap();
    assert_eq!(spirv[..4], 0x0723_0203u32.to_le_bytes());
    scratch.shell(&cases[0].reproduce).exits(1).says(&cases[0].diagnosis);
}

#[test]
fn a_known_failure_is_good_until_it_passes() {
    let scratch = Scratch::new();
    let list = |driver: &str| {
        format!(
            "[[expect]]\nscene = 'cup*'\nbackend = 'gl'\ndriver = '{driver}'\nreason = 'no depth'\n"
        )
    };
    let check = format!("check cups {SMALL} --backend gl --expect known.toml");
    scratch.write("known.toml", list("LLVMpipe"));
    scratch.run_with(&[BROKEN_DEPTH], &check).exits(0).says("expected-fail: known: no depth");
    scratch.run(&check).exits(1).says("unexpected-pass");

    let utf16 = format!("\u{feff}{}", list("Mesa").replace('\n', "\r\n"));
    scratch
        .write("known.toml", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    scratch.run_with(&[BROKEN_DEPTH], &check).exits(0);
    scratch.write("known.toml", list("NVIDIA"));
    scratch.run_with(&[BROKEN_DEPTH], &check).exits(1);
}

#[test]
fn the_shipped_expectations_cover_wgpu_on_softpipe() {
    let scratch = Scratch::new();
    scratch.write("known.toml", include_str!("../expectations.toml"));
    let check = "check cups --size 320x180 --backend gl,wgpu-gl --device softpipe --expect known.toml --out r";
    scratch.run_with(&[("GALLIUM_DRIVER", "softpipe")], check).exits(0);
    assert_eq!(scratch.column("r/conformance.csv", "verdict"), ["pass", "expected-fail"]);
}
