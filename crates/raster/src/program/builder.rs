//! Emits instructions, folding constants, reusing equal values and hoisting uniform ones.

use std::collections::HashMap;

use super::{Action, Input, Instruction, Op, Program, Purpose, Reg, UNUSED, ZERO};

/// The boolean with all bits set.
pub const TRUE: Reg = 1;

#[derive(Clone, Copy, Default)]
struct Facts {
    constant: Option<u32>,
    /// The same in all lanes of all batches of a draw.
    uniform: bool,
    /// Depends on an operation that [`Op::decides`].
    decided: bool,
    /// The factors, if it is a product that differs between lanes.
    factors: Option<[Reg; 2]>,
    /// The value whose bits it inverts.
    opposite: Option<Reg>,
}

type Key = (Action, [Reg; 4], Reg);

/// A program under construction, in which each value has a register of its own.
pub struct Builder {
    pub program: Program,
    /// The line that new instructions come from.
    pub line: u32,
    /// The lanes that execute new instructions.
    pub mask: Reg,
    purpose: Purpose,
    facts: Vec<Facts>,
    constants: HashMap<u32, Reg>,
    known: HashMap<Key, [Reg; 4]>,
    /// The keys of `known` that hold only until the enclosing [`Builder::end_scope`].
    scoped: Vec<Key>,
}

/// Where a branch or a loop began.
pub struct Scope {
    pub start: usize,
    scoped: usize,
    mask: Reg,
}

impl Builder {
    pub fn new(purpose: Purpose) -> Self {
        let mut builder = Self {
            program: Program::default(),
            line: 1,
            mask: ZERO,
            purpose,
            facts: Vec::new(),
            constants: HashMap::new(),
            known: HashMap::new(),
            scoped: Vec::new(),
        };
        assert_eq!([builder.bits(0), builder.bits(!0)], [ZERO, TRUE]);
        builder.mask = builder.input(Input::Live);
        builder
    }

    fn value(&mut self, facts: Facts) -> Reg {
        self.facts.push(facts);
        self.program.registers = self.facts.len();
        self.facts.len() as Reg - 1
    }

    /// A value of which nothing is known.
    pub fn opaque(&mut self) -> Reg {
        self.value(Facts { decided: true, ..Facts::default() })
    }

    pub fn input(&mut self, input: Input) -> Reg {
        let value = self.value(Facts::default());
        self.program.inputs.push((input, value));
        value
    }

    pub fn bits(&mut self, bits: u32) -> Reg {
        if let Some(&value) = self.constants.get(&bits) {
            return value;
        }
        let value = self.value(Facts { constant: Some(bits), uniform: true, ..Facts::default() });
        self.constants.insert(bits, value);
        self.program.constants.push((value, f32::from_bits(bits)));
        value
    }

    pub fn float(&mut self, value: f32) -> Reg {
        self.bits(value.to_bits())
    }

    pub fn constant(&self, value: Reg) -> Option<u32> {
        self.facts[value as usize].constant
    }

    /// `op` on as many operands as it takes.
    pub fn op<const N: usize>(&mut self, op: Op, given: [Reg; N]) -> Reg {
        let operands = padded(given);
        let nominal = self.purpose == Purpose::Nominal;
        if let Some(value) = self.simplify(op, operands) {
            return value;
        }
        if nominal && op.is_hint() {
            return operands[0];
        }
        if let [Some(a), Some(b), Some(c), Some(d)] = operands.map(|value| self.constant(value))
            && (nominal || op.is_exact())
        {
            return self.float(op.fold([a, b, c, d].map(f32::from_bits)));
        }
        if let Some(value) = self.fuse(op, operands[0], operands[1]) {
            return value;
        }
        let [value] = self.emit(Action::Op(op), operands);
        let facts = &mut self.facts[value as usize];
        facts.opposite = (op == Op::Xor && operands[1] == TRUE).then_some(operands[0]);
        facts.factors = match op {
            Op::Mul if !facts.uniform => Some([operands[0], operands[1]]),
            Op::Square if !facts.uniform => Some([operands[0]; 2]),
            _ => None,
        };
        value
    }

    /// A sum or a difference with a product in it, as one instruction per batch. A negation comes
    /// free where its operand is uniform.
    fn fuse(&mut self, op: Op, a: Reg, b: Reg) -> Option<Reg> {
        let facts = |value: Reg| self.facts[value as usize];
        let operands = match (op, facts(a).factors, facts(b).factors) {
            (Op::Add, _, Some([x, y])) => [x, y, a],
            (Op::Add, Some([x, y]), _) => [x, y, b],
            (Op::Sub, Some([x, y]), _) if facts(b).uniform => [x, y, self.op(Op::Neg, [b])],
            (Op::Sub, _, Some([x, y])) if facts(x).uniform => [self.op(Op::Neg, [x]), y, a],
            (Op::Sub, _, Some([x, y])) if facts(y).uniform => [x, self.op(Op::Neg, [y]), a],
            _ => return None,
        };
        Some(self.op(Op::MulAdd, operands))
    }

