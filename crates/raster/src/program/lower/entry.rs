//! Connects an entry point's arguments and results to a program's inputs and outputs.

use naga::{AddressSpace, Binding, BuiltIn, Handle, Sampling, ScalarKind, Type, TypeInner};
use proofmark_shader::{Shader, Stage};

use super::{DISCARDED, Lowerer, Result, Tree, UNDEFINED, Value};
use crate::program::schedule::schedule;
use crate::program::{Input, Interpolation, Op, Program, Purpose, Reg, ZERO};

/// A vertex program whose outputs are the position, then each `(location, component)` wanted.
pub fn vertex(
    shader: &Shader,
    entry: &str,
    purpose: Purpose,
    wanted: &[(u32, u32)],
) -> Result<Program> {
    let (lowerer, results) = lower(shader, Stage::Vertex, entry, purpose)?;
    let mut outputs = vec![ZERO; 4 + wanted.len()];
    for (binding, scalars) in results {
        match *binding {
            Binding::BuiltIn(BuiltIn::Position { .. }) => outputs[..4].copy_from_slice(&scalars),
            Binding::BuiltIn(other) => return lowerer.refuse_variant(&other),
            Binding::Location { location, .. } => {
                for (output, &(at, component)) in outputs[4..].iter_mut().zip(wanted) {
                    if at == location {
                        *output = scalars[component as usize];
                    }
                }
            }
        }
    }
    Ok(schedule(Program { outputs, ..lowerer.b.program }))
}

/// A fragment program whose outputs are red, green, blue and alpha.
pub fn fragment(shader: &Shader, entry: &str, purpose: Purpose) -> Result<Program> {
    let (mut lowerer, results) = lower(shader, Stage::Fragment, entry, purpose)?;
    for (binding, scalars) in results {
        match binding {
            Binding::BuiltIn(BuiltIn::FragDepth) => lowerer.b.program.depth = Some(scalars[0]),
            Binding::BuiltIn(other) => return lowerer.refuse_variant(other),
            Binding::Location { .. } => lowerer.b.program.outputs = scalars,
        }
    }
    let discarded = Some(lowerer.cells[DISCARDED]).filter(|&value| value != ZERO);
    let undefined =
        Some(lowerer.cells[UNDEFINED]).filter(|&value| value != ZERO && purpose == Purpose::Survey);
    Ok(schedule(Program { discarded, undefined, ..lowerer.b.program }))
}

/// Each result of an entry point, with its scalars.
type Results<'a> = Vec<(&'a Binding, Vec<Reg>)>;

/// Only the nominal program is unrolled, and only if that leaves it within the limits. The bounding
/// one relies on the turns of a loop to name its errors.
fn lower<'a>(
    shader: &'a Shader,
    stage: Stage,
    entry: &str,
    purpose: Purpose,
) -> Result<(Lowerer<'a>, Results<'a>)> {
    let attempt = |unrolls| {
        let mut lowerer = Lowerer::new(shader, purpose, unrolls);
        lowerer.entry(stage, entry).map(|results| (lowerer, results))
    };
    match purpose {
        Purpose::Values(_) | Purpose::Survey => attempt(true).or_else(|_| attempt(false)),
        Purpose::Bounds => attempt(false),
    }
}

impl<'a> Lowerer<'a> {
    fn entry(&mut self, stage: Stage, name: &str) -> Result<Results<'a>> {
        let index = self.shader.entry_index(stage, name)?;
        let (module, info) = (self.module, self.shader.info().get_entry_point(index));
        let function = &module.entry_points[index].function;
        for (handle, global) in module.global_variables.iter() {
            if global.space == AddressSpace::Private && !info[handle].is_empty() {
                self.visit(module.global_variables.get_span(handle))?;
                let initial = match global.init {
                    Some(init) => self.constant(init)?,
                    None => self.zero(global.ty)?,
                };
                let cells = self.allocate(&initial);
                self.privates.insert(handle, Value::pointer_to(cells));
            }
        }
        self.visit(function.body.span_iter().next().map_or(self.span, |(_, &span)| span))?;
        let mut arguments = Vec::new();
        for argument in &function.arguments {
            arguments.push(Value::Data(self.argument(
                stage,
                argument.ty,
                argument.binding.as_ref(),
            )?));
        }
        let returned = self.call(function, info, arguments)?;
        let Some((result, tree)) = function.result.as_ref().zip(returned) else {
            return Ok(Vec::new());
        };
        Ok(match &module.types[result.ty].inner {
            TypeInner::Struct { members, .. } => {
                let bindings = members.iter().flat_map(|member| &member.binding);
                bindings.zip(tree.members().iter().map(Tree::leaves)).collect()
            }
            _ => result.binding.iter().map(|binding| (binding, tree.leaves())).collect(),
        })
    }

    fn argument(
        &mut self,
        stage: Stage,
        ty: Handle<Type>,
        binding: Option<&Binding>,
    ) -> Result<Tree> {
        let inner = &self.module.types[ty].inner;
        if let TypeInner::Struct { members, .. } = inner {
            let members = members
                .iter()
                .map(|member| self.argument(stage, member.ty, member.binding.as_ref()));
            return members.collect::<Result<_>>().map(Tree::Node);
        }
        let input: &dyn Fn(u32) -> Input = match binding {
            Some(Binding::BuiltIn(BuiltIn::Position { .. })) => &Input::Position,
            Some(Binding::BuiltIn(BuiltIn::FrontFacing)) => &|_| Input::FrontFacing,
            Some(Binding::BuiltIn(BuiltIn::VertexIndex)) => &|_| Input::VertexIndex,
            Some(Binding::BuiltIn(BuiltIn::InstanceIndex)) => &|_| Input::InstanceIndex,
            Some(Binding::BuiltIn(other)) => return self.refuse_variant(other),
            Some(&Binding::Location { location, interpolation, sampling, .. }) => {
                let interpolation = match (interpolation, sampling) {
                    (_, Some(other @ (Sampling::Centroid | Sampling::Sample))) => {
                        return self.refuse(format!("{other:?} interpolation").to_lowercase());
                    }
                    (_, Some(Sampling::Either)) => Interpolation::FlatEither,
                    (Some(naga::Interpolation::Flat), _) => Interpolation::Flat,
                    (Some(naga::Interpolation::Linear), _) => Interpolation::Linear,
                    _ => Interpolation::Perspective,
                };
                &move |component| Input::Location { location, component, interpolation }
            }
            None => return self.refuse("an argument with no binding"),
        };
        let mut components = 0..;
        Ok(self.zero(ty)?.map(|_| {
            let value = self.b.input(input(components.next().unwrap_or_default()));
            // An integer that the vertex shader left in doubt is not near any one value.
            match (inner.scalar_kind(), binding) {
                (Some(ScalarKind::Sint | ScalarKind::Uint), _) => self.b.op(Op::Pin, [value]),
                (_, Some(Binding::Location { .. })) if stage == Stage::Vertex => {
                    self.b.op(Op::MayFlush, [value])
                }
                _ => value,
            }
        }))
    }
}
