//! Reads expressions and types, and notes the value of each largest constant expression.

use super::reader::{Meaning, Reader};
use super::types::Type;
use super::value::{Kind, Scalar, Value};
use super::{builtins, operators};
use crate::tokens::is_word;

/// Past the longest chain of declarations and the deepest brackets that a shader may have, and well
/// within the stack on which shaders are parsed.
const MAX_DEPTH: usize = 12_000;

/// How tightly an operator binds. Where WGSL asks for brackets naga does not, and this is its order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Comparison,
    Shift,
    Sum,
    Product,
}

impl Level {
    fn of(operator: &str) -> Option<Self> {
        Some(match operator {
            "||" => Self::Or,
            "&&" => Self::And,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            "&" => Self::BitAnd,
            "==" | "!=" => Self::Equality,
            "<" | "<=" | ">" | ">=" => Self::Comparison,
            "<<" | ">>" => Self::Shift,
            "+" | "-" => Self::Sum,
            "*" | "/" | "%" => Self::Product,
            _ => return None,
        })
    }
}

/// An expression that has been read.
pub struct Operand<'a> {
    /// `None` unless it is constant.
    pub value: Option<Value<'a>>,
    /// Whether it is a literal, a name, or a flat constructor of those, and needs no computing.
    is_plain: bool,
}

/// Where an expression starts: its first token, and how many had been computed before it.
pub type Start = (usize, usize);

