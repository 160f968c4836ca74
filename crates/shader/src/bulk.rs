//! Refuses shaders that would overflow naga's stack or fill memory.
//!
//! naga limits only the nesting of brackets. It recurses without a limit along a chain of operators,
//! of `else if` or of declarations, and it copies a constant wherever it is used. So those are
//! measured in the text before naga sees it. Each measure may be too high, but never too low.

use std::collections::{HashMap, HashSet};

use naga::TypeInner;

/// The most operators, brackets and `else`s on the way from a declaration to any part of it.
const MAX_NESTING: usize = 4000;
/// The most declarations outside functions, and so the longest chain of them.
const MAX_DECLARATIONS: usize = 10_000;
/// The most tokens once every array or struct that is a constant is written out where it is named.
const MAX_EXPANDED_TOKENS: usize = 4_000_000;
/// The deepest nesting of arrays and structs.
const MAX_TYPE_DEPTH: usize = 255;

/// Names what is past its limit.
pub(crate) fn check_text(source: &str) -> Result<(), String> {
    let tokens = tokens(source);
    let (nesting, declarations) = nesting_and_declarations(&tokens);
    if nesting > MAX_NESTING {
        Err(format!("code that is chained or nested over {MAX_NESTING} deep"))
    } else if declarations > MAX_DECLARATIONS {
        Err(format!("a shader of over {MAX_DECLARATIONS} declarations"))
    } else if Constants::new(&tokens).expanded(&tokens) > MAX_EXPANDED_TOKENS {
        Err(format!(
            "a shader of over {MAX_EXPANDED_TOKENS} tokens, with its constants written out,"
        ))
    } else {
        Ok(())
    }
}

/// The same for the types of a parsed module, each of which comes after its parts.
pub(crate) fn check_types(module: &naga::Module) -> Result<(), String> {
    let mut depths: Vec<usize> = Vec::new();
    for (_, ty) in module.types.iter() {
        let parts = match &ty.inner {
            TypeInner::Array { base, .. } => Some(depths[base.index()]),
            TypeInner::Struct { members, .. } => members.iter().map(|m| depths[m.ty.index()]).max(),
            _ => None,
        };
        depths.push(parts.map_or(0, |deepest| deepest + 1));
    }
    let fits = depths.iter().all(|&depth| depth <= MAX_TYPE_DEPTH);
    fits.then_some(()).ok_or(format!("a type that is nested over {MAX_TYPE_DEPTH} deep"))
}

/// Words, numbers and marks, without blanks and comments.
fn tokens(mut text: &str) -> Vec<&str> {
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}');
    let is_in_word =
        |c: char| c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && !is_blank(c);
    let ends_line = |c| matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let (mut tokens, mut open_comments) = (Vec::new(), 0);
    while let Some(first) = text.chars().next() {
        let length = match text.as_bytes() {
            [b'/', b'*', ..] | [b'<', b'<' | b'=', ..] => 2,
            [b'*', b'/', ..] if open_comments > 0 => 2,
            [b'/', b'/', ..] if open_comments == 0 => text.find(ends_line).unwrap_or(text.len()),
            _ if is_in_word(first) => text.find(|c| !is_in_word(c)).unwrap_or(text.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, text) = text.split_at(length);
        match token {
            "/*" => open_comments += 1,
            "*/" => open_comments -= 1,
            _ if open_comments > 0 || is_blank(first) || token.starts_with("//") => {}
            _ => tokens.push(token),
        }
    }
    tokens
}

/// What stands within a pair of brackets: a list of items, such as arguments or statements.
#[derive(Default)]
struct Level {
    /// The depth of the deepest item that has ended.
    deepest: usize,
    /// The operators of the present item, and the depth of the deepest brackets in it.
    operators: usize,
    inner: usize,
    /// How many `<` may have begun a template list, in which a comma ends no item.
    templates: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.deepest.max(self.operators + self.inner)
    }
}

fn nesting_and_declarations(tokens: &[&str]) -> (usize, usize) {
    let (mut level, mut outer, mut declarations) = (Level::default(), Vec::<Level>::new(), 0);
    for (position, &token) in tokens.iter().enumerate() {
        match token {
            "(" | "[" | "{" => outer.push(std::mem::take(&mut level)),
            ")" | "]" | "}" => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                level.inner = level.inner.max(inner.depth());
                level.operators += 1;
            }
            "<" => (level.operators, level.templates) = (level.operators + 1, level.templates + 1),
            ">" => {
                level.operators += 1;
                level.templates = level.templates.saturating_sub(1);
            }
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "!" | "~" | "." | "=" | "<<" | "<=" => {
                level.operators += 1;
            }
            _ => {}
        }
        let ends_item = match token {
            "," => level.templates == 0,
            "}" => tokens.get(position + 1) != Some(&"else"),
            other => other == ";",
        };
        if ends_item {
            level = Level { deepest: level.depth(), ..Level::default() };
            declarations += usize::from(outer.is_empty());
        }
    }
    // naga finds that a bracket is not closed only once it has read what follows.
    (outer.iter().map(Level::depth).sum::<usize>() + level.depth(), declarations)
}

