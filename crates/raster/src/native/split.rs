//! Divides a body between kernels and the interpreter.

use std::collections::HashMap;
use std::ops::Range;

use crate::program::{Action, Instruction, Program, Reg, UNUSED, ZERO};

pub struct Split {
    /// The part of the original body that each kernel does.
    pub kernels: Vec<Range<usize>>,
    /// What is left for the interpreter.
    pub body: Vec<Instruction>,
    /// For each original instruction, whether anything outside its kernel reads or writes the value
    /// that it writes.
    pub shared: Vec<bool>,
}

impl Split {
    pub fn of(program: &Program) -> Self {
        let code = &program.body;
        let (compiled, mut is_target) = (compiled(code), vec![false; code.len() + 1]);
        for (instruction, _) in code.iter().zip(&compiled).filter(|(_, compiled)| !**compiled) {
            if let Action::Skip { to } | Action::Repeat { to } = instruction.action {
                is_target[to as usize] = true;
            }
        }
        // For each original instruction, the position of the one that stands for it.
        let (mut kernels, mut body, mut moved) =
            (Vec::<Range<usize>>::new(), Vec::new(), Vec::new());
        for (index, &instruction) in code.iter().enumerate() {
            match kernels.last_mut() {
                _ if !compiled[index] => body.push(instruction),
                Some(kernel) if kernel.end == index && !is_target[index] => kernel.end += 1,
                _ => {
                    let action = Action::Kernel { index: kernels.len() as u32 };
                    let (operands, results) = ([ZERO; 4], [UNUSED; 4]);
                    body.push(Instruction { action, operands, mask: ZERO, results, ..instruction });
                    kernels.push(index..index + 1);
                }
            }
            moved.push(body.len() - 1);
        }
        moved.push(body.len());
        for instruction in &mut body {
            if let Action::Skip { to } | Action::Repeat { to } = &mut instruction.action {
                *to = moved[*to as usize] as u32;
            }
        }
        Self { kernels, body, shared: shared(program, &moved) }
    }
}

/// Which instructions go into kernels. A jump does if all that it jumps over does.
fn compiled(code: &[Instruction]) -> Vec<bool> {
    let can_be = |instruction: &Instruction| match instruction.action {
        Action::Op(op) => op.is_composed(),
        Action::Carry { .. } | Action::Derivative { .. } => true,
        Action::Skip { .. } | Action::Repeat { .. } => true,
        _ => false,
    };
    let mut others_before = vec![0];
    for (index, instruction) in code.iter().enumerate() {
        others_before.push(others_before[index] + usize::from(!can_be(instruction)));
    }
    let each = code.iter().enumerate().map(|(index, instruction)| match instruction.action {
        Action::Skip { to } | Action::Repeat { to } => {
            others_before[index] == others_before[to as usize]
        }
        _ => can_be(instruction),
    });
    each.collect()
}

fn shared(program: &Program, moved: &[usize]) -> Vec<bool> {
    // A value is known by the first instruction that writes it.
    let (mut value_in, mut values) = (HashMap::<Reg, usize>::new(), Vec::new());
    let mut shared = vec![false; program.body.len()];
    for (index, instruction) in program.body.iter().enumerate() {
        let again = instruction.action == Action::Carry { again: true };
        for register in instruction.reads().chain(instruction.writes().filter(|_| again)) {
            if let Some(&value) = value_in.get(&register) {
                shared[value] |= moved[value] != moved[index];
            }
        }
        values.push(if again { value_in[&instruction.results[0]] } else { index });
        value_in.extend(instruction.writes().map(|register| (register, values[index])));
    }
    for value in program.results().filter_map(|register| value_in.get(&register)) {
        shared[*value] = true;
    }
    values.into_iter().map(|value| shared[value]).collect()
}
