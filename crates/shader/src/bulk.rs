//! Refuses shaders that would overflow naga's stack or fill memory.
//!
//! naga limits only the nesting of brackets. It recurses without a limit along a chain of operators,
//! of `else if` or of declarations, and it copies a constant wherever it is used. So those are
//! measured in the text before naga sees it. Each measure may be too high, but never too low.

use std::collections::{HashMap, HashSet};

use naga::TypeInner;

use crate::tokens::{is_word, offset};

/// The most operators, brackets and `else`s on the way from a declaration to any part of it.
const MAX_NESTING: usize = 4000;
/// The most declarations outside functions, and so the longest chain of them.
const MAX_DECLARATIONS: usize = 10_000;
/// The most names and numbers once every array or struct that is a constant is written out where it
/// is named.
const MAX_EXPANDED_WORDS: usize = 4_000_000;
/// The deepest nesting of arrays and structs.
const MAX_TYPE_DEPTH: usize = 255;

/// What is past its limit, and the token at which it is.
type Excess<'a> = (String, &'a str);

/// Names what is past its limit, with its line.
pub(crate) fn check_text(source: &str, tokens: &[&str]) -> Result<(), (String, usize)> {
    check_nesting(tokens).and_then(|()| check_constants(tokens)).map_err(|(excess, token)| {
        let before = &source[..offset(source, token)];
        (excess, 1 + before.matches('\n').count())
    })
}

/// Names a type that is too deep. Each type of a parsed module comes after its parts.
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

/// What stands within a pair of brackets: a list of items, such as arguments or statements.
#[derive(Default)]
struct Level {
    /// The depth of the deepest item that has ended.
    deepest: usize,
    /// The operators of the present item that bind no tighter than a sum.
    loose: usize,
    /// The depth of its deepest term that has ended.
    deepest_term: usize,
    /// The other operators of the present term, and the depth of the deepest brackets in it.
    tight: usize,
    inner: usize,
    /// How many `<` may have begun a template list, in which a comma ends no item.
    templates: usize,
}

impl Level {
    fn term_depth(&self) -> usize {
        self.deepest_term.max(self.tight + self.inner)
    }

    fn depth(&self) -> usize {
        self.deepest.max(self.loose + self.term_depth())
    }
}

fn check_nesting<'a>(tokens: &[&'a str]) -> Result<(), Excess<'a>> {
    let (mut level, mut outer, mut declarations) = (Level::default(), Vec::<Level>::new(), 0);
    let check = |depth: usize, token| {
        let excess = || (format!("code that is chained or nested over {MAX_NESTING} deep"), token);
        (depth <= MAX_NESTING).then_some(()).ok_or_else(excess)
    };
    for (position, &token) in tokens.iter().enumerate() {
        let ends_operand = |last: &&str| is_word(last) || matches!(*last, ")" | "]");
        match token {
            "(" | "[" | "{" => outer.push(std::mem::take(&mut level)),
            ")" | "]" | "}" => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                level.inner = level.inner.max(inner.depth());
                level.tight += 1;
            }
            "+" | "-" if tokens[..position].last().is_some_and(ends_operand) => {
                (level.deepest_term, level.tight, level.inner) = (level.term_depth(), 0, 0);
                level.loose += 1;
            }
            "<" => (level.loose, level.templates) = (level.loose + 1, level.templates + 1),
            ">" => {
                level.loose += 1;
                level.templates = level.templates.saturating_sub(1);
            }
            "&" | "|" | "^" | "=" | "<<" | "<=" => level.loose += 1,
            "+" | "-" | "*" | "/" | "%" | "!" | "~" | "." => level.tight += 1,
            _ => {}
        }
        check(level.depth(), token)?;
        let ends_item = match token {
            "," => level.templates == 0,
            "}" => tokens.get(position + 1) != Some(&"else"),
            other => other == ";",
        };
        if ends_item {
            level = Level { deepest: level.depth(), ..Level::default() };
            declarations += usize::from(outer.is_empty());
        }
        if declarations > MAX_DECLARATIONS {
            return Err((format!("a shader of over {MAX_DECLARATIONS} declarations"), token));
        }
    }
    // naga finds that a bracket is not closed only once it has read what follows.
    let unclosed = outer.iter().map(Level::depth).sum::<usize>() + level.depth();
    tokens.last().map_or(Ok(()), |last| check(unclosed, last))
}

/// The statements, each with whether it is inside braces.
fn statements<'t, 'a>(tokens: &'t [&'a str]) -> impl Iterator<Item = (&'t [&'a str], bool)> {
    let statements = tokens.split_inclusive(|&token| matches!(token, ";" | "{" | "}"));
    statements.scan(0usize, |open, statement| {
        let is_inside = *open > 0;
        *open += usize::from(statement.ends_with(&["{"]));
        *open = open.saturating_sub(statement.ends_with(&["}"]).into());
        Some((statement, is_inside))
    })
}

