//! Edits WGSL as text, since text is what a backend is given.

use std::ops::Range;

use naga::{Binding, BuiltIn, TypeInner};
use proofmark_shader::{Shader, Stage};

/// Replaces each call of `function` for which `replace` gives other text from its arguments.
pub fn replace_calls(
    source: &str,
    function: &str,
    replace: &dyn Fn(&[String]) -> Option<String>,
) -> String {
    let code = without_comments(source);
    let (mut edited, mut done) = (String::new(), 0);
    for start in words(&code, function) {
        let rest = code[start + function.len()..].trim_start();
        if start < done || !rest.starts_with('(') || code[..start].trim_end().ends_with(" fn") {
            continue;
        }
        let Some((arguments, end)) = bracketed(&code, code.len() - rest.len()) else { continue };
        let arguments =
            arguments.into_iter().map(|span| code[span].trim()).filter(|a| !a.is_empty());
        let arguments: Vec<_> = arguments.map(|a| replace_calls(a, function, replace)).collect();
        if let Some(replacement) = replace(&arguments) {
            edited.extend([&source[done..start], &replacement]);
            done = end;
        }
    }
    edited + &source[done..]
}

/// Passes what an entry point returns, its position or its colour, through `expression`, in which
/// that `vec4f` is called `value`.
pub fn filter_result(source: &str, stage: Stage, entry: &str, expression: &str) -> Option<String> {
    let (result_type, member) = result_of(&Shader::parse("", source).ok()?, stage, entry)?;
    let code = without_comments(source);
    let name = words(&code, entry).find(|&at| code[..at].trim_end().ends_with("fn"))?;
    let open = name + code[name..].find('{')?;
    let (_, close) = bracketed(&code, open)?;
    let (mut edited, mut done) = (String::new(), 0);
    for start in words(&code, "return").filter(|at| (open..close).contains(at)) {
        let (value, end) = (start + "return".len(), start + code[start..].find(';')?);
        edited.extend([&source[done..value], " planted_fault(", &code[value..end], ")"]);
        done = end;
    }
    Some(format!(
        "{edited}{}
fn planted_fault(given: {result_type}) -> {result_type} {{
    var result = given;
    let value = result{member};
    result{member} = {expression};
    return result;
}}
",
        &source[done..]
    ))
}

/// The type that an entry point returns, and the path in it to the position or the colour.
fn result_of(shader: &Shader, stage: Stage, entry: &str) -> Option<(String, String)> {
    let (module, index) = (shader.module(), shader.entry_index(stage, entry).ok()?);
    let returned = &module.types[module.entry_points[index].function.result.as_ref()?.ty];
    let TypeInner::Struct { members, .. } = &returned.inner else {
        return Some(("vec4f".into(), String::new()));
    };
    let member = members.iter().find(|member| match member.binding {
        Some(Binding::BuiltIn(BuiltIn::Position { .. })) => stage == Stage::Vertex,
        Some(Binding::Location { .. }) => stage == Stage::Fragment,
        _ => false,
    })?;
    Some((returned.name.clone()?, format!(".{}", member.name.as_ref()?)))
}

/// Where `word` stands as a whole name.
fn words<'a>(code: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let starts = code.match_indices(word).map(|(start, _)| start);
    starts.filter(move |&at| {
        !code[..at].ends_with(in_name) && !code[at + word.len()..].starts_with(in_name)
    })
}

/// The parts between commas within the bracket at `open`, and the position after its partner.
fn bracketed(code: &str, open: usize) -> Option<(Vec<Range<usize>>, usize)> {
    let (mut parts, mut start, mut depth) = (Vec::new(), open + 1, 0);
    for (at, byte) in code.bytes().enumerate().skip(open) {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth -= 1,
            _ => {}
        }
        if depth == 0 || (depth, byte) == (1, b',') {
            parts.push(std::mem::replace(&mut start, at + 1)..at);
        }
        if depth == 0 {
            return Some((parts, at + 1));
        }
    }
    None
}

/// `source` with blanks for its comments, so that positions stay the same.
fn without_comments(source: &str) -> String {
    let (mut code, mut rest, mut depth) = (String::new(), source, 0);
    while let Some(first) = rest.chars().next() {
        let (length, is_comment) = match rest.as_bytes() {
            [b'/', b'/', ..] if depth == 0 => (rest.find('\n').unwrap_or(rest.len()), true),
            [b'/', b'*', ..] => {
                depth += 1;
                (2, true)
            }
            [b'*', b'/', ..] if depth > 0 => {
                depth -= 1;
                (2, true)
            }
            _ => (first.len_utf8(), depth > 0),
        };
        if is_comment {
            code.extend(std::iter::repeat_n(' ', length));
        } else {
            code.push(first);
        }
        rest = &rest[length..];
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_found_within_calls_but_not_in_comments_or_longer_names() {
        let swap = |arguments: &[String]| Some(format!("f({}, {})", arguments[1], arguments[0]));
        assert_eq!(
            replace_calls("f(g(1, 2), f(a[0], /* ) */ b,)) + ff(1, 2) // é f(3, 4)", "f", &swap),
            "f(f(b, a[0]), g(1, 2)) + ff(1, 2) // é f(3, 4)"
        );
    }

    #[test]
    fn only_the_entry_points_own_returns_are_filtered() {
        let source = "fn main_color() -> vec4f { return vec4f(1); }
            @fragment fn main(@builtin(front_facing) front: bool) -> @location(0) vec4f {
                if front { return(main_color()); } // return nothing;
                return vec4f(0);
            }";
        let edited = filter_result(source, Stage::Fragment, "main", "value.bgra").unwrap();
        assert_eq!(edited.matches("return planted_fault(").count(), 2);
        Shader::parse("", &edited).unwrap();
    }
}
