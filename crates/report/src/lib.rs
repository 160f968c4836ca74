//! Terminal tables, HTML, JUnit, Markdown and benchmark exports, all from saved results.
//!
//! What is said about a run is decided once, as a [`Document`] of plain text. Each format only
//! renders it, and is the one place where names from users and drivers are escaped for it.

mod comparison;
mod document;
mod exports;
mod html;
mod junit;
mod markdown;
mod notes;
mod overhead;
mod ranking;
mod selftest;
mod summary;
mod terminal;
mod unchecked;
mod units;

pub use comparison::comparison;
pub use document::{Block, Cell, Document, Table, Tone};
pub use html::page;
pub use selftest::selftest;
pub use summary::summary;
pub use terminal::printable;

use std::path::Path;

use proofmark_results::Run;

/// The name and the contents of each report that a run's `folder` holds.
pub fn files(run: &Run, folder: &Path) -> Vec<(&'static str, String)> {
    let mut files = vec![
        ("report.html", page(run, folder, None)),
        ("junit.xml", junit::report(run)),
        ("summary.md", summary(run).to_markdown()),
    ];
    if run.origin.settings.timing.is_some() {
        files.push(("github-benchmark.json", exports::github_action_benchmark(run)));
        files.push(("bencher.json", exports::bencher_v0(run)));
        files.push(("bencher-v1.json", exports::bencher_v1(run)));
    }
    files
}
