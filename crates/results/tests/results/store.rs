//! The run's folder after a kill at any byte.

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
