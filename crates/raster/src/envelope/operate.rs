//! Each operation on forms: continuous ones carry their errors on, and steps fork.

use super::blame::{Blame, Reason};
use super::form::Form;
use super::paths::{Decision, Paths};
use super::precision::{ARCSINE, CUBE_LEVEL, HYPERBOLIC_TANGENT};
use super::span::Span;
use super::{bounds, regroup};
use crate::program::{Instruction, Op};
use proofmark_simd::*;

/// There is no default arm, so that no operation is taken to be exact unless it is listed so.
#[inline(always)]
pub fn operate<S: Simd>(
    simd: S,
    op: Op,
    instruction: &Instruction,
    registers: &[Form<S>],
    paths: &mut Paths<S>,
) {
    use Op::*;
    let &Instruction { operands, results, addends, site, .. } = instruction;
    let ([a, b, c, d], result) =
        (operands.map(|register| &registers[register as usize]), &registers[results[0] as usize]);
    let executing = &registers[instruction.mask as usize].center;
    match op {
        Add => result.regroup([a, b], site, regroup::add(a.operand(), b.operand(), addends)),
        Sub => result.regroup([a, b], site, regroup::sub(a.operand(), b.operand(), addends)),
        Mul => result.regroup([a, b], site, regroup::mul(a.operand(), b.operand())),
        Square => result.regroup([a], site, regroup::square(a.operand())),
        MulAdd if operands[0] == operands[1] => {
            result.regroup([a, c], site, regroup::square_add(a.operand(), c.operand(), addends));
        }
        MulAdd => {
            let sides = [a.operand(), b.operand(), c.operand()];
            result.regroup([a, b, c], site, regroup::mul_add(sides, addends));
        }
        Div => {
            result.regroup([a, b], site, regroup::div(a.operand(), b.span()));
            result.blame_domain(b.span().largest().simd_eq(0.0), site);
        }
        Neg => result.negate(a),
        Min | Max | Atan2 => {
            let (x, y) = (a.span(), b.span());
            let linear = match op {
                Min => bounds::minimum(x, y),
                Max => bounds::maximum(x, y),
                _ => bounds::atan2(x, y),
            };
            result.apply([a, b], site, linear);
            if op == Atan2 {
                result.blame_domain(max(x.largest(), y.largest()).simd_eq(0.0), site);
            }
        }
        Abs | Sqrt | InverseSqrt | Exp2 | Log2 | PowLog2 | Sin | Cos | Within | Mixed
        | MayFlush | InverseSine | HyperbolicTangent | CubeLevel => {
            let (x, y, nowhere) = (a.span(), b.span(), mask(simd, 0));
            let (linear, outside) = match op {
                Abs => (bounds::abs(x), nowhere),
                Sqrt => (bounds::sqrt(x), x.high.simd_lt(0.0)),
                InverseSqrt => (bounds::inverse_sqrt(x), x.high.simd_le(0.0)),
                Exp2 => (bounds::exp2(x), x.low.simd_ge(f32::MAX_EXP as f32)),
                // A plain logarithm's second operand is 0.
                Log2 | PowLog2 => (
                    bounds::log2(x, y.low.simd_gt(0.0)),
                    x.high.simd_lt(0.0) | x.high.simd_eq(0.0) & y.high.simd_le(0.0),
                ),
                Sin | Cos => (bounds::wave(x, op == Sin), nowhere),
                Mixed => (bounds::mixed(x, [y, c.span()], d.span()), nowhere),
                Within => (bounds::within(x, y, c.span()), nowhere),
                MayFlush => (bounds::same(x).or_flushed(x.signs()), nowhere),
                InverseSine => (bounds::same(x).widened(ARCSINE), nowhere),
                HyperbolicTangent => (bounds::same(x).widened(HYPERBOLIC_TANGENT), nowhere),
                CubeLevel => (bounds::same(x).widened(CUBE_LEVEL), nowhere),
                _ => unreachable!("the arm above lists it"),
            };
            result.apply([a], site, linear);
            result.blame_domain(outside, site);
        }
        MipLevel => {
            let levels = bounds::mip_level([a.span(), b.span(), c.span(), d.span()]);
            result.set_between(levels, &[a, b, c, d], site);
        }
        FromSint | FromUint => {
            let nearest = op.apply_once(simd, [&a.center; 4]);
            result.set_between(bounds::from_integer(nearest), &[], site);
        }
        Floor | Trunc | Round | RoundEitherWay | Exponent => {
            let Span { center, low, high } = a.span();
            let (low, high) = match op {
                RoundEitherWay => (low.floor(), high.ceil()),
                _ => {
                    (op.apply_once(simd, [&low.into(); 4]), op.apply_once(simd, [&high.into(); 4]))
                }
            };
            let lanes = is_true(executing.get());
            let open = (high - low).simd_eq(1.0) & lanes;
            let likely = op.apply_once(simd, [&center.into(); 4]).simd_eq(high);
            let up = paths.fork(Decision { lanes, open, likely, operands: &[a], site });
            let taken = pick(up, high, low);
            result.set_between([taken, pick(open, taken, high)], &[a], site);
        }
        Less | LessEqual | Equal => {
            let (x, y) = (a.span(), b.span());
            let (always, possibly) = match op {
                Less => (x.high.simd_lt(y.low), x.low.simd_lt(y.high)),
                LessEqual => (x.high.simd_le(y.low), x.low.simd_le(y.high)),
                _ => (
                    x.high.simd_le(y.low) & y.high.simd_le(x.low),
                    x.low.simd_le(y.high) & y.low.simd_le(x.high),
                ),
            };
            let always = always & x.is_defined() & y.is_defined();
            let (lanes, open) = (is_true(executing.get()), possibly & !always);
            let likely = match op {
                Less => x.center.simd_lt(y.center),
                LessEqual => x.center.simd_le(y.center),
                _ => x.center.simd_eq(y.center),
            };
            let holds = paths.fork(Decision { lanes, open, likely, operands: &[a, b], site });
            result.set_exact(truth(always | holds));
        }
        Either => {
            let (lanes, open) = (is_true(executing.get()), is_true(a.center.get()));
            let decision = Decision { lanes, open, likely: mask(simd, 0), operands: &[], site };
            result.set_exact(truth(paths.fork(decision)));
        }
        Select => result.select(is_true(a.center.get()), b, c),
        Pin | Require => {
            let (x, lanes) = (a.span(), is_true(executing.get()));
            if op == Require {
                let outside = !is_true(b.center.get());
                paths.lose(outside & lanes, Blame::new(Reason::Undefined, site).splat(simd));
            }
            let in_doubt = a.residual.get().simd_gt(0.0) | x.low.simd_lt(x.high);
            let own = Blame::new(Reason::Bits, site).splat(simd);
            paths.lose(in_doubt & lanes, x.is_loose().select(a.blame.get(), own));
            result.set_exact(x.center);
        }
        ToSint | ToUint | IntAdd | IntSub | IntMul | SintDiv | UintDiv | IntEqual | SintLess
        | UintLess | And | Or | Xor | ShiftLeft | SintShiftRight | UintShiftRight
        | LeadingZeros | CountOnes | ReverseBits => {
            result.set_exact(op.apply_once(simd, [&a.center, &b.center, &c.center, &d.center]));
        }
    }
}
