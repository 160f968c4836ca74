//! Records a kernel as primitives on values.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use proofmark_simd::{Lanes, Primitive};

use super::split::Split;
use crate::program::{Action, Instruction, Program, Reg, derivative};

/// A jump over fewer steps than this, with no loop among them, costs more than it saves.
/// A step is cheaper than an interpreted instruction, so `schedule` keeps jumps that this drops.
const SHORTEST_SKIP: usize = 20;

/// What a step reads or writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    /// A value that the kernel makes, by its position in [`Trace::homes`].
    Value(usize),
    Constant(u32),
    /// A register of the interpreter.
    Varying(Reg),
    /// One that is the same in all lanes.
    Uniform(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    Primitive(Primitive),
    Copy,
    /// Jumps to the step `to` if no lane has the first operand.
    Skip {
        to: usize,
    },
    /// Jumps back to the step `to` if any has.
    Repeat {
        to: usize,
        line: u32,
    },
    Nothing,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub work: Work,
    /// The first is repeated in the place of any that the work does not take.
    pub operands: [Operand; 3],
    pub result: Option<Operand>,
}

#[derive(Default)]
pub struct Trace {
    pub steps: Vec<Step>,
    /// For each value, the register in which the interpreter expects it, if it does.
    pub homes: Vec<Option<Reg>>,
}

impl Trace {
    fn make(&mut self, work: Work, operands: [Operand; 3]) -> Operand {
        let result = Operand::Value(self.homes.len());
        self.homes.push(None);
        self.steps.push(Step { work, operands, result: Some(result) });
        result
    }
}

/// Lanes that record what is done to them.
#[derive(Clone, Copy)]
struct Traced<'t>(&'t RefCell<Trace>, Operand);

impl Lanes for Traced<'_> {
    fn constant(self, bits: u32) -> Self {
        Self(self.0, Operand::Constant(bits))
    }

    fn apply(primitive: Primitive, operands: [Self; 3]) -> Self {
        let (trace, operands) = (operands[0].0, operands.map(|operand| operand.1));
        let result = match operands {
            // The count of a shift is masked, and is usually a constant.
            [Operand::Constant(a), Operand::Constant(b), _] if primitive == Primitive::And => {
                Operand::Constant(a & b)
            }
            _ => trace.borrow_mut().make(Work::Primitive(primitive), operands),
        };
        Self(trace, result)
    }
}

/// What each register that holds the same for a whole draw is to a kernel.
pub fn fixed_registers(program: &Program) -> HashMap<Reg, Operand> {
    let constants = program.constants.iter();
    let uniforms = program.prologue.iter().flat_map(Instruction::writes);
    constants
        .map(|&(register, value)| (register, Operand::Constant(value.to_bits())))
        .chain(uniforms.map(|register| (register, Operand::Uniform(register))))
        .collect()
}

/// Records the instructions `range` of a program's body, unless they take over `steps_left`.
pub fn record(
    program: &Program,
    fixed: &HashMap<Reg, Operand>,
    split: &Split,
    range: &Range<usize>,
    steps_left: &mut usize,
) -> Option<Trace> {
    let (trace, mut written) = (RefCell::new(Trace::default()), HashMap::new());
    // Where each instruction's steps start.
    let mut starts = Vec::new();
    for index in range.clone() {
        let Instruction { action, operands, mask, results: [result, ..], site, .. } =
            program.body[index];
        let read = |register: Reg| {
            let known = written.get(&register).or(fixed.get(&register));
            Traced(&trace, known.copied().unwrap_or(Operand::Varying(register)))
        };
        let step =
            |work, operand: Reg, result| Step { work, operands: [read(operand).1; 3], result };
        let copy = |from: Traced| trace.borrow_mut().make(Work::Copy, [from.1; 3]);
        let (first, first_value) = (read(operands[0]), trace.borrow().homes.len());
        starts.push(Some(trace.borrow().steps.len()).filter(|steps| steps <= steps_left)?);
        let makes_no_value = match action {
            Action::Skip { to } => Some(step(Work::Skip { to: to as usize }, mask, None)),
            Action::Repeat { to } => {
                Some(step(Work::Repeat { to: to as usize, line: site.line() }, mask, None))
            }
            Action::Carry { again: true } => {
                Some(step(Work::Copy, operands[0], Some(read(result).1)))
            }
            _ => None,
        };
        if let Some(step) = makes_no_value {
            trace.borrow_mut().steps.push(step);
            continue;
        }
        let made = match action {
            Action::Op(op) => op.compose(|index| read(operands[index])),
            Action::Derivative { vertical, fine, .. } => derivative(first, vertical, fine),
            Action::Carry { again: false } => first,
            _ => unreachable!("the interpreter keeps it"),
        };
        // Each instruction has a value of its own, which is the last to be made.
        let last = trace.borrow().homes.len().checked_sub(1).filter(|&last| last >= first_value);
        let made = if Some(made.1) == last.map(Operand::Value) { made.1 } else { copy(made) };
        let homes = &mut trace.borrow_mut().homes;
        *homes.last_mut().expect("a value was made") = split.shared[index].then_some(result);
        written.insert(result, made);
    }
    let mut trace = trace.into_inner();
    starts.push(trace.steps.len());
    resolve_jumps(&mut trace.steps, |instruction| starts[instruction - range.start]);
    *steps_left = steps_left.checked_sub(trace.steps.len())?;
    Some(trace)
}

/// Points the jumps at steps, not instructions, and drops those that do not pay.
fn resolve_jumps(steps: &mut [Step], start_of: impl Fn(usize) -> usize) {
    for index in 0..steps.len() {
        if let Work::Skip { to } | Work::Repeat { to, .. } = &mut steps[index].work {
            *to = start_of(*to);
        }
        let repeats = |step: &Step| matches!(step.work, Work::Repeat { .. });
        if let Work::Skip { to } = steps[index].work
            && to - index <= SHORTEST_SKIP
            && !steps[index..to].iter().any(repeats)
        {
            steps[index].work = Work::Nothing;
        }
    }
}
