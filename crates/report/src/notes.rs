//! What a reader must know before trusting a run's figures.

use itertools::Itertools;
use proofmark_results::{Case, NOTABLE_DRIFT_PERCENT, Repetition, Run, Standing, Throttle};

use crate::units::{Names, count, distinct};

pub fn notes(run: &Run, standings: &[Standing], names: &Names) -> Vec<String> {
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
    if timed().any(|each| each.case.device.software && !each.case.is_reference()) {
        notes.push("Software renderers draw on the CPU: their times say nothing of a GPU.".into());
    }
    notes.extend(busy_machine(run).into_iter().chain(clocks(run, names)));
    let drifting: Vec<_> = timed()
        .filter_map(|each| Some((each.case, each.figures.drift_percent?)))
        .filter(|(case, drift)| case.side.is_none() && drift.abs() > NOTABLE_DRIFT_PERCENT)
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
        timed().filter(|each| each.figures.gpu_ms_median.is_none() && !each.case.is_reference());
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

/// Such as `cups on gl and 2 more`, for the cases with a repetition that `is_affected`.
fn affected(run: &Run, names: &Names, is_affected: impl Fn(&Repetition) -> bool) -> Option<String> {
    let mut cases = run.cases.iter().filter(|case| case.timed().iter().any(&is_affected));
    let first = names.case(cases.next()?);
    Some(match cases.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    })
}

fn busy_machine(run: &Run) -> Option<String> {
    let repetitions = || run.cases.iter().flat_map(Case::timed);
    let shares: Vec<f64> = repetitions().filter_map(Repetition::disturbance).collect();
    let most = 100.0 * shares.iter().copied().reduce(f64::max)?;
    Some(format!(
        "Other programs took up to {most:.0}% of the processor, during {} of {}.",
        shares.len(),
        count(repetitions().count(), "repetition")
    ))
}

/// The GPU's clocks and temperature, and whether it was held back or never became steady.
fn clocks(run: &Run, names: &Names) -> impl Iterator<Item = String> {
    let sensors = || run.cases.iter().flat_map(Case::timed).flat_map(|each| &each.sensors);
    let readings = || sensors().flat_map(|it| &it.readings).map(|(_, reading)| reading);
    let hottest = readings().filter_map(|it| it.temperature_c).reduce(f64::max);
    let ran = readings().filter_map(|it| it.gpu_mhz).minmax().into_option().map(|(low, high)| {
        let range =
            if low == high { format!("{low:.0}") } else { format!("{low:.0} to {high:.0}") };
        let heat = hottest.map(|it| format!(", and at up to {it:.0} °C")).unwrap_or_default();
        format!("The GPU ran at {range} MHz{heat}.")
    });
    let is_throttled = |each: &Repetition| {
        let mut readings = each.sensors.iter().flat_map(|it| &it.readings);
        readings.any(|(_, it)| it.throttle.is_some_and(|throttle| throttle != Throttle::None))
    };
    let throttled = affected(run, names, is_throttled)
        .map(|cases| format!("The GPU was throttled during {cases}; frames.csv says why."));
    let unsteady = affected(run, names, Repetition::is_unsteady).map(|cases| {
        format!(
            "Frame times never became steady in the warm-up of {cases}. Lock the GPU's clocks, or \
             give `run` a longer --warm-up."
        )
    });
    [ran, throttled, unsteady].into_iter().flatten()
}
