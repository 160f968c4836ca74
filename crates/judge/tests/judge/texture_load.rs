//! `textureLoad` outside its texture. Mesa's own guard gives zeros, so a texel shows Proofmark's.

use proofmark_judge::Outcome;
use proofmark_scene::*;

use crate::harness::{Shot, on};

const TEXTURE: Size = Size::new(8, 3);
const LAYERS: u32 = 2;
const VALUES: [i32; 8] = [0, 1, 2, 3, 8, i32::MAX, -1, i32::MIN];

fn texel([x, y, layer, level]: [u32; 4]) -> [u8; 4] {
    [x, y, layer, level].map(|value| 20 + 30 * value as u8)
}

/// Each pixel's place, as four digits that pick its arguments from [`VALUES`].
fn shot(levels: u32, level: &str) -> Shot {
    let wgsl = format!(
        "@group(0) @binding(0) var map: texture_2d_array<f32>;
        @vertex fn vs_main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{
            return vec4f(vec2f(vec2u(i & 1u, i >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
        }}
        fn value(digit: u32) -> i32 {{ var all = array<i32, 8>({}); return all[digit % 8u]; }}
        fn load(t: texture_2d_array<f32>, p: vec2u) -> vec4f {{
            return textureLoad(t, vec2(value(p.x), value(p.y)), u32(value(p.x / 8u)), {level});
        }}
        @fragment fn fs_main(@builtin(position) p: vec4f) -> @location(0) vec4f {{
            return load(map, vec2u(p.xy));
        }}",
        VALUES.map(|value| value.to_string()).join(", ")
    );
    let image =
        |layer, level| Image::from_fn(TEXTURE.mip(level), |x, y| texel([x, y, layer, level]));
    let chain = |layer| (0..levels).map(|level| image(layer, level)).collect();
    let mut resources = Resources::new(Output::new(Size::new(64, 64)));
    let texture = resources.add_texture(Texture {
        label: "map".into(),
        size: TEXTURE,
        dimension: Dimension::D2Array,
        format: Format::Rgba8Unorm,
        contents: TextureContents::Fixed((0..LAYERS).map(chain).collect()),
    });
    let entries = vec![BindingType::Texture(Dimension::D2Array)];
    let layout = resources.add_layout(BindGroupLayout { entries });
    let entries = vec![Binding::Texture(texture)];
    let group = resources.add_bind_group(BindGroup { layout, entries });
    let shader = resources.add_shader(ShaderSource { name: "load.wgsl".into(), wgsl });
    let pipeline = Pipeline { layouts: vec![layout], ..Pipeline::new("load", shader) };
    let draw =
        Draw::new(resources.add_object("load".into()), resources.add_pipeline(pipeline), 0..3);
    let draws = vec![draw.group(0, group)];
    let pass = Pass { target: Target::Output, clear_color: [0.0; 4], clear_depth: None, draws };
    Shot::of(&Still { resources, frame: Frame { uploads: Vec::new(), passes: vec![pass] } })
}

fn assert_clamped(backend: &str, levels: u32, constant_level: Option<u32>) {
    let level = constant_level.map_or("value(p.y / 8u)".into(), |level| level.to_string());
    let shot = shot(levels, &level);
    let (precision, images) = shot.draw_on(backend);
    let below = |digit: u32, count: u32| VALUES[digit as usize % 8].cast_unsigned().min(count - 1);
    for (x, y) in (0..64).flat_map(|y| (0..64).map(move |x| (x, y))) {
        let level = constant_level.unwrap_or(below(y / 8, levels));
        let Size { width, height } = TEXTURE.mip(level);
        let expected = texel([below(x, width), below(y, height), below(x / 8, LAYERS), level]);
        assert_eq!(images[0].at(x, y), expected, "{backend}, {levels} levels, pixel ({x}, {y})");
    }
    let judged = shot.judge().judge(precision, &images).unwrap();
    assert_ne!(judged.outcome, Outcome::Fail, "{backend}: {}", judged.findings.summary());
}

#[test]
fn the_raw_backends_clamp_the_coordinates_the_layer_and_the_level() {
    for backend in ["vulkan", "gl", "gles"] {
        assert_clamped(backend, TEXTURE.mip_levels(), None);
        assert_clamped(backend, 1, Some(0));
        assert_clamped(backend, 2, Some(1));
    }
}

#[test]
fn a_level_past_a_short_chain_is_clamped_or_refused() {
    for backend in ["vulkan", "gl"] {
        assert_clamped(backend, 2, None);
    }
    for (levels, level) in [(3, "value(p.y / 8u)"), (2, "2")] {
        let drawn = on("gles", |backend| shot(levels, level).draw(backend));
        assert!(
            matches!(&drawn, Err(BackendError::Unsupported(why)) if why.contains("levels of `map`")),
            "{drawn:?}"
        );
    }
}
