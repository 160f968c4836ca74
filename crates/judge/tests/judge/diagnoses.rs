//! The likely cause and the bias report, on faults whose cause is known.

use proofmark_judge::{Cause, Dose, Fault, Findings};
use proofmark_scene::{Moment, Size};
use proofmark_workloads::Catalog;

use crate::harness::{Shot, build, on, with_trials};

/// Whether `cause` is the true one for a fault at its standard strength. `None` stands for no guess.
fn is_true(fault: &str, cause: Option<&Cause>) -> bool {
    let near = |value: f64, truth: f64, margin: f64| (value - truth).abs() <= margin;
    match (fault, cause) {
        ("flipped-image", Some(Cause::FlippedVertically))
        | ("mirrored-image", Some(Cause::FlippedHorizontally))
        | ("shifted-image", Some(Cause::Shifted([1.0, 0.0])))
        | ("pixel-offset", Some(Cause::Shifted([0.5, 0.5])))
        | ("swapped-channels", Some(Cause::ChannelsSwapped([2, 1, 0])))
        | ("blended-edge", Some(Cause::EdgesOnly))
        | ("missing-object", Some(Cause::MissingObject(_))) => true,
        ("gain", Some(&Cause::Gain(gain))) => near(gain, 0.98, 0.005),
        ("bias", Some(&Cause::Offset(levels))) => near(levels, 2.0, 0.5),
        ("gamma", Some(&Cause::Gamma(power))) => near(power, 1.0 / 2.2, 0.03),
        _ => false,
    }
}

