//! Seeded simulations of a noisy machine, which show that the intervals cover as they claim.

use proofmark_results::*;

use crate::records::*;

const TRIALS: usize = 1000;

/// Frame times with a median of 1: the machine's speed wanders, each process has a luck of its own,
/// neighbouring frames are correlated, and one frame in twenty is far off.
struct Machine {
    lot: fastrand::Rng,
    drift: f64,
    /// How far the speed wanders with each burst.
    wander: f64,
}

impl Machine {
    fn new(seed: usize, wander: f64) -> Self {
        Self { lot: fastrand::Rng::with_seed(seed as u64), drift: 0.0, wander }
    }

    fn normal(&mut self, deviation: f64) -> f64 {
        let radius = (-2.0 * (1.0 - self.lot.f64()).ln()).sqrt();
        deviation * radius * (std::f64::consts::TAU * self.lot.f64()).cos()
    }

    /// Interruptions only ever add time, unless `symmetric`, which keeps the median at 1.
    fn burst(&mut self, luck: f64, frames: usize, symmetric: bool) -> Vec<f64> {
        self.drift += self.normal(self.wander);
        let mut recent = self.normal(0.03);
        let frame = |_| {
            recent = 0.8 * recent + self.normal(0.018);
            let sign = if symmetric && self.lot.bool() { -1.0 } else { 1.0 };
            let outlier = if self.lot.u32(..20) == 0 { sign * self.lot.f64() } else { 0.0 };
            (self.drift + luck + recent + outlier).exp()
        };
        (0..frames).map(frame).collect()
    }

    fn case(&mut self, processes: usize, offset: f64) -> Case {
        let process = |_| {
            let luck = offset + self.normal(0.02);
            self.burst(luck, 15, true)
        };
        passed("gl", (0..processes).map(process))
    }

    /// An A/B run in which side B is `ratio` times as slow, and whichever goes first 2% slower.
    fn experiment(&mut self, comparisons: usize, pairs: usize, ratio: f64) -> Comparison {
        let mut cases = vec![passed("gl", []); 2 * comparisons];
        for sides in cases.chunks_mut(2) {
            for _ in 0..pairs {
                let luck = [self.normal(0.01), self.normal(0.01) + ratio.ln()];
                let mut bursts = [Vec::new(), Vec::new()];
                for _ in 0..8 {
                    let first = self.lot.usize(..2);
                    for (side, handicap) in [(first, 0.02), (1 - first, 0.0)] {
                        bursts[side].extend(stats::mean(&self.burst(
                            luck[side] + handicap,
                            3,
                            false,
                        )));
                    }
                }
                for (case, burst_ms) in sides.iter_mut().zip(bursts) {
                    case.repetitions.push(Repetition { burst_ms, ..repetition(vec![1.0]) });
                }
            }
        }
        as_experiment(run(cases)).comparison().unwrap()
    }
}

/// Fails if `holds` is true less often than `claimed`, by more than three standard errors.
#[track_caller]
fn assert_covers(claimed: f64, holds: impl Fn(usize) -> bool) -> f64 {
    let share = (0..TRIALS).filter(|&seed| holds(seed)).count() as f64 / TRIALS as f64;
    let error = (claimed * (1.0 - claimed) / TRIALS as f64).sqrt();
    assert!(share >= claimed - 3.0 * error, "{share} for a claim of {claimed}");
    share
}

fn all_hold(comparison: &Comparison, percent: f64) -> bool {
    comparison.changes.iter().all(|change| change.interval_percent.unwrap().contains(percent))
}

#[test]
fn the_interval_of_a_median_covers_it() {
    for (processes, claimed) in [(5, 0.9375), (12, 0.9614)] {
        let share = assert_covers(claimed, |seed| {
            let interval =
                Machine::new(seed, 0.0).case(processes, 0.0).figures().frame_ms_interval.unwrap();
            assert!((interval.confidence - claimed).abs() < 1e-4);
            interval.contains(1.0)
        });
        assert!(share < claimed + 0.025, "{share}: the interval is needlessly wide");
    }
}

#[test]
fn the_intervals_of_an_ab_run_hold_all_at_once_under_drift() {
    assert_covers(0.99, |seed| all_hold(&Machine::new(seed, 0.01).experiment(1, 9, 1.0), 0.0));
    assert_covers(0.99, |seed| all_hold(&Machine::new(seed, 0.01).experiment(6, 16, 1.05), 5.0));
}

#[test]
fn an_ab_run_flags_a_slowdown_and_seldom_its_absence() {
    let verdict = |seed, pairs, ratio| {
        Machine::new(seed, 0.01).experiment(1, pairs, ratio).changes[0].verdict
    };
    assert_covers(0.995, |seed| verdict(seed, 9, 1.0) != Rating::Regressed);
    assert_covers(0.95, |seed| verdict(seed, 40, 1.05) == Rating::Regressed);
    assert_covers(0.85, |seed| verdict(seed, 40, 1.0) == Rating::Unchanged);
}

#[test]
fn several_baselines_predict_the_next_run() {
    for baselines in [3, 8] {
        assert_covers(0.95, |seed| {
            let mut machine = Machine::new(seed, 0.002);
            let stored = |_| {
                let day = machine.normal(0.05);
                run(vec![machine.case(5, day)])
            };
            let runs: Vec<Run> = (0..=baselines).map(stored).collect();
            all_hold(&RULES.compare(&runs[..baselines], &runs[baselines]), 0.0)
        });
    }
}

#[test]
fn the_intervals_of_a_ranking_hold_all_at_once() {
    for (offsets, drift) in [(&[0.0, 0.0][..], 0.0), (&[0.0; 5], 0.1), (&[0.0, 0.01, 0.3], 0.03)] {
        assert_covers(0.95, |seed| {
            let (mut machine, mut cases) = (Machine::new(seed, 0.0), Vec::new());
            let rounds = [0; 5].map(|_| machine.normal(drift));
            for scene in ["a", "b"] {
                for (backend, &offset) in offsets.iter().enumerate() {
                    // The first backend's processes vary three times as much as the others'.
                    let mut case = passed(
                        "",
                        rounds.map(|round| {
                            let luck = machine.normal(if backend == 0 { 0.06 } else { 0.02 });
                            machine.burst(offset + round + luck, 15, true)
                        }),
                    );
                    (case.workload.scene, case.backend) = (scene.into(), backend.to_string());
                    cases.push(case);
                }
            }
            let run = run(cases);
            let places = run.rankings(&run.standings()).remove(0).places;
            let offset = |place: &Place| offsets[place.backend.parse::<usize>().unwrap()];
            let truth = |place| (offset(place) - offset(&places[0])).exp();
            places[1..].iter().all(|place| place.interval.unwrap().contains(truth(place)))
        });
    }
}
