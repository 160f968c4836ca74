//! Turns traces into functions: where their operands lie, and how they jump and return.

use std::collections::HashMap;

use iced_x86::{Code, Instruction, Register};
use proofmark_simd::Primitive;

use super::allocate::{Place, allocate};
use super::encode::{Assembler, Location, SCRATCH};
use super::trace::{Operand, Step, Trace, Work};
use super::{COPIES, REGISTER_BYTES, Target};

// The arguments of a kernel, in the System V convention.
/// The group's lanes of the interpreter's first register.
const GROUP: Register = Register::RDI;
/// The start of that register.
const REGISTERS: Register = Register::RSI;
const TURNS_LEFT: Register = Register::EDX;

pub struct Emitter {
    assembler: Assembler,
    /// Where a vector of each constant lies, ahead of the code.
    constants: HashMap<u32, usize>,
    /// The program's registers. The slots of a kernel follow them.
    registers: usize,
    most_slots: usize,
}

impl Emitter {
    pub fn new(target: Target, registers: usize, traces: &[Trace]) -> Self {
        let (mut bytes, mut constants) = (Vec::new(), HashMap::new());
        for operand in traces.iter().flat_map(|trace| &trace.steps).flat_map(|step| step.operands) {
            if let Operand::Constant(bits) = operand {
                constants.entry(bits).or_insert_with(|| {
                    let start = bytes.len();
                    bytes.extend(bits.to_le_bytes().repeat(target.registers().0 / 4));
                    start
                });
            }
        }
        Self { assembler: Assembler::new(target, bytes), constants, registers, most_slots: 0 }
    }

    /// The bytes, and how many of the interpreter's registers they touch.
    pub fn finish(self) -> (Vec<u8>, usize) {
        let spilled = self.most_slots * self.assembler.target.group_bytes();
        (self.assembler.bytes, self.registers + spilled.div_ceil(REGISTER_BYTES))
    }

    /// Appends a kernel, and returns where it starts.
    pub fn kernel(&mut self, trace: &Trace) -> usize {
        let free = self.assembler.target.registers().1 - SCRATCH.len();
        let (places, slots) = allocate(trace, free / COPIES);
        self.most_slots = self.most_slots.max(slots);
        // Where each step starts; and where each forward jump ends, with the step that it is to.
        let (mut starts, mut skips) = (Vec::new(), Vec::new());
        for step in &trace.steps {
            starts.push(self.assembler.bytes.len());
            let locate = |this: &Self, operand, copy| this.locate(trace, &places, operand, copy);
            match step.work {
                Work::Nothing => {}
                Work::Skip { to } => {
                    self.test(std::array::from_fn(|copy| locate(self, step.operands[0], copy)));
                    skips.push((self.jump_ahead(Code::Je_rel32_64), to));
                }
                Work::Repeat { to, line } => {
                    self.test(std::array::from_fn(|copy| locate(self, step.operands[0], copy)));
                    self.repeat(starts[to], line);
                }
                _ => (0..COPIES).for_each(|copy| self.compute(trace, &places, step, copy)),
            }
        }
        starts.push(self.assembler.bytes.len());
        skips.into_iter().for_each(|(jump, to)| self.land(jump, starts[to]));
        self.assembler.push(Instruction::with2(Code::Mov_r32_rm32, Register::EAX, TURNS_LEFT));
        self.leave();
        starts[0]
    }

    fn locate(&self, trace: &Trace, places: &[Place], operand: Operand, copy: usize) -> Location {
        let target = self.assembler.target;
        let (within, start) = (copy * target.registers().0, |of: usize| of * REGISTER_BYTES);
        if let Operand::Varying(register) | Operand::Uniform(register) = operand {
            assert!((register as usize) < self.registers, "the code checks no bounds");
        }
        match operand {
            Operand::Constant(bits) => Location::Memory(Register::RIP, self.constants[&bits]),
            Operand::Varying(register) => {
                Location::Memory(GROUP, start(register as usize) + within)
            }
            Operand::Uniform(register) => Location::Memory(REGISTERS, start(register as usize)),
            Operand::Value(value) => match places[value] {
                Place::Register(number) => {
                    Location::Register(SCRATCH.len() + COPIES * number + copy)
                }
                Place::Spill(slot) => {
                    let offset = start(self.registers) + slot * target.group_bytes() + within;
                    Location::Memory(REGISTERS, offset)
                }
                Place::Home => {
                    let home = trace.homes[value].expect("any other value has a slot");
                    self.locate(trace, places, Operand::Varying(home), copy)
                }
            },
        }
    }

    fn compute(&mut self, trace: &Trace, places: &[Place], step: &Step, copy: usize) {
        let locate = |operand| self.locate(trace, places, operand, copy);
        let result = step.result.expect("only jumps have no result");
        let (operands, place) = (step.operands.map(locate), locate(result));
        let (mut register, in_memory) = match (place, result) {
            (Location::Register(register), Operand::Value(value)) => {
                (register, trace.homes[value].map(Operand::Varying).map(locate))
            }
            _ => (SCRATCH[0], Some(place)),
        };
        match step.work {
            Work::Primitive(primitive) => self.assembler.primitive(primitive, register, operands),
            _ if register == SCRATCH[0] => {
                register = self.assembler.in_register(operands[0], register)
            }
            _ => self.assembler.load(register, operands[0]),
        }
        in_memory.into_iter().for_each(|place| self.assembler.store(place, register));
    }

    /// Sets the zero flag if no lane of any copy is true.
    fn test(&mut self, masks: [Location; COPIES]) {
        let any = masks.into_iter().reduce(|any, mask| {
            self.assembler.primitive(Primitive::Or, SCRATCH[0], [any, mask, any]);
            Location::Register(SCRATCH[0])
        });
        let any = self.assembler.in_register(any.expect("there is a copy"), SCRATCH[0]);
        self.assembler.test(any);
    }

    /// Unless the zero flag is set, takes a turn and goes back to `start`.
    fn repeat(&mut self, start: usize, line: u32) {
        let exit = self.jump_ahead(Code::Je_rel32_64);
        self.assembler.push(Instruction::with2(Code::Sub_rm32_imm8, TURNS_LEFT, 1));
        self.assembler.push(Instruction::with_branch(Code::Jae_rel32_64, start as u64));
        let negated = line.max(1).wrapping_neg();
        self.assembler.push(Instruction::with2(Code::Mov_r32_imm32, Register::EAX, negated));
        self.leave();
        self.land(exit, self.assembler.bytes.len());
    }

    fn leave(&mut self) {
        self.assembler.push(Ok(Instruction::with(Code::Retnq)));
    }

    /// Appends a jump for [`Emitter::land`] to complete, and returns where it ends.
    fn jump_ahead(&mut self, code: Code) -> usize {
        self.assembler.push(Instruction::with_branch(code, 0));
        self.assembler.bytes.len()
    }

    /// A jump ends in its distance.
    fn land(&mut self, jump: usize, at: usize) {
        self.assembler.bytes[jump - 4..jump].copy_from_slice(&((at - jump) as u32).to_le_bytes());
    }
}
