//! Which API is fastest, on records whose answer is known.

use proofmark_results::*;

use crate::records::*;

fn timed(scene: &str, backend: &str, time: f64) -> Case {
    let mut lucks = [0.98, 0.99, 1.0, 1.01, 1.02];
    lucks.rotate_left(backend.len() % 5);
    let mut case = passed(backend, lucks.map(|luck| vec![luck * time]));
    case.workload.scene = scene.into();
    case
}

fn places(run: &Run) -> Vec<(&str, Option<f64>, bool)> {
    let rounded = |ratio: f64| (ratio * 1e3).round() / 1e3;
    let places = run.rankings(&run.standings()).into_iter().flat_map(|ranking| ranking.places);
    places.map(|it| (it.backend, it.ratio_to_fastest.map(rounded), it.is_clear)).collect()
}

#[test]
fn only_passes_of_graphics_backends_are_ranked_over_the_scenes_that_all_passed() {
    let with = |verdict, case| Case { verdict: Some(verdict), ..case };
    let mut cases = Vec::new();
    for (scene, gl) in [("a", 2.0), ("b", 8.0)] {
        cases.extend([
            timed(scene, "cpu", 0.1),
            timed(scene, "gl", gl),
            timed(scene, "vulkan", 1.0),
        ]);
        cases.push(with(Verdict::Inconclusive, timed(scene, "gles", 0.2)));
    }
    cases.extend([timed("c", "gl", 1.0), with(Verdict::Fail, timed("c", "vulkan", 50.0))]);
    let run = run(cases);
    assert_eq!(
        places(&run),
        [("vulkan", Some(1.0), true), ("gl", Some(4.0), true), ("gles", None, false)]
    );
    let ranking = run.rankings(&run.standings()).remove(0);
    assert_eq!((ranking.scenes, ranking.scenes_tried), (2, 3));
    let ratios: Vec<_> = run.standings().iter().map(|it| it.ratio_to_fastest).collect();
    assert_eq!(ratios[..4], [None, Some(2.0), Some(1.0), None]);
}

#[test]
fn a_lead_within_the_noise_or_with_few_repetitions_is_not_clear() {
    let mut run =
        run(vec![timed("a", "gl", 1.0), timed("a", "gles", 1.01), timed("a", "vulkan", 2.0)]);
    assert_eq!(
        places(&run),
        [("gl", Some(1.0), false), ("gles", Some(1.01), false), ("vulkan", Some(2.0), true)]
    );
    run.cases.iter_mut().for_each(|case| case.repetitions.truncate(2));
    assert!(places(&run).iter().all(|&(.., is_clear)| !is_clear));
}

#[test]
fn shards_are_ranked_together_and_of_other_runs_the_latest() {
    let part = |scene, gl, started: &str| {
        let mut part = run(vec![timed(scene, "gl", gl), timed(scene, "vulkan", 1.0)]);
        part.origin.started = started.into();
        part
    };
    let mut merged = part("a", 8.0, "2");
    merged.merge(part("b", 2.0, "1"));
    assert_eq!(places(&merged)[1..], [("gl", Some(8.0), true)]);
    merged.origin.settings.shard = Some(Shard { index: 1, count: 2 });
    merged.merged[0].settings.shard = Some(Shard { index: 2, count: 2 });
    assert_eq!(places(&merged)[1..], [("gl", Some(4.0), true)]);
    merged.merge(merged.clone());
    assert_eq!(places(&merged)[1..], [("gl", Some(4.0), true)]);
}

#[test]
fn a_slow_spell_that_all_backends_meet_hides_no_lead() {
    let mut run = run(vec![timed("a", "gl", 1.0), timed("a", "vulkan", 1.2)]);
    for each in run.cases.iter_mut().flat_map(|case| &mut case.repetitions[3..]) {
        each.samples.frame_ms[0] *= 2.0;
    }
    assert!(places(&run).iter().all(|&(.., is_clear)| is_clear));
}
