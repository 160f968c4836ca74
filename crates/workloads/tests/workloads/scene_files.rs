//! TOML files as scenes.

use proofmark_scene::Size;
use proofmark_workloads::{Catalog, Setup};

use crate::folder::{Folder, assert_says, encodings};
use crate::harness::Shot;

const SCENE: &str = r#"version = 1
[cameras.main]
height = 4
[uniforms]
tint = [1, 0.2, 0.4]
[[passes]]
clear = [0, 0, 1]
[[passes.draws]]
shader = 'shaders\s.wgsl'
mesh = "quad"
translate = [1, 0.5, 0]
scale = [1, 0.25, 1]
spin = [0, 0, 90]
"#;
const SHADER: &str = "struct Placement { model: mat4x4f, view_projection: mat4x4f }
@group(0) @binding(0) var<uniform> placement: Placement;
@group(2) @binding(3) var<uniform> tint: vec3f;
@vertex fn place(@location(0) at: vec3f) -> @builtin(position) vec4f {
    return placement.view_projection * placement.model * vec4f(at, 1);
}
@fragment fn paint() -> @location(0) vec4f { return vec4f(tint, 1); }";
const COVER: &str =
    "@vertex fn cover(@location(0) at: vec3f) -> @builtin(position) vec4f { return vec4f(at, 1); }";

fn folder(scene: &str, shader: &str) -> Folder {
    Folder::with(&[("scene.toml", scene), ("shaders/s.wgsl", shader)])
}

#[test]
fn a_mesh_lands_where_its_draw_and_the_camera_put_it() {
    let folder = folder(SCENE, SHADER);
    // A unit is 16 pixels. After a second the bar has turned upright.
    for (frame, columns, rows) in [(0, 48..80, 20..28), (60, 60..68, 8..40)] {
        let image = folder.draw("scene.toml", frame);
        let expected = proofmark_scene::Image::from_fn(image.size, |x, y| {
            if columns.contains(&x) && rows.contains(&y) {
                [255, 51, 102, 255]
            } else {
                [0, 0, 255, 255]
            }
        });
        assert!(image == expected, "frame {frame}");
    }
    let clean = folder.draw("scene.toml", 0);
    for bytes in encodings(SCENE) {
        folder.write("scene.toml", bytes);
        assert!(folder.draw("scene.toml", 0) == clean);
    }
}

#[test]
fn the_selector_sets_and_sweeps_uniforms() {
    let shader = format!("@group(1) @binding(0) var<uniform> gain: f32;\n{SHADER}");
    let scene = format!("{SCENE}uniforms = {{ gain = 1 }}");
    let folder = folder(&scene, &shader.replace("vec4f(tint, 1)", "vec4f(gain * tint, 1)"));
    let colour = |selector: &str| folder.draw(selector, 0).pixels[24 * 96 + 64];
    assert_eq!(colour("scene.toml"), [255, 51, 102, 255]);

    let catalog = Catalog::builtin();
    let sweep = catalog.expand("scene.toml:gain=1,0.2:tint=[0,1,0], [1,0,true]").unwrap();
    let colours: Vec<_> = sweep.iter().map(|selector| colour(selector)).collect();
    assert_eq!(colours, [[0, 255, 0, 255], [255, 0, 255, 255], [0, 51, 0, 255], [51, 0, 51, 255]]);
    assert_eq!(catalog.tuning(&sweep[2]).unwrap().to_string(), sweep[2]);

    for (settings, complaint) in [
        ("tnit=1", "did you mean `tint`"),
        ("tint=1", "in the selector, `tint` holds 3 numbers"),
        ("gain=nan", "takes an f32"),
        ("gain=bright", "`gain` must be a number"),
        ("tint=[1,0", "`tint` must be a number"),
        ("gain=1:tint=[1,1,1]:gain=2", "`gain` is set twice"),
    ] {
        assert_says(&folder.error(&format!("scene.toml:{settings}")), complaint);
    }
}

#[test]
fn uniforms_of_every_shape_are_laid_out_as_the_shader_expects() {
    let shader = format!(
        "{COVER} struct Given {{ count: i32, turn: mat3x3f, list: array<vec3f, 2>, on: u32 }}
        @group(0) @binding(0) var<uniform> given: Given;
        @fragment fn paint() -> @location(0) vec4f {{
            return vec4f(f32(-given.count), given.turn[2].y, given.list[1].x, f32(given.on)) / 255;
        }}"
    );
    let scene = "[[passes]]\n[[passes.draws]]\nshader = 'shaders/s.wgsl'\nmesh = 'quad'\n[passes.draws.uniforms]\n\
        count = -7\nturn = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]\nlist = [10, 20, 30, 40, 50, 60]\non = true";
    assert_eq!(folder(scene, &shader).draw("scene.toml", 0).at(5, 5), [7, 8, 40, 1]);
    let error = folder(&scene.replace("-7", "0.5"), &shader).error("scene.toml");
    assert_says(&error, "scene.toml:6: `count` takes an i32, which 0.5 is not");
}

#[test]
fn a_cube_map_is_read_from_six_files() {
    let shader = format!(
        "{COVER} @group(0) @binding(0) var sky: texture_cube<f32>; @group(0) @binding(1) var s: sampler;
        @fragment fn paint() -> @location(0) vec4f {{ return textureSample(sky, s, vec3f(0, -1, 0)); }}"
    );
    let scene = "samplers.s = {}\n[textures.sky]\ndimension = 'cube'\n\
        files = ['0.png', '1.png', '2.png', '3.png', '4.png', '5.png']\n\
        [[passes]]\n[[passes.draws]]\nshader = 'shaders/s.wgsl'\nmesh = 'quad'";
    let folder = folder(scene, &shader);
    (0..6).for_each(|face| folder.paint(&format!("{face}.png"), [2, 2], |_, _| [10 * face; 3]));
    assert_eq!(folder.draw("scene.toml", 0).at(5, 5), [30, 30, 30, 255]);
}

