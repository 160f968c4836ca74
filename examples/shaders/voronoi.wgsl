// Cells around scattered points, darkened towards their walls.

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

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let at = 4.0 * p;
    var nearest = vec2f(8.0);
    var tint = vec2f();
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let cell = vec2i(floor(at)) + vec2i(x, y);
            let gap = distance(at, vec2f(cell) + hash(cell));
            if gap < nearest.x {
                nearest = vec2f(gap, nearest.x);
                tint = hash(cell.yx);
            } else {
                nearest.y = min(nearest.y, gap);
            }
        }
    }
    return vec4f(vec3f(tint, 0.8) * smoothstep(-0.05, 0.2, nearest.y - nearest.x), 1.0);
}
