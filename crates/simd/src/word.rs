//! Arithmetic that is written once, and is either carried out on vectors or recorded for a compiler.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Sub};

use crate::*;

/// The sign bit of a float or of a signed integer.
pub const SIGN: u32 = 1 << 31;

/// What a processor does to each lane of up to three operands `a`, `b` and `c`, in one instruction.
/// A boolean has all its bits set, or none. Operands are floats unless the name says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the rest are named after their operators")]
pub enum Primitive {
    Add,
    Sub,
    Mul,
    Div,
    /// [`fma`].
    MulAdd,
    /// [`min`].
    Min,
    /// [`max`].
    Max,
    Sqrt,
    Floor,
    Trunc,
    /// To the nearest whole number, and on a tie to the even one.
    Round,
    Less,
    LessEqual,
    Equal,
    /// `b` if `a`, else `c`.
    Select,
    /// The float nearest to a signed integer.
    FromInt,
    /// A float within the range of a signed integer, without its fraction.
    ToInt,
    IntAdd,
    IntSub,
    IntMul,
    IntEqual,
    /// Of signed integers.
    IntGreater,
    And,
    Or,
    Xor,
    /// By fewer than 32 bits, as are the other shifts.
    ShiftLeft,
    ShiftRight,
    SignedShiftRight,
    /// [`within_quads`].
    WithinQuads([u8; 4]),
}

/// Lanes of 32 bits, or something that stands for them.
pub trait Lanes: Copy {
    /// Lanes of the same kind, each with `bits`.
    fn constant(self, bits: u32) -> Self;

    /// The result of `primitive`, which ignores the operands that it does not take.
    fn apply(primitive: Primitive, operands: [Self; 3]) -> Self;
}

impl<S: Simd> Lanes for Floats<S> {
    #[inline(always)]
    fn constant(self, bits: u32) -> Self {
        floats(self.simd, f32::from_bits(bits))
    }

    #[inline(always)]
    fn apply(primitive: Primitive, [a, b, c]: [Self; 3]) -> Self {
        let (x, y) = (a.bitcast::<Ints<S>>(), b.bitcast::<Ints<S>>());
        match primitive {
            Primitive::Add => a + b,
            Primitive::Sub => a - b,
            Primitive::Mul => a * b,
            Primitive::Div => a / b,
            Primitive::MulAdd => fma(a, b, c),
            Primitive::Min => min(a, b),
            Primitive::Max => max(a, b),
            Primitive::Sqrt => a.sqrt(),
            Primitive::Floor => a.floor(),
            Primitive::Trunc => a.trunc(),
            Primitive::Round => a.round_ties_even(),
            Primitive::Less => truth(a.simd_lt(b)),
            Primitive::LessEqual => truth(a.simd_le(b)),
            Primitive::Equal => truth(a.simd_eq(b)),
            Primitive::Select => pick(is_true(a), b, c),
            Primitive::FromInt => x.to_float(),
            Primitive::ToInt => a.to_int::<Ints<S>>().bitcast(),
            Primitive::IntAdd => (x + y).bitcast(),
            Primitive::IntSub => (x - y).bitcast(),
            Primitive::IntMul => (x * y).bitcast(),
            Primitive::IntEqual => truth(x.simd_eq(y)),
            Primitive::IntGreater => truth(x.simd_gt(y)),
            Primitive::And => (x & y).bitcast(),
            Primitive::Or => (x | y).bitcast(),
            Primitive::Xor => (x ^ y).bitcast(),
            Primitive::ShiftLeft => (x << y).bitcast(),
            Primitive::ShiftRight => (a.to_bits() >> b.to_bits()).bitcast(),
            Primitive::SignedShiftRight => (x >> y).bitcast(),
            Primitive::WithinQuads(order) => within_quads(a, order),
        }
    }
}

/// [`Lanes`] with an operator or a method for each [`Primitive`].
#[derive(Clone, Copy)]
pub struct Word<L>(pub L);

/// A [`Word`], or a number that stands for a constant one.
pub trait Operand<L> {
    /// Its lanes, of the same kind as `like`.
    fn lanes(self, like: L) -> L;
}

impl<L> Operand<L> for Word<L> {
    #[inline(always)]
    fn lanes(self, _: L) -> L {
        self.0
    }
}

impl<L: Lanes> Operand<L> for f32 {
    #[inline(always)]
    fn lanes(self, like: L) -> L {
        like.constant(self.to_bits())
    }
}

impl<L: Lanes> Operand<L> for u32 {
    #[inline(always)]
    fn lanes(self, like: L) -> L {
        like.constant(self)
    }
}

macro_rules! methods {
    ($($name:ident($($operand:ident),*) = $primitive:ident,)*) => {$(
        #[doc = concat!("[`Primitive::", stringify!($primitive), "`].")]
        #[inline(always)]
        pub fn $name(self $(, $operand: impl Operand<L>)*) -> Self {
            let [a, b, c, ..] = [self.0, $($operand.lanes(self.0),)* self.0, self.0];
            Self(L::apply(Primitive::$primitive, [a, b, c]))
        }
    )*};
}

impl<L: Lanes> Word<L> {
    methods! {
        mul_add(b, c) = MulAdd, min(b) = Min, max(b) = Max, sqrt() = Sqrt,
        floor() = Floor, trunc() = Trunc, round() = Round,
        less(b) = Less, less_equal(b) = LessEqual, equal(b) = Equal, select(b, c) = Select,
        int_to_float() = FromInt, float_to_int() = ToInt,
        int_add(b) = IntAdd, int_sub(b) = IntSub, int_mul(b) = IntMul,
        int_equal(b) = IntEqual, int_greater(b) = IntGreater,
        shift_left(b) = ShiftLeft, shift_right(b) = ShiftRight,
        signed_shift_right(b) = SignedShiftRight,
    }

    /// [`Primitive::WithinQuads`].
    #[inline(always)]
    pub fn within_quads(self, order: [u8; 4]) -> Self {
        Self(L::apply(Primitive::WithinQuads(order), [self.0; 3]))
    }

    /// `value` as a word of the same kind.
    #[inline(always)]
    pub fn like(self, value: impl Operand<L>) -> Self {
        Self(value.lanes(self.0))
    }

    /// The float without its sign.
    #[inline(always)]
    pub fn abs(self) -> Self {
        self & !SIGN
    }

    /// The sign bit alone.
    #[inline(always)]
    pub fn sign(self) -> Self {
        self & SIGN
    }
}

impl<L: Lanes> Neg for Word<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self ^ SIGN
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident = $primitive:ident,)*) => {$(
        impl<L: Lanes, R: Operand<L>> $trait<R> for Word<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: R) -> Self {
                Self(L::apply(Primitive::$primitive, [self.0, other.lanes(self.0), self.0]))
            }
        }
    )*};
}

operators! {
    Add::add = Add, Sub::sub = Sub, Mul::mul = Mul, Div::div = Div,
    BitAnd::bitand = And, BitOr::bitor = Or, BitXor::bitxor = Xor,
}
