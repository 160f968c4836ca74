//! Runs a program on plain values.

use proofmark_scene::Draw;

use super::sampler;
use crate::context::{Bindings, Context};
use crate::geometry::VertexMachine;
use crate::program::{Action, EndlessLoop, Instruction, Machine, Program, Reg, UNUSED, ZERO};
use crate::simd::{Lanes, each, vectorized};

pub struct Nominal<'a> {
    context: &'a Context<'a>,
    pub program: &'a Program,
    pub registers: Vec<Lanes>,
    pub bindings: Bindings<'a>,
}

impl<'a> Nominal<'a> {
    pub fn new(context: &'a Context<'a>, program: &'a Program) -> Self {
        let mut registers = vec![Lanes::default(); program.registers];
        for &(register, value) in &program.constants {
            registers[register as usize] = Lanes::splat(value);
        }
        Self { context, program, registers, bindings: Bindings::default() }
    }

    #[inline(always)]
    pub fn get(&self, register: Reg) -> &Lanes {
        &self.registers[register as usize]
    }

    #[inline(never)]
    pub fn run(&mut self, code: &[Instruction]) -> Result<(), EndlessLoop> {
        vectorized!(self.context.simd, self.interpret(code))
    }

    /// Sets each result that is used to `value(result, lane)`.
    fn set_results(&mut self, results: [Reg; 4], value: impl Fn(usize, usize) -> f32) {
        for (index, register) in
            results.into_iter().enumerate().filter(|&(_, register)| register != UNUSED)
        {
            self.registers[register as usize] = Lanes::from_fn(|lane| value(index, lane));
        }
    }

    #[inline(never)]
    fn read_texture(&mut self, &Instruction { action, operands, results, .. }: &Instruction) {
        let [a, b, c, d] = operands.map(|register| self.get(register));
        match action {
            Action::Sample { texture } => {
                let (texels, sampler) = self.bindings.textures[texture as usize];
                let mut color = [Lanes::default(); 4];
                let wanted = results.map(|register| register != UNUSED);
                vectorized!(
                    self.context.simd,
                    sampler::sample(texels, sampler, [a, b, c, d], wanted, &mut color)
                );
                for (register, channel) in
                    results.into_iter().zip(&color).filter(|&(r, _)| r != UNUSED)
                {
                    self.registers[register as usize] = *channel;
                }
            }
            Action::Fetch { texture } => {
                let texels = self.bindings.textures[texture as usize].0;
                let fetch = |lane: usize| {
                    texels.fetch(a[lane].to_bits(), b[lane].to_bits(), c[lane].to_bits())
                };
                let colors = Lanes::from_fn(|lane| fetch(lane).unwrap_or_default());
                self.set_results(results, |channel, lane| colors[lane][channel]);
            }
            Action::TextureSize { texture } => {
                let (texels, levels) = (self.bindings.textures[texture as usize].0, *a);
                self.set_results(results, |index, lane| {
                    f32::from_bits(texels.dimensions(levels[lane].to_bits())[index])
                });
            }
            _ => unreachable!("not a texture instruction"),
        }
    }
}

impl Machine for Nominal<'_> {
    #[inline(always)]
    fn any(&self, mask: Reg) -> bool {
        self.get(mask).any()
    }

    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction) {
        let (operands, result) = (&instruction.operands, instruction.results[0] as usize);
        let first = self.get(operands[0]);
        match instruction.action {
            Action::Op(op) => op.apply(
                &mut self.registers.as_mut_slice(),
                #[inline(always)]
                |registers, index| &registers[operands[index] as usize],
                #[inline(always)]
                |registers, values| registers[result] = Lanes(values),
            ),
            Action::Carry => self.registers[result] = *first,
            Action::Uniform { buffer, offset } if operands[0] == ZERO => {
                self.registers[result] = Lanes::splat(self.bindings.uniform(buffer, offset, 0.0));
            }
            Action::Uniform { buffer, offset } => {
                self.registers[result] =
                    Lanes(each!(|lane| self.bindings.uniform(buffer, offset, first[lane])));
            }
            Action::Derivative { vertical, .. } => {
                let mut slopes = Lanes::default();
                for (slopes, &[a, b, c, d]) in
                    slopes.as_chunks_mut().0.iter_mut().zip(first.as_chunks().0)
                {
                    let (to, from) = if vertical {
                        ([c, d, c, d], [a, b, a, b])
                    } else {
                        ([b, b, d, d], [a, a, c, c])
                    };
                    *slopes = [to[0] - from[0], to[1] - from[1], to[2] - from[2], to[3] - from[3]];
                }
                self.registers[result] = slopes;
            }
            _ => self.read_texture(instruction),
        }
    }
}

impl<'a> VertexMachine<'a> for Nominal<'a> {
    const BOUNDED: bool = false;

    fn bind(&mut self, draw: &Draw) -> Result<(), EndlessLoop> {
        if self.bindings.suit(self.program, draw) {
            return Ok(());
        }
        self.bindings.bind(self.context, self.program, draw);
        self.run(&self.program.prologue)
    }

    fn set(&mut self, register: Reg, values: &Lanes) {
        self.registers[register as usize] = *values;
    }

    fn shade_vertices(&mut self, _: usize, rows: &mut [f32]) -> Result<(), EndlessLoop> {
        self.run(&self.program.body)?;
        let stride = self.program.outputs.len();
        for (index, &output) in self.program.outputs.iter().enumerate() {
            for (row, &value) in rows.chunks_exact_mut(stride).zip(self.get(output).iter()) {
                row[index] = value;
            }
        }
        Ok(())
    }
}
