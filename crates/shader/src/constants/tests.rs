use crate::{Construct, GlslOptions, Language, Repair, Shader, ShaderError};

/// The text with its constants computed, and no blanks.
fn folded(source: &str) -> String {
    let computed = super::compute(source, &crate::tokens::tokens(source), true);
    super::replace(source, &computed).replace(' ', "")
}

fn value(expression: &str) -> String {
    folded(&format!("const x = {expression};"))["constx=".len()..].replace(';', "")
}

fn shader(before: &str, body: &str) -> Result<Shader, ShaderError> {
    let head = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f";
    Shader::parse("s.wgsl", &format!("{before}\n{head} {{\n{body}\n}}"))
}

#[test]
fn expressions_have_the_values_and_types_that_wgsl_gives_them() {
    for (expression, expected) in [
        ("1 + 2 * 3", "(7)"),
        ("7 / 2 + 0.25", "(3.25)"),
        ("-7 % 3", "(-1)"),
        ("-7.5 % 2", "(-1.5)"),
        ("1e30 * 1e30 / 1e59 > 9", "(true)"),
        ("16777217.0 - 16777216.0", "(1.0)"),
        ("16777217.0 - 16777216f", "(0.0f)"),
        ("0x1.8p1 + 0x10", "(19.0)"),
        ("2147483647i + 1", "(-2147483647i-1)"),
        ("0u - 1", "(4294967295u)"),
        ("(1 << 40) >> 38", "(4)"),
        ("-8 >> 70", "(-1)"),
        ("~5u & 0xff", "(250u)"),
        ("u32(-1i)", "(4294967295u)"),
        ("u32(-1.5)", "(0u)"),
        ("i32(1e20f)", "(2147483520i)"),
        ("i32(1e20)", "(2147483647i)"),
        ("vec2<bool>(vec2(0.0, 2.0))[1] && !false", "(true)"),
        ("vec4(vec3(vec2(), 3), 4).wzyx", "vec4(4,3,0,0)"),
        ("vec3(1, vec2f(2)) * 2", "vec3(2.0f,4.0f,4.0f)"),
        ("select(vec3(vec2(1, 2), 3), vec3(7), vec3(vec2(true, false), true))", "vec3(7,2,7)"),
        ("mat2x3(1, 2, 3, 4, 5, 6) * vec2(1, 10)", "vec3(41.0,52.0,63.0)"),
        ("vec3(1, 10, 100) * mat2x3(1, 2, 3, 4, 5, 6)", "vec2(321.0,654.0)"),
        ("mat2x2(1, 2, 3, 4) * mat2x2(0, 1, 2, 0)", "mat2x2(3.0,4.0,2.0,4.0)"),
        ("transpose(mat2x3(1, 2, 3, 4, 5, 6))[2]", "vec2(3.0,6.0)"),
        ("determinant(mat3x3(2, 0, 1, 1, 3, 2, 1, 1, 4))", "(18.0)"),
        ("array(1, 2.5)[0]", "(1.0)"),
        ("array<vec2u, 1 + 999999>()[77].y", "(0u)"),
        ("mix(vec2(0, 4), vec2(8), 0.25)", "vec2(2.0,5.0)"),
        ("smoothstep(2, 0, 0.5)", "(0.84375)"),
        ("ldexp(3, 4) + modf(-2.5).fract + frexp(48.0).exp", "(53.5)"),
        ("bitcast<vec2u>(vec2(1.0, -2.0))", "vec2(1065353216u,3221225472u)"),
        ("bitcast<f32>(0x40400000)", "(3.0f)"),
        ("pack4x8snorm(vec4(-0.5, 0.5, -2, 0))", "(8470721u)"),
        ("pack2x16unorm(vec2(0.5, 2))", "(4294934528u)"),
        ("pack4xI8Clamp(vec4(-200, 200, -1, 0))", "(16744320u)"),
        ("unpack4x8snorm(0x7f80)", "vec4(-1.0f,1.0f,0.0f,0.0f)"),
        ("unpack4xI8(0x80ff01)", "vec4(1i,-1i,-128i,0i)"),
    ] {
        assert_eq!(value(expression), expected, "{expression}");
    }
}

/// Where no vector is nested naga is a second opinion, and any difference would have it blamed.
#[test]
fn naga_agrees_to_the_bit_wherever_it_is_right() {
    let floats = "abs(-$A) acos($A) acosh($A+1) asin($A) asinh($A) atan($A) atan2($A,$B) atanh($A)
        ceil($B) clamp($B,$A,$A+0.1) cos($B) cosh($B) cross($A,$B) degrees($B) distance($A,$B)
        dot($A,$B) exp($B) exp2($B) faceForward($A,$B,$A) floor($B) fma($A,$B,$A) fract($B)
        inverseSqrt($A) length($B) length($B.y) log($A) log2($A) max($A,$B) min($A,$B) normalize($B)
        pow($A,$B) radians($B) reflect($A,$B) refract($A,$B,0.7) refract($A/9,$A/9,3) round($B)
        saturate($B) sign($B) sin($B) sinh($B) sqrt($A) step($A,$B) tan($B) tanh($B) trunc($B)
        $A/$B $B%$A 3-$A*$B vec3i($B) vec3u($B) $A<$B mat2x3($A,$B)*$B.xy $A*mat2x3($A,$B)";
    let integers = "abs($B) clamp($B,$A,$A+9) countLeadingZeros($B) countOneBits($B)
        countTrailingZeros($B) dot($A,$B) extractBits($B,3,9) firstLeadingBit($B)
        firstTrailingBit($B) insertBits($A,$B,5,20) max($A,$B) min($A,$B) reverseBits($B) $B/$A
        $B%$A $A*$B $A-$B $A^$B ~$A|$B $A<<vec3(1u,2,3) $B>>vec3(1u,9,31) vec3f($B) $A>=$B
        dot4I8Packed(0x80ff017f,0x7f80ff02) dot4U8Packed(0x80ff017f,0x7f80ff02)";
    for (calls, ty, a, b) in [
        (floats, "vec3", "0.1, 0.37, 0.93", "2.5, -1.3, 0.71"),
        (floats, "vec3f", "0.1, 0.37, 0.93", "2.5, -1.3, 0.71"),
        (integers, "vec3i", "3, 70, 900", "-123456, 0, 77777"),
        (integers, "vec3u", "3, 70, 900", "0xf0000010, 0, 77777"),
    ] {
        for call in calls.split_whitespace() {
            let call =
                call.replace("$A", &format!("{ty}({a})")).replace("$B", &format!("{ty}({b})"));
            let shader = shader("", &format!("var v = {call}; return p;")).unwrap();
            assert!(shader.for_wgpu().is_ok() && !shader.source().contains(&call), "{call}");
            assert_eq!(shader.possible_repairs(Language::Wgsl), [], "{call}");
        }
    }
}

