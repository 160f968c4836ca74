//! What naga gets wrong. The reference and the raw backends draw what WGSL says, and a wgpu backend
//! that does not, fails with naga named.

use proofmark::results::Verdict;
use proofmark::runner::png;

use crate::harness::*;

const GL: &[&str] = &["wgpu-gl"];
const VULKAN: &[&str] = &["wgpu-vulkan"];
const BOTH: &[&str] = &["wgpu-gl", "wgpu-vulkan"];

/// A shader with `before` on line 1 and `body` from line 3, which leaves a `u32` in `r`. That is
/// drawn one bit to a pixel. `zero`, `izero` and `fzero` are 0, but no compiler can know it.
fn shader(before: &str, body: &str) -> String {
    format!(
        "{before}
        @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{ \
        let zero = bitcast<u32>(p.x) >> 31; let izero = i32(zero); let fzero = f32(zero);
        {body}
        return vec4f(f32((r >> (u32(p.x) + 8 * u32(p.y))) & 1)); }}"
    )
}

/// The `r` in `s.png`.
fn drawn(scratch: &Scratch) -> u32 {
    let pixels = png::read(&scratch.path("s.png")).unwrap().pixels;
    pixels.iter().rev().fold(0, |r, pixel| r << 1 | u32::from(pixel[0] == 255))
}

/// Checks that `r` is `expected`. The backends in `failing` must say `naga {fault}`, with `line`.
/// With none listed, it is up to the driver whether a wgpu backend fails, but not what it says.
#[track_caller]
fn check(before: &str, body: &str, expected: u32, failing: &[&str], (fault, line): (&str, u32)) {
    let scratch = Scratch::new();
    scratch.write("s.wgsl", shader(before, body));
    scratch.run("render s.wgsl --size 8x4 -o s.png").exits(0);
    assert_eq!(drawn(&scratch), expected, "{body}");
    let ran = scratch.run("check s.wgsl --size 8x4 --validate --out r");
    assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);
    let cases = scratch.load("r").cases;
    assert_eq!(cases.len(), 6);
    for case in cases {
        let (backend, diagnosis) = (case.backend.as_str(), &case.diagnosis);
        let may_fail = failing.is_empty() && BOTH.contains(&backend);
        if failing.contains(&backend) || may_fail && case.verdict != Some(Verdict::Pass) {
            assert_eq!(case.verdict, Some(Verdict::Fail), "{body}\n{backend}: {diagnosis}");
            let is_named = diagnosis.contains(&format!("naga {fault}"));
            let is_placed = diagnosis.contains(&format!("s.wgsl:{line}"));
            assert!(is_named && is_placed, "{body}\n{backend}: {diagnosis}");
        } else {
            assert_eq!(case.verdict, Some(Verdict::Pass), "{body}\n{backend}: {diagnosis}");
        }
    }
}

#[test]
fn integer_division_is_defined_for_every_divisor() {
    let fault = ("leaves an integer division", 3);
    check("", "let r = 77u / zero + 256 * (9u % zero);", 77, GL, fault);
    let vectors = "let a = vec4(-9, -2147483648, -7, 7) + izero; let b = vec4(0, -1, 2, -2) + izero; \
        let r = u32(all(a / b == vec4(-9, -2147483648, -3, -3))) + 256 * u32(all(a % b == vec4(0, 0, -1, 1)));";
    check("", vectors, 257, GL, fault);
}

#[test]
fn a_float_saturates_when_it_becomes_an_integer() {
    let fault = ("does not clamp a float", 3);
    check("", "let r = u32(fzero - 3.5) + 5;", 5, GL, fault);
    check("", "let r = u32(vec2i(vec2(fzero + 1e12)).y);", 0x7fff_ff80, GL, fault);
}

#[test]
fn a_shift_counts_modulo_32() {
    let body = "let n = zero + 35; let r = (1u << (zero + 33)) + ((zero + 0x800) >> n);";
    check("", body, 0x102, &[], ("leaves a shift", 3));
}

#[test]
fn packing_rounds_a_tie_up() {
    let fault = ("leaves the rounding", 3);
    check("", "let r = pack4x8snorm(vec4(-0.5, 0.5, -3, 1) + fzero);", 0x7f81_40c1, BOTH, fault);
    check("", "let r = pack2x16snorm(vec2(-0.5, 0.5) + fzero);", 0x4000_c001, BOTH, fault);
    check("", "let r = pack4x8unorm(vec4(0.5, 0.25, -1, 2) + fzero);", 0xff00_4080, &[], fault);
    check("", "let r = pack2x16unorm(vec2(0.5, 1) + fzero);", 0xffff_8000, &[], fault);
}

