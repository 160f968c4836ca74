//! Runs the program in a scratch folder, and reads what it leaves.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{PoisonError, RwLock};

use proofmark::results::Run;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_proofmark");
/// The least size at which the built-in scenes are never inconclusive.
pub const SMALL: &str = "--size 320x180 --device llvmpipe";
/// Makes llvmpipe ignore depth, which is as real a driver bug as a test can order.
pub const BROKEN_DEPTH: (&str, &str) = ("LP_PERF", "no_depth");

/// A script cannot be run while a child that another thread has just forked holds it open.
static FORKING: RwLock<()> = RwLock::new(());

pub type Row = HashMap<String, String>;

pub struct Scratch(TempDir);

/// What the program did.
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The program with `arguments`, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    pub fn run_with(&self, variables: &[(&str, &str)], arguments: &str) -> Ran {
        Ran::of(self.command(arguments).envs(variables.iter().copied()))
    }

    /// Runs a shell command in which `proofmark` is the program.
    pub fn shell(&self, line: &str) -> Ran {
        let programs = PathBuf::from(PROGRAM).with_file_name("");
        let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
        Ran::of(Command::new("sh").args(["-c", line]).env("PATH", path).current_dir(self.0.path()))
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// A script that runs `prelude` and then becomes the program. `$n` counts its earlier starts.
    pub fn wrapper(&self, name: &str, prelude: &str) -> PathBuf {
        let _alone = FORKING.write().unwrap_or_else(PoisonError::into_inner);
        let count = r#"touch "$0.starts"; n=$(wc -l < "$0.starts"); echo >> "$0.starts""#;
        self.write(name, format!("#!/bin/sh\n{count}\n{prelude}\nexec '{PROGRAM}' \"$@\"\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self.path(name)
    }

    pub fn csv(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    pub fn column(&self, name: &str, column: &str) -> Vec<String> {
        self.csv(name).iter().map(|row| row[column].clone()).collect()
    }

    pub fn load(&self, folder: &str) -> Run {
        Run::load(&self.path(folder)).unwrap()
    }

    /// Copies the stored run of format 1 to `folder`, through `edit`.
    pub fn stored_run(&self, folder: &str, edit: impl FnOnce(&mut serde_json::Value)) {
        let mut run = serde_json::from_str(include_str!("fixtures/format-1.json")).unwrap();
        edit(&mut run);
        fs::create_dir(self.path(folder)).unwrap();
        self.write(&format!("{folder}/run.json"), run.to_string());
    }
}

pub fn spawn(command: &mut Command) -> std::process::Child {
    spawn_with(command, Stdio::null())
}

pub fn spawn_with(command: &mut Command, input: Stdio) -> std::process::Child {
    let _shared = FORKING.read().unwrap_or_else(PoisonError::into_inner);
    command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        Self::after(spawn(command))
    }

    pub fn after(child: std::process::Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(all.contains(text), "{text:?} is not in:\n{all}");
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// Gives every frame of a stored case about `milliseconds`.
pub fn retime_case(case: &mut serde_json::Value, milliseconds: f64) {
    for (index, repetition) in case["repetitions"].as_array_mut().unwrap().iter_mut().enumerate() {
        let times = repetition["samples"]["frame_ms"].as_array_mut().unwrap();
        times.fill((milliseconds * (1.0 + 0.001 * index as f64)).into());
    }
}
