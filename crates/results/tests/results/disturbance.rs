//! Stored runs from a busy machine, or from a GPU that was not steady.

use proofmark_results::*;

use crate::records::*;

/// A renderer that needs `time` and keeps `cores` of two busy, while `others` more want to run in
/// each repetition. The processor is shared out evenly.
fn under_load(time: f64, cores: f64, others: [f64; 5], lot: &mut fastrand::Rng) -> Run {
    let mut case = passed("gl", []);
    case.device.software = true;
    for others in others {
        let part = (2.0 / (cores + others)).min(1.0);
        let mut each = repetition(vec![time / part * (0.96 + 0.08 * lot.f64()); 6]);
        let (own_ms, other_ms) = (100.0 * cores * part, 100.0 * others * part);
        each.samples.cpu_load =
            Some(CpuLoad { capacity_ms: 200.0, own_ms, other_ms, steal_ms: 0.0 });
        case.repetitions.push(each);
    }
    run(vec![case])
}

fn change(baselines: &[Run], new: &Run) -> Change {
    RULES.compare(baselines, new).changes.remove(0)
}

#[test]
fn a_load_that_comes_and_goes_makes_no_regression_and_hides_none() {
    for seed in 0..200 {
        let mut lot = fastrand::Rng::with_seed(seed);
        let (cores, baselines) = ([1.0, 1.5, 2.0][lot.usize(..3)], [1, 3][lot.usize(..2)]);
        let mut stored = |time| {
            let (loads, switch) = ([0; 2].map(|_| f64::from(lot.u8(..=3))), lot.usize(..=5));
            under_load(
                time,
                cores,
                std::array::from_fn(|at| loads[usize::from(at < switch)]),
                &mut lot,
            )
        };
        let baselines: Vec<Run> = (0..baselines).map(|_| stored(10.0)).collect();
        let (same, twice) = (change(&baselines, &stored(10.0)), change(&baselines, &stored(20.0)));
        assert!(same.interval_percent.unwrap().contains(0.0), "{seed}: {same:?}");
        assert_eq!(twice.verdict, Rating::Regressed, "{seed}: {twice:?}");
    }
}

#[test]
fn a_disturbed_run_is_not_called_unchanged_and_says_why() {
    let lot = &mut fastrand::Rng::with_seed(0);
    let (quiet, mut busy) =
        (under_load(10.0, 2.0, [0.0; 5], lot), under_load(10.0, 2.0, [2.0; 5], lot));
    let baselines = [quiet];
    let rated = change(&baselines, &busy);
    assert!(rated.verdict == Rating::Inconclusive && rated.remark.contains("busy"), "{rated:?}");

    for each in &mut busy.cases[0].repetitions {
        let load = each.samples.cpu_load.as_mut().unwrap();
        std::mem::swap(&mut load.other_ms, &mut load.steal_ms);
    }
    assert_eq!(change(&baselines, &busy).interval_percent, rated.interval_percent);
    let forget = |run: &mut Run| {
        run.cases[0].repetitions.iter_mut().for_each(|each| each.samples.cpu_load = None);
    };
    let mut released = baselines.clone();
    forget(&mut released[0]);
    assert_eq!(change(&released, &busy).verdict, Rating::Inconclusive, "with no load to scale to");
    forget(&mut busy);
    assert_eq!(change(&baselines, &busy).verdict, Rating::Regressed, "with no record of the load");
}

#[test]
fn a_gpu_s_times_are_not_scaled_and_are_doubted_only_if_the_processor_bounds_them() {
    let lot = &mut fastrand::Rng::with_seed(0);
    for (cpu_ms, verdict) in [(100.0, Rating::Inconclusive), (0.1, Rating::Regressed)] {
        let [quiet, busy] = [0.0, 2.0].map(|others| {
            let mut run = under_load(10.0, 2.0, [others; 5], lot);
            run.cases[0].device.software = false;
            run.cases[0].repetitions.iter_mut().for_each(|each| each.samples.cpu_ms.fill(cpu_ms));
            run
        });
        let rated = change(&[quiet], &busy);
        assert!(rated.verdict == verdict && rated.ratio.unwrap() > 1.9, "{rated:?}");
    }
}

#[test]
fn a_drift_that_every_process_repeats_widens_the_interval() {
    let stored =
        |frames: [f64; 2]| run(vec![passed("gl", vec![frames.map(|it| [it; 6]).concat(); 5])]);
    let baselines = vec![stored([10.0, 10.0]); 3];
    assert_eq!(change(&baselines, &stored([11.0, 11.0])).verdict, Rating::Regressed);
    assert_eq!(change(&baselines, &stored([12.0, 10.0])).verdict, Rating::Inconclusive);
}

#[test]
fn times_that_never_became_steady_show_only_a_large_change() {
    let stored = |time: f64, ramp_ms| {
        let mut case = passed("gl", vec![vec![time]; 5]);
        let warm_up = Some(WarmUp { total_ms: 1350.0, ramp_ms });
        case.repetitions.iter_mut().for_each(|each| each.samples.warm_up = warm_up);
        run(vec![case])
    };
    let baselines = vec![stored(10.0, Some(0.0)); 3];
    let verdicts =
        |ramp_ms| [10.0, 11.0, 20.0].map(|it| change(&baselines, &stored(it, ramp_ms)).verdict);
    assert_eq!(verdicts(Some(300.0)), [Rating::Unchanged, Rating::Regressed, Rating::Regressed]);
    assert_eq!(verdicts(None), [Rating::Inconclusive, Rating::Inconclusive, Rating::Regressed]);
}

#[test]
fn a_run_whose_times_climb_from_process_to_process_is_doubted() {
    let stored = |times: [f64; 5]| run(vec![passed("gl", times.map(|time| vec![time]))]);
    let baselines = vec![stored([10.0; 5]); 3];
    let [shuffled, climbing] = [[11.5, 10.5, 12.5, 12.0, 11.0], [10.5, 11.0, 11.5, 12.0, 12.5]]
        .map(|times| change(&baselines, &stored(times)).interval_percent.unwrap().low);
    assert!(climbing < shuffled - 8.0, "{climbing} against {shuffled}");
}
