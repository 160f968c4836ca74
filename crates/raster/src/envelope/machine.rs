//! Runs a program on one vector of values with error bounds.

use std::sync::atomic::{AtomicU32, Ordering};

use proofmark_scene::Draw;

use super::blame::{Blame, Reason};
use super::derivative::{self, Jitter};
use super::form::{Form, POSITION_SYMBOLS, SYMBOLS};
use super::operate::operate;
use super::paths::{Explore, Paths};
use super::precision::Precision;
use super::sampler::{self, Lookup, Stop};
use super::span::LOOSE;
use crate::context::{Bindings, Context};
use crate::geometry::{DrawMachine, VertexMachine};
use crate::program::{Action, EndlessLoop, Instruction, Machine, Program, Reg, UNUSED};
use proofmark_simd::*;

/// What the two machines of one pipeline share.
#[derive(Clone, Copy)]
pub struct Shading<'a> {
    pub context: &'a Context<'a>,
    pub precision: Precision,
    /// For each output of the vertex program, the [`Blame`] of a vertex in which it is loose.
    pub vertex_blames: &'a [AtomicU32],
}

impl Shading<'_> {
    pub fn vertex_blame(&self, output: usize) -> Blame {
        Blame(self.vertex_blames[output].load(Ordering::Relaxed))
    }
}

pub struct Bounding<'a, S: Simd> {
    pub simd: S,
    pub shading: Shading<'a>,
    pub program: &'a Program,
    pub has_derivatives: bool,
    registers: Vec<Form<S>>,
    pub bindings: Bindings<'a>,
    pub jitter: Jitter<S>,
    pub paths: Paths<S>,
    symbols_made: usize,
    stops: Vec<Stop<S>>,
    /// The instructions carried out since [`Bounding::explore`] began.
    operations: u64,
}

impl<'a, S: Simd> Bounding<'a, S> {
    pub fn new(simd: S, shading: Shading<'a>, program: &'a Program) -> Self {
        let mut registers = vec![Form::new(simd, 0.0); program.registers];
        for &(register, value) in &program.constants {
            registers[register as usize] = Form::new(simd, value);
        }
        let zero = floats(simd, 0.0);
        Self {
            simd,
            shading,
            program,
            has_derivatives: program.has_derivatives(),
            registers,
            bindings: Bindings::default(),
            jitter: Jitter { pixels: zero, shear: [zero; 2] },
            paths: Paths::new(simd),
            symbols_made: 0,
            stops: Vec::new(),
            operations: 0,
        }
    }

    #[inline(always)]
    pub fn get(&self, register: Reg) -> &Form<S> {
        &self.registers[register as usize]
    }

    /// The least and greatest value of a register at the end of this path.
    #[inline(always)]
    pub fn range(&self, register: Reg) -> [Floats<S>; 2] {
        let (span, lost) = (self.get(register).span(), self.paths.lost);
        [pick(lost, f32::NEG_INFINITY, span.low), pick(lost, f32::INFINITY, span.high)]
    }

    /// Runs the program until every lane in `wanted` has been down the paths to `explore`. After each
    /// run, `visit` is given the lanes that have come to the end of a new one. Returns how many
    /// instructions that took.
    #[inline(always)]
    pub fn explore(
        &mut self,
        mut wanted: u16,
        explore: Explore,
        mut visit: impl FnMut(&Self, u16),
    ) -> Result<u64, EndlessLoop> {
        self.paths.reset();
        self.operations = 0;
        for run in 1.. {
            self.symbols_made = 0;
            self.run(self.simd, &self.program.body)?;
            self.paths.give_up(self.paths.retracing());
            if run == Explore::MAX_PATHS {
                self.paths.give_up(self.paths.unfinished());
            }
            visit(self, wanted);
            wanted &= lanes_of(self.paths.unfinished());
            if wanted == 0 || explore == Explore::Likeliest {
                break;
            }
            self.paths.advance(wanted);
        }
        Ok(self.operations)
    }

    #[simd]
    #[inline(never)]
    fn run(&mut self, _: S, code: &[Instruction]) -> Result<(), EndlessLoop> {
        self.interpret(code)
    }

