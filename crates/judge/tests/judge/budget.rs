//! How much is bounded once a pass is out of reach.

use proofmark_judge::{Effort, Outcome};
use proofmark_scene::*;

use crate::harness::Shot;

const SIZE: Size = Size::new(96, 64);
/// Thousands of operations, whose result the bounds know to a level.
const COSTLY: &str = "var v = p.x; for (var i = 0; i < 1000; i++) { v = 0.5 * v + 0.2; }
    return vec4f(v, 0.4, 0.2, 1.0);";

#[test]
fn a_costly_failure_is_sampled_and_says_so_unless_all_is_asked_for() {
    let shot = Shot::of_shader(COSTLY, SIZE);
    let (wrong, all) = ([Image::from_fn(SIZE, |_, _| [0, 102, 51, 255])], SIZE.pixels() as u64);
    let judge =
        |effort| shot.judge().with_effort(effort).judge(Default::default(), &wrong).unwrap();
    let (sampled, whole) = (judge(Effort::Sample), judge(Effort::Everything).findings);
    let findings = &sampled.findings;
    assert_eq!(sampled.outcome, Outcome::Fail);
    assert!(
        findings.unbounded_pixels > 0 && findings.failed_pixels + findings.unbounded_pixels == all
    );
    assert!(findings.summary().contains("were not bounded"), "{}", findings.summary());
    assert_eq!((whole.failed_pixels, whole.unchecked_pixels), (all, 0));

    // The budget is in operations, so the sample is the same on any number of threads.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    assert_eq!(&pool.install(|| judge(Effort::Sample)).findings, findings);
}

#[test]
fn while_a_pass_is_in_reach_every_differing_pixel_is_bounded() {
    let shot = Shot::of_shader(COSTLY, SIZE);
    // 0.4 is 102, and its error allows the level to each side.
    let mut image = [Image::from_fn(SIZE, |_, _| [101, 102, 51, 255])];
    assert_eq!(shot.judge().judge(Default::default(), &image).unwrap().outcome, Outcome::Pass);
    for pixel in [0, 3001, SIZE.pixels() - 1] {
        image[0].pixels[pixel][0] = 100;
        let judgement = shot.judge().judge(Default::default(), &image).unwrap();
        assert_eq!(judgement.outcome, Outcome::Fail);
        image[0].pixels[pixel][0] = 101;
    }
}
