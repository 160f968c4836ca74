//! report.html: one file that needs no other. Every figure is worked out here and written by a
//! template whose name ends in `.html`, so that its values are escaped. The page's scripts only
//! draw charts and images.

mod bars;
mod charts;
mod evidence;
mod gallery;
mod layout;
mod pictures;

use std::path::Path;

use itertools::Itertools;
use minijinja::{Environment, Value, context};
use proofmark_results::{Comparison, Rating, Run, Status};

use self::layout::Layout;
use crate::units::count;
use crate::{Block, Document, comparison, notes, overhead, ranking, summary, unchecked};

const PAGE: &str = include_str!("../../templates/report.html");
const BLOCKS: &str = include_str!("../../templates/blocks.html");
const STYLE: &str = concat!(
    include_str!("../../vendor/uplot/uPlot.min.css"),
    include_str!("../../templates/report.css"),
);
const SCRIPT: &str = concat!(
    "/* uPlot\n",
    include_str!("../../vendor/uplot/LICENSE"),
    "*/\n",
    include_str!("../../vendor/uplot/uPlot.iife.min.js"),
    include_str!("../../templates/charts.js"),
    include_str!("../../templates/viewer.js"),
);

/// The most rows of a table.
const TABLE_ROWS: usize = 600;

/// The page of `run`, whose images are under `folder`. With `baseline`, it also shows how the run
/// was rated against stored ones.
pub fn page(run: &Run, folder: &Path, baseline: Option<&Comparison>) -> String {
    let standings = run.standings();
    let layout = Layout::new(run, &standings);
    let (gallery, problems) = rayon::join(
        || gallery::gallery(&layout, folder),
        || evidence::problems(run, &layout.names, folder),
    );
    let experiment = run.comparison();
    let rated = (baseline.map(|rated| (rated, comparison::BASELINE_COLUMNS)))
        .or(experiment.as_ref().map(|rated| (rated, comparison::AB_COLUMNS)));
    let change = rated.map(|(rated, columns)| {
        let mut document = Document::default();
        comparison::describe(&mut document, rated, columns);
        context! {
            tally => comparison::tally(rated),
            tone => comparison::tone(rated),
            is_good => rated.status() == Status::Good,
            has_regressed => rated.changes.iter().any(|it| it.verdict == Rating::Regressed),
            intervals => bars::changes(rated),
            details => blocks(document.blocks),
        }
    });
    let table =
        |table: crate::Table| (!table.rows.is_empty()).then(|| blocks(vec![Block::Table(table)]));
    let rankings = run.rankings(&standings);
    let is_timed = standings.iter().any(|standing| standing.figures.frames > 0);
    let values = context! {
        verdict => summary::verdict(run),
        tone => summary::tone(run),
        tally => summary::tally(run.cases.iter()).text,
        cases => count(run.cases.len(), "case"),
        unchecked => unchecked::of_run(run, &layout.names),
        fastest => ranking::conclusion(&rankings, &layout.names),
        ranking => blocks(ranking::blocks(&rankings, &layout.names)),
        // The sides' own medians carry drift, and would contradict the paired estimate.
        shows_medians => experiment.is_none(),
        notes => notes::notes(run, &standings, &layout.names),
        columns => layout.columns,
        bar_charts => bars::bar_charts(&layout),
        charts => script_data(&charts::charts(run, &standings, &layout)),
        timings => is_timed.then(|| table(summary::timings(&standings, &layout.names))),
        legend => summary::LEGEND,
        overheads => overheads(run),
        devices => table(summary::devices(run, &layout.names)),
        origins => Vec::from_iter(run.origins()),
        // Only the page in a run's folder has the files beside it.
        has_files => baseline.is_none(),
        style => Value::from_safe_string(STYLE.into()),
        script => Value::from_safe_string(SCRIPT.into()),
        change, gallery, problems,
    };
    render(PAGE, values)
}

/// One table for each of the runs that were merged, since its rows do not name their machine.
fn overheads(run: &Run) -> Option<Value> {
    let mut document = Document::default();
    let mut overheads = run.overheads().into_iter().into_group_map_by(|it| it.origin);
    for (number, origin) in run.origins().enumerate() {
        let own = overheads.remove(&number).unwrap_or_default();
        let heading = format!("{}, {}", origin.machine.cpu, origin.started);
        document.section(&heading, Block::Table(overhead::table(&own)));
    }
    document.blocks.retain(|block| !run.merged.is_empty() || matches!(block, Block::Table(_)));
    (!document.blocks.is_empty()).then(|| blocks(document.blocks))
}

fn blocks(mut blocks: Vec<Block>) -> Value {
    let mut left_out = 0;
    for block in &mut blocks {
        if let Block::Table(table) = block {
            left_out += table.rows.len().saturating_sub(TABLE_ROWS);
            table.rows.truncate(TABLE_ROWS);
        }
    }
    Value::from_safe_string(render(BLOCKS, context! { blocks, left_out }))
}

/// JSON that cannot end the `<script>` element that holds it.
fn script_data(data: &impl serde::Serialize) -> Value {
    let json = serde_json::to_string(data).expect("charts are plain data");
    Value::from_safe_string(json.replace('<', "\\u003c"))
}

fn render(template: &str, values: Value) -> String {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    (environment.render_named_str("report.html", template, values))
        .expect("the template is fixed, and takes any run")
}
