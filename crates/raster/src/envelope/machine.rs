//! Runs a program on one vector of values with error bounds.

use proofmark_scene::Draw;

use super::derivative::{self, Jitter};
use super::form::{Form, POSITION_SYMBOLS, SYMBOLS};
use super::operate::operate;
use super::paths::{MAX_PATHS, Paths};
use super::precision::Precision;
use super::sampler::{self, Lookup, Stop};
use crate::context::{Bindings, Context};
use crate::geometry::{DrawMachine, VertexMachine};
use crate::program::{Action, EndlessLoop, Instruction, Machine, Program, Reg, UNUSED};
use proofmark_simd::*;

pub struct Bounding<'a, S: Simd> {
    pub simd: S,
    context: &'a Context<'a>,
    precision: Precision,
    pub program: &'a Program,
    registers: Vec<Form<S>>,
    pub bindings: Bindings<'a>,
    pub jitter: Jitter<S>,
    pub paths: Paths<S>,
    symbols_made: usize,
    stops: Vec<Stop<S>>,
}

impl<'a, S: Simd> Bounding<'a, S> {
    pub fn new(
        simd: S,
        context: &'a Context<'a>,
        precision: Precision,
        program: &'a Program,
    ) -> Self {
        let mut registers = vec![Form::new(simd, 0.0); program.registers];
        for &(register, value) in &program.constants {
            registers[register as usize] = Form::new(simd, value);
        }
        let zero = floats(simd, 0.0);
        Self {
            simd,
            context,
            precision,
            program,
            registers,
            bindings: Bindings::default(),
            jitter: Jitter { pixels: zero, shear: [zero; 2] },
            paths: Paths::new(simd),
            symbols_made: 0,
            stops: Vec::new(),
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

    /// Runs the program until every lane in `wanted` has been down all its paths. After each run,
    /// `visit` is given the lanes that have come to the end of a new one.
    #[inline(always)]
    pub fn explore(
        &mut self,
        mut wanted: u16,
        mut visit: impl FnMut(&Self, u16),
    ) -> Result<(), EndlessLoop> {
        self.paths.reset();
        for run in 1.. {
            self.symbols_made = 0;
            self.run(self.simd, &self.program.body)?;
            self.paths.lose(self.paths.retracing(), self.paths.line);
            if run == MAX_PATHS {
                self.paths.lose(self.paths.unfinished(), self.paths.line);
            }
            visit(self, wanted);
            wanted &= lanes_of(self.paths.unfinished());
            if wanted == 0 {
                break;
            }
            self.paths.advance(wanted);
        }
        Ok(())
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
    fn sample(&mut self, simd: S, texture: u8, instruction: &Instruction) {
        let &Instruction { operands, mask, results, line, .. } = instruction;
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
            precision: self.precision,
            at: [u.span(), v.span()],
            layer: layer.center.get().to_bits(),
            reference: [layer.span().high, layer.span().low],
            executing: is_true(self.get(mask).center.get()),
            channels,
            line,
        };
        let colors = lookup.bounds(level.span(), &mut self.paths, &mut self.stops);
        for channel in bits(channels) {
            let (form, color) = (self.get(results[channel]), colors[channel]);
            form.set(color.span, floats(simd, 0.0), 1 << level_symbol | 1 << symbols[channel]);
            form.terms[level_symbol].set(color.per_level);
            form.terms[symbols[channel]].set(color.radius);
            form.assign_blame(&[u, v], line);
        }
    }

    /// The instructions that are too rare to earn a place in the main loop.
    #[simd]
    #[inline(never)]
    fn execute_rare(&mut self, simd: S, instruction: &Instruction) {
        let &Instruction { action, operands, results, line, .. } = instruction;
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
            Action::Derivative { vertical, after_decision } => {
                // Which side of a fork each neighbour took is not followed.
                let forked = self.paths.forked() & Mask::splat(simd, after_decision);
                let defined = is_true(second.center.get()) & !forked;
                let range = derivative::bound(first, vertical, defined, &self.jitter);
                self.get(results[0]).set_between(range, &[first], line);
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
                let color = sampler::fetched(self.bindings.textures[texture as usize].0, at);
                for channel in used {
                    self.get(results[channel]).set_between(color[channel], &[], line);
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
                    for lane in bits(lanes.into()) {
                        let row = &mut rows[lane * stride + index..];
                        (row[0], row[outputs.len()]) =
                            (center[lane], row[outputs.len()].max(reach[lane]));
                    }
                }
                first_run = false;
            },
        )
    }
}

impl<S: Simd> Machine for Bounding<'_, S> {
    #[inline(always)]
    fn any(&self, mask: Reg) -> bool {
        (is_true(self.get(mask).center.get()) & !self.paths.lost).any_true()
    }

    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction, _: &mut u32) -> Result<(), EndlessLoop> {
        match instruction.action {
            Action::Op(op) => operate(self.simd, op, instruction, &self.registers, &mut self.paths),
            Action::Sample { texture } => self.sample(self.simd, texture, instruction),
            _ => self.execute_rare(self.simd, instruction),
        }
        Ok(())
    }
}

impl<S: Simd> DrawMachine for Bounding<'_, S> {
    fn suits(&self, draw: &Draw) -> bool {
        self.bindings.suit(self.program, draw)
    }

    fn bind(&mut self, draw: &Draw) -> Result<(), EndlessLoop> {
        self.bindings.bind(self.context, self.program, draw);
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
