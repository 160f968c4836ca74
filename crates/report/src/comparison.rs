//! What is said about an A/B run, or about a run against its baselines.

use std::collections::BTreeMap;

use proofmark_results::{Change, Comparison, Rating, Status};

use crate::units::{NONE, optional, range};
use crate::{Block, Cell, Document, Table, Tone};

pub(crate) const AB_COLUMNS: [&str; 3] = ["A", "B", "Pairs"];
pub(crate) const BASELINE_COLUMNS: [&str; 3] = ["Baseline", "New", "Baselines"];

const UNVERIFIED: &str =
    "Unverified: the image got no verdict, so these may be the times of a wrong picture.";

pub(crate) fn percent(value: f64) -> String {
    if value.abs() < 1e4 { format!("{value:+.1}%") } else { format!("{value:+.0e}%") }
}

/// Good news about an image that got no verdict is not shown in green.
pub(crate) fn rating(change: &Change) -> Cell {
    match change.verdict.status() {
        Status::Good if change.unverified => Cell::new(change.rating(), Tone::Doubtful),
        status => Cell::new(change.rating(), status),
    }
}

/// The colour of the whole answer.
pub(crate) fn tone(comparison: &Comparison) -> Tone {
    comparison
        .changes
        .iter()
        .map(|change| rating(change).tone)
        .fold(comparison.status().into(), Tone::max)
}

/// The report of a run against its baselines.
pub fn comparison(comparison: &Comparison) -> Document {
    let mut document = Document { blocks: Vec::new(), headline: Some(tally(comparison).into()) };
    describe(&mut document, comparison, BASELINE_COLUMNS);
    document.headline.iter_mut().for_each(|headline| headline.tone = tone(comparison));
    document
}

/// Such as `1 regressed, 5 unchanged.`
pub(crate) fn tally(comparison: &Comparison) -> String {
    let mut counts = BTreeMap::<(Rating, String), usize>::new();
    for change in &comparison.changes {
        *counts.entry((change.verdict, change.rating())).or_default() += 1;
    }
    let parts: Vec<String> =
        counts.iter().map(|((_, rating), count)| format!("{count} {rating}")).collect();
    format!("Frame times: {}.", parts.join(", "))
}

/// The three `columns` name the time before, the time after, and what the samples are.
pub(crate) fn describe(document: &mut Document, comparison: &Comparison, columns: [&str; 3]) {
    let [before, after, samples] = columns;
    let mut table =
        Table::new(&["Scene", "Backend", "Verdict"], &[before, after, "Change", "Range", samples]);
    let mut remarks = BTreeMap::<&str, Vec<String>>::new();
    for change in &comparison.changes {
        table.rows.push(vec![
            (&change.scene).into(),
            (&change.backend).into(),
            rating(change),
            optional(change.before_ms).into(),
            optional(change.after_ms).into(),
            change.change_percent.map_or(NONE.into(), percent).into(),
            range(change.interval_percent, percent).into(),
            change.samples.to_string().into(),
        ]);
        remarks
            .entry(&change.remark)
            .or_default()
            .push(format!("{} on {}", change.scene, change.backend));
    }
    document.section("Change in frame time, in milliseconds", Block::Table(table));
    document.blocks.push(Block::Text(format!(
        "Above zero is slower. A change counts from {}%. All ranges hold at once with {}% confidence.",
        comparison.threshold_percent,
        100.0 * comparison.confidence
    )));
    let remarks =
        remarks.iter().filter(|(remark, _)| !remark.is_empty()).map(|(remark, cases)| match cases
            .as_slice()
        {
            [first, _, _, _, ..] => format!("{first} and {} more: {remark}", cases.len() - 1),
            few => format!("{}: {remark}", few.join(", ")),
        });
    let unverified = comparison.changes.iter().any(|change| change.unverified);
    let remarks = remarks.chain(unverified.then(|| UNVERIFIED.into()));
    document.section("Differences", Block::List(comparison.differences.clone()));
    document.section("Remarks", Block::List(remarks.chain(comparison.caveats.clone()).collect()));
}
