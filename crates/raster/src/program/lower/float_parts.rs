//! Built-in functions that take a float apart: `frexp` and the conversions to and from 16 bits.

use naga::ScalarKind::{Float, Sint};

use super::Tree;
use crate::program::builder::Builder;
use crate::program::{Op, Reg, ZERO};

/// The least normal 16-bit float, and its [`Op::Exponent`].
const LEAST_NORMAL_HALF: f32 = 1.0 / 16384.0;
const LEAST_HALF_EXPONENT: f32 = -13.0;
const LARGEST_HALF: f32 = 65504.0;
pub const HALF_SIGN: u32 = 0x8000;
/// The bits of the least normal 16-bit float, and of its infinity.
const LEAST_NORMAL_HALF_BITS: u32 = 0x0400;
const INFINITE_HALF_BITS: u32 = 0x7c00;

impl Builder {
    /// 2 to the power of the integer `exponent` plus `offset`, exactly.
    fn power_of_two(&mut self, exponent: Reg, offset: i32) -> Reg {
        let biased = self.with_bits(Op::IntAdd, exponent, (127 + offset) as u32);
        self.with_bits(Op::ShiftLeft, biased, 23)
    }

    /// `x` times 2 to the power of `offset` less the whole float `exponent`; and that exponent as
    /// an integer.
    fn unscaled(&mut self, x: Reg, exponent: Reg, offset: i32) -> (Reg, Reg) {
        let exponent = self.convert(exponent, Float, Sint);
        let negated = self.op(Op::IntSub, [ZERO, exponent]);
        let scale = self.power_of_two(negated, offset);
        (self.op(Op::Mul, [x, scale]), exponent)
    }

    pub(super) fn frexp(&mut self, values: &Tree) -> Tree {
        let mut part = |second: bool| {
            values.map(|x| {
                let size = self.op(Op::Abs, [x]);
                let (exponent, zero) =
                    (self.op(Op::Exponent, [size]), self.op(Op::Equal, [x, ZERO]));
                let least = self.float(f32::MIN_POSITIVE);
                let normal = self.op(Op::Less, [least, size]);
                let defined = self.op(Op::Or, [normal, zero]);
                let exponent = self.select(zero, ZERO, exponent);
                let exponent = self.op(Op::Require, [exponent, defined]);
                // In two steps, since the inverse of the largest power is not a normal float.
                let (scaled, exponent) = self.unscaled(x, exponent, 2);
                if second { exponent } else { self.with(Op::Mul, scaled, 0.25) }
            })
        };
        Tree::Node(vec![part(false), part(true)])
    }

    /// The bits of either 16-bit float next to `x`, or of zero if `x` is below the normal ones.
    pub(super) fn half_bits(&mut self, x: Reg) -> Reg {
        let size = self.op(Op::Abs, [x]);
        let size = self.either(size, |b| [b.with(Op::Less, size, LEAST_NORMAL_HALF), ZERO]);
        let normal = self.with(Op::Max, size, LEAST_NORMAL_HALF);
        let exponent = self.op(Op::Exponent, [normal]);
        let (steps, exponent) = self.unscaled(size, exponent, 11);
        let steps = self.op(Op::RoundEitherWay, [steps]);
        let steps = self.convert(steps, Float, Sint);
        // The leading one of a normal value's steps carries into the exponent's field.
        let field = self.with_bits(Op::IntAdd, exponent, -LEAST_HALF_EXPONENT as u32);
        let field = self.with_bits(Op::ShiftLeft, field, 10);
        let (magnitude, negative) =
            (self.op(Op::IntAdd, [field, steps]), self.op(Op::Less, [x, ZERO]));
        let sign = self.with_bits(Op::And, negative, HALF_SIGN);
        let (bits, finite) =
            (self.op(Op::Or, [magnitude, sign]), self.with(Op::LessEqual, size, LARGEST_HALF));
        self.op(Op::Require, [bits, finite])
    }

    /// The value of the 16-bit float in the low bits of `bits`. A subnormal may be flushed.
    pub(super) fn half_value(&mut self, bits: Reg) -> Reg {
        let magnitude = self.with_bits(Op::And, bits, HALF_SIGN - 1);
        let finite = self.with_bits(Op::UintLess, magnitude, INFINITE_HALF_BITS);
        let magnitude = self.op(Op::Require, [magnitude, finite]);
        let magnitude = self.either(magnitude, |b| {
            // Less one, a zero is the greatest of all, and needs no choice.
            let below = b.with_bits(Op::IntSub, magnitude, 1);
            [b.with_bits(Op::UintLess, below, LEAST_NORMAL_HALF_BITS - 1), ZERO]
        });
        let field = self.with_bits(Op::UintShiftRight, magnitude, 10);
        // A subnormal has the scale of the least normal value. True is -1.
        let normal = self.op(Op::UintLess, [ZERO, field]);
        let exponent = self.op(Op::IntAdd, [field, normal]);
        let above = self.with_bits(Op::ShiftLeft, exponent, 10);
        let steps = self.op(Op::IntSub, [magnitude, above]);
        let (steps, scale) = (self.op(Op::FromSint, [steps]), self.power_of_two(exponent, -24));
        let sign = self.with_bits(Op::And, bits, HALF_SIGN);
        let sign = self.with_bits(Op::ShiftLeft, sign, 16);
        let scale = self.op(Op::Or, [scale, sign]);
        self.op(Op::Mul, [steps, scale])
    }
}
