//! The steps of docs/ci.md, run as GitHub runs them, on the merge commit of a scratch repository.

use crate::harness::*;

/// The script of the step called `name`.
fn step(name: &str) -> String {
    let page = include_str!("../docs/ci.md");
    let (_, rest) = page.split_once(&format!("- name: {name}\n        run: |\n")).unwrap();
    let lines = rest.lines().map_while(|line| line.strip_prefix("          "));
    lines.map(|line| format!("{line}\n")).collect()
}

/// A pull request that was branched before the base's last commit, merged into it.
fn merged(earlier: &str, base: &str, change: &str) -> Scratch {
    let scratch = Scratch::new();
    let script = format!(
        "set -e; mkdir temp repository; cd repository; git init -qb main
        git config user.name test; git config user.email test@example.com
        commit() {{ git add -A; git commit -q --allow-empty -m commit; }}
        {earlier}; commit; git checkout -qb change; {change}; commit
        git checkout -q main; {base}; commit; git checkout -q --detach; git merge -q --no-ff -m merge change"
    );
    scratch.shell(&script).exits(0);
    scratch
}

/// Runs a step after `stand_ins`, which are shell functions.
fn run(scratch: &Scratch, stand_ins: &str, name: &str) -> Ran {
    scratch.write("step", format!("{stand_ins}\n{}", step(name)));
    scratch.shell(
        r#"export RUNNER_TEMP="$PWD/temp" GITHUB_STEP_SUMMARY="$PWD/summary"; cd repository
        GITHUB_SHA=$(git rev-parse HEAD) bash -e ../step"#,
    )
}

#[test]
fn the_base_is_the_first_parent_and_its_failure_ends_the_job() {
    let cargo = "cargo() { test ! -e broken || return 101
        mkdir -p target/release; cat *.rs > target/release/proofmark; }";
    let build = "Build the base and the change";
    let scratch = merged("echo earlier > a.rs", "echo base > a.rs", "echo change > b.rs");
    run(&scratch, cargo, build).exits(0);
    assert_eq!(scratch.read("temp/base"), "base\n");
    assert_eq!(scratch.read("repository/target/release/proofmark"), "base\nchange\n");
    run(&merged("touch a.rs broken", ":", "rm broken"), cargo, build).exits(101);
}

#[test]
fn each_edited_shader_is_checked_and_timed_against_its_base() {
    // It notes what it is asked, and takes its status from the new file.
    let program = r#"proofmark() {
        mkdir -p "${@: -1}"; echo summary > "${@: -1}/summary.md"
        if [ "$1" = ab ]; then echo "ab $(cat "$2") $4" >> ../asked; return "$(cat "$4")"; fi
        echo "check $2" >> ../asked; return "$(cat "$2")"; }"#;
    let earlier = "echo old > 'a b.wgsl'; echo kept > kept.wgsl; echo gone > gone.wgsl";
    for (edited, added, code) in [(0, 0, 0), (3, 3, 0), (1, 0, 1), (2, 0, 1), (0, 1, 1)] {
        let change = format!("echo {edited} > 'a b.wgsl'; echo {added} > added.wgsl; rm gone.wgsl");
        let scratch = merged(earlier, ":", &change);
        run(&scratch, program, "Check and time the changed shaders").exits(code);
        assert_eq!(scratch.read("asked"), "ab old ./a b.wgsl\ncheck ./added.wgsl\n");
    }
}
