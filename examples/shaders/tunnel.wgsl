// A tunnel in polar coordinates, fading into the distance.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let radius = max(length(p), 0.02);
    let pattern = sin(8.0 * atan2(p.y, p.x)) * sin(5.0 / radius + 3.0 * inputs.time);
    let wall = mix(vec3f(0.1, 0.2, 0.5), vec3f(1.0, 0.75, 0.3), smoothstep(-0.3, 0.3, pattern));
    return vec4f(wall * min(radius, 1.0), 1.0);
}
