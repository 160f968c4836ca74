//! Draws one tile: scans triangles, batches their quads, shades them and stores the colours.
//!
//! A pass with neither depth nor blending is drawn from its last triangle to its first, and a
//! sample is closed once it has a colour, so that hidden fragments are never shaded.

use std::cmp::Ordering;

use proofmark_scene::{DepthState, Draw};

use super::machine::Nominal;
use super::{color, interpolate::interpolate};
use crate::blend::passes;
use crate::context::{Context, PerPipeline};
use crate::geometry::*;
use crate::math::clamp;
use crate::program::{EndlessLoop, Input};
use crate::simd::{LANES, Lanes, QUADS, each, is_true, vectorized};

/// One sample of every pixel of a tile.
struct Layer {
    color: Vec<[u32; BLOCK]>,
    depth: Vec<[f32; BLOCK]>,
    /// The lanes of each block that may still be drawn.
    open: [u16; BLOCKS],
    /// For each quad of the batch, its covered lanes and their depths.
    covered: [u8; QUADS],
    batch_depth: Lanes,
}

/// Draws tiles of one pass, one after another.
pub struct Painter<'a> {
    machines: PerPipeline<Nominal<'a>>,
    canvas: Canvas<'a>,
}

struct Canvas<'a> {
    context: &'a Context<'a>,
    layers: Vec<Layer>,
    backwards: bool,
    quads: Quads,
    /// When blending, the lanes of each quad of the tile that the batch already holds.
    pending: [u8; 4 * BLOCKS],
}

impl<'a> Painter<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let layer = |_| Layer {
            color: vec![[0; BLOCK]; BLOCKS],
            depth: vec![[0.0; BLOCK]; BLOCKS],
            open: [0; BLOCKS],
            covered: [0; QUADS],
            batch_depth: Lanes::default(),
        };
        let blends = context.resources.pipelines.iter().any(|pipeline| pipeline.blend.is_some());
        let canvas = Canvas {
            context,
            layers: context.samples.iter().map(layer).collect(),
            backwards: context.pass.clear_depth.is_none() && !blends,
            quads: Quads::default(),
            pending: [0; 4 * BLOCKS],
        };
        Self { machines: PerPipeline::new(context), canvas }
    }

    pub fn paint(
        &mut self,
        geometry: &Geometry,
        tile: &Tile,
        rows: &mut [&mut [[u8; 4]]],
    ) -> Result<(), EndlessLoop> {
        let Self { machines, canvas } = self;
        let context = canvas.context;
        let clear = color::encode(
            context.target.format,
            context.pass.clear_color.each_ref().map(std::array::from_ref),
        )[0];
        let mut triangles = geometry.within(tile).peekable();
        if triangles.peek().is_none() {
            rows.iter_mut().for_each(|row| row.fill(clear.to_le_bytes()));
            return Ok(());
        }
        canvas.clear(tile, clear);
        let new = |draw: &Draw| Nominal::new(context, &context.linked(draw).fragment);
        let mut current: Option<&Draw> = None;
        let mut scanned = 0usize;
        while let Some(next) =
            if canvas.backwards { triangles.next_back() } else { triangles.next() }
        {
            let draw = &context.pass.draws[next.1.draw as usize];
            if let Some(last) = current.replace(draw).filter(|&last| !std::ptr::eq(last, draw)) {
                let machine = machines.get(last, || new(last));
                if last.pipeline != draw.pipeline || !machine.bindings.suit(machine.program, draw) {
                    canvas.flush(machine, last)?;
                }
            }
            let machine = machines.get(draw, || new(draw));
            if canvas.quads.count == 0 {
                machine.bind(draw)?;
            }
            match context.samples.len() {
                1 => vectorized!(context.simd, canvas.scan::<1>(machine, tile, next))?,
                _ => vectorized!(context.simd, canvas.scan::<4>(machine, tile, next))?,
            }
            scanned += 1;
            if scanned.is_multiple_of(64)
                && canvas.layers.iter().all(|layer| layer.open == [0; BLOCKS])
            {
                break;
            }
        }
        if let Some(last) = current {
            canvas.flush(machines.get(last, || new(last)), last)?;
        }
        vectorized!(context.simd, canvas.store(rows));
        Ok(())
    }
}

