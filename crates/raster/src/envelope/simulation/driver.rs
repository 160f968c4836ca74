//! A simulated driver, which runs a program on one invocation in any way that the specs allow.
//!
//! Its errors are taken from WGSL's table, and not from `precision`. It works in `f64` on Rust's own
//! functions, so it shares no float arithmetic with the bounds.

use std::collections::HashSet;
use std::f64::consts::PI;

use fastrand::Rng;

use crate::program::{Action, EndlessLoop, Instruction, Machine, Op, Program, Reg};

/// Always, never, or by the toss of a coin each time.
#[derive(Clone, Copy, Debug)]
pub struct Habit(Option<bool>);

impl Habit {
    fn new(rng: &mut Rng) -> Self {
        Self([Some(true), Some(false), None][rng.usize(..3)])
    }

    fn holds(self, rng: &mut Rng) -> bool {
        self.0.unwrap_or_else(|| rng.bool())
    }
}

/// How one driver behaves.
#[derive(Clone, Copy, Debug)]
pub struct Habits {
    /// It keeps every result in 64 bits.
    is_wide: bool,
    rounds_to_nearest: Habit,
    /// Otherwise it rounds, and errs, upwards.
    upwards: Habit,
    fuses: Habit,
    flushes: Habit,
    regroups: Habit,
    /// The multiple of each function's allowed error that it makes.
    pub error: f64,
}

impl Habits {
    pub fn new(rng: &mut Rng) -> Self {
        let [rounds_to_nearest, upwards, fuses, flushes, regroups] =
            [0; 5].map(|_| Habit::new(rng));
        let (is_wide, error) = (rng.u8(..6) == 0, f64::from(rng.u8(..4).min(1)));
        Self { is_wide, rounds_to_nearest, upwards, fuses, flushes, regroups, error }
    }
}

#[derive(Clone)]
enum Value {
    Bits(u32),
    /// A sum that has yet to be worked out, and whether a factor has been distributed over it.
    Terms(Vec<f64>, bool),
}

fn float(value: f64) -> Value {
    Value::Terms(vec![value], false)
}

fn ulp(x: f64) -> f64 {
    let size = x.abs() as f32;
    f64::from(size - size.next_down())
}

pub struct Driver<'a> {
    habits: Habits,
    rng: &'a mut Rng,
    registers: Vec<Value>,
    /// The operations that have been run.
    seen: &'a mut HashSet<Op>,
}

impl<'a> Driver<'a> {
    /// The outputs of `program`, given the value of each of its inputs.
    pub fn run(
        program: &Program,
        inputs: &[f32],
        habits: Habits,
        rng: &'a mut Rng,
        seen: &'a mut HashSet<Op>,
    ) -> Vec<f64> {
        let mut driver =
            Self { habits, rng, registers: vec![Value::Bits(0); program.registers], seen };
        let inputs = program.inputs.iter().map(|input| input.1).zip(inputs.iter().copied());
        for (register, value) in program.constants.iter().copied().chain(inputs) {
            driver.registers[register as usize] = Value::Bits(value.to_bits());
        }
        driver.interpret(&program.prologue).and_then(|()| driver.interpret(&program.body)).unwrap();
        program.outputs.iter().map(|&output| driver.total(driver.get(output))).collect()
    }

    fn get(&self, register: Reg) -> Value {
        self.registers[register as usize].clone()
    }

    fn flush(&mut self, x: f64) -> f64 {
        let is_subnormal = x.abs() < f64::from(f32::MIN_POSITIVE);
        if is_subnormal && self.habits.flushes.holds(self.rng) { 0.0 } else { x }
    }

    fn round(&mut self, x: f64) -> f64 {
        let (x, habits) = (self.flush(x), self.habits);
        let nearest = x as f32;
        if habits.is_wide {
            return x;
        } else if f64::from(nearest) == x || habits.rounds_to_nearest.holds(self.rng) {
            return nearest.into();
        }
        f64::from(match (habits.upwards.holds(self.rng), f64::from(nearest) > x) {
            (true, false) => nearest.next_up(),
            (false, true) => nearest.next_down(),
            _ => nearest,
        })
    }

