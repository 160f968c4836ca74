//! The colours and depths of one tile, and how shaded fragments get into them.

use proofmark_scene::{DepthState, Draw};

use super::color::{self, Blender};
use super::interpolate::{Weights, interpolate};
use super::machine::Nominal;
use super::marks::Marks;
use super::{Order, VECTORS};
use crate::blend::passing;
use crate::context::{Context, PerPipeline};
use crate::geometry::*;
use crate::program::EndlessLoop;
use proofmark_simd::*;

/// One sample of every pixel of a tile.
pub struct Layer<S: Simd> {
    color: TilePlane,
    pub depth: TilePlane,
    /// The depths of the batch's fragments, where their test must wait for the shader.
    late_depth: [Floats<S>; VECTORS],
}

/// The rows of a tile in each of the [`Planes`](super::Planes), which has none if it is not wanted.
pub type Rows<'i> = [Vec<&'i mut [[u8; 4]]>; 4];

pub struct Canvas<'a, S: Simd> {
    simd: S,
    pub context: &'a Context<'a>,
    pub order: Order,
    pub tile: Tile,
    pub layers: Vec<Layer<S>>,
    /// The samples of each block that may still be drawn.
    pub open: [Samples; BLOCKS],
    clear_color: i32,
    machines: PerPipeline<Nominal<'a, S>>,
    batch: Batch<'a, VECTORS>,
    weights: [Weights<S>; VECTORS],
    marks: Option<Box<Marks>>,
}

impl<'a, S: Simd> Canvas<'a, S> {
    #[simd]
    pub fn new(simd: S, context: &'a Context<'a>, order: Order, surveys: bool) -> Self {
        let late_depth = [floats(simd, 0.0); VECTORS];
        let layer = |_| Layer { color: TilePlane::ZERO, depth: TilePlane::ZERO, late_depth };
        let clear = context.pass.clear_color.map(|value| floats(simd, value));
        Self {
            simd,
            context,
            order,
            tile: Tile::default(),
            layers: context.samples.iter().map(layer).collect(),
            open: [0; BLOCKS],
            clear_color: color::encode(context.target.format, &clear)[0],
            machines: PerPipeline::new(context),
            batch: Batch::new(),
            weights: [Weights::new(simd); VECTORS],
            marks: surveys.then(bytemuck::zeroed_box),
        }
    }

    #[inline(always)]
    pub fn clear(&mut self, tile: Tile) {
        self.tile = tile;
        self.open = tile.samples_in_image(self.simd, self.layers.len());
        if let Some(marks) = &mut self.marks {
            marks.clear();
        }
        for layer in &mut self.layers {
            layer.color.0.fill([self.clear_color; LANES]);
            if let Some(depth) = self.context.pass.clear_depth {
                layer.depth.0.fill([depth.to_bits() as i32; LANES]);
            }
        }
    }

    /// Stores rows in which nothing is drawn. They have no marks.
    #[inline(always)]
    pub fn store_blank(&self, [colors, depths, ..]: Rows) {
        let depth = self.context.pass.clear_depth.unwrap_or_default();
        for (rows, clear) in
            [(colors, self.clear_color.to_le_bytes()), (depths, depth.to_le_bytes())]
        {
            for row in rows {
                row.fill(clear);
            }
        }
    }

