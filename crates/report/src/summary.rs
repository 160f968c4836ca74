//! What is said about a run.

use std::collections::BTreeMap;

use itertools::Itertools;
use proofmark_results::{Case, Run, Standing, Status, Verdict};

use crate::units::{self, NONE, Names, count, distinct, number, optional, range, share, times};
use crate::{Block, Cell, Document, Table, Tone, comparison, unchecked};

/// The most cases that get a paragraph of their own.
const CASES_DESCRIBED: usize = 12;
/// A grid with more scenes than this counts each family of scenes in one row.
const GRID_ROWS: usize = 24;
/// A case's times are said to drift if they move by this much over its repetitions.
const DRIFT_PERCENT: f64 = 15.0;

/// With fewer draws than this, the cost of a draw is lost in that of the frame.
const MANY_DRAWS: u64 = 100;

pub(crate) const LEGEND: [&str; 2] = [
    "Frame: the median interval between frames. Range: where a fresh process's median lies.",
    "CPU: the time to submit a frame. GPU: by the device's clock. ~: not shown to differ.",
];

/// The closing report of a run.
pub fn summary(run: &Run) -> Document {
    let (names, standings) = (Names::new(run), run.standings());
    let mut document = Document { blocks: Vec::new(), headline: Some(headline(run, &standings)) };
    document.section("Devices", Block::Table(devices(run, &names)));
    if let Some(comparison) = run.comparison() {
        comparison::describe(&mut document, &comparison, comparison::AB_COLUMNS);
    } else if standings.iter().any(|standing| standing.figures.frames > 0) {
        document.section("Frame times, in milliseconds", Block::Table(timings(&standings, &names)));
        document.blocks.extend(LEGEND.map(|line| Block::Text(line.into())));
        document.section("What wgpu costs over the raw API", Block::Table(overheads(run)));
    } else {
        document.section("Verdicts", Block::Table(verdicts(run, &names)));
    }
    document.blocks.extend(unchecked::of_run(run, &names).map(Block::Text));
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
        (Status::Good, _) => "Good".into(),
        (Status::Inconclusive, _) if run.unfinished() > 0 => "Unfinished".into(),
        (Status::Inconclusive, _) => "Inconclusive".into(),
        _ => "Failed".into(),
    }
}

fn headline(run: &Run, standings: &[Standing]) -> Cell {
    let verdict = verdict(run);
    let timing = run.comparison().map(|it| comparison::tally(&it)).or_else(|| fastest(standings));
    let one = if run.cases.len() == 1 { "1 " } else { "" };
    let text =
        format!("{verdict}: {one}{}. {}", tally(run.cases.iter()).text, timing.unwrap_or_default());
    Cell::new(text.trim_end(), run.status())
}

/// Names a fastest backend only where its interval is clear of the others'.
pub(crate) fn fastest(standings: &[Standing]) -> Option<String> {
    let leaders: Vec<_> =
        standings.iter().filter(|each| each.ratio_to_fastest == Some(1.0)).collect();
    let winners = leaders.iter().filter(|each| each.is_clear).map(|each| &*each.case.backend);
    let mut wins = distinct(winners.clone()).into_iter().map(|backend| {
        format!("{backend} in {}", winners.clone().filter(|&winner| winner == backend).count())
    });
    match wins.join(", ") {
        _ if leaders.is_empty() => None,
        wins if wins.is_empty() => Some("No backend is clearly the fastest.".into()),
        wins => Some(format!("Clearly fastest: {wins} of {}.", count(leaders.len(), "scene"))),
    }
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
        None => NONE.into(),
        Some(ratio) if !standing.is_clear => format!("~{}", times(ratio)).into(),
        Some(1.0) => Cell::new("fastest", Tone::Good),
        Some(ratio) => times(ratio).into(),
    }
}

