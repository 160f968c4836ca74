//! Gives each value of a kernel one place for all its life, so that jumps need no moves. Those that
//! are used most for the time that they live get the registers; an instruction can read the rest
//! from memory almost for free.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::trace::{Operand, Trace, Work};

/// How many turns a loop is taken to make, and how deep that goes.
const TURNS: f32 = 8.0;
const DEEPEST: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Register(usize),
    /// The interpreter's register that it must end up in anyway.
    Home,
    /// A slot of the kernel's own.
    Spill(usize),
}

/// From the step that first writes a value to the last that needs it.
#[derive(Clone, Default)]
struct Life {
    first: usize,
    last: usize,
    uses: f32,
    /// Values that it would be spared a move by sharing a register with.
    partners: Vec<usize>,
}

fn lives(trace: &Trace) -> Vec<Life> {
    let mut loops: Vec<_> = (trace.steps.iter().enumerate())
        .filter_map(|(end, step)| match step.work {
            Work::Repeat { to, .. } => Some((to, Reverse(end))),
            _ => None,
        })
        .collect();
    loops.sort_unstable_by_key(|&open| Reverse(open));
    let (mut lives, mut open) = (Vec::<Life>::new(), Vec::new());
    for (index, step) in trace.steps.iter().enumerate() {
        open.retain(|&(_, Reverse(end))| end >= index);
        open.extend(std::iter::from_fn(|| loops.pop_if(|(start, _)| *start == index)));
        if step.result == Some(Operand::Value(lives.len())) {
            lives.push(Life { first: index, last: index, ..Life::default() });
        }
        let values = step.operands.iter().chain(&step.result).filter_map(|operand| match operand {
            Operand::Value(value) if step.work != Work::Nothing => Some(*value),
            _ => None,
        });
        let mut values: Vec<_> = values.collect();
        values.sort_unstable();
        values.dedup();
        for &value in &values {
            let life = &mut lives[value];
            // A value from before a loop is needed on every turn.
            let around = open.iter().find(|(start, _)| *start > life.first);
            life.last = life.last.max(around.map_or(index, |&(_, Reverse(end))| end + 1));
            life.uses += TURNS.powi(open.len().min(DEEPEST) as i32);
            if let Some(Operand::Value(result)) = step.result
                && result != value
                && step.work.overwrites()
            {
                life.partners.push(result);
                lives[result].partners.push(value);
            }
        }
    }
    lives
}

/// The place of each value, with so many `registers`, and the number of slots.
pub fn allocate(trace: &Trace, registers: usize) -> (Vec<Place>, usize) {
    let lives = lives(trace);
    let density = |life: &Life| life.uses / (life.last - life.first) as f32;
    let mut order: Vec<_> =
        (0..lives.len()).filter(|&value| lives[value].last > lives[value].first).collect();
    order.sort_by(|&a, &b| density(&lives[b]).total_cmp(&density(&lives[a])));

    // For each register, the first and last steps of the values that it holds.
    let mut taken = vec![BTreeMap::new(); registers];
    let mut places = vec![Place::Home; lives.len()];
    for value in order {
        let Life { first, last, ref partners, .. } = lives[value];
        let preferred = partners.iter().filter_map(|&partner| match places[partner] {
            Place::Register(register) => Some(register),
            _ => None,
        });
        // A step may write the register of an operand that it is the last to need.
        let is_free = |&register: &usize| {
            taken[register].range(..last).next_back().is_none_or(|(_, &end)| end <= first)
        };
        if let Some(register) = preferred.chain(0..registers).find(is_free) {
            taken[register].insert(first, last);
            places[value] = Place::Register(register);
        }
    }

    let (mut busy, mut slots) = (BinaryHeap::new(), 0);
    for (value, life) in lives.iter().enumerate() {
        if places[value] == Place::Home && trace.homes[value].is_none() {
            let free = busy.peek().is_some_and(|&Reverse((last, _))| last <= life.first);
            let slot = free.then(|| busy.pop()).flatten().map_or(slots, |Reverse((_, slot))| slot);
            slots = slots.max(slot + 1);
            busy.push(Reverse((life.last, slot)));
            places[value] = Place::Spill(slot);
        }
    }
    (places, slots)
}

impl Work {
    /// Whether its instruction writes over an operand, or is not needed if it does.
    fn overwrites(self) -> bool {
        use proofmark_simd::Primitive::{MulAdd, Select};
        matches!(self, Self::Copy | Self::Primitive(MulAdd | Select))
    }
}
