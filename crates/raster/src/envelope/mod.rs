//! The envelope: for each pixel, the boxes of RGBA that a correct driver may produce.
//!
//! `fragments` lists what may reach each sample, shading it with `machine`, which carries the
//! bounds of `form` through the program. `merge` turns each list into the states that the sample
//! may end in. Every allowance comes from [`precision`].

mod bounds;
mod boxes;
mod color;
mod derivative;
mod form;
mod fragments;
mod interpolate;
mod machine;
mod merge;
mod paths;
pub mod precision;
mod rim;
mod sampler;

use boxes::Pixel;
pub use boxes::{Allowed, ColorBox, Envelope, Origin};
use fragments::{Collector, Lists, NONE};
use merge::{Merger, State};
use precision::Precision;
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::context::Context;
use crate::geometry::{Geometry, Tile};
use crate::program::EndlessLoop;
use crate::simd::vectorized;

/// A sample with more boxes than this is resolved by their hull.
const MAX_BOXES_TO_RESOLVE: usize = 4;

type Boxes = SmallVec<[ColorBox; 4]>;

pub fn compute(context: &Context, precision: Precision) -> Result<Envelope, EndlessLoop> {
    let size = context.target.size;
    let geometry = Geometry::new(context, precision.vertex_pixels(size), |draw| {
        machine::Bounding::new(context, precision, &context.linked(draw).vertex)
    })?;
    let merger = Merger::new(context);
    let clear = merger.cleared.color;
    if let Some(draw) = geometry.0.iter().find_map(|chunk| chunk.unplaced) {
        let pixels = vec![Pixel { widest: ColorBox::ANY, draw, blame: 0 }; size.pixels()];
        return Ok(Envelope { size, pixels, others: Vec::new(), clear });
    }
    let mut pixels = vec![Pixel { widest: clear, draw: NONE, blame: 0 }; size.pixels()];
    let nearest_wins = fragments::nearest_wins(context);
    let tiles = Tile::split(size, &mut pixels).into_par_iter();
    let others = tiles.filter(|(tile, _)| geometry.within(tile).next().is_some()).map_init(
        || Collector::new(context, precision),
        |collector, (tile, mut rows)| {
            let lists = collector.collect(&geometry, &tile, nearest_wins)?;
            Ok(vectorized!(context.simd, settle(context, &merger, lists, &tile, &mut rows)))
        },
    );
    let mut others = others.collect::<Result<Vec<_>, _>>()?.concat();
    others.sort_by_key(|&(pixel, _)| pixel);
    Ok(Envelope { size, pixels, others, clear })
}

/// Fills in a tile's pixels, and returns their boxes beyond the widest.
#[inline(always)]
fn settle(
    context: &Context,
    merger: &Merger,
    lists: &Lists,
    tile: &Tile,
    rows: &mut [&mut [Pixel]],
) -> Vec<(u32, ColorBox)> {
    let mut others = Vec::new();
    for (y, row) in rows.iter_mut().enumerate() {
        for (x, pixel) in row.iter_mut().enumerate() {
            let (block, lane) = Tile::locate(x, y);
            let only = |heads: &[[u32; _]; _]| merger.only_state(lists, heads[block][lane]);
            if let Some(state) = only(&lists.heads[0])
                && lists.heads[1..]
                    .iter()
                    .all(|heads| only(heads).is_some_and(|other| other.color == state.color))
            {
                *pixel = Pixel { widest: state.color, draw: state.draw, blame: state.blame };
                continue;
            }
            let samples = lists.heads.iter().map(|heads| merger.states(lists, heads[block][lane]));
            let (boxes, source) = combine(context, &samples.collect::<SmallVec<[_; 4]>>());
            *pixel = Pixel { widest: boxes[0], draw: source.draw, blame: source.blame };
            let [column, row] = tile.pixel(block, lane).map(|at| at as u32);
            others.extend(
                boxes[1..].iter().map(|&other| (row * context.target.size.width + column, other)),
            );
        }
    }
    others
}

/// A pixel's boxes, the widest first, and the state that best explains them.
fn combine(context: &Context, samples: &[merge::States]) -> (Boxes, State) {
    let source =
        samples.iter().flatten().max_by_key(|state| (state.draw != NONE, state.color.width()));
    let boxes = |states: &merge::States| distinct(states.iter().map(|state| state.color));
    let boxes = match samples {
        [a, b, c, d] => {
            let [a, b, c, d] = [a, b, c, d].map(boxes).map(|boxes| match boxes.len() {
                ..=MAX_BOXES_TO_RESOLVE => boxes,
                _ => boxes.into_iter().reduce(ColorBox::hull).into_iter().collect(),
            });
            let halves = |a: &Boxes, b: &Boxes| -> Vec<_> {
                a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b))).collect()
            };
            let (first, second, format) = (halves(&a, &b), halves(&c, &d), context.target.format);
            distinct(first.iter().flat_map(|&(a, b)| {
                second.iter().map(move |&(c, d)| color::resolved(format, [a, b, c, d]))
            }))
        }
        _ => boxes(&samples[0]),
    };
    (boxes, *source.expect("every sample has a state"))
}

/// The boxes that no other encloses, the widest first.
fn distinct(boxes: impl Iterator<Item = ColorBox>) -> Boxes {
    let mut kept = Boxes::new();
    for new in boxes {
        if !kept.iter().any(|old| old.encloses(new)) {
            kept.retain(|old| !new.encloses(*old));
            kept.push(new);
        }
    }
    kept.sort_by_key(|kept| std::cmp::Reverse(kept.width()));
    kept
}
