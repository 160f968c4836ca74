//! Drawing into textures, and reading them in later passes.

use proofmark_scene::*;

use super::Probe;
use super::sketch::*;
use super::textures::{NEAREST, SAMPLE, sheet, show_cube};
use crate::scenes::parts;

pub const PROBES: &[Probe] = &[
    ("render-to-texture", |sketch| through(sketch, Format::Rgba8Unorm, flag)),
    ("render-to-srgb", |sketch| through(sketch, Format::Rgba8UnormSrgb, flag)),
    ("render-with-culling", |sketch| through(sketch, Format::Rgba8Unorm, culled)),
    ("render-to-cube", render_to_cube),
    ("render-chain", chain),
    ("shadow-nearest", |sketch| shadow(sketch, Filter::Nearest, Compare::Less)),
    ("shadow-linear", |sketch| shadow(sketch, Filter::Linear, Compare::GreaterEqual)),
];

/// A picture with no symmetry.
fn flag(sketch: &mut Sketch) {
    sketch.paint("the field", &gradient(WHOLE, |u, v| [0.6 * u, 0.6 * v, 0.3, 1.0]));
    sketch.paint("the pennant", &triangle([[6.0, 4.0], [8.0, 30.0], [50.0, 12.0]], color(3)));
}

/// Winding and depth work in a texture as they do in the output.
fn culled(sketch: &mut Sketch) {
    sketch.pass.clear_depth = Some(1.0);
    let pipeline = Pipeline { cull: Some(Face::Back), ..sketch.plain() };
    let near = solid([8.0, 8.0, 40.0, 40.0], color(0)).map(|vertex| vertex.depth(0.25));
    let mut reversed = solid(WHOLE, color(2)).map(|vertex| vertex.depth(0.125));
    reversed.reverse();
    sketch.draw("the near square", &pipeline, &near);
    sketch.draw("the far square", &pipeline, &solid([24.0, 16.0, 56.0, 56.0], color(1)));
    sketch.draw("the back face", &pipeline, &reversed);
}

fn rendered(sketch: &mut Sketch, format: Format, draw: impl FnOnce(&mut Sketch)) -> Map {
    let size = Size::new(32, 16);
    let texture = parts::target(&mut sketch.resources, "target", size, Dimension::D2, format);
    sketch.render(texture, 0, draw);
    sketch.bind(texture, NEAREST)
}

fn through(sketch: &mut Sketch, format: Format, draw: fn(&mut Sketch)) {
    let map = rendered(sketch, format, draw);
    sketch.sample("the copy", &map, SAMPLE, &sheet(0.0));
}

/// Each pass reads what the one before has just written.
fn chain(sketch: &mut Sketch) {
    let mut map = rendered(sketch, Format::Rgba8Unorm, flag);
    for step in 1..=2 {
        map = rendered(sketch, Format::Rgba8Unorm, |sketch| {
            sketch.sample(&format!("copy {step}"), &map, &format!("{SAMPLE}.gbra"), &sheet(0.0));
        });
    }
    sketch.sample("the last copy", &map, SAMPLE, &sheet(0.0));
}

/// A ramp of depths is compared with the depth buffer that another pass has left.
fn shadow(sketch: &mut Sketch, filter: Filter, compare: Compare) {
    let (size, format) = (Size::new(32, 16), Format::Rgba8Unorm);
    let texture = parts::target(&mut sketch.resources, "caster", size, Dimension::D2, format);
    sketch.render(texture, 0, culled);
    let sampler =
        sketch.resources.add_sampler(Sampler { filter, compare: Some(compare), ..NEAREST });
    let map = sketch.bind_entries(
        [
            (BindingType::ComparisonSampler, Binding::Sampler(sampler)),
            (BindingType::Depth, Binding::Depth(texture)),
        ],
        "@group(0) @binding(0) var test: sampler_comparison;
         @group(0) @binding(1) var depths: texture_depth_2d;\n",
    );
    let passed =
        "vec4f(textureSampleCompare(depths, test, in.value.xy, in.value.z), 0.4, 0.2, 1.0)";
    sketch.sample(
        "the ramp",
        &map,
        passed,
        &gradient(WHOLE, |u, v| [u, v, 0.1 + 0.2 * u + 0.45 * v, 0.0]),
    );
}

fn render_to_cube(sketch: &mut Sketch) {
    let (size, format) = (Size::new(8, 8), Format::Rgba8Unorm);
    let texture = parts::target(&mut sketch.resources, "cube", size, Dimension::Cube, format);
    for face in 0..6 {
        sketch.render(texture, face, |sketch| {
            sketch.paint(&format!("layer {face}"), &solid(WHOLE, color(face as usize)));
            sketch.paint("the corner mark", &solid([0.0, 0.0, 32.0, 16.0], color(7)));
        });
    }
    let map = sketch.bind(texture, NEAREST);
    show_cube(sketch, &map);
}
