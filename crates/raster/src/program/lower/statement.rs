//! Control flow: calls, branches and early exits, as masks and selects.

use naga::{Block, Statement, SwitchCase, SwitchValue};

use super::loops::Loop;
use super::*;
use crate::program::builder::TRUE;
use crate::program::{Action, Construct, Op, UNUSED};

type Step<'s, 'a> = &'s mut dyn FnMut(&mut Lowerer<'a>) -> Result<()>;

impl<'a> Lowerer<'a> {
    /// Inlines a call, and returns its result.
    pub(super) fn call(
        &mut self,
        function: &'a naga::Function,
        info: &'a naga::valid::FunctionInfo,
        arguments: Vec<Value>,
    ) -> Result<Option<Tree>> {
        let outer_cells = self.cells.len();
        let values = vec![None; function.expressions.len()];
        self.steps += values.len();
        let mut call = Call { function, info, arguments, locals: Vec::new(), result: None, values };
        if let Some(result) = &function.result {
            let zero = self.zero(result.ty)?;
            call.result = Some(self.allocate(&zero));
        }
        for (_, local) in function.local_variables.iter() {
            let initial = match local.init {
                Some(init) => self.data(&mut call, init)?,
                None => self.zero(local.ty)?,
            };
            call.locals.push(Value::pointer_to(self.allocate(&initial)));
        }
        self.block(&mut call, &function.body, 0)?;
        let result = call.result.map(|cells| self.read(&cells));
        self.cells.truncate(outer_cells);
        self.cells[RETURNED] = ZERO;
        Ok(result)
    }

    /// Lowers `block` from the statement `first` on.
    pub(super) fn block(
        &mut self,
        call: &mut Call<'a>,
        block: &'a Block,
        first: usize,
    ) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return self.refuse(format!("control flow nested over {MAX_DEPTH} deep"));
        }
        for (index, (statement, &span)) in block.span_iter().enumerate().skip(first) {
            self.visit(span)?;
            self.statement(call, statement)?;
            if self.cells[EXITS] != [ZERO; 3] {
                self.unless_exited(&mut |this| this.block(call, block, index + 1))?;
                break;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn statement(&mut self, call: &mut Call<'a>, statement: &'a Statement) -> Result<()> {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    self.visit(call.function.expressions.get_span(handle))?;
                    self.b.construct = Construct::of(&call.function.expressions[handle]);
                    call.values[handle.index()] = Some(self.evaluate(call, handle)?);
                    self.note_undefined();
                }
            }
            Statement::Block(ref block) => self.block(call, block, 0)?,
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.data(call, condition)?.scalar();
                let opposite = self.b.not(condition);
                let accepted = self.branch(condition, &mut |this| this.block(call, accept, 0))?;
                self.cells = self.branch(opposite, &mut |this| this.block(call, reject, 0))?;
                self.merge(condition, &accepted);
            }
            Statement::Switch { selector, ref cases } => {
                let selector = self.data(call, selector)?.scalar();
                self.switch(call, selector, cases)?;
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.repeat(call, &Loop { body, continuing, break_if })?;
            }
            Statement::Break => self.cells[BROKE] = TRUE,
            Statement::Continue => self.cells[CONTINUED] = TRUE,
            Statement::Return { value } => {
                if let Some((value, cells)) = value.zip(call.result.clone()) {
                    let value = self.data(call, value)?;
                    self.write(TRUE, &cells, &value);
                }
                self.cells[RETURNED] = TRUE;
            }
            // The lane runs on, as its neighbours' derivatives may read it.
            Statement::Kill => self.cells[DISCARDED] = TRUE,
            Statement::Store { pointer, value } => {
                let (pointer, value) = (self.value(call, pointer)?, self.data(call, value)?);
                self.store(&pointer, &value)?;
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments =
                    arguments.iter().map(|&a| self.value(call, a)).collect::<Result<_>>()?;
                let (callee, info) =
                    (&self.module.functions[function], &self.shader.info()[function]);
                if let (Some(value), Some(result)) = (self.call(callee, info, arguments)?, result) {
                    call.values[result.index()] = Some(Value::Data(value));
                }
            }
            ref other => return self.refuse_variant(other),
        }
        Ok(())
    }

    /// Moves what the builder has flagged into its cell, which branches and loops then carry.
    fn note_undefined(&mut self) {
        let lanes = std::mem::replace(&mut self.b.undefined, ZERO);
        if lanes != ZERO {
            let site = self.b.bits(self.b.site().0);
            self.cells[UNDEFINED] = self.b.select(lanes, site, self.cells[UNDEFINED]);
        }
    }

    /// Lowers `step` for the lanes with `condition`, and returns the cells as it leaves them.
    fn branch(&mut self, condition: Reg, step: Step<'_, 'a>) -> Result<Vec<Reg>> {
        let outer = self.cells.clone();
        self.steps += outer.len() / 16;
        if condition == TRUE {
            self.cells[EXITS].fill(ZERO);
            step(self)?;
        } else if condition != ZERO {
            let mask = self.b.op(Op::And, [self.b.mask, condition]);
            let scope = self.b.begin_scope(mask);
            self.b.control(Action::Skip { to: 0 }, ZERO, mask, UNUSED);
            self.cells[EXITS].fill(ZERO);
            step(self)?;
            self.b.end_scope(&scope);
            let body = &mut self.b.program.body;
            body[scope.start].action = Action::Skip { to: body.len() as u32 };
        }
        Ok(std::mem::replace(&mut self.cells, outer))
    }

    /// Takes the cells `taken` in the lanes with `condition`.
    fn merge(&mut self, condition: Reg, taken: &[Reg]) {
        for (cell, &taken) in self.cells.iter_mut().zip(taken) {
            *cell = self.b.select(condition, taken, *cell);
        }
    }

    fn when(&mut self, condition: Reg, step: Step<'_, 'a>) -> Result<()> {
        let taken = self.branch(condition, step)?;
        self.merge(condition, &taken);
        Ok(())
    }

    /// The lanes in which none of the boolean `cells` is set.
    pub(super) fn none_of(&mut self, cells: impl IntoIterator<Item = usize>) -> Reg {
        let any =
            cells.into_iter().fold(ZERO, |any, cell| self.b.op(Op::Or, [any, self.cells[cell]]));
        self.b.not(any)
    }

    pub(super) fn unless_exited(&mut self, step: Step<'_, 'a>) -> Result<()> {
        let running = self.none_of(EXITS);
        self.when(running, step)
    }

    fn switch(
        &mut self,
        call: &mut Call<'a>,
        selector: Reg,
        cases: &'a [SwitchCase],
    ) -> Result<()> {
        let matches = cases.iter().map(|case| match case.value {
            SwitchValue::I32(value) => Some(self.b.with_bits(Op::IntEqual, selector, value as u32)),
            SwitchValue::U32(value) => Some(self.b.with_bits(Op::IntEqual, selector, value)),
            SwitchValue::Default => None,
        });
        let matches: Vec<_> = matches.collect();
        let any = matches.iter().flatten().fold(ZERO, |any, &one| self.b.op(Op::Or, [any, one]));
        let (default, mut taken) = (self.b.not(any), ZERO);
        for (case, matched) in cases.iter().zip(matches) {
            taken = self.b.op(Op::Or, [taken, matched.unwrap_or(default)]);
            // In WGSL only the empty cases of a selector list fall through.
            if !case.fall_through {
                self.when(std::mem::take(&mut taken), &mut |this| this.block(call, &case.body, 0))?;
            }
        }
        self.cells[BROKE] = ZERO;
        Ok(())
    }
}
