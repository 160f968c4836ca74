//! Help, completions and the manual page.

use crate::harness::Scratch;

#[test]
fn bash_completes_commands_and_options() {
    let scratch = Scratch::new();
    scratch.write("completions", scratch.run("completions bash").exits(0).stdout);
    scratch.write(
        "try",
        r#". ./completions
        COMP_WORDS=(proofmark check --back) COMP_CWORD=2
        _proofmark proofmark --back check
        echo "${COMPREPLY[@]}""#,
    );
    assert_eq!(scratch.shell("bash try").exits(0).stdout, "--backend\n");
}

#[test]
fn the_manual_has_every_command_with_its_options() {
    let scratch = Scratch::new();
    let page = scratch.run("man").exits(0).says(".TH proofmark 1").says(".SH \"PROOFMARK CHECK\"");
    let page = page.says(r"\-\-subpixel\-bits").says("Examples:");
    assert_eq!(scratch.run("man --json").json()["text"], page.stdout);
}

#[test]
fn help_has_examples_and_no_colour_in_a_pipe() {
    let help = Scratch::new().run("--help").exits(0).says("Examples:");
    assert!(!help.stdout.contains('\u{1b}'));
}
