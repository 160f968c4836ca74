//! Scans the triangles of a tile, in an order that shades as few hidden fragments as it can.

use proofmark_scene::Draw;

use super::canvas::Canvas;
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
    /// once it has a colour.
    Backwards,
    /// With depth that no shader affects and no blending: all the depth tests, and then what passed
    /// them, backwards.
    DepthFirst,
}

impl Order {
    pub fn of(context: &Context) -> Self {
        let any = |test: &dyn Fn(&Draw) -> bool| context.pass.draws.iter().any(test);
        if any(&|draw| context.pipeline(draw).blend.is_some()) {
            Self::Forwards
        } else if !any(&|draw| context.pipeline(draw).depth.is_some()) {
            Self::Backwards
        } else if any(&|draw| context.linked(draw).fragment.affects_visibility()) {
            Self::Forwards
        } else {
            Self::DepthFirst
        }
    }
}

/// Draws tiles of one pass, one after another.
pub struct Painter<'a, S: Simd> {
    canvas: Canvas<'a, S>,
    quads: Vec<Quad>,
    /// In [`Order::DepthFirst`], each triangle that passed somewhere, and where its quads start.
    passed: Vec<(TriangleRef<'a>, usize)>,
}

impl<'a, S: Simd> Painter<'a, S> {
    pub fn new(simd: S, context: &'a Context<'a>, order: Order) -> Self {
        Self { canvas: Canvas::new(simd, context, order), quads: Vec::new(), passed: Vec::new() }
    }

    #[simd]
    pub fn paint(
        &mut self,
        simd: S,
        geometry: &'a Geometry,
        tile: Tile,
        rows: &mut [&mut [[u8; 4]]],
    ) -> Result<(), EndlessLoop> {
        let (context, order) = (self.canvas.context, self.canvas.order);
        let mut triangles = geometry.within(&tile).peekable();
        if triangles.peek().is_none() {
            let clear = self.canvas.background();
            rows.iter_mut().for_each(|row| row.fill(clear));
            return Ok(());
        }
        self.canvas.clear(tile);
        self.quads.clear();
        for scanned in 1usize.. {
            let next =
                if order == Order::Backwards { triangles.next_back() } else { triangles.next() };
            let Some(next) = next else { break };
            let looks = order == Order::Backwards && is_time_to_look(scanned);
            if looks && self.canvas.open == [0; BLOCKS] {
                break;
            }
            let mut blocks = tile.blocks(next.1.pixels());
            if order == Order::Backwards && blocks.all(|block| self.canvas.open[block] == 0) {
                continue;
            }
            let (triangle, start) = (Placed::new(context, next), self.quads.len());
            self.scan(simd, &triangle);
            if order != Order::DepthFirst {
                self.canvas.add(&triangle, &self.quads)?;
                self.quads.clear();
            } else if self.quads.len() > start {
                self.passed.push((next, start));
            }
        }
        while let Some((triangle, start)) = self.passed.pop() {
            let (quads, mut visible) = (&mut self.quads[start..], 0);
            for index in 0..quads.len() {
                let quad = quads[index].among(&self.canvas.open);
                quad.remove_from(&mut self.canvas.open);
                quads[visible] = quad;
                visible += usize::from(quad.samples != 0);
            }
            if visible > 0 {
                self.canvas.add(&Placed::new(context, triangle), &quads[..visible])?;
            }
            self.quads.truncate(start);
        }
        self.canvas.flush()?;
        self.canvas.store(rows);
        Ok(())
    }

    /// Appends the quads in which a triangle may show.
    #[inline(always)]
    fn scan(&mut self, simd: S, triangle: &Placed) {
        let Canvas { context, tile, ref open, ref mut layers, .. } = self.canvas;
        let coverage =
            Coverage::new(simd, &triangle.setup, &tile, &context.samples, |edge| edge.threshold());
        let early = !context.linked(triangle.draw).fragment.affects_visibility();
        let (test, plane) =
            (context.pipeline(triangle.draw).depth.filter(|_| early), triangle.depth());
        for block in tile.blocks(triangle.triangle.pixels()) {
            let mut samples = open[block] & coverage.block(block);
            if samples == 0 {
                continue;
            }
            if let Some(test) = test {
                let covered = std::mem::take(&mut samples);
                for (sample, (layer, &offset)) in
                    layers.iter_mut().zip(&context.samples).enumerate()
                {
                    let new = clamp(plane.at(tile.block_points(simd, block, offset)), 0.0, 1.0);
                    let old = Ints::simd_from(simd, layer.depth.0[block]);
                    let passed =
                        lanes_with(covered, sample) & passing(test.compare, new, old.bitcast());
                    if test.write {
                        layer.depth.0[block] = mask(simd, passed).select(new.bitcast(), old).into();
                    }
                    samples |= Samples::from(passed) << (16 * sample);
                }
            }
            Quad::split(block, samples, &mut self.quads);
        }
    }
}