/// The findings on each of `faults` that fails an image of a built-in scene.
fn failures(faults: &[&'static str]) -> Vec<(String, &'static str, Findings)> {
    let mut failures = Vec::new();
    for selector in Catalog::builtin().default_selectors() {
        on("gl", |backend| {
            with_trials(backend, &selector, |trials| {
                for &name in faults {
                    let fault = Fault::named(name).unwrap();
                    let Some((_, images)) = trials.first_visible(fault).unwrap() else { continue };
                    let findings = trials.judge.judge(trials.precision, &images).unwrap().findings;
                    if findings.failure.is_some() {
                        failures.push((selector.clone(), name, findings));
                    }
                }
            });
        });
    }
    let untried = faults.iter().filter(|&&name| failures.iter().all(|it| it.1 != name));
    assert_eq!(Vec::from_iter(untried), [&""; 0], "these faults fail no scene");
    failures
}

fn cause(findings: &Findings) -> Option<&Cause> {
    findings.failure.as_ref()?.cause.as_ref()
}

fn assert_none(wrong: impl Iterator<Item = (String, &'static str, Findings)>) {
    let lines =
        wrong.map(|(scene, fault, findings)| format!("{scene}, {fault}: {}", findings.summary()));
    let lines: Vec<_> = lines.collect();
    assert!(lines.is_empty(), "{}", lines.join("\n"));
}

#[test]
fn the_true_cause_is_named() {
    let faults = [
        ["flipped-image", "mirrored-image", "shifted-image", "pixel-offset", "swapped-channels"],
        ["blended-edge", "missing-object", "gain", "bias", "gamma"],
    ];
    let failures = failures(faults.as_flattened()).into_iter();
    assert_none(failures.filter(|(_, fault, findings)| !is_true(fault, cause(findings))));
}

#[test]
fn no_cause_is_invented() {
    let faults = [
        [
            "exponent",
            "flipped-green",
            "flipped-bitangent",
            "mip-bias",
            "no-perspective",
            "nearest-filter",
        ],
        [
            "stale-material",
            "wrong-shader",
            "flipped-texture",
            "clamp-for-repeat",
            "stale-tile",
            "not-normalized",
        ],
    ];
    // These two say where the wrong pixels are and what they hold, and claim no more.
    let claims = |cause: &Cause| !matches!(cause, Cause::EdgesOnly | Cause::Undrawn);
    let failures = failures(faults.as_flattened()).into_iter();
    assert_none(failures.filter(|(.., findings)| cause(findings).is_some_and(claims)));
}

#[test]
fn a_cause_that_merely_happens_to_fit_is_not_given() {
    let cause = |body: &str, wrong: &dyn Fn(f32, f32) -> [f32; 3]| {
        let findings = Shot::of_shader(body, Size::new(64, 64)).judge_fn(wrong).findings;
        findings.failure.unwrap().cause
    };
    // In noise every pixel is at an edge, whether many are wrong or few.
    let noise = "let n = (u32(p.x) * 73u + u32(p.y) * 151u) % 200u; return vec4f(f32(n) / 255.0, 0.4, 0.2, 1.0);";
    let level = |x: f32, y: f32| ((x as u32 * 73 + y as u32 * 151) % 200) as f32 / 255.0;
    for period in [2, 50] {
        let green =
            |x: f32, y: f32| if ((x + 7.0 * y) as u32).is_multiple_of(period) { 0.9 } else { 0.4 };
        assert_eq!(cause(noise, &|x, y| [level(x, y), green(x, y), 0.2]), None);
    }
    // Any gain, offset or order of channels that fits one flat colour does so by chance.
    let flat = "return vec4f(0.2, 0.4, 0.6, 1.0);";
    for wrong in [[0.1, 0.2, 0.3], [0.3, 0.5, 0.7], [0.6, 0.4, 0.2]] {
        assert_eq!(cause(flat, &|_, _| wrong), None);
    }
    let halves = "return vec4f(select(0.2, 0.8, p.x > 32.0), 0.4, 0.2, 1.0);";
    let red = |x: f32| {
        if x == 32.5 {
            0.6
        } else if x > 32.0 {
            0.8
        } else {
            0.2
        }
    };
    let blurred =
        |x: f32, y: f32| [if y < 8.0 { red(x) } else { red(x + f32::from(x > 32.0)) }, 0.4, 0.2];
    assert_eq!(cause(halves, &blurred), Some(Cause::EdgesOnly));
    let and_a_speck = |x, y| if (x, y) == (5.5, 40.5) { [1.0; 3] } else { blurred(x, y) };
    assert_eq!(cause(halves, &and_a_speck), None);
}

#[test]
fn a_local_fault_names_its_object() {
    for (scene, _, findings) in failures(&["wrong-shader", "wrong-alpha"]) {
        let failure = findings.failure.unwrap();
        if scene == "cups" && failure.cause != Some(Cause::Alpha) {
            let names: Vec<_> = failure.objects.iter().map(|object| &object.name).collect();
            assert_eq!(names, ["tea sugar 1"]);
        } else if scene == "torus" {
            assert_eq!(failure.cause, Some(Cause::Alpha));
        }
    }
}

#[test]
fn a_bias_within_the_boxes_is_reported() {
    // A filter may be off by a level, so these boxes have room for a lean of one.
    let (scene, bias) = (build("probes:rule=wrap-repeat"), Fault::named("bias").unwrap());
    let shot = Shot::of(&*scene);
    let findings = on("cpu", |backend| {
        let planted = bias.plant(&*scene, &Moment::at(0), Dose { strength: 1.0, site: 0 });
        let images = Shot::of(&planted).draw(backend).unwrap();
        shot.judge().judge(backend.device().precision, &images).unwrap().findings
    });
    assert_eq!(findings.failure, None);
    assert!((findings.biases[0].levels[0] - 1.0).abs() < 0.1, "{:?}", findings.biases);
}

#[test]
fn correct_drivers_show_no_bias() {
    let catalog = Catalog::builtin();
    let mut biased = Vec::new();
    for name in ["cpu", "gl", "vulkan"] {
        on(name, |backend| {
            for selector in
                catalog.default_selectors().into_iter().chain(catalog.expand("probes").unwrap())
            {
                let shot = Shot::of(&*build(&selector));
                let mut judge = shot.judge();
                let images = shot.draw(backend).unwrap();
                let findings = judge.judge(backend.device().precision, &images).unwrap().findings;
                if !findings.biases.is_empty() {
                    biased.push((selector, name, findings));
                }
            }
        });
    }
    assert_none(biased.into_iter());
}
