// Sums of sines through a cosine palette.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let t = inputs.time;
    let level = sin(3.0 * p.x + t) + sin(2.5 * (p.x * sin(0.5 * t) + p.y)) + sin(5.0 * length(p - 0.4) - t);
    return vec4f(0.5 + 0.5 * cos(1.3 * level + vec3f(0.0, 2.1, 4.2)), 1.0);
}
