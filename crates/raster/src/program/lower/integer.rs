//! Built-in functions of integers.

use naga::MathFunction as Fun;

use super::Tree;
use crate::program::builder::{Builder, TRUE};
use crate::program::{Op, Reg, ZERO};

impl Builder {
    /// `None` if the reference does not have `fun`.
    pub(super) fn integer_builtin(
        &mut self,
        fun: Fun,
        signed: bool,
        arguments: &[Tree],
    ) -> Option<Tree> {
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| arguments.get(index).unwrap_or(&arguments[0]));
        Some(match fun {
            Fun::Abs if !signed => a.clone(),
            Fun::Abs => a.map(|x| {
                let negated = self.op(Op::IntSub, [ZERO, x]);
                self.extreme(true, signed, x, negated)
            }),
            Fun::Min | Fun::Max => {
                Tree::zip([a, b], &mut |[a, b]| self.extreme(fun == Fun::Max, signed, a, b))
            }
            Fun::Clamp => {
                Tree::zip([a, b, c], &mut |[x, low, high]| self.clamp_integer(signed, x, low, high))
            }
            Fun::Sign => self.clamp_each(signed, a, -1, 1),
            Fun::Dot => Tree::Leaf(self.integer_dot(a, b)),
            Fun::Dot4I8Packed | Fun::Dot4U8Packed => {
                let [a, b] = [a, b].map(|word| self.unpack(word, 4, fun == Fun::Dot4I8Packed));
                Tree::Leaf(self.integer_dot(&a, &b))
            }
            Fun::CountOneBits => self.each(Op::CountOnes, [a]),
            Fun::ReverseBits => self.each(Op::ReverseBits, [a]),
            Fun::CountLeadingZeros => self.each(Op::LeadingZeros, [a]),
            Fun::CountTrailingZeros => a.map(|x| self.trailing_zeros(x)),
            Fun::FirstTrailingBit => a.map(|x| {
                let (none, zeros) = (self.op(Op::IntEqual, [x, ZERO]), self.trailing_zeros(x));
                self.op(Op::Or, [none, zeros])
            }),
            Fun::FirstLeadingBit => a.map(|x| {
                let sign = if signed { self.with_bits(Op::SintShiftRight, x, 31) } else { ZERO };
                let magnitude = self.op(Op::Xor, [x, sign]);
                let operands = [self.bits(31), self.op(Op::LeadingZeros, [magnitude])];
                self.op(Op::IntSub, operands)
            }),
            Fun::ExtractBits => {
                let (offset, count) = self.field(b.scalar(), c.scalar());
                a.map(|x| self.extract(x, offset, count, signed))
            }
            Fun::InsertBits => {
                let (offset, count) = self.field(c.scalar(), d.scalar());
                Tree::zip([a, b], &mut |[x, new]| self.insert(x, new, offset, count))
            }
            Fun::Pack4xI8 | Fun::Pack4xU8 => self.pack(a),
            Fun::Pack4xI8Clamp | Fun::Pack4xU8Clamp => {
                let (low, high) = if signed { (-128, 127) } else { (0, 255) };
                let clamped = self.clamp_each(signed, a, low, high);
                self.pack(&clamped)
            }
            Fun::Unpack4xI8 | Fun::Unpack4xU8 => self.unpack(a, 4, fun == Fun::Unpack4xI8),
            Fun::Unpack4x8unorm => self.unpack_normalized(a, 4, false),
            Fun::Unpack4x8snorm => self.unpack_normalized(a, 4, true),
            Fun::Unpack2x16unorm => self.unpack_normalized(a, 2, false),
            Fun::Unpack2x16snorm => self.unpack_normalized(a, 2, true),
            Fun::Unpack2x16float => self.unpack(a, 2, false).map(|bits| self.half_value(bits)),
            _ => return None,
        })
    }

    fn extreme(&mut self, larger: bool, signed: bool, a: Reg, b: Reg) -> Reg {
        let less = self.op(if signed { Op::SintLess } else { Op::UintLess }, [a, b]);
        if larger { self.select(less, b, a) } else { self.select(less, a, b) }
    }

    fn clamp_integer(&mut self, signed: bool, x: Reg, low: Reg, high: Reg) -> Reg {
        let raised = self.extreme(true, signed, x, low);
        self.extreme(false, signed, raised, high)
    }

    fn clamp_each(&mut self, signed: bool, tree: &Tree, low: i32, high: i32) -> Tree {
        let (low, high) = (self.bits(low as u32), self.bits(high as u32));
        tree.map(|x| self.clamp_integer(signed, x, low, high))
    }

    fn integer_dot(&mut self, a: &Tree, b: &Tree) -> Reg {
        let products = self.each(Op::IntMul, [a, b]);
        self.reduce(Op::IntAdd, &products)
    }

    fn trailing_zeros(&mut self, x: Reg) -> Reg {
        let reversed = self.op(Op::ReverseBits, [x]);
        self.op(Op::LeadingZeros, [reversed])
    }

    /// The offset and count of a bit field, cut down to fit a word.
    fn field(&mut self, offset: Reg, count: Reg) -> (Reg, Reg) {
        let word = self.bits(32);
        let offset = self.extreme(false, false, offset, word);
        let room = self.op(Op::IntSub, [word, offset]);
        (offset, self.extreme(false, false, count, room))
    }

    fn extract(&mut self, x: Reg, offset: Reg, count: Reg, signed: bool) -> Reg {
        // Shifts count modulo 32, so a negated count is 32 less the count.
        let outside = self.op(Op::IntSub, [ZERO, count]);
        let above = self.op(Op::IntSub, [outside, offset]);
        let raised = self.op(Op::ShiftLeft, [x, above]);
        let field = self
            .op(if signed { Op::SintShiftRight } else { Op::UintShiftRight }, [raised, outside]);
        let empty = self.op(Op::IntEqual, [count, ZERO]);
        self.select(empty, ZERO, field)
    }

    fn insert(&mut self, x: Reg, new: Reg, offset: Reg, count: Reg) -> Reg {
        let ones = self.extract(TRUE, ZERO, count, false);
        let (mask, new) =
            (self.op(Op::ShiftLeft, [ones, offset]), self.op(Op::ShiftLeft, [new, offset]));
        let different = self.op(Op::Xor, [x, new]);
        let flips = self.op(Op::And, [different, mask]);
        self.op(Op::Xor, [x, flips])
    }

    /// One word of equal fields, the first lowest.
    pub(super) fn pack(&mut self, fields: &Tree) -> Tree {
        let bits = 32 / fields.members().len() as u32;
        Tree::Leaf((0..).zip(fields.leaves()).fold(ZERO, |word, (index, field)| {
            let (offset, count) = (self.bits(index * bits), self.bits(bits));
            self.insert(word, field, offset, count)
        }))
    }

    fn unpack(&mut self, word: &Tree, fields: u32, signed: bool) -> Tree {
        Tree::vector((0..fields).map(|index| {
            let (offset, count) = (self.bits(index * 32 / fields), self.bits(32 / fields));
            self.extract(word.scalar(), offset, count, signed)
        }))
    }

    fn unpack_normalized(&mut self, word: &Tree, fields: u32, signed: bool) -> Tree {
        let largest = ((1u32 << (32 / fields - u32::from(signed))) - 1) as f32;
        self.unpack(word, fields, signed).map(|field| {
            let whole = self.op(Op::FromSint, [field]);
            let scaled = self.with(Op::Div, whole, largest);
            self.with(Op::Max, scaled, -1.0)
        })
    }
}
