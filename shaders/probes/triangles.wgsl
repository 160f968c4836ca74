// What most probes start from: vertices that are given in clip space, each with one value.

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) value: vec4f,
}

@vertex
fn vs_main(@location(0) position: vec4f, @location(1) value: vec4f) -> Varyings {
    return Varyings(position, value);
}
