struct Wheel {
    turns: f32,
    blades: f32,
    aspect: f32, // Height over width.
}

@group(0) @binding(0) var<uniform> wheel: Wheel;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

// Corner 0 is the hub; corners 1 and 2 are on the rim, half a blade's spacing apart.
@vertex
fn vs_main(@builtin(vertex_index) corner: u32, @builtin(instance_index) blade: u32) -> Varyings {
    let place = (f32(blade) + 0.5 * f32(corner)) / wheel.blades;
    let angle = 6.2831853 * (place + wheel.turns);
    let radius = select(0.9, 0.0, corner == 0u);
    let position = radius * vec2f(cos(angle) * wheel.aspect, sin(angle));
    let hue = 0.5 + 0.5 * cos(6.2831853 * (place + vec3f(0.0, 0.33, 0.67)));
    return Varyings(vec4f(position, 0.0, 1.0), mix(vec3f(1.0), hue, radius));
}

@fragment
fn fs_main(in: Varyings) -> @location(0) vec4f {
    return vec4f(in.color, 1.0);
}
