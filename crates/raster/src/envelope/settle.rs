//! Turns the fragments of a tile into the outcomes of its pixels.

use smallvec::SmallVec;

use super::boxes::Patch;
use super::color::{self, Boxes};
use super::fragments::{Entry, Fragments, NONE, PathResult};
use super::merge::{Merger, States};
use super::{Blame, Bounder, ColorBox, Outcome};
use crate::context::{Context, Product};
use crate::geometry::{BLOCKS, Tile};
use proofmark_simd::*;

/// A sample with more outcomes than this is resolved by their hull.
const MAX_OUTCOMES_TO_RESOLVE: usize = 4;

type Outcomes = SmallVec<[Outcome; 4]>;

/// The lanes `wanted` of each block of a tile whose `fragments` have all been shaded.
pub fn settle(
    bounder: &Bounder,
    tile: &Tile,
    wanted: &[u16; BLOCKS],
    fragments: &Fragments,
) -> Patch {
    let (context, merger, mut patch) = (bounder.context, Merger::new(bounder), Patch::default());
    for (block, &lanes) in wanted.iter().enumerate() {
        for lane in bits(lanes.into()) {
            let (place, mut is_complete) = (LANES * block + lane, true);
            for entry in fragments.at(place) {
                let last = fragments.runs(entry).last().expect("a vector runs at least once");
                is_complete &= last.unfinished >> entry.lane & 1 == 0;
            }
            let mut entries = fragments.at(place);
            let only = entries.next().filter(|_| entries.next().is_none());
            let only = only.filter(|_| context.product == Product::Color);
            let pixel = tile.pixel(context.target.size, block, lane);
            if let Some(outcome) = only.and_then(|entry| plain(entry, fragments.runs(entry))) {
                patch.push(pixel, is_complete, &[outcome]);
                continue;
            }
            let samples = (0..context.samples.len())
                .map(|sample| merger.states(fragments, tile, [block, lane, sample]));
            let outcomes = combine(context, &samples.collect::<SmallVec<[_; 4]>>());
            patch.push(pixel, is_complete, &outcomes);
        }
    }
    patch
}

/// The outcome of a pixel's only fragment, if it is sure to be drawn and has run down one path.
/// Most pixels are such.
fn plain(entry: &Entry, runs: &[PathResult]) -> Option<Outcome> {
    let (run, lane) = (&runs[0], entry.lane);
    let again = runs.get(1).map_or(0, |run| run.colored | run.discarded);
    (entry.is_sure && (run.colored & !run.discarded & !again) >> lane & 1 != 0).then(|| {
        let ([loss, decision], draw) = (run.blames(lane), entry.triangle.1.draw);
        Outcome { color: PathResult::color_box(&run.on_clear, lane), draw, loss, decision }
    })
}

/// A pixel's outcomes, from the states of its samples.
fn combine(context: &Context, samples: &[States]) -> Outcomes {
    let outcomes = |states: &States| distinct(states.iter().map(|state| state.outcome));
    match samples {
        [states] if context.product == Product::Depth => {
            let depths = states.iter().fold([1.0f32, 0.0], |[near, far], state| {
                [near.min(state.depth[0]), far.max(state.depth[1])]
            });
            Outcomes::from_slice(&[Outcome::certain(ColorBox::from_depths(depths))])
        }
        [a, b, c, d] => {
            let choices = [a, b, c, d].map(outcomes).map(|outcomes| match outcomes.len() {
                ..=MAX_OUTCOMES_TO_RESOLVE => outcomes,
                _ => outcomes.into_iter().reduce(Outcome::hull).into_iter().collect(),
            });
            distinct(
                dispatch!(context.instruction_set, simd => resolve_each(simd, context, &choices)),
            )
        }
        _ => outcomes(&samples[0]),
    }
}

/// The pixel that each way to choose an outcome for every sample resolves to.
fn resolve_each<S: Simd>(simd: S, context: &Context, choices: &[Outcomes; 4]) -> Vec<Outcome> {
    let (ways, mut resolved) = (choices.iter().map(Outcomes::len).product::<usize>(), Vec::new());
    for first in (0..ways).step_by(LANES) {
        let mut samples = [Boxes::splat(simd, ColorBox::ANY); 4];
        for lane in 0..LANES.min(ways - first) {
            let (mut way, mut pixel) = (first + lane, Outcome::certain(ColorBox::ANY));
            for (sample, choices) in samples.iter_mut().zip(choices) {
                let chosen = choices[way % choices.len()];
                sample.low[lane] = i32::from_le_bytes(chosen.color.low);
                sample.high[lane] = i32::from_le_bytes(chosen.color.high);
                (way, pixel) = (way / choices.len(), pixel.hull(chosen));
            }
            resolved.push(pixel);
        }
        let boxes = color::resolved(simd, context.target.format, &samples);
        for (lane, pixel) in resolved[first..].iter_mut().enumerate() {
            pixel.color = boxes.lane(lane);
        }
    }
    resolved
}

/// The outcomes that differ in their colours, in whether they are drawn or in whether they are firm.
fn distinct(outcomes: impl IntoIterator<Item = Outcome>) -> Outcomes {
    let key = |one: &Outcome| (one.color, one.draw == NONE, one.loss == Blame::NONE);
    let mut kept = Outcomes::new();
    for new in outcomes {
        if !kept.iter().any(|old| key(old) == key(&new)) {
            kept.push(new);
        }
    }
    kept
}
