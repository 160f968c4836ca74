//! What the specs allow never fails, and the next thing beyond it does.

use proofmark_judge::Outcome;
use proofmark_raster::{Choices, Footprint, Precision, Reference, Replay};
use proofmark_scene::*;
use proofmark_workloads::Catalog;

use crate::harness::{Shot, build};

const SIZE: Size = Size::new(192, 8);

/// `statements` set `red`. Mesa's images and each of `legal` must not fail, and `illegal` must.
#[track_caller]
fn assert_allows(statements: &str, legal: &[&dyn Fn(f32) -> f32], illegal: &dyn Fn(f32) -> f32) {
    let shot = Shot::of_shader(&format!("{statements} return vec4f(red, 0.4, 0.2, 1.0);"), SIZE);
    let simulated = legal.iter().map(|red| shot.judge_fn(|x, _| [red(x), 0.4, 0.2]));
    for (index, judgement) in
        simulated.chain(["gl", "vulkan", "cpu"].map(|name| shot.check(name))).enumerate()
    {
        assert_ne!(judgement.outcome, Outcome::Fail, "{index}: {}", judgement.findings.summary());
    }
    assert_eq!(shot.judge_fn(|x, _| [illegal(x), 0.4, 0.2]).outcome, Outcome::Fail);
}

fn before(last: f32) -> impl Fn(f32) -> f32 {
    move |x| if x < last { 0.8 } else { 0.2 }
}

#[test]
fn a_subnormal_is_kept_or_flushed() {
    let halved = "var v = 1.0; for (var i = 0.5; i < p.x; i += 1.0) { v *= 0.5; }";
    for tiny in
        [halved, "let v = exp2(0.5 - p.x);", "let v = exp2(63.5 - p.x) / 9223372036854775808.0;"]
    {
        let statements = format!("{tiny} let red = select(0.2, 0.8, v > 0.0);");
        assert_allows(&statements, &[&before(127.0), &before(150.0)], &before(100.0));
    }
}

#[test]
fn so_is_a_subnormal_16_bit_float() {
    for half in ["quantizeToF16(v)", "unpack2x16float(pack2x16float(vec2f(v))).x"] {
        let statements = format!("let v = p.x / 2097152.0; let red = {half} * 8192.0;");
        let flushed = |x: f32| if x < 128.0 { 0.0 } else { x / 256.0 };
        assert_allows(&statements, &[&|x| x / 256.0, &flushed], &|_| 0.0);
    }
}

#[test]
fn a_sum_is_regrouped() {
    let statements = "let a = size.x * 64.0; let b = size.y * 1536.0; let red = fract(p.x / 300.0 + (a - b) + 0.1);";
    let big = std::hint::black_box(12288.0f32);
    assert_allows(statements, &[&|x| (x / 300.0 + big) + 0.1 - big], &|x| x / 300.0 + 0.16);
    let exact =
        "let a = size.x * 8192.0; let b = size.y * 196608.0; let red = p.x / 300.0 + (a - b);";
    let shot = Shot::of_shader(&format!("{exact} return vec4f(red, 0.4, 0.2, 1.0);"), SIZE);
    let coarse = shot.judge_fn(|x, _| [(x / 300.0 + 128.0 * big) - 128.0 * big, 0.4, 0.2]);
    assert_eq!(coarse.outcome, Outcome::Inconclusive);
}

#[test]
fn a_factor_is_distributed() {
    let statements = "let red = 0.4 + 0.2 * clamp(floor((p.x - 20.5) * 0.3), -1.0, 0.0);";
    let from = |first: f32| move |x: f32| if x < first { 0.2 } else { 0.4 };
    assert_allows(statements, &[&from(20.0), &from(21.0)], &from(22.0));
}

#[test]
fn whole_numbers_stay_exact_in_any_arrangement() {
    let statements =
        "let n = floor(p.x); let red = select(0.2, 0.8, (n * 34.0 + 1.0) * n - 3410.0 <= 0.0);";
    assert_allows(statements, &[&before(11.0)], &before(10.0));
}

#[test]
fn reversed_limits_clamp_in_any_form() {
    let statements = "let red = clamp(p.x / 192.0, 0.8, size.y / 40.0);";
    assert_allows(statements, &[&|_| 0.2, &|x| (x / 192.0).clamp(0.2, 0.8), &|_| 0.8], &|_| 0.5);
    let in_order = "let red = clamp(p.x / 192.0, size.y / 40.0, 0.8);";
    assert_allows(in_order, &[&|x| (x / 192.0).clamp(0.2, 0.8)], &|_| 0.2);
}

#[test]
fn a_derivative_is_coarse_or_fine_unless_it_is_asked_to_be_fine() {
    for (function, coarse) in [("dpdx", Outcome::Pass), ("dpdxFine", Outcome::Fail)] {
        let body = format!("return vec4f({function}(p.x * p.y) / 8.0, 0.4, 0.2, 1.0);");
        let shot = Shot::of_shader(&body, SIZE);
        assert_eq!(shot.judge_fn(|_, y| [y / 8.0, 0.4, 0.2]).outcome, Outcome::Pass);
        assert_eq!(shot.judge_fn(|_, y| [(y - y % 2.0 + 0.5) / 8.0, 0.4, 0.2]).outcome, coarse);
    }
}

