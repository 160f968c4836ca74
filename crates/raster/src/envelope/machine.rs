//! Runs a program on values with error bounds.

use proofmark_scene::Draw;

use super::form::{Form, SYMBOLS, bits};
use super::paths::{MAX_PATHS, Paths};
use super::precision::{ARCSINE, CUBE_LEVEL, Precision};
use super::sampler::Lookup;
use super::{bounds, derivative};
use crate::context::{Bindings, Context};
use crate::geometry::VertexMachine;
use crate::math;
use crate::program::{Action, EndlessLoop, Instruction, Machine, Op, Program, Reg, UNUSED};
use crate::simd::{LANES, Lanes, each, is_true, truth, vectorized};

/// The symbols before this one stand for the fragment's position, and are never reused.
const FIRST_FREE_SYMBOL: usize = 2;

pub struct Bounding<'a> {
    context: &'a Context<'a>,
    precision: Precision,
    pub program: &'a Program,
    /// Boxed so that a result is made in `spare` and then swapped in.
    #[allow(clippy::vec_box)]
    pub registers: Vec<Box<Form>>,
    spare: Box<Form>,
    pub bindings: Bindings<'a>,
    pub jitter: derivative::Jitter,
    pub paths: Paths,
    symbols_made: usize,
}

impl<'a> Bounding<'a> {
    pub fn new(context: &'a Context<'a>, precision: Precision, program: &'a Program) -> Self {
        let mut registers = vec![Box::<Form>::default(); program.registers];
        for &(register, value) in &program.constants {
            registers[register as usize].set_exact(&Lanes::splat(value));
        }
        let (spare, bindings, jitter, paths) = Default::default();
        Self {
            context,
            precision,
            program,
            registers,
            spare,
            bindings,
            jitter,
            paths,
            symbols_made: 0,
        }
    }

    #[inline(always)]
    pub fn get(&self, register: Reg) -> &Form {
        &self.registers[register as usize]
    }

    /// The least and greatest value of a register at the end of this path.
    #[inline(always)]
    pub fn range(&self, register: Reg, lane: usize) -> [f32; 2] {
        let form = self.get(register);
        if is_true(self.paths.lost[lane]) {
            [f32::NEG_INFINITY, f32::INFINITY]
        } else {
            [form.low[lane], form.high[lane]]
        }
    }

    /// Runs the batch until `visit` has seen the end of every path of every lane in `wanted`.
    pub fn explore(
        &mut self,
        mut wanted: u64,
        mut visit: impl FnMut(&Self, usize),
    ) -> Result<(), EndlessLoop> {
        self.paths.start_batch();
        for run in 1.. {
            self.paths.start_run();
            self.symbols_made = 0;
            self.interpret(&self.program.body)?;
            for lane in bits(wanted) {
                self.paths.lose(lane, run == MAX_PATHS, self.paths.line[lane]);
                visit(self, lane);
                wanted &= !(u64::from(!self.paths.advance(lane)) << lane);
            }
            if wanted == 0 {
                break;
            }
        }
        Ok(())
    }

    /// A symbol that no form uses. When all have been used, the oldest is given up.
    fn new_symbol(&mut self) -> usize {
        let free = SYMBOLS - FIRST_FREE_SYMBOL;
        let symbol = FIRST_FREE_SYMBOL + self.symbols_made % free;
        if self.symbols_made >= free {
            vectorized!(
                self.context.simd,
                for form in &mut self.registers {
                    form.forget(symbol);
                }
            );
        }
        self.symbols_made += 1;
        symbol
    }

