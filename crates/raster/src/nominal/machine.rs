//! Runs a program on plain values.

use std::cell::{Cell, RefCell};

use proofmark_scene::Draw;

use super::VECTORS;
use super::sampler::Lookups;
use crate::context::{Bindings, Context};
use crate::geometry::{DrawMachine, VertexMachine};
use crate::native::Native;
use crate::program::*;
use proofmark_simd::*;

/// Cells, because an instruction reads some registers while it writes another.
pub type Register<S> = [Cell<Floats<S>>; VECTORS];

pub struct Nominal<'a, S: Simd> {
    pub simd: S,
    context: &'a Context<'a>,
    pub program: &'a Program,
    registers: Vec<Register<S>>,
    pub bindings: Bindings<'a>,
    lookups: RefCell<Lookups<S>>,
}

impl<'a, S: Simd> Nominal<'a, S> {
    pub fn new(simd: S, context: &'a Context<'a>, program: &'a Program) -> Self {
        let filled = |value| std::array::from_fn(|_| Cell::new(floats(simd, value)));
        let mut registers =
            vec![filled(0.0); program.native.as_ref().map_or(program.registers, Native::registers)];
        for &(register, value) in &program.constants {
            registers[register as usize] = filled(value);
        }
        let lookups = RefCell::new(Lookups::new(simd));
        Self { simd, context, program, registers, bindings: Bindings::default(), lookups }
    }

    #[inline(always)]
    pub fn get(&self, register: Reg) -> &Register<S> {
        &self.registers[register as usize]
    }

    /// One vector of a fragment program's colours.
    #[inline(always)]
    pub fn colors(&self, vector: usize) -> [Floats<S>; 4] {
        let (outputs, mut colors) = (&self.program.outputs[..4], [floats(self.simd, 0.0); 4]);
        four_times!(channel => colors[channel] = self.get(outputs[channel])[vector].get());
        colors
    }

    /// Runs the body on the first `lanes` of each register.
    #[inline(always)]
    pub fn run_body(&self, lanes: usize) -> Result<(), EndlessLoop> {
        let (simd, native) = (self.simd, self.program.native.as_ref());
        if let Some(live) = self.program.live() {
            let numbers = Ints::from_fn(simd, |lane| lane as i32);
            for (vector, live) in self.get(live).iter().enumerate() {
                live.set(truth(numbers.simd_lt(lanes as i32 - (vector * LANES) as i32)));
            }
        }
        let code = native.map_or(&self.program.body, |native| &native.body);
        self.run(simd, code, lanes.div_ceil(LANES))
    }

    #[simd]
    #[inline(never)]
    fn run(&self, simd: S, code: &[Instruction], vectors: usize) -> Result<(), EndlessLoop> {
        let (Self { registers, bindings, .. }, native) = (self, self.program.native.as_ref());
        let (lookups, vectors) = (&mut *self.lookups.borrow_mut(), vectors.min(VECTORS));
        Running { simd, registers, bindings, native, lookups, vectors }.interpret(code)
    }
}

struct Running<'r, S: Simd> {
    simd: S,
    registers: &'r [Register<S>],
    bindings: &'r Bindings<'r>,
    native: Option<&'r Native>,
    lookups: &'r mut Lookups<S>,
    vectors: usize,
}

