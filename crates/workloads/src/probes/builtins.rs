//! WGSL's built-in functions, against `libm`, Rust's integers and arithmetic done beforehand.

use std::f64::consts::PI;

use super::Probe;
use super::answers::*;
use super::sketch::Sketch;

pub const PROBES: &[Probe] = &[
    ("trigonometry", trigonometry),
    ("inverse-trigonometry", inverse_trigonometry),
    ("hyperbolic-functions", hyperbolic),
    ("exponentials", exponentials),
    ("rounding", rounding),
    ("ranges", ranges),
    ("float-parts", float_parts),
    ("vector-functions", vectors),
    ("matrices", matrices),
    ("integer-functions", integer_functions),
    ("bit-counts", bit_counts),
    ("bit-fields", bit_fields),
    ("packing", packing),
    ("half-floats", half_floats),
];

fn trigonometry(sketch: &mut Sketch) {
    let questions = [
        each_float("sin(b)", |x| libm::sin(x.b)),
        each_float("sin(a)", |x| libm::sin(x.a)),
        each_float("cos(b)", |x| libm::cos(x.b)),
        each_float("tan(a)", |x| libm::tan(x.a)),
        each_float("radians(c * 50.0)", |x| x.c * 50.0 * PI / 180.0),
        each_float("degrees(a)", |x| x.a * 180.0 / PI),
    ];
    ask(sketch, &questions);
}

fn inverse_trigonometry(sketch: &mut Sketch) {
    let questions = [
        each_float("asin(a)", |x| libm::asin(x.a)),
        each_float("acos(a)", |x| libm::acos(x.a)),
        each_float("atan(c)", |x| libm::atan(x.c)),
        each_float("atan2(a, c)", |x| libm::atan2(x.a, x.c)),
        each_float("atan2(c, -b)", |x| libm::atan2(x.c, -x.b)),
    ];
    ask(sketch, &questions);
}

fn hyperbolic(sketch: &mut Sketch) {
    let questions = [
        each_float("sinh(c)", |x| libm::sinh(x.c)),
        each_float("cosh(c)", |x| libm::cosh(x.c)),
        each_float("tanh(c)", |x| libm::tanh(x.c)),
        each_float("asinh(c)", |x| libm::asinh(x.c)),
        each_float("acosh(b)", |x| libm::acosh(x.b)),
        each_float("atanh(a)", |x| libm::atanh(x.a)),
    ];
    ask(sketch, &questions);
}

fn exponentials(sketch: &mut Sketch) {
    let questions = [
        each_float("exp(c)", |x| libm::exp(x.c)),
        each_float("exp2(c)", |x| libm::exp2(x.c)),
        each_float("log(b)", |x| libm::log(x.b)),
        each_float("log2(b)", |x| libm::log2(x.b)),
        each_float("pow(b, c)", |x| libm::pow(x.b, x.c)),
        each_float("sqrt(b)", |x| x.b.sqrt()),
        each_float("inverseSqrt(b)", |x| 1.0 / x.b.sqrt()),
    ];
    ask(sketch, &questions);
}

fn rounding(sketch: &mut Sketch) {
    let questions = [
        each_float("floor(c)", |x| x.c.floor()),
        each_float("ceil(c)", |x| x.c.ceil()),
        each_float("trunc(c)", |x| x.c.trunc()),
        each_float("round(c)", |x| x.c.round_ties_even()),
        each_float("fract(c)", |x| x.c - x.c.floor()),
        each_float("c % b", |x| x.c % x.b),
    ];
    ask(sketch, &questions);
}

fn ranges(sketch: &mut Sketch) {
    let questions = [
        each_float("abs(c)", |x| x.c.abs()),
        floats("sign(vec4f(c.xy, 0.0, a.w))", [-1.0, 1.0, 0.0, -1.0]),
        each_float("min(a, c)", |x| x.a.min(x.c)),
        each_float("max(a, c)", |x| x.a.max(x.c)),
        each_float("clamp(c, a, b)", |x| x.c.clamp(x.a, x.b)),
        each_float("saturate(a * 2.0)", |x| (x.a * 2.0).clamp(0.0, 1.0)),
        each_float("mix(b, c, a)", |x| x.b * (1.0 - x.a) + x.c * x.a),
        each_float("fma(a, b, c)", |x| x.a * x.b + x.c),
        floats("step(vec4f(1.5), b)", [1.0, 1.0, 1.0, 0.0]),
        floats("smoothstep(vec4f(-0.5), vec4f(0.5), a)", [0.84375, 0.0, 1.0, 0.316_406_25]),
    ];
    ask(sketch, &questions);
}

fn float_parts(sketch: &mut Sketch) {
    let questions = [
        each_float("modf(c).fract", |x| x.c.fract()),
        each_float("modf(c).whole", |x| x.c.trunc()),
        each_float("ldexp(b, j)", |x| libm::ldexp(x.b, x.j)),
        each_float("frexp(c).fract", |x| libm::frexp(x.c).0),
        each_integer("frexp(c).exp", |x| libm::frexp(x.c).1),
    ];
    ask(sketch, &questions);
}

