//! Bounds on an integer expression, from the idioms that keep a divisor or a shift count safe.

use std::ops::RangeInclusive;

use naga::{Arena, BinaryOperator, Expression, Literal, MathFunction, Module};

use super::ir::{self, Id};

/// Idioms are shallow, and operands that are shared would make a deeper search exponential.
const DEPTH: u32 = 4;

/// The least and the greatest value, and whether the type is signed.
#[derive(Clone, Copy)]
struct Bounds {
    low: i64,
    high: i64,
    is_signed: bool,
}

impl Bounds {
    /// Every value of the same type.
    fn any(self) -> Self {
        match self.is_signed {
            true => Self { low: i32::MIN.into(), high: i32::MAX.into(), ..self },
            false => Self { low: 0, high: u32::MAX.into(), ..self },
        }
    }
}

/// What every component of `id` lies within, if anything is known of it.
pub fn of(module: &Module, arena: &Arena<Expression>, id: Id) -> Option<RangeInclusive<i64>> {
    bounds(module, arena, id, DEPTH).map(|it| it.low..=it.high)
}

fn bounds(module: &Module, arena: &Arena<Expression>, id: Id, depth: u32) -> Option<Bounds> {
    use {BinaryOperator as Op, MathFunction as Fun};
    if let Some(literals) = ir::literals(module, arena, id) {
        let value = |literal: &Literal| match *literal {
            Literal::I32(value) => Some(i64::from(value)),
            Literal::U32(value) => Some(i64::from(value)),
            _ => None,
        };
        let values = literals.iter().map(value).collect::<Option<Vec<_>>>()?;
        let (low, high) = (*values.iter().min()?, *values.iter().max()?);
        return Some(Bounds { low, high, is_signed: matches!(literals[0], Literal::I32(_)) });
    }
    let operand = |id| bounds(module, arena, id, depth.checked_sub(1)?);
    // Both have one type, so either tells what the other may be.
    let operands = |left, right| {
        let (a, b) = (operand(left), operand(right));
        let any = a.or(b)?.any();
        Some((a.unwrap_or(any), b.unwrap_or(any), any))
    };
    let (low, high, any) = match arena[id] {
        Expression::Splat { value, .. } => return operand(value),
        Expression::Binary { op, left, right } => match (op, operands(left, right)?) {
            (Op::And, (a, b, any)) => {
                (0, [a, b].iter().filter(|it| it.low >= 0).map(|it| it.high).min()?, any)
            }
            (Op::InclusiveOr, (a, b, any)) if a.low >= 0 && b.low >= 0 => {
                (a.low.max(b.low), (a.high + b.high).min(any.high), any)
            }
            (Op::Modulo, (a, b, any)) if a.low >= 0 && b.low > 0 => (0, b.high - 1, any),
            (Op::Add, (a, b, any)) => (a.low + b.low, a.high + b.high, any),
            _ => return None,
        },
        Expression::Math { fun, arg, arg1: Some(other), .. } => {
            match (fun, operands(arg, other)?) {
                (Fun::Max, (a, b, any)) => (a.low.max(b.low), a.high.max(b.high), any),
                (Fun::Min, (a, b, any)) => (a.low.min(b.low), a.high.min(b.high), any),
                _ => return None,
            }
        }
        _ => return None,
    };
    // A sum that may wrap could be anything.
    (any.low <= low && high <= any.high).then_some(Bounds { low, high, ..any })
}

#[cfg(test)]
mod tests {
    use crate::{GlslOptions, Language, Shader};

    fn is_guarded(expression: &str) -> bool {
        let source = format!(
            "@fragment fn main(@location(0) @interpolate(flat) u: u32,
                               @location(1) @interpolate(flat) i: i32) -> @location(0) vec4f {{
                return vec4f(f32({expression}));
            }}"
        );
        let dialect = GlslOptions {
            version: 450,
            es: false,
            remap_clip_space: false,
            draw_parameters: false,
        };
        let shader = Shader::parse("s.wgsl", &source).unwrap();
        !shader.possible_repairs(Language::Glsl(dialect)).is_empty()
    }

    #[test]
    fn only_what_may_go_wrong_is_guarded() {
        for safe in [
            "u / (u | 1u)",
            "(vec2(u) % (vec2(u) | vec2(1u))).x",
            "i / ((i & 15) + 1)",
            "i % max(i, 1)",
            "u / (u % 7u + 1u)",
            "u << (u & 31u)",
            "u >> (u % 32u)",
            "u >> min(u, 31u)",
        ] {
            assert!(!is_guarded(safe), "{safe}");
        }
        for risky in [
            "u / u",
            "u / (u + 1u)",
            "u / (u & 15u)",
            "i / (i | 1)",
            "i / ((i & -2) + 1)",
            "i / max(i, -1)",
            "i / (i % 7 + 1)",
            "i / (max(i, 1) + 1)",
            "u << (u & 63u)",
            "u << (u % 33u)",
        ] {
            assert!(is_guarded(risky), "{risky}");
        }
    }
}
