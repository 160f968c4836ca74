//! Which files a scene was built from, and whether they have been saved since.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A file's time and length; none while it is missing.
type Stamp = Option<(SystemTime, u64)>;

thread_local! {
    /// Present only within [`Sources::record`].
    static OPENED: RefCell<Option<Sources>> = const { RefCell::new(None) };
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Called before a file is read, so that a save during the reading counts as a change.
pub fn note(path: &Path) {
    OPENED.with_borrow_mut(|opened| {
        if let Some(Sources(stamps)) = opened {
            stamps.insert(path.into(), stamp(path));
        }
    });
}

/// The files that scenes have read, or tried to.
#[derive(Debug, Default)]
pub struct Sources(HashMap<PathBuf, Stamp>);

impl Sources {
    /// Adds every file that the scene readers open on this thread during `build`.
    pub fn record<T>(&mut self, build: impl FnOnce() -> T) -> T {
        OPENED.set(Some(std::mem::take(self)));
        let built = build();
        *self = OPENED.take().unwrap_or_default();
        built
    }

    /// Whether any has changed since it was read, or since this was last asked.
    pub fn take_change(&mut self) -> bool {
        let mut changed = false;
        for (path, known) in &mut self.0 {
            let now = stamp(path);
            changed |= std::mem::replace(known, now) != now;
        }
        changed
    }
}
