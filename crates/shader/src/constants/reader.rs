//! Walks a shader's declarations and statements, and keeps track of what each name means.
//!
//! It is no validator: it passes over whatever it has no use for, and never fails.

use std::collections::HashMap;
use std::ops::Range;

use super::value::Value;
use crate::tokens::is_word;

/// What a name stands for.
#[derive(Clone)]
pub enum Meaning<'a> {
    Constant(Value<'a>),
    Type(Value<'a>),
    /// A variable or a function, or a declaration that has no value.
    Other,
    /// A declaration outside functions that has not been read yet, and its first token.
    Unread(usize),
}

pub struct Reader<'t, 'a> {
    pub tokens: &'t [&'a str],
    pub position: usize,
    /// The tokens of each constant expression that has to be computed, with its constructor's name
    /// and arguments.
    pub computed: Vec<(Range<usize>, (String, String))>,
    /// Whether to compute, outside `const` declarations too, what naga leaves to the driver there.
    pub computes_all: bool,
    /// Whether the expression being read is one in which naga may leave constants to the driver.
    pub is_run_time: bool,
    /// How many expressions and types are being read, one within the other.
    pub depth: usize,
    globals: HashMap<&'a str, Meaning<'a>>,
    /// The declarations of each local name, the innermost last.
    locals: HashMap<&'a str, Vec<Meaning<'a>>>,
}

/// The names that a block declares.
#[derive(Default)]
struct Scope<'a> {
    names: Vec<&'a str>,
    /// Whether it is that of a function's parameters or a `for` header, and ends with the next block.
    is_header: bool,
}