/// A shot whose red is `lookup`, which reads the texture `t` through the sampler `s`.
fn textured(lookup: &str, levels: Vec<Image>, sampler: Sampler) -> Shot {
    let wgsl = format!(
        "@group(0) @binding(0) var s: sampler; @group(0) @binding(1) var t: texture_2d<f32>;
        @vertex fn vs_main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{
            return vec4f(f32(i % 2u) * 4.0 - 1.0, f32(i / 2u) * 4.0 - 1.0, 0.5, 1.0);
        }}
        @fragment fn fs_main(@builtin(position) p: vec4f) -> @location(0) vec4f {{
            return vec4f({lookup}.r, 0.4, 0.2, 1.0);
        }}"
    );
    let mut resources = Resources::new(Output::new(SIZE));
    let texture = resources.add_texture(Texture {
        label: "levels".into(),
        size: levels[0].size,
        dimension: Dimension::D2,
        format: Format::Rgba8Unorm,
        contents: TextureContents::Fixed(vec![levels]),
    });
    let sampler = resources.add_sampler(sampler);
    let entries = vec![BindingType::Sampler, BindingType::Texture(Dimension::D2)];
    let layout = resources.add_layout(BindGroupLayout { entries });
    let entries = vec![Binding::Sampler(sampler), Binding::Texture(texture)];
    let group = resources.add_bind_group(BindGroup { layout, entries });
    let shader = resources.add_shader(ShaderSource { name: "s.wgsl".into(), wgsl });
    let pipeline =
        resources.add_pipeline(Pipeline { layouts: vec![layout], ..Pipeline::new("p", shader) });
    let mut draw = Draw::new(resources.add_object("ramp".into()), pipeline, 0..3);
    draw.bind_groups[0] = Some(group.into());
    let pass = Pass {
        target: Target::Output,
        clear_color: [0.0; 4],
        clear_depth: None,
        draws: vec![draw],
    };
    Shot::new(resources, Frame { uploads: vec![], passes: vec![pass] })
}

#[test]
fn any_number_of_samples_may_lie_between_two_texels() {
    let stripes = Image::from_fn(Size::new(64, 1), |x, _| [[51, 204][x as usize % 2]; 4]);
    let shot = textured(
        "textureSample(t, s, vec2f((p.x - 0.5) / 192.0, 0.5))",
        vec![stripes],
        Sampler { filter: Filter::Nearest, ..Sampler::default() },
    );
    let outcome = |shift: f32| {
        let texel = |x: f32| ((x + shift) / 3.0) as usize % 2;
        shot.judge_fn(|x, _| [[0.2, 0.8][texel(x)], 0.4, 0.2]).outcome
    };
    assert_eq!([0.0, -1.0, 1.0].map(outcome), [Outcome::Pass, Outcome::Pass, Outcome::Fail]);
}

#[test]
fn mip_weights_may_be_off_as_on_shipping_gpus_but_no_further() {
    let level = |side, grey| Image::from_fn(Size::new(side, side), |_, _| [grey; 4]);
    let shot = textured(
        "textureSampleLevel(t, s, vec2f(0.5), p.x / 192.0)",
        vec![level(2, 0), level(1, 255)],
        Sampler { mip_filter: Filter::Linear, ..Sampler::default() },
    );

    // The weight stays at either end for `flat` of a level, and climbs evenly between.
    let outcome = |flat: f32| {
        shot.judge_fn(|x, _| [((x / 192.0 - flat) / (1.0 - 2.0 * flat)).clamp(0.0, 1.0), 0.4, 0.2])
            .outcome
    };
    assert_eq!(
        [0.0, 3.0 / 32.0, 0.125].map(outcome),
        [Outcome::Pass, Outcome::Inconclusive, Outcome::Fail]
    );
}

/// A pixel that equals one of these images is confirmed without bounds, so each must be legal.
#[test]
fn every_choice_of_the_reference_lies_within_the_bounds_and_is_found() {
    let changes: [fn(&mut Choices); 8] = [
        |it| it.fused = false,
        |it| it.reciprocal = true,
        |it| it.coarse_derivatives = true,
        |it| it.coarse_mip_levels = true,
        |it| it.footprint = Footprint::MajorAxis,
        |it| it.footprint = Footprint::LargestComponent,
        |it| it.linear_logarithm = true,
        |it| it.subpixel_bits = 4,
    ];
    let mut is_different = [false; 8];
    for name in Catalog::builtin().default_selectors() {
        let shot = Shot::of(&*build(&name));
        let (reference, mut judge) = (Reference::new(&shot.resources).unwrap(), shot.judge());
        let mut earlier = reference.render(&shot.frame).unwrap();
        let nominal = earlier.pop().unwrap();
        let replay = Replay::new(&reference, &shot.frame, &earlier).unwrap();
        for (index, change) in changes.iter().enumerate() {
            let mut choices = Choices::default();
            change(&mut choices);
            let device = DevicePrecision {
                subpixel_bits: Some(choices.subpixel_bits),
                ..Default::default()
            };
            let image = replay.render_with(earlier.len(), choices).unwrap();
            let envelope =
                reference.envelope(&shot.frame, &earlier, Precision::from(device)).unwrap();
            assert_eq!(envelope.failed_pixels(&image), [], "{name}, {choices:?}");
            is_different[index] |= image != nominal;
            let judgement = judge.judge(device, &[&earlier[..], &[image]].concat()).unwrap();
            assert_eq!(judgement.outcome, Outcome::Pass, "{name}, {choices:?}");
        }
    }
    assert_eq!(is_different, [true; 8]);
}