/// Tests `depths` against `stored` in the lanes `mask`, and returns the lanes that pass.
#[inline(always)]
fn test_depth<const N: usize>(
    state: DepthState,
    mask: u16,
    depths: [f32; N],
    stored: &mut [f32; N],
) -> u16 {
    let [less, equal, greater] =
        [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|o| passes(state.compare, o));
    let old = *stored;
    let passed: [bool; N] = each!(|lane| {
        let (new, old) = (depths[lane], old[lane]);
        (u32::from(mask) >> lane & 1 != 0)
            & ((less & (new < old)) | (equal & (new == old)) | (greater & (new > old)))
    });
    if state.write {
        *stored = each!(|lane| if passed[lane] { depths[lane] } else { old[lane] });
    }
    Tile::mask(passed)
}

impl<'a> Canvas<'a> {
    fn clear(&mut self, tile: &Tile, color: u32) {
        for layer in &mut self.layers {
            layer.color.fill([color; BLOCK]);
            if let Some(depth) = self.context.pass.clear_depth {
                layer.depth.fill([depth; BLOCK]);
            }
            layer.open = tile.lanes_in_image();
        }
    }

    #[inline(always)]
    fn scan<const SAMPLES: usize>(
        &mut self,
        machine: &mut Nominal<'a>,
        tile: &Tile,
        (chunk, triangle): (&Chunk, &Triangle),
    ) -> Result<(), EndlessLoop> {
        let context = self.context;
        let draw = &context.pass.draws[triangle.draw as usize];
        let (pipeline, corners) = (context.pipeline(draw), chunk.corners(triangle));
        let setup = Setup::new(corners);
        let Some(pixels) = setup.pixels(context) else { return Ok(()) };
        let coverage: [Coverage; SAMPLES] =
            each!(|s| Coverage::new(&setup, tile, context.samples[s], |e| e.threshold()));
        let depth = setup.plane([corners[0].depth, corners[1].depth, corners[2].depth]);
        let early = machine.program.discarded.is_none() && machine.program.depth.is_none();
        let mut first = self.quads.count;
        for block in tile.blocks(pixels) {
            let (mut masks, mut depths) = ([0; SAMPLES], [[0.0; BLOCK]; SAMPLES]);
            for (sample, layer) in self.layers[..SAMPLES].iter_mut().enumerate() {
                let mut mask = layer.open[block] & coverage[sample].block(block);
                if let Some(state) = pipeline.depth.filter(|_| mask != 0) {
                    depths[sample] = each!(|lane| {
                        let [x, y] = tile.point(block, lane, context.samples[sample]);
                        clamp(depth.at(x, y), 0.0, 1.0)
                    });
                    if early {
                        mask = test_depth(state, mask, depths[sample], &mut layer.depth[block]);
                    }
                }
                if early && self.backwards {
                    layer.open[block] &= !mask;
                }
                masks[sample] = mask;
            }
            let mut any = masks.iter().fold(0, |any, mask| any | mask);
            while any != 0 {
                let quad = any.trailing_zeros() as usize / 4;
                let lanes = (any >> (4 * quad) & 15) as u8;
                any &= !(15 << (4 * quad));
                // A batch blends all its quads at once, so it may hold each pixel only once.
                let clash = pipeline.blend.is_some() && self.pending[4 * block + quad] & lanes != 0;
                if clash || self.quads.is_full() {
                    interpolate(
                        context,
                        (chunk, triangle),
                        &setup,
                        &self.quads,
                        first,
                        &mut machine.registers,
                    );
                    self.flush(machine, draw)?;
                    first = 0;
                }
                let slot = self.quads.push(tile, block, quad);
                self.pending[4 * block + quad] |= lanes;
                for (sample, layer) in self.layers[..SAMPLES].iter_mut().enumerate() {
                    layer.covered[slot] = (masks[sample] >> (4 * quad) & 15) as u8;
                    if !early {
                        layer.batch_depth.as_chunks_mut::<4>().0[slot] =
                            depths[sample].as_chunks().0[quad];
                    }
                }
            }
        }
        if self.quads.count > first {
            interpolate(
                context,
                (chunk, triangle),
                &setup,
                &self.quads,
                first,
                &mut machine.registers,
            );
        }
        Ok(())
    }

