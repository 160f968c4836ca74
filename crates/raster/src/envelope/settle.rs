//! Turns the samples of a tile into the boxes of its pixels.

use smallvec::SmallVec;

use super::ColorBox;
use super::boxes::Patch;
use super::collector::Collector;
use super::color::{self, Boxes};
use super::fragments::NONE;
use super::merge::{Merger, State, States};
use crate::context::{Context, Product};
use crate::geometry::{BLOCKS, TILE, Tile, TilePlane, lanes_with_any};
use proofmark_simd::*;

/// A sample with more boxes than this is resolved by their hull.
const MAX_BOXES_TO_RESOLVE: usize = 4;

type BoxList = SmallVec<[ColorBox; 4]>;

/// The pixels of the tile that `collector` has finished.
#[simd]
pub fn settle<S: Simd>(simd: S, merger: &Merger, collector: &mut Collector<S>) -> Patch {
    let (context, Collector { tile, colors, origins, tangled, fragments, .. }) =
        (merger.context, collector);
    if let [a, b, c, d] = &mut colors[..] {
        for block in 0..BLOCKS {
            let samples = [&*a, b, c, d].map(|[low, high]| Boxes {
                low: low.0[block].simd_into(simd),
                high: high.0[block].simd_into(simd),
            });
            let Boxes { low, high } = color::resolved(simd, context.target.format, &samples);
            (a[0].0[block], a[1].0[block]) = (low.into(), high.into());
        }
    }
    let ([low, high], [draws, blames]) = (&mut colors[0], &mut **origins);
    let (mut others, mut several) = (Vec::new(), Box::new([0; BLOCKS]));
    for block in 0..BLOCKS {
        for lane in bits(lanes_with_any(tangled[block]).into()) {
            let samples = (0..context.samples.len())
                .map(|sample| merger.states(fragments, tile, [block, lane, sample]));
            let (boxes, source) = combine(context, &samples.collect::<SmallVec<[_; 4]>>());
            low.0[block][lane] = i32::from_le_bytes(boxes[0].low);
            high.0[block][lane] = i32::from_le_bytes(boxes[0].high);
            (draws.0[block][lane], blames.0[block][lane]) =
                (source.draw as i32, source.blame as i32);
            let [x, y] = Tile::offset(block, lane);
            let place = (y * TILE + x) as usize;
            several[place / LANES] |= u16::from(boxes.len() > 1) << (place % LANES);
            others.extend(boxes[1..].iter().map(|&other| (place, other)));
        }
    }
    others.sort_by_key(|&(place, _)| place);

    let is_blamed = blames.0.as_flattened().iter().fold(0, |any, line| any | line) != 0;
    let (mut planes, mut blamed) =
        (bytemuck::zeroed_box::<[TilePlane; 3]>(), is_blamed.then(bytemuck::zeroed_box));
    let rows = planes.iter_mut().chain(blamed.as_deref_mut());
    for (plane, rows) in [low, high, draws, blames].into_iter().zip(rows) {
        for (pair, rows) in rows.0.as_chunks_mut().0.iter_mut().enumerate() {
            *rows = plane.two_rows(simd, pair);
        }
    }
    Patch { planes, blames: blamed, others, several }
}

/// A pixel's boxes, the widest first, and the state that best explains them.
fn combine(context: &Context, samples: &[States]) -> (BoxList, State) {
    let source =
        samples.iter().flatten().max_by_key(|state| (state.draw != NONE, state.color.width()));
    let boxes = |states: &States| distinct(states.iter().map(|state| state.color));
    let boxes = match samples {
        [states] if context.product == Product::Depth => {
            let widen = |[near, far]: [f32; 2], state: &State| {
                [near.min(state.depth[0]), far.max(state.depth[1])]
            };
            BoxList::from_slice(&[ColorBox::from_depths(states.iter().fold([1.0, 0.0], widen))])
        }
        [a, b, c, d] => {
            let choices = [a, b, c, d].map(boxes).map(|boxes| match boxes.len() {
                ..=MAX_BOXES_TO_RESOLVE => boxes,
                _ => boxes.into_iter().reduce(ColorBox::hull).into_iter().collect(),
            });
            distinct(
                dispatch!(context.instruction_set, simd => resolve_each(simd, context, &choices)),
            )
        }
        _ => boxes(&samples[0]),
    };
    (boxes, *source.expect("every sample has a state"))
}

/// The pixel that each way to choose a box for every sample resolves to.
fn resolve_each<S: Simd>(simd: S, context: &Context, choices: &[BoxList; 4]) -> Vec<ColorBox> {
    let (ways, mut resolved) = (choices.iter().map(BoxList::len).product::<usize>(), Vec::new());
    for first in (0..ways).step_by(LANES) {
        let (mut samples, count) =
            ([Boxes::splat(simd, ColorBox::ANY); 4], LANES.min(ways - first));
        for lane in 0..count {
            let mut way = first + lane;
            for (sample, choices) in samples.iter_mut().zip(choices) {
                let ColorBox { low, high } = choices[way % choices.len()];
                (sample.low[lane], sample.high[lane]) =
                    (i32::from_le_bytes(low), i32::from_le_bytes(high));
                way /= choices.len();
            }
        }
        let boxes = color::resolved(simd, context.target.format, &samples);
        resolved.extend((0..count).map(|lane| boxes.lane(lane)));
    }
    resolved
}

/// The boxes that no other encloses, the widest first.
fn distinct(boxes: impl IntoIterator<Item = ColorBox>) -> BoxList {
    let mut kept = BoxList::new();
    for new in boxes {
        if !kept.iter().any(|old| old.encloses(new)) {
            kept.retain(|old| !new.encloses(*old));
            kept.push(new);
        }
    }
    kept.sort_by_key(|kept| std::cmp::Reverse(kept.width()));
    kept
}