    /// Resolves the samples and copies the tile into the images.
    #[inline(always)]
    pub fn store(&mut self, rows: Rows) {
        if let [a, b, c, d] = &mut self.layers[..] {
            for block in 0..BLOCKS {
                let samples = [&*a, b, c, d].map(|layer| layer.color.0[block].simd_into(self.simd));
                a.color.0[block] = color::resolve(self.context.target.format, samples).into();
            }
        }
        let layer = &self.layers[0];
        let marks = self.marks.iter().flat_map(|marks| [&marks.draws, &marks.undefined]);
        for (mut rows, plane) in
            rows.into_iter().zip([&layer.color, &layer.depth].into_iter().chain(marks))
        {
            for (pair, rows) in rows.chunks_mut(2).enumerate() {
                let whole = plane.two_rows(self.simd, pair);
                let whole: &[[[u8; 4]; TILE as usize]; 2] = bytemuck::cast_ref(&whole);
                for (row, whole) in rows.iter_mut().zip(whole) {
                    match row.first_chunk_mut() {
                        Some(row) => *row = *whole,
                        None => row.copy_from_slice(&whole[..row.len()]),
                    }
                }
            }
        }
    }

    /// Adds the samples of one triangle, shading each batch that fills.
    #[inline(always)]
    pub fn add(&mut self, triangle: &Placed<'a>, blocks: &[Block]) -> Result<(), EndlessLoop> {
        let (simd, context, draw, last) = (self.simd, self.context, triangle.draw, self.batch.draw);
        if !blocks.is_empty() && !last.is_some_and(|last| std::ptr::eq(last, draw)) {
            let make = || Nominal::new(simd, context, &context.linked(draw).fragment);
            let bindings_match = self.machines.get(draw, make).bindings_match(draw);
            if !bindings_match || last.is_some_and(|last| last.pipeline != draw.pipeline) {
                self.flush()?;
            }
            if !bindings_match {
                self.machines[draw].bind(draw)?;
            }
            self.batch.draw = Some(draw);
        }
        let mut first = self.batch.count;
        for &block in blocks {
            self.batch.push(block);
            if let Some(extra) = self.batch.count.checked_sub(QUADS * VECTORS) {
                self.batch.count = QUADS * VECTORS;
                self.set_inputs(simd, triangle, first);
                self.shade_batch(simd, draw)?;
                let batch = &mut self.batch;
                (batch.quads[0], batch.count, first) = (batch.quads[VECTORS], extra, 0);
            }
        }
        if self.batch.count > first {
            self.set_inputs(simd, triangle, first);
        }
        Ok(())
    }

    /// Shades whatever waits.
    pub fn flush(&mut self) -> Result<(), EndlessLoop> {
        let batch = &mut self.batch;
        let Some(draw) = batch.draw.filter(|_| batch.count > 0) else { return Ok(()) };
        batch.quads.as_flattened_mut()[batch.count..][..QUADS - 1].fill(Quad::default());
        self.shade_batch(self.simd, draw)?;
        self.batch.count = 0;
        Ok(())
    }

    /// Shades the batch, takes from it what is discarded or painted over, and stores the rest.
    #[simd]
    #[inline(never)]
    fn shade_batch(&mut self, simd: S, draw: &Draw) -> Result<(), EndlessLoop> {
        let (machine, pipeline) = (&self.machines[draw], self.context.pipeline(draw));
        let (program, vectors) = (machine.program, self.batch.vectors());
        machine.run_body(4 * self.batch.count)?;
        let batch = &mut self.batch.quads[..vectors];
        if let Some((marks, undefined)) = self.marks.as_mut().zip(program.undefined) {
            for (quads, sites) in batch.iter().zip(machine.get(undefined)) {
                marks.flag(quads, sites.get().bitcast::<Ints<S>>());
            }
        }
        if let Some(discarded) = program.discarded {
            for (quads, discarded) in batch.iter_mut().zip(machine.get(discarded)) {
                let kept = all_samples(!lanes_of(is_true(discarded.get())));
                for slot in 0..QUADS {
                    quads[slot] = quads[slot].within(kept, slot);
                }
            }
        }
        if self.order == (Order::Backwards { discards: true }) {
            for quad in batch.as_flattened_mut() {
                *quad = quad.among(&self.open);
                quad.remove_from(&mut self.open);
            }
        }
        let test = pipeline.depth.filter(|_| program.affects_visibility());
        if test.is_some() || pipeline.blend.is_some() {
            self.merge(simd, draw, test);
            return Ok(());
        }
        for (vector, quads) in batch.iter().enumerate() {
            let packed = color::encode(self.context.target.format, &machine.colors(vector));
            let (places, samples) = (Quad::places(quads), Quad::samples(quads));
            for (sample, layer) in self.layers.iter_mut().enumerate() {
                scatter_quads(packed, lanes_with(samples, sample), layer.color.quads(), places);
            }
            if let Some(marks) = &mut self.marks {
                marks.draw(simd, vector, lanes_with_any(samples), places);
            }
        }
        Ok(())
    }

