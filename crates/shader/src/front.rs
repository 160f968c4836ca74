//! Calls naga's parser and validator, and tells their limits from the user's mistakes.

use std::error::Error;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Block, Expression, Module, Span, Statement};

use crate::constants::{self, Computed};
use crate::{ShaderError, bulk, catch_panic};

/// naga counts this as optional, though it is core WGSL.
const CAPABILITIES: Capabilities = Capabilities::LINEAR_INTERPOLATION;
/// How naga words what it lacks.
const ADMISSIONS: [&str; 3] = ["Not implemented", "not yet implemented", "not yet supported"];

/// Whose rules a shader is held to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rules {
    /// naga's, as they are.
    Naga,
    /// WGSL's, where the module can be mended so that naga accepts it.
    Wgsl,
}

/// Why naga gave no module.
pub(crate) struct Refusal {
    /// One line on it.
    pub summary: String,
    line: Option<usize>,
    reason: Reason,
}

enum Reason {
    /// With naga's whole diagnostic.
    Invalid(String),
    /// naga says that it lacks something.
    Unimplemented,
    Panic,
    /// The shader needs a feature that Proofmark does not ask of devices.
    Optional,
    TooBulky,
}

impl Refusal {
    fn place(&self, name: &str) -> String {
        self.line.map_or(name.into(), |line| format!("{name}:{line}"))
    }

    pub fn error(&self, name: &str) -> ShaderError {
        let (place, summary) = (self.place(name), self.summary.clone());
        let problem = match &self.reason {
            Reason::Invalid(diagnostic) => {
                return ShaderError::Invalid(format!("naga refuses the shader:\n{diagnostic}"));
            }
            Reason::Optional => {
                let construct = format!("a feature that the shader uses ({summary})");
                return ShaderError::Unsupported { place, construct };
            }
            Reason::TooBulky => return ShaderError::PastLimit { place, construct: summary },
            Reason::Unimplemented => format!("this is a limit of naga's, not of WGSL's: {summary}"),
            Reason::Panic => format!("naga panics on the shader: {summary}"),
        };
        ShaderError::Naga { place, problem }
    }

    /// The error for a shader that has turned out to be valid.
    pub fn of_valid_shader(&self, name: &str) -> ShaderError {
        let action = if matches!(self.reason, Reason::Panic) { "panics on" } else { "refuses" };
        let problem = format!("naga {action} this valid WGSL: {}", self.summary);
        ShaderError::Naga { place: self.place(name), problem }
    }

    /// Gives a panic the line of a constant expression, if naga panics until that one is computed
    /// for it. It must not panic once all are.
    pub fn locate_panic(mut self, source: &str, computed: &[Computed]) -> Self {
        if matches!(self.reason, Reason::Panic) && !computed.is_empty() {
            let (mut too_few, mut enough) = (0, computed.len());
            while enough - too_few > 1 {
                let count = too_few.midpoint(enough);
                let text = constants::replace(source, &computed[..count]);
                let panics = catch_panic(|| naga::front::wgsl::parse_str(&text)).is_err();
                *(if panics { &mut too_few } else { &mut enough }) = count;
            }
            self.line = Some(1 + source[..computed[too_few].range.start].matches('\n').count());
            self.summary.insert_str(0, "in folding a constant expression, ");
        }
        self
    }
}

/// Parses and validates `source`.
pub(crate) fn compile(
    name: &str,
    source: &str,
    rules: Rules,
) -> Result<(Module, ModuleInfo), Refusal> {
    let line = |span: Span| span.is_defined().then(|| span.location(source).line_number as usize);
    let compile = || {
        let mut module = naga::front::wgsl::parse_str(source).map_err(|error| {
            let summary = error.message().to_owned();
            let reason = match ADMISSIONS.iter().any(|words| summary.contains(words)) {
                true => Reason::Unimplemented,
                false => Reason::Invalid(error.emit_to_string_with_path(source, name)),
            };
            Refusal { summary, line: error.labels().find_map(|(span, _)| line(span)), reason }
        })?;
        bulk::check_types(&module).map_err(|summary| Refusal {
            summary,
            line: None,
            reason: Reason::TooBulky,
        })?;
        if rules == Rules::Wgsl {
            mend_returns(&mut module);
        }
        let validate = |with| Validator::new(ValidationFlags::all(), with).validate(&module);
        let info = validate(CAPABILITIES).map_err(|error| {
            let first: &dyn Error = error.as_inner();
            let causes = std::iter::successors(Some(first), |&cause| cause.source());
            let reason = match validate(Capabilities::all()) {
                Ok(_) => Reason::Optional,
                Err(error) => Reason::Invalid(error.emit_to_string_with_path(source, name)),
            };
            Refusal {
                summary: causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
                line: error.spans().filter_map(|&(span, _)| line(span)).last(),
                reason,
            }
        })?;
        Ok((module, info))
    };
    catch_panic(compile).map_err(|summary| Refusal {
        summary,
        line: None,
        reason: Reason::Panic,
    })?
}

/// naga ends a function with a bare `return` even where control cannot get there, as after a `loop`
/// that is left only by returning, and then refuses it for having no value. This gives it one.
fn mend_returns(module: &mut Module) {
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    for function in module.functions.iter_mut().map(|(_, function)| function).chain(entries) {
        let (Some(result), mut zero) = (&function.result, None) else { continue };
        let expressions = &mut function.expressions;
        exits(&mut function.body, true, &mut || {
            let append = || expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED);
            *zero.get_or_insert_with(append)
        });
    }
}

/// The ways in which control can leave a block: its behaviours, in WGSL's words.
#[derive(Clone, Copy, Default)]
struct Exits {
    next: bool,
    breaks: bool,
    continues: bool,
}

impl Exits {
    fn or(self, other: Self) -> Self {
        Self {
            next: self.next || other.next,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
        }
    }
}

/// Finds a block's exits, and gives `value` to each `return` of naga's own that is not reached.
fn exits(
    block: &mut Block,
    is_reached: bool,
    value: &mut impl FnMut() -> naga::Handle<Expression>,
) -> Exits {
    let mut all = Exits { next: is_reached, ..Exits::default() };
    for (statement, span) in block.span_iter_mut() {
        let (is_reached, none) = (std::mem::take(&mut all.next), Exits::default());
        all = all.or(match statement {
            Statement::Block(inner) => exits(inner, is_reached, value),
            Statement::If { accept, reject, .. } => {
                exits(accept, is_reached, value).or(exits(reject, is_reached, value))
            }
            Statement::Switch { cases, .. } => {
                let bodies = cases.iter_mut().filter(|case| !case.fall_through);
                let inner =
                    bodies.fold(none, |all, case| all.or(exits(&mut case.body, is_reached, value)));
                Exits { next: inner.next || inner.breaks, breaks: false, ..inner }
            }
            Statement::Loop { body, break_if, .. } => {
                let inner = exits(body, is_reached, value);
                let tests = break_if.is_some() && (inner.next || inner.continues);
                Exits { next: inner.breaks || tests, ..none }
            }
            Statement::Return { value: returned } => {
                if !is_reached && span.is_none_or(|span| !span.is_defined()) {
                    returned.get_or_insert_with(&mut *value);
                }
                none
            }
            Statement::Break => Exits { breaks: is_reached, ..none },
            Statement::Continue => Exits { continues: is_reached, ..none },
            _ => Exits { next: is_reached, ..none },
        });
    }
    all
}
