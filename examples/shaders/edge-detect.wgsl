// Post-processing: a Sobel filter over a field of blobs.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

const SOBEL = mat3x3f(-1.0, -2.0, -1.0, 0.0, 0.0, 0.0, 1.0, 2.0, 1.0);

fn picture(at: vec2f) -> f32 {
    var sum = 0.0;
    for (var k = 1.0; k < 5.0; k += 1.0) {
        let offset = at - vec2f(sin(2.0 * k + inputs.time), 0.6 * cos(3.0 * k));
        sum += 0.06 / (0.001 + dot(offset, offset));
    }
    return smoothstep(0.8, 1.2, sum);
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    var slope = vec2f();
    for (var k = 0; k < 9; k++) {
        let at = vec2i(k % 3, k / 3);
        slope += vec2f(SOBEL[at.x][at.y], SOBEL[at.y][at.x]) * picture(p + 0.01 * vec2f(at - 1));
    }
    return vec4f(0.5 + 0.25 * slope, picture(p), 1.0);
}
