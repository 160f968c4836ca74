//! Every probe, on the reference's own nominal image and on Mesa's drivers.

use proofmark_judge::{Judge, Outcome};
use proofmark_scene::BackendError;
use proofmark_workloads::Catalog;

use crate::harness::{Shot, build, on};

/// What does not pass: the rule, the backends, part of the driver's name, and the outcome.
const KNOWN: &[(&str, &[&str], &str, &str)] = &[
    ("linear-interpolation", &["gles"], "", "Unsupported"),
    ("flat-interpolation", &["gles"], "", "Unsupported"),
    ("fine-derivatives", &["gles"], "", "Unsupported"),
    ("uniform-swizzle-index", &["gl", "gles", "wgpu-gl"], "Mesa 22.", "Fail"),
    ("sum-at-break-if", &["vulkan", "wgpu-vulkan"], "Mesa 22.", "Fail"),
    ("leading-bit-of-conversion", &["vulkan", "wgpu-vulkan", "gl", "wgpu-gl"], "Mesa 26.", "Fail"),
];

fn check(name: &str) {
    let probes = Catalog::builtin().expand("probes").unwrap();
    assert!(probes.len() >= 40);
    let mut surprises = Vec::new();
    on(name, |backend| {
        for probe in &probes {
            let shot = Shot::of(&*build(probe));
            let judged = Judge::new(&shot.resources, &shot.frame).map_err(BackendError::from);
            let judged = judged.and_then(|mut judge| {
                let images = shot.draw(backend)?;
                Ok(judge.judge(backend.device().precision, &images)?)
            });
            let (outcome, detail) = match judged {
                Ok(judged) => (format!("{:?}", judged.outcome), judged.findings.summary()),
                Err(BackendError::Unsupported(reason)) => ("Unsupported".into(), reason),
                Err(error) => ("Error".into(), error.to_string()),
            };
            let rule = probe.trim_start_matches("probes:rule=");
            let known = KNOWN.iter().find(|known| {
                known.0 == rule
                    && known.1.contains(&name)
                    && backend.device().driver.contains(known.2)
            });
            if outcome != known.map_or(format!("{:?}", Outcome::Pass), |known| known.3.into()) {
                surprises.push(format!("{rule}: {outcome}: {detail}"));
            }
        }
    });
    assert!(surprises.is_empty(), "on {name}:\n{}", surprises.join("\n"));
}

#[test]
fn cpu() {
    check("cpu");
}

#[test]
fn vulkan() {
    check("vulkan");
}

#[test]
fn gl() {
    check("gl");
}

#[test]
fn gles() {
    check("gles");
}

#[test]
fn wgpu_vulkan() {
    check("wgpu-vulkan");
}

#[test]
fn wgpu_gl() {
    check("wgpu-gl");
}