impl<'a> Reader<'_, 'a> {
    pub fn expression(&mut self) -> Operand<'a> {
        self.binary(None, false)
    }

    pub fn start(&self) -> Start {
        (self.position, self.computed.len())
    }

    /// Ends an expression. Its value takes the place of those of its parts.
    fn finish(&mut self, start: Start, value: Option<Value<'a>>, is_plain: bool) -> Operand<'a> {
        let spelling = value.as_ref().filter(|_| !is_plain).and_then(Value::spell);
        if let Some(spelling) = spelling.filter(|(name, _)| !self.is_declared(name)) {
            self.computed.truncate(start.1);
            self.computed.push((start.0..self.position, spelling));
        }
        Operand { value, is_plain }
    }

    /// naga's validator takes a `let` of an integer for a constant, and so refuses a divisor of zero,
    /// a long shift or an index out of range that WGSL allows. It does not look through a `bitcast`.
    pub fn disguise(&mut self, start: Start, value: &Value<'a>) {
        let scalar = match value.kind() {
            Some(Kind::U32) => "u32",
            Some(Kind::I32 | Kind::AbstractInt) => "i32",
            _ => return,
        };
        let Some((vector, arguments)) = value.spell() else { return };
        if !["bitcast", scalar, &vector].iter().any(|name| self.is_declared(name)) {
            let ty = if vector.is_empty() { scalar.into() } else { format!("{vector}<{scalar}>") };
            let spelling = (format!("bitcast<{ty}>"), format!("{ty}({arguments})"));
            self.computed.truncate(start.1);
            self.computed.push((start.0..self.position, spelling));
        }
    }

    /// What naga leaves to the driver stays there, where it has the precision of any other operation.
    fn leaves_to_driver(&self) -> bool {
        self.is_run_time && !self.computes_all
    }

    /// The operator that comes next, and how many tokens it is.
    fn operator(&self) -> (&'a str, usize) {
        let first = self.peek();
        let touches = |it: &&&str| it.as_ptr() == first.as_bytes().as_ptr_range().end;
        let second = self.tokens.get(self.position + 1).filter(touches).copied();
        match (first, second.unwrap_or_default()) {
            (">", ">") if self.tokens.get(self.position + 2) == Some(&"=") => ("", 0),
            (">", ">") => (">>", 2),
            (">", "=") => (">=", 2),
            ("=", "=") => ("==", 2),
            ("!", "=") => ("!=", 2),
            ("&", "&") => ("&&", 2),
            ("|", "|") => ("||", 2),
            // An assignment, an increment or a decrement.
            (_, "=") | ("+", "+") | ("-", "-") => ("", 0),
            _ => (first, 1),
        }
    }

    /// Reads operators that bind tighter than `above`. In a template list, `>` ends the expression.
    fn binary(&mut self, above: Option<Level>, in_template: bool) -> Operand<'a> {
        let start = self.start();
        let mut left = self.unary();
        loop {
            let (operator, tokens) = self.operator();
            let level = Level::of(operator).filter(|&level| Some(level) > above);
            let Some(level) = level.filter(|_| !(in_template && operator.starts_with('>'))) else {
                return left;
            };
            self.position += tokens;
            let right = self.binary(Some(level), in_template);
            let value = (left.value.zip(right.value))
                .filter(|_| level > Level::And || !self.leaves_to_driver())
                .and_then(|(left, right)| operators::binary(operator, &left, &right));
            left = self.finish(start, value, false);
        }
    }

    fn unary(&mut self) -> Operand<'a> {
        let (start, operator) = (self.start(), self.peek());
        self.depth += 1;
        let operand = match operator {
            _ if self.depth > MAX_DEPTH => self.finish(start, None, false),
            "-" | "!" | "~" | "*" | "&" => {
                let is_decrement = self.operator().1 == 0;
                self.position += 1;
                let Operand { value, .. } = self.unary();
                let is_literal =
                    self.position == start.0 + 2 && is_number(self.tokens[start.0 + 1]);
                let value = value.filter(|_| !is_decrement);
                let value = value.and_then(|value| operators::unary(operator, &value));
                self.finish(start, value, is_literal && operator == "-")
            }
            _ => self.postfix(),
        };
        self.depth -= 1;
        operand
    }

    fn postfix(&mut self) -> Operand<'a> {
        let start = self.start();
        let mut operand = self.primary();
        loop {
            let value = if self.accept("[") {
                let index = self.expression().value.filter(|_| self.peek() == "]");
                self.accept("]");
                operand.value.zip(index).and_then(|(base, index)| base.index(&index))
            } else if self.accept(".") {
                let name = self.take();
                operand.value.and_then(|base| base.member(name))
            } else {
                return operand;
            };
            operand = self.finish(start, value, false);
        }
    }

    fn primary(&mut self) -> Operand<'a> {
        let (start, token) = (self.start(), self.peek());
        let (value, is_plain) = match token {
            "(" => {
                self.position += 1;
                let Operand { value, is_plain } = self.expression();
                let is_closed = self.accept(")");
                (value.filter(|_| is_closed), is_plain)
            }
            "true" | "false" => (Some(Value::Scalar(Scalar::Bool(self.take() == "true"))), true),
            _ if is_number(token) => (Scalar::parse(self.take()).map(Value::Scalar), true),
            _ if is_word(token) => self.name_or_call(),
            _ => (None, false),
        };
        self.finish(start, value, is_plain)
    }

    /// The value, and whether it is plain.
    fn name_or_call(&mut self) -> (Option<Value<'a>>, bool) {
        let (name, start) = (self.peek(), self.position);
        let meaning = self.meaning(name);
        if let Some(Meaning::Constant(value)) = meaning {
            self.position += 1;
            return (Some(value), true);
        }
        let ty = self.type_name();
        let has_template = self.position > start + 1;
        let Some(operands) = self.accept("(").then(|| self.arguments()).flatten() else {
            return (None, false);
        };
        let are_plain = operands.iter().all(|operand| operand.is_plain);
        let values = operands.into_iter().map(|operand| operand.value).collect::<Option<Vec<_>>>();
        let Some(values) = values else { return (None, false) };
        let is_builtin =
            meaning.is_none() && !(self.leaves_to_driver() && builtins::is_left_to_run_time(name));
        let value = match (ty, name, &values[..]) {
            (Some(Type::Complete(zero)), "bitcast", [only]) if is_builtin => {
                builtins::bitcast(&zero, only)
            }
            (Some(_), "bitcast", _) if meaning.is_none() => None,
            (Some(ty), ..) => {
                let value = ty.construct(&values);
                let is_flat = match value {
                    Some(Value::Vector(_)) => values.iter().all(|it| it.as_scalar().is_some()),
                    Some(Value::Scalar(_)) => false,
                    _ => true,
                };
                return (value, are_plain && is_flat);
            }
            _ if !is_builtin || has_template => None,
            _ if !self.computes_all && builtins::is_computed_in_f32(name) => {
                Value::unify(&values, Some(Kind::F32)).and_then(|it| builtins::call(name, &it))
            }
            _ => builtins::call(name, &values),
        };
        (value, false)
    }

    /// Reads what follows the opening bracket of a call. `None` if it is not closed.
    pub fn arguments(&mut self) -> Option<Vec<Operand<'a>>> {
        let mut all = Vec::new();
        while self.peek() != ")" {
            all.push(self.expression());
            if !self.accept(",") {
                break;
            }
        }
        self.accept(")").then_some(all)
    }

    /// Reads a name with its template list, if it takes one. For `bitcast<T>` it gives `T`.
    pub fn type_name(&mut self) -> Option<Type<'a>> {
        let name = is_word(self.peek()).then(|| self.take())?;
        match self.meaning(name) {
            Some(Meaning::Type(zero)) => return Some(Type::Complete(zero)),
            Some(_) => return None,
            None => {}
        }
        let named = Type::named(name);
        let takes_list = !matches!(named, None | Some(Type::Complete(_)))
            || matches!(name, "bitcast" | "ptr" | "atomic" | "binding_array")
            || name.starts_with("texture_");
        if !takes_list || !self.accept("<") {
            return named;
        }
        let element = self.whole_type();
        let mut rest = Vec::new();
        while self.accept(",") && self.peek() != ">" {
            rest.push(self.binary(None, true).value);
        }
        match (self.accept(">").then_some(element)??, &rest[..]) {
            (element, []) if name == "bitcast" => Some(Type::Complete(element)),
            (element, []) => named?.complete(element, None),
            (element, [count]) => named?.complete(element, Some(count.clone()?)),
            _ => None,
        }
    }

    /// Reads a type, and gives its zero value.
    pub fn whole_type(&mut self) -> Option<Value<'a>> {
        self.depth += 1;
        let ty = (self.depth <= MAX_DEPTH).then(|| self.type_name()).flatten();
        self.depth -= 1;
        ty?.zero()
    }
}

fn is_number(token: &str) -> bool {
    token.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit())
}
