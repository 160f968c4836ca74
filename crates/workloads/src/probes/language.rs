//! WGSL's operators, conversions, control flow and memory, against answers worked out beforehand.

use proofmark_shaders::probes::{LAYOUT, STATEMENTS};

use super::Probe;
use super::answers::*;
use super::sketch::Sketch;
use crate::scenes::parts::Uniforms;

pub const PROBES: &[Probe] = &[
    ("float-arithmetic", float_arithmetic),
    ("integer-arithmetic", integer_arithmetic),
    ("integer-division", integer_division),
    ("bit-operators", bit_operators),
    ("comparisons", comparisons),
    ("swizzles", swizzles),
    ("conversions", conversions),
    ("constant-folding", constant_folding),
    ("short-circuit", short_circuit),
    ("branches", branches),
    ("loops", loops),
    ("break-if", break_if),
    ("switch", switch),
    ("functions", functions),
    ("dynamic-indices", dynamic_indices),
    ("indexed-swizzle", indexed_swizzle),
    ("uniform-layout", uniform_layout),
];

fn float_arithmetic(sketch: &mut Sketch) {
    let questions = [
        each_float("a + b * c", |x| x.a + x.b * x.c),
        each_float("a - b - c", |x| x.a - x.b - x.c),
        each_float("a / b / c", |x| x.a / x.b / x.c),
        each_float("-a * 3.0 + 1.0", |x| -x.a * 3.0 + 1.0),
        each_float("2.0 / b", |x| 2.0 / x.b),
        // Half precision would lose `a` altogether.
        each_float("(a + b.z * 1024.0) - 3072.0", |x| x.a),
    ];
    ask(sketch, &questions);
}

fn integer_arithmetic(sketch: &mut Sketch) {
    let questions = [
        each_integer("i + j", |x| x.i.wrapping_add(x.j)),
        each_integer("j - i", |x| x.j.wrapping_sub(x.i)),
        each_integer("i * j", |x| x.i.wrapping_mul(x.j)),
        each_integer("-i", |x| -x.i),
        each_integer("u + u", |x| x.u.wrapping_add(x.u)),
        each_integer("v - u", |x| x.v.wrapping_sub(x.u)),
        each_integer("u * 2654435761u", |x| x.u.wrapping_mul(2_654_435_761)),
    ];
    ask(sketch, &questions);
}

/// Quotients round towards zero, and a remainder has the sign of the dividend.
fn integer_division(sketch: &mut Sketch) {
    let questions = [
        each_integer("i / j", |x| x.i / x.j),
        each_integer("i % j", |x| x.i % x.j),
        each_integer("u / v", |x| x.u / x.v),
        each_integer("u % v", |x| x.u % x.v),
    ];
    ask(sketch, &questions);
}

fn bit_operators(sketch: &mut Sketch) {
    let questions = [
        each_integer("u & vec4u(i)", |x| x.u & x.i.cast_unsigned()),
        each_integer("u | v", |x| x.u | x.v),
        each_integer("i ^ j", |x| x.i ^ x.j),
        each_integer("~u", |x| !x.u),
        each_integer("u << v", |x| x.u << x.v),
        each_integer("u >> v", |x| x.u >> x.v),
        each_integer("i >> v", |x| x.i >> x.v),
    ];
    ask(sketch, &questions);
}

fn comparisons(sketch: &mut Sketch) {
    let questions = [
        each_integer("a < c", |x| x.a < x.c),
        each_integer("b >= vec4f(2.25)", |x| x.b >= 2.25),
        each_integer("i > j", |x| x.i > x.j),
        each_integer("u <= v", |x| x.u <= x.v),
        each_integer("!(j != vec4i(2))", |x| x.j == 2),
        each_integer("(a < c) | (i > j)", |x| x.a < x.c || x.i > x.j),
        integers("vec4<bool>(any(a < c), all(a < c), all(a < b), any(a > b))", [1, 0, 1, 0]),
        each_float("select(a, b, i > j)", |x| if x.i > x.j { x.b } else { x.a }),
    ];
    ask(sketch, &questions);
}

