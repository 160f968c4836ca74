// A receding grid whose lines are smoothed by derivatives.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let depth = 1.0 / (1.25 - p.y);
    let ground = 4.0 * vec2f(p.x * depth, depth + 0.1 * inputs.time);
    let to_line = abs(fract(ground - 0.5) - 0.5) / fwidth(ground);
    let line = 1.0 - saturate(min(to_line.x, to_line.y) - 0.5);
    return vec4f(mix(vec3f(0.08, 0.02, 0.2), vec3f(1.0, 0.3, 0.8), line), 1.0);
}
