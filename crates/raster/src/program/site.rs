//! Where in a shader an instruction comes from.

use bytemuck::Contiguous;
use naga::{BinaryOperator, Expression, MathFunction as Fun};

/// What the shader's author wrote, as far as it explains why drivers may differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Contiguous)]
#[repr(u32)]
#[non_exhaustive]
pub enum Construct {
    /// Anything else.
    #[default]
    Arithmetic,
    /// `<`, `==` and the like.
    Comparison,
    /// `/`.
    Division,
    /// `%`.
    Remainder,
    /// `a[i]`.
    Index,
    /// A conversion between number types.
    Conversion,
    /// `bitcast`.
    Bitcast,
    /// `pow`.
    Pow,
    /// `sqrt`.
    Sqrt,
    /// `inverseSqrt`.
    InverseSqrt,
    /// `log` and `log2`.
    Logarithm,
    /// `exp`, `exp2`, `sinh` and `cosh`.
    Exponential,
    /// `normalize`.
    Normalize,
    /// `sin` and `cos`.
    Sine,
    /// A sine or a cosine times a large constant.
    SineHash,
    /// `tan`.
    Tan,
    /// `tanh`.
    Tanh,
    /// `asin`, `acos`, `acosh` and `atanh`.
    InverseFunction,
    /// `atan2`.
    Atan2,
    /// `smoothstep`.
    SmoothStep,
    /// `clamp`.
    Clamp,
    /// `fract` and `modf`.
    Fract,
    /// `floor`, `ceil`, `round` and `trunc`.
    Rounding,
    /// `frexp`.
    Frexp,
    /// A conversion to or from a 16-bit float.
    Half,
    /// `dpdx`, `dpdy` and `fwidth`.
    Derivative,
    /// `textureSample` and its variants.
    TextureSample,
    /// `textureLoad`.
    TextureLoad,
}

impl Construct {
    pub(crate) fn of(expression: &Expression) -> Self {
        use BinaryOperator::*;
        match *expression {
            Expression::Binary { op: Divide, .. } => Self::Division,
            Expression::Binary { op: Modulo, .. } => Self::Remainder,
            Expression::Binary {
                op: Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual,
                ..
            } => Self::Comparison,
            Expression::Access { .. } | Expression::AccessIndex { .. } => Self::Index,
            Expression::As { .. } => Self::Conversion,
            Expression::Bitcast { .. } => Self::Bitcast,
            Expression::Derivative { .. } => Self::Derivative,
            Expression::ImageSample { .. } => Self::TextureSample,
            Expression::ImageLoad { .. } => Self::TextureLoad,
            Expression::Math { fun, .. } => match fun {
                Fun::Step | Fun::Sign | Fun::FaceForward | Fun::Refract => Self::Comparison,
                Fun::Pow => Self::Pow,
                Fun::Sqrt => Self::Sqrt,
                Fun::InverseSqrt => Self::InverseSqrt,
                Fun::Log | Fun::Log2 => Self::Logarithm,
                Fun::Exp | Fun::Exp2 | Fun::Sinh | Fun::Cosh => Self::Exponential,
                Fun::Normalize => Self::Normalize,
                Fun::Sin | Fun::Cos => Self::Sine,
                Fun::Tan => Self::Tan,
                Fun::Tanh => Self::Tanh,
                Fun::Asin | Fun::Acos | Fun::Acosh | Fun::Atanh => Self::InverseFunction,
                Fun::Atan2 => Self::Atan2,
                Fun::SmoothStep => Self::SmoothStep,
                Fun::Clamp => Self::Clamp,
                Fun::Fract | Fun::Modf => Self::Fract,
                Fun::Floor | Fun::Ceil | Fun::Round | Fun::Trunc => Self::Rounding,
                Fun::Frexp => Self::Frexp,
                Fun::QuantizeToF16 | Fun::Pack2x16float | Fun::Unpack2x16float => Self::Half,
                _ => Self::Arithmetic,
            },
            _ => Self::Arithmetic,
        }
    }
}

/// A line of WGSL and a construct on it, in few enough bits for a lane to hold them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site(pub u32);

impl Site {
    /// Enough for the longest shader, even if it is all line breaks.
    const LINE_BITS: u32 = proofmark_shader::MAX_SOURCE_BYTES.ilog2() + 1;
    /// The bits that a site takes.
    pub const BITS: u32 = Self::LINE_BITS + Construct::MAX_VALUE.ilog2() + 1;

    pub fn new(line: u32, construct: Construct) -> Self {
        Self(line | construct.into_integer() << Self::LINE_BITS)
    }

    /// From 1; 0 for no line.
    pub fn line(self) -> u32 {
        self.0 % (1 << Self::LINE_BITS)
    }

    pub fn construct(self) -> Construct {
        Construct::from_integer(self.0 >> Self::LINE_BITS).unwrap_or_default()
    }
}
