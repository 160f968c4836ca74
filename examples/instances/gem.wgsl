struct Globals {
    model: mat4x4f,
    view_projection: mat4x4f,
    light: vec3f,
}

@group(0) @binding(0) var<uniform> globals: Globals;

struct Facet {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn place(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(4) centre_and_size: vec4f,
    @location(5) color: vec3f,
) -> Facet {
    let point = (globals.model * vec4f(position, 1.0)).xyz * centre_and_size.w + centre_and_size.xyz;
    let facing = dot((globals.model * vec4f(normal, 0.0)).xyz, globals.light);
    return Facet(globals.view_projection * vec4f(point, 1.0), color * (0.55 + 0.45 * facing));
}

@fragment
fn paint(in: Facet) -> @location(0) vec4f {
    return vec4f(in.color, 1.0);
}
