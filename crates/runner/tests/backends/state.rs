//! Culling, depth and blending, each tried once per column of one image.

use proofmark_scene::*;

use crate::harness::*;

/// Draws column `instance` at the depth of its uniform, in its colour; a back face is blue.
const COLUMN: &str = "
    struct Paint { color: vec4f, depth: f32 }
    @group(0) @binding(0) var<uniform> paint: Paint;
    struct V { @builtin(position) at: vec4f, @location(0) column: f32 }
    @vertex fn vs_main(@builtin(vertex_index) i: u32, @builtin(instance_index) n: u32) -> V {
        return V(vec4f(corner(i), paint.depth, 1.0), f32(n));
    }
    @fragment fn fs_main(v: V, @builtin(front_facing) front: bool) -> @location(0) vec4f {
        if abs(v.at.x - 0.5 - v.column) > 0.5 { discard; }
        return select(vec4f(0.0, 0.0, 1.0, 1.0), paint.color, front);
    }";

/// One draw: its column, colour and depth, and a pipeline of which only the state is used.
type Stroke = (u32, [u8; 4], f32, Pipeline);

fn plain() -> Pipeline {
    Pipeline::new("state", ShaderId(0))
}

fn columns(format: Format, strokes: Vec<Stroke>, clear: [f32; 4], depth: Option<f32>) -> Case {
    let mut scene = resources(strokes.iter().map(|stroke| stroke.0 + 1).max().unwrap(), 2);
    scene.output.format = format;
    let shader = pipeline(&mut scene, COLUMN).shader;
    let paints = strokes.iter().map(|&(_, color, depth, _)| {
        let mut paint = [depth; 64];
        paint[..4].copy_from_slice(&color.map(|level| f32::from(level) / 255.0));
        paint
    });
    let paints = Buffer::fixed("paints", BufferUsage::Uniform, &paints.collect::<Vec<_>>());
    let entries = vec![Binding::Uniform(scene.add_buffer(paints))];
    let layout = vec![BindingType::Uniform { bytes: 32, dynamic: true }];
    let layout = scene.add_layout(BindGroupLayout { entries: layout });
    let group = scene.add_bind_group(BindGroup { layout, entries });
    let draws = (0..).zip(strokes).map(|(index, (column, _, _, state))| {
        triangle(scene.add_pipeline(Pipeline { shader, layouts: vec![layout], ..state }))
            .group(0, BoundGroup { group, offset: 256 * index })
            .instanced(column..column + 1)
    });
    let draws = draws.collect();
    let pass = Pass { target: Target::Output, clear_color: clear, clear_depth: depth, draws };
    Case::new(scene, vec![pass])
}

#[test]
fn winding_decides_facing_and_culling() {
    let cases = [
        (FrontFace::Ccw, None, RED),
        (FrontFace::Ccw, Some(Face::Back), RED),
        (FrontFace::Ccw, Some(Face::Front), WHITE),
        (FrontFace::Cw, Some(Face::Front), BLUE),
        (FrontFace::Cw, None, BLUE),
        (FrontFace::Cw, Some(Face::Back), WHITE),
    ];
    let strokes = (0..).zip(cases).map(|(column, (front_face, cull, _))| {
        (column, RED, 0.5, Pipeline { front_face, cull, ..plain() })
    });
    columns(Format::Rgba8Unorm, strokes.collect(), [1.0; 4], None)
        .expect(|x, _| cases[x as usize].2);
}

#[test]
fn depth_is_compared_written_and_clipped_at_zero() {
    use Compare::*;
    let tested =
        |compare, write| Pipeline { depth: Some(DepthState { compare, write }), ..plain() };
    // In this order, the bits of a mode's position say whether it passes less, equal and greater.
    let modes = [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always];
    let mut strokes = vec![
        (24, RED, 0.125, tested(Less, true)),
        (24, GREEN, 0.25, tested(Less, true)),
        (25, RED, 0.125, tested(Less, false)),
        (25, GREEN, 0.25, tested(Less, true)),
        (26, RED, -0.25, tested(Always, true)),
    ];
    let mut expected = Vec::new();
    for (bits, compare) in modes.into_iter().enumerate() {
        for (bit, depth) in [0.25, 0.5, 0.75].into_iter().enumerate() {
            strokes.push((expected.len() as u32, RED, depth, tested(compare, false)));
            expected.push(if (bits >> bit) & 1 == 1 { RED } else { WHITE });
        }
    }
    expected.extend([RED, GREEN, WHITE]);
    columns(Format::Rgba8Unorm, strokes, [1.0; 4], Some(0.5)).expect(|x, _| expected[x as usize]);
}

#[test]
fn each_blend_factor_and_operation_gives_its_formula() {
    use {BlendFactor::*, BlendOperation::*};
    type Formula = fn(f32, f32) -> f32;
    // The fragment's alpha is 0.2 and the pixel's is 0.6.
    let cases: [(_, _, _, Formula); 9] = [
        (SrcAlpha, OneMinusSrcAlpha, Add, |s, d| s * 0.2 + d * 0.8),
        (DstAlpha, OneMinusDstAlpha, Add, |s, d| s * 0.6 + d * 0.4),
        (Src, OneMinusSrc, Add, |s, d| s * s + d * (1.0 - s)),
        (OneMinusDst, Dst, Add, |s, d| s * (1.0 - d) + d * d),
        (Zero, One, Add, |_, d| d),
        (One, One, Subtract, |s, d| s - d),
        (One, One, ReverseSubtract, |s, d| d - s),
        (One, One, Min, f32::min),
        (One, One, Max, f32::max),
    ];
    let (source, pixel) = ([204, 102, 153, 51], [0.2, 0.8, 0.4, 0.6]);
    // Alpha takes the next case, so that the two halves of the state cannot stand in for each other.
    let case = |column: u32, alpha: bool| cases[(column as usize + usize::from(alpha)) % 9];
    let strokes = (0..9).map(|column| {
        let [color, alpha] = [case(column, false), case(column, true)]
            .map(|(src, dst, operation, _)| BlendComponent { src, dst, operation });
        (column, source, 0.5, Pipeline { blend: Some(Blend { color, alpha }), ..plain() })
    });
    columns(Format::Rgba8Unorm, strokes.collect(), pixel, None).expect(|x, _| {
        let blended = |c: usize| case(x, c == 3).3(f32::from(source[c]) / 255.0, pixel[c]);
        [0, 1, 2, 3].map(|channel| (blended(channel) * 255.0).round() as u8)
    });
}

/// In sRGB, 0.2 is level 124, 0.36 is 162 and 0.6 is 203.
#[test]
fn an_srgb_target_encodes_clears_and_blends_in_linear_light() {
    let over = Pipeline { blend: Some(Blend::ALPHA), ..plain() };
    let strokes = vec![(1, [153; 4], 0.5, plain()), (2, [255, 255, 255, 51], 0.5, over)];
    let expected = [[124, 124, 124, 51], [203, 203, 203, 153], [162, 162, 162, 92]];
    columns(Format::Rgba8UnormSrgb, strokes, [0.2; 4], None).expect(|x, _| expected[x as usize]);
}
