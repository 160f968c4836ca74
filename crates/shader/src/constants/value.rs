//! The values of constant expressions. A type is represented by its zero value.
//!
//! Here and in the rest of the evaluator, `None` means that WGSL gives an expression no value: the
//! types do not fit, or the result is out of range. naga is then left to say so.

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::rc::Rc;

/// The type of a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    AbstractInt,
    I32,
    U32,
    AbstractFloat,
    F32,
}

impl Kind {
    /// Whether WGSL converts it to `other` unasked.
    fn converts_to(self, other: Self) -> bool {
        self == other
            || self == Self::AbstractInt && other != Self::Bool
            || self == Self::AbstractFloat && other == Self::F32
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::AbstractFloat | Self::F32)
    }
}

/// An `f32` or an abstract float. Each operation rounds to the type of its left operand.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Float {
    pub value: f64,
    is_f32: bool,
}

impl Float {
    /// `value`, rounded to the same type.
    pub fn with(self, value: f64) -> Self {
        Self { value: if self.is_f32 { f64::from(value as f32) } else { value }, ..self }
    }

    pub fn is_f32(self) -> bool {
        self.is_f32
    }

    pub fn map(self, function: impl FnOnce(f64) -> f64) -> Self {
        self.with(function(self.value))
    }

    /// `None` for an infinity or a NaN, which no constant may be.
    pub fn finite(self) -> Option<Scalar> {
        self.value.is_finite().then_some(Scalar::Float(self))
    }
}

