struct Placement {
    model: mat4x4f,
    view_projection: mat4x4f,
}

struct Lighting {
    sun: mat4x4f,
    sun_position: vec3f,
    color: vec3f,
}

@group(0) @binding(0) var<uniform> placement: Placement;
@group(1) @binding(0) var<uniform> lighting: Lighting;
@group(1) @binding(1) var shadow_map: texture_2d<f32>;

struct Surface {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
}

@vertex
fn place(@location(0) position: vec3f, @location(1) normal: vec3f) -> Surface {
    let point = placement.model * vec4f(position, 1.0);
    return Surface(placement.view_projection * point, point.xyz, (placement.model * vec4f(normal, 0.0)).xyz);
}

// A channel holds eight bits, so green carries what red has no room for.
@fragment
fn store_depth(in: Surface) -> @location(0) vec4f {
    let steps = in.position.z * 255.0;
    return vec4f(floor(steps) / 255.0, fract(steps), 0.0, 1.0);
}

@fragment
fn shade(in: Surface) -> @location(0) vec4f {
    let normal = normalize(in.normal);
    let from_sun = lighting.sun * vec4f(in.point + 0.01 * normal, 1.0);
    let uv = clamp(from_sun.xy * vec2f(0.5, -0.5) + 0.5, vec2f(0.0), vec2f(0.999));
    let stored = textureLoad(shadow_map, vec2i(uv * vec2f(textureDimensions(shadow_map))), 0);
    let lit = select(0.0, 1.0, from_sun.z < stored.r + stored.g / 255.0);
    let facing = max(dot(normal, normalize(lighting.sun_position)), 0.0);
    return vec4f(lighting.color * (0.32 + 0.08 * normal.z + 0.7 * facing * lit), 1.0);
}
