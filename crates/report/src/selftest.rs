//! The table of planted faults.

use proofmark_results::Verdict;
use proofmark_results::selftest::{Outcome, Selftest};

use crate::{Block, Cell, Document, Table, Tone};

const LEGEND: &str = "A number is the weakest strength caught (lv: 8-bit levels). \
                      A dash is a fault that changes no pixel of the scene.";

/// Fault by scene for each backend, and what was missed.
pub fn selftest(selftests: &[Selftest]) -> Document {
    let mut document = Document::default();
    for selftest in selftests {
        let Selftest { backend, device, .. } = selftest;
        document.section(&format!("{backend} on {}", device.name), Block::Table(grid(selftest)));
        document.blocks.push(Block::Text(LEGEND.into()));
        document.section("Missed, within legal variation", Block::Table(misses(selftest)));
        let troubled = selftest.scenes.iter().filter(|scene| scene.verdict != Verdict::Pass);
        let troubles = troubled.map(|scene| {
            format!("{}: {}: {}", scene.workload.scene, scene.verdict, scene.diagnosis)
        });
        document.section("Scenes that do not pass as they are", Block::List(troubles.collect()));
    }
    let lines: Vec<_> = selftests.iter().map(conclusion).collect();
    let tone = selftests.iter().map(|selftest| Tone::from(selftest.status())).max();
    document.headline = Some(Cell::new(lines.join(" "), tone.unwrap_or_default()));
    document
}

fn grid(selftest: &Selftest) -> Table {
    let scenes = selftest.scenes.iter().map(|scene| scene.workload.scene.as_str());
    let probe_column = selftest.probes.as_ref().map(|_| "Else caught by the probe");
    let header: Vec<_> = ["Fault"].into_iter().chain(scenes).chain(probe_column).collect();
    let mut table = Table::new(&header, &[]);
    for fault in selftest.faults() {
        let mut row = vec![Cell::from(fault)];
        row.extend(selftest.scenes.iter().map(|scene| cell(scene.outcome(fault))));
        row.extend(selftest.probes.iter().map(|probes| {
            let probe = probes.iter().find(|probe| probe.catches(fault));
            let rule = probe.and_then(|probe| probe.workload.scene.rsplit('=').next());
            Cell::new(rule.unwrap_or_default(), Tone::Good)
        }));
        table.rows.push(row);
    }
    table
}

fn cell(outcome: Option<&Outcome>) -> Cell {
    match outcome {
        None => "not tried".into(),
        Some(Outcome::NotApplicable) => "-".into(),
        Some(Outcome::Caught { weakest: None, .. }) => Cell::new("caught", Tone::Good),
        Some(Outcome::Caught { weakest: Some(weakest), unit }) => {
            Cell::new(format!("{weakest}{unit}"), Tone::Good)
        }
        Some(Outcome::Missed { .. }) => Cell::new("MISSED", Tone::Doubtful),
    }
}

fn misses(selftest: &Selftest) -> Table {
    let mut table = Table::new(&["Fault", "Scene"], &["Pixels changed", "Largest difference"]);
    for scene in &selftest.scenes {
        for trial in &scene.trials {
            if let Outcome::Missed { changed_pixels, largest_difference } = trial.outcome {
                let row = [
                    &trial.fault,
                    &scene.workload.scene,
                    &changed_pixels.to_string(),
                    &largest_difference.to_string(),
                ];
                table.rows.push(row.map(Cell::from).into());
            }
        }
    }
    table
}

fn conclusion(selftest: &Selftest) -> String {
    let ((caught, applicable), kinds) = (selftest.pairs(), selftest.faults().len());
    format!(
        "{}: {} of {kinds} kinds of fault are caught, and {caught} of the {applicable} pairs of a \
         fault and a scene that change a pixel.",
        selftest.backend,
        kinds - selftest.uncaught().len(),
    )
}
