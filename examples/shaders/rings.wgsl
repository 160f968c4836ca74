// A lone fragment shader: proofmark run examples/shaders/rings.wgsl

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let point = (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let source = vec2f(0.6, 0.15 * sin(inputs.time));
    let waves = sin(22.0 * distance(point, source) - 3.0 * inputs.time)
        + sin(22.0 * distance(point, -source) - 3.0 * inputs.time);
    return vec4f(mix(vec3f(0.05, 0.16, 0.35), vec3f(0.55, 0.9, 0.95), 0.5 + 0.25 * waves), 1.0);
}
