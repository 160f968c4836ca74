//! Each operation on forms: continuous ones carry their errors on, and steps fork.

use super::bounds;
use super::form::Form;
use super::paths::Paths;
use super::precision::{ARCSINE, CUBE_LEVEL};
use super::span::Span;
use crate::program::{Instruction, Op};
use proofmark_simd::*;

#[inline(always)]
pub fn operate<S: Simd>(
    simd: S,
    op: Op,
    instruction: &Instruction,
    registers: &[Form<S>],
    paths: &mut Paths<S>,
) {
    let &Instruction { operands, results, line, .. } = instruction;
    let ([a, b, c, d], result) =
        (operands.map(|register| &registers[register as usize]), &registers[results[0] as usize]);
    let executing = &registers[instruction.mask as usize].center;
    match op {
        Op::Add => result.apply([a, b], line, bounds::add(a.span(), b.span())),
        Op::Sub => result.apply([a, b], line, bounds::sub(a.span(), b.span())),
        Op::Mul => result.apply([a, b], line, bounds::mul(a.span(), b.span())),
        Op::Square => result.apply([a], line, bounds::square(a.span())),
        Op::MulAdd if operands[0] == operands[1] => {
            result.apply([a, c], line, bounds::square_add(a.span(), c.span()));
        }
        Op::MulAdd => result.apply([a, b, c], line, bounds::mul_add(a.span(), b.span(), c.span())),
        Op::Div | Op::Min | Op::Max | Op::Atan2 => {
            let linear = match op {
                Op::Div => bounds::div(a.span(), b.span()),
                Op::Min => bounds::minimum(a.span(), b.span()),
                Op::Max => bounds::maximum(a.span(), b.span()),
                _ => bounds::atan2(a.span(), b.span()),
            };
            result.apply([a, b], line, linear);
        }
        Op::Neg
        | Op::Abs
        | Op::Sqrt
        | Op::InverseSqrt
        | Op::Exp2
        | Op::Log2
        | Op::PowLog2
        | Op::Sin
        | Op::Cos
        | Op::Within
        | Op::Mixed
        | Op::InverseSine
        | Op::CubeLevel => {
            let x = a.span();
            let linear = match op {
                Op::Neg => bounds::neg(x),
                Op::Abs => bounds::abs(x),
                Op::Sqrt => bounds::sqrt(x),
                Op::InverseSqrt => bounds::inverse_sqrt(x),
                Op::Exp2 => bounds::exp2(x),
                // A plain logarithm's second operand is 0.
                Op::Log2 | Op::PowLog2 => bounds::log2(x, b.span().low.simd_gt(0.0)),
                Op::Sin | Op::Cos => bounds::wave(x, op == Op::Sin),
                Op::Mixed => bounds::mixed(x, [b.span(), c.span()], d.span()),
                Op::Within => bounds::within(x, b.span(), c.span()),
                _ => {
                    bounds::same(x).widened(if op == Op::CubeLevel { CUBE_LEVEL } else { ARCSINE })
                }
            };
            result.apply([a], line, linear);
        }
        Op::MipLevel => {
            result.set_between(
                bounds::mip_level([a.span(), b.span(), c.span(), d.span()]),
                &[a, b, c, d],
                line,
            );
        }
        Op::FromSint | Op::FromUint => {
            result.set_between(
                bounds::from_integer(op.apply_once(simd, [&a.center; 4])),
                &[],
                line,
            );
        }
        Op::Floor | Op::Trunc | Op::Round | Op::RoundEitherWay | Op::Exponent => {
            let Span { low, high, .. } = a.span();
            let (low, high) = match op {
                Op::RoundEitherWay => (low.floor(), high.ceil()),
                _ => {
                    (op.apply_once(simd, [&low.into(); 4]), op.apply_once(simd, [&high.into(); 4]))
                }
            };
            let open = (high - low).simd_eq(1.0) & is_true(executing.get());
            let taken = pick(paths.fork(is_true(executing.get()), open, line), high, low);
            result.set_between([taken, pick(open, taken, high)], &[a], line);
        }
        Op::Less | Op::LessEqual | Op::Equal => {
            let (x, y) = (a.span(), b.span());
            let (always, possibly) = match op {
                Op::Less => (x.high.simd_lt(y.low), x.low.simd_lt(y.high)),
                Op::LessEqual => (x.high.simd_le(y.low), x.low.simd_le(y.high)),
                _ => (
                    x.high.simd_le(y.low) & y.high.simd_le(x.low),
                    x.low.simd_le(y.high) & y.low.simd_le(x.high),
                ),
            };
            let always = always & x.is_defined() & y.is_defined();
            result.set_exact(truth(
                always | paths.fork(is_true(executing.get()), possibly & !always, line),
            ));
        }
        Op::Select => result.select(is_true(a.center.get()), b, c),
        Op::Pin | Op::Require => {
            let x = a.span();
            let in_doubt = a.residual.get().simd_gt(0.0) | x.low.simd_lt(x.high);
            let lost = if op == Op::Pin { in_doubt } else { !is_true(b.center.get()) };
            paths.lose(
                lost & is_true(executing.get()),
                x.is_loose().select(a.blame.get(), ints(simd, line as i32)),
            );
            result.set_exact(x.center);
        }
        _ => result.set_exact(op.apply_once(simd, [&a.center, &b.center, &c.center, &d.center])),
    }
}
