//! Unchecked pixels and the warning on a pass, in every output.

use proofmark::runner::png;
use proofmark::scene::{Image, Size};
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::harness::*;

const CAUSE: &str = "pow of a negative base at sea.wgsl:41";

/// The stored run, whose first case passes with a warning and two in a million pixels unchecked.
fn warned(scratch: &Scratch, folder: &str, edit: impl FnOnce(&mut Value)) {
    scratch.stored_run(folder, |run| {
        run["cases"][0]["diagnosis"] = json!(CAUSE);
        run["cases"][0]["pixels"]["unchecked_share"] = json!(2e-6);
        edit(run);
    });
}

#[test]
fn every_output_gives_the_share_and_the_warning_on_a_pass() {
    let scratch = Scratch::new();
    warned(&scratch, "timed", |_| {});
    warned(&scratch, "checked", |run| {
        (0..2).for_each(|case| run["cases"][case]["repetitions"] = json!([]));
    });
    for folder in ["timed", "checked"] {
        let terminal = scratch.run(&format!("report {folder}")).exits(0).stdout;
        let read = |file: &str| scratch.read(&format!("{folder}/{file}"));
        for text in [terminal, read("summary.md"), read("report.html"), read("junit.xml")] {
            let text = text.replace("&lt;", "<");
            assert!(text.contains("<0.01% unchecked") && text.contains(CAUSE), "{text}");
        }
        assert!(read("summary.md").contains("not measured in 1 case"));
        assert_eq!(read("junit.xml").matches(r#"name="unchecked_share""#).count(), 1);
        let header = "median_box_levels,width,height,seed,reproduce,unchecked_share,case\n";
        assert!(read("conformance.csv").contains(header));
        let shares = scratch.column(&format!("{folder}/conformance.csv"), "unchecked_share");
        assert_eq!((shares[0].parse(), &*shares[1]), (Ok(2e-6), ""));
        let cases = scratch.run(&format!("report {folder} --json")).json()["cases"].take();
        assert_eq!([0, 1].map(|at| &cases[at]["unchecked_share"]), [&json!(2e-6), &Value::Null]);
        assert_eq!(cases[0]["diagnosis"], CAUSE);
    }
}

#[test]
fn a_share_that_was_not_measured_is_never_zero() {
    let scratch = Scratch::new();
    scratch.stored_run("old", |_| {});
    let old = scratch.run("report old").says("Unchecked pixels: not measured in 2 cases.");
    assert!(!old.stdout.contains(" 0%"), "{}", old.stdout);
    scratch.stored_run("new", |run| {
        (0..2).for_each(|case| run["cases"][case]["pixels"]["unchecked_share"] = json!(0.0));
    });
    scratch.run("report new").says("Unchecked pixels: 0% in 2 cases.");
}

#[test]
fn scattered_unchecked_pixels_are_no_warning_and_link_to_their_mask() {
    let scratch = Scratch::new();
    warned(&scratch, "r", |run| {
        run["cases"][0]["diagnosis"] = json!("");
        run["cases"][0]["pixels"]["images"]["mask"] = json!("images/amber.png");
    });
    std::fs::create_dir(scratch.path("r/images")).unwrap();
    let mask = Image::from_fn(Size::new(32, 18), |_, _| [255, 170, 0, 255]);
    scratch.write("r/images/amber.png", png::encode(&mask));
    scratch.run("report r").exits(0);
    let mut browser = Browser::start();
    browser.open(&scratch.path("r/report.html"), 1280);
    assert_eq!(browser.value("$$('#warnings').length"), json!(0));
    assert_eq!(browser.text("a[href='images/amber.png']"), "<0.01% unchecked");
}

#[test]
fn the_viewer_shows_wrong_and_unchecked_pixels_apart() {
    let scratch = Scratch::new();
    let (wrong, unchecked) = ([230, 0, 0, 255], [255, 170, 0, 255]);
    let images =
        |mask| json!({ "actual": "images/grey.png", "reference": "images/grey.png", "mask": mask });
    warned(&scratch, "r", |run| {
        run["cases"][0]["pixels"]["images"] = images("images/amber.png");
        run["cases"][1]["pixels"]["images"] = images("images/both.png");
        run["cases"][1]["verdict"] = json!("fail");
        run["cases"][1]["pixels"]["unchecked_share"] = json!(0.002);
    });
    std::fs::create_dir(scratch.path("r/images")).unwrap();
    for (name, marks) in [("grey", &[][..]), ("amber", &[unchecked]), ("both", &[unchecked, wrong])]
    {
        let mut image = Image::from_fn(Size::new(32, 18), |_, _| [90, 90, 90, 255]);
        image.pixels[5 * 32 + 3..][..marks.len()].copy_from_slice(marks);
        scratch.write(&format!("r/images/{name}.png"), png::encode(&image));
    }
    scratch.run("report r").exits(1);

    let mut browser = Browser::start();
    browser.open(&scratch.path("r/report.html"), 1280);
    browser.wait_for("$('#problem-1 output').textContent");
    let row = browser.value("[...pixels('#problem-1 [data-layer=mask]', 3, 5, 3, 1).data]");
    assert_eq!(row, json!([unchecked, wrong, [200, 200, 200, 255]].concat()));
    assert!(browser.text("#problem-1 output").contains("(4, 5), wrong"));
    let key =
        "$$('#problem-1 .key i').map((it) => getComputedStyle(it).backgroundColor).slice(0, 2)";
    assert_eq!(browser.value(key), json!(["rgb(230, 0, 0)", "rgb(255, 170, 0)"]));

    assert!(browser.text("#warning-1").contains(CAUSE));
    browser.click("#warning-1 summary", [0.5, 0.5]);
    browser.wait_for("$('#warning-1 output').textContent");
    assert!(browser.text("#warning-1 output").contains("(3, 5), unchecked"));
    browser.assert_quiet();
}
