//! Expressions: picks the lowering for each kind.

use naga::{AddressSpace, Expression, Handle, Literal, RelationalFunction, ScalarKind, TypeInner};

use super::{Call, Lowerer, Result, Tree, Value, intern};
use crate::program::builder::TRUE;
use crate::program::{Op, ZERO};

/// Copying this many parts of a [`Tree`] counts as one step of the lowering.
const PARTS_PER_STEP: usize = 6;

impl<'a> Call<'a> {
    pub(super) fn type_of(
        &self,
        module: &'a naga::Module,
        handle: Handle<Expression>,
    ) -> &'a TypeInner {
        self.info[handle].ty.inner_with(&module.types)
    }
}

impl<'a> Lowerer<'a> {
    /// The value of an expression that was emitted, or that needs no emitting.
    pub(super) fn value(
        &mut self,
        call: &mut Call<'a>,
        handle: Handle<Expression>,
    ) -> Result<Value> {
        let value = match &call.values[handle.index()] {
            Some(value) => value.clone(),
            None => self.evaluate(call, handle)?,
        };
        // Copying an array makes no operation, yet takes time and memory.
        let parts = match &value {
            Value::Data(tree) => tree.count(),
            Value::Cells(choices) => choices.iter().map(|(_, cells)| cells.count()).sum(),
            _ => 0,
        };
        self.spend(parts / PARTS_PER_STEP)?;
        Ok(value)
    }

    pub(super) fn data(&mut self, call: &mut Call<'a>, handle: Handle<Expression>) -> Result<Tree> {
        match self.value(call, handle)? {
            Value::Data(tree) => Ok(tree),
            _ => self.refuse("a pointer or a resource used as a value"),
        }
    }

    /// An expression at module scope, which naga has reduced to constructors and literals.
    pub(super) fn constant(&mut self, handle: Handle<Expression>) -> Result<Tree> {
        self.constructor(&self.module.global_expressions[handle], &mut Self::constant)
    }

    fn constructor(
        &mut self,
        expression: &Expression,
        part: &mut dyn FnMut(&mut Self, Handle<Expression>) -> Result<Tree>,
    ) -> Result<Tree> {
        self.visit(self.span)?;
        Ok(match *expression {
            Expression::Literal(Literal::F32(value)) if value.is_subnormal() => {
                let value = self.b.float(value);
                Tree::Leaf(self.b.op(Op::MayFlush, [value]))
            }
            Expression::Literal(Literal::F32(value)) => Tree::Leaf(self.b.float(value)),
            Expression::Literal(Literal::U32(value)) => Tree::Leaf(self.b.bits(value)),
            Expression::Literal(Literal::I32(value)) => Tree::Leaf(self.b.bits(value as u32)),
            Expression::Literal(Literal::Bool(value)) => {
                Tree::Leaf(if value { TRUE } else { ZERO })
            }
            Expression::Constant(constant) => {
                self.constant(self.module.constants[constant].init)?
            }
            Expression::ZeroValue(ty) => self.zero(ty)?,
            Expression::Splat { size, value } => {
                Tree::Node(vec![part(self, value)?; size as usize])
            }
            Expression::Compose { ty, ref components } => {
                let parts = components.iter().map(|&component| part(self, component));
                let tree = Tree::Node(parts.collect::<Result<_>>()?);
                let is_vector = matches!(self.module.types[ty].inner, TypeInner::Vector { .. });
                if is_vector { Tree::vector(tree.leaves()) } else { tree }
            }
            ref other => return self.refuse_variant(other),
        })
    }

    fn global(&mut self, handle: Handle<naga::GlobalVariable>) -> Result<Value> {
        let global = &self.module.global_variables[handle];
        match (global.space, global.binding, self.privates.get(&handle)) {
            (_, _, Some(cells)) => Ok(cells.clone()),
            (AddressSpace::Handle, Some(binding), _) => Ok(Value::Resource(binding.into())),
            (AddressSpace::Uniform | AddressSpace::Storage { .. }, Some(binding), _) => {
                Ok(Value::Uniform {
                    buffer: intern(&mut self.b.program.uniforms, binding.into()),
                    offset: 0,
                    dynamic: ZERO,
                    ty: self.module.types[global.ty].inner.clone(),
                })
            }
            (other, ..) => self.refuse_variant(&other),
        }
    }