    /// Stores a shaded batch that must first pass `test`, or be blended.
    #[simd]
    #[inline(never)]
    fn merge(&mut self, simd: S, draw: &Draw, test: Option<DepthState>) {
        let (machine, format) = (&self.machines[draw], self.context.target.format);
        let blender = self.context.pipeline(draw).blend.map(Blender::new);
        for (vector, quads) in self.batch.quads[..self.batch.vectors()].iter().enumerate() {
            let (places, samples) = (Quad::places(quads), Quad::samples(quads));
            let colors = machine.colors(vector);
            // Each quad must see the effect of an earlier one on the same sample.
            for &part in if overlap(quads) { &[0xf, 0xf0, 0xf00, 0xf000][..] } else { &[0xffff] } {
                for (sample, layer) in self.layers.iter_mut().enumerate() {
                    let mut lanes = lanes_with(samples, sample) & part;
                    if let Some(test) = test {
                        let mut new = layer.late_depth[vector];
                        if let Some(depth) = machine.program.depth {
                            new = machine.get(depth)[vector].get();
                        }
                        let (new, stored) = (clamp(new, 0.0, 1.0), layer.depth.quads());
                        let old = gather_quads(simd, stored, places).bitcast();
                        lanes &= lanes_of(passing(test.compare, new, old));
                        let written = if test.write { lanes } else { 0 };
                        scatter_quads::<S>(new.bitcast(), written, stored, places);
                    }
                    let stored = layer.color.quads();
                    let packed = match &blender {
                        Some(blender) => {
                            blender.blend(format, &colors, gather_quads(simd, stored, places))
                        }
                        None => color::encode(format, &colors),
                    };
                    scatter_quads(packed, lanes, stored, places);
                    if let Some(marks) = &mut self.marks {
                        marks.draw(simd, vector, lanes, places);
                    }
                }
            }
        }
    }

    #[simd]
    #[inline(never)]
    fn set_inputs(&mut self, simd: S, triangle: &Placed, first: usize) {
        let (context, machine) = (self.context, &self.machines[triangle.draw]);
        interpolate(machine, context, &self.tile, triangle, &self.batch, first, &mut self.weights);
        if let Some(marks) = &mut self.marks {
            marks.own(first, triangle.triangle.draw);
        }
        if machine.program.discarded.is_some() && context.pipeline(triangle.draw).depth.is_some() {
            for (vector, lanes) in self.batch.vectors_from(first) {
                let quads = &self.batch.quads[vector];
                for (layer, &offset) in self.layers.iter_mut().zip(&context.samples) {
                    let depth = triangle.depth().at(Tile::quad_points(
                        simd,
                        quads,
                        self.tile.first_point(offset),
                    ));
                    layer.late_depth[vector] =
                        pick(mask(simd, lanes), depth, layer.late_depth[vector]);
                }
            }
        }
    }
}

/// Whether any two of a vector's quads share a sample.
#[inline(always)]
fn overlap(quads: &[Quad; QUADS]) -> bool {
    let share = |a: usize, b: usize| {
        (quads[a].place == quads[b].place) & (quads[a].samples & quads[b].samples != 0)
    };
    share(0, 1) | share(0, 2) | share(0, 3) | share(1, 2) | share(1, 3) | share(2, 3)
}