#[test]
fn unsigned_functions_keep_their_meaning_in_glsl() {
    check("", "let r = abs(zero + 0xf0000001);", 0xf000_0001, GL, ("takes `abs`", 3));
    check("", "let r = dot4U8Packed(zero + 0x0302, 0x0a64);", 230, &[], ("", 3));
    let body = "let r = pack4xU8(vec4(1, 2, 3, 4) + zero) & 0xff00;";
    check("", body, 0x200, GL, ("leaves out the brackets", 3));
}

#[test]
fn gles_keeps_32_bits_after_a_function_of_low_precision() {
    for (expression, expected) in [
        ("countOneBits(zero + 0xff) * 100003", 800_024),
        ("countLeadingZeros(zero + 0xff) << 20", 24 << 20),
        ("countTrailingZeros(vec2(zero)).y << 20", 32 << 20),
        ("u32(firstLeadingBit(izero + 0xff) * 100003)", 700_021),
        ("firstLeadingBit(zero) ^ (firstTrailingBit(vec2(zero, 16)).x >> 4)", 0xf000_0000),
        ("u32(unpack4x8unorm(zero + 0x3700).y * 255100 + 0.25)", 55_021),
        (
            "u32(dot(unpack4x8snorm(zero + 0x80fd0000), vec4f(0, 0, -1270000, -70000)) + 0.5)",
            100_000,
        ),
        ("u32(unpack2x16float(zero + 0x3400).x * 1000006)", 250_001),
        ("u32(quantizeToF16(fzero + 0.25) * 1000006)", 250_001),
    ] {
        let scratch = Scratch::new();
        scratch.write("s.wgsl", shader("", &format!("let r = {expression};")));
        scratch.run("render s.wgsl --size 8x4 --backend gles -o s.png").exits(0);
        assert_eq!(drawn(&scratch), expected, "{expression}");
    }
}

#[test]
fn old_glsl_counts_zeros_and_unpacks_exactly() {
    let scratch = Scratch::new();
    let body = "let n = countLeadingZeros(vec3(0x0fffffff, 0, -5) + izero);
        let r = u32(n.x + 256 * n.y + n.z) + 0x10000 * u32(unpack4x8snorm(zero + 0x80).x > -1.001);";
    scratch.write("s.wgsl", shader("", body));
    let old = [("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_GLSL_VERSION_OVERRIDE", "330")];
    scratch.run_with(&old, "render s.wgsl --size 8x4 --backend gl -o s.png").exits(0);
    assert_eq!(drawn(&scratch), 0x1_2004);
    let ran = scratch.run_with(&old, "check s.wgsl --size 8x4 --backend wgpu-gl --out r").exits(1);
    ran.says("`countLeadingZeros`").says("`unpack`");
}

#[test]
fn continuing_sees_the_values_of_the_body() {
    let fault = ("loses the value of a `let`", 3);
    let body = "var r = zero; loop { let before = r; r += 16; \
        continuing { r += 1; break if before > 20; } }";
    check("", body, 51, GL, fault);
    let call =
        "var r = zero; loop { let next = twice(r + 1); continuing { r = next; break if r > 9; } }";
    check("fn twice(n: u32) -> u32 { return 2 * n; }", call, 14, GL, fault);
    let pointer = "var a = array<u32, 3>(); var i = zero; loop { let slot = &a[i]; i++; \
        continuing { *slot = i; break if i == 2; } } let r = a[0] + 256 * a[1] + 65536 * a[2];";
    check("", pointer, 0x201, GL, fault);
}

#[test]
fn a_constant_vector_may_hold_a_vector() {
    let fault = ("writes invalid SPIR-V", 3);
    let sum = "let r = v[zero] + v[zero + 2] * 256 + v[zero + 3] * 65536;";
    check("", &format!("let v = vec4u(vec3u(), 9); {sum}"), 0x9_0000, VULKAN, fault);
    let named = format!("let k = K; let v = vec4u(k, 9); {sum}");
    check("const K = vec3u(1, 2, 3);", &named, 0x9_0301, VULKAN, fault);
}

#[test]
fn constants_are_not_folded_by_naga() {
    let fault = ("folds a constant expression", 3);
    check("", "let r = vec4u(vec2u(), 5, 6).y + 40;", 40, BOTH, fault);
    let body = "let r = select(vec3u(1, 2, 3), vec3u(PAIR, 9), vec3(true, false, true)).y;";
    check("const PAIR = vec2u(7, 8);", body, 2, BOTH, fault);
}