fn swizzles(sketch: &mut Sketch) {
    let questions = [
        floats("c.wzyx", [1.75, -0.5, 3.5, -2.5]),
        floats("c.bgr.yyxz", [3.5, 3.5, -0.5, -2.5]),
        floats("a.x, b.zw, c[1]", [0.25, 3.0, 1.125, 3.5]),
        floats("vec3f(b.y), vec2f().x", [2.25, 2.25, 2.25, 0.0]),
    ];
    ask(sketch, &questions);
}

fn conversions(sketch: &mut Sketch) {
    let questions = [
        each_integer("vec4i(c)", |x| x.c as i32),
        each_integer("vec4u(b)", |x| x.b as u32),
        each_integer("vec4u(b * 1073741824.0)", |x| (x.b * 1_073_741_824.0) as u32),
        each_integer("vec4i(u) < vec4i(0)", |x| x.u.cast_signed() < 0),
        each_integer("vec4<bool>(u)", |x| x.u != 0),
        each_float("vec4f(i)", |x| x.i.into()),
        each_float("vec4f(u)", |x| x.u.into()),
        each_float("vec4f(a < c)", |x| u8::from(x.a < x.c).into()),
        each_integer("bitcast<vec4u>(c)", |x| (x.c as f32).to_bits()),
        each_float("bitcast<vec4f>(0x3f800000u + (v << vec4u(18)))", |x| {
            1.0 + f64::from(x.v) / 32.0
        }),
    ];
    ask(sketch, &questions);
}

/// Expressions that the compiler evaluates, some of them in wider types than a device has.
fn constant_folding(sketch: &mut Sketch) {
    let constants = "const TABLE = array(3, 1, 4, 1, 5);\nconst TURN = mat2x2f(0, 1, -1, 0);";
    let questions = [
        integers("vec4i(-7 / 2, -7 % 2, 7 % -2, -8 >> 1)", [-3, -1, 1, -4]),
        integers(
            "vec4i((1 << 40) >> 38, 3000000000 / 1000, 2 + 3 * 4, ~5)",
            [4, 3_000_000, 14, -6],
        ),
        integers("vec4i(i32(-2.75), i32(2.75), i32(true), i32(4294967295u))", [-2, 2, 1, -1]),
        floats("1 / 2, 1 / 2.0, 16777217.0 - 16777216.0, -7.5 % 2.0", [0.0, 0.5, 1.0, -1.5]),
        floats("round(2.5), round(-3.5), fract(-0.25), sign(-3.0)", [2.0, -4.0, 0.75, -1.0]),
        floats(
            "pow(2.0, 10.0), sqrt(2.25), clamp(5.0, 1.0, 2.0), exp2(-2.0)",
            [1024.0, 1.5, 2.0, 0.25],
        ),
        floats(
            "TURN * vec2f(2, 3), dot(vec2f(1, 2), vec2f(3, 4)), 0x1.8p1",
            [-3.0, 2.0, 11.0, 3.0],
        ),
        integers(
            "countOneBits(0xf0u), firstLeadingBit(256u), u32(TABLE[2]), 1u << 31u",
            [4, 8, 4, 1 << 31],
        ),
        floats("select(vec4f(1), vec4f(2), vec4(true, false, 1 < 2, 2 < 1))", [2.0, 1.0, 2.0, 1.0]),
    ];
    ask_with(sketch, constants, None, &questions);
}

fn statements(sketch: &mut Sketch, questions: &[Question]) {
    ask_with(sketch, STATEMENTS, None, questions);
}

/// `&&` and `||` skip their right side when they can; `&`, `|` and `select` never do.
fn short_circuit(sketch: &mut Sketch) {
    let questions = [
        for_each_n("tally(counted(n > 1) && counted(n == 3))", [10, 10, 20, 21]),
        for_each_n("tally(counted(n > 1) || counted(n == 1))", [20, 21, 11, 11]),
        for_each_n("tally((n == 0 || counted(n > 1)) && counted(n < 3))", [11, 10, 21, 20]),
        for_each_n("tally(counted(n > 1) & counted(n == 3))", [20, 20, 20, 21]),
        for_each_n("tally(select(counted(false), counted(true), n == 2))", [20, 20, 21, 20]),
        for_each_n("calls_in_loop_condition(n)", [0, 1, 2, 3]),
    ];
    statements(sketch, &questions);
}