#[test]
fn a_mistake_is_given_with_its_line() {
    let edits = [
        ("translate", "translat", ":11: unknown field `translat`"),
        ("height", "hieght", ":3: unknown field `hieght`"),
        ("version = 1", "version = 2\nfuture = 1", ":1: it is of version 2"),
        ("\"quad\"", "\"qaud\"", ":10: unknown mesh \"qaud\"; did you mean `quad`?"),
        ("s.wgsl", "lost.wgsl", ":9: cannot read"),
        ("tint =", "tnit =", ":8: the shader's `tint` needs a value"),
        ("[1, 0.2, 0.4]", "[1, 0.2]", ":5: `tint` holds 3 numbers, but its value has 2"),
        ("[1, 0.2, 0.4]", "[1, nan, 0]", ":5: `tint` takes an f32"),
        ("[1, 0.2, 0.4]", "'eyes'", ":5: unknown automatic value \"eyes\"; did you mean `eye`?"),
        (
            "spin = [0, 0, 90]",
            "uniforms.tnit = 1",
            ":13: unknown uniform \"tnit\"; did you mean `tint`?",
        ),
        ("spin = [0, 0, 90]", "depth-write = false", ":8: the draw sets depth"),
        (
            "spin = [0, 0, 90]",
            "instance-data = [[1], [1, 2]]",
            ":13: `instance-data` needs rows of one length",
        ),
        ("[0, 0, 1]", "[0, 0, 255]", ":7: a colour is 3 or 4 numbers from 0 to 1"),
        ("clear =", "target = 'a'\nclear =", ":6: the last pass draws the output"),
        (
            "height = 4",
            "eye = [0, 9, 0]",
            ":2: the camera's `eye` is at its `target`, or it looks along `up`",
        ),
        (
            "[uniforms]",
            "[meshes.m]\npositions = [[0, 0, 0]]\nindices = [0, 0, 1]\n[uniforms]",
            ":4: index 1 is past",
        ),
        (
            "[uniforms]",
            "[textures.t]\nsize = [9000, 1]\n[uniforms]",
            ":4: a drawn texture has one level, of 1 to 8192",
        ),
        (
            "[uniforms]",
            "[textures.t]\nsize = [8192, 8192]\ndimension = 'cube'\n[uniforms]",
            ":4: the scene's textures are past",
        ),
        ("[uniforms]", "[uniforms", ":4: "),
    ];
    for (from, to, expected) in edits {
        assert_says(&folder(&SCENE.replacen(from, to, 1), SHADER).error("scene.toml"), expected);
    }
    assert_says(&folder("", SHADER).error("scene.toml"), "scene.toml: it has no [[passes]]");
    assert_says(
        &folder(&"[[passes]]\n".repeat(65), SHADER).error("scene.toml"),
        "past the limit of 64 passes",
    );
}

#[test]
fn the_shadow_map_example_has_its_shadow_in_the_right_place() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shadow-map/scene.toml");
    let (size, sun) = (Size::new(640, 360), glam::vec3(-4.0, 7.0, 2.5));
    let image = Shot::new(path, Setup::new(size), 0).image();
    let camera = glam::Mat4::perspective_rh(32f32.to_radians(), 16.0 / 9.0, 0.5, 100.0)
        * glam::Mat4::look_at_rh(
            glam::vec3(4.5, 3.6, 6.5),
            glam::vec3(0.0, 0.4, 0.0),
            glam::Vec3::Y,
        );
    let red_at = |point| {
        let clip = camera.project_point3(point);
        f32::from(image.at((320.0 + 320.0 * clip.x) as u32, (180.0 - 180.0 * clip.y) as u32)[0])
            / 255.0
    };
    // Where the ray through the middle of the sphere meets the floor, and a place in the open.
    let shadow = glam::vec3(1.1, 0.8, -0.2) - sun * (0.8 / sun.y) + glam::Vec3::X * 0.5;
    assert!((red_at(shadow) - 0.85 * 0.32).abs() < 0.005);
    assert!(
        (red_at(glam::vec3(1.5, 0.0, 2.0)) - 0.85 * (0.32 + 0.7 * sun.normalize().y)).abs() < 0.005
    );
}

#[test]
fn textures_and_shaders_are_counted_before_any_is_decoded() {
    let folder = folder(SCENE, SHADER);
    // The header of a TGA file of 8192x8192, whose pixels are missing.
    folder.write("vast.tga", [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 32, 0, 32, 24, 0]);
    for (count, expected) in [(5, "268435456 texels"), (257, "256 layers")] {
        let files = vec!["vast.tga"; count];
        let texture = format!("[textures.t]\ndimension = '2d-array'\nfiles = {files:?}");
        folder.write("scene.toml", format!("{SCENE}{texture}"));
        assert_says(&folder.error("scene.toml"), expected);
    }
    folder.write("long.wgsl", "?".repeat(1 << 20));
    let draw =
        |n| format!("[[passes.draws]]\nmesh = 'quad'\nshader = '{}long.wgsl'\n", "./".repeat(n));
    folder.write("scene.toml", SCENE.to_owned() + &(0..16).map(draw).collect::<String>());
    assert_says(&folder.error("scene.toml"), "the shaders are past the limit");
}
