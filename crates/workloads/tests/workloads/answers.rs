//! The reference gives every language probe's answer. A driver that passes the probe therefore
//! agrees with the answer, and not merely with naga.

use proofmark_scene::*;
use proofmark_workloads::{Catalog, Setup};

use crate::harness::Shot;

/// The bytes of a question's block at which its answers lie.
const ANSWERS: std::ops::Range<usize> = 112..144;

fn language_probes() -> Vec<Shot> {
    let probes = Catalog::builtin().expand("probes").unwrap();
    let shots = probes.iter().map(|probe| Shot::new(probe, Setup::new(Size::new(1, 1)), 0));
    let asks = |shot: &Shot| shot.resources.buffers.iter().any(|b| b.label == "questions");
    let shots: Vec<_> = shots.filter(asks).collect();
    assert!(shots.len() >= 25);
    shots
}

/// The expressions that are not drawn in the grey of agreement.
fn wrong_answers(shot: &Shot) -> Vec<String> {
    let wrong = |draw: &Draw| {
        let mut frame = (*shot.frame).clone();
        frame.passes[0].draws = vec![draw.clone()];
        let frame = ValidFrame::new(&shot.resources, frame).unwrap();
        let mut pixels = shot.reference().render(&frame).unwrap().remove(0).pixels;
        pixels.retain(|&pixel| pixel != [0, 0, 0, 255]);
        pixels.is_empty() || pixels.as_flattened().iter().any(|&level| level != 128)
    };
    let draws = shot.frame.passes[0].draws.iter().filter(|draw| wrong(draw));
    draws.map(|draw| shot.resources[draw.object].clone()).collect()
}

#[test]
fn the_reference_gives_every_answer() {
    let wrong: Vec<_> = language_probes().iter().flat_map(wrong_answers).collect();
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn a_wrong_answer_shows() {
    for shot in language_probes() {
        let mut resources = (*shot.resources).clone();
        let questions = resources.buffers.iter_mut().find(|b| b.label == "questions").unwrap();
        let BufferContents::Fixed(bytes) = &mut questions.contents else { panic!() };
        for block in bytes.chunks_mut(limits::UNIFORM_ALIGNMENT as usize) {
            block[ANSWERS].iter_mut().for_each(|byte| *byte ^= 0x40);
        }
        let resources = ValidResources::new(resources).unwrap();
        let frame = ValidFrame::new(&resources, (*shot.frame).clone()).unwrap();
        let shot = Shot { resources, frame };
        assert_eq!(wrong_answers(&shot).len(), shot.frame.passes[0].draws.len());
    }
}
