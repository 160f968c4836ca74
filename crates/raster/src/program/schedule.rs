//! Drops unused instructions and packs values into few registers, so that a batch stays in cache.

use super::{Action, Instruction, Program, Reg, UNUSED, ZERO};

/// A jump over fewer instructions than this costs more than it saves.
const SHORTEST_SKIP: usize = 6;

pub fn schedule(mut program: Program) -> Program {
    let needed = needed_values(&program);
    let is_needed = |value: Reg| value != UNUSED && needed[value as usize];
    program.constants.retain(|&(value, _)| is_needed(value));
    program.inputs.retain(|&(_, value)| is_needed(value));
    program.prologue = prune(&program.prologue, is_needed);
    program.body = prune(&program.body, is_needed);
    allocate(program)
}

fn needed_values(program: &Program) -> Vec<bool> {
    let mut sources = vec![Vec::new(); program.registers];
    let mut pending: Vec<Reg> = program.results().chain([ZERO]).collect();
    for instruction in program.prologue.iter().chain(&program.body) {
        if matches!(instruction.action, Action::Skip { .. } | Action::Repeat { .. }) {
            pending.push(instruction.mask);
        }
        for value in instruction.writes() {
            sources[value as usize].extend(instruction.reads());
        }
    }
    let mut needed = vec![false; program.registers];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut needed[value as usize], true) {
            pending.append(&mut sources[value as usize]);
        }
    }
    needed
}

fn prune(code: &[Instruction], is_needed: impl Fn(Reg) -> bool) -> Vec<Instruction> {
    let mut keep: Vec<bool> = code
        .iter()
        .map(|step| matches!(step.action, Action::Repeat { .. }) || step.writes().any(&is_needed))
        .collect();
    let before = kept_before(&keep);
    for (index, instruction) in code.iter().enumerate() {
        if let Action::Skip { to } = instruction.action {
            keep[index] = (before[to as usize] - before[index]) as usize >= SHORTEST_SKIP;
        }
    }
    let before = kept_before(&keep);
    let kept = code.iter().zip(keep).filter_map(|(&instruction, keep)| keep.then_some(instruction));
    kept.map(|mut instruction| {
        if let Action::Skip { to } | Action::Repeat { to } = &mut instruction.action {
            *to = before[*to as usize];
        }
        instruction.results =
            instruction.results.map(|value| if is_needed(value) { value } else { UNUSED });
        instruction
    })
    .collect()
}

fn kept_before(keep: &[bool]) -> Vec<u32> {
    let sums = keep.iter().scan(0, |sum, &keep| {
        *sum += u32::from(keep);
        Some(*sum)
    });
    std::iter::once(0).chain(sums).collect()
}

/// For each instruction of the body, the values whose registers are free after it.
fn deaths(program: &Program) -> Vec<Vec<Reg>> {
    let mut spans: Vec<Option<(usize, usize)>> = vec![None; program.registers];
    for (index, instruction) in program.body.iter().enumerate() {
        for value in instruction.writes() {
            spans[value as usize].get_or_insert((index, index)).1 = index;
        }
        for value in instruction.reads() {
            spans[value as usize].iter_mut().for_each(|(_, last)| *last = index);
        }
    }
    for (end, instruction) in program.body.iter().enumerate() {
        let Action::Repeat { to } = instruction.action else { continue };
        // A value from before a loop is needed on every turn.
        for (first, last) in spans.iter_mut().flatten() {
            if *first < to as usize && (to as usize..end).contains(last) {
                *last = end;
            }
        }
    }
    program.results().for_each(|value| spans[value as usize] = None);
    let mut deaths = vec![Vec::new(); program.body.len()];
    for (value, span) in (0..).zip(spans) {
        span.into_iter().for_each(|(_, last)| deaths[last].push(value));
    }
    deaths
}

#[derive(Default)]
struct Registers {
    of_value: Vec<Reg>,
    free: Vec<Reg>,
    count: Reg,
}

impl Registers {
    fn assign(&mut self, value: &mut Reg) {
        let Some(register) = self.of_value.get_mut(*value as usize) else { return };
        if *register == UNUSED {
            *register = self.free.pop().unwrap_or(self.count);
            self.count = self.count.max(*register + 1);
        }
        *value = *register;
    }

    fn assign_all(&mut self, step: &mut Instruction) {
        let values = step.operands.iter_mut().chain([&mut step.mask]).chain(&mut step.results);
        values.for_each(|value| self.assign(value));
    }
}

/// Constants, inputs and the prologue's values keep their registers, so a batch can run again.
fn allocate(mut program: Program) -> Program {
    let deaths = deaths(&program);
    let mut registers =
        Registers { of_value: vec![UNUSED; program.registers], ..Registers::default() };
    program.constants.iter_mut().for_each(|(value, _)| registers.assign(value));
    program.inputs.iter_mut().for_each(|(_, value)| registers.assign(value));
    program.prologue.iter_mut().for_each(|instruction| registers.assign_all(instruction));
    for (instruction, dead) in program.body.iter_mut().zip(deaths) {
        registers.assign_all(instruction);
        registers.free.extend(dead.iter().map(|&value| registers.of_value[value as usize]));
    }
    let optional = [&mut program.discarded, &mut program.depth, &mut program.undefined];
    let results = program.outputs.iter_mut().chain(optional.into_iter().flatten());
    results.for_each(|value| registers.assign(value));
    program.registers = registers.count as usize;
    program
}