    fn operate(&mut self, op: Op, &Instruction { operands, mask, line, .. }: &Instruction) {
        let (simd, result, paths) = (self.context.simd, &mut *self.spare, &mut self.paths);
        let forms = operands.map(|register| &*self.registers[register as usize]);
        let ([a, b, c, _], executing) = (forms, &self.registers[mask as usize].center);
        macro_rules! continuous {
            (|$($name:ident),+| $linear:expr) => {{
                let [$($name,)+ ..] = forms;
                // An operation of one operand takes nothing from the second, which is a constant.
                vectorized!(simd, result.apply([a, b], line, #[inline(always)] |lane| {
                    $(let $name = $name.span(lane);)+
                    $linear
                }))
            }};
        }
        macro_rules! comparison {
            (|$x:ident, $y:ident| $always:expr, $possibly:expr) => {
                vectorized!(
                    simd,
                    result.set_exact(&Lanes(each!(|lane| {
                        let ($x, $y) = (a.span(lane), b.span(lane));
                        let always = $always & $x.is_defined() & $y.is_defined();
                        let open = $possibly & !always & is_true(executing[lane]);
                        truth(always | paths.fork(lane, open, line))
                    })))
                )
            };
        }
        macro_rules! staircase {
            ($step:expr) => {
                vectorized!(simd, {
                    for lane in 0..LANES {
                        let (low, high) = ($step(a.low[lane]), $step(a.high[lane]));
                        let open = (high - low == 1.0) & is_true(executing[lane]);
                        let taken = if paths.fork(lane, open, line) { high } else { low };
                        result.set_between(lane, taken, if open { taken } else { high });
                    }
                    result.symbols = 0;
                    result.blame([a, a], line);
                })
            };
        }
        match op {
            Op::Add => continuous!(|x, y| bounds::add(x, y)),
            Op::Sub => continuous!(|x, y| bounds::sub(x, y)),
            Op::Mul => continuous!(|x, y| bounds::mul(x, y)),
            Op::Square => continuous!(|x| bounds::square(x)),
            Op::Div => continuous!(|x, y| bounds::div(x, y)),
            Op::Neg => continuous!(|x| bounds::neg(x)),
            Op::Abs => continuous!(|x| bounds::abs(x)),
            Op::Min => continuous!(|x, y| bounds::minimum(x, y)),
            Op::Max => continuous!(|x, y| bounds::maximum(x, y)),
            Op::Sqrt => continuous!(|x| bounds::sqrt(x)),
            Op::InverseSqrt => continuous!(|x| bounds::inverse_sqrt(x)),
            Op::Exp2 => continuous!(|x| bounds::exp2(x)),
            Op::Log2 => continuous!(|x| bounds::log2(x, false)),
            Op::PowLog2 => continuous!(|x, power| bounds::log2(x, power.low > 0.0)),
            Op::Sin => continuous!(|x| bounds::wave(x, math::sin(x.center), math::cos(x.center))),
            Op::Cos => continuous!(|x| bounds::wave(x, math::cos(x.center), -math::sin(x.center))),
            Op::Atan2 => continuous!(|y, x| bounds::atan2(y, x)),
            Op::MipLevel => continuous!(|p, q, r, s| bounds::mip_level(p, q, r, s)),
            Op::Within => continuous!(|x, low, high| bounds::within(x, low, high)),
            Op::InverseSine => continuous!(|x| bounds::loosened(x, ARCSINE)),
            Op::CubeLevel => continuous!(|x| bounds::loosened(x, CUBE_LEVEL)),
            Op::FromSint => continuous!(|x| bounds::from_integer(x.center.to_bits() as i32 as f32)),
            Op::FromUint => continuous!(|x| bounds::from_integer(x.center.to_bits() as f32)),
            Op::Floor => staircase!(f32::floor),
            Op::Trunc => staircase!(f32::trunc),
            Op::Round => staircase!(f32::round_ties_even),
            Op::Less => comparison!(|x, y| x.high < y.low, x.low < y.high),
            Op::LessEqual => comparison!(|x, y| x.high <= y.low, x.low <= y.high),
            Op::Equal => {
                comparison!(
                    |x, y| (x.high <= y.low) & (y.high <= x.low),
                    (x.low <= y.high) & (y.low <= x.high)
                );
            }
            Op::Select => vectorized!(simd, result.select(&a.center, b, c)),
            Op::Pin | Op::Require => vectorized!(simd, {
                for lane in 0..LANES {
                    let in_doubt = a.residual[lane] != 0.0 || a.low[lane] < a.high[lane];
                    let lost = if op == Op::Pin { in_doubt } else { !is_true(b.center[lane]) };
                    let line = if a.is_loose(lane) { a.blame[lane] } else { line };
                    paths.lose(lane, lost & is_true(executing[lane]), line);
                }
                result.set_exact(&a.center);
            }),
            _ => vectorized!(
                simd,
                op.apply(
                    &mut (forms, &mut *result),
                    #[inline(always)]
                    |(forms, _), index| &forms[index].center,
                    #[inline(always)]
                    |(_, result), values| result.set_exact(&Lanes(values)),
                )
            ),
        }
    }

    fn sample(
        &mut self,
        texture: u8,
        &Instruction { operands, mask, results, line, .. }: &Instruction,
    ) {
        // The unknown mip level moves all channels together; each has an error of its own too.
        let level_symbol = self.new_symbol();
        let symbols = results.map(|register| (register != UNUSED).then(|| self.new_symbol()));
        let (texels, sampler) = self.bindings.textures[texture as usize];
        let [u, v, layer, level] = operands.map(|register| &*self.registers[register as usize]);
        let (executing, paths) = (&self.registers[mask as usize].center, &mut self.paths);
        let mut colors = [super::sampler::Bounds::default(); LANES];
        vectorized!(
            self.context.simd,
            for lane in (0..LANES).filter(|&lane| is_true(executing[lane])) {
                let (at, layer) = ([u.span(lane), v.span(lane)], layer.center[lane].to_bits());
                let lookup = Lookup::new(texels, sampler, self.precision, at, layer);
                colors[lane] =
                    lookup.bounds(level.span(lane), |range| paths.choose(lane, range, line));
            }
        );
        self.spare.blame([u, v], line);
        for (channel, symbol) in symbols.into_iter().enumerate() {
            let Some(symbol) = symbol else { continue };
            let form = &mut *self.registers[results[channel] as usize];
            for (lane, color) in colors.iter().enumerate() {
                form.center[lane] = color.center[channel];
                form.low[lane] = color.low[channel];
                form.high[lane] = color.high[channel];
                form.terms[level_symbol][lane] = color.per_level[channel];
                form.terms[symbol][lane] = color.radius[channel];
            }
            (form.residual, form.blame) = (Lanes::default(), self.spare.blame);
            form.symbols = 1 << level_symbol | 1 << symbol;
        }
    }

    fn fetch(&mut self, texture: u8, &Instruction { operands, results, line, .. }: &Instruction) {
        let texels = self.bindings.textures[texture as usize].0;
        let [x, y, level, _] = operands.map(|register| self.get(register).center.map(f32::to_bits));
        let colors = Lanes::from_fn(|lane| texels.fetch(x[lane], y[lane], level[lane]));
        for (channel, register) in
            results.into_iter().enumerate().filter(|&(_, register)| register != UNUSED)
        {
            let form = &mut *self.registers[register as usize];
            for (lane, color) in colors.iter().enumerate() {
                let [low, high] =
                    super::sampler::fetched(texels, color.map(|color| color[channel]), channel);
                form.set_between(lane, low, high);
            }
            (form.symbols, form.blame) = (0, Lanes::splat(line));
        }
    }
}

