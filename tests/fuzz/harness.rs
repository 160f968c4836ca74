//! Feeds a reader changed copies of its samples, and watches for panics, hangs and runaway memory.
//!
//! An input that the reader accepts may be changed further, so inputs wander far from the samples.
//! `PROOFMARK_FUZZ_SECONDS` sets the time for each reader, and `PROOFMARK_FUZZ_SEED` the sequence.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use rustix::process::{Resource, Rlimit, setrlimit};

use crate::mutate::Mutator;

/// An allocation past this fails, which ends the program. It counts the stacks of threads too,
/// which are far larger in a debug build.
const MEMORY_BYTES: u64 = if cfg!(debug_assertions) { 8 << 30 } else { 1 << 30 };
/// An input that takes this long is a hang.
const PATIENCE: Duration = Duration::from_secs(60);
/// The inputs that are tried when no time is set.
const QUICK_INPUTS: usize = 500;
/// The least share of inputs that a reader must accept, or they say little of its depths.
const LEAST_ACCEPTED: f64 = 0.1;
/// The most accepted inputs that are kept for further changes, and the longest.
const KEPT: [usize; 2] = [500, 32 << 10];
/// Fuzzing stops at this many panics.
const ENOUGH_PANICS: usize = 20;

/// A file that a reader accepts.
pub struct Sample {
    /// Where it is, and where its changed copies go.
    pub path: PathBuf,
    pub text: String,
}

/// The files of one reader's test. They stay afterwards, so the input that ended a run is there.
pub struct Folder(PathBuf);

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect(name))
}

/// Ends the program if the time between two messages is too long.
fn watchdog() -> Sender<PathBuf> {
    let (sender, inputs) = channel();
    std::thread::spawn(move || {
        let mut last = PathBuf::new();
        loop {
            match inputs.recv_timeout(PATIENCE) {
                Ok(input) => last = input,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    // The test harness would hold back what `eprintln!` prints.
                    let message = format!("{} hangs\n", last.display());
                    let _ = std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes());
                    std::process::exit(1);
                }
            }
        }
    });
    sender
}

impl Folder {
    pub fn new(name: &str) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz").join(name);
        if path.exists() {
            fs::remove_dir_all(&path).unwrap();
        }
        Self(path)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn sample(&self, name: &str, text: &str) -> Sample {
        Sample { path: self.write(name, text), text: text.into() }
    }

    /// `read` takes the position of a sample, whose file has been changed, and says whether it
    /// accepts it. The slowest input is kept, and so is one that panics or ends the program.
    pub fn fuzz(&self, samples: &[Sample], read: impl Fn(usize) -> bool) {
        let cap = Rlimit { current: Some(MEMORY_BYTES), maximum: Some(MEMORY_BYTES) };
        setrlimit(Resource::Data, cap).unwrap();
        for (position, sample) in samples.iter().enumerate() {
            assert!(read(position), "the sample {} is refused", sample.path.display());
            fs::remove_file(&sample.path).unwrap();
        }
        let mutator = Mutator::new(samples.iter().map(|sample| &*sample.text));
        let mut lot = fastrand::Rng::with_seed(setting("PROOFMARK_FUZZ_SEED").unwrap_or(0));
        let (seconds, start) = (setting("PROOFMARK_FUZZ_SECONDS"), Instant::now());
        let (mut tried, mut accepted, mut slowest) = (0, 0, Duration::ZERO);
        let (mut kept, mut panics, watchdog) =
            (Vec::<(usize, String)>::new(), Vec::new(), watchdog());

        while seconds.map_or(tried < QUICK_INPUTS, |seconds| start.elapsed().as_secs() < seconds)
            && panics.len() < ENOUGH_PANICS
        {
            let fresh = lot.usize(..samples.len());
            let (position, text) = match lot.choice(&kept).filter(|_| lot.u8(..4) > 0) {
                Some((position, text)) => (*position, text),
                None => (fresh, &samples[fresh].text),
            };
            let (path, text) = (&samples[position].path, mutator.mutate(text, &mut lot));
            // Now and then the file is cut short, maybe within a character.
            let length = if lot.u8(..50) == 0 { lot.usize(..=text.len()) } else { text.len() };
            fs::write(path, &text.as_bytes()[..length]).unwrap();
            watchdog.send(path.clone()).unwrap();
            let begun = Instant::now();
            let outcome = catch_unwind(AssertUnwindSafe(|| read(position)));
            let took = begun.elapsed();
            tried += 1;
            let Ok(is_accepted) = outcome else {
                panics.push(self.write(&format!("panic-{tried}"), fs::read(path).unwrap()));
                fs::remove_file(path).unwrap();
                continue;
            };
            if took > slowest {
                slowest = took;
                fs::copy(path, self.0.join("slowest")).unwrap();
            }
            fs::remove_file(path).unwrap();
            accepted += usize::from(is_accepted);
            if is_accepted && length == text.len() && length <= KEPT[1] {
                kept.push((position, text));
                if kept.len() > KEPT[0] {
                    kept.swap_remove(lot.usize(..kept.len()));
                }
            }
        }
        let share = accepted as f64 / tried as f64;
        println!("{tried} inputs, {:.0}% accepted, the slowest in {slowest:.1?}", 100.0 * share);
        assert!(panics.is_empty(), "these inputs panic: {panics:#?}");
        assert!(share >= LEAST_ACCEPTED, "too few inputs were accepted");
    }
}

#[test]
#[should_panic = "these inputs panic"]
fn a_reader_that_overflows_is_found_out() {
    let folder = Folder::new("planted");
    let samples = [folder.sample("sum.txt", "add 1 to 2\n")];
    folder.fuzz(&samples, |_| {
        let text = String::from_utf8_lossy(&fs::read(&samples[0].path).unwrap()).into_owned();
        let numbers = text.split_whitespace().filter_map(|word| word.parse().ok());
        numbers.fold(0, u32::strict_add) > 0
    });
}
