//! Variables, buffers and indexing.

use naga::{ArraySize, Handle, ScalarKind, Type, TypeInner};

use super::{Lowerer, MAX_VALUES, Result, Tree, Value};
use crate::program::builder::TRUE;
use crate::program::{Action, Op, Reg, ZERO};

impl Value {
    pub(super) fn pointer_to(cells: Tree) -> Self {
        Self::Cells(vec![(TRUE, cells)])
    }
}

impl Lowerer<'_> {
    /// The number of members of a composite type; `None` for a scalar.
    fn member_count(&self, ty: &TypeInner) -> Result<Option<u32>> {
        Ok(Some(match *ty {
            TypeInner::Scalar(_) => return Ok(None),
            TypeInner::Vector { size, .. } | TypeInner::Matrix { columns: size, .. } => size as u32,
            TypeInner::Array { size: ArraySize::Constant(count), .. } => count.get(),
            TypeInner::Struct { ref members, .. } => members.len() as u32,
            ref other => return self.refuse_variant(other),
        }))
    }

    /// The type and byte offset of a member.
    fn member(&self, ty: &TypeInner, index: u32) -> Result<(TypeInner, u32)> {
        let inner = |handle: Handle<Type>| self.module.types[handle].inner.clone();
        Ok(match *ty {
            TypeInner::Vector { scalar, .. } => (TypeInner::Scalar(scalar), 4 * index),
            TypeInner::Matrix { rows, scalar, .. } => (
                TypeInner::Vector { size: rows, scalar },
                4 * (rows as u32).next_power_of_two() * index,
            ),
            TypeInner::Array { base, stride, .. } => (inner(base), stride * index),
            TypeInner::Struct { ref members, .. } => {
                (inner(members[index as usize].ty), members[index as usize].offset)
            }
            ref other => return self.refuse_variant(other),
        })
    }

    /// A value of type `ty`, with each scalar made by `leaf` from its type and its byte offset.
    fn build(
        &mut self,
        ty: &TypeInner,
        offset: u32,
        leaf: &dyn Fn(&mut Self, &TypeInner, u32) -> Reg,
    ) -> Result<Tree> {
        if ty.size(self.module.to_ctx()) as usize > MAX_VALUES {
            return self.refuse(format!("a value of over {MAX_VALUES} bytes"));
        }
        self.visit(self.span)?;
        let Some(count) = self.member_count(ty)? else {
            return Ok(Tree::Leaf(leaf(self, ty, offset)));
        };
        let members = (0..count).map(|index| {
            let (member, at) = self.member(ty, index)?;
            self.build(&member, offset + at, leaf)
        });
        members.collect::<Result<_>>().map(Tree::Node)
    }

    pub(super) fn zero(&mut self, ty: Handle<Type>) -> Result<Tree> {
        self.build(&self.module.types[ty].inner, 0, &|_, _, _| ZERO)
    }

    /// New cells that hold `initial`.
    pub(super) fn allocate(&mut self, initial: &Tree) -> Tree {
        initial.map(|value| {
            self.cells.push(value);
            self.cells.len() as Reg - 1
        })
    }

    pub(super) fn read(&self, cells: &Tree) -> Tree {
        cells.map(|cell| self.cells[cell as usize])
    }

    pub(super) fn write(&mut self, condition: Reg, cells: &Tree, value: &Tree) {
        for (cell, value) in cells.leaves().into_iter().zip(value.leaves()) {
            self.cells[cell as usize] = self.b.select(condition, value, self.cells[cell as usize]);
        }
    }

    /// Of trees with conditions, the one whose condition holds.
    fn choose(&mut self, choices: Vec<(Reg, Tree)>) -> Tree {
        let chosen = choices.into_iter().reduce(|(_, rest), (condition, tree)| {
            (TRUE, Tree::zip([&tree, &rest], &mut |[a, b]| self.b.select(condition, a, b)))
        });
        chosen.map_or(Tree::Leaf(ZERO), |(_, tree)| tree)
    }

    pub(super) fn load(&mut self, pointer: &Value) -> Result<Tree> {
        match *pointer {
            Value::Cells(ref choices) => {
                let values =
                    choices.iter().map(|(condition, cells)| (*condition, self.read(cells)));
                Ok(self.choose(values.collect()))
            }
            Value::Uniform { buffer, offset, dynamic, ref ty } => {
                self.build(ty, offset, &|this, scalar, offset| {
                    let [value] = this.b.emit(Action::Uniform { buffer, offset }, [dynamic]);
                    let is_float = scalar.scalar_kind() == Some(ScalarKind::Float);
                    if is_float { this.b.op(Op::MayFlush, [value]) } else { value }
                })
            }
            _ => self.refuse("this kind of pointer"),
        }
    }

    pub(super) fn store(&mut self, pointer: &Value, value: &Tree) -> Result<()> {
        let Value::Cells(choices) = pointer else { return self.refuse("a store to a buffer") };
        choices.iter().for_each(|(condition, cells)| self.write(*condition, cells, value));
        Ok(())
    }

    /// `index`, brought within `count`. WGSL does not say which element an index past it reads.
    fn in_bounds(&mut self, index: Reg, count: Reg) -> Reg {
        let (inside, last) =
            (self.b.op(Op::UintLess, [index, count]), self.b.with_bits(Op::IntSub, count, 1));
        let clamped = self.b.select(inside, index, last);
        self.b.op(Op::Require, [clamped, inside])
    }

    /// Each member that `index` may pick from `choices`, with its condition.
    fn pick(&mut self, choices: &[(Reg, Tree)], index: Reg) -> Vec<(Reg, Tree)> {
        let mut picked = Vec::new();
        for (outer, tree) in choices {
            let members = tree.members();
            let count = self.b.bits(members.len() as u32);
            let index = self.in_bounds(index, count);
            if let Some(position) = self.b.constant(index) {
                picked.push((*outer, members[position as usize].clone()));
                continue;
            }
            for (position, member) in (0..).zip(members) {
                let here = self.b.with_bits(Op::IntEqual, index, position);
                picked.push((self.b.op(Op::And, [*outer, here]), member.clone()));
            }
        }
        picked
    }

    /// The number of members behind a pointer into a buffer.
    pub(super) fn length(&mut self, pointer: &Value) -> Result<Reg> {
        let Value::Uniform { buffer, offset, ty, .. } = pointer else {
            return self.refuse("this kind of pointer");
        };
        let &TypeInner::Array { size: ArraySize::Dynamic, stride, .. } = ty else {
            return Ok(self.b.bits(self.member_count(ty)?.unwrap_or(1)));
        };
        let [bytes] = self.b.emit(Action::BufferBytes { buffer: *buffer }, []);
        let rest = self.b.with_bits(Op::IntSub, bytes, *offset);
        Ok(self.b.with_bits(Op::UintDiv, rest, stride))
    }

    /// `base[index]`, of a value or through a pointer.
    pub(super) fn access(&mut self, base: Value, index: Reg) -> Result<Value> {
        Ok(match base {
            Value::Data(tree) => {
                let choices = self.pick(&[(TRUE, tree)], index);
                Value::Data(self.choose(choices))
            }
            Value::Cells(choices) => Value::Cells(self.pick(&choices, index)),
            Value::Uniform { buffer, offset, dynamic, ref ty } => {
                let count = self.length(&base)?;
                let index = self.in_bounds(index, count);
                if let Some(position) = self.b.constant(index) {
                    let (ty, at) = self.member(ty, position)?;
                    return Ok(Value::Uniform { buffer, offset: offset + at, dynamic, ty });
                }
                let (ty, stride) = self.member(ty, 1)?;
                let step = self.b.with_bits(Op::IntMul, index, stride);
                Value::Uniform {
                    buffer,
                    offset,
                    dynamic: self.b.op(Op::IntAdd, [dynamic, step]),
                    ty,
                }
            }
            Value::Resource(_) => return self.refuse("an array of bindings"),
        })
    }
}
