// Shows how far an expression is from an answer that was worked out beforehand: grey where they
// agree. The operands are uniforms, so that no compiler can fold them away.

struct Question {
    a: vec4f,
    b: vec4f,
    c: vec4f,
    i: vec4i,
    j: vec4i,
    u: vec4u,
    v: vec4u,
    floats: vec4f, // The answer, if it is of floats.
    integers: vec4u, // The answer, if it is of integers or booleans.
    number: u32,
}

@group(0) @binding(0) var<uniform> question: Question;

const AGREED = vec4f(128.0 / 255.0);
const WRONG = vec4f(1.0, 0.0, 0.0, 1.0);

// One level stands for 1/4080 of the answer, or of 1 if the answer is smaller.
fn compare_floats(value: vec4f) -> vec4f {
    return AGREED + (value - question.floats) * 16.0 / max(abs(question.floats), vec4f(1.0));
}

fn compare_integers(value: vec4u) -> vec4f {
    return select(WRONG, AGREED, all(value == question.integers));
}

// Each pixel of a 2x2 quad has an `n` and an answer of its own, so control flow diverges.
fn compare_in_quad(value: i32, n: i32) -> vec4f {
    return select(WRONG, AGREED, u32(value) == question.integers[n]);
}

@fragment
fn fs_main(in: Varyings) -> @location(0) vec4f {
    let pixel = vec2i(in.position.xy) & vec2i(1);
    let q = question;
    return ask(q.number, pixel.x + 2 * pixel.y, q.a, q.b, q.c, q.i, q.j, q.u, q.v);
}
