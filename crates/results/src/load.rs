//! Reading a stored run, which may be unfinished, damaged or a stranger's.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path};

use serde::Deserialize;

use crate::store::{JOURNAL, RUN};
use crate::{Case, FORMAT, MAX_REPETITIONS, Repetition, Run, StoreError};

const MAX_FILE_MB: u64 = 1024;
/// More than the largest image takes.
const MAX_SAVED_BYTES: u64 = 300 << 20;

/// Whether `name` is a plain file name directly within `images/`.
fn stays_in_folder(name: &str) -> bool {
    let is_plain = |part| matches!(part, Component::Normal(_));
    name.strip_prefix("images/").is_some_and(|file| {
        !file.contains(['/', '\\']) && Path::new(file).components().all(is_plain)
    })
}

/// Reads a text file of at most `limit_mb` MiB, in UTF-8 or, with its mark, UTF-16.
pub fn read_text(path: &Path, limit_mb: u64) -> Result<String, StoreError> {
    let (limit, mut bytes) = (limit_mb << 20, Vec::new());
    let read = File::open(path).and_then(|file| match file.metadata()?.len() {
        length if length > limit => Ok(length),
        // A pipe has no length until it is read.
        _ => Ok(file.take(limit + 1).read_to_end(&mut bytes)? as u64),
    });
    if read.map_err(|error| StoreError::Read(path.into(), error))? > limit {
        return Err(StoreError::TooLong(path.into(), limit_mb));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Whether [`read_saved`] would read `name`.
pub fn is_saved(folder: &Path, name: &str) -> bool {
    let path = folder.join(name);
    path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_SAVED_BYTES)
        && !path.ancestors().take(2).any(Path::is_symlink)
}

/// The bytes of one of a case's [files](Case::files), unless it is gone or too long to be one. A link
/// is not followed: in a stranger's folder it could put any file into a report that is passed on.
pub fn read_saved(folder: &Path, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
    let path = folder.join(name);
    let bytes = is_saved(folder, name).then(|| std::fs::read(&path));
    bytes.transpose().map_err(|error| StoreError::Read(path, error))
}

impl Run {
    /// Reads a run from its folder, finished or not, or from its `run.json` under any name.
    pub fn load(path: &Path) -> Result<Self, StoreError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let file = if path.is_dir() { path.join(RUN) } else { path.into() };
        let malformed =
            |reason: &dyn ToString| StoreError::Malformed(file.clone(), reason.to_string());
        if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
            return Err(malformed(
                &"CSV files are only exports; name the run's folder or its run.json",
            ));
        }
        let text = read_text(&file, MAX_FILE_MB)?;
        let Versioned { format } = serde_json::from_str(&text).map_err(|e| malformed(&e))?;
        if format > FORMAT {
            return Err(StoreError::Newer(file, format));
        }
        let mut run: Self = serde_json::from_str(&text).map_err(|e| malformed(&e))?;
        let journal = file.with_file_name(JOURNAL);
        if file.ends_with(RUN) && journal.exists() {
            run.replay(&read_text(&journal, MAX_FILE_MB)?)
                .map_err(|e| StoreError::Malformed(journal, e))?;
        }
        run.check().map_err(|reason| malformed(&reason))?;
        Ok(run)
    }

    fn replay(&mut self, journal: &str) -> Result<(), String> {
        // A last line with no end was cut off as it was written.
        for line in journal.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
            let (position, saved, mut case): (usize, usize, Case) =
                serde_json::from_str(line).map_err(|error| error.to_string())?;
            let known =
                self.cases.get_mut(position).ok_or("it records a case that was not planned")?;
            case.repetitions.splice(..0, known.repetitions.drain(..).take(saved));
            *known = case;
        }
        Ok(())
    }

    /// The rules that the types do not keep.
    fn check(&self) -> Result<(), String> {
        if self.origin.settings.timing.is_some_and(|it| it.repetitions > MAX_REPETITIONS) {
            return Err(format!("it is past the limit of {MAX_REPETITIONS} repetitions"));
        }
        for (position, case) in self.cases.iter().enumerate() {
            if let Some(name) = case.files().find(|name| !stays_in_folder(name)) {
                return Err(format!("case {position} names {name:?}, which is outside images/"));
            }
            if case.repetitions.len() > MAX_REPETITIONS {
                return Err(format!(
                    "case {position} is past the limit of {MAX_REPETITIONS} repetitions"
                ));
            }
            for Repetition { samples, burst_ms, .. } in &case.repetitions {
                let frames = samples.frame_ms.len();
                let complete = samples.cpu_ms.len() == frames && samples.gpu_ms.len() == frames;
                if !complete || samples.frame_ms.iter().chain(burst_ms).any(|&time| time <= 0.0) {
                    return Err(format!("case {position} has missing or impossible frame times"));
                }
            }
        }
        Ok(())
    }
}