#[test]
fn a_name_means_its_innermost_declaration() {
    let source = "const a = b + 1; const b = 1; alias V = vec2<f32>; struct S { m: V, n: i32 }
        fn f(b: i32) { x = a + 1; x = b + 1; { let a = a + 2.5; x = a + 3; } x = a + 4;
            for (var a = a + 5; a < 1; a++) { const c = S(V(3), 1); x -= c.m.y; } x = a + 6; }
        fn sin(x: f32) { x = b + 7; x = sin(0); var vec2 = 0; x = V(1) * 2; }";
    let expected = "const a = (2); const b = 1; alias V = vec2<f32>; struct S { m: V, n: i32 }
        fn f(b: i32) { x = (3); x = b + 1; { let a = (4.5); x = a + 3; } x = (6);
            for (var a = (7); a < 1; a++) { const c = S(V(3), 1); x -= (3.0f); } x = (8); }
        fn sin(x: f32) { x = (8); x = sin(0); var vec2 = 0; x = V(1) * 2; }";
    assert_eq!(folded(source), expected.replace(' ', ""));
}

#[test]
fn a_mistake_is_not_computed_away() {
    let mistakes = "1u+1i 1i+0.5 1/0 1.0/0.0 1i<<32 1i<<31 -1u !1 1--1 true+true
        sqrt(-1.0) pow(-2.0,2.0) u32(-1) 1e38f*10 vec2(1,2).z vec2(1,2).xg vec2(1,2)[2]
        vec3f(vec2(1,2)) vec2f(1i) vec2(1,2)&1 vec2(1,2)+vec3(1) mat2x2(1i,2,3,4) clamp(1,3,2)
        array(1,2)[2] min(1) sin(1i) select(1,2,3) bitcast<u32>(true) 01+1 (1+2
        mix(1,2,vec2(0.5)) extractBits(1,30,3) sin<f32>(1) dot(1,2) extractBits(1) reverseBits(0xffffffff)";
    for mistake in mistakes.split_whitespace() {
        let error =
            shader(&format!("const x = {mistake};"), "_ = x; return p;").expect_err(mistake);
        assert!(matches!(error, ShaderError::Invalid(_)), "{mistake}: {error}");
    }
    // naga stops at the first line, which is valid.
    let error = shader("const x = mix(1, 2, 0.5);", "return 1u;").unwrap_err().to_string();
    assert!(error.contains("s.wgsl:3:"), "{error}");
    for body in ["loop { if p.x > 1 { break; } return p; }", "while true { return p; }"] {
        assert!(matches!(shader("", body), Err(ShaderError::Invalid(_))), "{body}");
    }
}

#[test]
fn what_naga_lacks_is_said_to_be_its_limit() {
    let error = shader("const x = quantizeToF16(0.3);", "return p * x;").unwrap_err();
    assert!(error.is_shortcoming(), "{error}");
    assert!(error.to_string().starts_with("s.wgsl:1: this is a limit of naga's"), "{error}");
    let error = shader("enable f16;", "return vec4f(vec4h(p));").unwrap_err();
    assert!(error.is_shortcoming(), "{error}");
}

#[test]
fn lines_stay_the_users() {
    let body = "let a = vec3f(vec2f(), // one\n 1).y;\nreturn vec4f(a, vec3f(1 / vec3i(p.xyz)));";
    let dialect =
        GlslOptions { version: 450, es: false, remap_clip_space: false, draw_parameters: false };
    let shader = shader("", body).unwrap();
    let expected =
        [(Construct::Constant, 3), (Construct::Division, 5), (Construct::FloatToInteger, 5)];
    let expected = expected.map(|(construct, line)| Repair { construct, line });
    assert_eq!(shader.possible_repairs(Language::Glsl(dialect)), expected);
    assert!(shader.source().lines().nth(4).unwrap().starts_with("return"));
}

#[test]
fn a_long_chain_of_deep_constants_does_not_overflow_the_stack() {
    let (open, close) = ("(".repeat(150), ")".repeat(150));
    let chain: String =
        (0..3000).map(|n| format!("const c{n} = {open}c{}{close} + 1;", n + 1)).collect();
    shader(&(chain + "const c3000 = 0;"), "return p * c0;").unwrap();
}
