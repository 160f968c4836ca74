// Sphere tracing of two blended solids over a floor.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

fn field(at: vec3f) -> f32 {
    let ball = length(at - vec3f(-0.5, 0.1 * sin(inputs.time), 0.0)) - 0.6;
    let box = length(max(abs(at - vec3f(0.55, -0.1, 0.0)) - 0.35, vec3f())) - 0.1;
    let blend = saturate(0.5 + (box - ball) / 0.6);
    return min(mix(box, ball, blend) - 0.3 * blend * (1.0 - blend), at.y + 0.7);
}

fn normal_at(at: vec3f) -> vec3f {
    let e = vec2f(0.01, 0.0);
    return normalize(vec3f(field(at + e.xyy), field(at + e.yxy), field(at + e.yyx)) - field(at));
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let eye = vec3f(0.0, 0.6, 3.0);
    let ray = normalize(vec3f(p.x, p.y - 0.5, -2.0));
    var travelled = 0.0;
    for (var step = 0; step < 64 && travelled < 12.0; step++) {
        let gap = field(eye + travelled * ray);
        if gap < 0.002 {
            let light = 0.55 + 0.45 * dot(normal_at(eye + travelled * ray), vec3f(0.48, 0.64, 0.6));
            return vec4f(vec3f(0.95, 0.7, 0.45) * light, 1.0);
        }
        travelled += gap;
    }
    return vec4f(0.45, 0.6, 0.85 - 0.2 * p.y, 1.0);
}
