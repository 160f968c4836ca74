//! The operations that all of WGSL's arithmetic is lowered to, and what each one means.

use crate::math;
use crate::simd::{each, is_true, truth};

/// A function of up to four 32-bit operands, lane by lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Square,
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
        matches!(self, Floor | Trunc | Round | Less | LessEqual | Equal | Pin | Require)
    }

    /// Whether the result has no rounding error when the operands have none.
    pub fn is_exact(self) -> bool {
        use Op::*;
        !matches!(
            self,
            Add | Sub
                | Mul
                | Square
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
                | Require
        )
    }

    /// Computes the operation on `operand(0..4)` and hands the result to `store`.
    #[inline(always)]
    pub fn apply<R, const N: usize>(
        self,
        registers: &mut R,
        operand: impl Fn(&R, usize) -> &[f32; N],
        store: impl FnOnce(&mut R, [f32; N]),
    ) {
        macro_rules! lanes {
            ($from:expr, $into:expr, |$($name:ident),+| $value:expr) => {{
                let [$($name,)+ ..] = [0, 1, 2, 3];
                $(let $name = operand(registers, $name);)+
                let result = each!(|lane| {
                    $(let $name = $from($name[lane]);)+
                    $into($value)
                });
                store(registers, result)
            }};
        }
        macro_rules! float {
            ($($rest:tt)+) => { lanes!(f32::from, f32::from, $($rest)+) };
        }
        macro_rules! uint {
            ($($rest:tt)+) => { lanes!(f32::to_bits, f32::from_bits, $($rest)+) };
        }
        match self {
            Self::Add => float!(|a, b| a + b),
            Self::Sub => float!(|a, b| a - b),
            Self::Mul => float!(|a, b| a * b),
            Self::Square => float!(|a| a * a),
            Self::Div => float!(|a, b| a / b),
            Self::Neg => float!(|a| -a),
            Self::Abs => float!(|a| a.abs()),
            Self::Min => float!(|a, b| math::min(a, b)),
            Self::Max => float!(|a, b| math::max(a, b)),
            Self::Sqrt => float!(|a| a.sqrt()),
            Self::InverseSqrt => float!(|a| 1.0 / a.sqrt()),
            Self::Exp2 => float!(|a| math::exp2(a)),
            Self::Log2 | Self::PowLog2 => float!(|a| math::log2(a)),
            Self::Sin => float!(|a| math::sin(a)),
            Self::Cos => float!(|a| math::cos(a)),
            Self::Atan2 => float!(|a, b| math::atan2(a, b)),
            Self::MipLevel => {
                float!(|a, b, c, d| 0.5 * math::log2(math::max(a * a + b * b, c * c + d * d)))
            }
            Self::Floor => float!(|a| a.floor()),
            Self::Trunc => float!(|a| a.trunc()),
            Self::Round => float!(|a| a.round_ties_even()),
            Self::Less => float!(|a, b| truth(a < b)),
            Self::LessEqual => float!(|a, b| truth(a <= b)),
            Self::Equal => float!(|a, b| truth(a == b)),
            Self::Select => float!(|a, b, c| if is_true(a) { b } else { c }),
            Self::FromSint => float!(|a| a.to_bits() as i32 as f32),
            Self::FromUint => float!(|a| a.to_bits() as f32),
            // WGSL saturates at the last float that the integer type can hold.
            Self::ToSint => float!(|a| f32::from_bits(math::min(a, 2_147_483_520.0) as i32 as u32)),
            Self::ToUint => float!(|a| f32::from_bits(math::min(a, 4_294_967_040.0) as u32)),
            Self::IntAdd => uint!(|a, b| a.wrapping_add(b)),
            Self::IntSub => uint!(|a, b| a.wrapping_sub(b)),
            Self::IntMul => uint!(|a, b| a.wrapping_mul(b)),
            Self::SintDiv => uint!(|a, b| (a as i32).checked_div(b as i32).map_or(a, |q| q as u32)),
            Self::UintDiv => uint!(|a, b| a.checked_div(b).unwrap_or(a)),
            Self::IntEqual => uint!(|a, b| truth(a == b).to_bits()),
            Self::SintLess => uint!(|a, b| truth((a as i32) < b as i32).to_bits()),
            Self::UintLess => uint!(|a, b| truth(a < b).to_bits()),
            Self::And => uint!(|a, b| a & b),
            Self::Or => uint!(|a, b| a | b),
            Self::Xor => uint!(|a, b| a ^ b),
            Self::ShiftLeft => uint!(|a, b| a.wrapping_shl(b)),
            Self::SintShiftRight => uint!(|a, b| (a as i32).wrapping_shr(b) as u32),
            Self::UintShiftRight => uint!(|a, b| a.wrapping_shr(b)),
            Self::LeadingZeros => uint!(|a| a.leading_zeros()),
            Self::CountOnes => uint!(|a| a.count_ones()),
            Self::ReverseBits => uint!(|a| a.reverse_bits()),
            Self::Within | Self::InverseSine | Self::CubeLevel | Self::Pin | Self::Require => {
                float!(|a| a)
            }
        }
    }

    /// The operation on one set of operands.
    pub fn fold(self, operands: [f32; 4]) -> f32 {
        let mut registers = operands.map(|operand| [operand]);
        self.apply(&mut registers, |all, index| &all[index], |all, result| all[0] = result);
        registers[0][0]
    }
}