    #[inline(never)]
    fn flush(&mut self, machine: &mut Nominal<'a>, draw: &Draw) -> Result<(), EndlessLoop> {
        if self.quads.count == 0 {
            return Ok(());
        }
        if let Some(&(Input::Live, register)) = machine.program.inputs.first() {
            machine.set(register, &self.quads.live());
        }
        machine.run(&machine.program.body)?;
        vectorized!(self.context.simd, self.merge(machine, draw));
        self.quads.count = 0;
        Ok(())
    }

    /// Stores the batch's fragments.
    #[inline(always)]
    fn merge(&mut self, machine: &Nominal, draw: &Draw) {
        let (pipeline, program, format) =
            (self.context.pipeline(draw), machine.program, self.context.target.format);
        let output = |channel: usize| &machine.get(program.outputs[channel]).0;
        let colors = [output(0), output(1), output(2), output(3)];
        let places = &self.quads.places[..self.quads.count];
        let late = program.discarded.is_some() || program.depth.is_some();
        let mut kept = [!0u16; LANES / BLOCK];
        if let Some(discarded) = program.discarded {
            let parts = machine.get(discarded).as_chunks::<BLOCK>().0;
            kept = each!(|part| Tile::mask::<BLOCK>(each!(|lane| !is_true(parts[part][lane]))));
        }
        let mut packed =
            if pipeline.blend.is_none() { color::encode(format, colors) } else { [0; LANES] };
        for layer in &mut self.layers {
            let stored = layer.color.as_flattened_mut().as_chunks_mut::<4>().0;
            if let Some(blend) = pipeline.blend {
                for (under, &place) in packed.as_chunks_mut().0.iter_mut().zip(places) {
                    *under = stored[place as usize];
                }
                packed = color::blend(format, blend, colors, &packed);
            }
            for (slot, &place) in places.iter().enumerate() {
                let (place, mut mask) = (place as usize, u16::from(layer.covered[slot]));
                if late {
                    mask &= kept[slot / 4] >> (slot % 4 * 4);
                    if self.backwards {
                        mask &= layer.open[place / 4] >> (place % 4 * 4);
                        layer.open[place / 4] &= !(mask << (place % 4 * 4));
                    } else if let Some(state) = pipeline.depth {
                        let depths =
                            program.depth.map_or(&layer.batch_depth, |depth| machine.get(depth));
                        let depths = each!(|lane| clamp(depths[4 * slot + lane], 0.0, 1.0));
                        let under =
                            &mut layer.depth.as_flattened_mut().as_chunks_mut::<4>().0[place];
                        mask = test_depth(state, mask, depths, under);
                    }
                }
                let (new, old) = (packed.as_chunks::<4>().0[slot], stored[place]);
                let take = QUAD_MASKS[mask as usize & 15];
                stored[place] = each!(|lane| (new[lane] & take[lane]) | (old[lane] & !take[lane]));
                self.pending[place] = 0;
            }
        }
    }

    /// Resolves the samples and copies the tile into the image.
    #[inline(always)]
    fn store(&mut self, rows: &mut [&mut [[u8; 4]]]) {
        if let [a, b, c, d] = &mut self.layers[..] {
            for block in 0..BLOCKS {
                let samples = [&a.color[block], &b.color[block], &c.color[block], &d.color[block]];
                a.color[block] = color::resolve(self.context.target.format, samples);
            }
        }
        for (y, row) in rows.iter_mut().enumerate() {
            let (first, lane) = Tile::locate(0, y);
            let mut line = [[[0; 4]; 4]; TILE as usize / 4];
            for (four, block) in line.iter_mut().zip(&self.layers[0].color[first..]) {
                *four = each!(|x| block[(lane & 10) + [0, 1, 4, 5][x]].to_le_bytes());
            }
            row.copy_from_slice(&line.as_flattened()[..row.len()]);
        }
    }
}

/// For each set of a quad's lanes, all bits set in those lanes.
static QUAD_MASKS: [[u32; 4]; 16] = {
    let (mut masks, mut index) = ([[0; 4]; 16], 0);
    while index < 64 {
        masks[index / 4][index % 4] = 0u32.wrapping_sub(((index / 4) >> (index % 4)) as u32 & 1);
        index += 1;
    }
    masks
};
