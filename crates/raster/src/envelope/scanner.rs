//! Finds, for each wanted sample of a tile, every triangle that may affect it.
//!
//! Triangles are scanned from last to first, so a sample that one of them certainly paints over is
//! closed to those before it. With an ordinary depth test, a first scan finds the depth behind
//! which nothing can show.

use proofmark_scene::Compare;

use super::collector::Collector;
use super::interpolate::depth;
use super::precision::Precision;
use super::{Bounder, Explore};
use crate::blend::passing;
use crate::context::Context;
use crate::geometry::*;
use crate::program::EndlessLoop;
use proofmark_simd::*;

/// Whether a fragment behind a certain, opaque one has no effect, in whatever order they come.
pub fn nearest_wins(context: &Context) -> bool {
    context.pass.draws.iter().map(|draw| context.pipeline(draw)).all(|pipeline| {
        pipeline.depth.is_some_and(|state| {
            matches!(state.compare, Compare::Less | Compare::LessEqual)
                && !(state.write && pipeline.blend.is_some())
        })
    })
}

/// Scans one tile after another.
pub struct Scanner<'a, S: Simd> {
    context: &'a Context<'a>,
    precision: Precision,
    pub collector: Collector<'a, S>,
    /// For each sample, the depth behind which fragments cannot matter; empty unless the nearest
    /// fragment wins.
    horizon: Vec<TilePlane>,
    blocks: Vec<Block>,
}

impl<'a, S: Simd> Scanner<'a, S> {
    pub fn new(simd: S, bounder: &'a Bounder<'a>, explore: Explore, nearest_wins: bool) -> Self {
        let Bounder { context, precision, .. } = *bounder;
        let horizon = vec![TilePlane::ZERO; if nearest_wins { context.samples.len() } else { 0 }];
        Self {
            context,
            precision,
            collector: Collector::new(simd, bounder, explore),
            horizon,
            blocks: Vec::new(),
        }
    }

    /// Scans the tile that the collector has started on, which has `N` samples to a pixel.
    #[simd]
    pub fn scan_tile<const N: usize>(
        &mut self,
        simd: S,
        geometry: &'a Geometry,
        tile: Tile,
    ) -> Result<(), EndlessLoop> {
        for horizon in &mut self.horizon {
            horizon.0.fill([f32::INFINITY.to_bits() as i32; LANES]);
        }
        if !self.horizon.is_empty() {
            for triangle in geometry.within(&tile) {
                if tile.any_within(&self.collector.open, triangle.1.pixels()) {
                    self.occlude::<N>(simd, &tile, &Placed::new(self.context, triangle));
                }
            }
        }
        for (scanned, triangle) in geometry.within(&tile).rev().enumerate() {
            if tile.any_within(&self.collector.open, triangle.1.pixels()) {
                let triangle = Placed::new(self.context, triangle);
                self.scan::<N>(simd, &tile, &triangle);
                self.collector.add(&triangle, &self.blocks)?;
            }
            if is_time_to_look(scanned) && self.collector.open == [0; BLOCKS] {
                break;
            }
        }
        self.collector.flush()
    }

    /// The samples that a triangle covers however its corners move.
    #[inline(always)]
    fn certain<const N: usize>(&self, simd: S, tile: &Tile, setup: &Setup) -> Coverage<S, N> {
        Coverage::new(simd, setup, tile, &self.context.samples, |edge| edge.margin(setup.slack) + 1)
    }

    /// Brings the horizon forward to a triangle that hides what is behind it.
    #[inline(always)]
    fn occlude<const N: usize>(&mut self, simd: S, tile: &Tile, triangle: &Placed) {
        let context = self.context;
        let writes = context.pipeline(triangle.draw).depth.is_some_and(|state| state.write);
        if !writes || context.linked(triangle.draw).fragment.affects_visibility() {
            return;
        }
        let (certain, (plane, slack)) =
            (self.certain::<N>(simd, tile, &triangle.setup), depth(triangle, &self.precision));
        let open = &self.collector.open;
        let (firsts, horizons) = (tile.first_points::<N>(context), &mut self.horizon[..N]);
        certain.for_each_block(
            tile.blocks(triangle.triangle.pixels()),
            #[inline(always)]
            |block| {
                if open[block] == 0 {
                    return;
                }
                for (sample, horizon) in horizons.iter_mut().enumerate() {
                    let middle = plane.at(Tile::block_points(simd, block, firsts[sample]));
                    let (near, far) = (middle - slack, middle + slack);
                    let hides =
                        certain.sample(block, sample) & near.simd_ge(0.0) & far.simd_le(1.0);
                    let old: Floats<S> = Ints::simd_from(simd, horizon.0[block]).bitcast();
                    horizon.0[block] = pick(hides, min(far, old), old).bitcast::<Ints<S>>().into();
                }
            },
        );
    }

    /// Lists the samples that a triangle may affect. They are *sure* where it is certain to be
    /// drawn on a cleared target, if its shader agrees.
    #[inline(always)]
    fn scan<const N: usize>(&mut self, simd: S, tile: &Tile, triangle: &Placed) {
        let (context, setup, pixels) = (self.context, &triangle.setup, triangle.triangle.pixels());
        let possible: Coverage<S, N> =
            Coverage::new(simd, setup, tile, &context.samples, |edge| -edge.margin(setup.slack));
        let (certain, (plane, slack)) =
            (self.certain::<N>(simd, tile, setup), depth(triangle, &self.precision));
        let writes_depth = context.linked(triangle.draw).fragment.depth.is_some();
        let test = context.pipeline(triangle.draw).depth.map(|state| state.compare);
        let cleared = floats(simd, context.pass.clear_depth.unwrap_or(0.0));
        let firsts = tile.first_points::<N>(context);
        self.blocks.clear();
        possible.for_each_block(
            tile.blocks(pixels),
            #[inline(always)]
            |block| {
                let mut samples = self.collector.open[block] & possible.block(block);
                if samples == 0 {
                    return;
                }
                // Moved edges meet far beyond a sharp corner, where the corner itself cannot go.
                samples &= all_samples(tile.lanes_within(simd, block, pixels));
                let mut sure = 0;
                for sample in 0..N {
                    let middle = plane.at(Tile::block_points(simd, block, firsts[sample]));
                    let (near, far) = (middle - slack, middle + slack);
                    let mut drawn =
                        certain.sample(block, sample) & near.simd_ge(0.0) & far.simd_le(1.0);
                    if let Some(test) = test {
                        let straddles = near.simd_lt(cleared) & far.simd_gt(cleared);
                        drawn &=
                            passing(test, near, cleared) & passing(test, far, cleared) & !straddles;
                    }
                    sure |= samples_at(drawn, sample);
                    if let Some(horizon) = self.horizon.get(sample).filter(|_| !writes_depth) {
                        let horizon =
                            Ints::simd_from(simd, horizon.0[block]).bitcast::<Floats<S>>();
                        samples &= !samples_at(near.simd_gt(horizon), sample);
                    }
                }
                self.collector.sure[block] = if writes_depth { 0 } else { sure };
                if samples != 0 {
                    self.blocks.push(Block { index: block, samples });
                }
            },
        );
    }
}