impl<'r, S: Simd> Running<'r, S> {
    #[inline(always)]
    fn get(&self, register: Reg) -> &'r [Cell<Floats<S>>] {
        &self.registers[register as usize][..self.vectors]
    }

    /// Sets one vector of each result that is used.
    #[inline(always)]
    fn set_results(&self, results: [Reg; 4], vector: usize, values: &[Floats<S>]) {
        for (register, &value) in results.into_iter().zip(values) {
            if register != UNUSED {
                self.get(register)[vector].set(value);
            }
        }
    }

    #[simd]
    #[inline(never)]
    fn read_resource(&self, simd: S, instruction: &Instruction) {
        let &Instruction { action, operands, results, .. } = instruction;
        let [a, b, c, d] = operands.map(|register| self.get(register));
        for vector in 0..self.vectors {
            let [a, b, c, d] = [a[vector].get(), b[vector].get(), c[vector].get(), d[vector].get()];
            match action {
                Action::Uniform { buffer, offset } => {
                    self.set_results(results, vector, &[self.bindings.uniform(buffer, offset, a)]);
                }
                Action::BufferBytes { buffer } => {
                    self.set_results(results, vector, &[floats(simd, self.bindings.bytes(buffer))])
                }
                Action::Fetch { texture } => {
                    let texels = self.bindings.textures[texture as usize].0;
                    self.set_results(
                        results,
                        vector,
                        &texels.fetch(simd, &texels.planes[0], [a, b, c, d]).0,
                    );
                }
                Action::TextureSize { texture } => {
                    let texels = self.bindings.textures[texture as usize].0;
                    self.set_results(results, vector, &texels.dimensions(a));
                }
                _ => unreachable!("it reads no resource"),
            }
        }
    }
}

impl<S: Simd> Machine for Running<'_, S> {
    #[inline(always)]
    fn any(&self, mask: Reg) -> bool {
        let mut any = Uints::splat(self.simd, 0);
        for vector in self.get(mask) {
            any |= vector.get().to_bits();
        }
        is_true(any.bitcast()).any_true()
    }

    #[inline(always)]
    fn execute(
        &mut self,
        instruction: &Instruction,
        turns_left: &mut u32,
    ) -> Result<(), EndlessLoop> {
        let Instruction { action, operands, results, .. } = instruction;
        let first = || self.get(operands[0]).iter().zip(self.get(results[0]));
        match *action {
            Action::Op(op) => {
                op.apply(self.simd, |index| self.get(operands[index]), self.get(results[0]))
            }
            Action::Kernel { index } => {
                let native = self.native.expect("only a compiled body has kernels");
                *turns_left = native.run(index, self.registers, self.vectors, *turns_left)?;
            }
            Action::Sample { texture, .. } => self.lookups.sample(
                self.simd,
                self.bindings.textures[texture as usize],
                operands.map(|register| &self.registers[register as usize]),
                results.map(|register| self.registers.get(register as usize)),
                self.vectors,
            ),
            Action::Carry { .. } => {
                for (value, result) in first() {
                    result.set(value.get());
                }
            }
            Action::Derivative { vertical, fine, .. } => {
                for (value, result) in first() {
                    result.set(derivative(value.get(), vertical, fine));
                }
            }
            _ => self.read_resource(self.simd, instruction),
        }
        Ok(())
    }
}

impl<S: Simd> DrawMachine for Nominal<'_, S> {
    fn bindings_match(&self, draw: &Draw) -> bool {
        self.bindings.suit(self.program, draw)
    }

    fn bind(&mut self, draw: &Draw) -> Result<(), EndlessLoop> {
        self.bindings.bind(self.context, self.program, draw);
        self.run(self.simd, &self.program.prologue, VECTORS)
    }
}

impl<S: Simd> VertexMachine for Nominal<'_, S> {
    fn batch_size(&self) -> usize {
        VECTORS * LANES
    }

    fn set(&mut self, register: Reg, values: &[f32]) {
        for (vector, &values) in self.get(register).iter().zip(values.as_chunks::<LANES>().0) {
            vector.set(values.simd_into(self.simd));
        }
    }

    fn shade_vertices(&mut self, count: usize, rows: &mut [f32]) -> Result<(), EndlessLoop> {
        self.run_body(count)?;
        let stride = self.program.outputs.len();
        for (vector, rows) in rows.chunks_mut(stride * LANES).enumerate() {
            for (index, &output) in self.program.outputs.iter().enumerate() {
                let values = self.get(output)[vector].get();
                for (slot, &value) in rows[index..].iter_mut().step_by(stride).zip(values.iter()) {
                    *slot = value;
                }
            }
        }
        Ok(())
    }
}
