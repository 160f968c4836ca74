//! Code that a driver's optimizer gets wrong, reduced from programs of `random-shader`. Each bug
//! depends on the exact form of the code, so an equivalent form may well hide it.

use super::Probe;
use super::answers::*;
use super::sketch::{Sketch, WHOLE, solid};

pub const PROBES: &[Probe] = &[
    ("sum-at-break-if", sum_at_break_if),
    ("indexed-member-store", indexed_member_store),
    ("negated-swizzle", negated_swizzle),
    ("min-of-negation", min_of_negation),
    ("leading-bit-of-conversion", leading_bit_of_conversion),
    ("vector-quotient", vector_quotient),
    ("indexed-component-update", indexed_component_update),
];

/// What whole programs declare, as those of `random-shader` do.
const GLOBALS: &str = "
    struct Inputs { floats: vec4f, integers: vec4u }
    struct State { floats: array<vec4f, 2>, signed_bits: vec4i, unsigned_bits: vec4u }
    @group(0) @binding(0) var<uniform> inputs: Inputs;
    var<private> state: State;
    var<private> place: vec4f;
    var<private> pixel: vec4u;";

/// A loop leaves a vector as its last turn did, though `break if` holds a branch.
fn sum_at_break_if(sketch: &mut Sketch) {
    let function = "
        fn sum_until(n: i32) -> i32 {
            var sum = vec4i();
            var k = 0;
            loop {
                sum += vec4i(n + 1);
                continuing {
                    k += 1;
                    break if k > 2 || 6 / (n + 1) < 3;
                }
            }
            return sum.x;
        }";
    ask_with(sketch, function, None, &[for_each_n("sum_until(n)", [3, 6, 3, 4])]);
}

/// A store to an array in a struct, at a run-time index, replaces the element that it has read.
fn indexed_member_store(sketch: &mut Sketch) {
    let program = "
        struct Pair { items: array<vec4i, 2>, other: vec4i }
        @fragment fn fs_main(in: Varyings) -> @location(0) vec4f {
            let corner = vec2i(in.position.xy) & vec2i(1);
            let n = corner.x + 2 * corner.y;
            var pair: Pair;
            pair.items[0].z = n;
            pair.items[n & 1] = pair.items[0] + 9;
            return vec4f(pair.items[0]) / 32.0;
        }";
    let pipeline = sketch.fragment(program);
    sketch.draw("the program", &pipeline, &solid(WHOLE, [0.0; 4]));
}

/// A swizzle holds between a comparison and its negation.
fn negated_swizzle(sketch: &mut Sketch) {
    ask(sketch, &[integers("!(i > j).yxzw", [1, 0, 1, 0])]);
}

/// The least of three numbers, of which one is the negation of another, is not positive.
fn min_of_negation(sketch: &mut Sketch) {
    let program = "
        @fragment fn fs_main(in: Varyings) -> @location(0) vec4f {
            let x = i32(in.position.x) + 1;
            let least = min(i32(inputs.floats.z), min(x, -x));
            return vec4f(f32(least & 255) / 255.0, f32(least < 0), 0, 1);
        }";
    sketch.program(&[GLOBALS, program].concat(), [0.75; 4], [0; 4]);
}

/// The leading bit of a negative number is its highest 0, also when it has come from a float.
fn leading_bit_of_conversion(sketch: &mut Sketch) {
    ask(sketch, &[integers("firstLeadingBit(vec4i(c))", [0, 1, -1, 0])]);
}

/// A quotient of two swizzles of one vector outlasts a loop.
fn vector_quotient(sketch: &mut Sketch) {
    let program = "
        @fragment fn fs_main(in: Varyings) -> @location(0) vec4f {
            state = State(array(place, place), vec4(1), inputs.integers);
            var j = 0;
            loop { continuing { j += 1; break if j > 2; } }
            state.unsigned_bits.z += pixel.w;
            let quotient = state.unsigned_bits.xz / (state.unsigned_bits.zy | vec2(1));
            let odd = (quotient | vec2(1)) | vec2(1);
            var k = 0;
            loop { continuing { k += 1; break if k > 2; } }
            state.unsigned_bits += odd.xyyx;
            let hash = (dot(state.unsigned_bits, vec4(1)) * 2654435761u) >> 24u;
            return vec4f(place.xyz, f32(hash) / 255.0);
        }";
    sketch.program(&[GLOBALS, program].concat(), [0.0; 4], [1_134_876, 767_010, 4, 178_232]);
}

/// A component at a run-time index is updated once more in the pixels that take a branch.
fn indexed_component_update(sketch: &mut Sketch) {
    let program = "
        fn update(given: vec2f) -> f32 {
            state.signed_bits += 7;
            state.signed_bits[(inputs.integers.y ^ 1) & 3u] -=
                extractBits(i32(dot(state.unsigned_bits.yz, vec2(1))), pixel.x, 1);
            state.floats[u32(2.0 * given.x) & 1] = place.ywzw;
            return given.y;
        }
        @fragment fn fs_main(in: Varyings) -> @location(0) vec4f {
            place = in.position.xyyx;
            pixel = vec4u(place) * vec4u(1, 1, 2654435761, 40503) + 0;
            state = State(array(place, vec4(1)), vec4i(pixel), inputs.integers);
            place.x = update(atan(inputs.floats.zz));
            switch pixel.x {
                default: { place.x = update(vec2(1)); }
                case 2u: { state.floats[0].y *= place.x; }
            }
            let hash = (dot(vec4u(state.signed_bits), pixel) * 1) >> 24u;
            let floats = state.floats[0] + state.floats[1].wzyx;
            return vec4f(1 + 1 * (floats.xyz + floats.w), f32(hash));
        }";
    let integers = [1685, 201_487, 838_991_174, 6];
    sketch.program(&[GLOBALS, program].concat(), [-1.676; 4], integers);
}
