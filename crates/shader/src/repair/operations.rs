//! What takes the place of each operation that naga's writers get wrong.

use naga::{
    BinaryOperator as Op, Expression, Literal, MathFunction as Fun, Scalar, ScalarKind, TypeInner,
    VectorSize,
};

use super::Construct;
use super::ir::{self, Id};
use super::rewrite::Rewriter;

impl Rewriter<'_> {
    /// Adds what the old expression `old` means. `copy` is the same with its new operands.
    pub fn repair(&mut self, construct: Construct, old: Id, mut copy: Expression) -> Id {
        let is_signed = self.ty(old).scalar_kind() == Some(ScalarKind::Sint);
        match (construct, &mut copy) {
            (Construct::Shift, Expression::Binary { right, .. }) => {
                *right = self.with(Op::And, *right, Literal::U32(31), old);
            }
            // Where WGSL makes the quotient the dividend and the remainder 0, so does a divisor of 1.
            (Construct::Division, Expression::Binary { left, right, .. }) if is_signed => {
                let is_least = self.with(Op::Equal, *left, Literal::I32(i32::MIN), old);
                let is_minus_one = self.with(Op::Equal, *right, Literal::I32(-1), old);
                let is_zero = self.with(Op::Equal, *right, Literal::I32(0), old);
                let overflows = self.binary(Op::And, is_least, is_minus_one);
                let condition = self.binary(Op::InclusiveOr, is_zero, overflows);
                let accept = self.constant(Literal::I32(1), old);
                *right = self.add(Expression::Select { condition, accept, reject: *right });
            }
            (Construct::Division, Expression::Binary { right, .. }) => {
                *right = self.math(Fun::Max, *right, &[Literal::U32(1)], old);
            }
            // The ends are the last integers that both types hold.
            (Construct::FloatToInteger, Expression::As { expr, .. }) => {
                let ends = match is_signed {
                    true => [-2_147_483_648.0, 2_147_483_520.0],
                    false => [0.0, 4_294_967_040.0],
                };
                *expr = self.math(Fun::Clamp, *expr, &ends.map(Literal::F32), old);
            }
            // Once it is rounded as WGSL says, no tie is left for the driver to break.
            (Construct::PackNormalized, Expression::Math { fun, arg, .. }) => {
                let (least, steps) = match fun {
                    Fun::Pack4x8snorm => (-1.0, 127.0),
                    Fun::Pack4x8unorm => (0.0, 255.0),
                    Fun::Pack2x16snorm => (-1.0, 32767.0),
                    _ => (0.0, 65535.0),
                };
                let like = ir::operands(&self.old.expressions[old])[0];
                let clamped = self.math(Fun::Clamp, *arg, &[least, 1.0].map(Literal::F32), like);
                let scaled = self.with(Op::Multiply, clamped, Literal::F32(steps), like);
                let raised = self.with(Op::Add, scaled, Literal::F32(0.5), like);
                let whole = self.math(Fun::Floor, raised, &[], like);
                *arg = self.with(Op::Multiply, whole, Literal::F32(1.0 / steps), like);
            }
            (Construct::NestedConstant, Expression::Compose { components, .. }) => {
                if let Some(all) = ir::literals(self.module, &self.old.expressions, old) {
                    *components =
                        all.into_iter().map(|it| self.add(Expression::Literal(it))).collect();
                }
            }
            (Construct::UnsignedAbs, &mut Expression::Math { arg, .. }) => {
                return self.with(Op::InclusiveOr, arg, Literal::U32(0), old);
            }
            // A variable needs no brackets where it is used.
            (Construct::PackBytes, _) => return self.in_variable(copy),
            (Construct::LowPrecision, &mut Expression::Math { fun, arg, .. }) => {
                if matches!(fun, Fun::Unpack4x8snorm | Fun::Unpack4x8unorm) {
                    return self.unpack_bytes(arg, fun == Fun::Unpack4x8snorm, old);
                }
                // An operation is as precise as its most precise operand, and variables are `highp`.
                let result = self.in_variable(copy);
                if is_signed || !matches!(fun, Fun::FirstLeadingBit | Fun::FirstTrailingBit) {
                    return result;
                }
                // The -1 for no bit was made unsigned while it was still short.
                let condition = self.with(Op::Equal, arg, Literal::U32(0), old);
                let accept = self.constant(Literal::U32(u32::MAX), old);
                copy = Expression::Select { condition, accept, reject: result };
            }
            (Construct::UnpackSigned, _) => {
                let unpacked = self.add(copy);
                return self.math(Fun::Max, unpacked, &[Literal::F32(-1.0)], old);
            }
            (Construct::LeadingZeros, &mut Expression::Math { arg, .. }) => {
                return self.leading_zeros(arg, is_signed, old);
            }
            (Construct::TextureLoad, load) => self.clamp_load(old, load),
            _ => {}
        }
        self.add(copy)
    }

    /// Adds `expression` with a name, for which naga's GLSL declares a variable.
    fn in_variable(&mut self, expression: Expression) -> Id {
        let id = self.add(expression);
        self.new.named_expressions.insert(id, "result".into());
        id
    }

    /// `unpack4x8snorm` or `unpack4x8unorm` of `word`, by shifts.
    fn unpack_bytes(&mut self, word: Id, is_signed: bool, like: Id) -> Id {
        let (target, steps) = if is_signed { (Scalar::I32, 127.0) } else { (Scalar::U32, 255.0) };
        let value = self.add(Expression::As { expr: word, target });
        let words = self.add(Expression::Splat { size: VectorSize::Quad, value });
        let components = [24, 16, 8, 0].map(|it| self.add(Expression::Literal(Literal::U32(it))));
        let ty = self.add_type(TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::U32 });
        let counts = self.add(Expression::Compose { ty, components: components.into() });
        let raised = self.binary(Op::ShiftLeft, words, counts);
        let bytes = self.with(Op::ShiftRight, raised, Literal::U32(24), like);
        let floats = self.add(Expression::As { expr: bytes, target: Scalar::F32 });
        let scaled = self.with(Op::Divide, floats, Literal::F32(steps), like);
        self.math(Fun::Max, scaled, &[Literal::F32(-1.0)], like)
    }

    /// naga takes a logarithm, which rounding spoils near a power of two. So the highest bit is
    /// made to be followed by 01, which is far from one.
    fn leading_zeros(&mut self, value: Id, is_signed: bool, like: Id) -> Id {
        let bits = self.add(Expression::As { expr: value, target: Scalar::U32 });
        let second = self.with(Op::ShiftRight, bits, Literal::U32(1), like);
        let mask = self.with(Op::ExclusiveOr, second, Literal::U32(u32::MAX), like);
        let cleared = self.binary(Op::And, bits, mask);
        let third = self.with(Op::ShiftRight, cleared, Literal::U32(2), like);
        let spread = self.binary(Op::InclusiveOr, cleared, third);
        let count = self.math(Fun::CountLeadingZeros, spread, &[], like);
        // The logarithm of zero's stand-in, a half, may come out just below -1.
        let expr = self.math(Fun::Min, count, &[Literal::U32(32)], like);
        self.add(Expression::As { expr, target: if is_signed { Scalar::I32 } else { Scalar::U32 } })
    }

    /// `literal` with as many components as the old expression `like`.
    fn constant(&mut self, literal: Literal, like: Id) -> Id {
        let value = self.add(Expression::Literal(literal));
        let size = self.ty(like).vector_size_and_scalar().and_then(|(size, _)| size);
        size.map_or(value, |size| self.add(Expression::Splat { size, value }))
    }

    pub fn binary(&mut self, op: Op, left: Id, right: Id) -> Id {
        self.add(Expression::Binary { op, left, right })
    }

    fn with(&mut self, op: Op, left: Id, right: Literal, like: Id) -> Id {
        let right = self.constant(right, like);
        self.binary(op, left, right)
    }

    fn math(&mut self, fun: Fun, arg: Id, rest: &[Literal], like: Id) -> Id {
        let [arg1, arg2] = [0, 1].map(|index| rest.get(index).map(|&it| self.constant(it, like)));
        self.add(Expression::Math { fun, arg, arg1, arg2, arg3: None })
    }
}
