//! Lists, for each sample of a tile, every fragment that may affect it, with what it may be shaded.
//!
//! Triangles are scanned from last to first, so a sample that one of them certainly paints over is
//! closed to those before it. With an ordinary depth test, a first scan finds the depth behind
//! which nothing can show.

use std::hash::{DefaultHasher, Hash, Hasher};

use proofmark_scene::{Compare, Draw};

use super::form::bits;
use super::interpolate::{depth, interpolate};
use super::machine::Bounding;
use super::precision::Precision;
use super::rim::Rim;
use crate::context::{Context, PerPipeline};
use crate::geometry::*;
use crate::math::clamp;
use crate::program::{EndlessLoop, Input};
use crate::simd::{LANES, each, is_true, vectorized};

/// Ends a list, or stands for no entry.
pub const NONE: u32 = u32::MAX;

/// A triangle at one sample.
pub struct Fragment {
    /// The next fragment of the sample, in drawing order.
    pub next: u32,
    /// Its position in [`Lists::first_outcomes`], which the samples of a pixel share.
    pub invocation: u32,
    pub draw: u32,
    /// Its position in [`Lists::rims`], if the triangle may miss the sample.
    pub rim: u32,
    pub depth: [f32; 2],
    /// Whether a driver may drop it whatever its shader does.
    pub optional: bool,
}

/// The end of one path through a fragment shader.
pub struct Outcome {
    pub next: u32,
    /// The least and greatest linear RGBA; `None` if it is discarded.
    pub color: Option<[[f32; 4]; 2]>,
    pub depth: Option<[f32; 2]>,
    /// The line at which the colour lost its precision, or 0.
    pub blame: u32,
}

/// The fragments of one tile.
#[derive(Default)]
pub struct Lists {
    /// For each sample index, block and lane, its first fragment.
    pub heads: Vec<[[u32; BLOCK]; BLOCKS]>,
    pub fragments: Vec<Fragment>,
    pub rims: Vec<Rim>,
    pub first_outcomes: Vec<u32>,
    pub outcomes: Vec<Outcome>,
}

/// Makes the lists of one tile after another.
pub struct Collector<'a> {
    machines: PerPipeline<Bounding<'a>>,
    precision: Precision,
    scanner: Scanner<'a>,
}

struct Scanner<'a> {
    context: &'a Context<'a>,
    lists: Lists,
    /// For each sample index, the lanes of each block that are still open.
    open: Vec<[u16; BLOCKS]>,
    /// For each sample, the depth behind which fragments cannot matter.
    horizon: Vec<[[f32; BLOCK]; BLOCKS]>,
    quads: Quads,
    /// The lanes of the batch that have a fragment, and each one's invocation.
    wanted: u64,
    invocations: [u32; LANES],
    /// For each sample index, the lanes that close their sample unless they may be discarded.
    closing: [u64; 4],
}

/// Whether a fragment behind a certain, opaque one has no effect, in whatever order they come.
pub fn nearest_wins(context: &Context) -> bool {
    context.pass.draws.iter().map(|draw| context.pipeline(draw)).all(|pipeline| {
        pipeline.depth.is_some_and(|state| {
            matches!(state.compare, Compare::Less | Compare::LessEqual)
                && !(state.write && pipeline.blend.is_some())
        })
    })
}

impl<'a> Collector<'a> {
    pub fn new(context: &'a Context<'a>, precision: Precision) -> Self {
        let samples = context.samples.len();
        let scanner = Scanner {
            context,
            lists: Lists { heads: vec![[[NONE; BLOCK]; BLOCKS]; samples], ..Lists::default() },
            open: vec![[0; BLOCKS]; samples],
            horizon: vec![[[0.0; BLOCK]; BLOCKS]; samples],
            quads: Quads::default(),
            wanted: 0,
            invocations: [NONE; LANES],
            closing: [0; 4],
        };
        Self { machines: PerPipeline::new(context), precision, scanner }
    }

    pub fn collect(
        &mut self,
        geometry: &Geometry,
        tile: &Tile,
        nearest_wins: bool,
    ) -> Result<&Lists, EndlessLoop> {
        let Self { machines, precision, scanner } = self;
        let context = scanner.context;
        scanner.clear(tile);
        for triangle in geometry.within(tile).filter(|_| nearest_wins) {
            vectorized!(context.simd, scanner.occlude(tile, triangle));
        }
        let new = |draw: &Draw| Bounding::new(context, *precision, &context.linked(draw).fragment);
        let mut current: Option<&Draw> = None;
        for (scanned, next) in geometry.within(tile).rev().enumerate() {
            let draw = &context.pass.draws[next.1.draw as usize];
            if let Some(last) = current.replace(draw).filter(|&last| !std::ptr::eq(last, draw)) {
                let machine = machines.get(last, || new(last));
                if last.pipeline != draw.pipeline || !machine.bindings.suit(machine.program, draw) {
                    scanner.flush(machine)?;
                }
            }
            let machine = machines.get(draw, || new(draw));
            if scanner.quads.count == 0 {
                machine.bind(draw)?;
            }
            vectorized!(context.simd, scanner.scan(machine, tile, next))?;
            if scanned.is_multiple_of(64) && scanner.open.iter().all(|open| *open == [0; BLOCKS]) {
                break;
            }
        }
        if let Some(last) = current {
            scanner.flush(machines.get(last, || new(last)))?;
        }
        Ok(&scanner.lists)
    }
}