fn vectors(sketch: &mut Sketch) {
    let questions = [
        floats("dot(a, b)", [0.421_875; 4]),
        floats("cross(a.xyz, b.xyz), 0.0", [-3.65625, 0.1875, 1.6875, 0.0]),
        floats("length(c)", [21.8125f64.sqrt(); 4]),
        floats("distance(b.xy, c.xy)", [17.5625f64.sqrt(); 4]),
        each_float("normalize(c)", |x| x.c / 21.8125f64.sqrt()),
        floats("reflect(c.xy, vec2f(0.6, 0.8)), 0.0, 0.0", [-4.06, 1.42, 0.0, 0.0]),
        // Snell's law: a sine of 0.6 becomes 0.9, and one of 0.8 is reflected whole.
        floats(
            "refract(vec2f(0.6, -0.8), vec2f(0, 1), b.x), 0, 0",
            [0.9, -(0.19f64.sqrt()), 0.0, 0.0],
        ),
        floats("refract(vec2f(0.8, -0.6), vec2f(0, 1), b.x), 0, 0", [0.0; 4]),
        each_float("faceForward(c, a, b)", |x| -x.c),
        each_float("faceForward(c, -a, b)", |x| x.c),
    ];
    ask(sketch, &questions);
}

fn matrices(sketch: &mut Sketch) {
    let questions = [
        floats("mat2x2f(b.xy, b.zw) * c.xy, 0, 0", [6.75, -1.6875, 0.0, 0.0]),
        floats("c.xy * mat2x2f(b.xy, b.zw), 0, 0", [4.125, -3.5625, 0.0, 0.0]),
        each_float("mat3x4f(a, b, c) * vec3f(1, 2, 3)", |x| x.a + 2.0 * x.b + 3.0 * x.c),
        each_float("(mat2x4f(a, b) * mat2x2f(1, 2, 3, 4))[1]", |x| 3.0 * x.a + 4.0 * x.b),
        each_float("(mat2x4f(a, b) * 2.0 - mat2x4f(c, c))[1]", |x| 2.0 * x.b - x.c),
        floats("transpose(mat4x4f(a, b, c, a))[2]", [0.625, 3.0, -0.5, 0.625]),
        floats("determinant(mat2x2f(b.xy, b.zw))", [-5.0625; 4]),
        floats("determinant(mat3x3f(a.xyz, b.xyz, c.xyz))", [8.953_125; 4]),
        floats("determinant(mat4x4f(a, b, c, vec4f(0, 0, 0, 2)))", [17.90625; 4]),
    ];
    ask(sketch, &questions);
}

fn integer_functions(sketch: &mut Sketch) {
    let questions = [
        each_integer("abs(i)", |x| x.i.abs()),
        each_integer("sign(i)", |x| x.i.signum()),
        each_integer("min(i, j)", |x| x.i.min(x.j)),
        each_integer("max(i, j)", |x| x.i.max(x.j)),
        each_integer("min(u, v)", |x| x.u.min(x.v)),
        each_integer("max(u, v)", |x| x.u.max(x.v)),
        each_integer("clamp(i, j, vec4i(5))", |x| x.i.clamp(x.j, 5)),
        integers("u32(dot(j, vec4i(v)))", [40; 4]),
    ];
    ask(sketch, &questions);
}

fn bit_counts(sketch: &mut Sketch) {
    let questions = [
        each_integer("countOneBits(u)", |x| x.u.count_ones()),
        each_integer("countOneBits(i)", |x| x.i.count_ones()),
        each_integer("countLeadingZeros(u)", |x| x.u.leading_zeros()),
        each_integer("countLeadingZeros(i)", |x| x.i.leading_zeros()),
        each_integer("countTrailingZeros(u)", |x| x.u.trailing_zeros()),
        integers("firstLeadingBit(u)", [31, 0, -1, 31]),
        integers("firstLeadingBit(i)", [2, 2, 30, 6]),
        integers("firstTrailingBit(u)", [2, 0, -1, 31]),
    ];
    ask(sketch, &questions);
}

fn bit_fields(sketch: &mut Sketch) {
    let questions = [
        each_integer("reverseBits(u)", |x| x.u.reverse_bits()),
        each_integer("extractBits(u, v.x, 12u)", |x| x.u >> 4 & 0xfff),
        each_integer("extractBits(i, v.w, 3u)", |x| x.i << 28 >> 29),
        each_integer("extractBits(u, 28u, v.z)", |x| x.u >> 28),
        each_integer("insertBits(u, v, v.x, 4u)", |x| x.u & !0xf0 | (x.v & 15) << 4),
    ];
    ask(sketch, &questions);
}

fn packing(sketch: &mut Sketch) {
    let questions = [
        integers("pack4x8unorm(a)", [0x009f_0040; 4]),
        integers("pack4x8snorm(a)", [0xf04f_a120; 4]),
        integers("pack2x16unorm(a.xz)", [0x9fff_4000; 4]),
        integers("pack2x16snorm(a.xy)", [0xa001_2000; 4]),
        floats("unpack4x8unorm(u.x)", [52.0, 18.0, 240.0, 240.0].map(|level| level / 255.0)),
        floats("unpack4x8snorm(u.x)", [52.0, 18.0, -16.0, -16.0].map(|level| level / 127.0)),
        floats("unpack2x16unorm(u.x), 0, 0", [4660.0 / 65535.0, 61680.0 / 65535.0, 0.0, 0.0]),
        floats(
            "unpack2x16snorm(u.x), unpack2x16snorm(u.w)",
            [4660.0 / 32767.0, -3856.0 / 32767.0, 0.0, -1.0],
        ),
    ];
    ask(sketch, &questions);
}

fn half_floats(sketch: &mut Sketch) {
    let questions = [
        integers("pack2x16float(c.xy)", [0x4300_c100; 4]),
        floats(
            "unpack2x16float(u.x).y, unpack2x16float(0x3e00u + u.z), 0",
            [-10112.0, 1.5, 0.0, 0.0],
        ),
    ];
    ask(sketch, &questions);
}
