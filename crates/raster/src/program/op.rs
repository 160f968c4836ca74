//! The operations that all of WGSL's arithmetic is lowered to, and what each one means.

use std::cell::Cell;

use proofmark_simd::math;
use proofmark_simd::*;

/// A function of up to four 32-bit operands, lane by lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Square,
    /// `a * b + c`.
    MulAdd,
    Div,
    Neg,
    Abs,
    Min,
    Max,
    Sqrt,
    InverseSqrt,
    Exp2,
    Log2,
    /// `log2(a)` on the way to `pow(a, b)`, where `a` may be 0 if `b` is positive.
    PowLog2,
    Sin,
    Cos,
    Atan2,
    /// The mip level for the derivatives `du/dx, dv/dx, du/dy, dv/dy`, in texels.
    MipLevel,
    Floor,
    Trunc,
    Round,
    /// The whole number on either side of `a`, as the driver likes.
    RoundEitherWay,
    /// The exponent that `frexp` gives a positive `a`, as a float.
    Exponent,
    Less,
    LessEqual,
    Equal,
    /// `b` if `a`, else `c`.
    Select,
    FromSint,
    FromUint,
    ToSint,
    ToUint,
    IntAdd,
    IntSub,
    IntMul,
    SintDiv,
    UintDiv,
    IntEqual,
    SintLess,
    UintLess,
    And,
    Or,
    Xor,
    ShiftLeft,
    SintShiftRight,
    UintShiftRight,
    LeadingZeros,
    CountOnes,
    ReverseBits,
    /// `a`, which is known to lie from `b` to `c`.
    Within,
    /// `a`, the result of `asin`, which drivers compute less well than its formula.
    InverseSine,
    /// `a`, a mip level in a cube map, where drivers approximate more.
    CubeLevel,
    /// `a`, whose bits matter, so that no error in it can be tolerated.
    Pin,
    /// `a`, where the result of the shader is undefined unless `b`.
    Require,
}

impl Op {
    /// Whether it returns `a` unchanged, and only tells the envelope something.
    pub fn is_hint(self) -> bool {
        matches!(
            self,
            Self::Within | Self::InverseSine | Self::CubeLevel | Self::Pin | Self::Require
        )
    }

    /// Whether a small error in an operand can change the result by a step. For such operations
    /// the envelope must know which lanes are executing.
    pub fn decides(self) -> bool {
        use Op::*;
        matches!(
            self,
            Floor
                | Trunc
                | Round
                | RoundEitherWay
                | Exponent
                | Less
                | LessEqual
                | Equal
                | Pin
                | Require
        )
    }

    /// Whether the result has no rounding error when the operands have none.
    pub fn is_exact(self) -> bool {
        use Op::*;
        !matches!(
            self,
            Add | Sub
                | Mul
                | Square
                | MulAdd
                | Div
                | Sqrt
                | InverseSqrt
                | Exp2
                | Log2
                | PowLog2
                | Sin
                | Cos
                | Atan2
                | MipLevel
                | FromSint
                | FromUint
                | InverseSine
                | CubeLevel
                | RoundEitherWay
                | Require
        )
    }

