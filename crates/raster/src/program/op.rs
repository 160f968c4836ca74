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

/// The difference of `value` across or down each quad.
#[inline(always)]
pub fn derivative<L: Lanes>(value: L, vertical: bool) -> L {
    let value = Word(value);
    if vertical {
        (value.within_quads([2, 3, 2, 3]) - value.within_quads([0, 1, 0, 1])).0
    } else {
        (value.within_quads([1, 1, 3, 3]) - value.within_quads([0, 0, 2, 2])).0
    }
}

/// Sets each vector of `$results` to `$value`, of that vector of each operand through `$view`.
macro_rules! each_vector {
    ($operand:ident, $results:ident, $view:path, |$($name:ident),+| $value:expr) => {{
        let [$($name,)+ ..] = [0, 1, 2, 3];
        $(let $name = &$operand($name)[..$results.len()];)+
        for (index, result) in $results.iter().enumerate() {
            $(let $name = $view($name[index].get());)+
            result.set($value);
        }
    }};
}

/// Makes both the interpreter and the compiler's view from one list of what the operations mean.
macro_rules! meanings {
    (
        primitives { $($op:pat => |$($name:ident),+| $value:expr,)* }
        lane_by_lane { $($slow_op:pat => |$($slow_name:ident),+| $slow_value:expr,)* }
    ) => {
        impl Op {
            /// Whether [`Op::compose`] can give it.
            pub fn is_composed(self) -> bool {
                matches!(self, $($op)|*)
            }

            /// The operation as primitives, on `operand(0..4)`.
            pub fn compose<L: Lanes>(self, operand: impl Fn(usize) -> L) -> L {
                match self {
                    $($op => {
                        let [$($name,)+ ..] = [0, 1, 2, 3];
                        $(let $name = Word(operand($name));)+
                        $value.0
                    })*
                    $($slow_op)|* => unreachable!("it has no primitives"),
                }
            }

            /// Computes the operation on the vectors of `operand(0..4)` into those of `results`.
            #[inline(always)]
            pub fn apply<'r, S: Simd>(
                self,
                simd: S,
                operand: impl Fn(usize) -> &'r [Cell<Floats<S>>],
                results: &[Cell<Floats<S>>],
            ) {
                match self {
                    $($op => each_vector!(operand, results, Word, |$($name),+| $value.0),)*
                    $($slow_op => each_vector!(operand, results, Floats::to_bits, |$($slow_name),+| {
                        let lane = |lane: usize| {
                            $(let $slow_name: u32 = $slow_name[lane];)+
                            $slow_value
                        };
                        Uints::from_fn(simd, lane).bitcast()
                    }),)*
                }
            }
        }
    };
}

const SIGN: u32 = 1 << 31;

meanings! {
    primitives {
        Op::Add => |a, b| a + b,
        Op::Sub => |a, b| a - b,
        Op::Mul => |a, b| a * b,
        Op::Square => |a| a * a,
        Op::MulAdd => |a, b, c| a.mul_add(b, c),
        Op::Div => |a, b| a / b,
        Op::Neg => |a| -a,
        Op::Abs => |a| a.abs(),
        Op::Min => |a, b| a.min(b),
        Op::Max => |a, b| a.max(b),
        Op::Sqrt => |a| a.sqrt(),
        Op::InverseSqrt => |a| a.like(1.0) / a.sqrt(),
        Op::Exp2 => |a| Word(math::exp2(a.0)),
        Op::Log2 | Op::PowLog2 => |a| Word(math::log2(a.0)),
        Op::Sin => |a| Word(math::sin(a.0)),
        Op::Cos => |a| Word(math::cos(a.0)),
        Op::Atan2 => |a, b| Word(math::atan2(a.0, b.0)),
        Op::MipLevel => |a, b, c, d| {
            Word(math::log2(a.mul_add(a, b * b).max(c.mul_add(c, d * d)).0)) * 0.5
        },
        Op::Floor => |a| a.floor(),
        Op::Trunc => |a| a.trunc(),
        Op::Round | Op::RoundEitherWay => |a| a.round(),
        Op::Exponent => |a| (a.shift_right(23) & 255).int_sub(126).int_to_float(),
        Op::Less => |a, b| a.less(b),
        Op::LessEqual => |a, b| a.less_equal(b),
        Op::Equal => |a, b| a.equal(b),
        Op::Select => |a, b, c| a.select(b, c),
        Op::FromSint => |a| a.int_to_float(),
        Op::FromUint => |a| {
            a.shift_right(16).int_to_float().mul_add(65536.0, (a & 0xffff).int_to_float())
        },
        // WGSL saturates at the last float that the integer type can hold.
        Op::ToSint => |a| a.min(2_147_483_520.0).max(-2_147_483_648.0).float_to_int(),
        Op::ToUint => |a| {
            let a = a.min(4_294_967_040.0).max(0.0);
            let large = a.like(SIGN as f32).less_equal(a);
            (a - (large & SIGN as f32)).float_to_int() | large.sign()
        },
        Op::IntAdd => |a, b| a.int_add(b),
        Op::IntSub => |a, b| a.int_sub(b),
        Op::IntMul => |a, b| a.int_mul(b),
        Op::IntEqual => |a, b| a.int_equal(b),
        Op::SintLess => |a, b| b.int_greater(a),
        Op::UintLess => |a, b| (b ^ SIGN).int_greater(a ^ SIGN),
        Op::And => |a, b| a & b,
        Op::Or => |a, b| a | b,
        Op::Xor => |a, b| a ^ b,
        Op::ShiftLeft => |a, b| a.shift_left(b & 31),
        Op::SintShiftRight => |a, b| a.signed_shift_right(b & 31),
        Op::UintShiftRight => |a, b| a.shift_right(b & 31),
        Op::Within | Op::InverseSine | Op::CubeLevel | Op::Pin | Op::Require => |a| a,
    }
    lane_by_lane {
        Op::SintDiv => |a, b| (a as i32).checked_div(b as i32).map_or(a, i32::cast_unsigned),
        Op::UintDiv => |a, b| a.checked_div(b).unwrap_or(a),
        Op::LeadingZeros => |a| a.leading_zeros(),
        Op::CountOnes => |a| a.count_ones(),
        Op::ReverseBits => |a| a.reverse_bits(),
    }
}