fn branches(sketch: &mut Sketch) {
    let questions = [
        for_each_n("nested_branches(n)", [12, 3, 20, 7]),
        for_each_n("early_return(n)", [5, -1, -2, 8]),
        for_each_n("tally(early_return(n) > 0)", [51, 0, 50, 51]),
    ];
    statements(sketch, &questions);
}

fn loops(sketch: &mut Sketch) {
    let questions = [
        for_each_n("sum_below(5 * n)", [0, 10, 45, 105]),
        for_each_n("collatz_steps(2 * n + 1)", [0, 7, 5, 16]),
        for_each_n("sum_skipping(n, 4 + 3 * n)", [6, 20, 43, 42]),
        for_each_n("doublings(n)", [2, 2, 4, 8]),
        for_each_n("first_factors(6 + 3 * n + n / 3 * 2)", [23, 33, 34, -1]),
        for_each_n("fresh_each_turn(n)", [1, 2, 3, 4]),
    ];
    statements(sketch, &questions);
}

/// A short circuit in `break if` is a branch within the `continuing` block.
fn break_if(sketch: &mut Sketch) {
    let questions = [
        for_each_n("turns_until(n, j.x)", [1, 2, 3, 3]),
        for_each_n("last_turn(n, j.x)", [10, 21, 32, 32]),
    ];
    statements(sketch, &questions);
}

/// A swizzle of a uniform is taken before it is indexed.
fn indexed_swizzle(sketch: &mut Sketch) {
    let questions = [
        for_each_n("question.j.wzyy[n]", [-9, -3, 2, 2]),
        for_each_n("question.j.wzyy[question.v.w]", [-3; 4]),
    ];
    ask(sketch, &questions);
}

fn switch(sketch: &mut Sketch) {
    let questions = [
        for_each_n("choose(n)", [5, -1, 7, 30]),
        for_each_n("switch_in_loop(n)", [23, 123, 123, 33]),
    ];
    statements(sketch, &questions);
}

fn functions(sketch: &mut Sketch) {
    let questions = [
        for_each_n("sorted_digits(3 * n, 4)", [4, 34, 46, 49]),
        for_each_n("let_keeps_its_value(n)", [50, 61, 72, 83]),
        for_each_n("digits(next(), next() + n, next())", [123, 133, 143, 153]),
        for_each_n("copies_are_apart(n)", [125, 135, 145, 150]),
        for_each_n("starts_at_zero(n)", [3, 0, 0, 0]),
    ];
    statements(sketch, &questions);
}

fn dynamic_indices(sketch: &mut Sketch) {
    let questions = [
        for_each_n("j[3 - n]", [-9, -3, 2, 2]),
        for_each_n("array(5, 6, 7, 8)[n]", [5, 6, 7, 8]),
        for_each_n("write_element(n)", [234, 1034, 1204, 1230]),
        for_each_n("write_component(n)", [1239, 1284, 1734, 6234]),
        for_each_n("write_matrix(n)", [9234, 1934, 1294, 1239]),
    ];
    statements(sketch, &questions);
}

/// The answers are offsets in words, from WGSL's rules of alignment and size.
fn uniform_layout(sketch: &mut Sketch) {
    let words: [f32; 56] = std::array::from_fn(|index| index as f32);
    let padded = Uniforms::fixed(&mut sketch.resources, "words", words);
    let questions = [
        floats("padded.first, padded.triple", [0.0, 4.0, 5.0, 6.0]),
        floats("padded.packed, padded.lone, padded.pair", [7.0, 8.0, 10.0, 11.0]),
        floats("padded.matrix[1], padded.matrix[2].z", [16.0, 17.0, 18.0, 22.0]),
        floats(
            "padded.inner.scalar, padded.inner.pair, padded.list[1].x",
            [24.0, 26.0, 27.0, 32.0],
        ),
        floats("padded.records[1].pair, padded.wide[1].x, padded.last", [42.0, 43.0, 48.0, 52.0]),
        for_each_n("i32(padded.list[n / 2][n % 2])", [28, 29, 32, 33]),
        for_each_n("i32(padded.records[n % 2].pair[n / 2])", [38, 42, 39, 43]),
    ];
    ask_with(sketch, LAYOUT, Some(padded), &questions);
}
