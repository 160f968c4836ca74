//! Whatever the shader, an image with a patch, a line or an object painted wrong never passes.

use fastrand::Rng;
use proofmark_judge::Outcome;
use proofmark_scene::*;
use proofmark_workloads::Catalog;

use crate::harness::{SIZE, Shot, build};

/// Bodies on which the bounds say little or nothing, and a device may not match the nominal image.
const HOSTILE: [&str; 7] = [
    "return vec4f(vec3f(fract(sin(dot(p.xy, vec2f(12.9898, 78.233))) * 43758.5453)), 1.0);",
    "return vec4f(vec3f(step(0.5, fract(sin(dot(p.xy, vec2f(3.1, 17.3))) * 9375.1))), 1.0);",
    "let cell = floor(p.xy / 40.0); let n = fract(sin(cell.x + 57.0 * cell.y) * 4375.85);
     return vec4f(n, 0.5 * n, p.y / size.y, 1.0);",
    "var x = p.x / size.x; for (var i = 0; i < 60; i++) { x = (3.6 + 0.4 * p.y / size.y) * x * (1.0 - x); }
     return vec4f(x, x * x, 0.5, 1.0);",
    "return vec4f(pow(p.x / size.x - 0.7, 2.0), sqrt(0.3 - p.y / size.y), 0.5, 1.0);",
    "var a = array(0.2, 0.5, 0.9); return vec4f(a[u32(p.x) / 20u], 0.3, 0.6, 1.0);",
    "return vec4f(vec3f(f32(bitcast<u32>(p.x * 0.37 + p.y * 0.11) & 255u) / 255.0), 1.0);",
];

/// Large enough that a patch is well under the share of pixels that may be unchecked.
const LARGE: Size = Size::new(400, 300);

/// `image` with `pixels` painted in one of several ways, unless that leaves many as they were.
fn painted(image: &Image, pixels: &[usize], rng: &mut Rng) -> Option<Image> {
    let (mut wrong, manner, flat) =
        (image.clone(), rng.u8(..5), [rng.u8(..), rng.u8(..), rng.u8(..)]);
    let (lean, first) = (rng.u8(3..12), image.pixels[pixels[0]]);
    for &pixel in pixels {
        let [r, g, b, a] = image.pixels[pixel];
        let [r, g, b] = match manner {
            0 => flat,
            1 => [first[0], first[1], first[2]],
            2 => [rng.u8(..); 3],
            3 => [r, g, b].map(|level| !level),
            _ => [r, g, b].map(|level| level.saturating_add(lean)),
        };
        wrong.pixels[pixel] = [r, g, b, a];
    }
    let changes =
        |&&at: &&usize| (0..3).any(|c| wrong.pixels[at][c].abs_diff(image.pixels[at][c]) >= 3);
    let least = if manner == 4 { pixels.len() } else { pixels.len() * 2 / 5 };
    (pixels.iter().filter(changes).count() >= least).then_some(wrong)
}

fn rectangle(size: Size, [width, height]: [u32; 2], rng: &mut Rng) -> Vec<usize> {
    let (left, top) = (rng.u32(..=size.width - width), rng.u32(..=size.height - height));
    let rows = (top..top + height).map(|y| (y * size.width + left) as usize);
    rows.flat_map(|first| first..first + width as usize).collect()
}

/// Paints `count` sets of pixels in an image that passes, one after another.
fn assert_never_passes(
    name: &str,
    shot: &Shot,
    backend: &str,
    count: usize,
    mut choose: impl FnMut(&mut Rng) -> Vec<usize>,
) {
    let ((precision, mut images), mut judge) = (shot.draw_on(backend), shot.judge());
    assert_eq!(judge.judge(precision, &images).unwrap().outcome, Outcome::Pass, "{name}");
    let (right, rng, mut tried) = (images.last().unwrap().clone(), &mut Rng::with_seed(7), 0);
    for attempt in 0..50 * count {
        let pixels = choose(rng);
        let Some(wrong) = (!pixels.is_empty()).then(|| painted(&right, &pixels, rng)).flatten()
        else {
            continue;
        };
        *images.last_mut().unwrap() = wrong;
        let outcome = judge.judge(precision, &images).unwrap().outcome;
        assert_ne!(outcome, Outcome::Pass, "{name}, attempt {attempt}, from pixel {}", pixels[0]);
        tried += 1;
        if tried == count {
            return;
        }
    }
    panic!("{name}: only {tried} images could be painted");
}

