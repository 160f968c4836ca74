//! Figures whose values are known.

use proofmark_results::stats::{self, Interval};
use proofmark_results::*;

use crate::records::*;

fn rounded(value: Option<f64>) -> Option<f64> {
    value.map(|value| (value * 100.0).round() / 100.0)
}

#[test]
fn the_lows_are_each_their_own_formula() {
    let frames = [vec![10.0; 990], vec![20.0; 9], vec![200.0]].concat();
    let figures = passed("gl", [frames]).figures();
    assert_eq!(rounded(figures.fps), Some(97.28));
    assert_eq!((figures.frame_ms_p99, figures.frame_ms_p999), (Some(10.0), Some(20.0)));
    assert_eq!(rounded(figures.fps_worst_1_percent), Some(26.32));
    assert_eq!((figures.fps_worst_01_percent, figures.frame_ms_max), (Some(5.0), Some(200.0)));
}

#[test]
fn a_figure_with_too_little_behind_it_is_empty() {
    let mut case = passed("gl", [vec![1.0; 50], vec![2.0; 49]]);
    case.repetitions[1].samples.gpu_ms.fill(Some(1.0));
    let figures = case.figures();
    assert_eq!((figures.frame_ms_p95, figures.frame_ms_p99), (Some(2.0), None));
    assert_eq!((figures.fps_worst_1_percent, figures.frame_ms_interval), (None, None));
    assert_eq!((figures.gpu_ms_median, figures.gpu_rejected), (None, 50));
}

#[test]
fn intervals_end_where_the_tables_say() {
    let ends = |interval: Option<Interval>| interval.map(|it| (it.low, it.high));
    let ranks: Vec<f64> = (1..=20).map(f64::from).collect();
    assert_eq!(ends(stats::median_interval(&ranks)), Some((6.0, 15.0)));
    // Of ten differences at 95%, the critical sum is 8, so the interval ends at the ninth average.
    let (centre, interval) = stats::signed_rank(&ranks[..10], 0.95).unwrap();
    assert_eq!((centre, ends(interval)), (5.5, Some((3.0, 8.0))));
    assert_eq!(ends(stats::signed_rank(&ranks[..7], 0.99).unwrap().1), None);
    assert_eq!(ends(stats::signed_rank(&ranks[..8], 0.99).unwrap().1), Some((1.0, 8.0)));
}

#[test]
fn only_right_images_on_the_same_hardware_are_ranked() {
    let timed = |backend, time: f64| passed(backend, vec![vec![time]; 5]);
    let elsewhere = Device { name: "other".into(), ..Device::default() };
    let run = run(vec![
        timed("vulkan", 2.0),
        timed("wgpu-vulkan", 3.0),
        Case { verdict: Some(Verdict::Fail), ..timed("gl", 1.0) },
        timed("wgpu-gl", 4.0),
        Case { device: elsewhere, ..timed("gl", 0.5) },
    ]);
    let ratios: Vec<_> = run.standings().iter().map(|it| it.ratio_to_fastest).collect();
    assert_eq!(ratios, [Some(1.0), Some(1.5), None, Some(2.0), None]);
    let overheads = run.overheads();
    let figures: Vec<_> =
        overheads.iter().map(|it| (it.backend, it.ns_per_draw, it.cpu_ratio)).collect();
    assert_eq!(figures, [("wgpu-vulkan", Some(1000.0), 1.5)]);
}

#[test]
fn the_times_of_an_ab_run_agree_with_its_change() {
    // Side B is 8% slower in most bursts, but one slow spell of A's holds most of A's frames.
    let side = |burst_ms: [f64; 3], frame_ms: f64| {
        let each = Repetition { burst_ms: burst_ms.into(), ..repetition(vec![frame_ms]) };
        Case { repetitions: vec![each; 9], ..passed("gl", []) }
    };
    let sides = vec![side([10.0, 20.0, 17.3], 17.3), side([10.8, 21.6, 15.8], 15.8)];
    let change = as_experiment(run(sides)).comparison().unwrap().changes.remove(0);
    let figures = [change.before_ms, change.after_ms, change.change_percent].map(rounded);
    assert_eq!(figures, [Some(17.3), Some(18.68), Some(8.0)]);
}

#[test]
fn a_large_estimate_is_never_unchanged() {
    let rating = |percent, low, high| {
        Rating::of(percent, Some(Interval { low, high, confidence: 0.95 }), 3.0)
    };
    assert_eq!(rating(-25.0, -38.0, -11.0), Rating::Improved);
    assert_eq!(rating(-20.0, -38.0, 2.0), Rating::NotSlower);
    assert_eq!(rating(-1.0, -4.0, 2.0), Rating::Unchanged);

    let stored =
        |time: f64| run(vec![passed("gl", [1.1, 0.85, 1.0, 1.15, 0.9].map(|it| vec![it * time]))]);
    let change = RULES.compare(&[stored(1.0)], &stored(0.75)).changes.remove(0);
    assert!(change.interval_percent.is_some_and(|it| it.high > -15.0 && it.high < 0.0));
    assert_eq!((change.verdict, rounded(change.change_percent)), (Rating::NotSlower, Some(-25.0)));
}
