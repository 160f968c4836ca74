// Five octaves of gradient noise, from an integer hash.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

fn hash(cell: vec2i) -> vec2f {
    var v = vec2u(cell) * 1664525u + 1013904223u;
    v += v.yx * 2654435761u + vec2u(1u, 77u);
    v ^= v >> vec2u(15u);
    v = (v + v.yx * vec2u(3u, 5u)) * 2246822519u;
    return vec2f(v >> vec2u(8u)) / 16777216.0;
}

fn noise(at: vec2f) -> f32 {
    let inside = fract(at);
    var corners: array<f32, 4>;
    for (var k = 0; k < 4; k++) {
        let corner = vec2i(k & 1, k >> 1u);
        corners[k] = dot(hash(vec2i(floor(at)) + corner) * 2.0 - 1.0, inside - vec2f(corner));
    }
    let ease = inside * inside * inside * (inside * (inside * 6.0 - 15.0) + 10.0);
    return mix(mix(corners[0], corners[1], ease.x), mix(corners[2], corners[3], ease.x), ease.y);
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    var at = 1.7 * p + vec2f(0.1 * inputs.time, 0.0);
    var cover = 0.0;
    for (var weight = 1.0; weight > 0.05; weight *= 0.5) {
        cover += weight * noise(at);
        at = mat2x2f(1.6, 1.2, -1.2, 1.6) * at;
    }
    return vec4f(mix(vec3f(0.25, 0.5, 0.9), vec3f(1.0), smoothstep(-0.1, 0.6, cover)), 1.0);
}
