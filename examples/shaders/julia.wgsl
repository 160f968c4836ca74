// A Julia set, coloured by how near each orbit comes to the axes.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let c = vec2f(-0.4, 0.6) + 0.02 * sin(inputs.time);
    var z = p;
    var nearest = vec2f(1.0);
    var turn = 0u;
    while turn < 24u && dot(z, z) < 4.0 {
        z = mat2x2f(z, vec2f(-z.y, z.x)) * z + c;
        nearest = min(nearest, abs(z));
        turn++;
    }
    return vec4f(sqrt(nearest), f32(turn) / 24.0, 1.0);
}
