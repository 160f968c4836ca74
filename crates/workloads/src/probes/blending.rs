//! From a fragment's colour to the stored one: blending, rounding and sRGB.

use proofmark_scene::*;

use super::Probe;
use super::coverage::multisampled;
use super::sketch::*;

pub const PROBES: &[Probe] = &[
    ("grey-ramp", grey_ramp),
    ("color-clamp", color_clamp),
    ("clear-color", clear_color),
    ("blend-source-factors", |sketch| {
        factors(sketch, |f| BlendComponent::add(f, BlendFactor::Zero))
    }),
    ("blend-destination-factors", |sketch| {
        factors(sketch, |f| BlendComponent::add(BlendFactor::Zero, f))
    }),
    ("blend-operations", operations),
    ("blend-separate-alpha", separate_alpha),
    ("blend-layers", layers),
    ("srgb-target", |sketch| encoded(sketch, grey_ramp)),
    ("srgb-clear", |sketch| encoded(sketch, clear_color)),
    ("srgb-blend", |sketch| encoded(sketch, layers)),
    ("msaa-blend", |sketch| multisampled(sketch, layers)),
];

const SOURCE: [f32; 4] = [0.9, 0.55, 0.3, 0.7];
const DESTINATION: [f32; 4] = [0.2, 0.8, 0.6, 0.4];

fn encoded(sketch: &mut Sketch, draw: fn(&mut Sketch)) {
    sketch.resources.output.format = Format::Rgba8UnormSrgb;
    draw(sketch);
}

/// 4,096 greys, in reading order.
fn grey_ramp(sketch: &mut Sketch) {
    let pipeline =
        sketch.shaded("vec4f(vec3f((floor(in.position.y) * 64.0 + in.position.x) / 4096.0), 1.0)");
    sketch.draw("the ramp", &pipeline, &solid(WHOLE, [0.0; 4]));
}

/// Colours outside 0 to 1 are clamped, and before they are blended.
fn color_clamp(sketch: &mut Sketch) {
    sketch.pass.clear_color = DESTINATION;
    let wild = |u: f32, v: f32| [3.0 * u - 1.0, 3.0 * v - 1.0, 0.5, 2.0 - 2.0 * u];
    sketch.paint("the opaque half", &gradient([0.0, 0.0, SIDE, 32.0], wild));
    let pipeline = Pipeline { blend: Some(Blend::ALPHA), ..sketch.plain() };
    sketch.draw("the blended half", &pipeline, &gradient([0.0, 32.0, SIDE, SIDE], wild));
}

fn clear_color(sketch: &mut Sketch) {
    sketch.pass.clear_color = [0.013, 0.25, 0.71, 0.5];
    sketch.paint("the mark", &solid(cell(0, 16), color(0)));
}

fn blended(sketch: &mut Sketch, blends: &[(String, Blend)]) {
    sketch.pass.clear_color = DESTINATION;
    for (index, (name, blend)) in blends.iter().enumerate() {
        let pipeline = Pipeline { blend: Some(*blend), ..sketch.plain() };
        sketch.draw(name, &pipeline, &solid(cell(index, blends.len()), SOURCE));
    }
}

fn factors(sketch: &mut Sketch, component: fn(BlendFactor) -> BlendComponent) {
    use BlendFactor::*;
    let all = [
        [Zero, One],
        [Src, OneMinusSrc],
        [SrcAlpha, OneMinusSrcAlpha],
        [Dst, OneMinusDst],
        [DstAlpha, OneMinusDstAlpha],
    ];
    let blend =
        |&f: &BlendFactor| (format!("{f:?}"), Blend { color: component(f), alpha: component(f) });
    blended(sketch, &all.as_flattened().iter().map(blend).collect::<Vec<_>>());
}

fn operations(sketch: &mut Sketch) {
    use BlendOperation::*;
    let blends = [Add, Subtract, ReverseSubtract, Min, Max].map(|operation| {
        let component = BlendComponent { src: BlendFactor::One, dst: BlendFactor::One, operation };
        (format!("{operation:?}"), Blend { color: component, alpha: component })
    });
    blended(sketch, &blends);
}

fn separate_alpha(sketch: &mut Sketch) {
    let replace = BlendComponent::add(BlendFactor::One, BlendFactor::Zero);
    let keep = BlendComponent::add(BlendFactor::Zero, BlendFactor::One);
    let blends = [
        ("colour alone".into(), Blend { color: replace, alpha: keep }),
        ("alpha alone".into(), Blend { color: keep, alpha: replace }),
        ("over".into(), Blend::ALPHA),
    ];
    blended(sketch, &blends);
}

/// Translucent triangles of one draw are blended in order.
fn layers(sketch: &mut Sketch) {
    let pipeline = Pipeline { blend: Some(Blend::ALPHA), ..sketch.plain() };
    let veil = |index: usize| {
        let ([red, green, blue, _], shift) = (color(index), 7.3 * index as f32);
        let corners = [[2.0 + shift, 3.0], [4.0, 61.0 - shift], [62.0, 30.0 + shift]];
        triangle(corners, [red, green, blue, 0.6])
    };
    sketch.draw("the veils", &pipeline, [0, 1, 2].map(veil).as_flattened());
}
