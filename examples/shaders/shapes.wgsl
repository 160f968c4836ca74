// Flat shapes from distance functions, chosen by a switch.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

fn outline(kind: i32, at: vec2f) -> f32 {
    switch kind {
        case 0: {
            return length(at) - 0.3;
        }
        case 1, 3: {
            let beyond = abs(at) - vec2f(0.3, 0.1 * f32(kind));
            return length(max(beyond, vec2f())) + min(max(beyond.x, beyond.y), 0.0) - 0.04;
        }
        default: {
            return abs(abs(at.x) + abs(at.y) - 0.3) - 0.05;
        }
    }
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let cell = vec2i(floor(2.0 * p));
    let turn = vec2f(cos(inputs.time + 0.3), sin(inputs.time + 0.3));
    let at = mat2x2f(turn, vec2f(-turn.y, turn.x)) * (fract(2.0 * p) - 0.5);
    let kind = ((cell.x + 2 * cell.y) % 5 + 5) % 5;
    let ink = unpack4x8unorm(0xff4080e0u + 0x00231700u * u32(kind));
    return mix(ink, vec4f(0.95, 0.93, 0.88, 1.0), smoothstep(-0.01, 0.01, outline(kind, at)));
}
