// The basins of Newton's method for the cube roots of one.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

fn times(a: vec2f, b: vec2f) -> vec2f {
    return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let roots = array(vec2f(1.0, 0.0), vec2f(-0.5, 0.8660254), vec2f(-0.5, -0.8660254));
    var z = 1.5 * p;
    for (var turn = 0; turn < 16; turn++) {
        let square = times(z, z);
        z = (2.0 * z + square * vec2f(1.0, -1.0) / dot(square, square)) / 3.0;
        for (var root = 0; root < 3; root++) {
            if distance(z, roots[root]) < 0.05 {
                var color = vec3f(0.15);
                color[root] = 1.0;
                return vec4f(color * (1.0 - f32(turn) / 16.0), 1.0);
            }
        }
    }
    return vec4f(0.0, 0.0, 0.1, 1.0);
}