    pub(super) fn evaluate(
        &mut self,
        call: &mut Call<'a>,
        handle: Handle<Expression>,
    ) -> Result<Value> {
        match call.function.expressions[handle] {
            Expression::FunctionArgument(index) => Ok(call.arguments[index as usize].clone()),
            Expression::LocalVariable(local) => Ok(call.locals[local.index()].clone()),
            Expression::GlobalVariable(global) => self.global(global),
            Expression::Access { base, index } => {
                let (base, index) = (self.value(call, base)?, self.data(call, index)?);
                self.access(base, index.scalar())
            }
            Expression::AccessIndex { base, index } => {
                let (base, index) = (self.value(call, base)?, self.b.bits(index));
                self.access(base, index)
            }
            _ => self.compute(call, handle).map(Value::Data),
        }
    }

    fn compute(&mut self, call: &mut Call<'a>, handle: Handle<Expression>) -> Result<Tree> {
        let (module, info) = (self.module, call.info);
        let kind = |of: Handle<Expression>| {
            info[of].ty.inner_with(&module.types).scalar_kind().unwrap_or(ScalarKind::Float)
        };
        let expression = &call.function.expressions[handle];
        Ok(match *expression {
            Expression::Load { pointer } => {
                let pointer = self.value(call, pointer)?;
                self.load(&pointer)?
            }
            Expression::ArrayLength(array) => {
                let array = self.value(call, array)?;
                Tree::Leaf(self.length(&array)?)
            }
            Expression::Swizzle { size, vector, pattern } => {
                let components = self.data(call, vector)?.leaves();
                Tree::vector(pattern[..size as usize].iter().map(|&c| components[c as usize]))
            }
            Expression::Unary { op, expr } => {
                self.data(call, expr)?.map(|x| self.b.unary(op, kind(expr), x))
            }
            Expression::Binary { op, left, right } => {
                let (a, b) = (self.data(call, left)?, self.data(call, right)?);
                self.b.binary(op, kind(left), &a, &b)
            }
            Expression::Select { condition, accept, reject } => {
                let trees = [
                    &self.data(call, condition)?,
                    &self.data(call, accept)?,
                    &self.data(call, reject)?,
                ];
                self.b.each(Op::Select, trees)
            }
            Expression::Relational { fun, argument } => {
                let op = match fun {
                    RelationalFunction::All => Op::And,
                    RelationalFunction::Any => Op::Or,
                    other => return self.refuse_variant(&other),
                };
                let argument = self.data(call, argument)?;
                Tree::Leaf(self.b.reduce(op, &argument))
            }
            Expression::As { expr, target } => {
                self.data(call, expr)?.map(|x| self.b.convert(x, kind(expr), target.kind))
            }
            Expression::Bitcast { expr, .. } => {
                self.data(call, expr)?.map(|x| self.b.bitcast(x, kind(expr), kind(handle)))
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let given = [Some(arg), arg1, arg2, arg3].into_iter().flatten();
                let arguments = given.map(|a| self.data(call, a)).collect::<Result<Vec<_>>>()?;
                let result = match kind(arg) {
                    ScalarKind::Float => self.b.float_builtin(fun, &arguments),
                    kind => self.b.integer_builtin(fun, kind == ScalarKind::Sint, &arguments),
                };
                return result.map_or_else(|| self.refuse_variant(&fun), Ok);
            }
            Expression::Derivative { axis, ctrl, expr } => {
                let fine = ctrl == naga::DerivativeControl::Fine
                    || self.b.prefers_fine(|choices| choices.coarse_derivatives);
                self.data(call, expr)?.map(|x| self.derivative(axis, fine, x))
            }
            Expression::ImageSample { .. }
            | Expression::ImageLoad { .. }
            | Expression::ImageQuery { .. } => self.texture(call, expression)?,
            _ => self.constructor(expression, &mut |this, part| this.data(call, part))?,
        })
    }
}