    /// A float as far from `x` as `error` allows.
    fn off(&mut self, x: f64, error: f64) -> f64 {
        let sign = if self.habits.upwards.holds(self.rng) { 1.0 } else { -1.0 };
        let (allowed, flushed) = (self.habits.error * error, self.flush(x));
        let far = (x + sign * allowed) as f32;
        let inwards = if sign > 0.0 { far.next_down() } else { far.next_up() };
        let is_too_far = allowed > 0.0 && (f64::from(far) - x).abs() > allowed;
        // A zero is exact, and no relative error changes a sign.
        match f64::from(if is_too_far { inwards } else { far }) {
            result if (flushed == 0.0 || result.signum() != x.signum()) && error < 1e-30 => 0.0,
            result => result,
        }
    }

    fn off_by_ulp(&mut self, x: f64, count: f64) -> f64 {
        self.off(x, count * ulp(x))
    }

    fn terms(&mut self, value: Value) -> (Vec<f64>, bool) {
        match value {
            Value::Terms(terms, distributed)
                if terms.len() == 1 || self.habits.regroups.holds(self.rng) =>
            {
                (terms, distributed)
            }
            other => (vec![self.total(other)], false),
        }
    }

    /// Adds a value's terms up, in any order.
    fn total(&mut self, value: Value) -> f64 {
        let mut terms = match value {
            Value::Bits(bits) => return self.flush(f32::from_bits(bits).into()),
            Value::Terms(terms, _) => terms,
        };
        self.rng.shuffle(&mut terms);
        let sum = terms[1..].iter().fold(terms[0], |sum, term| self.round(sum + term));
        self.round(sum)
    }

    fn bits(&mut self, value: Value) -> u32 {
        match value {
            Value::Bits(bits) => bits,
            float => (self.total(float) as f32).to_bits(),
        }
    }

    fn add(&mut self, a: Value, b: Value, sign: f64) -> Value {
        let ((mut terms, first), (more, second)) = (self.terms(a), self.terms(b));
        terms.extend(more.iter().map(|term| sign * term));
        Value::Terms(terms, first || second)
    }

    /// `scale` of a value, or of each of its terms.
    fn distribute(&mut self, value: Value, scale: impl Fn(&mut Self, f64) -> f64) -> Value {
        let terms = match self.terms(value) {
            (terms, false) if terms.len() > 1 => terms,
            (terms, _) => vec![self.total(Value::Terms(terms, false))],
        };
        let distributed = terms.len() > 1;
        Value::Terms(terms.into_iter().map(|term| scale(self, term)).collect(), distributed)
    }

    fn multiply(&mut self, a: Value, b: Value) -> Value {
        let (sum, factor) = if self.rng.bool() { (a, b) } else { (b, a) };
        let factor = self.total(factor);
        self.distribute(sum, |this, term| {
            let product = this.round(term) * factor;
            if this.habits.fuses.holds(this.rng) { product } else { this.round(product) }
        })
    }

