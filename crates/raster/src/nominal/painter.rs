//! Scans the triangles of a tile, in an order that shades as few hidden fragments as it can.

use proofmark_scene::Draw;

use super::canvas::{Canvas, Rows};
use crate::blend::passing;
use crate::context::Context;
use crate::geometry::*;
use crate::program::EndlessLoop;
use proofmark_simd::*;

/// The order of work in a pass. All give the same image.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// Each triangle in turn is tested and shaded.
    Forwards,
    /// With neither depth nor blending: from the last triangle to the first, closing each sample
    /// once it has a colour. Unless a shader `discards`, that is known before it runs.
    Backwards { discards: bool },
    /// With depth that no shader affects and no blending: all the depth tests, and then what passed
    /// them, backwards.
    DepthFirst,
}

impl Order {
    pub fn of(context: &Context) -> Self {
        let any = |test: &dyn Fn(&Draw) -> bool| context.pass.draws.iter().any(test);
        let discards = any(&|draw| context.linked(draw).fragment.affects_visibility());
        if any(&|draw| context.pipeline(draw).blend.is_some()) {
            Self::Forwards
        } else if !any(&|draw| context.pipeline(draw).depth.is_some()) {
            Self::Backwards { discards }
        } else if discards {
            Self::Forwards
        } else {
            Self::DepthFirst
        }
    }
}

/// Draws tiles of one pass, one after another.
pub struct Painter<'a, S: Simd> {
    pub canvas: Canvas<'a, S>,
    blocks: Vec<Block>,
    /// In [`Order::DepthFirst`], each triangle that passed somewhere, and where its blocks start.
    passed: Vec<(TriangleRef<'a>, usize)>,
}

impl<'a, S: Simd> Painter<'a, S> {
    pub fn new(simd: S, context: &'a Context<'a>, order: Order, surveys: bool) -> Self {
        Self {
            canvas: Canvas::new(simd, context, order, surveys),
            blocks: Vec::new(),
            passed: Vec::new(),
        }
    }

    /// Draws a tile that has `N` samples to a pixel.
    #[simd]
    pub fn paint<const N: usize>(
        &mut self,
        simd: S,
        geometry: &'a Geometry,
        tile: Tile,
        rows: Rows,
    ) -> Result<(), EndlessLoop> {
        let (context, order) = (self.canvas.context, self.canvas.order);
        let mut triangles = geometry.within(&tile);
        self.canvas.clear(tile);
        self.blocks.clear();
        let backwards = matches!(order, Order::Backwards { .. });
        for scanned in 1usize.. {
            let next = if backwards { triangles.next_back() } else { triangles.next() };
            let Some(next) = next else { break };
            if backwards && is_time_to_look(scanned) && self.canvas.open == [0; BLOCKS] {
                break;
            }
            if backwards && !tile.any_within(&self.canvas.open, next.1.pixels()) {
                continue;
            }
            let (triangle, start) = (Placed::new(context, next), self.blocks.len());
            self.scan::<N>(simd, &triangle);
            if order == (Order::Backwards { discards: false }) {
                self.close(start);
            }
            if order != Order::DepthFirst {
                self.canvas.add(&triangle, &self.blocks)?;
                self.blocks.clear();
            } else if self.blocks.len() > start {
                self.passed.push((next, start));
            }
        }
        while let Some((triangle, start)) = self.passed.pop() {
            self.close(start);
            if self.blocks.len() > start {
                self.canvas.add(&Placed::new(context, triangle), &self.blocks[start..])?;
            }
            self.blocks.truncate(start);
        }
        self.canvas.flush()?;
        self.canvas.store(rows);
        Ok(())
    }

    /// Keeps, of the blocks from `start` on, the samples that are open, and closes those.
    #[inline(always)]
    fn close(&mut self, start: usize) {
        let (blocks, mut visible) = (&mut self.blocks[start..], 0);
        for position in 0..blocks.len() {
            let Block { index, samples } = blocks[position];
            let open = &mut self.canvas.open[index % BLOCKS];
            blocks[visible] = Block { index, samples: samples & *open };
            visible += usize::from(samples & *open != 0);
            *open &= !samples;
        }
        self.blocks.truncate(start + visible);
    }

    /// Appends the samples in which a triangle may show.
    #[inline(always)]
    fn scan<const N: usize>(&mut self, simd: S, triangle: &Placed) {
        let Canvas { context, tile, ref open, ref mut layers, .. } = self.canvas;
        let coverage: Coverage<S, N> =
            Coverage::new(simd, &triangle.setup, &tile, &context.samples, |edge| edge.threshold());
        let (bounds, blocks) = (tile.blocks(triangle.triangle.pixels()), &mut self.blocks);
        let mut keep = |index: usize, samples: Samples| {
            let samples = samples & open[index];
            if samples != 0 {
                blocks.push(Block { index, samples });
            }
        };
        let early = !context.linked(triangle.draw).fragment.affects_visibility();
        let Some(test) = context.pipeline(triangle.draw).depth.filter(|_| early) else {
            return coverage.for_each_block(
                bounds,
                #[inline(always)]
                |block| keep(block, coverage.block(block)),
            );
        };
        let (plane, firsts, layers) =
            (triangle.depth(), tile.first_points::<N>(context), &mut layers[..N]);
        coverage.for_each_block(
            bounds,
            #[inline(always)]
            |block| {
                let mut samples = 0;
                for (sample, layer) in layers.iter_mut().enumerate() {
                    let new =
                        clamp(plane.at(Tile::block_points(simd, block, firsts[sample])), 0.0, 1.0);
                    let old = Ints::simd_from(simd, layer.depth.0[block]);
                    let passed =
                        coverage.sample(block, sample) & passing(test.compare, new, old.bitcast());
                    if test.write {
                        layer.depth.0[block] = passed.select(new.bitcast(), old).into();
                    }
                    samples |= samples_at(passed, sample);
                }
                keep(block, samples);
            },
        );
    }
}
