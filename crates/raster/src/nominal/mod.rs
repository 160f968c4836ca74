//! The nominal image: one correct rendering, the same on any number of threads and any processor.

mod canvas;
mod color;
mod interpolate;
mod machine;
mod painter;
mod sampler;

use canvas::Rows;
use machine::Nominal;
pub use machine::Register;
use painter::{Order, Painter};
use proofmark_scene::Image;
use rayon::prelude::*;

use crate::context::Context;
use crate::geometry::{Geometry, Tile};
use crate::program::EndlessLoop;
use proofmark_simd::dispatch;

/// Vectors that one instruction handles: enough to hide its decoding, few enough that a program's
/// registers stay in the first cache.
pub const VECTORS: usize = 8;

/// Draws a pass into `colors` and, as the bits of floats, into `depths`. Both have the target's size.
pub fn render(
    context: &Context,
    colors: &mut Image,
    depths: Option<&mut Image>,
) -> Result<(), EndlessLoop> {
    let (order, size) = (Order::of(context), context.target.size);
    dispatch!(context.instruction_set, simd => {
        let geometry = Geometry::new(context, None, &|draw| {
            Box::new(Nominal::new(simd, context, &context.linked(draw).vertex))
        })?;
        let reached = geometry.reached(size);
        parts(colors, depths, &reached).par_bridge().try_for_each_init(
            || Painter::new(simd, context, order),
            |painter, (tile, rows)| match (tile, context.samples.len()) {
                (None, _) => {
                    painter.canvas.store_blank(rows);
                    Ok(())
                }
                (Some(tile), 1) => painter.paint::<1>(simd, &geometry, tile, rows),
                (Some(tile), _) => painter.paint::<4>(simd, &geometry, tile, rows),
            },
        )
    })
}

/// [`Tile::split`] of both images.
fn parts<'i>(
    colors: &'i mut Image,
    depths: Option<&'i mut Image>,
    reached: &[bool],
) -> impl Iterator<Item = (Option<Tile>, Rows<'i>)> {
    let split = |image: &'i mut Image| Tile::split(image.size, &mut image.pixels, reached);
    let mut depths = depths.into_iter().flat_map(split);
    split(colors).map(move |(tile, colors)| {
        (tile, Rows { colors, depths: depths.next().map_or(Vec::new(), |(_, rows)| rows) })
    })
}
