// Post-processing: a bright scene through bloom, a filmic curve, a vignette and sRGB.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

fn radiance(at: vec2f) -> vec3f {
    let lamp = 0.04 / (0.01 + dot(at - 0.3, at - 0.3));
    return vec3f(1.0, 0.7, 0.4) * lamp + vec3f(0.05, 0.1, 0.25) * (1.2 - at.y);
}

fn encode(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light < vec3f(0.0031308));
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    var sum = vec4f();
    for (var tap = -6; tap <= 6; tap++) {
        sum += exp(-0.08 * f32(tap * tap)) * vec4f(radiance(p + vec2f(0.05 * f32(tap), 0.0)), 1.0);
    }
    let light = (radiance(p) + sum.rgb / sum.a) / (1.0 + 0.5 * dot(p, p));
    return vec4f(encode(saturate(light * (2.5 * light + 0.03) / (light * (2.4 * light + 0.6) + 0.14))), 1.0);
}