#[test]
fn a_patch_in_a_built_in_scene() {
    for name in Catalog::builtin().default_selectors() {
        let shot = Shot::of(&*build(&name));
        assert_never_passes(&name, &shot, "gl", 25, |rng| rectangle(SIZE, [16, 16], rng));
    }
}

#[test]
fn a_patch_in_a_hash_in_chaos_or_in_an_undefined_result() {
    for body in HOSTILE {
        let shot = Shot::of_shader(body, LARGE);
        assert_never_passes(body, &shot, "cpu", 25, |rng| rectangle(LARGE, [16, 16], rng));
    }
}

#[test]
fn a_line_where_any_colour_is_allowed() {
    let shot = Shot::of_shader(HOSTILE[5], LARGE);
    let (precision, right) = shot.draw_on("cpu");
    for step in [1, LARGE.width, LARGE.width + 1] {
        let mut wrong = right.clone();
        (0..24)
            .for_each(|along| wrong[0].pixels[(100 + along * step) as usize] = [255, 0, 255, 255]);
        assert_eq!(shot.judge().judge(precision, &wrong).unwrap().outcome, Outcome::Inconclusive);
    }
}

/// The pixels that one of the last pass's objects changes, as the `cpu` image shows them.
fn object(shot: &Shot, whole: &Image, rng: &mut Rng) -> Vec<usize> {
    let mut frame = (*shot.frame).clone();
    let draws = &mut frame.passes.last_mut().unwrap().draws;
    let object = draws[rng.usize(..draws.len())].object;
    draws.retain(|draw| draw.object != object);
    let without = Shot::new((*shot.resources).clone(), frame).draw_on("cpu").1.pop().unwrap();
    (0..whole.pixels.len()).filter(|&at| whole.pixels[at] != without.pixels[at]).collect()
}

#[test]
fn an_object_of_a_built_in_scene() {
    for name in Catalog::builtin().default_selectors() {
        let shot = Shot::of(&*build(&name));
        let whole = shot.draw_on("cpu").1.pop().unwrap();
        assert_never_passes(&name, &shot, "gl", 6, |rng| object(&shot, &whole, rng));
    }
}

#[test]
fn a_hashed_object_however_small() {
    let shader = |color: &str| {
        format!(
            "struct U {{ scale: f32 }} @group(0) @binding(0) var<uniform> u: U;
            @vertex fn v(@location(0) at: vec3f) -> @builtin(position) vec4f {{
                return vec4f(at.xy * u.scale, 0.5, 1.0);
            }}
            @fragment fn f(@builtin(position) p: vec4f) -> @location(0) vec4f {{ {color} }}"
        )
    };
    // The smallest is four pixels by two, which is too few to be a patch.
    for scale in [0.3, 0.03, 0.009] {
        let draw = |name, scale| {
            format!(
                "[[passes.draws]]\nshader = '{name}'\nmesh = 'quad'\nuniforms = {{ scale = {scale} }}\n"
            )
        };
        let scene = format!("[[passes]]\n{}{}", draw("wall.wgsl", 1.0), draw("hashed.wgsl", scale));
        let (wall, hashed) = (shader("return vec4f(0.2, 0.6, 0.4, 1.0);"), shader(HOSTILE[0]));
        let files = [("s.toml", &*scene), ("wall.wgsl", &wall), ("hashed.wgsl", &hashed)];
        let shot = Shot::of_files(&files, LARGE);
        let (precision, right) = shot.draw_on("cpu");
        let wall = right[0].pixels[0];
        for paint in [[255, 0, 255, 255], wall] {
            let mut wrong = right.clone();
            wrong[0]
                .pixels
                .iter_mut()
                .filter(|pixel| **pixel != wall)
                .for_each(|pixel| *pixel = paint);
            let judgement = shot.judge().judge(precision, &wrong).unwrap();
            assert_ne!(judgement.outcome, Outcome::Pass, "{scale}, {paint:?}");
        }
    }
}
