//! The depth test.

use proofmark_scene::*;

use super::Probe;
use super::coverage::multisampled;
use super::sketch::*;

pub const PROBES: &[Probe] = &[
    ("depth-range", range),
    ("depth-compare", compare),
    ("depth-write", write),
    ("depth-intersection", intersection),
    ("depth-precision", precision),
    ("frag-depth", frag_depth),
    ("msaa-depth", |sketch| multisampled(sketch, intersection)),
];

/// Depth runs from 0 to 1, in the shader and against the clear value.
fn range(sketch: &mut Sketch) {
    sketch.pass.clear_depth = Some(0.75);
    let pipeline = sketch.shaded("vec4f(vec3f(in.position.z), 1.0)");
    let ramp = gradient(WHOLE, |u, _| [u; 4]).map(|vertex| vertex.depth(vertex.value[0]));
    sketch.draw("the ramp", &pipeline, &ramp);
}

/// For each comparison, three bars: nearer than the stored depth, equal to it and farther.
fn compare(sketch: &mut Sketch) {
    use Compare::*;
    sketch.pass.clear_depth = Some(0.5);
    let comparisons = [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always];
    for (index, compare) in comparisons.into_iter().enumerate() {
        let pipeline =
            Pipeline { depth: Some(DepthState { compare, write: true }), ..sketch.plain() };
        let [left, top, _, bottom] = cell(index, comparisons.len());
        let bar = |step: usize| {
            let left = left + 6.0 * step as f32;
            let bar = solid([left, top, left + 6.0, bottom], color(step));
            bar.map(|vertex| vertex.depth(0.25 * (step + 1) as f32))
        };
        sketch.draw(&format!("{compare:?}"), &pipeline, [0, 1, 2].map(bar).as_flattened());
    }
}

/// A near bar hides a later, farther one only if it wrote its depth.
fn write(sketch: &mut Sketch) {
    sketch.pass.clear_depth = Some(1.0);
    for (left, write) in [(8.0, true), (36.0, false)] {
        let pipeline =
            Pipeline { depth: Some(DepthState { write, ..DepthState::LESS }), ..sketch.plain() };
        let bar = solid([left, 4.0, left + 20.0, 60.0], color(0)).map(|vertex| vertex.depth(0.25));
        sketch.draw(&format!("the bar with write={write}"), &pipeline, &bar);
    }
    sketch.paint("the far bar", &solid([2.0, 20.0, 62.0, 44.0], color(1)));
}

/// Depth is linear in the image, whatever w is, so two triangles cross along a straight line.
fn intersection(sketch: &mut Sketch) {
    sketch.pass.clear_depth = Some(1.0);
    let [a, b, c] = triangle([[2.0, 3.0], [5.0, 61.0], [62.0, 30.0]], color(0));
    sketch.paint("the receding triangle", &[a.depth(0.1), b.depth(0.3), c.depth(0.9).distant(4.0)]);
    let [a, b, c] = triangle([[61.0, 2.0], [2.0, 35.0], [58.0, 62.0]], color(2));
    sketch.paint("the rising triangle", &[a.depth(0.2), b.depth(0.8).distant(3.0), c.depth(0.1)]);
}

/// Sheets a millionth apart, which a 16-bit buffer would not tell apart.
fn precision(sketch: &mut Sketch) {
    sketch.pass.clear_depth = Some(1.0);
    for (index, steps) in [2.0, 0.0, 3.0, 1.0].into_iter().enumerate() {
        let start = 2.0 + 8.0 * index as f32;
        let sheet = solid([start, start, start + 36.0, start + 36.0], color(index));
        sketch.paint(&format!("sheet {index}"), &sheet.map(|v| v.depth(0.5 + steps * 1e-6)));
    }
}

fn frag_depth(sketch: &mut Sketch) {
    sketch.pass.clear_depth = Some(1.0);
    let pipeline = sketch.fragment(
        "struct Fragment { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
        @fragment fn fs_main(in: Varyings) -> Fragment {
            return Fragment(in.value, distance(in.position.xy, vec2f(32.0)) / 50.0);
        }",
    );
    sketch.paint("the sheet before", &solid([0.0, 0.0, 28.0, SIDE], color(1)));
    sketch.draw("the cone", &pipeline, &solid(WHOLE, color(0)).map(|vertex| vertex.depth(0.9)));
    sketch.paint("the sheet after", &solid([36.0, 0.0, SIDE, SIDE], color(2)));
}