    /// A symbol that no form uses. When all have been used, the oldest is given up.
    #[inline(always)]
    fn new_symbol(&mut self) -> usize {
        let free = SYMBOLS - POSITION_SYMBOLS;
        let symbol = POSITION_SYMBOLS + self.symbols_made % free;
        if self.symbols_made >= free {
            for form in &self.registers {
                form.forget(symbol);
            }
        }
        self.symbols_made += 1;
        symbol
    }

    #[simd]
    #[inline(never)]
    fn sample(&mut self, simd: S, texture: u8, implicit: bool, instruction: &Instruction) {
        let &Instruction { operands, mask, results, site, .. } = instruction;
        // The unknown mip level moves all channels together; each has an error of its own too.
        let (level_symbol, mut symbols, mut channels) = (self.new_symbol(), [0; 4], 0);
        for channel in (0..4).filter(|&channel| results[channel] != UNUSED) {
            symbols[channel] = self.new_symbol();
            channels |= 1 << channel;
        }
        let (texels, sampler) = self.bindings.textures[texture as usize];
        let [u, v, layer, level] = operands.map(|register| &self.registers[register as usize]);
        let lookup = Lookup {
            texels,
            sampler,
            precision: self.shading.precision,
            at: [u.span(), v.span()],
            layer: layer.center.get().to_bits(),
            reference: [layer.span().high, layer.span().low],
            executing: is_true(self.get(mask).center.get()),
            channels,
            implicit,
            site,
        };
        let colors = lookup.bounds(level.span(), &mut self.paths, &mut self.stops);
        for channel in bits(channels) {
            let (form, color) = (self.get(results[channel]), colors[channel]);
            form.set(color.span, floats(simd, 0.0), 1 << level_symbol | 1 << symbols[channel]);
            form.terms[level_symbol].set(color.per_level);
            form.terms[symbols[channel]].set(color.radius);
            form.assign_blame(&[u, v], site);
            let is_placed = !u.span().is_loose() & !v.span().is_loose();
            let is_bounded = Mask::splat(simd, texels.planes.len() > 1);
            form.blame_lanes(is_placed & is_bounded, Blame::new(Reason::EarlierPass, site));
        }
    }

    /// The instructions that are too rare to earn a place in the main loop.
    #[simd]
    #[inline(never)]
    fn execute_rare(&mut self, simd: S, instruction: &Instruction) {
        let &Instruction { action, operands, results, site, .. } = instruction;
        let [first, second, third, fourth] = operands.map(|register| self.get(register));
        let used = (0..4).filter(|&index| results[index] != UNUSED);
        match action {
            Action::Carry { .. } => {
                let result = self.get(results[0]);
                result.select(mask(simd, !0), first, first);
                // Unnamed, an error that a loop damps would seem to grow with every turn.
                if result.residual.get().simd_gt(0.0).any_true() {
                    let symbol = self.new_symbol();
                    self.get(results[0]).name_residual(symbol);
                }
            }
            Action::Uniform { buffer, offset } => {
                self.get(results[0]).set_exact(self.bindings.uniform(
                    buffer,
                    offset,
                    first.center.get(),
                ));
            }
            Action::Derivative { vertical, fine, after_decision } => {
                // Which side of a fork each neighbour took is not followed.
                let forked = self.paths.forked() & Mask::splat(simd, after_decision);
                let (present, result) = (is_true(second.center.get()), self.get(results[0]));
                let [across, down] = derivative::neighbours(present);
                let range =
                    derivative::bound(first, [vertical, fine], present & !forked, &self.jitter);
                result.set_between(range, &[first], site);
                result.blame_domain(!if vertical { down } else { across }, site);
            }
            Action::BufferBytes { buffer } => {
                self.get(results[0]).set_exact(floats(simd, self.bindings.bytes(buffer)))
            }
            Action::TextureSize { texture } => {
                let sizes =
                    self.bindings.textures[texture as usize].0.dimensions(first.center.get());
                for index in used {
                    self.get(results[index]).set_exact(sizes[index]);
                }
            }
            Action::Fetch { texture } => {
                let at = [
                    first.center.get(),
                    second.center.get(),
                    third.center.get(),
                    fourth.center.get(),
                ];
                let texels = self.bindings.textures[texture as usize].0;
                let (color, inside) = sampler::fetched(texels, at);
                for channel in used {
                    let result = self.get(results[channel]);
                    result.set_between(color[channel], &[], site);
                    result.blame_lanes(inside, Blame::new(Reason::EarlierPass, site));
                    result.blame_domain(!inside, site);
                }
            }
            _ => unreachable!("the main loop runs it"),
        }
    }