impl<'a> Scanner<'a> {
    fn clear(&mut self, tile: &Tile) {
        let Lists { heads, fragments, rims, first_outcomes, outcomes } = &mut self.lists;
        heads.as_flattened_mut().fill([NONE; BLOCK]);
        fragments.clear();
        rims.clear();
        first_outcomes.clear();
        outcomes.clear();
        self.open.fill(tile.lanes_in_image());
        self.horizon.as_flattened_mut().fill([f32::INFINITY; BLOCK]);
    }

    /// Brings the horizon forward to a triangle that hides what is behind it.
    #[inline(always)]
    fn occlude(&mut self, tile: &Tile, (chunk, triangle): (&Chunk, &Triangle)) {
        let context = self.context;
        let draw = &context.pass.draws[triangle.draw as usize];
        let (program, setup) =
            (&context.linked(draw).fragment, Setup::new(chunk.corners(triangle)));
        let writes = context.pipeline(draw).depth.is_some_and(|state| state.write);
        let hides = writes && program.discarded.is_none() && program.depth.is_none();
        let Some(pixels) = setup.pixels(context).filter(|_| hides) else { return };
        let (plane, slack) = depth(&setup, chunk.corners(triangle));
        for (horizon, &offset) in self.horizon.iter_mut().zip(&context.samples) {
            let certain = Coverage::new(&setup, tile, offset, |edge| edge.margin(setup.slack) + 1);
            for block in tile.blocks(pixels) {
                let (mask, old) = (u32::from(certain.block(block)), horizon[block]);
                horizon[block] = each!(|lane| {
                    let [x, y] = tile.point(block, lane, offset);
                    let (near, far) = (plane.at(x, y) - slack, plane.at(x, y) + slack);
                    if (mask >> lane & 1 != 0) & (near >= 0.0) & (far <= 1.0) & (far < old[lane]) {
                        far
                    } else {
                        old[lane]
                    }
                });
            }
        }
    }

