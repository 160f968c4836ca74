//! The reference's machine code against its interpreter, which the narrowest instruction set runs.

use std::path::Path;

use proofmark_raster::{InstructionSet, Reference, ReferenceError};
use proofmark_scene::{Image, Size};
use proofmark_workloads::Setup;

use crate::folder::Folder;
use crate::harness::Shot;

/// What each instruction set makes of a scene. Odd sides leave batches part full.
fn outcomes(selector: &str, seed: u64) -> Vec<Result<Vec<Image>, ReferenceError>> {
    let shot = Shot::new(selector, Setup { size: Size::new(37, 21), seed, samples: 1 }, 5);
    let with = |simd| shot.reference().with_simd(simd);
    let references: Vec<_> = InstructionSet::all().into_iter().map(with).collect();
    if cfg!(target_arch = "x86_64") {
        let kernels: Vec<_> = references.iter().map(Reference::fragment_kernels).collect();
        assert!(
            matches!(&kernels[..], [0, wider @ ..] if wider.iter().min() > Some(&0)),
            "{selector}, seed {seed}: the instruction sets have {kernels:?} kernels; this test needs \
             AVX2, executable memory and a build for plain x86-64"
        );
    }
    references.iter().map(|reference| reference.render(&shot.frame)).collect()
}

#[track_caller]
fn assert_all_alike(selector: &str, seed: u64) {
    let images: Vec<_> = outcomes(selector, seed).into_iter().map(Result::unwrap).collect();
    let differing = images.iter().position(|image| *image != images[0]);
    assert_eq!(differing, None, "{selector}, seed {seed}");
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "only x86-64 has a compiler")]
fn random_programs_give_the_interpreters_bits() {
    (0..150).for_each(|seed| assert_all_alike("random-shader", seed));
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "only x86-64 has a compiler")]
fn so_do_the_example_shaders() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/shaders");
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let shaders: Vec<_> = files.filter(|file| file.extension().unwrap() == "wgsl").collect();
    assert!(shaders.len() >= 20);
    shaders.iter().for_each(|shader| assert_all_alike(shader.to_str().unwrap(), 0));
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "only x86-64 has a compiler")]
fn so_does_a_loop_with_more_values_than_the_processor_has_registers() {
    let shader = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
        var m = array<mat4x4f, 3>(mat4x4f(p, p.yxwz, p * 0.5, -p), mat4x4f(), mat4x4f());
        for (var turn = 0.0; turn < p.x; turn += 1.5) {
            let sum = m[0] * 0.3 + m[1] * 0.2 - transpose(m[2]) * 0.4;
            m = array(m[2] + m[0] * 0.5, m[0], sum);
            if sum[1].y > p.y { break; }
        }
        return fract((m[0] + m[1] + m[2]) * vec4f(1, 2, 3, 4));
    }";
    assert_all_alike(&Folder::with(&[("s.wgsl", shader)]).selector("s.wgsl"), 0);
}

#[test]
fn an_endless_loop_is_named_whether_it_is_compiled_or_not() {
    // `countOneBits` keeps a loop with the interpreter. The loops around an endless one are not to blame.
    for (outer, inner) in
        [("", ""), ("x += f32(countOneBits(u32(x)));", ""), ("", "x += f32(countOneBits(u32(x)));")]
    {
        let shader = format!(
            "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{
                var x = p.x;
                while x < p.y + 100.0 {{ {outer}
                    while x > 0.0 {{ x = x * 0.5 + 1.0; {inner} }}
                }}
                return vec4f(x);
            }}"
        );
        for outcome in outcomes(&Folder::with(&[("s.wgsl", &shader)]).selector("s.wgsl"), 0) {
            assert!(matches!(outcome, Err(ReferenceError::EndlessLoop { line: 4 })), "{shader}");
        }
    }
}

#[test]
fn compiled_and_interpreted_loops_share_one_limit() {
    let shader = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
        var x = 0u;
        for (var i = 0.0; i < 300.0 + p.z; i += 1.0) {
            x = countOneBits(x);
            for (var j = 0.0; j < 300.0 + p.z; j += 1.0) { x += 3u; }
        }
        return vec4f(f32(x));
    }";
    for outcome in outcomes(&Folder::with(&[("s.wgsl", shader)]).selector("s.wgsl"), 0) {
        assert!(matches!(outcome, Err(ReferenceError::EndlessLoop { .. })));
    }
}
