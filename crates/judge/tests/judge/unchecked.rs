//! What is said of pixels that the bounds cannot judge.

use proofmark_judge::{Gap, Outcome};
use proofmark_scene::*;

use crate::harness::Shot;

const SIZE: Size = Size::new(64, 64);
const NEGATIVE_BASE: &str = "return vec4f(pow((p.x - 16.0) / 48.0, 2.0), 0.4, 0.2, 1.0);";

#[test]
fn an_image_that_only_an_undefined_result_allows_is_inconclusive_and_masked() {
    let square = |x: f32| if x < 16.0 { 1.0 } else { ((x - 16.0) / 48.0).powi(2) };
    let judgement = Shot::of_shader(NEGATIVE_BASE, SIZE).judge_fn(|x, _| [square(x), 0.4, 0.2]);
    let findings = judgement.findings;
    assert_eq!(judgement.outcome, Outcome::Inconclusive);
    assert_eq!(
        (findings.unchecked_share, &findings.gap),
        (0.25, &Some(Gap::Share { bounds: [0, 0, 15, 63] }))
    );
    let summary = findings.summary();
    assert!(summary.starts_with("25% of the pixels are unchecked"), "{summary}");
    assert!(
        summary.contains("`pow` of a negative base at ") && summary.contains("s.wgsl:3: each GPU"),
        "{summary}"
    );
    let mask = judgement.mask.unwrap();
    assert!((0..64).all(|x| (mask.at(x, 9) == [255, 170, 0, 255]) == (x < 16)));
}

#[test]
fn each_undefined_operation_is_named_even_where_the_image_matches() {
    for (expression, cause) in [
        ("pow(x, 3.0)", "`pow` of a negative base"),
        ("sqrt(x)", "`sqrt` of a negative number"),
        ("inverseSqrt(x)", "`inverseSqrt` of a number that is not positive"),
        ("log(x)", "a logarithm of a number that is not positive"),
        ("acos(min(x, 0.0) * 9.0)", "`asin`, `acos` or the like outside its domain"),
        ("1.0 / max(x, 0.0)", "a division by zero"),
        ("normalize(vec2f(max(x, 0.0))).x", "`normalize` of a zero vector"),
        ("smoothstep(0.0, max(x, 0.0), p.y)", "`smoothstep` with equal edges"),
        ("atan2(max(x, 0.0), max(x, 0.0))", "`atan2` of two zeros"),
        ("exp(-x * 200.0)", "an exponential that overflows"),
        ("tanh(min(x, 0.0) * 200.0)", "an exponential that overflows"),
        ("quantizeToF16(min(x, 0.0) * 1e6)", "a number too large for a 16-bit float"),
        ("array(0.1, 0.5)[i32(floor(x / 100.0))]", "an index out of bounds"),
    ] {
        // One column of a large image, which a sample alone could miss.
        let body = format!("let x = p.x - 1.0; return vec4f({expression}, 0.4, 0.2, 1.0);");
        let judgement = Shot::of_shader(&body, Size::new(1000, 8)).check("cpu");
        let (named, summary) = (&judgement.findings.undefined, judgement.findings.summary());
        assert_eq!(judgement.outcome, Outcome::Pass, "{expression}");
        assert_eq!(
            (&*named[0].cause, named[0].line, named[0].pixels),
            (cause, Some(3), 8),
            "{expression}"
        );
        assert!(summary.starts_with("warning: ") && summary.contains(cause), "{summary}");
    }
}

#[test]
fn so_is_one_that_follows_a_hash_but_not_one_that_is_selected_away() {
    let hash = "let n = f32(bitcast<u32>(p.x * 0.37) & 1u) + 1.0; let x = n * (p.x - 16.0);";
    let shot =
        |red: &str| Shot::of_shader(&format!("{hash} return vec4f({red}, 0.4, 0.2, 1.0);"), SIZE);
    let shown = shot("pow(x / 96.0, 0.7)");
    let named = &shown.check("cpu").findings.undefined[0];
    assert_eq!((&*named.cause, named.pixels), ("`pow` of a negative base", 16 * 64));
    let mut image = shown.draw_on("cpu").1;
    image[0].pixels.chunks_mut(64).for_each(|row| row[..16].fill([255; 4]));
    let findings = shown.judge().judge(Default::default(), &image).unwrap().findings;
    assert_eq!(findings.unchecked_sources[0].cause, "`pow` of a negative base");
    assert_eq!(
        shot("select(0.5, pow(x / 96.0, 0.7), x > 0.0)").check("cpu").findings.undefined,
        []
    );
}

#[test]
fn one_whose_result_goes_unused_is_not() {
    for body in [
        "return vec4f(select(0.5, sqrt(p.x - 32.0), p.x > 32.0), 0.4, 0.2, 1.0);",
        "if p.x > 32.0 { return vec4f(log(p.x - 32.0)); } return vec4f(0.4);",
        "return vec4f(refract(vec3f(0.8, -0.6, 0.0), vec3f(0, 1, 0), p.x / 20.0), 1.0) + 0.2;",
    ] {
        let judgement = Shot::of_shader(body, SIZE).check("cpu");
        assert_eq!(
            (judgement.outcome, judgement.findings.summary()),
            (Outcome::Pass, String::new())
        );
    }
}