pub(crate) fn overheads(run: &Run) -> Table {
    let numbers =
        ["Draws", "us a frame", "ns a draw", "CPU ratio", "Range", "Frame ratio", "Range"];
    let mut table = Table::new(&["Scene", "Backends"], &numbers);
    let overheads = run.overheads();
    let has_devices = distinct(overheads.iter().map(|each| (each.backend, each.device))).len()
        > distinct(overheads.iter().map(|each| each.backend)).len();
    for overhead in overheads {
        let device = if has_devices { format!(" on {}", overhead.device) } else { String::new() };
        let row = [
            overhead.scene.into(),
            format!("{} / {}{device}", overhead.backend, overhead.raw_backend),
            overhead.draws.to_string(),
            format!("{:+.1}", overhead.us_per_frame),
            if overhead.draws < MANY_DRAWS {
                NONE.into()
            } else {
                format!("{:+.0}", overhead.ns_per_draw)
            },
            times(overhead.cpu_ratio),
            range(overhead.cpu_ratio_interval, |ratio| format!("{ratio:.2}")),
            times(overhead.frame_ratio),
            range(overhead.frame_ratio_interval, |ratio| format!("{ratio:.2}")),
        ];
        table.rows.push(row.map(Cell::from).into());
    }
    table
}

/// Scenes against backends.
fn verdicts(run: &Run, names: &Names) -> Table {
    let is_long = distinct(run.cases.iter().map(|case| &case.workload.scene)).len() > GRID_ROWS;
    let family = |case: &'_ Case| match case.workload.scene.split_once(':').filter(|_| is_long) {
        Some((family, _)) => family.to_owned(),
        None => case.workload.scene.clone(),
    };
    let cases: Vec<_> =
        run.cases.iter().map(|case| (family(case), names.backend(case), case)).collect();
    let backends = distinct(cases.iter().map(|(_, backend, _)| backend.as_str()));
    let mut table = Table::new(&[&["Scene"], backends.as_slice()].concat(), &[]);
    for row in distinct(cases.iter().map(|(family, ..)| family)) {
        let cells = backends.iter().map(|column| {
            let here =
                cases.iter().filter(|(family, backend, _)| family == row && backend == column);
            let here = here.map(|&(.., case)| case);
            let mut cell = tally(here.clone());
            if let Some(worst) =
                unchecked::worst(here.clone()).and_then(|it| unchecked::of_case(it.0))
            {
                let bound = if here.count() > 1 { "up to " } else { "" };
                cell.text += &format!(" ({bound}{worst})");
            }
            cell
        });
        table.rows.push(std::iter::once(row.into()).chain(cells).collect());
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
        let text =
            format!("{}: {}: {}", names.case(case), unchecked::verdict(case), case.diagnosis);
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

/// What a reader must know before trusting the figures.
pub(crate) fn notes(run: &Run, standings: &[Standing], names: &Names) -> Vec<String> {
    let mut notes = run.presentation_notes();
    let timed = || standings.iter().filter(|standing| standing.figures.frames > 0);
    let is_timed = timed().next().is_some();
    for origin in run.origins() {
        notes.extend(
            origin.missing.iter().map(|it| format!("{} did not run: {}", it.backend, it.reason)),
        );
        if is_timed && origin.tool.debug_build {
            notes.push(
                "This is a debug build, so its times mean little; build with --release.".into(),
            );
        }
        if is_timed && origin.is_validated() {
            notes
                .push("Validation or other layers were on, and their cost is in the times.".into());
        }
    }
    if timed().any(|each| each.case.device.software && each.case.backend != "cpu") {
        notes.push("Software renderers draw on the CPU: their times say nothing of a GPU.".into());
    }
    let drifting: Vec<_> = timed()
        .filter_map(|each| Some((each.case, each.figures.drift_percent?)))
        .filter(|(case, drift)| case.side.is_none() && drift.abs() > DRIFT_PERCENT)
        .collect();
    if let Some((case, drift)) = drifting.iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())) {
        notes.push(format!(
            "Times drifted during the run in {}, by {drift:+.0}% for {}. Close other programs, or \
             settle a close race with `proofmark ab`.",
            count(drifting.len(), "case"),
            names.case(case)
        ));
    }
    let unclocked =
        timed().filter(|each| each.figures.gpu_ms_median.is_none() && each.case.backend != "cpu");
    notes.extend(unclocked.map(|each| {
        let backend = names.backend(each.case);
        format!("{backend} lacks a GPU time where its timestamps were absent or at odds with the wall clock.")
    }));
    if run.unfinished() > 0 {
        let cases = count(run.unfinished(), "case");
        let can_resume = run.merged.is_empty() && run.origin.settings.experiment.is_none();
        let advice = if can_resume { "; `proofmark run --resume FOLDER` goes on" } else { "" };
        notes.push(format!("{cases} did not finish{advice}."));
    }
    notes.extend(run.missing_shards().iter().map(|shard| format!("Shard {shard} is missing.")));
    distinct(notes)
}
