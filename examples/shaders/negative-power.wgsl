// `pow` of a negative base, which WGSL leaves undefined, so the verdict is inconclusive.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let fall = pow(length(p) - 1.6, 2.0);
    return vec4f(0.4 * fall, 0.3, 0.6, 1.0);
}
