//! WGSL's predeclared types, and the constructors of all types.

use std::rc::Rc;

use super::value::{Kind, Scalar, Value};

/// What a constructor names.
#[derive(Clone, Debug)]
pub enum Type<'a> {
    /// A whole type, as its zero value.
    Complete(Value<'a>),
    /// `vecN`, whose arguments give the type of its components.
    Vector(usize),
    /// `matCxR`, likewise.
    Matrix(usize, usize),
    /// `array`, likewise.
    Array,
}

fn size(digit: &u8) -> Option<usize> {
    (b'2'..=b'4').contains(digit).then(|| usize::from(digit - b'0'))
}

impl<'a> Type<'a> {
    /// The predeclared type or generator called `name`.
    pub fn named(name: &str) -> Option<Self> {
        let scalar = |kind| Some(Self::Complete(Value::Scalar(Scalar::zero(kind))));
        let (generator, suffix) = match name.as_bytes() {
            b"bool" => return scalar(Kind::Bool),
            b"i32" => return scalar(Kind::I32),
            b"u32" => return scalar(Kind::U32),
            b"f32" => return scalar(Kind::F32),
            b"array" => return Some(Self::Array),
            [b'v', b'e', b'c', length, suffix @ ..] => (Self::Vector(size(length)?), suffix),
            [b'm', b'a', b't', columns, b'x', rows, suffix @ ..] => {
                (Self::Matrix(size(columns)?, size(rows)?), suffix)
            }
            _ => return None,
        };
        let kind = match suffix {
            b"" => return Some(generator),
            b"i" => Kind::I32,
            b"u" => Kind::U32,
            b"f" => Kind::F32,
            _ => return None,
        };
        generator.of(kind).map(Self::Complete)
    }

    /// The zero value of a whole type.
    pub fn zero(self) -> Option<Value<'a>> {
        if let Self::Complete(zero) = self { Some(zero) } else { None }
    }

    /// A generator with the arguments of its template list.
    pub fn complete(&self, element: Value<'a>, count: Option<Value<'a>>) -> Option<Self> {
        Some(Self::Complete(match (self, count) {
            (Self::Array, Some(count)) => {
                let length = usize::try_from(count.as_scalar()?.as_int()?).ok();
                Value::Array { length: length.filter(|&n| n > 0)?, elements: Rc::new([element]) }
            }
            (_, None) => self.of(element.as_scalar()?.kind())?,
            _ => return None,
        }))
    }

    /// The zero vector or matrix of `kind`.
    fn of(&self, kind: Kind) -> Option<Value<'a>> {
        let zeros = |count| vec![Scalar::zero(kind); count];
        match *self {
            Self::Vector(length) => Some(Value::Vector(zeros(length))),
            Self::Matrix(columns, rows) if kind.is_float() => {
                Some(Value::Matrix(vec![zeros(rows); columns]))
            }
            _ => None,
        }
    }

    pub fn construct(&self, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let least = match (self, arguments) {
            (Self::Complete(zero), _) => return construct(zero, arguments),
            (Self::Vector(_), []) => return self.of(Kind::AbstractInt),
            (Self::Array, [first, ..]) => {
                let element = match first.kind() {
                    Some(_) => Value::unify(arguments, None)?.swap_remove(0),
                    None => first.clone(),
                };
                let array = Value::Array { length: arguments.len(), elements: Rc::new([element]) };
                return construct(&array, arguments);
            }
            (Self::Matrix(..), _) => Some(Kind::AbstractFloat),
            _ => None,
        };
        let arguments = Value::unify(arguments, least)?;
        construct(&self.of(arguments.first()?.kind()?)?, &arguments)
    }
}

fn construct<'a>(zero: &Value<'a>, arguments: &[Value<'a>]) -> Option<Value<'a>> {
    let flattened = || {
        let mut all = Vec::new();
        for argument in arguments {
            all.extend_from_slice(argument.convert(zero.kind()?)?.components()?);
        }
        Some(all)
    };
    match (zero, arguments) {
        (_, []) => Some(zero.clone()),
        (Value::Array { length, elements }, _) if arguments.len() == *length => {
            let each = arguments.iter().map(|argument| argument.convert_like(&elements[0]));
            Some(Value::Array { length: *length, elements: each.collect::<Option<_>>()? })
        }
        (Value::Struct { name, members }, _) if arguments.len() == members.len() => {
            let each = (members.iter().zip(arguments))
                .map(|((name, zero), argument)| Some((*name, argument.convert_like(zero)?)));
            Some(Value::Struct { name, members: each.collect::<Option<_>>()? })
        }
        (Value::Array { .. } | Value::Struct { .. }, _) => None,
        (_, [only]) if only.has_shape_of(zero) => {
            let kind = zero.kind()?;
            only.map(&|scalar| scalar.cast(kind))
        }
        (Value::Vector(all), [Value::Scalar(_)]) => {
            Some(Value::Vector(flattened()?.repeat(all.len())))
        }
        (Value::Vector(all), _) => {
            flattened().filter(|it| it.len() == all.len()).map(Value::Vector)
        }
        (Value::Matrix(columns), _) => {
            let rows = columns[0].len();
            let all_of = |length| {
                arguments.iter().all(|it| it.components().is_some_and(|it| it.len() == length))
            };
            let scalars = flattened().filter(|it| it.len() == columns.len() * rows)?;
            (all_of(1) || all_of(rows))
                .then(|| Value::Matrix(scalars.chunks(rows).map(Vec::from).collect()))
        }
        (Value::Scalar(_), _) => None,
    }
}
