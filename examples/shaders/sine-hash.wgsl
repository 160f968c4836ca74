// Static from the sine of large numbers. A device whose sine is not the reference's is inconclusive.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let grain = fract(sin(dot(position.xy + inputs.time, vec2f(17.31, 91.77))) * 51357.13);
    return vec4f(vec3f(grain), 1.0);
}