    #[inline(always)]
    fn scan(
        &mut self,
        machine: &mut Bounding<'a>,
        tile: &Tile,
        (chunk, triangle): (&Chunk, &Triangle),
    ) -> Result<(), EndlessLoop> {
        let context = self.context;
        let draw = &context.pass.draws[triangle.draw as usize];
        let (pipeline, corners) = (context.pipeline(draw), chunk.corners(triangle));
        let setup = Setup::new(corners);
        let Some(pixels) = setup.pixels(context) else { return Ok(()) };
        let (plane, depth_slack) = depth(&setup, corners);
        let samples = context.samples.len();
        let (mut possible, mut certain) = ([Coverage::default(); 4], [Coverage::default(); 4]);
        for (sample, &offset) in context.samples.iter().enumerate() {
            possible[sample] =
                Coverage::new(&setup, tile, offset, |edge| -edge.margin(setup.slack));
            certain[sample] =
                Coverage::new(&setup, tile, offset, |edge| edge.margin(setup.slack) + 1);
        }
        // Two draws place a vertex alike only if they run the same code on it.
        let identity = |corner: &Vertex| {
            let mut hasher = DefaultHasher::new();
            let position: &[u32] = bytemuck::cast_slice(&chunk.row(corner.row)[..4]);
            // A zero is the same position whatever its sign.
            position
                .iter()
                .for_each(|&bits| (if bits << 1 == 0 { 0 } else { bits }).hash(&mut hasher));
            (pipeline.shader, &pipeline.vertex_entry).hash(&mut hasher);
            hasher.finish()
        };
        let paints_over = pipeline.depth.is_none() && pipeline.blend.is_none();
        let mut first = self.quads.count;
        for block in tile.blocks(pixels) {
            let (mut masks, mut depths) = ([0; 4], [[0.0; BLOCK]; 4]);
            for sample in 0..samples {
                masks[sample] = self.open[sample][block] & possible[sample].block(block);
                if masks[sample] == 0 {
                    continue;
                }
                depths[sample] = each!(|lane| {
                    let [x, y] = tile.point(block, lane, context.samples[sample]);
                    plane.at(x, y)
                });
                masks[sample] &= tile.lanes_within(block, pixels);
                if machine.program.depth.is_none() {
                    let horizon = &self.horizon[sample][block];
                    masks[sample] &= Tile::mask::<BLOCK>(each!(|lane| depths[sample][lane]
                        - depth_slack
                        <= horizon[lane]));
                }
            }
            let any = masks.iter().fold(0, |any, mask| any | mask);
            if any == 0 {
                continue;
            }
            let inside: [u16; 4] =
                each!(|sample| if sample < samples { certain[sample].block(block) } else { 0 });
            for quad in (0..4).filter(|quad| any >> (4 * quad) & 15 != 0) {
                if self.quads.is_full() {
                    interpolate(context, (chunk, triangle), &setup, &self.quads, first, machine);
                    self.flush(machine)?;
                    first = 0;
                }
                let slot = self.quads.push(tile, block, quad);
                for lane in bits((any & 15 << (4 * quad)).into()) {
                    let (in_batch, lists) = (4 * slot + lane % 4, &mut self.lists);
                    let invocation = lists.first_outcomes.len() as u32;
                    lists.first_outcomes.push(NONE);
                    self.invocations[in_batch] = invocation;
                    self.wanted |= 1 << in_batch;
                    for sample in (0..samples).filter(|&sample| masks[sample] >> lane & 1 != 0) {
                        let (near, far) = (
                            depths[sample][lane] - depth_slack,
                            depths[sample][lane] + depth_slack,
                        );
                        let (optional, mut rim) = (near < 0.0 || far > 1.0, NONE);
                        if inside[sample] >> lane & 1 == 0 && !setup.is_sliver() {
                            let point = [0, 1].map(|a| {
                                tile.pixel(block, lane)[a] * SUBPIXELS + context.samples[sample][a]
                            });
                            rim = lists.rims.len() as u32;
                            lists.rims.push(Rim::new(&setup, point, corners.map(identity)));
                        }
                        self.closing[sample] |=
                            u64::from(paints_over && !optional && rim == NONE) << in_batch;
                        let next = std::mem::replace(
                            &mut lists.heads[sample][block][lane],
                            lists.fragments.len() as u32,
                        );
                        let depth = [clamp(near, 0.0, 1.0), clamp(far, 0.0, 1.0)];
                        lists.fragments.push(Fragment {
                            next,
                            invocation,
                            draw: triangle.draw,
                            rim,
                            depth,
                            optional,
                        });
                    }
                }
            }
        }
        if self.quads.count > first {
            interpolate(context, (chunk, triangle), &setup, &self.quads, first, machine);
        }
        Ok(())
    }

    #[inline(never)]
    fn flush(&mut self, machine: &mut Bounding<'a>) -> Result<(), EndlessLoop> {
        if self.quads.count == 0 {
            return Ok(());
        }
        let program = machine.program;
        if let Some(&(Input::Live, register)) = program.inputs.first() {
            machine.set(register, &self.quads.live());
        }
        let (lists, mut discarded) = (&mut self.lists, 0u64);
        machine.explore(std::mem::take(&mut self.wanted), |machine, lane| {
            let mut add = |color, depth, blame| {
                let first = &mut lists.first_outcomes[self.invocations[lane] as usize];
                let next = std::mem::replace(first, lists.outcomes.len() as u32);
                lists.outcomes.push(Outcome { next, color, depth, blame });
            };
            let lost = is_true(machine.paths.lost[lane]);
            if program
                .discarded
                .is_some_and(|register| lost || is_true(machine.get(register).center[lane]))
            {
                discarded |= 1 << lane;
                add(None, None, 0);
                if !lost {
                    return;
                }
            }
            let (mut color, mut blame) =
                ([[0.0; 4]; 2], if lost { machine.paths.line[lane] } else { 0 });
            for (channel, &output) in program.outputs.iter().enumerate().take(4) {
                [color[0][channel], color[1][channel]] = machine.range(output, lane);
                if blame == 0 && machine.get(output).is_loose(lane) {
                    blame = machine.get(output).blame[lane];
                }
            }
            add(
                Some(color),
                program.depth.map(|depth| machine.range(depth, lane).map(|z| clamp(z, 0.0, 1.0))),
                blame,
            );
        })?;
        for (open, closing) in self.open.iter_mut().zip(std::mem::take(&mut self.closing)) {
            for (slot, &place) in self.quads.places[..self.quads.count].iter().enumerate() {
                open[place as usize / 4] &=
                    !((((closing & !discarded) >> (4 * slot) & 15) as u16) << (place % 4 * 4));
            }
        }
        self.quads.count = 0;
        Ok(())
    }
}
