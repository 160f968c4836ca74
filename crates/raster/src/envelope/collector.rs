//! Shades the wanted pixels of a tile, and keeps their fragments.
//!
//! Those pixels are usually scattered, so a vector is filled with single pixels from any number of
//! triangles. Only a shader that takes derivatives needs their whole quads.

use proofmark_scene::Draw;

use super::color::{self, Boxes};
use super::fragments::{Entry, Fragments, PathResult};
use super::interpolate::interpolate;
use super::machine::Bounding;
use super::{Bounder, Explore};
use crate::context::PerPipeline;
use crate::geometry::*;
use crate::program::EndlessLoop;
use proofmark_simd::*;

/// A lane that waits to be shaded. One that only helps with derivatives has no samples.
#[derive(Clone, Copy)]
struct Waiting<'a> {
    place: usize,
    triangle: TriangleRef<'a>,
    samples: Samples,
    sure: Samples,
}

pub struct Collector<'a, S: Simd> {
    simd: S,
    bounder: &'a Bounder<'a>,
    explore: Explore,
    machines: PerPipeline<Bounding<'a, S>>,
    /// The next vector's lanes, their pixels' centres, and the draw of the last.
    waiting: Vec<Waiting<'a>>,
    points: [[f32; LANES]; 2],
    draw: Option<&'a Draw>,
    pub tile: Tile,
    /// The wanted samples that earlier triangles may still affect.
    pub open: [Samples; BLOCKS],
    /// The sure samples of the triangle that is being added.
    pub sure: [Samples; BLOCKS],
    pub fragments: Fragments<'a>,
    /// The instructions carried out in this tile.
    pub operations: u64,
}

impl<'a, S: Simd> Collector<'a, S> {
    pub fn new(simd: S, bounder: &'a Bounder<'a>, explore: Explore) -> Self {
        Self {
            simd,
            bounder,
            explore,
            machines: PerPipeline::new(bounder.context),
            waiting: Vec::with_capacity(LANES),
            points: [[0.0; LANES]; 2],
            draw: None,
            tile: Tile::default(),
            open: [0; BLOCKS],
            sure: [0; BLOCKS],
            fragments: Fragments::new(),
            operations: 0,
        }
    }

    /// Starts on the lanes `wanted` of each block of a tile.
    #[inline(always)]
    pub fn clear(&mut self, tile: Tile, wanted: &[u16; BLOCKS]) {
        let each_lane = if self.bounder.context.samples.len() == 1 { 1 } else { all_samples(1) };
        (self.tile, self.operations) = (tile, 0);
        self.open = wanted.map(|lanes| Samples::from(lanes) * each_lane);
        self.fragments.clear();
    }

