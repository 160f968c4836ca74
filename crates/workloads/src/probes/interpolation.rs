//! What a fragment is given: interpolated values, its position and derivatives.

use super::Probe;
use super::coverage::multisampled;
use super::sketch::*;

pub const PROBES: &[Probe] = &[
    ("perspective-interpolation", |sketch| qualified(sketch, "perspective")),
    ("linear-interpolation", |sketch| qualified(sketch, "linear")),
    ("flat-interpolation", |sketch| qualified(sketch, "flat")),
    ("flat-integers", flat_integers),
    ("many-varyings", many_varyings),
    ("fragment-position", fragment_position),
    ("derivatives", derivatives),
    ("fine-derivatives", fine_derivatives),
    ("derivatives-at-edges", derivatives_at_edges),
    ("msaa-interpolation", |sketch| multisampled(sketch, |s| qualified(s, "perspective"))),
];

/// A triangle with a colour and a distance of its own at each corner.
fn receding() -> [Vertex; 3] {
    [
        Vertex::at([3.0, 60.0], color(0)),
        Vertex::at([61.0, 55.0], color(1)).distant(2.0),
        Vertex::at([28.0, 2.0], color(2)).distant(5.0),
    ]
}

fn qualified(sketch: &mut Sketch, interpolation: &str) {
    let pipeline = sketch.module(&format!(
        "struct Varyings {{
            @builtin(position) position: vec4f,
            @location(0) @interpolate({interpolation}) value: vec4f,
        }}
        @vertex fn vs_main(@location(0) position: vec4f, @location(1) value: vec4f) -> Varyings {{
            return Varyings(position, value);
        }}
        @fragment fn fs_main(in: Varyings) -> @location(0) vec4f {{ return in.value; }}"
    ));
    sketch.draw("the triangle", &pipeline, &receding());
}

/// All 32 bits arrive, which they would not by way of a float.
fn flat_integers(sketch: &mut Sketch) {
    let pipeline = sketch.module(
        "struct Varyings {
            @builtin(position) position: vec4f,
            @location(0) @interpolate(flat, either) bits: u32,
            @location(1) @interpolate(flat, either) negative: i32,
        }
        @vertex fn vs_main(@location(0) position: vec4f, @location(1) value: vec4f) -> Varyings {
            return Varyings(position, 0xc1000000u + u32(value.x), -i32(value.y));
        }
        @fragment fn fs_main(in: Varyings) -> @location(0) vec4f {
            let levels = vec3f(f32(in.bits >> 24u), f32(in.bits & 255u), f32(-in.negative));
            return vec4f(levels / 255.0, 1.0);
        }",
    );
    for index in 0..4 {
        let value = [37.0 + 50.0 * index as f32, 201.0 - 40.0 * index as f32, 0.0, 0.0];
        sketch.draw(&format!("square {index}"), &pipeline, &solid(cell(index, 4), value));
    }
}

/// Stages are matched by location, not by order.
fn many_varyings(sketch: &mut Sketch) {
    let pipeline = sketch.module(
        "struct Varyings {
            @location(5) red: f32,
            @location(0) unused: vec4f,
            @builtin(position) position: vec4f,
            @location(9) rest: vec3f,
            @location(2) pair: vec2f,
        }
        @vertex fn vs_main(@location(0) position: vec4f, @location(1) value: vec4f) -> Varyings {
            return Varyings(value.r, value.abgr, position, value.gba, value.rb);
        }
        @fragment fn fs_main(
            @location(2) pair: vec2f, @location(9) rest: vec3f, @location(5) red: f32,
        ) -> @location(0) vec4f {
            return vec4f(red, rest.x, 0.5 * (pair.x + pair.y), rest.z);
        }",
    );
    sketch.draw("the triangle", &pipeline, &receding());
}

/// Centres lie at halves, rows count from the top, and w holds a reciprocal.
fn fragment_position(sketch: &mut Sketch) {
    let pipeline = sketch.shaded("vec4f(fract(in.position.xy / 13.0), in.position.w, 1.0)");
    sketch.draw("the triangle", &pipeline, &receding());
}

fn derivatives(sketch: &mut Sketch) {
    let functions = ["dpdx", "dpdy", "fwidth", "dpdxCoarse", "dpdyCoarse"];
    for (index, function) in functions.into_iter().enumerate() {
        let pipeline = sketch.shaded(&format!("vec4f(0.5 + {function}(in.value.xyz), 1.0)"));
        let plane = |u: f32, v: f32| [6.0 * u - 2.0 * v, 5.0 * v, -3.0 * u + v, 0.0];
        sketch.draw(function, &pipeline, &gradient(cell(index, functions.len()), plane));
    }
}

/// The slope of a saddle differs between the rows of a quad, and between its columns.
fn fine_derivatives(sketch: &mut Sketch) {
    let functions = ["dpdxFine", "dpdyFine", "fwidthFine"];
    for (index, function) in functions.into_iter().enumerate() {
        let saddle = "(in.position.x % 4.0) * (in.position.y % 4.0)";
        let pipeline = sketch.shaded(&format!("vec4f(vec3f({function}({saddle}) / 8.0), 1.0)"));
        sketch.draw(function, &pipeline, &solid(cell(index, functions.len()), [0.0; 4]));
    }
}

/// At an edge, a derivative comes from neighbours that the triangle does not cover.
fn derivatives_at_edges(sketch: &mut Sketch) {
    let pipeline = sketch.shaded("vec4f(0.5 + dpdx(in.value.x), 0.5 + dpdy(in.value.y), 0.5, 1.0)");
    for index in 0..16 {
        let ([left, top, right, bottom], slope) = (cell(index, 16), index as f32 / 20.0 - 0.4);
        let corners = [[left, top], [right - 4.0, bottom], [right, bottom - 3.0]];
        let corners = corners.map(|[x, y]| Vertex::at([x, y], [slope * x, -slope * y, 0.0, 0.0]));
        sketch.draw(&format!("sliver {index}"), &pipeline, &corners);
    }
}
