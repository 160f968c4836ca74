//! A run's folder.
//!
//! `run.json` is written whole at the start, with every case unfinished, and again at the end. In
//! between, each change to a case is one line appended to a journal, which readers replay. So a
//! save costs the same however long the run, and a kill at any moment leaves a folder that opens.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::{Case, FORMAT, Run, read_saved};

pub(crate) const RUN: &str = "run.json";
pub(crate) const JOURNAL: &str = "journal.jsonl";
/// A folder with one of these is taken: it holds a run, part of one, or another tool's file.
const OWN_FILES: [&str; 9] = [
    RUN,
    "summary.csv",
    "frames.csv",
    "conformance.csv",
    "startup.csv",
    "repetitions.csv",
    "report.html",
    "summary.md",
    "junit.xml",
];

/// Why a run could not be saved or opened.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// The system refused a write.
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, io::Error),
    /// The system refused a read.
    #[error("cannot read {0}: {1}")]
    Read(PathBuf, io::Error),
    /// A file is past its limit.
    #[error("{0} is past the limit of {1} MiB")]
    TooLong(PathBuf, u64),
    /// The folder has a run already.
    #[error("{0} already holds a run ({1}); choose another folder, or finish it with --resume")]
    Occupied(PathBuf, &'static str),
    /// Another process is writing there.
    #[error("another Proofmark is still writing to {0}")]
    Busy(PathBuf),
    /// The file is from a later release.
    #[error("{0} is in format {1}, and this Proofmark reads up to format {FORMAT}; update it")]
    Newer(PathBuf, u32),
    /// The file is something else, or damaged.
    #[error("{0} is not a Proofmark run: {1}")]
    Malformed(PathBuf, String),
}

/// Replaces the file at `path`, which at no moment holds part of `bytes`.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    static WRITES: AtomicU64 = AtomicU64::new(0);
    let (process, write) = (std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
    let draft = path.with_file_name(format!(".{process}-{write}.draft"));
    let written = File::create(&draft)
        .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_data()))
        .and_then(|()| fs::rename(&draft, path));
    written.map_err(|error| {
        // On a full disk the draft takes the last of the room.
        let _ = fs::remove_file(&draft);
        StoreError::Write(path.into(), error)
    })
}

/// A folder that this process alone may write a run to.
#[derive(Debug)]
pub struct Store {
    folder: PathBuf,
    /// Also the lock, which the system releases however the process ends.
    journal: File,
    /// Why a line was left unfinished. No other may follow it, even if the disk has room again.
    torn: Mutex<Option<ErrorKind>>,
}

impl Store {
    /// Starts `run` in `folder`, which is made if need be and must hold no run.
    pub fn create(folder: &Path, run: &Run) -> Result<Self, StoreError> {
        let vacant = || match OWN_FILES.into_iter().find(|name| folder.join(name).exists()) {
            Some(name) => Err(StoreError::Occupied(folder.into(), name)),
            None => Ok(()),
        };
        vacant()?;
        fs::create_dir_all(folder).map_err(|error| StoreError::Write(folder.into(), error))?;
        let store = Self::lock(folder)?;
        vacant()?;
        store.save(run)?;
        Ok(store)
    }

    /// Starts `run` in a new folder under `parent`, named for its start.
    pub fn create_under(parent: &Path, run: &Run) -> Result<Self, StoreError> {
        fs::create_dir_all(parent).map_err(|error| StoreError::Write(parent.into(), error))?;
        let stem: String = run.origin.started.replace('T', "_");
        let stem = stem.replace(|c: char| !c.is_ascii_digit() && !"-_".contains(c), "");
        let (mut folder, mut attempt) = (parent.join(&stem), 1);
        while let Err(error) = fs::create_dir(&folder) {
            if error.kind() != ErrorKind::AlreadyExists {
                return Err(StoreError::Write(folder, error));
            }
            attempt += 1;
            folder = parent.join(format!("{stem}-{attempt}"));
        }
        Self::create(&folder, run)
    }

    /// Opens the run in `folder` to go on with it.
    pub fn reopen(folder: &Path) -> Result<(Self, Run), StoreError> {
        // Taking the lock leaves a file, so what is no run is refused first.
        Run::load(folder)?;
        let store = Self::lock(folder)?;
        let run = Run::load(folder)?;
        store.checkpoint(&run)?;
        Ok((store, run))
    }

