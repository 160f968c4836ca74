//! All printing. Answers go to standard output, and everything else to standard error.

use std::collections::HashSet;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use proofmark_report::{Document, printable};
use proofmark_results::{Case, ConformanceRow, Run, Status, Store, SummaryRow};
use proofmark_runner::{Event, RunError};
use serde::Serialize;
use serde_json::{Value, json};

use crate::error::Error;

/// Prints a line to standard error. If that fails, there is nowhere left to say so.
pub fn remark(label: &str, text: &str) {
    let _ = writeln!(std::io::stderr(), "{label}: {}", printable(text));
}

/// How answers are printed.
#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints an answer in one of its two forms.
    pub fn answer(self, document: &Document, data: &impl Serialize) -> Result<(), Error> {
        self.text(&document.to_terminal(), data)
    }

    /// The same for text that is ready. A reader that has left, like `head`, is no error.
    pub fn text(self, text: &str, data: &impl Serialize) -> Result<(), Error> {
        let text = if self.json { format!("{:#}\n", json!(data)) } else { text.into() };
        match anstream::stdout().lock().write_all(text.as_bytes()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::Print(error)),
            _ => Ok(()),
        }
    }

    /// Publishes a new run or, if it broke off, passes the error on. A run that broke off with no
    /// result is taken back, so that the same command works once its input is mended.
    pub fn conclude(
        self,
        store: Store,
        run: &Run,
        outcome: Result<(), RunError>,
    ) -> Result<Status, Error> {
        let Err(error) = outcome else { return self.publish(store, run) };
        if run.cases.iter().all(|case: &Case| case.verdict.is_none() && case.repetitions.is_empty())
        {
            store.abandon()?;
        }
        Err(error.into())
    }

    /// Writes a run's reports, gives up its folder, and prints its summary.
    pub fn publish(self, store: Store, run: &Run) -> Result<Status, Error> {
        for (name, text) in proofmark_report::files(run, store.folder()) {
            store.write(name, text.as_bytes())?;
        }
        let folder = store.close(run)?;
        self.answer(&proofmark_report::summary(run), &run_as_json(run, &folder))?;
        remark("report", &folder.join("report.html").display().to_string());
        Ok(run.status())
    }
}

/// Each case has the columns of summary.csv and conformance.csv, and the judge's findings.
fn run_as_json(run: &Run, folder: &Path) -> Value {
    #[derive(Serialize)]
    struct Row<'a> {
        #[serde(flatten)]
        summary: SummaryRow<'a>,
        #[serde(flatten)]
        conformance: ConformanceRow<'a>,
        findings: Option<&'a Value>,
    }
    let standings = run.standings();
    let cases = standings.iter().enumerate().map(|(position, standing)| Row {
        summary: SummaryRow::new(position, standing),
        conformance: ConformanceRow::new(position, standing.case),
        findings: standing.case.pixels.as_ref().map(|pixels| &pixels.findings),
    });
    json!({
        "status": run.status(),
        "folder": folder.to_string_lossy(),
        "cases": cases.collect::<Vec<_>>(),
        "rankings": run.rankings(&standings),
        "overheads": run.overheads(),
        "comparison": run.comparison(),
        "missing": run.origin.missing,
    })
}

/// A progress bar, on a terminal only. It has no clock of its own, so it never draws while a
/// worker is timed.
pub struct Progress {
    bar: ProgressBar,
    told: Mutex<HashSet<String>>,
}

impl Progress {
    /// Says where results go, and shows the progress of `work` while it lasts.
    pub fn show<T>(store: &Store, work: impl FnOnce(&(dyn Fn(Event) + Sync)) -> T) -> T {
        remark("results", &store.folder().display().to_string());
        let progress = Self::new();
        work(&|event| progress.observe(event))
    }

    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("[{bar:24}] {percent:>3}% {elapsed:>3} {wide_msg}");
        let bar = ProgressBar::no_length()
            .with_style(style.expect("the template is fixed").progress_chars("=> "))
            .with_finish(ProgressFinish::AndClear);
        Self { bar, told: Mutex::default() }
    }

    pub fn observe(&self, event: Event) {
        match event {
            Event::Planned(steps) => self.bar.set_length(steps as u64),
            Event::Advanced(steps) => self.bar.inc(steps as u64),
            Event::Began(case) => {
                self.bar.set_message(printable(&format!(
                    "{} on {}",
                    case.workload.scene, case.backend
                )));
            }
            Event::Note(note) => {
                if self.told.lock().unwrap_or_else(PoisonError::into_inner).insert(note.into()) {
                    self.bar.suspend(|| remark("warning", note));
                }
            }
        }
    }
}
