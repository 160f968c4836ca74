//! The nominal image: one correct rendering, the same on any number of threads and any processor.

mod color;
mod interpolate;
mod machine;
mod sampler;
mod tile;

use proofmark_scene::Image;
use rayon::prelude::*;

use crate::context::Context;
use crate::geometry::{Geometry, Tile};
use crate::program::EndlessLoop;

/// Draws a pass into `image`, which has the target's size.
pub fn render(context: &Context, image: &mut Image) -> Result<(), EndlessLoop> {
    let geometry = Geometry::new(context, 0.0, |draw| {
        machine::Nominal::new(context, &context.linked(draw).vertex)
    })?;
    Tile::split(image.size, &mut image.pixels).into_par_iter().try_for_each_init(
        || tile::Painter::new(context),
        |painter, (tile, mut rows)| painter.paint(&geometry, &tile, &mut rows),
    )
}
