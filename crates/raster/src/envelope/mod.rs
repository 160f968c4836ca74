//! The envelope: for chosen pixels, the boxes of RGBA that a correct driver may produce.
//!
//! `scanner` finds what may reach each of their samples. `collector` shades it with `machine`, which
//! carries the bounds of `form` through the program. Where more than one thing may happen to a
//! sample, `merge` plays its fragments through every way. Every allowance comes from [`precision`].

mod blame;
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
mod regroup;
mod rim;
mod sampler;
mod scanner;
mod settle;
#[cfg(test)]
mod simulation;
mod span;

use std::sync::atomic::AtomicU32;

pub use blame::{Blame, Reason};
use boxes::Patch;
pub use boxes::{Allowed, ColorBox, Envelope, Outcome};
use machine::{Bounding, Shading};
pub use paths::Explore;
use precision::Precision;
use proofmark_scene::Draw;
use proofmark_simd::{Simd, bits, dispatch, floats};
use rayon::prelude::*;
use scanner::Scanner;

use crate::ReferenceError;
use crate::context::{Context, Product};
use crate::geometry::{BLOCKS, Geometry, Tile};
use crate::program::EndlessLoop;

/// One pass with its triangles placed, ready to bound any of its pixels.
pub struct Bounder<'a> {
    context: &'a Context<'a>,
    precision: Precision,
    geometry: Geometry,
    /// For each pipeline, [`Shading::vertex_blames`].
    vertex_blames: Vec<Vec<AtomicU32>>,
    clear: ColorBox,
}

impl<'a> Bounder<'a> {
    pub(crate) fn new(context: &'a Context<'a>, precision: Precision) -> Result<Self, EndlessLoop> {
        let outputs = context.programs.iter().map(|linked| linked.vertex.outputs.iter());
        let vertex_blames = outputs.map(|each| each.map(|_| 0.into()).collect()).collect();
        let (geometry, clear) = (Geometry(Vec::new()), clear_color(context));
        let mut bounder = Self { context, precision, geometry, vertex_blames, clear };
        let slack = Some(precision.vertex_pixels(context.target.size));
        bounder.geometry = dispatch!(context.instruction_set, simd => {
            Geometry::new(context, slack, &|draw| {
                Box::new(Bounding::new(simd, bounder.shading(draw), &context.linked(draw).vertex))
            })
        })?;
        Ok(bounder)
    }

    fn shading(&self, draw: &Draw) -> Shading<'_> {
        let vertex_blames = &self.vertex_blames[draw.pipeline.index()];
        Shading { context: self.context, precision: self.precision, vertex_blames }
    }

    /// The envelope of `pixels`, which are numbered row by row from the top.
    ///
    /// # Panics
    /// If one lies outside the pass's target.
    pub fn bound(
        &self,
        pixels: impl IntoIterator<Item = u32>,
        explore: Explore,
    ) -> Result<Envelope, ReferenceError> {
        let size = self.context.target.size;
        let mut wanted: Vec<Option<Box<[u16; BLOCKS]>>> =
            vec![None; Tile::counts(size)[1] as usize];
        for pixel in pixels {
            assert!((pixel as usize) < size.pixels(), "the pixel lies outside the target");
            let [tile, block, lane] = Tile::locate(size, pixel);
            wanted[tile].get_or_insert_with(|| Box::new([0; BLOCKS]))[block] |= 1 << lane;
        }
        let set = self.context.instruction_set;
        let patches = dispatch!(set, simd => self.patches(simd, &wanted, explore))?;
        Ok(Envelope { size, patches })
    }

    fn patches<S: Simd>(
        &self,
        simd: S,
        wanted: &[Option<Box<[u16; BLOCKS]>>],
        explore: Explore,
    ) -> Result<Vec<Patch>, EndlessLoop> {
        let mut patches: Vec<_> = wanted.iter().map(|_| Patch::default()).collect();
        let tiles = (0..).zip(wanted).zip(&mut patches).filter_map(|((index, wanted), patch)| {
            Some((Tile::of(self.context.target.size, index), wanted.as_deref()?, patch))
        });
        if let Some(anything) = self.unplaced() {
            for (tile, wanted, patch) in tiles {
                for (block, &lanes) in wanted.iter().enumerate() {
                    for lane in bits(lanes.into()) {
                        let pixel = tile.pixel(self.context.target.size, block, lane);
                        patch.push(pixel, true, &[anything]);
                    }
                }
            }
            return Ok(patches);
        }
        let nearest_wins = scanner::nearest_wins(self.context);
        tiles.par_bridge().try_for_each_init(
            || Scanner::new(simd, self, explore, nearest_wins),
            |scanner, (tile, wanted, patch)| {
                scanner.collector.clear(tile, wanted);
                match self.context.samples.len() {
                    1 => scanner.scan_tile::<1>(simd, &self.geometry, tile)?,
                    _ => scanner.scan_tile::<4>(simd, &self.geometry, tile)?,
                }
                *patch = settle::settle(self, &tile, wanted, &scanner.collector.fragments);
                patch.operations = scanner.collector.operations;
                Ok(())
            },
        )?;
        Ok(patches)
    }

    /// The outcome of every pixel, if a vertex could be anywhere.
    fn unplaced(&self) -> Option<Outcome> {
        let draw = self.geometry.0.iter().find_map(|chunk| chunk.unplaced)?;
        let color = match self.context.product {
            Product::Depth => ColorBox::from_depths([0.0, 1.0]),
            Product::Color => ColorBox::ANY,
        };
        let shading = self.shading(&self.context.pass.draws[draw as usize]);
        let position = (0..4).map(|output| shading.vertex_blame(output));
        let loss = position.fold(Blame::NONE, Blame::or).or(Reason::Vertex.into());
        Some(Outcome { color, draw, loss, decision: Blame::NONE })
    }
}

/// What the pass's clear colour, or its clear depth, may be stored as.
pub(crate) fn clear_color(context: &Context) -> ColorBox {
    if context.product == Product::Depth {
        return ColorBox::from_depths([context.pass.clear_depth.unwrap_or_default(); 2]);
    }
    dispatch!(context.instruction_set, simd => {
        let color = context.pass.clear_color.map(|value| [floats(simd, value); 2]);
        color::stored(simd, context.target.format, &color).lane(0)
    })
}
