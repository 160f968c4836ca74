//! Shades the quads of a tile and keeps what they may be.
//!
//! Most samples are *plain*: they have one fragment, which is sure to be drawn and has one path
//! through its shader. Those are settled here, a vector at a time. The rest are marked as *tangled*,
//! and `merge` works them out from the lists of fragments.

use proofmark_scene::Draw;

use super::color::{self, Boxes};
use super::fragments::{Fragments, NONE, Run};
use super::interpolate::interpolate;
use super::machine::Bounding;
use super::precision::Precision;
use super::{ColorBox, clear_color};
use crate::context::{Context, PerPipeline, Product};
use crate::geometry::*;
use crate::program::EndlessLoop;
use proofmark_simd::*;

pub struct Collector<'a, S: Simd> {
    simd: S,
    context: &'a Context<'a>,
    precision: Precision,
    machines: PerPipeline<Bounding<'a, S>>,
    batch: Batch<'a, 1>,
    /// For each quad of the batch, its triangle and its sure samples.
    owners: [Option<(TriangleRef<'a>, Quad)>; QUADS],
    clear: ColorBox,
    pub tile: Tile,
    /// The samples that earlier triangles may still affect.
    pub open: [Samples; BLOCKS],
    /// The sure samples of the triangle that is being added.
    pub sure: [Samples; BLOCKS],
    /// The samples that have a fragment.
    seen: [Samples; BLOCKS],
    pub tangled: [Samples; BLOCKS],
    /// For each sample index, the least and the greatest colour of the plain samples.
    pub colors: Vec<[TilePlane; 2]>,
    /// For each pixel, the draw and the blame of a plain sample.
    pub origins: Box<[TilePlane; 2]>,
    pub fragments: Fragments<'a>,
}

impl<'a, S: Simd> Collector<'a, S> {
    pub fn new(simd: S, context: &'a Context<'a>, precision: Precision) -> Self {
        Self {
            simd,
            context,
            precision,
            machines: PerPipeline::new(context),
            batch: Batch::new(),
            owners: [None; QUADS],
            clear: clear_color(context),
            tile: Tile::default(),
            open: [0; BLOCKS],
            sure: [0; BLOCKS],
            seen: [0; BLOCKS],
            tangled: [0; BLOCKS],
            colors: vec![[TilePlane::ZERO; 2]; context.samples.len()],
            origins: Box::new([TilePlane::ZERO; 2]),
            fragments: Fragments::new(),
        }
    }

    #[inline(always)]
    pub fn clear(&mut self, tile: Tile) {
        (self.tile, self.seen, self.tangled) = (tile, [0; BLOCKS], [0; BLOCKS]);
        self.open = tile.samples_in_image(self.simd, self.colors.len());
        for [low, high] in &mut self.colors {
            low.0.fill([i32::from_le_bytes(self.clear.low); LANES]);
            high.0.fill([i32::from_le_bytes(self.clear.high); LANES]);
        }
        self.origins[0].0.fill([NONE as i32; LANES]);
        self.origins[1].0.fill([0; LANES]);
        self.fragments.clear();
    }

    #[simd]
    #[inline(never)]
    fn shade_batch(&mut self, simd: S, draw: &Draw) -> Result<(), EndlessLoop> {
        let (format, pipeline) = (self.context.target.format, self.context.pipeline(draw));
        let (machine, runs, mut quads) =
            (&mut self.machines[draw], &mut self.fragments.runs, self.batch.quads[0]);
        if let Some(live) = machine.program.live() {
            machine.get(live).set_exact(truth(mask(simd, self.batch.first_lanes())));
        }
        let first = runs.len();
        machine.explore(lanes_with_any(Quad::samples(&quads)), |machine, lanes| {
            runs.push(outcome(simd, format, machine, lanes));
        })?;

        let (run, all_runs) = (&runs[first], first as u32..runs.len() as u32);
        let again = runs.get(first + 1).map_or(0, |run| run.colored | run.discarded);
        let (present, single) = (run.colored | again, run.colored & !run.discarded & !again);
        // Only `merge` follows depths.
        let single = if self.context.product == Product::Depth { 0 } else { single };
        let mut boxes =
            Boxes { low: run.color[0].simd_into(simd), high: run.color[1].simd_into(simd) };
        let blame = Ints::simd_from(simd, run.blame);
        let opaque = !runs[first..].iter().fold(0, |any, run| any | run.discarded);
        let paints_over = pipeline.depth.is_none() && pipeline.blend.is_none();
        let mut draws = [0; QUADS];
        for slot in 0..self.batch.count.min(QUADS) {
            let (triangle, sure) = self.owners[slot].expect("every quad of the batch has an owner");
            let quad = quads[slot].within(all_samples(present), slot).among(&self.open);
            let sure = Quad { samples: sure.samples & quad.samples, ..sure };
            if paints_over {
                sure.within(all_samples(opaque), slot).remove_from(&mut self.open);
            }
            let plain = sure.within(all_samples(single), slot).without(quad.among(&self.seen));
            quad.add_to(&mut self.seen);
            quad.without(plain).add_to(&mut self.tangled);
            if quad.samples != 0 {
                self.fragments.prepend(triangle, quad, slot, all_runs.clone());
            }
            (quads[slot], draws[slot]) = (plain, triangle.1.draw as i32);
        }

        if let Some(blend) = pipeline.blend {
            boxes = color::blended(simd, format, blend, boxes, Boxes::splat(simd, self.clear));
        }
        let (places, plain) = (Quad::places(&quads), Quad::samples(&quads));
        for (sample, [low, high]) in self.colors.iter_mut().enumerate() {
            scatter_quads(boxes.low, lanes_with(plain, sample), low.quads(), places);
            scatter_quads(boxes.high, lanes_with(plain, sample), high.quads(), places);
        }
        scatter_quads(
            per_quad(simd, draws),
            lanes_with_any(plain),
            self.origins[0].quads(),
            places,
        );
        scatter_quads(blame, lanes_with_any(plain), self.origins[1].quads(), places);
        Ok(())
    }

    #[simd]
    fn set_inputs(&mut self, simd: S, triangle: &Placed<'a>, first: usize) {
        let quads = &self.batch.quads[0];
        for slot in first..self.batch.count.min(QUADS) {
            self.owners[slot] =
                Some(((triangle.chunk, triangle.triangle), quads[slot].among(&self.sure)));
        }
        let points = Tile::quad_points(simd, quads, self.tile.first_point([SUBPIXELS / 2; 2]));
        interpolate(
            mask(simd, !0 << (4 * first)),
            points,
            self.context,
            triangle,
            &mut self.machines[triangle.draw],
        );
    }
}

/// What the paths that `lanes` have just finished give.
#[simd]
fn outcome<S: Simd>(
    simd: S,
    format: proofmark_scene::Format,
    machine: &Bounding<S>,
    lanes: u16,
) -> Run {
    let (program, lost) = (machine.program, machine.paths.lost);
    let (mut ranges, mut blame) = ([[floats(simd, 0.0); 2]; 4], ints(simd, 0));
    for channel in (0..4).rev() {
        let form = machine.get(program.outputs[channel]);
        ranges[channel] = machine.range(program.outputs[channel]);
        blame = form.span().is_loose().select(form.blame.get(), blame);
    }
    let Boxes { low, high } = color::stored(simd, format, &ranges);
    let mut run = Run {
        colored: lanes,
        discarded: 0,
        color: [low.into(), high.into()],
        depth: None,
        blame: lost.select(machine.paths.line, blame).into(),
    };
    if let Some(discarded) = program.discarded {
        let discarded = is_true(machine.get(discarded).center.get());
        (run.colored, run.discarded) =
            (lanes & lanes_of(lost | !discarded), lanes & lanes_of(lost | discarded));
    }
    if let Some(depth) = program.depth {
        let [near, far] = machine.range(depth);
        run.depth = Some(Box::new([clamp(near, 0.0, 1.0).into(), clamp(far, 0.0, 1.0).into()]));
    }
    run
}

impl<'a, S: Simd> Shader<'a, 1> for Collector<'a, S> {
    #[inline(always)]
    fn batch(&mut self) -> &mut Batch<'a, 1> {
        &mut self.batch
    }

    fn machine(&mut self, draw: &Draw) -> &mut impl DrawMachine {
        let Self { simd, context, precision, .. } = *self;
        self.machines
            .get(draw, || Bounding::new(simd, context, precision, &context.linked(draw).fragment))
    }

    #[inline(always)]
    fn interpolate(&mut self, triangle: &Placed<'a>, first: usize) {
        self.set_inputs(self.simd, triangle, first);
    }

    fn shade(&mut self, draw: &Draw) -> Result<(), EndlessLoop> {
        self.shade_batch(self.simd, draw)
    }
}
