//! The operations that all of WGSL's arithmetic is lowered to.

/// A function of up to four 32-bit operands, lane by lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::Contiguous)]
#[repr(u8)]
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
    /// False, or true where `a` is, as the driver likes. `b` only tells one choice from another.
    Either,
    /// `a`, which is known to lie from `b` to `c`.
    Within,
    /// `a`, the result of `asin`, which drivers compute less well than its formula.
    InverseSine,
    /// `a`, the result of `tanh`, which has an absolute error beside that of its formula.
    HyperbolicTangent,
    /// `a`, a float from outside the arithmetic, which is flushed to zero or not if it is subnormal.
    MayFlush,
    /// `a`, a mip level in a cube map, where drivers approximate more.
    CubeLevel,
    /// `a`, the result of `mix(b, c, d)`, which drivers also compute by another formula.
    Mixed,
    /// `a`, whose bits matter, so that no error in it can be tolerated.
    Pin,
    /// `a`, where the result of the shader is undefined unless `b`.
    Require,
}

/// How a driver's result may differ from the reference's when the operands are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accuracy {
    /// Not at all.
    Exact,
    /// Not at all, but a small error in an operand can change the result by a step.
    Step,
    /// By an error that `envelope::precision` states.
    Rounded,
    /// By which of two results it picks.
    Choice,
    /// The operation returns `a`, and adjusts the envelope's bounds on it.
    Allowance,
    /// The operation returns `a`, and tells the envelope where nothing can be said.
    Guard,
}

impl Op {
    /// There is no default: a new operation states its accuracy here, its bounds in
    /// `envelope::operate`, and what a driver may do with it in `envelope::simulation`.
    pub fn accuracy(self) -> Accuracy {
        use Op::*;
        match self {
            Neg | Abs | Min | Max | Select | ToSint | ToUint | IntAdd | IntSub | IntMul
            | SintDiv | UintDiv | IntEqual | SintLess | UintLess | And | Or | Xor | ShiftLeft
            | SintShiftRight | UintShiftRight | LeadingZeros | CountOnes | ReverseBits => {
                Accuracy::Exact
            }
            Floor | Trunc | Round | Exponent | Less | LessEqual | Equal => Accuracy::Step,
            Add | Sub | Mul | Square | MulAdd | Div | Sqrt | InverseSqrt | Exp2 | Log2
            | PowLog2 | Sin | Cos | Atan2 | MipLevel | FromSint | FromUint => Accuracy::Rounded,
            RoundEitherWay | Either => Accuracy::Choice,
            Within | InverseSine | HyperbolicTangent | MayFlush | CubeLevel | Mixed => {
                Accuracy::Allowance
            }
            Pin | Require => Accuracy::Guard,
        }
    }

    /// Whether it returns `a` unchanged, and only tells the envelope something.
    pub fn is_hint(self) -> bool {
        matches!(self.accuracy(), Accuracy::Allowance | Accuracy::Guard)
    }

    /// Whether the envelope may fork or give up at it, and so must know which lanes are executing.
    pub fn decides(self) -> bool {
        matches!(self.accuracy(), Accuracy::Step | Accuracy::Choice | Accuracy::Guard)
    }

    /// Whether every driver gets the same result from the same constants.
    pub fn is_exact(self) -> bool {
        matches!(self.accuracy(), Accuracy::Exact | Accuracy::Step) || self == Self::Pin
    }
}
