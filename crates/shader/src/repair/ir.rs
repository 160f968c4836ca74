//! Ways through naga's IR that naga keeps to itself. They cover what the validator lets by with
//! Proofmark's capabilities, so neither ray queries nor subgroups.

use naga::{
    Arena, AtomicFunction, Block, Expression, Function, Handle, Literal, Module, SampleLevel,
    Statement, TypeInner,
};

/// An expression of a function's, or of the module's.
pub type Id = Handle<Expression>;

/// The functions, and then the entry points.
pub fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    module.functions.iter().map(|(_, function)| function).chain(entries)
}

pub fn operands_mut(expression: &mut Expression) -> Vec<&mut Id> {
    use Expression::*;
    let (required, optional): (Vec<&mut Id>, Vec<&mut Option<Id>>) = match expression {
        Compose { components, .. } => (components.iter_mut().collect(), vec![]),
        AccessIndex { base: only, .. }
        | Splat { value: only, .. }
        | Swizzle { vector: only, .. }
        | Load { pointer: only }
        | Unary { expr: only, .. }
        | Derivative { expr: only, .. }
        | Relational { argument: only, .. }
        | As { expr: only, .. }
        | Bitcast { expr: only, .. }
        | ArrayLength(only) => (vec![only], vec![]),
        Access { base: a, index: b } | Binary { left: a, right: b, .. } => (vec![a, b], vec![]),
        Select { condition, accept, reject } => (vec![condition, accept, reject], vec![]),
        Math { arg, arg1, arg2, arg3, .. } => (vec![arg], vec![arg1, arg2, arg3]),
        ImageSample {
            image, sampler, coordinate, array_index, offset, level, depth_ref, ..
        } => {
            let mut required = vec![image, sampler, coordinate];
            match level {
                SampleLevel::Exact(level) | SampleLevel::Bias(level) => required.push(level),
                SampleLevel::Gradient { x, y } => required.extend([x, y]),
                SampleLevel::Auto | SampleLevel::Zero => {}
            }
            (required, vec![array_index, offset, depth_ref])
        }
        ImageLoad { image, coordinate, array_index, sample, level } => {
            (vec![image, coordinate], vec![array_index, sample, level])
        }
        ImageQuery { image, query: naga::ImageQuery::Size { level } } => (vec![image], vec![level]),
        ImageQuery { image, .. } => (vec![image], vec![]),
        _ => (vec![], vec![]),
    };
    required.into_iter().chain(optional.into_iter().flatten()).collect()
}

pub fn operands(expression: &Expression) -> Vec<Id> {
    operands_mut(&mut expression.clone()).into_iter().map(|id| *id).collect()
}

/// The expressions that a statement with no block in it uses or gives a value, but for `Emit`.
pub fn expressions_mut(statement: &mut Statement) -> Vec<&mut Id> {
    use Statement::*;
    match statement {
        Return { value } => value.iter_mut().collect(),
        Store { pointer, value } | WorkGroupUniformLoad { pointer, result: value } => {
            vec![pointer, value]
        }
        Call { arguments, result, .. } => arguments.iter_mut().chain(result).collect(),
        ImageStore { image, coordinate, array_index, value }
        | ImageAtomic { image, coordinate, array_index, value, .. } => {
            [image, coordinate, value].into_iter().chain(array_index).collect()
        }
        Atomic { pointer, fun, value, result } => {
            let compare = match fun {
                AtomicFunction::Exchange { compare } => compare.as_mut(),
                _ => None,
            };
            [pointer, value].into_iter().chain(compare).chain(result).collect()
        }
        _ => Vec::new(),
    }
}

/// The expressions to which a statement gives their values.
pub fn results(statement: &Statement) -> Vec<Id> {
    match *statement {
        Statement::Emit(ref range) => range.clone().collect(),
        Statement::Call { result, .. } | Statement::Atomic { result, .. } => Vec::from_iter(result),
        Statement::WorkGroupUniformLoad { result, .. } => vec![result],
        _ => Vec::new(),
    }
}

/// The expressions that a statement names itself, and not through a block or an `Emit`.
pub fn uses(statement: &Statement) -> Vec<Id> {
    match *statement {
        Statement::Block(_) => Vec::new(),
        Statement::If { condition: only, .. } | Statement::Switch { selector: only, .. } => {
            vec![only]
        }
        Statement::Loop { break_if, .. } => Vec::from_iter(break_if),
        _ => expressions_mut(&mut statement.clone()).into_iter().map(|id| *id).collect(),
    }
}

/// Visits each statement of `block`, at any depth.
pub fn walk<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Statement, naga::Span)) {
    for (statement, &span) in block.span_iter() {
        visit(statement, span);
        match statement {
            Statement::Block(inner) => walk(inner, visit),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                walk(first, visit);
                walk(second, visit);
            }
            Statement::Switch { cases, .. } => cases.iter().for_each(|it| walk(&it.body, visit)),
            _ => {}
        }
    }
}

/// For each expression, whether it is made of literals, constants and constructors alone.
pub fn constness(arena: &Arena<Expression>) -> Vec<bool> {
    let mut all: Vec<bool> = Vec::with_capacity(arena.len());
    for (_, expression) in arena.iter() {
        all.push(match expression {
            Expression::Literal(_) | Expression::ZeroValue(_) | Expression::Constant(_) => true,
            Expression::Compose { components, .. } => components.iter().all(|id| all[id.index()]),
            Expression::Splat { value, .. } => all[value.index()],
            _ => false,
        });
    }
    all
}

/// The scalars of such an expression. A zero array or struct, which may be huge, gives none.
pub fn literals(module: &Module, arena: &Arena<Expression>, id: Id) -> Option<Vec<Literal>> {
    Some(match arena[id] {
        Expression::Literal(literal) => vec![literal],
        Expression::Constant(constant) => {
            literals(module, &module.global_expressions, module.constants[constant].init)?
        }
        Expression::Splat { size, value } => literals(module, arena, value)?.repeat(size as usize),
        Expression::Compose { ref components, .. } => {
            let parts = components.iter().map(|&part| literals(module, arena, part));
            parts.collect::<Option<Vec<_>>>()?.concat()
        }
        Expression::ZeroValue(ty) => match module.types[ty].inner {
            TypeInner::Scalar(scalar) => vec![Literal::zero(scalar)?],
            TypeInner::Vector { size, scalar } => vec![Literal::zero(scalar)?; size as usize],
            TypeInner::Matrix { columns, rows, scalar } => {
                vec![Literal::zero(scalar)?; columns as usize * rows as usize]
            }
            _ => Vec::new(),
        },
        _ => return None,
    })
}
