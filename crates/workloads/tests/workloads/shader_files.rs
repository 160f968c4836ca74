//! WGSL files as scenes.

use proofmark_raster::Reference;
use proofmark_scene::ValidResources;

use proofmark_scene::DevicePrecision;
use proofmark_shader::{GlslOptions, Language, Stage};
use proofmark_workloads::{Catalog, Setup};

use crate::folder::{Folder, SIZE, assert_says, encodings};
use crate::harness::Shot;

const GRADIENT: &str = "struct Inputs { time: f32, frame: u32, resolution: vec2f }
@group(0) @binding(0) var<uniform> inputs: Inputs;
@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(at.xy / inputs.resolution, inputs.time / 10.0, f32(inputs.frame) / 255.0);
} // é";
const WHITE: &str = "-> @location(0) vec4f { return vec4f(1); }";

#[test]
fn a_fragment_shader_covers_the_target_and_gets_its_uniforms_by_name() {
    let folder = Folder::with(&[("s.wgsl", GRADIENT)]);
    let image = folder.draw("s.wgsl", 120);
    assert_eq!([image.at(0, 0), image.at(95, 63)], [[1, 2, 51, 120], [254, 253, 51, 120]]);
    for bytes in encodings(GRADIENT) {
        folder.write("s.wgsl", bytes);
        assert!(folder.draw("s.wgsl", 120) == image);
    }
}

#[test]
fn a_shader_may_have_its_own_vertex_stage_and_several_entry_points() {
    let wgsl = format!(
        "@vertex fn half(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{
            return vec4f(array(vec2f(-1, 1), vec2f(-1, -1), vec2f(1, 1))[i], 0, 1);
        }}
        @fragment fn one() {WHITE}
        @fragment fn two() {WHITE}"
    );
    let folder = Folder::with(&[("s.wgsl", &wgsl)]);
    assert_says(&folder.error("s.wgsl"), "name one of the fragment entry points: one, two");
    let image = folder.draw("s.wgsl:entry=two", 0);
    assert_eq!([image.at(10, 10)[0], image.at(85, 55)[0]], [255, 0]);
}

#[test]
fn what_a_lone_shader_cannot_have_is_named() {
    let texture = "@group(0) @binding(1) var map: texture_2d<f32>;
        @fragment fn main() -> @location(0) vec4f { return textureLoad(map, vec2i(), 0); }";
    for (wgsl, expected) in [
        (GRADIENT.replace("time", "mouse"), "`mouse` has no value"),
        (
            GRADIENT.replace("vec2f }", "vec3f }").replace("resolution,", "resolution.xy,"),
            "`resolution` holds 3 numbers",
        ),
        (GRADIENT.replace("return", "retrun"), "s.wgsl:4:"),
        (texture.into(), "`map` has no value"),
        (String::new(), "no @fragment entry point"),
        ("f\0n\0".into(), "UTF-16 without a byte-order mark"),
    ] {
        assert_says(&Folder::with(&[("s.wgsl", &wgsl)]).error("s.wgsl"), expected);
    }
}

#[test]
fn the_reference_refuses_arrays_that_are_copied_without_end() {
    let doubled: String = (0..26).map(|n| format!("let a{} = array(a{n}, a{n});", n + 1)).collect();
    let copied: String = (0..20_000).map(|n| format!("let b{n} = list;")).collect();
    for body in
        [format!("let a0 = p.x; {doubled}"), format!("var list: array<f32, 40000>; {copied}")]
    {
        let head = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f";
        let folder = Folder::with(&[("s.wgsl", &format!("{head} {{ {body} return p; }}"))]);
        let resources = ValidResources::new(folder.build("s.wgsl").unwrap().resources()).unwrap();
        assert_says(&Reference::new(&resources).err().unwrap().to_string(), "operations");
    }
}

#[test]
fn either_formula_for_mix_is_allowed() {
    let shader = |mixed: &str| {
        format!(
            "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{
                let a = bitcast<f32>(0xbf000000u + u32(p.x) * 40503u);
                let b = bitcast<f32>(bitcast<u32>(a) + u32(p.z));
                let t = bitcast<f32>(0x3e800000u + u32(p.y) * 104729u);
                return vec4f(step(a, {mixed}), step({mixed}, a), 0, 1);
            }}"
        )
    };
    let folder = Folder::with(&[
        ("mix.wgsl", &shader("mix(a, b, t)")),
        ("sum.wgsl", &shader("a * (1 - t) + b * t")),
    ]);
    let (shot, by_sum) =
        (Shot::new(&folder.selector("mix.wgsl"), Setup::new(SIZE), 0), folder.draw("sum.wgsl", 0));
    assert!(by_sum != shot.image(), "the formulas should round differently");
    let envelope =
        shot.reference().envelope(&shot.frame, &[], DevicePrecision::default().into()).unwrap();
    assert_eq!(envelope.failed_pixels(&by_sum), []);
    assert!(envelope.widest_boxes().all(|widest| widest.width() == 0));
}

/// These programs are full of constants that naga folds rightly, and of constructs to repair.
#[test]
fn random_shaders_have_no_wrong_constant_and_survive_every_repair() {
    let glsl =
        GlslOptions { version: 450, es: false, remap_clip_space: false, draw_parameters: false };
    let (catalog, mut repairs) = (Catalog::builtin(), 0);
    for seed in 0..100 {
        let scene = catalog.build("random-shader", &Setup { seed, ..Setup::new(SIZE) }).unwrap();
        let resources = ValidResources::new(scene.resources()).unwrap();
        let pipeline = &resources.pipelines[0];
        let shader = resources.shader(pipeline.shader);
        assert!(shader.for_wgpu().is_ok(), "seed {seed}");
        assert_eq!(shader.possible_repairs(Language::Wgsl), [], "seed {seed}");
        for language in [Language::SpirV, Language::Glsl(glsl)] {
            shader.file(language, Stage::Fragment, &pipeline.fragment_entry).unwrap();
            repairs += shader.possible_repairs(language).len();
        }
    }
    assert!(repairs > 100, "{repairs}");
}
