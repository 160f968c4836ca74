// A sunset from single scattering, summed along each ray.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

const SCATTERING = vec3f(0.06, 0.14, 0.33);

fn air_mass(rise: f32) -> f32 {
    return inverseSqrt(rise * rise + 0.004);
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let ray = normalize(vec3f(p.x, p.y + 1.0, 2.0));
    let sun = normalize(vec3f(0.4, 0.12 + 0.05 * sin(inputs.time), 1.0));
    let cosine = dot(ray, sun);
    let phase = 0.6 * (1.0 + cosine * cosine) + 0.01 / pow(1.81 - 1.8 * cosine, 1.5) * 0.2;
    var light = vec3f();
    for (var layer = 0; layer < 16; layer++) {
        let below = (f32(layer) + 0.5) / 16.0;
        let passed = below * air_mass(ray.y) + (1.0 - below) * air_mass(sun.y);
        light += exp(-SCATTERING * passed) * SCATTERING * air_mass(ray.y) / 16.0;
    }
    return vec4f(tanh(2.5 * phase * light), 1.0);
}
