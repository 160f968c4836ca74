// A shader whose work is in proportion to STEPS, which the trials beside it replace.

const STEPS = 200u;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var state = u32(position.x) + 8192u * u32(position.y);
    for (var step = 0u; step < STEPS; step++) {
        state = (state ^ (state >> 15u)) * 2246822519u + step;
    }
    return vec4f(vec3f(vec3u(state >> 24u, state >> 16u, state >> 8u) & vec3u(255u)) / 255.0, 1.0);
}
