//! The programs and the inputs on which drivers are simulated. Each is a body of statements that
//! reads the floats `x`, `y`, `z` and `w`, and sets `result`.

use fastrand::Rng;

/// Each operation of WGSL on floats, with `A`, `B` and `C` for its operands; and enough on integers
/// to reach every operation that programs are lowered to.
#[rustfmt::skip]
pub const OPERATIONS: &[&str] = &[
    "A + B", "A - B", "A * B", "A / B", "A % B", "-A", "A * B + C", "A + (B - C)", "(A - B) * C",
    "(A + B) / C", "A * 0.1 - B * 0.1", "abs(A)", "acos(A)", "acosh(A)", "asin(A)", "asinh(A)",
    "atan(A)", "atan2(A, B)", "atanh(A)", "ceil(A)", "clamp(A, B, C)", "cos(A)", "cosh(A)",
    "cross(vec3f(A, B, C), vec3f(y, w, x)).x", "degrees(A)", "determinant(mat2x2f(A, B, C, w))",
    "distance(vec2f(A, B), vec2f(C, w))", "dot(vec3f(A, B, C), vec3f(w, z, y))", "exp(A)", "exp2(A)",
    "faceForward(vec2f(A, w), vec2f(B, x), vec2f(C, y)).x", "floor(A)", "fma(A, B, C)", "fract(A)",
    "frexp(A).fract", "inverseSqrt(A)", "ldexp(A, i32(B) % 9)", "length(vec2f(A, B))", "log(A)",
    "log2(A)", "max(A, B)", "min(A, B)", "mix(A, B, C)", "modf(A).fract",
    "normalize(vec3f(A, B, C)).y", "pow(A, B)", "quantizeToF16(A)", "radians(A)",
    "reflect(vec2f(A, B), vec2f(C, w)).x", "refract(vec2f(A, B), vec2f(C, w), z).x", "round(A)",
    "saturate(A)", "select(A, B, C < w)", "select(A, B, C == w)", "sign(A)", "sin(A)", "sinh(A)",
    "smoothstep(A, B, C)", "sqrt(A)", "step(A, B)", "tan(A)", "tanh(A)", "trunc(A)",
    "unpack2x16float(pack2x16float(vec2f(A, B))).y", "unpack4x8snorm(pack4x8snorm(vec4f(A))).x",
    "f32(bitcast<u32>(A) >> 29u)", "bitcast<f32>(u32(abs(A)))", "f32(i32(A) * 77 / (i32(B) | 1))",
    "f32(countOneBits(u32(A)) + countTrailingZeros(u32(B)) / u32(C))", "f32(min(i32(A), i32(B)))",
    "f32(u32(A) * 2654435761u)",
];

/// Those that keep values finite, of which a random program is mostly made.
#[rustfmt::skip]
const TAME: &[&str] = &[
    "A + B", "A - B", "A * B", "A + B + C", "A - (B - C)", "A * B + C", "(A - B) * C", "A * 0.3",
    "(A - 10.5) * 0.1", "A + 4096.0", "A - 4096.0", "1.0 - A", "A * A", "A / 4.0", "A / 3.0",
    "A / (1.0 + B * B)", "sqrt(abs(A))", "saturate(A)", "mix(A, B, saturate(C))",
];

fn filled(template: &str, mut operand: impl FnMut() -> String) -> String {
    let is_operand = |(at, letter): (usize, char)| {
        let is_word = |other: Option<char>| other.is_some_and(char::is_alphanumeric);
        matches!(letter, 'A'..='C')
            && !is_word(template[..at].chars().next_back())
            && !is_word(template[at + 1..].chars().next())
    };
    let part = |place: (usize, char)| if is_operand(place) { operand() } else { place.1.into() };
    template.char_indices().map(part).collect()
}

/// One operation: on the inputs themselves, or on values that have errors already.
pub fn single(template: &str, is_exact: bool) -> String {
    let mut names = ["x", "y", "z"].into_iter();
    let operand = || {
        let name = names.next().unwrap_or("w");
        if is_exact { name.into() } else { format!("({name} * 0.7)") }
    };
    format!("result = vec4f({});", filled(template, operand))
}

/// Operations on each other's results, some of them in branches and in loops.
pub fn random(rng: &mut Rng) -> String {
    const NAMES: [&str; 8] = ["x", "y", "z", "w", "result.x", "result.y", "result.z", "result.w"];
    let assignment = |rng: &mut Rng| {
        let list = if rng.u8(..4) == 0 { OPERATIONS } else { TAME };
        let (target, template) = (NAMES[rng.usize(4..8)], list[rng.usize(..list.len())]);
        format!("{target} = {};\n", filled(template, || NAMES[rng.usize(..8)].into()))
    };
    let statement = |_| match rng.u8(..8) {
        0 => format!("if result.x < y {{ {} }} else {{ {} }}", assignment(rng), assignment(rng)),
        1 => format!("for (var i = 0; i < 5; i++) {{ {} {} }}", assignment(rng), assignment(rng)),
        _ => assignment(rng),
    };
    format!("result = vec4f(y, z, w, x);\n{}", (0..10).map(statement).collect::<String>())
}

/// Four inputs: ordinary numbers, round ones, neighbours of each other, or tiny or vast ones.
pub fn inputs(rng: &mut Rng) -> [f32; 4] {
    let (kind, mut last) = (rng.u8(..8), 1.0f32);
    [0; 4].map(|_| {
        let sign = if rng.u8(..3) == 0 { -1.0 } else { 1.0 };
        last = match if kind < 6 { kind } else { rng.u8(..7) } {
            0 => sign * rng.f32(),
            1 => sign * rng.f32() * 20.0,
            2 => sign * f32::from(rng.u8(..24)) * 0.5,
            3 => sign * 2f32.powi(rng.i32(-20..20)) * f32::from(rng.u8(1..4)),
            4 => sign * f32::from_bits(last.abs().max(0.3).to_bits() + rng.u32(..3) - 1),
            5 => sign * rng.f32() * 2f32.powi(-rng.i32(0..75)) * 2f32.powi(-rng.i32(58..75)),
            _ => sign * rng.f32() * 2f32.powi(rng.i32(-70..127)),
        };
        last
    })
}
