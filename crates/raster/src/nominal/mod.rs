//! The nominal image: one correct rendering, the same on any number of threads and any processor.

mod canvas;
mod color;
mod interpolate;
mod machine;
mod marks;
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

/// The images that a pass is drawn into, each of the target's size: colours, the bits of depths, and
/// the two kinds of [`Marks`](marks::Marks), which must start as zeros. Any but the first may be left out.
pub type Planes<'i> = [Option<&'i mut Image>; 4];

/// Draws a pass.
pub fn render(context: &Context, planes: Planes) -> Result<(), EndlessLoop> {
    let (order, size, surveys) = (Order::of(context), context.target.size, planes[2].is_some());
    dispatch!(context.instruction_set, simd => {
        let geometry = Geometry::new(context, None, &|draw| {
            Box::new(Nominal::new(simd, context, &context.linked(draw).vertex))
        })?;
        let reached = geometry.reached(size);
        parts(planes, &reached).par_bridge().try_for_each_init(
            || Painter::new(simd, context, order, surveys),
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

/// [`Tile::split`] of all the planes.
fn parts<'i>(
    planes: Planes<'i>,
    reached: &[bool],
) -> impl Iterator<Item = (Option<Tile>, Rows<'i>)> {
    let split = |image: &'i mut Image| Tile::split(image.size, &mut image.pixels, reached);
    let mut planes = planes.map(|plane| plane.map(split));
    std::iter::from_fn(move || {
        let parts = planes.each_mut().map(|plane| plane.as_mut()?.next());
        Some((parts[0].as_ref()?.0, parts.map(|part| part.map_or(Vec::new(), |(_, rows)| rows))))
    })
}
