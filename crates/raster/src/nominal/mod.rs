//! The nominal image: one correct rendering, the same on any number of threads and any processor.

mod canvas;
mod color;
mod interpolate;
mod machine;
mod painter;
mod sampler;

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

/// Draws a pass into `image`, which has the target's size.
pub fn render(context: &Context, image: &mut Image) -> Result<(), EndlessLoop> {
    let order = Order::of(context);
    dispatch!(context.instruction_set, simd => {
        let geometry = Geometry::new(context, None, &|draw| {
            Box::new(Nominal::new(simd, context, &context.linked(draw).vertex))
        })?;
        Tile::split(image.size, &mut image.pixels).par_bridge().try_for_each_init(
            || Painter::new(simd, context, order),
            |painter, (tile, mut rows)| match context.samples.len() {
                1 => painter.paint::<1>(simd, &geometry, tile, &mut rows),
                _ => painter.paint::<4>(simd, &geometry, tile, &mut rows),
            },
        )
    })
}
