//! A selector whose parameters are changed a step at a time.

use std::fmt;

use super::{Catalog, Domain, Parameter, SelectError, Value, Values};

/// One scene's parameters with their values. It displays as the shortest selector for them.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    head: String,
    settings: Vec<(Parameter, Value)>,
}

impl Catalog {
    /// The parameters of the one scene that `selector` names.
    pub fn tuning(&self, selector: &str) -> Result<Tuning, SelectError> {
        let parsed = self.parse(selector)?;
        let values = Values::parse(&parsed)?.values.into_iter().map(|(_, value)| value);
        let settings = parsed.kind.parameters.iter().cloned().zip(values).collect();
        Ok(Tuning { head: parsed.head.into(), settings })
    }
}

impl Tuning {
    /// The parameters that have steps, which are all but text and uniforms.
    pub fn dials(&self) -> impl Iterator<Item = &(Parameter, Value)> {
        self.settings
            .iter()
            .filter(|(parameter, _)| !matches!(parameter.domain, Domain::Text | Domain::Uniforms))
    }

    /// Moves the parameter `name` one step up or down. Choices go round; numbers stop at their ends.
    pub fn step(&mut self, name: &str, up: bool) {
        let Some((parameter, value)) = self.settings.iter_mut().find(|(it, _)| it.name == name)
        else {
            return;
        };
        match (&parameter.domain, value) {
            (Domain::Flag, Value::Flag(flag)) => *flag = !*flag,
            (Domain::Choice(choices), Value::Choice(choice)) => {
                let index = choices.iter().position(|it| it == choice).unwrap_or_default();
                *choice = choices[(index + if up { 1 } else { choices.len() - 1 }) % choices.len()];
            }
            (Domain::Integer(range), Value::Integer(number)) => {
                let next = next_round(f64::from(*number), up) as u32;
                *number = next.clamp(*range.start(), *range.end());
            }
            (Domain::Number(range), Value::Number(number)) => {
                let next = next_round(*number * 10.0, up) / 10.0;
                *number = next.clamp(*range.start(), *range.end());
            }
            _ => {}
        }
    }
}

/// The nearest number above or below `value` that is whole and has one significant digit.
fn next_round(value: f64, up: bool) -> f64 {
    let magnitudes =
        (0..10).flat_map(|power| (1..10).map(move |digit| (digit * 10_i64.pow(power)) as f64));
    let round = magnitudes.flat_map(|magnitude| [magnitude, -magnitude]).chain([0.0]);
    // The margin keeps a tenth that was rounded from counting as its own neighbour.
    let distance = |other: f64| if up { other - value } else { value - other };
    let beyond = round.filter(|&other| distance(other) > 1e-6);
    beyond.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(value)
}

impl fmt::Display for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.head)?;
        let mut changed =
            self.settings.iter().filter(|(parameter, value)| parameter.default != *value);
        changed.try_for_each(|(parameter, value)| match value {
            Value::Uniforms(_) => write!(f, ":{value}"),
            _ => write!(f, ":{}={value}", parameter.name),
        })
    }
}