impl<'t, 'a> Reader<'t, 'a> {
    pub fn new(tokens: &'t [&'a str], computes_all: bool) -> Self {
        let (mut globals, mut braces) = (HashMap::new(), 0usize);
        for (position, &token) in tokens.iter().enumerate() {
            let (mut rest, mut meaning) = (&tokens[position + 1..], Meaning::Other);
            match token {
                "{" => braces += 1,
                "}" => braces = braces.saturating_sub(1),
                "const" | "alias" | "struct" | "var" | "override" | "fn" if braces == 0 => {
                    if matches!(token, "const" | "alias" | "struct") {
                        meaning = Meaning::Unread(position);
                    } else if rest.first() == Some(&"<") {
                        let end = rest.iter().take(8).position(|&token| token == ">");
                        rest = &rest[end.map_or(0, |end| end + 1)..];
                    }
                    globals.extend(rest.first().map(|&name| (name, meaning)));
                }
                _ => {}
            }
        }
        Self {
            tokens,
            position: 0,
            computed: Vec::new(),
            computes_all,
            is_run_time: false,
            depth: 0,
            globals,
            locals: HashMap::new(),
        }
    }

    /// The next token, which is empty at the end.
    pub fn peek(&self) -> &'a str {
        self.tokens.get(self.position).copied().unwrap_or_default()
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.position += usize::from(!token.is_empty());
        token
    }

    pub fn accept(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.position += usize::from(is_next);
        is_next
    }

    fn skip_past(&mut self, end: &str) {
        while !self.accept(end) && !self.take().is_empty() {}
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.globals.contains_key(name) || self.locals.get(name).is_some_and(|it| !it.is_empty())
    }

    /// What the shader has declared `name` to be, as seen from the present position.
    pub fn meaning(&mut self, name: &'a str) -> Option<Meaning<'a>> {
        if let Some(local) = self.locals.get(name).and_then(|all| all.last()) {
            return Some(local.clone());
        }
        let &Meaning::Unread(start) = self.globals.get(name)? else {
            return self.globals.get(name).cloned();
        };
        // This also ends a circle of declarations, which is for naga to refuse.
        self.globals.insert(name, Meaning::Other);
        let (position, computed, locals) =
            (self.position, self.computed.len(), std::mem::take(&mut self.locals));
        self.position = start;
        let (_, meaning) = self.declaration();
        self.computed.truncate(computed);
        (self.position, self.locals) = (position, locals);
        self.globals.insert(name, meaning.clone());
        Some(meaning)
    }

    /// Reads the whole shader.
    pub fn read(&mut self) {
        let mut scopes = Vec::<Scope>::new();
        while !self.peek().is_empty() {
            self.is_run_time = !scopes.is_empty();
            let (start, mut declared) = (self.position, Vec::new());
            match self.peek() {
                "const" | "let" | "var" | "override" | "alias" | "struct" => {
                    declared.push(self.declaration());
                }
                "fn" => {
                    self.position += 1;
                    self.take();
                    let parameters = self.typed_names("(", ")");
                    declared.extend(parameters.into_iter().map(|(name, _)| (name, Meaning::Other)));
                    if self.accept("-") && self.accept(">") {
                        self.attributes();
                        self.type_name();
                    }
                    scopes.push(Scope { is_header: true, ..Scope::default() });
                }
                "for" => {
                    self.position += 1;
                    self.accept("(");
                    scopes.push(Scope { is_header: true, ..Scope::default() });
                }
                "{" => scopes.push(Scope::default()),
                "}" => {
                    let (block, header) = (scopes.pop(), scopes.pop_if(|scope| scope.is_header));
                    for name in block.into_iter().chain(header).flat_map(|scope| scope.names) {
                        self.locals.get_mut(name).and_then(Vec::pop);
                    }
                }
                "@" => self.attributes(),
                "enable" | "requires" | "diagnostic" => self.skip_past(";"),
                "const_assert" => {
                    (self.position, self.is_run_time) = (start + 1, false);
                    self.expression();
                }
                "if" | "else" | "while" | "loop" | "continuing" | "switch" | "case" | "default"
                | "return" | "break" | "continue" | "discard" => {}
                _ => _ = self.expression(),
            }
            if let Some(scope) = scopes.last_mut() {
                for (name, meaning) in declared {
                    scope.names.push(name);
                    self.locals.entry(name).or_default().push(meaning);
                }
            }
            self.position = self.position.max(start + 1);
        }
    }

    /// Reads a declaration of a value or a type, from its keyword on.
    fn declaration(&mut self) -> (&'a str, Meaning<'a>) {
        let keyword = self.take();
        if self.accept("<") {
            self.skip_past(">");
        }
        let (name, was_run_time) = (self.take(), self.is_run_time);
        self.is_run_time &= matches!(keyword, "let" | "var");
        let meaning = match keyword {
            "struct" => {
                let members = self.typed_names("{", "}").into_iter();
                let members =
                    members.map(|(name, zero)| Some((name, zero?))).collect::<Option<_>>();
                members.map(|members| Meaning::Type(Value::Struct { name, members }))
            }
            "alias" => self.accept("=").then(|| self.whole_type()).flatten().map(Meaning::Type),
            _ => {
                let zero = self.accept(":").then(|| self.whole_type());
                let (has_value, start) = (self.accept("="), self.start());
                let value = has_value.then(|| self.expression().value).flatten();
                let value = value.and_then(|value| match zero {
                    Some(zero) => value.convert_like(&zero?),
                    None => Some(value),
                });
                if let Some(value) =
                    value.as_ref().filter(|_| keyword == "let" && self.computes_all)
                {
                    self.disguise(start, value);
                }
                value.filter(|_| keyword == "const").map(Meaning::Constant)
            }
        };
        self.is_run_time = was_run_time;
        (name, meaning.unwrap_or(Meaning::Other))
    }

    /// Reads a list of members or of parameters.
    fn typed_names(&mut self, open: &str, close: &str) -> Vec<(&'a str, Option<Value<'a>>)> {
        let (mut all, mut goes_on) = (Vec::new(), self.accept(open));
        while goes_on {
            self.attributes();
            if !is_word(self.peek()) {
                break;
            }
            all.push((self.take(), self.accept(":").then(|| self.whole_type()).flatten()));
            goes_on = self.accept(",");
        }
        self.accept(close);
        all
    }

    fn attributes(&mut self) {
        while self.accept("@") {
            // The arguments of these are words of WGSL's, whatever the shader declares.
            let takes_words = matches!(self.take(), "builtin" | "interpolate" | "diagnostic");
            match self.accept("(") {
                true if takes_words => self.skip_past(")"),
                true => _ = self.arguments(),
                false => {}
            }
        }
    }
}
