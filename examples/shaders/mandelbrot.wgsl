// The Mandelbrot set, coloured by a smooth count of turns.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let c = 1.2 * p - vec2f(0.6, 0.0);
    var z = vec2f();
    for (var turn = 0; turn < 64; turn++) {
        z = vec2f(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        if dot(z, z) > 256.0 {
            let count = f32(turn) - log2(log2(dot(z, z))) + 4.0;
            return vec4f(0.5 + 0.5 * cos(0.25 * count + vec3f(3.0, 3.6, 4.0)), 1.0);
        }
    }
    return vec4f(0.02, 0.02, 0.05, 1.0);
}