/// The constants of a shader. Those of one name in different scopes count as one.
struct Constants<'a> {
    values: HashMap<&'a str, Vec<&'a str>>,
    /// The names that construct an array or a struct.
    composites: HashSet<&'a str>,
    /// The tokens of each constant that has been written out.
    sizes: HashMap<&'a str, usize>,
}

impl<'a> Constants<'a> {
    fn new(tokens: &[&'a str]) -> Self {
        let mut values = HashMap::<_, Vec<_>>::new();
        for statement in tokens.split(|&token| matches!(token, ";" | "{" | "}")) {
            if let Some([name, value @ ..]) = statement.splitn(2, |&it| it == "const").nth(1) {
                values.entry(*name).or_default().extend(value);
            }
        }
        let types = tokens.windows(2).filter(|pair| matches!(pair[0], "struct" | "alias"));
        let composites = types.map(|pair| pair[1]).chain(["array"]).collect();
        Self { values, composites, sizes: HashMap::new() }
    }

    fn expanded(&mut self, tokens: &[&'a str]) -> usize {
        tokens.iter().fold(0, |sum, token| sum.saturating_add(self.size(token)))
    }

    fn size(&mut self, name: &'a str) -> usize {
        // Taking the value out ends a circle of constants, which is for naga to refuse.
        if let Some(value) = self.values.remove(name) {
            let size = if value.iter().any(|token| self.composites.contains(token)) {
                self.expanded(&value)
            } else {
                // Arithmetic gives a number, a vector or a matrix, and anything else is a part.
                value.iter().map(|token| self.size(token)).max().unwrap_or(1)
            };
            self.sizes.insert(name, size);
        }
        self.sizes.get(name).copied().unwrap_or(1)
    }
}

#[cfg(test)]
mod tests {
    use crate::{GlslOptions, Language, Shader, Stage};

    fn shader(before: &str, body: &str) -> Result<Shader, String> {
        let head = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f";
        let source = format!("{before} {head} {{ var x = p.x; {body} return vec4f(x); }}");
        Shader::parse("s.wgsl", &source).map_err(|error| error.to_string())
    }

    /// `text` for each number below `count`, with that for `%` and the next for `^`.
    fn each(text: &str, count: usize) -> String {
        let line = |n: usize| text.replace('%', &n.to_string()).replace('^', &(n + 1).to_string());
        (0..count).map(line).collect()
    }

    #[test]
    fn what_would_overflow_the_stack_or_fill_memory_is_refused() {
        let chain = |link: &str| format!("x = x{};", link.repeat(20_000));
        for (before, body, expected) in [
            ("", chain("+x"), "nested over 4000"),
            ("", chain("- "), "nested over 4000"),
            ("", chain("+array<f32, 1>()[0]"), "nested over 4000"),
            ("", chain("/* ; /* ; */ ; */ * x // ;\r"), "nested over 4000"),
            ("", format!("if x > 0 {{}} {}", "else if true {}".repeat(20_000)), "nested over 4000"),
            (&each("const c% = c^;", 20_000), String::new(), "10000 declarations"),
            (&(each("const c% = array(c^, c^);", 40) + "const c40 = 1;"), String::new(), "tokens"),
            (&(each("struct S% { a: S^ }", 300) + "alias S300 = f32;"), String::new(), "over 255"),
        ] {
            let error = shader(before, &body).unwrap_err();
            assert!(error.starts_with("s.wgsl: ") && error.contains(expected), "{error}");
        }
    }

    #[test]
    fn what_is_long_but_within_the_limits_is_translated() {
        let table = format!("const table = array({});", "1.0 / 3.0, f32(1 << 2), ".repeat(1000));
        // Translating runs on the test's own stack, and a debug build has far larger frames.
        let links = if cfg!(debug_assertions) { 30 } else { 1000 };
        let glsl = GlslOptions {
            version: 330,
            es: false,
            remap_clip_space: false,
            draw_parameters: false,
        };
        for (before, body) in [
            (table, "x = table[i32(x)]; if x < 1 { x += 1; }".repeat(100)),
            (String::new(), format!("x = x{};", "+x".repeat(links))),
            (each("const c% = c^ * c^;", 9000) + "const c9000 = 1;", "x = c0;".into()),
        ] {
            let shader = shader(&before, &body).unwrap();
            for language in [Language::SpirV, Language::Glsl(glsl)] {
                shader.file(language, Stage::Fragment, "main").unwrap();
            }
        }
    }
}
