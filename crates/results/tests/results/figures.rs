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
    assert_eq!(figures, [("wgpu-vulkan", 1000.0, 1.5)]);
}