/// The name and the rest of the constant that a statement declares.
fn constant<'t, 'a>(statement: &'t [&'a str]) -> Option<(&'a str, &'t [&'a str])> {
    let (name, value) = statement.splitn(2, |&token| token == "const").nth(1)?.split_first()?;
    Some((name, value))
}

fn check_constants<'a>(tokens: &[&'a str]) -> Result<(), Excess<'a>> {
    let types = tokens.windows(2).filter(|pair| matches!(pair[0], "struct" | "alias"));
    let outside = statements(tokens).filter(|(_, is_inside)| !is_inside);
    let mut constants = Constants {
        unmeasured: outside.filter_map(|(statement, _)| constant(statement)).collect(),
        composites: types.map(|pair| pair[1]).chain(["array"]).collect(),
        sizes: HashMap::new(),
    };
    // Those outside functions may be named before they are declared. Those inside may not, and one
    // may hide another, so a name stands for the largest that it has been in its function.
    let names: Vec<_> = constants.unmeasured.keys().copied().collect();
    names.into_iter().for_each(|name| _ = constants.size(name));
    let (mut words, mut hidden) = (0usize, Vec::new());
    for (statement, is_inside) in statements(tokens) {
        if !is_inside {
            constants.sizes.extend(hidden.drain(..).rev());
        }
        words = words.saturating_add(constants.expanded(statement));
        if words > MAX_EXPANDED_WORDS {
            let excess = format!(
                "a shader of over {MAX_EXPANDED_WORDS} names and numbers, with its constants written out,"
            );
            return Err((excess, statement[0]));
        }
        if let Some((name, value)) = constant(statement).filter(|_| is_inside) {
            let (old, new) = (constants.size(name), constants.measure(value));
            constants.sizes.insert(name, old.max(new));
            hidden.push((name, old));
        }
    }
    Ok(())
}

/// How many names and numbers each constant is, once it is written out.
struct Constants<'t, 'a> {
    unmeasured: HashMap<&'a str, &'t [&'a str]>,
    /// The names that construct an array or a struct.
    composites: HashSet<&'a str>,
    sizes: HashMap<&'a str, usize>,
}

impl<'a> Constants<'_, 'a> {
    fn expanded(&mut self, tokens: &[&'a str]) -> usize {
        let words = tokens.iter().filter(|token| is_word(token));
        words.fold(0, |sum, word| sum.saturating_add(self.size(word)))
    }

    fn measure(&mut self, value: &[&'a str]) -> usize {
        if value.iter().any(|token| self.composites.contains(token)) {
            self.expanded(value)
        } else {
            // Arithmetic gives a number, a vector or a matrix, and anything else is a part.
            value.iter().map(|token| self.size(token)).max().unwrap_or(1)
        }
    }

    fn size(&mut self, name: &'a str) -> usize {
        // Taking the value out ends a circle of constants, which is for naga to refuse.
        if let Some(value) = self.unmeasured.remove(name) {
            let size = self.measure(value);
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
            (&(each("const c% = array(c^, c^);", 40) + "const c40 = 1;"), String::new(), "numbers"),
            ("const c = 1;", "{ const c = array(c, c);".repeat(40) + &"}".repeat(40), "numbers"),
            ("", chain("*x*1e-5*-x"), "nested over 4000"),
            (&(each("struct S% { a: S^ }", 300) + "alias S300 = f32;"), String::new(), "over 255"),
        ] {
            let error = shader(before, &body).unwrap_err();
            // A type is measured once it is parsed, and has no line then.
            let place = if expected == "over 255" { "s.wgsl: " } else { "s.wgsl:1: " };
            assert!(error.starts_with(place) && error.contains(expected), "{error}");
        }
    }

    #[test]
    fn measures_are_near_the_truth_and_name_their_line() {
        let check = |source: &str| super::check_text(source, &crate::tokens::tokens(source));
        let sum = |terms| format!("fn f() {{\n x = 0{}; }}", " + 0.5 * p.x * -1e-3".repeat(terms));
        assert_eq!(check(&sum(3990)), Ok(()));
        assert_eq!(check(&sum(4000)).unwrap_err().1, 2);
        let reads = |count| {
            format!(
                "const w = array({});\nfn f() {{ {} }}",
                "-0.25, ".repeat(1000),
                "x += w[1];".repeat(count)
            )
        };
        assert_eq!(check(&reads(3900)), Ok(()));
        assert_eq!(check(&reads(4000)).unwrap_err().1, 2);
    }

    #[test]
    fn what_is_long_but_within_the_limits_is_translated() {
        let table = format!("const table = array({});", "1.0 / 3.0, f32(1 << 2), ".repeat(1000));
        let rows = format!("const rows = array({});", "0.5, ".repeat(16));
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
            (
                each(&format!("fn g%(i: u32) -> f32 {{ {rows} return rows[i]; }}"), 600),
                String::new(),
            ),
            (each("const c% = c^ * c^;", 9000) + "const c9000 = 1;", "x = c0;".into()),
        ] {
            let shader = shader(&before, &body).unwrap();
            for language in [Language::SpirV, Language::Glsl(glsl)] {
                shader.file(language, Stage::Fragment, "main").unwrap();
            }
        }
    }
}