    fn lock(folder: &Path) -> Result<Self, StoreError> {
        let path = folder.join(JOURNAL);
        let failed = |error| StoreError::Write(path.clone(), error);
        // The journal gets emptied, and in a stranger's folder a link could lead anywhere.
        if path.is_symlink() {
            return Err(failed(io::Error::other("it is a symbolic link")));
        }
        let journal = File::options().create(true).append(true).open(&path).map_err(failed)?;
        match journal.try_lock() {
            Ok(()) => Ok(Self { folder: folder.into(), journal, torn: Mutex::default() }),
            Err(TryLockError::WouldBlock) => Err(StoreError::Busy(folder.into())),
            Err(TryLockError::Error(error)) => Err(failed(error)),
        }
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Saves the present state of the case at `position`, which has gained at most one repetition
    /// since it was last saved. The case is left as it was.
    pub fn record(&self, position: usize, case: &mut Case) -> Result<(), StoreError> {
        let saved = case.repetitions.len().saturating_sub(1);
        let earlier: Vec<_> = case.repetitions.drain(..saved).collect();
        let mut line =
            serde_json::to_vec(&(position, saved, &case)).expect("records are plain data");
        case.repetitions.splice(..0, earlier);
        line.push(b'\n');
        let mut torn = self.torn.lock().unwrap_or_else(PoisonError::into_inner);
        let written =
            torn.map_or_else(|| (&self.journal).write_all(&line), |kind| Err(kind.into()));
        *torn = written.as_ref().err().map(io::Error::kind);
        drop(torn);
        let written = written.and_then(|()| self.journal.sync_data());
        written.map_err(|error| StoreError::Write(self.folder.join(JOURNAL), error))
    }

    /// Saves a file at a path relative to the folder.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), StoreError> {
        let path = self.folder.join(name);
        let parent = path.parent().unwrap_or(&self.folder);
        fs::create_dir_all(parent).map_err(|error| StoreError::Write(parent.into(), error))?;
        write_atomically(&path, bytes)
    }

    /// Copies the images and shaders of `run` from `source`, skipping any that are gone or are links.
    pub fn copy_files(&self, run: &Run, source: &Path) -> Result<(), StoreError> {
        for name in run.cases.iter().flat_map(Case::files) {
            if let Some(bytes) = read_saved(source, name)? {
                self.write(name, &bytes)?;
            }
        }
        Ok(())
    }

    /// Folds the journal into `run.json`. With nothing to fold, that file is left as it is, and so
    /// keeps whatever a later release put in it.
    fn checkpoint(&self, run: &Run) -> Result<(), StoreError> {
        if self.journal.metadata().is_ok_and(|journal| journal.len() == 0) {
            Ok(())
        } else {
            self.save(run)
        }
    }

    fn save(&self, run: &Run) -> Result<(), StoreError> {
        let mut json = serde_json::to_vec_pretty(run).expect("records are plain data");
        json.push(b'\n');
        self.write(RUN, &json)?;
        let path = self.folder.join(JOURNAL);
        // Windows does not truncate a file through a handle that appends.
        File::create(&path).map(drop).map_err(|error| StoreError::Write(path, error))
    }

    /// Writes the CSV files, and gives the folder up. Every change to `run` has been recorded.
    pub fn close(self, run: &Run) -> Result<PathBuf, StoreError> {
        self.checkpoint(run)?;
        for (name, bytes) in run.csv_files() {
            self.write(name, &bytes)?;
        }
        self.remove(JOURNAL)?;
        Ok(self.folder)
    }

    /// Takes back a run that has no results, so that the folder can be used again.
    pub fn abandon(self) -> Result<(), StoreError> {
        self.remove(RUN)?;
        self.remove(JOURNAL)?;
        // This fails, as it should, if the folder holds anything else.
        let _ = fs::remove_dir(&self.folder);
        Ok(())
    }

    fn remove(&self, name: &str) -> Result<(), StoreError> {
        let path = self.folder.join(name);
        fs::remove_file(&path).map_err(|error| StoreError::Write(path, error))
    }
}