#[test]
fn a_hash_is_named_as_one() {
    let body = "return vec4f(fract(sin(p.x + 9.0 * p.y) * 43758.5), 0.4, 0.2, 1.0);";
    let findings = Shot::of_shader(body, SIZE).judge_fn(|_, _| [0.5, 0.4, 0.2]).findings;
    let source = &findings.unchecked_sources[0];
    assert_eq!(
        (&*source.cause, source.line),
        ("a hash that magnifies the error of `sin`", Some(3))
    );
}

#[test]
fn a_few_scattered_pixels_pass_and_are_counted() {
    let shot = Shot::of_shader(NEGATIVE_BASE, SIZE);
    let (precision, mut images) = shot.draw_on("cpu");
    let mut outcome_with = |count: usize| {
        (0..count).for_each(|row| images[0].pixels[128 * row + 3][0] = 200);
        let judgement = shot.judge().judge(precision, &images).unwrap();
        assert_eq!(judgement.findings.unchecked_pixels, count as u64);
        judgement.outcome
    };
    // Half a per cent is 20.48 pixels.
    assert_eq!([outcome_with(20), outcome_with(21)], [Outcome::Pass, Outcome::Inconclusive]);
}

const QUAD: &str =
    "@vertex fn v(@location(0) at: vec3f) -> @builtin(position) vec4f { return vec4f(at, 1.0); }";

#[test]
fn the_shares_and_the_warning_cover_every_pass() {
    let fragment = "@fragment fn f(@builtin(position) p: vec4f) -> @location(0) vec4f";
    let first = format!("{QUAD}\n{fragment} {{ {NEGATIVE_BASE} }}");
    let second = format!(
        "@group(0) @binding(0) var t: texture_2d<f32>; {QUAD} {fragment} {{ return textureLoad(t, vec2u(p.xy), 0); }}"
    );
    let scene = "[textures.t]\n[[passes]]\ntarget = 't'\n[[passes.draws]]\nshader = 'first.wgsl'\nmesh = 'quad'
        [[passes]]\n[[passes.draws]]\nshader = 'second.wgsl'\nmesh = 'quad'";
    let shot = Shot::of_files(
        &[("s.toml", scene), ("first.wgsl", &first), ("second.wgsl", &second)],
        SIZE,
    );
    let (precision, mut images) = shot.draw_on("cpu");
    for judgement in [shot.check("cpu"), shot.judge().judge_output(precision, &images[1]).unwrap()]
    {
        assert_eq!(judgement.outcome, Outcome::Pass);
        assert!(judgement.findings.summary().contains("first.wgsl:2"), "{:?}", judgement.findings);
        assert!((0.74..0.88).contains(&judgement.findings.tight_share), "{:?}", judgement.findings);
    }
    // The second pass is a true copy of what the first has made of its undefined quarter.
    for image in &mut images {
        image.pixels.chunks_mut(64).for_each(|row| row[..16].fill([200, 102, 51, 255]));
    }
    let judgement = shot.judge().judge(precision, &images).unwrap();
    assert_eq!((judgement.outcome, judgement.pass), (Outcome::Inconclusive, 0));
    assert_eq!(judgement.findings.unchecked_share, 0.125);
}

#[test]
fn small_depths_are_told_apart_where_the_api_keeps_them() {
    let shader = "struct U { color: vec3f, w: f32 } @group(0) @binding(0) var<uniform> u: U;
        @vertex fn v(@location(0) at: vec3f) -> @builtin(position) vec4f { return vec4f(at.xy * u.w, 0.002, u.w); }
        @fragment fn f() -> @location(0) vec4f { return vec4f(u.color, 1.0); }";
    let draw = |uniforms| {
        format!(
            "[[passes.draws]]\nshader = 's.wgsl'\nmesh = 'quad'\ndepth-compare = 'greater'\nuniforms = {uniforms}\n"
        )
    };
    let (far, near) =
        (draw("{ color = [1, 0, 0], w = 3010 }"), draw("{ color = [0, 1, 0], w = 3000 }"));
    let scene = format!("[[passes]]\nclear-depth = 0\n{far}{near}");
    let shot = Shot::of_files(&[("s.toml", &scene), ("s.wgsl", shader)], SIZE);
    let red = [Image::from_fn(SIZE, |_, _| [255, 0, 0, 255])];
    for backend in ["cpu", "vulkan", "gl"] {
        let (precision, images) = shot.draw_on(backend);
        assert_eq!(images[0].at(5, 5), [0, 255, 0, 255]);
        assert_eq!(shot.judge().judge(precision, &images).unwrap().outcome, Outcome::Pass);
        assert_eq!(shot.judge().judge(precision, &red).unwrap().outcome, Outcome::Fail);
    }
    // By way of -1..1 the two are a tie, which explains an edge but not a region.
    let judgement = shot.judge().judge(DevicePrecision::default(), &red).unwrap();
    assert_eq!(judgement.outcome, Outcome::Inconclusive);
    assert!(judgement.findings.summary().contains("the depth test cannot tell apart"));
}