    /// Computes the operation on the vectors of `operand(0..4)` into those of `results`.
    #[inline(always)]
    pub fn apply<'r, S: Simd>(
        self,
        simd: S,
        operand: impl Fn(usize) -> &'r [Cell<Floats<S>>],
        results: &[Cell<Floats<S>>],
    ) {
        macro_rules! on {
            ($type:ident |$($name:ident),+| $value:expr) => {{
                let [$($name,)+ ..] = [0, 1, 2, 3];
                $(let $name = &operand($name)[..results.len()];)+
                for (index, result) in results.iter().enumerate() {
                    $(let $name = $name[index].get().bitcast::<$type<S>>();)+
                    result.set($value.bitcast());
                }
            }};
        }
        match self {
            Self::Add => on!(Floats | a, b | a + b),
            Self::Sub => on!(Floats | a, b | a - b),
            Self::Mul => on!(Floats | a, b | a * b),
            Self::Square => on!(Floats | a | a * a),
            Self::MulAdd => on!(Floats | a, b, c | fma(a, b, c)),
            Self::Div => on!(Floats | a, b | a / b),
            Self::Neg => on!(Floats | a | -a),
            Self::Abs => on!(Floats | a | a.abs()),
            Self::Min => on!(Floats | a, b | min(a, b)),
            Self::Max => on!(Floats | a, b | max(a, b)),
            Self::Sqrt => on!(Floats | a | a.sqrt()),
            Self::InverseSqrt => on!(Floats | a | 1.0 / a.sqrt()),
            Self::Exp2 => on!(Floats | a | math::exp2(a)),
            Self::Log2 | Self::PowLog2 => on!(Floats | a | math::log2(a)),
            Self::Sin => on!(Floats | a | math::sin(a)),
            Self::Cos => on!(Floats | a | math::cos(a)),
            Self::Atan2 => on!(Floats | a, b | math::atan2(a, b)),
            Self::MipLevel => {
                on!(Floats | a, b, c, d | 0.5 * math::log2(max(fma(a, a, b * b), fma(c, c, d * d))))
            }
            Self::Floor => on!(Floats | a | a.floor()),
            Self::Trunc => on!(Floats | a | a.trunc()),
            Self::Round | Self::RoundEitherWay => on!(Floats | a | a.round_ties_even()),
            Self::Exponent => on!(Ints | a | math::to_float((a >> 23 & 255) - 126)),
            Self::Less => on!(Floats | a, b | truth(a.simd_lt(b))),
            Self::LessEqual => on!(Floats | a, b | truth(a.simd_le(b))),
            Self::Equal => on!(Floats | a, b | truth(a.simd_eq(b))),
            Self::Select => on!(Floats | a, b, c | pick(is_true(a), b, c)),
            Self::FromSint => on!(Ints | a | a.to_float::<Floats<S>>()),
            Self::FromUint => on!(Uints | a | a.to_float::<Floats<S>>()),
            // WGSL saturates at the last float that the integer type can hold.
            Self::ToSint => on!(Floats | a | min(a, 2_147_483_520.0).to_int_precise::<Ints<S>>()),
            Self::ToUint => on!(Floats | a | min(a, 4_294_967_040.0).to_int_precise::<Uints<S>>()),
            Self::IntAdd => on!(Uints | a, b | a + b),
            Self::IntSub => on!(Uints | a, b | a - b),
            Self::IntMul => on!(Uints | a, b | a * b),
            Self::SintDiv => on!(
                Ints | a,
                b | { Ints::from_fn(simd, |lane| a[lane].checked_div(b[lane]).unwrap_or(a[lane])) }
            ),
            Self::UintDiv => on!(
                Uints | a,
                b | {
                    Uints::from_fn(simd, |lane| a[lane].checked_div(b[lane]).unwrap_or(a[lane]))
                }
            ),
            Self::IntEqual => on!(Uints | a, b | truth(a.simd_eq(b))),
            Self::SintLess => on!(Ints | a, b | truth(a.simd_lt(b))),
            Self::UintLess => on!(Uints | a, b | truth(a.simd_lt(b))),
            Self::And => on!(Uints | a, b | a & b),
            Self::Or => on!(Uints | a, b | a | b),
            Self::Xor => on!(Uints | a, b | a ^ b),
            Self::ShiftLeft => on!(Uints | a, b | a << (b & 31)),
            Self::SintShiftRight => on!(Ints | a, b | a >> (b & 31)),
            Self::UintShiftRight => on!(Uints | a, b | a >> (b & 31)),
            Self::LeadingZeros => {
                on!(Uints | a | Uints::from_fn(simd, |lane| a[lane].leading_zeros()))
            }
            Self::CountOnes => on!(Uints | a | a.count_ones()),
            Self::ReverseBits => on!(Uints | a | a.reverse_bits()),
            Self::Within | Self::InverseSine | Self::CubeLevel | Self::Pin | Self::Require => {
                on!(Floats | a | a)
            }
        }
    }

    /// The operation on one vector of each operand.
    #[simd]
    pub fn apply_once<S: Simd>(self, simd: S, operands: [&Cell<Floats<S>>; 4]) -> Floats<S> {
        let result = [Cell::new(floats(simd, 0.0))];
        self.apply(simd, |index| std::slice::from_ref(operands[index]), &result);
        result[0].get()
    }

    /// The operation on one set of operands.
    pub fn fold(self, operands: [f32; 4]) -> f32 {
        dispatch!(InstructionSet::best(), simd => {
            let operands = operands.map(|operand| Cell::new(floats(simd, operand)));
            self.apply_once(simd, operands.each_ref())[0]
        })
    }
}
