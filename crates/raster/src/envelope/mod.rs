//! The envelope: for each pixel, the boxes of RGBA that a correct driver may produce.
//!
//! `scanner` finds what may reach each sample. `collector` shades it with `machine`, which carries
//! the bounds of `form` through the program. Where more than one thing may happen to a sample,
//! `merge` plays its fragments through every way. Every allowance comes from [`precision`].

mod bounds;
mod boxes;
mod collector;
mod color;
mod derivative;
mod footprint;
mod form;
mod fragments;
mod interpolate;
mod machine;
mod merge;
mod operate;
mod paths;
pub mod precision;
mod rim;
mod sampler;
mod scanner;
mod settle;
mod span;
mod strip;

use boxes::Pixel;
pub use boxes::{Allowed, ColorBox, Envelope, Origin};
use fragments::NONE;
use machine::Bounding;
use merge::Merger;
use precision::Precision;
use rayon::prelude::*;
use scanner::Scanner;
pub use strip::{Region, Strip};

use crate::context::{Context, Product};
use crate::geometry::{Geometry, Tile};
use crate::program::EndlessLoop;
use proofmark_simd::{Simd, dispatch, floats};

pub fn compute(context: &Context, precision: Precision) -> Result<Envelope, EndlessLoop> {
    dispatch!(context.instruction_set, simd => compute_with(simd, context, precision))
}

fn compute_with<S: Simd>(
    simd: S,
    context: &Context,
    precision: Precision,
) -> Result<Envelope, EndlessLoop> {
    let (size, clear) = (context.target.size, clear_color(context));
    let geometry = Geometry::new(context, Some(precision.vertex_pixels(size)), &|draw| {
        Box::new(Bounding::new(simd, context, precision, &context.linked(draw).vertex))
    })?;
    let mut patches: Vec<_> = (0..Tile::counts(size)[1]).map(|_| None).collect();
    if let Some(draw) = geometry.0.iter().find_map(|chunk| chunk.unplaced) {
        let widest = if context.product == Product::Depth {
            ColorBox::from_depths([0.0, 1.0])
        } else {
            ColorBox::ANY
        };
        return Ok(Envelope { size, patches, elsewhere: Pixel { widest, draw, blame: 0 }, clear });
    }
    let (merger, nearest_wins) = (Merger::new(context, clear), scanner::nearest_wins(context));
    let reached = geometry.reached(size);
    let tiles = (0..).zip(&mut patches).filter(|(index, _)| reached[*index as usize]);
    tiles.par_bridge().try_for_each_init(
        || Scanner::new(simd, context, precision, nearest_wins),
        |scanner, (index, patch)| {
            match context.samples.len() {
                1 => scanner.scan_tile::<1>(simd, &geometry, Tile::of(size, index))?,
                _ => scanner.scan_tile::<4>(simd, &geometry, Tile::of(size, index))?,
            }
            *patch = Some(settle::settle(simd, &merger, &mut scanner.collector));
            Ok(())
        },
    )?;
    Ok(Envelope { size, patches, elsewhere: Pixel { widest: clear, draw: NONE, blame: 0 }, clear })
}

/// What the pass's clear colour, or its clear depth, may be stored as.
fn clear_color(context: &Context) -> ColorBox {
    if context.product == Product::Depth {
        return ColorBox::from_depths([context.pass.clear_depth.unwrap_or_default(); 2]);
    }
    dispatch!(context.instruction_set, simd => {
        let color = context.pass.clear_color.map(|value| [floats(simd, value); 2]);
        color::stored(simd, context.target.format, &color).lane(0)
    })
}