    /// Each output is the middle of its values over all paths, with their distance from it.
    #[simd]
    fn bound_vertices(
        &mut self,
        simd: S,
        count: usize,
        rows: &mut [f32],
    ) -> Result<(), EndlessLoop> {
        let (outputs, mut first_run) = (&self.program.outputs, true);
        self.explore(
            !0 >> (LANES - count),
            Explore::All,
            #[inline(always)]
            |machine, lanes| {
                let stride = 2 * outputs.len();
                for (index, &output) in outputs.iter().enumerate() {
                    let [low, high] = machine.range(output);
                    // Integers pass through here as bits, which arithmetic would spoil.
                    let exact = low.to_bits().simd_eq(high.to_bits());
                    let mut center = pick(exact, low, 0.5 * low + 0.5 * high);
                    if !first_run {
                        center = Floats::from_fn(simd, |lane| {
                            rows[lane.min(count - 1) * stride + index]
                        });
                    }
                    let same = exact & low.to_bits().simd_eq(center.to_bits());
                    let reach =
                        pick(same, 0.0, min(max(high - center, center - low), f32::INFINITY));
                    let (form, paths) = (machine.get(output), &machine.paths);
                    let is_loose = form.span().is_loose() & !paths.lost;
                    let blame = paths.lost.select(paths.loss, paths.decision);
                    let blame = is_loose.select(form.blame.get(), blame);
                    for lane in bits((lanes & lanes_of((reach + reach).simd_gt(LOOSE[0]))).into()) {
                        let known = &machine.shading.vertex_blames[index];
                        known.fetch_max(blame[lane] as u32, Ordering::Relaxed);
                    }
                    for lane in bits(lanes.into()) {
                        let row = &mut rows[lane * stride + index..];
                        (row[0], row[outputs.len()]) =
                            (center[lane], row[outputs.len()].max(reach[lane]));
                    }
                }
                first_run = false;
            },
        )?;
        Ok(())
    }
}

impl<S: Simd> Machine for Bounding<'_, S> {
    #[inline(always)]
    fn any(&self, mask: Reg) -> bool {
        (is_true(self.get(mask).center.get()) & !self.paths.lost).any_true()
    }

    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction, _: &mut u32) -> Result<(), EndlessLoop> {
        self.operations += 1;
        match instruction.action {
            Action::Op(op) => operate(self.simd, op, instruction, &self.registers, &mut self.paths),
            Action::Sample { texture, implicit } => {
                self.sample(self.simd, texture, implicit, instruction)
            }
            _ => self.execute_rare(self.simd, instruction),
        }
        Ok(())
    }
}

impl<S: Simd> DrawMachine for Bounding<'_, S> {
    fn bindings_match(&self, draw: &Draw) -> bool {
        self.bindings.suit(self.program, draw)
    }

    fn bind(&mut self, draw: &Draw) -> Result<(), EndlessLoop> {
        self.bindings.bind(self.shading.context, self.program, draw);
        self.run(self.simd, &self.program.prologue)
    }
}

impl<S: Simd> VertexMachine for Bounding<'_, S> {
    fn batch_size(&self) -> usize {
        LANES
    }

    fn set(&mut self, register: Reg, values: &[f32]) {
        self.get(register).set_exact(Floats::from_slice(self.simd, values));
    }

    fn shade_vertices(&mut self, count: usize, rows: &mut [f32]) -> Result<(), EndlessLoop> {
        self.bound_vertices(self.simd, count, rows)
    }
}
