//! Faults planted in llvmpipe's draws.

use proofmark_judge::{Detection, Dose, Fault};
use proofmark_scene::Moment;
use proofmark_workloads::Catalog;

use crate::harness::{Shot, build, on, with_trials};

#[test]
fn every_kind_is_caught_by_a_scene_or_a_probe() {
    let catalog = Catalog::builtin();
    let mut uncaught: Vec<_> = Fault::all().collect();
    assert!(uncaught.len() >= 30);
    on("gl", |backend| {
        let probes = "probes:rule=first-instance,base-vertex,srgb-target,srgb-texture,msaa-edges,\
                      render-to-cube,derivatives,mip-level-linear,perspective-interpolation";
        for selector in [catalog.default_selectors(), catalog.expand(probes).unwrap()].concat() {
            with_trials(backend, &selector, |trials| {
                uncaught.retain(|f| !matches!(trials.run(f).unwrap(), Detection::Caught { .. }));
            });
        }
    });
    assert_eq!(Vec::from_iter(uncaught.iter().map(|fault| fault.name)), [""; 0]);
}

/// A fault that spoiled a built-in scene's validity would be passed over as not applicable.
#[test]
fn every_fault_leaves_the_built_in_scenes_valid() {
    for selector in Catalog::builtin().default_selectors() {
        let scene = build(&selector);
        for fault in Fault::all() {
            let dose = Dose { strength: *fault.strengths.first().unwrap_or(&0.0), site: 0 };
            Shot::of(&fault.plant(&*scene, &Moment::at(0), dose));
        }
    }
}

#[test]
fn only_a_failing_image_counts_as_caught() {
    let run = |selector, name| {
        on("gl", |gl| with_trials(gl, selector, |t| t.run(Fault::named(name).unwrap()).unwrap()))
    };
    // The first finds no sampler to alter; the second alters a pipeline, but no pixel.
    assert_eq!(run("cups", "nearest-filter"), Detection::NotApplicable);
    assert_eq!(run("planet", "wrong-winding"), Detection::NotApplicable);
    assert_eq!(run("cups", "wrong-shader"), Detection::Caught { weakest: None });
    // The nearest mip level is within half a level of the blend, which a driver may be off by.
    let missed = run("probes:rule=mip-selection", "nearest-mip");
    assert!(matches!(missed, Detection::Missed { largest_difference: 1..=4, .. }), "{missed:?}");
    // These squares are exact, and the weakest strength is two levels.
    assert_eq!(
        run("probes:rule=pixel-centres", "wrong-pixel"),
        Detection::Caught { weakest: Some(2.0) }
    );
}
