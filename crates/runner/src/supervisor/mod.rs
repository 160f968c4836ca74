//! Finishes a run's cases, and saves each result as it comes.

mod schedule;
mod slot;

use proofmark_results::{Case, Run, Store};
use proofmark_workloads::Catalog;

use crate::worker::Launcher;
use crate::{RunError, origin};

/// What a supervisor tells of its progress.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// This many steps remain. A step is one case in one process.
    Planned(usize),
    /// A step of this case begins.
    Began(&'a Case),
    /// This many steps are done and saved.
    Advanced(usize),
    /// A scene has something to tell its user. The same note may come more than once.
    Note(&'a str),
}

/// What finishing a run takes.
pub struct Supervisor<'a> {
    /// The scenes that selectors name. The workers' program must have the same.
    pub catalog: &'a Catalog,
    /// How to start workers.
    pub launcher: &'a Launcher,
    /// Where results go.
    pub store: &'a Store,
    /// How many workloads to check at once. Timed runs do one thing at a time.
    pub jobs: Option<usize>,
    /// Told of progress, from any thread, and never while a worker is timed.
    pub observer: &'a (dyn Fn(Event) + Sync),
}

impl Supervisor<'_> {
    /// Finishes every unfinished case of `run`. After an error, what was finished is saved.
    pub fn finish(&self, run: &mut Run) -> Result<(), RunError> {
        let settings = &run.origin.settings;
        if run.unfinished() > 0
            && (!run.merged.is_empty() || run.origin.machine != origin::machine())
        {
            let reason = "a run can only be finished on its own machine, and before it is merged";
            return Err(RunError::Changed(reason.into()));
        }
        if run.unfinished() > 0 && settings.experiment.is_some() {
            return Err(RunError::Plan("an A/B run cannot be resumed; start it again".into()));
        }
        if run.unfinished() > 0 {
            origin::check_environment(&run.origin)?;
        }
        let rows = schedule::rows(&mut run.cases);
        let cases = rows.iter().flatten();
        (self.observer)(Event::Planned(cases.map(|e| slot::steps_left(e.case, settings)).sum()));
        match settings.timing {
            Some(timing) => self.time_all(rows, settings, timing),
            None => self.check_all(rows, settings),
        }
    }
}