impl Machine for Bounding<'_> {
    fn any(&self, mask: Reg) -> bool {
        let (mask, lost) = (&self.get(mask).center, &self.paths.lost);
        mask.iter()
            .zip(lost.iter())
            .fold(0, |any, (lane, lost)| any | lane.to_bits() & !lost.to_bits())
            != 0
    }

    fn execute(&mut self, instruction: &Instruction) {
        let &Instruction { action, operands, results, line, .. } = instruction;
        let simd = self.context.simd;
        let [first, second, ..] = operands.map(|register| &*self.registers[register as usize]);
        match action {
            Action::Op(op) => self.operate(op, instruction),
            Action::Carry => {
                vectorized!(simd, self.spare.select(&first.center, first, first));
                std::mem::swap(&mut self.registers[results[0] as usize], &mut self.spare);
                // Unnamed, an error that a loop damps would seem to grow with every turn.
                if self.get(results[0]).residual.any() {
                    let symbol = self.new_symbol();
                    vectorized!(simd, self.registers[results[0] as usize].name_residual(symbol));
                }
                return;
            }
            Action::Uniform { buffer, offset } => {
                self.spare.set_exact(&Lanes::from_fn(|lane| {
                    self.bindings.uniform(buffer, offset, first.center[lane])
                }));
            }
            Action::Derivative { vertical, after_decision } => vectorized!(simd, {
                // Which side of a fork each neighbour took is not followed.
                let forked =
                    |lane: usize| self.paths.forks[lane] != 0 || is_true(self.paths.lost[lane]);
                let defined =
                    each!(|lane| is_true(second.center[lane]) & !(after_decision & forked(lane)));
                derivative::bound(&mut self.spare, first, vertical, &defined, &self.jitter);
                self.spare.blame([first, first], line);
            }),
            Action::TextureSize { texture } => {
                let (texels, levels) = (self.bindings.textures[texture as usize].0, first.center);
                for (index, register) in
                    results.into_iter().enumerate().filter(|&(_, register)| register != UNUSED)
                {
                    let sizes = Lanes::from_fn(|lane| {
                        f32::from_bits(texels.dimensions(levels[lane].to_bits())[index])
                    });
                    self.registers[register as usize].set_exact(&sizes);
                }
                return;
            }
            Action::Sample { texture } => return self.sample(texture, instruction),
            Action::Fetch { texture } => return self.fetch(texture, instruction),
            Action::Skip { .. } | Action::Repeat { .. } => unreachable!("jumps are not executed"),
        }
        std::mem::swap(&mut self.registers[results[0] as usize], &mut self.spare);
    }
}

