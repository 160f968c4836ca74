//! What is said about a run.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use proofmark_results::{Case, Run, Standing, Status, Verdict};

use crate::notes::notes;
use crate::units::{self, NONE, Names, distinct, number, optional, range, share, times};
use crate::{Block, Cell, Document, Table, Tone, comparison, overhead, ranking, unchecked};

/// The most cases that get a paragraph of their own.
const CASES_DESCRIBED: usize = 12;
/// A grid with more scenes than this counts each family of scenes in one row.
const GRID_ROWS: usize = 24;

pub(crate) const LEGEND: [&str; 2] = [
    "Frame: the median interval between frames. Range: where a fresh process's median lies.",
    "CPU: the time to submit a frame. GPU: by the device's clock. ~: not shown to differ.",
];

/// The closing report of a run.
pub fn summary(run: &Run) -> Document {
    let (names, standings) = (Names::new(run), run.standings());
    let rankings = run.rankings(&standings);
    let headline = headline(run, ranking::conclusion(&rankings, &names));
    let mut document = Document { blocks: Vec::new(), headline: Some(headline) };
    if !rankings.is_empty() {
        document.blocks.push(Block::Heading(ranking::HEADING.into()));
        document.blocks.extend(ranking::blocks(&rankings, &names));
    }
    document.section("Devices", Block::Table(devices(run, &names)));
    if let Some(comparison) = run.comparison() {
        comparison::describe(&mut document, &comparison, comparison::AB_COLUMNS);
    } else if standings.iter().any(|standing| standing.figures.frames > 0) {
        document.section("Frame times, in milliseconds", Block::Table(timings(&standings, &names)));
        document.blocks.extend(LEGEND.map(|line| Block::Text(line.into())));
        let overheads = overhead::table(&run.overheads());
        document.section("What wgpu costs over the raw API", Block::Table(overheads));
    } else {
        document.section("Verdicts", Block::Table(verdicts(run, &names)));
    }
    if let Some(text) = unchecked::of_run(run, &names) {
        document.section("Pixels", Block::Text(text));
    }
    describe_cases(&mut document, run, &names);
    document.section("Notes", Block::List(notes(run, &standings, &names)));
    document
}

/// Such as `3 pass, 1 fail`.
pub(crate) fn tally<'a>(cases: impl Iterator<Item = &'a Case>) -> Cell {
    let mut counts = BTreeMap::<_, (usize, &Case)>::new();
    cases.for_each(|case| counts.entry(case.verdict).or_insert((0, case)).0 += 1);
    let tone = counts.keys().map(|&verdict| Tone::from(verdict)).max().unwrap_or_default();
    let parts: Vec<String> = (counts.values())
        .map(|&(count, case)| match (count, counts.len()) {
            (1, 1) => case.verdict_name(),
            _ => format!("{count} {}", case.verdict_name()),
        })
        .collect();
    Cell::new(parts.join(", "), tone)
}

/// The answer of the whole run, in a word or a few.
pub(crate) fn verdict(run: &Run) -> String {
    match (run.status(), run.void_because()) {
        (Status::NotRun, Some(reason)) => format!("Not run, as {reason}"),
        (Status::Good, _) if tone(run) == Tone::Doubtful => "Unverified".into(),
        (Status::Good, _) => "Good".into(),
        (Status::Inconclusive, _) if run.unfinished() > 0 => "Unfinished".into(),
        (Status::Inconclusive, _) => "Inconclusive".into(),
        _ => "Failed".into(),
    }
}

/// The colour of that answer.
pub(crate) fn tone(run: &Run) -> Tone {
    let unverified = run.cases.iter().any(|case| run.is_gated_unverified(case));
    Tone::from(run.status()).max(if unverified { Tone::Doubtful } else { Tone::Plain })
}

fn headline(run: &Run, fastest: Option<String>) -> Cell {
    let verdict = verdict(run);
    let timing = run.comparison().map(|it| comparison::tally(&it)).or(fastest);
    let one = if run.cases.len() == 1 { "1 " } else { "" };
    let text =
        format!("{verdict}: {one}{}. {}", tally(run.cases.iter()).text, timing.unwrap_or_default());
    Cell::new(text.trim_end(), tone(run))
}

pub(crate) fn devices(run: &Run, names: &Names) -> Table {
    let mut table = Table::new(&["Backend", "Device", "Driver", "API"], &[]);
    let rows = run.cases.iter().map(|case| {
        let device = &case.device;
        [names.backend(case), units::device(device), device.driver.clone(), device.api.clone()]
    });
    table.rows = distinct(rows).into_iter().map(|row| row.map(Cell::from).into()).collect();
    table
}

