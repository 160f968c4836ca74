//! The colours and depths of one tile, and how shaded fragments get into them.

use proofmark_scene::Draw;

use super::color::{self, Colors};
use super::interpolate::interpolate;
use super::machine::Nominal;
use super::{Order, VECTORS};
use crate::blend::passing;
use crate::context::{Context, PerPipeline, Product};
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
}

impl<'a, S: Simd> Canvas<'a, S> {
    #[simd]
    pub fn new(simd: S, context: &'a Context<'a>, order: Order) -> Self {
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
        }
    }

    #[inline(always)]
    pub fn clear(&mut self, tile: Tile) {
        self.tile = tile;
        self.open = tile.samples_in_image(self.simd, self.layers.len());
        for layer in &mut self.layers {
            layer.color.0.fill([self.clear_color; LANES]);
            if let Some(depth) = self.context.pass.clear_depth {
                layer.depth.0.fill([depth.to_bits() as i32; LANES]);
            }
        }
    }

    /// What the image holds where nothing is drawn.
    pub fn background(&self) -> [u8; 4] {
        match self.context.product {
            Product::Color => self.clear_color.to_le_bytes(),
            Product::Depth => self.context.pass.clear_depth.unwrap_or_default().to_le_bytes(),
        }
    }

    /// Resolves the samples and copies the tile into the image.
    #[inline(always)]
    pub fn store(&mut self, rows: &mut [&mut [[u8; 4]]]) {
        if let [a, b, c, d] = &mut self.layers[..] {
            for block in 0..BLOCKS {
                let samples = [&*a, b, c, d].map(|layer| layer.color.0[block].simd_into(self.simd));
                a.color.0[block] = color::resolve(self.context.target.format, samples).into();
            }
        }
        let Layer { color, depth, .. } = &self.layers[0];
        let plane = if self.context.product == Product::Depth { depth } else { color };
        for (y, row) in rows.iter_mut().enumerate() {
            for (pixel, color) in row.iter_mut().zip(plane.row(y)) {
                *pixel = color.to_le_bytes();
            }
        }
    }

    #[inline(always)]
    fn machine(&mut self, draw: &Draw) -> &mut Nominal<'a, S> {
        let (simd, context) = (self.simd, self.context);
        self.machines.get(draw, || Nominal::new(simd, context, &context.linked(draw).fragment))
    }

    #[simd]
    #[inline(never)]
    fn shade_batch(&mut self, simd: S, draw: &Draw) -> Result<(), EndlessLoop> {
        let (machine, pipeline) = (&self.machines[draw], self.context.pipeline(draw));
        let (program, vectors) = (machine.program, self.batch.count.div_ceil(QUADS).min(VECTORS));
        machine.run_body(4 * self.batch.count)?;

        let test = pipeline.depth.filter(|_| program.affects_visibility());
        let outputs = [0, 1, 2, 3].map(|channel| machine.get(program.outputs[channel]));
        for vector in 0..vectors {
            let mut quads = self.batch.quads[vector];
            if let Some(discarded) = program.discarded {
                let kept = !lanes_of(is_true(machine.get(discarded)[vector].get()));
                for slot in 0..QUADS {
                    quads[slot] = quads[slot].within(all_samples(kept), slot);
                }
            }
            if self.order == Order::Backwards {
                for quad in &mut quads {
                    *quad = quad.among(&self.open);
                    quad.remove_from(&mut self.open);
                }
            }
            let [r, g, b, a] = outputs;
            let colors: Colors<S> =
                [r[vector].get(), g[vector].get(), b[vector].get(), a[vector].get()];
            let (places, samples) = (Quad::places(&quads), Quad::samples(&quads));
            // What reads the tile must see the effect of an earlier quad on the same sample.
            let one_by_one = (test.is_some() || pipeline.blend.is_some()) && overlap(&quads);
            for &part in if one_by_one { &[0xf, 0xf0, 0xf00, 0xf000][..] } else { &[0xffff] } {
                for (sample, layer) in self.layers.iter_mut().enumerate() {
                    let mut lanes = lanes_with(samples, sample) & part;
                    if let Some(test) = test {
                        let mut new = layer.late_depth[vector];
                        if let Some(depth) = program.depth {
                            new = machine.get(depth)[vector].get();
                        }
                        let (new, stored) = (clamp(new, 0.0, 1.0), layer.depth.quads());
                        lanes &= passing(
                            test.compare,
                            new,
                            gather_quads(simd, stored, places).bitcast(),
                        );
                        scatter_quads::<S>(
                            new.bitcast(),
                            if test.write { lanes } else { 0 },
                            stored,
                            places,
                        );
                    }
                    let (format, stored) = (self.context.target.format, layer.color.quads());
                    let packed = match pipeline.blend {
                        Some(blend) => {
                            color::blend(format, blend, &colors, gather_quads(simd, stored, places))
                        }
                        None => color::encode(format, &colors),
                    };
                    scatter_quads(packed, lanes, stored, places);
                }
            }
        }
        Ok(())
    }

    #[simd]
    #[inline(never)]
    fn set_inputs(&mut self, simd: S, triangle: &Placed, first: usize) {
        let (context, machine) = (self.context, &self.machines[triangle.draw]);
        interpolate(machine, context, &self.tile, triangle, &self.batch, first);
        if machine.program.discarded.is_some() && context.pipeline(triangle.draw).depth.is_some() {
            for (vector, lanes) in self.batch.vectors_from(first) {
                let places = Quad::places(&self.batch.quads[vector]);
                for (layer, &offset) in self.layers.iter_mut().zip(&context.samples) {
                    let depth = triangle.depth().at(self.tile.quad_points(simd, places, offset));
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

impl<'a, S: Simd> Shader<'a, VECTORS> for Canvas<'a, S> {
    #[inline(always)]
    fn batch(&mut self) -> &mut Batch<'a, VECTORS> {
        &mut self.batch
    }

    fn suits(&mut self, draw: &Draw) -> bool {
        let machine = self.machine(draw);
        machine.bindings.suit(machine.program, draw)
    }

    fn bind(&mut self, draw: &Draw) -> Result<(), EndlessLoop> {
        self.machine(draw).bind(draw)
    }

    #[inline(always)]
    fn interpolate(&mut self, triangle: &Placed, first: usize) {
        self.set_inputs(self.simd, triangle, first);
    }

    fn shade(&mut self, draw: &Draw) -> Result<(), EndlessLoop> {
        self.shade_batch(self.simd, draw)
    }
}
