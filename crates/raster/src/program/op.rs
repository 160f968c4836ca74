//! The operations that all of WGSL's arithmetic is lowered to.

/// A function of up to four 32-bit operands, lane by lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Square,
    /// `a * b + c`.
    MulAdd,
    Div,
    Neg,
    Abs,
    Min,
    Max,
    Sqrt,
    InverseSqrt,
    Exp2,
    Log2,
    /// `log2(a)` on the way to `pow(a, b)`, where `a` may be 0 if `b` is positive.
    PowLog2,
    Sin,
    Cos,
    Atan2,
    /// The mip level for the derivatives `du/dx, dv/dx, du/dy, dv/dy`, in texels.
    MipLevel,
    Floor,
    Trunc,
    Round,
    /// The whole number on either side of `a`, as the driver likes.
    RoundEitherWay,
    /// The exponent that `frexp` gives a positive `a`, as a float.
    Exponent,
    Less,
    LessEqual,
    Equal,
    /// `b` if `a`, else `c`.
    Select,
    FromSint,
    FromUint,
    ToSint,
    ToUint,
    IntAdd,
    IntSub,
    IntMul,
    SintDiv,
    UintDiv,
    IntEqual,
    SintLess,
    UintLess,
    And,
    Or,
    Xor,
    ShiftLeft,
    SintShiftRight,
    UintShiftRight,
    LeadingZeros,
    CountOnes,
    ReverseBits,
    /// `a`, which is known to lie from `b` to `c`.
    Within,
    /// `a`, the result of `asin`, which drivers compute less well than its formula.
    InverseSine,
    /// `a`, a mip level in a cube map, where drivers approximate more.
    CubeLevel,
    /// `a`, the result of `mix(b, c, d)`, which drivers also compute by another formula.
    Mixed,
    /// `a`, whose bits matter, so that no error in it can be tolerated.
    Pin,
    /// `a`, where the result of the shader is undefined unless `b`.
    Require,
}

impl Op {
    /// Whether it returns `a` unchanged, and only tells the envelope something.
    pub fn is_hint(self) -> bool {
        matches!(
            self,
            Self::Within
                | Self::InverseSine
                | Self::CubeLevel
                | Self::Mixed
                | Self::Pin
                | Self::Require
        )
    }

    /// Whether a small error in an operand can change the result by a step. For such operations
    /// the envelope must know which lanes are executing.
    pub fn decides(self) -> bool {
        use Op::*;
        matches!(
            self,
            Floor
                | Trunc
                | Round
                | RoundEitherWay
                | Exponent
                | Less
                | LessEqual
                | Equal
                | Pin
                | Require
        )
    }

    /// Whether the result has no rounding error when the operands have none.
    pub fn is_exact(self) -> bool {
        use Op::*;
        !matches!(
            self,
            Add | Sub
                | Mul
                | Square
                | MulAdd
                | Div
                | Sqrt
                | InverseSqrt
                | Exp2
                | Log2
                | PowLog2
                | Sin
                | Cos
                | Atan2
                | MipLevel
                | FromSint
                | FromUint
                | InverseSine
                | CubeLevel
                | Mixed
                | RoundEitherWay
                | Require
        )
    }
}