pub(crate) fn timings(standings: &[Standing], names: &Names) -> Table {
    let numbers = ["Frame", "Range", "FPS", "To fastest", "CPU", "GPU", "Unchecked"];
    let mut table = Table::new(&["Scene", "Backend", "Verdict"], &numbers);
    let mut last_scene = String::new();
    for standing @ Standing { case, figures, .. } in standings {
        let scene = names.scene(case);
        table.rows.push(vec![
            if scene == last_scene { "" } else { &scene }.into(),
            names.backend(case).into(),
            Cell::new(case.verdict_name(), case.verdict),
            optional(figures.frame_ms_median).into(),
            range(figures.frame_ms_interval, number).into(),
            optional(figures.fps).into(),
            rank(standing),
            optional(figures.cpu_ms_median).into(),
            optional(figures.gpu_ms_median).into(),
            case.unchecked_share().map_or(NONE.into(), share).into(),
        ]);
        last_scene = scene;
    }
    table
}

/// How a case stands to the fastest of its rivals.
pub(crate) fn rank(standing: &Standing) -> Cell {
    match standing.ratio_to_fastest {
        None if standing.figures.frames == 0 => NONE.into(),
        None if standing.case.is_reference() => "reference".into(),
        None if standing.case.verdict == Some(Verdict::Inconclusive) => "unverified".into(),
        None => NONE.into(),
        Some(ratio) if !standing.is_clear => format!("~{}", times(ratio)).into(),
        Some(1.0) => Cell::new("fastest", Tone::Good),
        Some(ratio) => times(ratio).into(),
    }
}

/// Scenes against backends.
fn verdicts(run: &Run, names: &Names) -> Table {
    let is_long = distinct(run.cases.iter().map(|case| &case.workload.scene)).len() > GRID_ROWS;
    let family = |case: &'_ Case| match case.workload.scene.split_once(':').filter(|_| is_long) {
        Some((family, _)) => family.to_owned(),
        None => case.workload.scene.clone(),
    };
    let mut cells = HashMap::<_, Vec<&Case>>::new();
    for case in &run.cases {
        cells.entry((family(case), names.backend(case))).or_default().push(case);
    }
    let backends = distinct(run.cases.iter().map(|case| names.backend(case)));
    let header = std::iter::once("Scene").chain(backends.iter().map(String::as_str));
    let mut table = Table::new(&header.collect_vec(), &[]);
    for row in distinct(run.cases.iter().map(family)) {
        let cell = |column: &String| {
            let here = cells.get(&(row.clone(), column.clone())).map_or(&[][..], Vec::as_slice);
            let mut cell = tally(here.iter().copied());
            let worst = unchecked::worst(here.iter().copied());
            if let Some(share) = worst.and_then(|(case, _)| unchecked::of_case(case)) {
                cell.text += &format!(" ({}{share})", if here.len() > 1 { "up to " } else { "" });
            }
            cell
        };
        table.rows.push(std::iter::once((&row).into()).chain(backends.iter().map(cell)).collect());
    }
    table
}

/// A paragraph for each case that has something to say, the worst first.
fn describe_cases(document: &mut Document, run: &Run, names: &Names) {
    let has_remark = |case: &&Case| case.verdict.is_some() && !case.diagnosis.is_empty();
    let mut cases: Vec<&Case> = run.cases.iter().filter(has_remark).collect();
    cases.sort_by_key(|case| std::cmp::Reverse(case.verdict.map(Verdict::status)));
    if !cases.is_empty() {
        document.blocks.push(Block::Heading("Details".into()));
    }
    for case in cases.iter().take(CASES_DESCRIBED) {
        let text = format!("{}: {}", names.case(case), unchecked::verdict_line(case));
        document.blocks.push(Block::Text(text));
        if Tone::from(case.verdict) == Tone::Bad {
            let lines: Vec<&str> = case.driver_output.lines().collect();
            let last_lines =
                lines[lines.len().saturating_sub(5)..].iter().map(|line| format!("# {line}\n"));
            document.blocks.push(Block::Code(last_lines.chain([case.reproduce.clone()]).collect()));
        }
    }
    if cases.len() > CASES_DESCRIBED {
        let more = cases.len() - CASES_DESCRIBED;
        document.blocks.push(Block::Text(format!("{more} more are in conformance.csv.")));
    }
}
