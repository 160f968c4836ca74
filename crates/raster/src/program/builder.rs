//! Emits instructions, folding constants, reusing equal values and hoisting uniform ones.

use std::collections::HashMap;

use super::{Action, Construct, Input, Instruction, Op, Program, Purpose, Reg, Site, UNUSED, ZERO};

/// The boolean with all bits set.
pub const TRUE: Reg = 1;
/// What an undefined operation gives, other than its nominal result: a plain number within 0 to 1.
pub const OTHER_RESULT: f32 = 0.6;
/// A sine times this much has errors of whole 8-bit levels, and is taken for a hash.
const HASH_FACTOR: f32 = 64.0;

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
    /// How many additions it is the result of.
    additions: u8,
    is_sine: bool,
}

type Key = (Action, [Reg; 4], Reg);

/// A program under construction, in which each value has a register of its own.
pub struct Builder {
    pub program: Program,
    /// The line that new instructions come from, and what is written there.
    pub line: u32,
    pub construct: Construct,
    /// The lanes in which an operation has left its domain since this was last taken.
    pub undefined: Reg,
    /// The lanes that execute new instructions.
    pub mask: Reg,
    pub purpose: Purpose,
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
            construct: Construct::default(),
            undefined: ZERO,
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
        if let Some(value) = self.simplify(op, operands) {
            return value;
        }
        let value = self.unchecked(op, operands);
        // The bits of 0 are the first index too, and the logarithm of a power of 1.
        let other = if matches!(op, Op::Require | Op::PowLog2) { 0.0 } else { OTHER_RESULT };
        self.undefined_where(value, other, |b| b.outside_domain(op, operands))
    }

    fn unchecked(&mut self, op: Op, operands: [Reg; 4]) -> Reg {
        let nominal = self.purpose != Purpose::Bounds;
        if nominal && op.is_hint() {
            return operands[0];
        }
        if let [Some(a), Some(b), Some(c), Some(d)] = operands.map(|value| self.constant(value))
            && (nominal || op.is_exact())
        {
            return self.float(op.fold([a, b, c, d].map(f32::from_bits)));
        }
        let choices = self.purpose.choices();
        if choices.fused
            && let Some(value) = self.fuse(op, operands[0], operands[1])
        {
            return value;
        }
        if choices.reciprocal && op == Op::Div && self.constant(operands[0]) != Some(1f32.to_bits())
        {
            let one = self.float(1.0);
            let reciprocal = self.op(Op::Div, [one, operands[1]]);
            return self.op(Op::Mul, [operands[0], reciprocal]);
        }
        let [value] = self.emit(Action::Op(op), operands);
        let [a, b, c, _] = operands.map(|operand| self.facts[operand as usize].additions);
        let facts = &mut self.facts[value as usize];
        facts.is_sine = matches!(op, Op::Sin | Op::Cos);
        facts.additions = match op {
            Op::Add | Op::Sub => a.saturating_add(b).saturating_add(1),
            Op::MulAdd => c.saturating_add(1),
            Op::Neg => a,
            Op::Select => b.max(c),
            _ => 0,
        };
        facts.opposite = (op == Op::Xor && operands[1] == TRUE).then_some(operands[0]);
        facts.factors = match op {
            Op::Mul if !facts.uniform => Some([operands[0], operands[1]]),
            Op::Square if !facts.uniform => Some([operands[0]; 2]),
            _ => None,
        };
        value
    }

    /// `value`, which is undefined in the lanes `outside`, and could as well be `other` there. The
    /// bounds need no telling.
    pub fn undefined_where(
        &mut self,
        value: Reg,
        other: f32,
        outside: impl FnOnce(&mut Self) -> Reg,
    ) -> Reg {
        let outside = if self.purpose == Purpose::Bounds { ZERO } else { outside(self) };
        if outside == ZERO {
            return value;
        }
        self.undefined = self.op(Op::Or, [self.undefined, outside]);
        if !self.purpose.choices().other_undefined_results {
            return value;
        }
        let other = self.float(other);
        self.select(outside, other, value)
    }

    /// The lanes in which WGSL leaves the result of `op` undefined.
    fn outside_domain(&mut self, op: Op, [a, b, ..]: [Reg; 4]) -> Reg {
        match op {
            Op::Sqrt => self.op(Op::Less, [a, ZERO]),
            Op::InverseSqrt | Op::Log2 => self.op(Op::LessEqual, [a, ZERO]),
            Op::PowLog2 => {
                let sides = [self.op(Op::LessEqual, [a, ZERO]), self.op(Op::LessEqual, [b, ZERO])];
                let either = [self.op(Op::Less, [a, ZERO]), self.op(Op::And, sides)];
                self.op(Op::Or, either)
            }
            Op::Exp2 => {
                let overflow = self.float(f32::MAX_EXP as f32);
                self.op(Op::LessEqual, [overflow, a])
            }
            Op::Div => self.op(Op::Equal, [b, ZERO]),
            Op::Atan2 => {
                let zeros = [a, b].map(|side| self.op(Op::Equal, [side, ZERO]));
                self.op(Op::And, zeros)
            }
            Op::Require => self.not(b),
            _ => ZERO,
        }
    }

    /// `value`, or what a driver may give in its place: `other` makes the lanes in which it may,
    /// and that result.
    pub fn either(&mut self, value: Reg, other: impl FnOnce(&mut Self) -> [Reg; 2]) -> Reg {
        if self.purpose != Purpose::Bounds {
            return value;
        }
        let [lanes, other] = other(self);
        let taken = self.op(Op::Either, [lanes, other]);
        self.select(taken, other, value)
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
            (Op::Either, ZERO, _) => ZERO,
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

    pub fn derivative(&mut self, value: Reg, [vertical, fine]: [bool; 2], defined: Reg) -> Reg {
        let after_decision = self.facts[value as usize].decided;
        let defined = if self.purpose == Purpose::Bounds { defined } else { ZERO };
        self.emit::<2, 1>(Action::Derivative { vertical, fine, after_decision }, [value, defined])
            [0]
    }

    pub fn site(&self) -> Site {
        Site::new(self.line, self.construct)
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
            let sides = if action == Action::Op(Op::MulAdd) { [3, 2] } else { [0, 1] };
            let addends = sides.map(|side| of[side].additions.saturating_add(1));
            let magnifies = |sine: Facts, by: Facts| {
                let is_large = |bits| f32::from_bits(bits).abs() >= HASH_FACTOR;
                sine.is_sine && by.constant.is_some_and(is_large)
            };
            let is_hash = matches!(action, Action::Op(Op::Mul | Op::MulAdd))
                && (magnifies(of[0], of[1]) || magnifies(of[1], of[0]));
            let site =
                if is_hash { Site::new(self.line, Construct::SineHash) } else { self.site() };
            if is_hash {
                self.name_sine(operands, site);
            }
            let instruction = Instruction { action, operands, mask, results, addends, site };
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

    /// Gives the `site` of a hash to the sine among its `factors`, where its precision may be lost first.
    fn name_sine(&mut self, factors: [Reg; 4], site: Site) {
        let recent = self.program.body.iter_mut().rev().take(16);
        for step in recent.filter(|step| factors[..2].contains(&step.results[0])) {
            step.site = site;
        }
    }

    /// Appends an instruction that is neither shared nor moved.
    pub fn control(&mut self, action: Action, operand: Reg, mask: Reg, result: Reg) {
        let (operands, results) = (padded([operand]), [result, UNUSED, UNUSED, UNUSED]);
        let (addends, site) = ([1; 2], self.site());
        self.program.body.push(Instruction { action, operands, mask, results, addends, site });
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
