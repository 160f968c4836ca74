//! Names stay text in every format, and private values stay out.

use serde_json::json;

use crate::harness::*;

#[test]
fn names_from_users_and_drivers_stay_text() {
    let scratch = Scratch::new();
    let name = "=1+1 <script>x</script> ]]> | [a](b) @all \u{1b}[2J \u{0}\nnext";
    scratch.stored_run("r", |run| {
        run["command"] = json!(name);
        run["cases"][0]["verdict"] = json!("crash");
        for field in ["scene", "diagnosis", "driver_output", "reproduce"] {
            run["cases"][0][field] = json!(name);
        }
        run["cases"][1]["device"]["name"] = json!(name);
    });
    let ran = scratch.run_with(&[("CLICOLOR_FORCE", "1")], "report r").exits(1).says(r"\u{1b}[2J");
    assert!(ran.stdout.contains("\u{1b}[31m") && !ran.stdout.contains("\u{1b}[2J"));
    for file in ["r/report.html", "r/junit.xml"] {
        let text = scratch.read(file);
        assert!(text.contains("&lt;script&gt;x") && !text.contains("<script>x"), "{file}");
    }
    assert!(!scratch.read("r/junit.xml").contains(['\u{0}', '\u{1b}']));
    let markdown = scratch.read("r/summary.md");
    let prose: String = markdown.split("```").step_by(2).collect();
    assert!(
        ["<script>", "[a](b)", "@all", "> | ["].iter().all(|markup| !prose.contains(markup)),
        "{prose}"
    );
    assert_eq!(scratch.column("r/summary.csv", "scene")[0], format!("'{name}"));
    assert_eq!(scratch.column("r/conformance.csv", "diagnosis")[0], format!("'{name}"));
    assert_eq!(scratch.column("r/frames.csv", "device")[0], format!("'{name}"));
    assert_eq!(scratch.run("report r --json").json()["cases"][0]["scene"], name);
}

#[test]
fn only_graphics_variables_are_recorded() {
    let scratch = Scratch::new();
    let variables =
        [("LP_NUM_THREADS", "1"), ("DEPLOY", "private-1"), ("MESA_API_TOKEN", "private-2")];
    let sides = "--a-env LICENCE=private-3 --b-env=LICENCE=private-4 --b-env MESA_NO_ERROR=0";
    let ran = scratch.run_with(
        &variables,
        &format!("ab cups {SMALL} --backend gl {sides} --budget 0.01 --out r"),
    );
    assert!(!ran.exits(3).says("LICENCE=...").stdout.contains("private-"));
    let files = std::fs::read_dir(scratch.path("r")).unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.is_file()) {
        assert!(!std::fs::read_to_string(&file).unwrap().contains("private-"), "{file:?}");
    }
    let origin = scratch.load("r").origin;
    assert_eq!(origin.environment["LP_NUM_THREADS"], "1");
    assert!(origin.command.contains("MESA_NO_ERROR=0"));
}

#[test]
fn a_file_name_stays_text_in_the_command_that_reproduces_its_case() {
    let scratch = Scratch::new();
    let name = "=it's $(touch ran); a.wgsl";
    scratch.write(name, "@fragment fn main() -> @location(0) vec4f { return vec4f(0.5); }");
    Ran::of(scratch.command("check --size 8x8 --backend cpu --out r").arg(name)).exits(0);
    assert_eq!(scratch.column("r/summary.csv", "scene"), [format!("'{name}")]);
    scratch.shell(&scratch.load("r").cases[0].reproduce).exits(0);
    assert!(!scratch.path("ran").exists());
}

#[test]
fn a_vast_name_is_cut_short_in_the_terminal_alone() {
    let (scratch, name) = (Scratch::new(), "llvmpipe ".repeat(10_000));
    scratch.stored_run("r", |run| run["cases"][0]["device"]["name"] = json!(name));
    assert!(!scratch.run("report r").exits(0).says("llvm...").stdout.contains(&name));
    assert_eq!(scratch.column("r/summary.csv", "device")[0], name);
}
