//! Keeps every index within its array, vector or matrix.
//!
//! naga can clamp indices in SPIR-V but not in GLSL. Clamping them in the WGSL text gives every
//! backend the same code, and leaves none that could read or write out of bounds. The reference
//! runs the text without them, so that it can name the line of an index that is out of range.

use std::collections::{BTreeMap, BTreeSet};

use naga::proc::IndexableLength;
use naga::{Expression, Handle, Span, TypeInner};

use crate::front::Rules;
use crate::tokens::{offset, tokens};
use crate::{Shader, ShaderError};

/// It calls no built-in function, since a shader may give their names to its own.
const CLAMP: &str = "
fn proofmark_clamp(index: u32, last: u32) -> u32 { if index > last { return last; } return index; }
";

/// An index that is known only at run time.
struct Access {
    /// Of the whole `base[index]`.
    span: Span,
    /// The WGSL for the last index.
    last: Option<String>,
    is_clamped: bool,
}

impl Shader {
    /// The shader with its indices clamped, on the same lines; `None` if it has none to clamp.
    pub(crate) fn clamp_indices(&self, rules: Rules) -> Result<Option<Self>, ShaderError> {
        let refuse =
            |access: &Access| self.unsupported(access.span, "an index that cannot be clamped");
        let accesses = self.accesses();
        if accesses.is_empty() {
            return Ok(None);
        }
        let (pairs, mut insertions) = (brackets(self.source()), BTreeSet::new());
        for access in accesses {
            let pair = access.span.to_range().and_then(|span| pairs.range(..span.end).next_back());
            let ((&close, &open), last) =
                pair.zip(access.last.as_ref()).ok_or_else(|| refuse(&access))?;
            insertions.insert((open + 1, "proofmark_clamp(u32(".to_owned()));
            insertions.insert((close, format!("), {last})")));
        }
        let (mut text, mut copied) = (String::new(), 0);
        for (position, insertion) in &insertions {
            text.extend([&self.source()[copied..*position], insertion]);
            copied = *position;
        }
        text.extend([&self.source()[copied..], CLAMP]);
        let clamped =
            Self::compile(self.name(), text, rules).map_err(|it| it.error(self.name()))?;
        // The backends' safety rests on this, so it is checked in what naga made of the text.
        match clamped.accesses().iter().find(|access| !access.is_clamped) {
            Some(access) => {
                Err(clamped.unsupported(access.span, "an index that cannot be clamped"))
            }
            None => Ok(Some(clamped)),
        }
    }

    fn accesses(&self) -> Vec<Access> {
        let (module, info) = (self.module(), self.info());
        let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
        let entries = module.entry_points.iter().enumerate();
        let entries = entries.map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
        let mut accesses = Vec::new();
        for (function, info) in functions.chain(entries) {
            for (handle, expression) in function.expressions.iter() {
                let (base, index) = match *expression {
                    Expression::Access { base, index } => (base, Some(index)),
                    Expression::AccessIndex { base, .. } => (base, None),
                    _ => continue,
                };
                let last = match info[base].ty.inner_with(&module.types).indexable_length(module) {
                    Ok(IndexableLength::Dynamic) => {
                        self.path(function, base).map(|array| format!("arrayLength(&{array}) - 1u"))
                    }
                    // Validation has held a constant index to a known length.
                    _ if index.is_none() => continue,
                    Ok(IndexableLength::Known(length)) => Some(format!("{}u", length - 1)),
                    Err(_) => None,
                };
                let is_clamped = index.is_some_and(|index| {
                    matches!(function.expressions[index], Expression::CallResult(callee)
                    if module.functions[callee].name.as_deref() == Some("proofmark_clamp"))
                });
                accesses.push(Access {
                    span: function.expressions.get_span(handle),
                    last,
                    is_clamped,
                });
            }
        }
        accesses
    }

    /// The WGSL for an array of no fixed length: a variable, or the last member of one.
    fn path(&self, function: &naga::Function, array: Handle<Expression>) -> Option<String> {
        let module = self.module();
        let variable = |handle| match function.expressions[handle] {
            Expression::GlobalVariable(global) => Some(&module.global_variables[global]),
            _ => None,
        };
        let Expression::AccessIndex { base, index } = function.expressions[array] else {
            return variable(array)?.name.clone();
        };
        let variable = variable(base)?;
        let TypeInner::Struct { members, .. } = &module.types[variable.ty].inner else {
            return None;
        };
        Some(format!("{}.{}", variable.name.as_ref()?, members[index as usize].name.as_ref()?))
    }
}

/// The position of each `]` in `text`, with that of the `[` that it closes.
fn brackets(text: &str) -> BTreeMap<usize, usize> {
    let (mut pairs, mut open) = (BTreeMap::new(), Vec::new());
    for token in tokens(text) {
        match token {
            "[" => open.push(offset(text, token)),
            "]" => pairs.extend(open.pop().map(|open| (offset(text, token), open))),
            _ => {}
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guarded(body: &str) -> String {
        let source = format!(
            "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{
                var a: array<array<i32, 3>, 5>; let i = i32(p.x); let min = 2; {body}
                return vec4f(f32(a[0][min])); }}"
        );
        Shader::parse("s.wgsl", &source).unwrap().guarded().source().into()
    }

    #[test]
    fn an_array_of_no_fixed_length_is_asked_for_it() {
        let source = "struct List { first: f32, rest: array<f32> }
            @group(0) @binding(0) var<storage> list: List;
            @fragment fn main() -> @location(0) vec4f { return vec4f(list.rest[9]); }";
        let shader = Shader::parse("s.wgsl", source).unwrap();
        let expected = "list.rest[proofmark_clamp(u32(9), arrayLength(&list.rest) - 1u)]";
        assert!(shader.guarded().source().contains(expected));
    }

    #[test]
    fn a_bracket_in_a_comment_is_passed_over() {
        assert!(guarded("_ = p[i /* [ */];").contains("p[proofmark_clamp(u32(i /* [ */), 3u)]"));
    }

    #[test]
    fn every_run_time_index_is_clamped_to_its_own_length() {
        let text = guarded("(a[a[1][i]])[i + 1] += i32(p[i]);");
        let expected = "(a[proofmark_clamp(u32(a[1][proofmark_clamp(u32(i), 2u)]), 4u)])\
            [proofmark_clamp(u32(i + 1), 2u)] += i32(p[proofmark_clamp(u32(i), 3u)]);";
        assert!(text.contains(expected), "{text}");
    }
}
