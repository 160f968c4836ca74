//! Copies a function, and repairs its sites on the way. An expression must come after its operands,
//! so nothing can be inserted in place.

use std::collections::{BTreeMap, HashMap};

use naga::proc::TypeResolution;
use naga::valid::FunctionInfo;
use naga::{
    Block, Expression, Function, Handle, LocalVariable, Module, Range, Span, Statement, SwitchCase,
    Type, TypeInner, UniqueArena,
};

use super::Construct;
use super::find::Site;
use super::ir::{self, Id};
use crate::Language;

pub struct Rewriter<'a> {
    pub module: &'a Module,
    pub old: &'a Function,
    pub new: Function,
    pub language: Language,
    info: &'a FunctionInfo,
    /// Those of the new module, which starts with all of the old one's.
    types: &'a mut UniqueArena<Type>,
    /// The copy of each old expression that has been reached.
    copies: Vec<Option<Id>>,
    sites: HashMap<Id, Construct>,
    /// What a loop's body has to hand to its `continuing`.
    carried: Vec<bool>,
    /// The block being written, and the span of what is being copied into it.
    block: Block,
    span: Span,
}

pub fn rewrite(
    module: &Module,
    old: &Function,
    info: &FunctionInfo,
    sites: Vec<Site>,
    language: Language,
    types: &mut UniqueArena<Type>,
) -> Function {
    let new = Function {
        name: old.name.clone(),
        arguments: old.arguments.clone(),
        result: old.result.clone(),
        local_variables: old.local_variables.clone(),
        diagnostic_filter_leaf: old.diagnostic_filter_leaf,
        ..Function::default()
    };
    let mut rewriter = Rewriter {
        module,
        old,
        new,
        language,
        info,
        types,
        copies: vec![None; old.expressions.len()],
        sites: HashMap::new(),
        carried: vec![false; old.expressions.len()],
        block: Block::new(),
        span: Span::UNDEFINED,
    };
    for Site { construct, expressions, .. } in sites {
        for id in expressions {
            match construct {
                Construct::Continuing => rewriter.carried[id.index()] = true,
                _ => _ = rewriter.sites.insert(id, construct),
            }
        }
    }
    rewriter.new.body = rewriter.copy_block(&old.body);
    for (handle, local) in old.local_variables.iter() {
        rewriter.new.local_variables[handle].init = local.init.map(|init| rewriter.copy(init));
    }
    rewriter.new
}

impl<'a> Rewriter<'a> {
    /// The type of an old expression.
    pub fn ty(&self, id: Id) -> &'a TypeInner {
        self.info[id].ty.inner_with(&self.module.types)
    }

    /// Adds an expression, and evaluates it here unless a statement will give it its value.
    pub fn add(&mut self, expression: Expression) -> Id {
        let is_result = matches!(
            expression,
            Expression::CallResult(_)
                | Expression::AtomicResult { .. }
                | Expression::WorkGroupUniformLoadResult { .. }
        );
        let is_emitted = !is_result && !expression.needs_pre_emit();
        let id = self.new.expressions.append(expression, self.span);
        if is_emitted {
            self.block.push(Statement::Emit(Range::new_from_bounds(id, id)), self.span);
        }
        id
    }

    pub fn add_type(&mut self, inner: TypeInner) -> Handle<Type> {
        self.types.insert(Type { name: None, inner }, self.span)
    }

    fn with_copied_operands(&mut self, id: Id) -> Expression {
        let mut expression = self.old.expressions[id].clone();
        ir::operands_mut(&mut expression).into_iter().for_each(|it| *it = self.copy(*it));
        expression
    }

    fn copy(&mut self, id: Id) -> Id {
        if let Some(copy) = self.copies[id.index()] {
            return copy;
        }
        let expression = self.with_copied_operands(id);
        self.span = self.old.expressions.get_span(id);
        let copy = match self.sites.get(&id) {
            Some(&construct) => self.repair(construct, id, expression),
            None => self.add(expression),
        };
        if let Some(name) = self.old.named_expressions.get(&id) {
            self.new.named_expressions.entry(copy).or_insert_with(|| name.clone());
        }
        *self.copies[id.index()].insert(copy)
    }

    /// The block that `write` writes.
    fn in_block(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.block);
        write(self);
        std::mem::replace(&mut self.block, outer)
    }

    fn copy_block(&mut self, block: &Block) -> Block {
        self.in_block(|this| block.span_iter().for_each(|(it, &span)| this.statement(it, span)))
    }

    fn statement(&mut self, statement: &Statement, span: Span) {
        let copy = match statement {
            Statement::Emit(range) => return range.clone().for_each(|id| _ = self.copy(id)),
            Statement::Block(inner) => Statement::Block(self.copy_block(inner)),
            Statement::If { condition, accept, reject } => Statement::If {
                condition: self.copy(*condition),
                accept: self.copy_block(accept),
                reject: self.copy_block(reject),
            },
            Statement::Switch { selector, cases } => Statement::Switch {
                selector: self.copy(*selector),
                cases: (cases.iter())
                    .map(|case| SwitchCase { body: self.copy_block(&case.body), ..*case })
                    .collect(),
            },
            Statement::Loop { body, continuing, break_if } => {
                self.copy_loop(body, continuing, *break_if)
            }
            simple => {
                let mut copy = simple.clone();
                ir::expressions_mut(&mut copy).into_iter().for_each(|it| *it = self.copy(*it));
                copy
            }
        };
        self.block.push(copy, span);
    }

    /// In GLSL, `continuing` is written before the body, and naga computes the body's values there
    /// anew, from variables that may have changed. So they are handed over in variables of their own.
    fn copy_loop(
        &mut self,
        body: &Block,
        continuing: &Block,
        mut break_if: Option<Id>,
    ) -> Statement {
        let mut variables = BTreeMap::new();
        let body = self.in_block(|this| {
            for (statement, &span) in body.span_iter() {
                this.statement(statement, span);
                for id in ir::results(statement) {
                    if this.carried[id.index()] {
                        variables.insert(id, this.save(id, span));
                    }
                }
            }
        });
        let continuing = self.in_block(|this| {
            for (id, variable) in variables {
                let again = match variable {
                    Some(pointer) => Expression::Load { pointer },
                    None => this.with_copied_operands(id),
                };
                this.copies[id.index()] = Some(this.add(again));
            }
            continuing.span_iter().for_each(|(statement, &span)| this.statement(statement, span));
            break_if = break_if.map(|condition| this.copy(condition));
        });
        Statement::Loop { body, continuing, break_if }
    }

    /// Stores an old expression in a new variable, unless it is a pointer, which none can hold.
    fn save(&mut self, id: Id, span: Span) -> Option<Id> {
        let ty = match &self.info[id].ty {
            _ if self.ty(id).pointer_space().is_some() => return None,
            TypeResolution::Handle(ty) => *ty,
            TypeResolution::Value(inner) => self.add_type(inner.clone()),
        };
        let local = LocalVariable { name: Some("carried".into()), ty, init: None };
        let local = self.new.local_variables.append(local, span);
        let (pointer, value) = (self.add(Expression::LocalVariable(local)), self.copy(id));
        self.block.push(Statement::Store { pointer, value }, span);
        Some(pointer)
    }
}
