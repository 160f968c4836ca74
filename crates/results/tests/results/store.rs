//! The run's folder after a kill at any byte, and with any byte damaged.

use std::fs;

use proofmark_results::*;

use crate::records::*;

#[test]
fn a_journal_cut_anywhere_gives_the_last_whole_state() {
    let folder = tempfile::tempdir().unwrap();
    let mut run = run(vec![Case::default(); 2]);
    let store = Store::create(folder.path(), &run).unwrap();
    let mut states = vec![run.clone()];
    for step in 0..5 {
        let case = &mut run.cases[step % 2];
        case.repetitions.push(repetition(vec![0.1 + step as f64]));
        if step == 4 {
            (case.verdict, case.repetitions) = (Some(Verdict::Crash), Vec::new());
        }
        store.record(step % 2, case).unwrap();
        states.push(run.clone());
    }
    assert!(matches!(Store::reopen(folder.path()), Err(StoreError::Busy(_))));
    drop(store);

    let path = folder.path().join("journal.jsonl");
    let journal = fs::read(&path).unwrap();
    for length in 0..=journal.len() {
        fs::write(&path, &journal[..length]).unwrap();
        let lines = journal[..length].iter().filter(|&&byte| byte == b'\n').count();
        assert_eq!(Run::load(folder.path()).unwrap(), states[lines]);
    }
    // As after a kill between writing run.json and emptying the journal.
    drop(Store::reopen(folder.path()).unwrap());
    fs::write(&path, &journal).unwrap();
    assert_eq!(Run::load(folder.path()).unwrap(), run);
}

/// `PROOFMARK_TEST_MUTATIONS` sets how many damaged files are tried.
#[test]
fn a_damaged_file_is_refused_or_read_without_a_panic() {
    const VALUES: [&str; 10] =
        ["0", "-1", "1e308", "5e-324", "18446744073709551615", "null", "[]", "{}", "\"\"", "\"b\""];
    let folder = tempfile::tempdir().unwrap();
    let timed = |backend| Case {
        repetitions: vec![Repetition { burst_ms: vec![1.0], ..repetition(vec![1.0, 2.0]) }; 5],
        ..passed(backend, [])
    };
    let mut sound = run(vec![timed("gl"), timed("wgpu-gl")]);
    sound.origin.settings.shard = Some(Shard { index: 1, count: 2 });
    let sides = Default::default();
    sound.origin.settings.experiment =
        Some(Experiment { threshold_percent: 3.0, budget_seconds: 1.0, sides });
    let text = serde_json::to_string(&sound).unwrap();
    let pieces: Vec<&str> = text.split_inclusive([',', ':', '[', ']']).collect();

    let (path, mut read) = (folder.path().join("damaged.json"), 0);
    let count =
        std::env::var("PROOFMARK_TEST_MUTATIONS").map_or(3000, |text| text.parse().unwrap());
    for seed in 0..count {
        let mut lot = fastrand::Rng::with_seed(seed);
        let mut pieces: Vec<String> = pieces.iter().map(|&piece| piece.into()).collect();
        for _ in 0..lot.usize(1..3) {
            let piece = lot.choice(&mut pieces).unwrap();
            *piece = format!("{}{}", lot.choice(VALUES).unwrap(), piece.pop().unwrap());
        }
        fs::write(&path, pieces.concat()).unwrap();
        if let Ok(run) = Run::load(&path) {
            let _ = (run.status(), run.csv_files(), run.overheads());
            Rules { threshold_percent: 3.0, force: true }
                .compare(std::slice::from_ref(&sound), &run);
            read += 1;
        }
    }
    assert!(read > 0 && read < count, "{read} of {count} were read");
}