#[test]
fn what_naga_refuses_or_panics_on_is_drawn_by_the_others() {
    let body =
        "let a = 1 + 1;\nlet r = select(vec3u(PAIR, 1), vec3u(PAIR.yx, 2), true).x;\n_ = 2 + 2;";
    check("const PAIR = vec2u(7, 8);", body, 8, BOTH, ("panics on this valid WGSL", 4));
    let fault = ("refuses this valid WGSL", 1);
    check("const R = bitcast<u32>(-2.0f);", "let r = R;", 0xc000_0000, BOTH, fault);
    check("const R = smoothstep(0, 4, 2) * 100;", "let r = u32(R);", 50, BOTH, fault);
    let lets = "let none = 0u; let far = vec2u(33);\n let r = (zero + 6) / none + (vec2(zero + 8) << far).y;";
    check("", lets, 22, BOTH, (fault.0, 4));
    let matrix = "const M = mat2x3f(vec3f(vec2f(1, 2), 3), vec3f(4)) * vec2f(10, 1);";
    check(matrix, "let r = u32(M.z);", 34, BOTH, fault);
    let function =
        "fn first(start: u32) -> u32 { var n = start; loop { n += 5; if n > 12 { return n; } } }";
    check(function, "let r = first(zero);", 15, BOTH, fault);
}

#[test]
fn naga_is_not_named_for_a_drivers_fault() {
    let scratch = Scratch::new();
    let shader = "@vertex fn vs(@location(0) position: vec3f, @builtin(instance_index) i: u32)
            -> @builtin(position) vec4f { return vec4f(position.xy, 0.2 + 0.4 * f32(i), 1); }
        @fragment fn fs(@builtin(position) p: vec4f) -> @location(0) vec4f {
            return vec4f(p.z, f32(8u / (u32(p.x) + 1)) / 8, 0, 1); }";
    scratch.write("s.wgsl", shader);
    let draw = "[[passes.draws]]\nshader = 's.wgsl'\nmesh = 'quad'\ninstances = 2";
    scratch.write("s.toml", format!("version = 1\n[[passes]]\nclear-depth = 1\n{draw}"));
    let check = "check s.toml --size 8x4 --backend wgpu-gl --device llvmpipe --out";
    scratch.run(&format!("{check} sound")).exits(0);
    scratch.run_with(&[BROKEN_DEPTH], &format!("{check} r")).exits(1);
    let diagnosis = scratch.load("r").cases.remove(0).diagnosis;
    assert!(!diagnosis.contains("naga"), "{diagnosis}");
}

#[test]
fn a_uniform_that_glsl_misreads_is_named_on_wgpu_too() {
    let scratch = Scratch::new();
    scratch.write(
        "s.wgsl",
        "struct Turn { by: mat2x2f, level: f32 }
        @group(0) @binding(0) var<uniform> turn: Turn;
        @vertex fn vs(@location(0) position: vec3f) -> @builtin(position) vec4f {
            return vec4f(position, 1); }
        @fragment fn fs() -> @location(0) vec4f { return vec4f(turn.by[1], turn.level, 1); }",
    );
    let draw =
        "shader = 's.wgsl'\nmesh = 'quad'\nuniforms = { by = [[0, 0], [1, 1]], level = 0.2 }";
    scratch.write("s.toml", format!("version = 1\n[[passes]]\n[[passes.draws]]\n{draw}"));
    scratch.run("check s.toml --size 8x4 --backend gl,wgpu-gl,vulkan --out r").exits(1);
    let cases = scratch.load("r").cases;
    let verdicts = [Verdict::Unsupported, Verdict::Fail, Verdict::Pass];
    assert!(cases.iter().map(|case| case.verdict.unwrap()).eq(verdicts), "{cases:?}");
    assert!(cases[..2].iter().all(|case| {
        case.diagnosis.contains("s.wgsl:2: in GLSL, a uniform not laid out as std140")
    }));
    assert!(cases[1].diagnosis.starts_with("naga"), "{}", cases[1].diagnosis);
}

#[test]
fn a_fine_derivative_is_not_left_to_a_coarse_one() {
    let scratch = Scratch::new();
    scratch.write("s.wgsl", shader("", "let r = u32(dpdxFine(p.x) > 0.5);"));
    scratch.run("check s.wgsl --size 8x4 --backend gl,gles --out r").says("a fine derivative");
    assert_eq!(scratch.column("r/conformance.csv", "verdict"), ["pass", "unsupported"]);
}

#[test]
fn what_validation_said_outlives_an_error_of_the_api() {
    let scratch = Scratch::new();
    scratch.write("s.wgsl", shader("", "if p.x < 2 { return vec4f(vec3f(), 1); } let r = zero;"));
    scratch.run("check s.wgsl --size 8x4 --backend wgpu-vulkan --validate --out r").exits(1);
    let case = scratch.load("r").cases.remove(0);
    assert!(case.messages.iter().any(|it| it.contains("OpConstantComposite")), "{case:?}");
    assert!(!case.diagnosis.contains("driver"), "{}", case.diagnosis);
}
