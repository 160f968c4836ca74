//! Typed parameters that describe themselves, and their checked values.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{SelectError, Selector, UnknownName};

/// One thing that a selector may set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Parameter {
    /// Its key in a selector.
    pub name: &'static str,
    /// One line on what it does.
    pub help: &'static str,
    /// Its value when the selector gives none.
    pub default: Value,
    /// The values allowed.
    pub domain: Domain,
}

/// The values that a parameter allows. It displays as a phrase, such as "true or false".
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Domain {
    /// Whole numbers in a range.
    Integer(RangeInclusive<u32>),
    /// Real numbers in a range.
    Number(RangeInclusive<f64>),
    /// `true` or `false`.
    Flag,
    /// One of some words.
    Choice(&'static [&'static str]),
    /// Any text, such as a path.
    Text,
}

/// The value of a parameter. It displays as it would be typed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// From [`Domain::Integer`].
    Integer(u32),
    /// From [`Domain::Number`].
    Number(f64),
    /// From [`Domain::Flag`].
    Flag(bool),
    /// From [`Domain::Choice`].
    Choice(&'static str),
    /// From [`Domain::Text`].
    Text(String),
}

impl Parameter {
    /// A whole number.
    pub fn integer(
        name: &'static str,
        default: u32,
        range: RangeInclusive<u32>,
        help: &'static str,
    ) -> Self {
        Self { name, help, default: Value::Integer(default), domain: Domain::Integer(range) }
    }

    /// A real number.
    pub fn number(
        name: &'static str,
        default: f64,
        range: RangeInclusive<f64>,
        help: &'static str,
    ) -> Self {
        Self { name, help, default: Value::Number(default), domain: Domain::Number(range) }
    }

    /// A switch that is off by default.
    pub fn flag(name: &'static str, help: &'static str) -> Self {
        Self { name, help, default: Value::Flag(false), domain: Domain::Flag }
    }

    /// One of `choices`, by default the first. Panics if there are none.
    pub fn choice(
        name: &'static str,
        choices: &'static [&'static str],
        help: &'static str,
    ) -> Self {
        Self { name, help, default: Value::Choice(choices[0]), domain: Domain::Choice(choices) }
    }

    /// Text that is empty by default.
    pub fn text(name: &'static str, help: &'static str) -> Self {
        Self { name, help, default: Value::Text(String::new()), domain: Domain::Text }
    }

    fn parse(&self, text: &str) -> Result<Value, SelectError> {
        let value = match &self.domain {
            Domain::Integer(range) => {
                // Read as a real number, so that `1e6` is a million.
                let range = f64::from(*range.start())..=f64::from(*range.end());
                let whole = text.parse().ok().filter(|n| range.contains(n) && n.fract() == 0.0);
                whole.map(|n: f64| Value::Integer(n as u32))
            }
            Domain::Number(range) => {
                text.parse().ok().filter(|n| range.contains(n)).map(Value::Number)
            }
            Domain::Flag => text.to_ascii_lowercase().parse().ok().map(Value::Flag),
            Domain::Text => Some(Value::Text(text.into())),
            Domain::Choice(choices) => {
                let choices = || choices.iter().copied();
                let choice = choices().find(|choice| choice.eq_ignore_ascii_case(text));
                let unknown =
                    || UnknownName::new(&format!("{} choice", self.name), text, choices());
                Some(Value::Choice(choice.ok_or_else(unknown)?))
            }
        };
        value.ok_or_else(|| SelectError::BadValue {
            parameter: self.name,
            expected: self.domain.to_string(),
            given: text.into(),
        })
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(r) => write!(f, "a whole number from {} to {}", r.start(), r.end()),
            Self::Number(r) => write!(f, "a number from {} to {}", r.start(), r.end()),
            Self::Flag => f.write_str("true or false"),
            Self::Choice(choices) => write!(f, "one of {}", choices.join(", ")),
            Self::Text => f.write_str("text"),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Flag(value) => value.fmt(f),
            Self::Choice(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

/// A value for each parameter of a kind. Asking for a name or a type that the kind did not declare
/// is a bug in the kind, and panics.
#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    pub(super) values: Vec<(&'static str, Value)>,
    file: PathBuf,
}

macro_rules! getters {
    ($($getter:ident: $variant:ident => $type:ty;)*) => {$(
        #[doc = concat!("The value of a [`Parameter::", stringify!($getter), "`].")]
        pub fn $getter(&self, name: &str) -> $type {
            match self.values.iter().find(|(key, _)| *key == name) {
                Some(&(_, Value::$variant(value))) => value,
                _ => panic!("the scene declares no {} named `{name}`", stringify!($getter)),
            }
        }
    )*};
}

impl Values {
    pub(super) fn parse(Selector { kind, head, settings }: &Selector) -> Result<Self, SelectError> {
        let mut given = vec![None; kind.parameters.len()];
        for &(key, text) in settings {
            let names = || kind.parameters.iter().map(|parameter| parameter.name);
            let unknown = || UnknownName::new(&format!("{} parameter", kind.name), key, names());
            let index = names().position(|name| name == key).ok_or_else(unknown)?;
            let parameter = &kind.parameters[index];
            if given[index].replace(parameter.parse(text)?).is_some() {
                return Err(SelectError::Repeated(parameter.name));
            }
        }
        let values = kind.parameters.iter().zip(given);
        let values = values.map(|(p, value)| (p.name, value.unwrap_or_else(|| p.default.clone())));
        Ok(Self { values: values.collect(), file: head.into() })
    }

    /// The file that the selector names, for a kind that is a format.
    pub(crate) fn file(&self) -> &Path {
        &self.file
    }

    /// The value of a [`Parameter::text`], unless it is empty.
    pub fn text(&self, name: &str) -> Option<&str> {
        match self.values.iter().find(|(key, _)| *key == name) {
            Some((_, Value::Text(text))) => Some(text.as_str()).filter(|text| !text.is_empty()),
            _ => panic!("the scene declares no text named `{name}`"),
        }
    }

    getters! {
        integer: Integer => u32;
        number: Number => f64;
        flag: Flag => bool;
        choice: Choice => &'static str;
    }
}
