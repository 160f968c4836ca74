//! The forms that expressions take.
//!
//! In a form, `$F`, `$I`, `$U` and `$B` stand for a float, signed, unsigned or boolean expression as
//! wide as the result, or as wide as a digit after the letter says. `#F` and so on stand for the
//! name of such a type.

/// The type of a value's components.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Float,
    Signed,
    Unsigned,
    Boolean,
}

/// A scalar, or a vector of up to four components.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub width: usize,
}

impl Kind {
    pub fn of(letter: char) -> Self {
        match letter {
            'F' => Self::Float,
            'I' => Self::Signed,
            'U' => Self::Unsigned,
            _ => Self::Boolean,
        }
    }
}

impl Type {
    pub fn name(self) -> String {
        let scalar = match self.kind {
            Kind::Float => "f32",
            Kind::Signed => "i32",
            Kind::Unsigned => "u32",
            Kind::Boolean => "bool",
        };
        if self.width == 1 { scalar.into() } else { format!("vec{}<{scalar}>", self.width) }
    }

    /// The forms that give this type.
    pub fn forms(self) -> Vec<&'static str> {
        let (any_width, this_width): (&[&str], &[&str]) = match (self.kind, self.width) {
            (Kind::Float, 1) => (FLOATS, FLOAT_SCALARS),
            (Kind::Float, 2) => (FLOATS, FLOAT_PAIRS),
            (Kind::Float, 3) => (FLOATS, FLOAT_TRIPLES),
            (Kind::Float, _) => (FLOATS, FLOAT_QUADRUPLES),
            (Kind::Signed, 1) => (SIGNED, &["dot($I3, $I3)", "$I4[$U1 & 3u]"]),
            (Kind::Signed, _) => (SIGNED, &["($I * $I1)"]),
            (Kind::Unsigned, 1) => (UNSIGNED, &["dot($U2, $U2)", "$U4[$U1 & 3u]"]),
            (Kind::Unsigned, _) => (UNSIGNED, &["($U1 - $U)"]),
            (Kind::Boolean, 1) => (BOOLEANS, &["($B && $B)", "($B || $B)", "any($B3)", "all($B2)"]),
            (Kind::Boolean, _) => (BOOLEANS, &[]),
        };
        [any_width, this_width].concat()
    }
}

const FLOATS: &[&str] = &[
    "(($F + $F) * 0.5)",
    "(($F - $F1) * 0.5)",
    "($F * $F * 0.5)",
    "($F / (1.0 + abs($F)))",
    "(-$F)",
    "($F % (1.0 + 0.5 * abs($F)))",
    "(fma($F, $F, $F) / 3.0)",
    "abs($F)",
    "min($F, $F)",
    "max($F, $F)",
    "clamp($F, #F(-0.75), #F(1.25))",
    "mix($F, $F, saturate($F))",
    "smoothstep(#F(-1.0), #F(1.5), $F)",
    "step($F, $F)",
    "sign($F)",
    "floor($F)",
    "ceil($F)",
    "round($F)",
    "trunc($F)",
    "fract($F)",
    "modf($F).fract",
    "sin(1.5 * $F)",
    "cos(1.5 * $F)",
    "tan(0.5 * $F)",
    "asin(0.45 * $F)",
    "(acos(0.45 * $F) - 1.0)",
    "atan($F)",
    "(0.5 * atan2(2.5 + $F, 2.5 - $F))",
    "tanh($F)",
    "(0.5 * sinh($F))",
    "asinh($F)",
    "exp(0.3 * $F)",
    "exp2(0.5 * $F)",
    "log(2.5 + $F)",
    "(0.5 * log2(2.5 + $F))",
    "pow(0.5 + 0.25 * abs($F), 0.5 * $F)",
    "sqrt(0.25 + abs($F))",
    "inverseSqrt(0.5 + abs($F))",
    "ldexp($F, -($I & #I(3)))",
    "select($F, $F, $B)",
    "select($F, $F, $B1)",
    "#F($B)",
    "(#F($I % 32) / 16.0)",
    "(#F($U) / 2147483648.0)",
];
const FLOAT_SCALARS: &[&str] = &[
    "(dot($F3, $F3) / 6.0)",
    "(0.5 * length(vec3f($F2, 0.5)))",
    "(0.25 * distance($F2, $F2 + 5.0) - 1.0)",
    "(0.25 * determinant(mat2x2f($F2, $F2)))",
    "$F4[$U1 & 3u]",
    "array($F, $F, $F)[$U1 % 3u]",
];
const FLOAT_PAIRS: &[&str] = &[
    "vec2f($F1, $F1)",
    "(mat2x2f($F, $F) * $F * 0.25)",
    "($F3 * mat2x3f($F3, $F3) / 6.0)",
    "unpack2x16snorm($U1)",
    "unpack2x16unorm($U1)",
];
const FLOAT_TRIPLES: &[&str] = &[
    "vec3f($F2, $F1)",
    "(0.25 * cross($F, $F))",
    "normalize(vec3f($F2, 1.0))",
    "(0.5 * reflect($F, normalize(vec3f(1.0, $F2))))",
    "faceForward($F, $F, $F)",
    "transpose(mat3x2f($F2, $F2, $F2))[$U1 & 1u]",
];
const FLOAT_QUADRUPLES: &[&str] = &[
    "vec4f($F1, $F2, $F1)",
    "(mat2x4f($F, $F) * $F2 * 0.25)",
    "unpack4x8unorm($U1)",
    "unpack4x8snorm($U1)",
];

const SIGNED: &[&str] = &[
    "($I + $I)",
    "($I - $I)",
    "($I * $I)",
    "($I / (($I & #I(15)) + 1))",
    "($I % (($I & #I(15)) + 1))",
    "(-$I)",
    "(~$I)",
    "($I ^ $I)",
    "($I >> ($U & #U(31)))",
    "($I << ($U & #U(7)))",
    "abs($I | #I(1))",
    "sign($I)",
    "min($I, $I)",
    "clamp($I, #I(-9), #I(100))",
    "firstLeadingBit($I)",
    "extractBits($I, $U1 & 15u, $U1 & 15u)",
    "select($I, $I, $B)",
    "#I(3.0 * $F)",
    "#I($U)",
    "#I($B)",
];
const UNSIGNED: &[&str] = &[
    "($U + $U)",
    "($U - $U)",
    "($U * $U)",
    "($U / ($U | #U(1)))",
    "($U % ($U | #U(1)))",
    "($U & $U)",
    "($U | $U)",
    "($U ^ $U)",
    "($U << ($U & #U(31)))",
    "($U >> ($U & #U(31)))",
    "max($U, $U)",
    "countOneBits($U)",
    "countLeadingZeros($U)",
    "countTrailingZeros($U)",
    "firstTrailingBit($U)",
    "reverseBits($U)",
    "insertBits($U, $U, $U1 & 31u, $U1 & 15u)",
    "select($U, $U, $B1)",
    "#U(2.0 * abs($F))",
    "bitcast<#U>($I)",
];
const BOOLEANS: &[&str] = &[
    "($F < $F)",
    "($F >= $F)",
    "($I > $I)",
    "($U <= $U)",
    "(($I & #I(3)) == ($I & #I(3)))",
    "($B != $B)",
    "($B & $B)",
    "(!$B)",
    "#B($U & #U(4))",
];
