//! Operators and conversions.

use naga::{BinaryOperator as Binary, ScalarKind, UnaryOperator};
use proofmark_simd::SIGN;

use super::Tree;
use crate::program::builder::Builder;
use crate::program::{Op, Reg, ZERO};

impl Builder {
    /// `op` on corresponding scalars.
    pub(super) fn each<const N: usize>(&mut self, op: Op, trees: [&Tree; N]) -> Tree {
        Tree::zip(trees, &mut |operands| self.op(op, operands))
    }

    /// `op` over all the scalars of `tree`, from the left.
    pub(super) fn reduce(&mut self, op: Op, tree: &Tree) -> Reg {
        tree.leaves().into_iter().reduce(|a, b| self.op(op, [a, b])).unwrap_or(ZERO)
    }

    pub(super) fn dot(&mut self, a: &Tree, b: &Tree) -> Reg {
        let products = self.each(Op::Mul, [a, b]);
        self.reduce(Op::Add, &products)
    }

    pub(super) fn unary(&mut self, op: UnaryOperator, kind: ScalarKind, x: Reg) -> Reg {
        match (op, kind) {
            (UnaryOperator::Negate, ScalarKind::Float) => self.op(Op::Neg, [x]),
            (UnaryOperator::Negate, _) => self.op(Op::IntSub, [ZERO, x]),
            _ => self.not(x),
        }
    }

    pub(super) fn binary(&mut self, op: Binary, kind: ScalarKind, a: &Tree, b: &Tree) -> Tree {
        let rank = |tree: &Tree| match tree {
            Tree::Leaf(_) => 0,
            Tree::Node(members) => 1 + usize::from(matches!(members[0], Tree::Node(_))),
        };
        match (op, rank(a), rank(b)) {
            (Binary::Multiply, 1, 2) => {
                Tree::vector(b.members().iter().map(|column| self.dot(a, column)))
            }
            (Binary::Multiply, 2, 1) => self.binary(op, kind, b, &a.transposed()),
            (Binary::Multiply, 2, 2) => Tree::Node(
                b.members().iter().map(|column| self.binary(op, kind, a, column)).collect(),
            ),
            _ => Tree::zip([a, b], &mut |[a, b]| self.scalar_binary(op, kind, a, b)),
        }
    }

    pub(super) fn scalar_binary(&mut self, op: Binary, kind: ScalarKind, a: Reg, b: Reg) -> Reg {
        let by_kind = |float, sint, uint| match kind {
            ScalarKind::Float => float,
            ScalarKind::Sint => sint,
            _ => uint,
        };
        let mut other = |op, a, b| self.scalar_binary(op, kind, a, b);
        let op = match op {
            Binary::Add => by_kind(Op::Add, Op::IntAdd, Op::IntAdd),
            Binary::Subtract => by_kind(Op::Sub, Op::IntSub, Op::IntSub),
            Binary::Multiply => by_kind(Op::Mul, Op::IntMul, Op::IntMul),
            Binary::Divide => by_kind(Op::Div, Op::SintDiv, Op::UintDiv),
            Binary::Equal => by_kind(Op::Equal, Op::IntEqual, Op::IntEqual),
            Binary::Less => by_kind(Op::Less, Op::SintLess, Op::UintLess),
            Binary::LessEqual if kind == ScalarKind::Float => Op::LessEqual,
            Binary::And | Binary::LogicalAnd => Op::And,
            Binary::InclusiveOr | Binary::LogicalOr => Op::Or,
            Binary::ExclusiveOr => Op::Xor,
            Binary::ShiftLeft => Op::ShiftLeft,
            Binary::ShiftRight if kind == ScalarKind::Sint => Op::SintShiftRight,
            Binary::ShiftRight => Op::UintShiftRight,
            Binary::Greater => return other(Binary::Less, b, a),
            Binary::GreaterEqual => return other(Binary::LessEqual, b, a),
            Binary::LessEqual | Binary::NotEqual => {
                let opposite =
                    other(if op == Binary::NotEqual { Binary::Equal } else { Binary::Less }, b, a);
                return self.not(opposite);
            }
            Binary::Modulo => return self.remainder(kind, a, b),
        };
        self.op(op, [a, b])
    }

    fn remainder(&mut self, kind: ScalarKind, a: Reg, b: Reg) -> Reg {
        let mut quotient = self.scalar_binary(Binary::Divide, kind, a, b);
        if kind == ScalarKind::Float {
            quotient = self.op(Op::Trunc, [quotient]);
        }
        let whole = self.scalar_binary(Binary::Multiply, kind, quotient, b);
        let rest = self.scalar_binary(Binary::Subtract, kind, a, whole);
        if kind == ScalarKind::Float {
            return rest;
        }
        // WGSL makes the remainder 0 where it makes the quotient the dividend.
        let by_zero = self.op(Op::IntEqual, [b, ZERO]);
        self.select(by_zero, ZERO, rest)
    }

    pub(super) fn bitcast(&mut self, x: Reg, from: ScalarKind, to: ScalarKind) -> Reg {
        match (from, to) {
            _ if from == to => x,
            (_, ScalarKind::Float) => self.op(Op::MayFlush, [x]),
            (ScalarKind::Float, _) => {
                let bits = self.op(Op::Pin, [x]);
                self.with_either_zero(bits, SIGN)
            }
            _ => x,
        }
    }

    /// The `bits` of a float whose sign bit is `sign`. WGSL lets a driver ignore the sign of a zero.
    pub(super) fn with_either_zero(&mut self, bits: Reg, sign: u32) -> Reg {
        self.either(bits, |b| {
            let magnitude = b.with_bits(Op::And, bits, !sign);
            [b.op(Op::IntEqual, [magnitude, ZERO]), b.with_bits(Op::Xor, bits, sign)]
        })
    }

    pub(super) fn convert(&mut self, x: Reg, from: ScalarKind, to: ScalarKind) -> Reg {
        use ScalarKind::{Bool, Float, Sint};
        match (from, to) {
            _ if from == to => x,
            (_, Bool) => self.scalar_binary(Binary::NotEqual, from, x, ZERO),
            (Bool, _) => self.with_bits(Op::And, x, if to == Float { 1f32.to_bits() } else { 1 }),
            (Float, _) => {
                let whole = self.op(Op::Trunc, [x]);
                let whole = self.op(Op::Pin, [whole]);
                self.op(if to == Sint { Op::ToSint } else { Op::ToUint }, [whole])
            }
            (_, Float) => self.op(if from == Sint { Op::FromSint } else { Op::FromUint }, [x]),
            _ => x,
        }
    }
}
