//! Typed parameters that describe themselves, and their checked values.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{SelectError, Selector, UnknownName};

/// What stands for the name of any uniform in a list of parameters.
const ANY_UNIFORM: &str = "UNIFORM";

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
    /// Numbers, under each key that names no other parameter.
    Uniforms,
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
    /// From [`Domain::Uniforms`].
    Uniforms(BTreeMap<String, Vec<f64>>),
}

/// A number, `true` or `false`, or several of them between commas in brackets.
fn numbers(text: &str) -> Option<Vec<f64>> {
    let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let number = |text: &str| match text.trim().parse::<bool>() {
        Ok(truth) => Some(truth.into()),
        Err(_) => text.trim().parse().ok(),
    };
    list.map_or(vec![text], |list| list.split(',').collect()).into_iter().map(number).collect()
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

    /// The uniforms of a user's shaders, whose names are known only once they are read.
    pub(crate) fn uniforms(help: &'static str) -> Self {
        let default = Value::Uniforms(BTreeMap::new());
        Self { name: ANY_UNIFORM, help, default, domain: Domain::Uniforms }
    }

    fn parse(&self, key: &str, text: &str) -> Result<Value, SelectError> {
        let value = match &self.domain {
            Domain::Uniforms => numbers(text).map(|it| Value::Uniforms([(key.into(), it)].into())),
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
            parameter: key.escape_debug().to_string(),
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
            Self::Uniforms => f.write_str("a number, or several as [1,0.5,0]"),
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
            Self::Uniforms(uniforms) => {
                let settings = uniforms.iter().map(|(name, numbers)| {
                    let list = numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(",");
                    if numbers.len() == 1 {
                        format!("{name}={list}")
                    } else {
                        format!("{name}=[{list}]")
                    }
                });
                f.write_str(&settings.collect::<Vec<_>>().join(":"))
            }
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
            let index =
                [key, ANY_UNIFORM].iter().find_map(|&it| names().position(|name| name == it));
            let index = index.ok_or_else(unknown)?;
            match (&mut given[index], kind.parameters[index].parse(key, text)?) {
                (none @ None, value) => *none = Some(value),
                (Some(Value::Uniforms(all)), Value::Uniforms(more)) if !all.contains_key(key) => {
                    all.extend(more);
                }
                _ => return Err(SelectError::Repeated(key.escape_debug().to_string())),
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

    /// The values of [`Parameter::uniforms`], by name.
    pub(crate) fn uniforms(&self) -> &BTreeMap<String, Vec<f64>> {
        match self.values.iter().find(|(key, _)| *key == ANY_UNIFORM) {
            Some((_, Value::Uniforms(uniforms))) => uniforms,
            _ => panic!("the scene declares no uniforms"),
        }
    }

    getters! {
        integer: Integer => u32;
        number: Number => f64;
        flag: Flag => bool;
        choice: Choice => &'static str;
    }
}