    /// `op` on a value and a float constant.
    pub fn with(&mut self, op: Op, value: Reg, constant: f32) -> Reg {
        let constant = self.float(constant);
        self.op(op, [value, constant])
    }

    /// `op` on a value and an integer constant.
    pub fn with_bits(&mut self, op: Op, value: Reg, constant: u32) -> Reg {
        let constant = self.bits(constant);
        self.op(op, [value, constant])
    }

    pub fn not(&mut self, value: Reg) -> Reg {
        self.op(Op::Xor, [value, TRUE])
    }

    pub fn select(&mut self, condition: Reg, accept: Reg, reject: Reg) -> Reg {
        self.op(Op::Select, [condition, accept, reject])
    }

    fn simplify(&mut self, op: Op, [a, b, c, _]: [Reg; 4]) -> Option<Reg> {
        let is_one = |value| self.constant(value) == Some(1f32.to_bits());
        Some(match (op, a, b) {
            (Op::Xor, _, TRUE) => self.facts[a as usize].opposite?,
            (Op::Select, _, _) if let Some(opposite) = self.facts[a as usize].opposite => {
                self.select(opposite, c, b)
            }
            (Op::Select, TRUE, _) => b,
            (Op::Select, ZERO, _) => c,
            (Op::Select, _, _) if b == c => b,
            (Op::Select, _, TRUE) if c == ZERO => a,
            (Op::Select, _, ZERO) if c == TRUE => self.not(a),
            (Op::And, ZERO, _) | (Op::And, _, ZERO) => ZERO,
            (Op::Or, TRUE, _) | (Op::Or, _, TRUE) => TRUE,
            (Op::And | Op::Require, x, TRUE) | (Op::And, TRUE, x) => x,
            (Op::Or | Op::IntAdd | Op::Add, x, ZERO) | (Op::Or | Op::IntAdd | Op::Add, ZERO, x) => {
                x
            }
            (Op::Mul, _, _) if is_one(a) => b,
            (Op::Mul, _, _) if is_one(b) => a,
            (Op::Mul, _, _) if a == b => self.op(Op::Square, [a]),
            _ => return None,
        })
    }

    pub fn derivative(&mut self, value: Reg, vertical: bool, defined: Reg) -> Reg {
        let after_decision = self.facts[value as usize].decided;
        let defined = if self.purpose == Purpose::Bounds { defined } else { ZERO };
        self.emit::<2, 1>(Action::Derivative { vertical, after_decision }, [value, defined])[0]
    }

    /// An action with `N` operands and `M` results.
    pub fn emit<const N: usize, const M: usize>(
        &mut self,
        action: Action,
        operands: [Reg; N],
    ) -> [Reg; M] {
        let operands = padded(operands);
        let decides = match action {
            Action::Op(op) => op.decides(),
            Action::Sample { .. } | Action::Fetch { .. } => true,
            _ => false,
        } && self.purpose == Purpose::Bounds;
        let mask = if decides { self.mask } else { ZERO };
        let key = (action, operands, mask);
        if !self.known.contains_key(&key) {
            let of = operands.map(|value| self.facts[value as usize]);
            let uniform = !decides && of.iter().all(|facts| facts.uniform);
            let decided = decides || of.iter().any(|facts| facts.decided);
            let mut results = [UNUSED; 4];
            results[..M].fill_with(|| self.value(Facts { uniform, decided, ..Facts::default() }));
            let instruction = Instruction { action, operands, mask, results, line: self.line };
            if uniform {
                self.program.prologue.push(instruction);
            } else {
                self.program.body.push(instruction);
                self.scoped.push(key);
            }
            self.known.insert(key, results);
        }
        std::array::from_fn(|index| self.known[&key][index])
    }

    /// Appends an instruction that is neither shared nor moved.
    pub fn control(&mut self, action: Action, operand: Reg, mask: Reg, result: Reg) {
        let (operands, results) = (padded([operand]), [result, UNUSED, UNUSED, UNUSED]);
        self.program.body.push(Instruction { action, operands, mask, results, line: self.line });
    }

    /// Starts code that only the lanes `mask` execute.
    pub fn begin_scope(&mut self, mask: Reg) -> Scope {
        let mask = std::mem::replace(&mut self.mask, mask);
        Scope { start: self.program.body.len(), scoped: self.scoped.len(), mask }
    }

    /// Ends it. Its values are not reused afterwards, since it may have been skipped.
    pub fn end_scope(&mut self, scope: &Scope) {
        for key in self.scoped.drain(scope.scoped..) {
            self.known.remove(&key);
        }
        self.mask = scope.mask;
    }
}

fn padded<const N: usize>(operands: [Reg; N]) -> [Reg; 4] {
    std::array::from_fn(|index| operands.get(index).copied().unwrap_or(ZERO))
}
