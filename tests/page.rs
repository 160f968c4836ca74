//! report.html, in a real browser.

use std::fs;

use proofmark::runner::png;
use serde_json::json;

use crate::browser::Browser;
use crate::harness::{SMALL, Scratch};

const DESKTOP: u32 = 1280;
const PHONE: u32 = 360;
const FITS: &str = "document.documentElement.scrollWidth <= innerWidth";

/// Opens a copy of a page that has none of its run's files beside it.
fn open_alone(browser: &mut Browser, scratch: &Scratch, page: &str, width: u32) {
    let alone = scratch.path(&format!("{}-{width}.html", page.replace('/', "-")));
    fs::copy(scratch.path(page), &alone).unwrap();
    browser.open(&alone, width);
}

#[test]
fn a_failure_can_be_wiped_and_zoomed() {
    let scratch = Scratch::new();
    scratch.run("render torus --size 320x180 -o right.png").exits(0);
    let mut image = png::read(&scratch.path("right.png")).unwrap();
    let right = std::mem::replace(&mut image.pixels[60 * 320 + 100], [255, 0, 254, 7]);
    scratch.write("wrong.png", png::encode(&image));
    scratch.run("judge torus wrong.png --out r").exits(1);

    let mut browser = Browser::start();
    for width in [DESKTOP, PHONE] {
        open_alone(&mut browser, &scratch, "r/report.html", width);
        browser.wait_for("$('output').textContent");
        assert!(browser.text("#verdict").contains("Failed"));
        assert_eq!(browser.text(".command"), scratch.load("r").cases[0].reproduce);
        assert!(browser.text(".worst").contains("255 0 254 7"));
        let reference = right.map(|level| level.to_string()).join(" ");
        assert_eq!(
            browser.text("output"),
            format!("Pixel      (100, 60), wrong\nActual     255 0 254 7\nReference  {reference}")
        );

        // The wrong pixel's width, along the middle row of a zoomed view.
        let zoomed = |browser: &mut Browser, layer: &str, colour: &str| {
            browser.value(&format!(
                "{{ const row = pixels('[value={layer}] .zoom', 0, 157, 315, 1);
                    return row.data.filter((_, at) => at % 4 == 0 && row.data.slice(at, at + 3) == '{colour}').length; }}"
            ))
        };
        assert_eq!(zoomed(&mut browser, "actual", "255,0,254"), 315 / 15);
        assert_eq!(zoomed(&mut browser, "mask", "230,0,0"), 315 / 15);
        browser.click(".magnify input", [0.99, 0.5]);
        assert_eq!(zoomed(&mut browser, "actual", "255,0,254"), 315 / 5);
        assert_eq!(zoomed(&mut browser, "reference", "255,0,254"), 0);
        browser.click(".stage", [200.5 / 320.0, 90.5 / 180.0]);
        assert!(browser.text("output").contains("(200, 90), allowed"));

        // Hit testing follows the clip, so it tells which image shows in the middle.
        let in_the_middle = "{
            $$('.stage canvas').forEach((canvas) => canvas.style.pointerEvents = 'auto');
            const box = $('.stage').getBoundingClientRect();
            return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).className; }";
        for (across, layer) in [(0.8, "over"), (0.2, "under")] {
            browser.click(".wipe input", [across, 0.5]);
            assert_eq!(browser.value(in_the_middle), layer);
        }
        browser.click("[value=mask]", [0.5, 0.5]);
        let under = "[...pixels('.under', 100, 60, 1, 1).data]";
        assert_eq!(browser.value(under), json!([230, 0, 0, 255]));
        assert_eq!(browser.value(FITS), true);
        browser.assert_quiet();
    }
}

#[test]
fn timed_runs_are_drawn_alone_over_time_and_side_by_side() {
    let scratch = Scratch::new();
    let cases = "balls:count=10,100 --backend vulkan,wgpu-vulkan,cpu";
    scratch.run(&format!("run {cases} {SMALL} --quick --out a")).exits(0);
    let count =
        |browser: &mut Browser, selector| browser.value(&format!("$$('{selector}').length"));
    let mut browser = Browser::start();
    for width in [DESKTOP, PHONE] {
        open_alone(&mut browser, &scratch, "a/report.html", width);
        assert!(browser.text("#verdict").contains("6 pass"));
        assert!(browser.text("#speed").contains("Fastest: too few repetitions to call"));
        assert_eq!(browser.value("$('#speed').getBoundingClientRect().bottom < 900"), true);
        assert_eq!(
            browser.value("$$('.grid img').map((it) => it.naturalWidth)"),
            json!(vec![320; 6])
        );
        assert_eq!(count(&mut browser, ".times canvas"), 4);
        assert_eq!(count(&mut browser, "#sweeps canvas"), 1);
        assert_eq!(count(&mut browser, "#trends canvas"), 0);
        browser.click(".times .u-over", [0.37, 0.5]);
        browser.wait_for(
            "[...$('.times .u-legend').querySelectorAll('.u-value')].every((it) => it.textContent)",
        );
        assert!(browser.text("#overhead").contains("wgpu-vulkan / vulkan"));
        assert_eq!(browser.value(FITS), true);
        browser.assert_quiet();
    }

    // The matrix agrees with `diff`.
    let run = scratch.load("a");
    let image = |case: usize| run.cases[case].pixels.clone().unwrap().images.actual.unwrap();
    let diff = scratch.run(&format!("diff a/{} a/{} --json", image(0), image(2))).json();
    let entry = browser.value("{ const it = $('.matrix').rows[1].cells[3]; return [it.title, it.lastChild.textContent]; }");
    let pixels = format!("{} pixels", diff["different_pixels"]);
    assert_eq!(entry, json!([pixels, diff["largest_difference"].to_string()]));

    let markup = "</script><img src=x onerror=console.log(1)>";
    let mut later = run.clone();
    later.origin.started = "2999-01-01T00:00:00Z".into();
    scratch.write("later.json", json!(later).to_string());
    later.origin.machine.cpu = markup.into();
    scratch.write("other.json", json!(later).to_string());
    scratch.run("report a later.json other.json --out all").exits(0);
    open_alone(&mut browser, &scratch, "all/report.html", DESKTOP);
    assert_eq!(count(&mut browser, "#trends canvas"), 2);
    assert_eq!(count(&mut browser, ".grid img"), 12);
    assert_eq!(count(&mut browser, "#overhead h3"), 3);
    assert!(browser.text(".grid").contains(markup) && browser.text(".u-legend").contains(markup));
    browser.assert_quiet();

    scratch.run("compare a a --html rated.html");
    open_alone(&mut browser, &scratch, "rated.html", PHONE);
    assert!(browser.text("#speed").contains("Did it get slower?"));
    assert_eq!(count(&mut browser, ".changes .point"), 6);
    assert_eq!(browser.value(FITS), true);
    browser.assert_quiet();
}

#[test]
fn a_long_run_has_a_short_page_that_begins_with_its_failures() {
    let scratch = Scratch::new();
    scratch.stored_run("r", |run| {
        let case = |seed: usize| {
            let mut case = run["cases"][0].clone();
            (case["seed"], case["repetitions"]) = (json!(seed), json!([]));
            case["verdict"] = json!(if seed >= 4000 { "fail" } else { "pass" });
            case
        };
        run["cases"] = (0..5000).map(case).collect();
    });
    scratch.run("report r").exits(1);
    let page = scratch.read("r/report.html");
    assert!(page.len() < 1_000_000, "{}", page.len());
    assert!(page.contains("900 more are in conformance.csv") && !page.contains("seed 0)"));
}
