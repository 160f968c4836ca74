//! What each operation computes, written once for the interpreters and the compiler.

use std::cell::Cell;

use proofmark_simd::math;
use proofmark_simd::*;

use super::Op;

/// The difference of `value` across or down each quad: in each lane's own row or column if it is
/// `fine`, and otherwise in the first.
#[inline(always)]
pub fn derivative<L: Lanes>(value: L, vertical: bool, fine: bool) -> L {
    let value = Word(value);
    match (vertical, fine) {
        (true, true) => (value.within_quads([2, 3, 2, 3]) - value.within_quads([0, 1, 0, 1])).0,
        (false, true) => (value.within_quads([1, 1, 3, 3]) - value.within_quads([0, 0, 2, 2])).0,
        (true, false) => (value.within_quads([2; 4]) - value.within_quads([0; 4])).0,
        (false, false) => (value.within_quads([1; 4]) - value.within_quads([0; 4])).0,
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
        Op::FromUint => |a| from_uint(a),
        // WGSL saturates at the last float that the integer type can hold.
        Op::ToSint => |a| a.min(2_147_483_520.0).max(-2_147_483_648.0).float_to_int(),
        Op::ToUint => |a| to_uint(a.min(4_294_967_040.0).max(0.0)),
        Op::IntAdd => |a, b| a.int_add(b),
        Op::IntSub => |a, b| a.int_sub(b),
        Op::IntMul => |a, b| a.int_mul(b),
        Op::SintDiv => |a, b| {
            let (a_sign, b_sign) = (a.signed_shift_right(31), b.signed_shift_right(31));
            negated_if(a_sign ^ b_sign, uint_div(negated_if(a_sign, a), negated_if(b_sign, b)))
        },
        Op::UintDiv => |a, b| uint_div(a, b),
        Op::IntEqual => |a, b| a.int_equal(b),
        Op::SintLess => |a, b| b.int_greater(a),
        Op::UintLess => |a, b| uint_less(a, b),
        Op::And => |a, b| a & b,
        Op::Or => |a, b| a | b,
        Op::Xor => |a, b| a ^ b,
        Op::ShiftLeft => |a, b| a.shift_left(b & 31),
        Op::SintShiftRight => |a, b| a.signed_shift_right(b & 31),
        Op::UintShiftRight => |a, b| a.shift_right(b & 31),
        Op::Either => |a| a.like(0.0),
        Op::Within | Op::InverseSine | Op::HyperbolicTangent | Op::MayFlush => |a| a,
        Op::CubeLevel | Op::Mixed | Op::Pin | Op::Require => |a| a,
    }
    lane_by_lane {
        Op::LeadingZeros => |a| a.leading_zeros(),
        Op::CountOnes => |a| a.count_ones(),
        Op::ReverseBits => |a| a.reverse_bits(),
    }
}

impl Op {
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

#[inline(always)]
fn from_uint<L: Lanes>(a: Word<L>) -> Word<L> {
    a.shift_right(16).int_to_float().mul_add(65536.0, (a & 0xffff).int_to_float())
}

/// For a float that an unsigned integer can hold.
#[inline(always)]
fn to_uint<L: Lanes>(a: Word<L>) -> Word<L> {
    let large = a.like(SIGN as f32).less_equal(a);
    (a - (large & SIGN as f32)).float_to_int() | large.sign()
}

#[inline(always)]
fn uint_less<L: Lanes>(a: Word<L>, b: Word<L>) -> Word<L> {
    (b ^ SIGN).int_greater(a ^ SIGN)
}

#[inline(always)]
fn negated_if<L: Lanes>(condition: Word<L>, integer: Word<L>) -> Word<L> {
    (integer ^ condition).int_sub(condition)
}

/// `a / b`, or `a` if `b` is 0. A float quotient that errs low is short by at most 3,073; the same
/// on what is left is short by at most 1.
#[inline(always)]
fn uint_div<L: Lanes>(a: Word<L>, b: Word<L>) -> Word<L> {
    let b = b.int_sub(b.int_equal(0));
    let inverse = a.like(1.0 - 4.0 * f32::EPSILON) / from_uint(b);
    let first = to_uint(from_uint(a) * inverse);
    let second = first.int_add((from_uint(a.int_sub(first.int_mul(b))) * inverse).float_to_int());
    second.int_add(1).int_add(uint_less(a.int_sub(second.int_mul(b)), b))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Integers around each power of two, and others all over the range.
    fn integers() -> Vec<u32> {
        let near =
            (0..32).flat_map(|bit| [-1, 0, 1].map(|by| (1u32 << bit).wrapping_add_signed(by)));
        let scattered = (1..100u32).map(|n| n.wrapping_mul(0x9e37_79b9) >> (n % 32));
        near.chain(scattered).flat_map(|value| [value, value.wrapping_neg()]).collect()
    }

    fn fold(op: Op, a: u32, b: u32) -> u32 {
        op.fold([a, b, 0, 0].map(f32::from_bits)).to_bits()
    }

    #[test]
    fn division_by_way_of_floats_is_exact() {
        for (a, b) in
            integers().into_iter().flat_map(|a| integers().into_iter().map(move |b| (a, b)))
        {
            // A multiple of the divisor and the number before it are the hardest.
            let multiple = a - a.checked_rem(b).unwrap_or(0);
            for a in [a, multiple, multiple.wrapping_sub(1)] {
                assert_eq!(fold(Op::UintDiv, a, b), a.checked_div(b).unwrap_or(a), "{a} / {b}");
                let signed = (a as i32).checked_div(b as i32).unwrap_or(a as i32);
                assert_eq!(fold(Op::SintDiv, a, b) as i32, signed, "{} / {}", a as i32, b as i32);
            }
        }
    }

    #[test]
    fn conversions_round_and_saturate_as_wgsl_says() {
        for a in integers() {
            assert_eq!(f32::from_bits(fold(Op::FromUint, a, 0)), a as f32);
            for x in [a as f32, a as f32 * -0.75, a as f32 * 1.25] {
                assert_eq!(fold(Op::ToUint, x.to_bits(), 0), (x as u32).min(4_294_967_040));
                assert_eq!(fold(Op::ToSint, x.to_bits(), 0) as i32, (x as i32).min(2_147_483_520));
            }
        }
    }
}