    /// Adds the samples of one triangle, shading each vector that fills.
    pub fn add(&mut self, triangle: &Placed<'a>, blocks: &[Block]) -> Result<(), EndlessLoop> {
        if blocks.is_empty() {
            return Ok(());
        }
        let (simd, bounder, draw) = (self.simd, self.bounder, triangle.draw);
        let make =
            || Bounding::new(simd, bounder.shading(draw), &bounder.context.linked(draw).fragment);
        let machine = self.machines.get(draw, make);
        let (bindings_match, needs_quads) = (machine.bindings_match(draw), machine.has_derivatives);
        if !bindings_match || self.draw.is_some_and(|last| last.pipeline != draw.pipeline) {
            self.flush()?;
        }
        if !bindings_match {
            self.machines[draw].bind(draw)?;
        }
        self.draw = Some(draw);

        let (mut first, centre) = (self.waiting.len(), self.tile.first_point([SUBPIXELS / 2; 2]));
        for &Block { index, samples } in blocks {
            let mut lanes = lanes_with_any(samples);
            if needs_quads {
                lanes = ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & 0x1111) * 15;
            }
            for lane in bits(lanes.into()) {
                let [samples, sure] =
                    [samples, self.sure[index]].map(|set| set >> lane & all_samples(1));
                for (axis, offset) in Tile::offset(index, lane).into_iter().enumerate() {
                    self.points[axis][self.waiting.len()] = centre[axis] + offset as f32;
                }
                let (place, owner) = (LANES * index + lane, (triangle.chunk, triangle.triangle));
                self.waiting.push(Waiting { place, triangle: owner, samples, sure });
                if self.waiting.len() == LANES {
                    self.set_inputs(simd, triangle, std::mem::take(&mut first));
                    self.flush()?;
                }
            }
        }
        if self.waiting.len() > first {
            self.set_inputs(simd, triangle, first);
        }
        Ok(())
    }

    /// Sets the inputs of the lanes from `first` on. Those past the last that waits copy it, so that
    /// no bounds depend on what a thread did before.
    #[simd]
    fn set_inputs(&mut self, simd: S, triangle: &Placed<'a>, first: usize) {
        let last = self.waiting.len() - 1;
        for points in &mut self.points {
            let point = points[last];
            points[last..].fill(point);
        }
        let points = [self.points[0].simd_into(simd), self.points[1].simd_into(simd)];
        interpolate(mask(simd, !0 << first), points, triangle, &mut self.machines[triangle.draw]);
    }

    /// Shades whatever waits.
    pub fn flush(&mut self) -> Result<(), EndlessLoop> {
        match self.draw.filter(|_| !self.waiting.is_empty()) {
            Some(draw) => self.shade(self.simd, draw),
            None => Ok(()),
        }
    }

    #[simd]
    #[inline(never)]
    fn shade(&mut self, simd: S, draw: &Draw) -> Result<(), EndlessLoop> {
        let (bounder, machine) = (self.bounder, &mut self.machines[draw]);
        let (pipeline, runs) = (bounder.context.pipeline(draw), self.fragments.all_runs());
        if let Some(live) = machine.program.live() {
            machine.get(live).set_exact(truth(mask(simd, !0 >> (LANES - self.waiting.len()))));
        }
        let has_samples = |(lane, one): (usize, &Waiting)| u16::from(one.samples != 0) << lane;
        let (wanted, first) = (self.waiting.iter().enumerate().map(has_samples).sum(), runs.len());
        self.operations += machine.explore(wanted, self.explore, |machine, lanes| {
            runs.push(outcome(simd, bounder, draw, machine, lanes));
        })?;

        let may_discard = runs[first..].iter().fold(0, |any, run| any | run.discarded);
        let opaque = match (pipeline.depth, pipeline.blend) {
            (None, None) => !may_discard,
            _ => 0,
        };
        let (runs, count) = (first as u32..runs.len() as u32, bounder.context.samples.len());
        for (lane, Waiting { place, triangle, samples, sure }) in self.waiting.drain(..).enumerate()
        {
            let open = &mut self.open[place / LANES];
            let samples = samples & *open >> (place % LANES);
            if opaque >> lane & 1 != 0 {
                *open &= !((sure & samples) << (place % LANES));
            }
            if samples != 0 {
                let is_sure = (sure & samples).count_ones() as usize == count;
                let samples = (0..count).map(|at| (lanes_with(samples, at) as u8) << at).sum();
                let entry = Entry { triangle, samples, is_sure, lane, runs: runs.clone() };
                self.fragments.prepend(place, entry);
            }
        }
        Ok(())
    }
}

/// What the paths that `lanes` have just finished give.
#[simd]
fn outcome<S: Simd>(
    simd: S,
    bounder: &Bounder,
    draw: &Draw,
    machine: &Bounding<S>,
    lanes: u16,
) -> PathResult {
    let (program, paths, format) = (machine.program, &machine.paths, bounder.context.target.format);
    let (mut ranges, mut loss) = ([[floats(simd, 0.0); 2]; 4], paths.loss);
    for channel in (0..4).rev() {
        let form = machine.get(program.outputs[channel]);
        ranges[channel] = machine.range(program.outputs[channel]);
        let [low, high] = ranges[channel];
        // What lies beyond the target's range cannot show.
        let shows = low.simd_lt(1.0) & high.simd_gt(0.0) & !paths.lost;
        loss = (form.span().is_loose() & shows).select(form.blame.get(), loss);
    }
    let boxes = color::stored(simd, format, &ranges);
    let on_clear = match bounder.context.pipeline(draw).blend {
        Some(blend) => {
            color::blended(simd, format, blend, boxes, Boxes::splat(simd, bounder.clear))
        }
        None => boxes,
    };
    let mut run = PathResult {
        colored: lanes,
        discarded: 0,
        unfinished: lanes & lanes_of(paths.unfinished()),
        color: [boxes.low.into(), boxes.high.into()],
        on_clear: [on_clear.low.into(), on_clear.high.into()],
        depth: None,
        loss: loss.into(),
        decision: paths.loss.simd_eq(0).select(paths.decision, ints(simd, 0)).into(),
    };
    if let Some(discarded) = program.discarded {
        let (discarded, lost) = (is_true(machine.get(discarded).center.get()), paths.lost);
        (run.colored, run.discarded) =
            (lanes & lanes_of(lost | !discarded), lanes & lanes_of(lost | discarded));
        // The colour of a discarded fragment is nobody's concern.
        run.loss = discarded.select(paths.loss, loss).into();
    }
    if let Some(depth) = program.depth {
        let ([near, far], form) = (machine.range(depth), machine.get(depth));
        let is_loose = form.span().is_loose() & !paths.lost;
        run.loss = is_loose.select(form.blame.get(), run.loss.simd_into(simd)).into();
        run.depth = Some(Box::new([clamp(near, 0.0, 1.0).into(), clamp(far, 0.0, 1.0).into()]));
    }
    run
}
