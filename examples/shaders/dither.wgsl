// Post-processing: a gradient cut to four levels by an ordered dither, in bit operations.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    var rank = 0u;
    for (var bit = 0u; bit < 3u; bit++) {
        let pair = (vec2u(pixel.x ^ pixel.y, pixel.y) >> vec2u(bit)) & vec2u(1u);
        rank = (rank << 2u) | (pair.x << 1u) | pair.y;
    }
    let color = vec3f(position.xy / inputs.resolution, 0.5 + 0.3 * sin(inputs.time));
    return vec4f(floor(3.0 * color + (f32(rank) + 0.5) / 64.0) / 3.0, 1.0);
}