    /// There is no default arm: a new operation must be simulated.
    fn operate(&mut self, op: Op, operands: [Value; 4]) -> Value {
        use Op::*;
        let [a, b, c, d] = operands.clone();
        let [x, y, z, w] = operands.clone().map(|operand| self.total(operand));
        let truth = |holds: bool| Value::Bits(if holds { !0 } else { 0 });
        float(match op {
            Add => return self.add(a, b, 1.0),
            Sub => return self.add(a, b, -1.0),
            Neg => return self.add(Value::Bits(0), a, -1.0),
            Mul => return self.multiply(a, b),
            Square => x * x,
            MulAdd => {
                let product = self.multiply(a, b);
                return self.add(product, c, 1.0);
            }
            Div => {
                let is_exact = y != 0.0 && (y as f32).to_bits() << 9 == 0;
                return self.distribute(a, |this, term| {
                    let quotient = this.round(term) / y;
                    if is_exact { this.round(quotient) } else { this.off_by_ulp(quotient, 2.5) }
                });
            }
            Abs => x.abs(),
            Min => x.min(y),
            Max => x.max(y),
            Sqrt if x == 0.0 || self.habits.is_wide => x.sqrt(),
            Sqrt => {
                let inverse = self.off_by_ulp(1.0 / x.sqrt(), 2.0);
                self.off_by_ulp(1.0 / inverse, 2.5)
            }
            InverseSqrt => self.off_by_ulp(1.0 / x.sqrt(), 2.0),
            Exp2 => self.off_by_ulp(x.exp2(), 3.0 + 2.0 * x.abs().min(150.0)),
            // Stands for the infinity that makes a power of 0 come out as 0.
            PowLog2 if x == 0.0 && y > 0.0 => -1e20,
            Log2 | PowLog2 if (0.5..=2.0).contains(&x) => self.off(x.log2(), 2f64.powi(-21)),
            Log2 | PowLog2 => self.off_by_ulp(x.log2(), 3.0),
            Sin | Cos => {
                let angle = if x.abs() > PI { self.off_by_ulp(x, 2.0) } else { x };
                self.off(if op == Sin { angle.sin() } else { angle.cos() }, 2f64.powi(-11))
            }
            Atan2 => self.off_by_ulp(x.atan2(y), 4096.0),
            MipLevel | CubeLevel => unreachable!("these programs read no texture"),
            Floor => x.floor(),
            Trunc => x.trunc(),
            Round => x.round_ties_even(),
            RoundEitherWay => {
                if self.rng.bool() {
                    x.floor()
                } else {
                    x.ceil()
                }
            }
            Exponent if x == 0.0 => -126.0,
            Exponent => x.log2().floor() + 1.0,
            Less => return truth(x < y),
            LessEqual => return truth(x <= y),
            Equal => return truth(x == y),
            Either => return truth(self.bits(a) != 0 && self.rng.bool()),
            Select => return if self.bits(a) != 0 { b } else { c },
            FromSint => f64::from(self.bits(a) as i32),
            FromUint => f64::from(self.bits(a)),
            Within => x.clamp(y, z),
            InverseSine => self.off(x, 6.81e-5),
            HyperbolicTangent => self.off(x, 1e-5),
            MayFlush => x,
            Mixed if self.rng.bool() => x,
            Mixed => {
                let rest = self.round(1.0 - w);
                let (first, second) = (self.round(y * rest), self.round(z * w));
                self.round(first + second)
            }
            Pin | Require => return Value::Bits(self.bits(a)),
            ToSint | ToUint | IntAdd | IntSub | IntMul | SintDiv | UintDiv | IntEqual
            | SintLess | UintLess | And | Or | Xor | ShiftLeft | SintShiftRight
            | UintShiftRight | LeadingZeros | CountOnes | ReverseBits => {
                let operands = [a, b, c, d].map(|operand| f32::from_bits(self.bits(operand)));
                return Value::Bits(op.fold(operands).to_bits());
            }
        })
    }
}

impl Machine for Driver<'_> {
    fn any(&self, mask: Reg) -> bool {
        !matches!(self.get(mask), Value::Bits(0))
    }

    fn execute(&mut self, instruction: &Instruction, _: &mut u32) -> Result<(), EndlessLoop> {
        let operands = instruction.operands.map(|register| self.get(register));
        self.registers[instruction.results[0] as usize] = match (instruction.action, &operands[0]) {
            (Action::Op(op), _) => {
                self.seen.insert(op);
                let [a, b, ..] = instruction.operands;
                if op == Op::MulAdd && a == b {
                    let square = self.operate(Op::Square, operands.clone());
                    self.add(square, operands[2].clone(), 1.0)
                } else {
                    self.operate(op, operands)
                }
            }
            (Action::Carry { .. }, bits @ Value::Bits(_)) => bits.clone(),
            (Action::Carry { .. }, terms) => float(self.total(terms.clone())),
            (other, _) => unreachable!("these programs have no {other:?}"),
        };
        Ok(())
    }
}