impl<'a> VertexMachine<'a> for Bounding<'a> {
    const BOUNDED: bool = true;

    fn bind(&mut self, draw: &Draw) -> Result<(), EndlessLoop> {
        if self.bindings.suit(self.program, draw) {
            return Ok(());
        }
        self.bindings.bind(self.context, self.program, draw);
        self.interpret(&self.program.prologue)
    }

    fn set(&mut self, register: Reg, values: &Lanes) {
        self.registers[register as usize].set_exact(values);
    }

    /// Each output is the middle of its values over all paths, with their distance from it.
    fn shade_vertices(&mut self, count: usize, rows: &mut [f32]) -> Result<(), EndlessLoop> {
        let (outputs, mut seen) = (&self.program.outputs, 0u64);
        self.explore(u64::MAX >> (64 - count), |machine, lane| {
            let (centers, radii) = rows[lane * 2 * outputs.len()..].split_at_mut(outputs.len());
            for ((center, radius), &output) in centers.iter_mut().zip(radii).zip(outputs) {
                let [low, high] = machine.range(output, lane);
                // Integers pass through here as bits, which arithmetic would spoil.
                let exact = low.to_bits() == high.to_bits();
                if seen >> lane & 1 == 0 {
                    *center = if exact { low } else { 0.5 * low + 0.5 * high };
                }
                if !exact || low.to_bits() != center.to_bits() {
                    let reach = math::max(high - *center, *center - low);
                    *radius = radius.max(if reach.is_nan() { f32::INFINITY } else { reach });
                }
            }
            seen |= 1 << lane;
        })
    }
}
