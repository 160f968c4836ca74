//! Kills, stops and starves workers and the supervisor at seeded points. Whatever the moment, no
//! finished result may be lost and no process left. `PROOFMARK_TEST_INTERRUPTIONS` sets how many.

use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use proofmark::results::{Case, Run, Verdict};
use rustix::process::{Pid, Signal, kill_process};

use crate::harness::*;

const RUN: &str =
    "run cups balls:count=50 --size 320x180 --backend gl,vulkan --quick --duration 0.01";
const STEPS: usize = 8;
const POLL: Duration = Duration::from_millis(2);

/// The live processes that carry `mark` in their environment, all of which the test started.
fn marked(mark: &str) -> Vec<Pid> {
    let processes = std::fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let environment = std::fs::read(entry.path().join("environ")).ok()?;
        environment
            .split(|&byte| byte == 0)
            .any(|pair| pair.ends_with(mark.as_bytes()))
            .then_some(pid)
    });
    processes.collect()
}

fn steps(run: &Run) -> usize {
    run.cases.iter().map(|case| case.repetitions.len()).sum()
}

/// Lets the run go on until it has saved `count` steps, or has ended.
fn wait_for(scratch: &Scratch, child: &mut Child, count: usize) -> Run {
    loop {
        let has_ended = child.try_wait().unwrap().is_some();
        match Run::load(&scratch.path("r")) {
            Ok(run) if has_ended || steps(&run) >= count => return run,
            Err(error) if has_ended => panic!("{error}"),
            _ => sleep(POLL),
        }
    }
}

fn signal(processes: &[Pid], signal: Signal) {
    // One may have ended by itself since it was listed.
    processes.iter().for_each(|&pid| _ = kill_process(pid, signal));
}

fn interrupt(seed: u64) {
    let (scratch, mut lot) = (Scratch::new(), fastrand::Rng::with_seed(seed));
    let mark = scratch.path("mark").display().to_string();
    let mut child =
        spawn(scratch.command(&format!("{RUN} --timeout 4 --out r")).env("TEST_MARK", &mark));
    let seen = wait_for(&scratch, &mut child, lot.usize(..STEPS - 1));
    sleep(Duration::from_millis(lot.u64(..80)));
    let (supervisor, workers): (Vec<Pid>, Vec<Pid>) =
        marked(&mark).into_iter().partition(|&pid| pid == Pid::from_child(&child));
    let starve = |processes: &[Pid]| {
        for _ in 0..5 {
            signal(processes, Signal::STOP);
            sleep(Duration::from_millis(60));
            signal(processes, Signal::CONT);
            sleep(POLL);
        }
    };
    let harm = match seed % 7 {
        3 => Some(Verdict::Crash),
        4 => Some(Verdict::Timeout),
        _ => None,
    };
    match seed % 7 {
        0 => signal(&supervisor, Signal::KILL),
        1 => signal(&supervisor, Signal::INT),
        2 => {
            signal(&workers, Signal::STOP);
            signal(&supervisor, Signal::KILL);
        }
        3 => signal(&workers, Signal::KILL),
        4 => signal(&workers, Signal::STOP),
        5 => starve(&workers),
        _ => starve(&supervisor),
    }
    Ran::after(child);
    let all_gone = (0..5000).inspect(|_| sleep(POLL)).any(|_| marked(&mark).is_empty());
    assert!(all_gone, "seed {seed}: a worker outlived its supervisor");

    let left = scratch.load("r");
    let harmed =
        |run: &Run| run.cases.iter().filter(|case| harm.is_some() && case.verdict == harm).count();
    let code = |run: &Run| {
        if harmed(run) > 0 {
            1
        } else if run.unfinished() > 0 {
            3
        } else {
            0
        }
    };
    scratch.run("report r").exits(code(&left));
    let resumed = scratch.run("run --resume r");
    let finished = scratch.load("r");
    resumed.exits(code(&finished));
    let passed = finished.cases.iter().filter(|case| case.verdict == Some(Verdict::Pass)).count();
    assert!(
        harmed(&finished) <= 1 && passed + harmed(&finished) == 4,
        "seed {seed}: {finished:#?}"
    );
    for earlier in [&seen, &left] {
        let is_kept = |(before, after): (&Case, &Case)| match before.verdict {
            Some(_) => before == after,
            None => after.verdict == harm || after.repetitions.starts_with(&before.repetitions),
        };
        assert!(
            earlier.cases.iter().zip(&finished.cases).all(is_kept),
            "seed {seed}: a result was lost"
        );
    }
}

#[test]
fn no_finished_result_is_lost_and_no_process_is_left() {
    let points =
        std::env::var("PROOFMARK_TEST_INTERRUPTIONS").map_or(7, |text| text.parse().unwrap());
    (0..points).for_each(interrupt);
}
