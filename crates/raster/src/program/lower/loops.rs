//! Loops: unrolled where they are short and counted, and otherwise as a jump back.

use naga::{Block, Expression, Handle};

use super::*;
use crate::program::{Action, Op, UNUSED};

/// A loop is unrolled if it certainly ends within this many turns and this many instructions.
const MAX_UNROLLED: [usize; 2] = [33, 6000];

/// The parts of a `loop`.
pub(super) struct Loop<'a> {
    pub body: &'a Block,
    pub continuing: &'a Block,
    pub break_if: Option<Handle<Expression>>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn repeat(&mut self, call: &mut Call<'a>, parts: &Loop<'a>) -> Result<()> {
        let (identity, line) = (std::ptr::from_ref(parts.body), self.b.line);
        if self.unrolls && !self.rolled.contains(&identity) {
            let (before, scope) = (self.cells.clone(), self.b.begin_scope(self.b.mask));
            let ended = self.unroll(call, parts, 0, scope.start)?;
            self.b.end_scope(&scope);
            if ended {
                self.cells[BROKE] = ZERO;
                return Ok(());
            }
            self.b.program.body.truncate(scope.start);
            (self.cells, self.b.line) = (before, line);
            self.rolled.insert(identity);
        }
        self.roll(call, parts)
    }

    /// Lowers the turns from number `turn` on, and returns whether they came to an end. Each lies
    /// within the branch of the lanes that stayed in the one before, where a counter is a constant.
    fn unroll(
        &mut self,
        call: &mut Call<'a>,
        parts: &Loop<'a>,
        turn: usize,
        start: usize,
    ) -> Result<bool> {
        let instructions = self.b.program.body.len() - start;
        if turn == MAX_UNROLLED[0] || instructions > MAX_UNROLLED[1] || self.depth > MAX_DEPTH / 2 {
            return Ok(false);
        }
        let mut ended = true;
        self.depth += 1;
        self.turn(call, parts, &mut |this, call| {
            this.unless_exited(&mut |this| {
                ended = this.unroll(call, parts, turn + 1, start)?;
                Ok(())
            })
        })?;
        self.depth -= 1;
        Ok(ended)
    }

    /// Lowers one turn, and `then` for the lanes that reach its end.
    fn turn(
        &mut self,
        call: &mut Call<'a>,
        parts: &Loop<'a>,
        then: &mut dyn FnMut(&mut Self, &mut Call<'a>) -> Result<()>,
    ) -> Result<()> {
        self.cells[EXITS].fill(ZERO);
        self.block(call, parts.body, 0)?;
        self.cells[CONTINUED] = ZERO;
        self.unless_exited(&mut |this| {
            this.block(call, parts.continuing, 0)?;
            if let Some(condition) = parts.break_if {
                this.cells[BROKE] = this.data(call, condition)?.scalar();
            }
            then(this, call)
        })
    }

    /// Finds the cells that a loop changes by lowering one turn on unknown values.
    fn changed_cells(&mut self, call: &mut Call<'a>, parts: &Loop<'a>) -> Result<Vec<usize>> {
        let mut unknown: Vec<Reg> = self.cells.iter().map(|_| self.b.opaque()).collect();
        unknown[EXITS].fill(ZERO);
        let outer = std::mem::replace(&mut self.cells, unknown.clone());
        let scope = self.b.begin_scope(self.b.mask);
        self.turn(call, parts, &mut |_, _| Ok(()))?;
        self.b.end_scope(&scope);
        self.b.program.body.truncate(scope.start);
        let after = std::mem::replace(&mut self.cells, outer);
        Ok((RETURNED..after.len()).filter(|&cell| after[cell] != unknown[cell]).collect())
    }

    fn roll(&mut self, call: &mut Call<'a>, parts: &Loop<'a>) -> Result<()> {
        let line = self.b.line;
        let changed = self.changed_cells(call, parts)?;
        let carry = |this: &mut Self, initial| {
            let carried = this.b.opaque();
            this.b.control(Action::Carry { again: false }, initial, ZERO, carried);
            carried
        };
        for &cell in &changed {
            self.cells[cell] = carry(self, self.cells[cell]);
        }
        let (carried, running) = (self.cells.clone(), carry(self, self.b.mask));
        let scope = self.b.begin_scope(running);
        self.turn(call, parts, &mut |_, _| Ok(()))?;
        let staying = self.none_of([BROKE, RETURNED, DISCARDED]);
        // All new values are made before any is carried, since one may read another's register.
        let next = changed
            .iter()
            .map(|&cell| (self.b.select(running, self.cells[cell], carried[cell]), carried[cell]));
        let mut next: Vec<_> = next.collect();
        next.push((self.b.op(Op::And, [running, staying]), running));
        for (value, into) in next {
            self.b.control(Action::Carry { again: true }, value, ZERO, into);
        }
        self.b.line = line;
        self.b.control(Action::Repeat { to: scope.start as u32 }, ZERO, running, UNUSED);
        self.b.end_scope(&scope);
        self.cells = carried;
        Ok(())
    }
}
