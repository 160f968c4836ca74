//! Plainly wrong images fail on every scene, where the driver's own image passes.

use proofmark_judge::Outcome;
use proofmark_scene::Image;
use proofmark_workloads::Catalog;

use crate::harness::{SIZE, Shot, build, on};

#[test]
fn flipped_shifted_darker_and_incomplete_images_fail() {
    on("vulkan", |backend| {
        let precision = backend.device().precision;
        for name in Catalog::builtin().default_selectors() {
            let shot = Shot::of(&*build(&name));
            let (mut judge, right) = (shot.judge(), shot.draw(backend).unwrap());
            assert_eq!(judge.judge(precision, &right).unwrap().outcome, Outcome::Pass, "{name}");

            let mut incomplete = (*shot.frame).clone();
            incomplete.passes.last_mut().unwrap().draws.pop();
            let incomplete = Shot::new((*shot.resources).clone(), incomplete);
            let (output, earlier) = right.split_last().unwrap();
            let darken = |[r, g, b, a]: [u8; 4]| {
                let [r, g, b] = [r, g, b].map(|level| (f32::from(level) * 0.95).round() as u8);
                [r, g, b, a]
            };
            for (fault, wrong) in [
                ("flipped", Image::from_fn(SIZE, |x, y| output.at(x, SIZE.height - 1 - y))),
                ("shifted right", Image::from_fn(SIZE, |x, y| output.at(x.saturating_sub(1), y))),
                ("shifted down", Image::from_fn(SIZE, |x, y| output.at(x, y.saturating_sub(1)))),
                ("darker", Image::from_fn(SIZE, |x, y| darken(output.at(x, y)))),
                ("incomplete", incomplete.draw(backend).unwrap().pop().unwrap()),
            ] {
                let judgement = judge.judge(precision, &[earlier, &[wrong]].concat()).unwrap();
                assert_eq!(judgement.outcome, Outcome::Fail, "{name}, {fault}");
            }
        }
    });
}