// An `f64` has enough bits that rounding twice gives the correctly rounded `f32`.
macro_rules! float_operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Float {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.with(self.value.$method(other.value))
            }
        }
    )*};
}
float_operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Float {
    type Output = Self;

    fn neg(self) -> Self {
        self.with(-self.value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Bool(bool),
    Int(Kind, i64),
    Float(Float),
}

impl Scalar {
    /// A concrete integer wraps around, and an abstract one must fit.
    pub fn int(kind: Kind, value: i128) -> Option<Self> {
        let value = match kind {
            Kind::I32 => (value as i32).into(),
            Kind::U32 => (value as u32).into(),
            _ => value.try_into().ok()?,
        };
        Some(Self::Int(kind, value))
    }

    pub fn float(kind: Kind, value: f64) -> Option<Self> {
        Float { value, is_f32: kind == Kind::F32 }.with(value).finite()
    }

    pub fn zero(kind: Kind) -> Self {
        match kind {
            Kind::Bool => Self::Bool(false),
            _ if kind.is_float() => Self::Float(Float { value: 0.0, is_f32: kind == Kind::F32 }),
            _ => Self::Int(kind, 0),
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Bool(_) => Kind::Bool,
            Self::Int(kind, _) => kind,
            Self::Float(float) if float.is_f32 => Kind::F32,
            Self::Float(_) => Kind::AbstractFloat,
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(value) } else { None }
    }

    pub fn as_int(self) -> Option<i64> {
        if let Self::Int(_, value) = self { Some(value) } else { None }
    }

    pub fn as_float(self) -> Option<Float> {
        if let Self::Float(value) = self { Some(value) } else { None }
    }

    /// The conversion that `f32(..)` and its like make.
    pub fn cast(self, to: Kind) -> Option<Self> {
        match (self, to) {
            (_, Kind::Bool) => Some(Self::Bool(self != Self::zero(self.kind()))),
            (Self::Bool(value), _) => Self::Int(Kind::U32, value.into()).cast(to),
            (Self::Int(_, value), Kind::F32) => Self::float(to, (value as f32).into()),
            (Self::Int(_, value), Kind::AbstractFloat) => Self::float(to, value as f64),
            (Self::Int(from, value), _) => Self::int(to, value.into())
                .filter(|cast| from != Kind::AbstractInt || cast.as_int() == Some(value)),
            (Self::Float(float), _) if to.is_float() => Self::float(to, float.value),
            (Self::Float(Float { value, is_f32 }), _) => {
                // It saturates at the last integer that both types hold.
                let (least, most, most_in_f32) = match to {
                    Kind::I32 => (i32::MIN.into(), i32::MAX.into(), 0x7fff_ff80),
                    _ => (0, u32::MAX.into(), 0xffff_ff00),
                };
                let most = if is_f32 { most_in_f32 } else { most };
                Some(Self::Int(to, (value as i64).clamp(least, most)))
            }
        }
    }

    /// The value of a number's token.
    pub fn parse(token: &str) -> Option<Self> {
        let hex = token.strip_prefix("0x").or(token.strip_prefix("0X"));
        let text = hex.unwrap_or(token);
        let has_exponent = text.contains(if hex.is_some() { ['p', 'P'] } else { ['e', 'E'] });
        let is_float = has_exponent || text.contains('.');
        let (digits, kind) = match text.split_at_checked(text.len().checked_sub(1)?)? {
            (digits, "f") if hex.is_none() || has_exponent => (digits, Kind::F32),
            (digits, "i") if !is_float => (digits, Kind::I32),
            (digits, "u") if !is_float => (digits, Kind::U32),
            _ => (text, if is_float { Kind::AbstractFloat } else { Kind::AbstractInt }),
        };
        match (hex, kind) {
            (None, _) if !is_float && digits.len() > 1 && digits.starts_with('0') => None,
            (None, Kind::F32) => Self::float(kind, digits.parse::<f32>().ok()?.into()),
            (None, Kind::AbstractFloat) => Self::float(kind, digits.parse().ok()?),
            (Some(_), Kind::F32 | Kind::AbstractFloat) => Self::float(kind, hex_float(digits)?),
            _ => {
                let value = i64::from_str_radix(digits, if hex.is_some() { 16 } else { 10 });
                Self::Int(Kind::AbstractInt, value.ok()?).cast(kind)
            }
        }
    }

    /// WGSL for it, of the same type and with no name that a shader could have redefined.
    fn spell(self) -> String {
        match self {
            Self::Bool(value) => value.to_string(),
            Self::Float(Float { value, is_f32: true }) => format!("{:?}f", value as f32),
            Self::Float(Float { value, .. }) => format!("{value:?}"),
            Self::Int(Kind::U32, value) => format!("{value}u"),
            // The least integer has no positive counterpart to negate.
            Self::Int(Kind::I32, value) if value == i32::MIN.into() => format!("{}i-1", value + 1),
            Self::Int(Kind::I32, value) => format!("{value}i"),
            Self::Int(_, i64::MIN) => format!("{}-1", i64::MIN + 1),
            Self::Int(_, value) => value.to_string(),
        }
    }
}

fn hex_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(4 * fraction.len() as i32)?;
    Some(libm::ldexp(mantissa as f64, exponent))
}

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Scalar(Scalar),
    Vector(Vec<Scalar>),
    /// Its columns.
    Matrix(Vec<Vec<Scalar>>),
    /// A zero value holds one element, which stands for all.
    Array {
        length: usize,
        elements: Rc<[Value<'a>]>,
    },
    Struct {
        name: &'a str,
        members: Rc<[(&'a str, Value<'a>)]>,
    },
}

impl<'a> Value<'a> {
    /// A scalar if there is one component, and else a vector.
    pub fn collect(components: impl IntoIterator<Item = Option<Scalar>>) -> Option<Self> {
        let components: Vec<_> = components.into_iter().collect::<Option<_>>()?;
        Some(if let [only] = components[..] {
            Self::Scalar(only)
        } else {
            Self::Vector(components)
        })
    }

    /// Those of a scalar or a vector.
    pub fn components(&self) -> Option<&[Scalar]> {
        match self {
            Self::Scalar(scalar) => Some(std::slice::from_ref(scalar)),
            Self::Vector(components) => Some(components),
            _ => None,
        }
    }

    pub fn as_scalar(&self) -> Option<Scalar> {
        if let Self::Scalar(scalar) = self { Some(*scalar) } else { None }
    }

    /// The type of its scalars. A struct has none.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Matrix(columns) => Some(columns[0][0].kind()),
            Self::Array { elements, .. } => elements[0].kind(),
            _ => Some(self.components()?[0].kind()),
        }
    }

    /// Applies `function` to each scalar.
    pub fn map(&self, function: &impl Fn(Scalar) -> Option<Scalar>) -> Option<Self> {
        let each = |all: &Vec<Scalar>| all.iter().map(|&one| function(one)).collect::<Option<_>>();
        Some(match self {
            Self::Scalar(scalar) => Self::Scalar(function(*scalar)?),
            Self::Vector(components) => Self::Vector(each(components)?),
            Self::Matrix(columns) => Self::Matrix(columns.iter().map(each).collect::<Option<_>>()?),
            Self::Array { length, elements } => Self::Array {
                length: *length,
                elements: elements.iter().map(|it| it.map(function)).collect::<Option<_>>()?,
            },
            Self::Struct { .. } => return None,
        })
    }

    /// WGSL's automatic conversion of its scalars.
    pub fn convert(&self, to: Kind) -> Option<Self> {
        match self.kind()? {
            from if from == to => Some(self.clone()),
            from if from.converts_to(to) => self.map(&|scalar| scalar.cast(to)),
            _ => None,
        }
    }

    /// WGSL's automatic conversion to the type of `other`.
    pub fn convert_like(&self, other: &Self) -> Option<Self> {
        let converted = || other.kind().map_or(Some(self.clone()), |kind| self.convert(kind));
        self.has_shape_of(other).then(converted)?
    }

    /// Whether the two types differ in nothing but their scalars.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(_), Self::Scalar(_)) => true,
            (Self::Vector(a), Self::Vector(b)) => a.len() == b.len(),
            (Self::Matrix(a), Self::Matrix(b)) => (a.len(), a[0].len()) == (b.len(), b[0].len()),
            (Self::Array { length, elements: a }, Self::Array { length: other, elements: b }) => {
                length == other && a[0].has_shape_of(&b[0])
            }
            (Self::Struct { name, .. }, Self::Struct { name: other, .. }) => name == other,
            _ => false,
        }
    }

    /// `values` with one type of scalar, to which `least` converts too.
    pub fn unify(values: &[Self], least: Option<Kind>) -> Option<Vec<Self>> {
        let mut common = least;
        for value in values {
            let kind = value.kind()?;
            common = common.filter(|common| !common.converts_to(kind)).or(Some(kind));
        }
        let common = common.filter(|&common| least.is_none_or(|it| it.converts_to(common)))?;
        values.iter().map(|value| value.convert(common)).collect()
    }

    /// `self[index]`.
    pub fn index(&self, index: &Self) -> Option<Self> {
        let index = usize::try_from(index.as_scalar()?.as_int()?).ok()?;
        match self {
            Self::Vector(components) => components.get(index).copied().map(Self::Scalar),
            Self::Matrix(columns) => columns.get(index).cloned().map(Self::Vector),
            Self::Array { length, elements } if index < *length => {
                Some(elements[index.min(elements.len() - 1)].clone())
            }
            _ => None,
        }
    }

    /// `self.name`, a member or a swizzle.
    pub fn member(&self, name: &str) -> Option<Self> {
        match self {
            Self::Struct { members, .. } => Some(members.iter().find(|it| it.0 == name)?.1.clone()),
            Self::Vector(all) if name.len() <= 4 => ["xyzw", "rgba"].iter().find_map(|letters| {
                Self::collect(name.chars().map(|letter| all.get(letters.find(letter)?).copied()))
            }),
            _ => None,
        }
    }

    /// WGSL for a scalar, a vector or a matrix: the constructor's name, if any, and its arguments.
    pub fn spell(&self) -> Option<(String, String)> {
        let (constructor, scalars) = match self {
            Self::Scalar(scalar) => (String::new(), vec![*scalar]),
            Self::Vector(all) => (format!("vec{}", all.len()), all.clone()),
            Self::Matrix(all) => (format!("mat{}x{}", all.len(), all[0].len()), all.concat()),
            _ => return None,
        };
        Some((constructor, scalars.into_iter().map(Scalar::spell).collect::<Vec<_>>().join(", ")))
    }
}
