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
@group(1) @binding(1) var shadow_map: texture_depth_2d;
@group(1) @binding(2) var nearer: sampler_comparison;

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

// Only the pass's depth buffer is used. Its colours show what the sun sees.
@fragment
fn cast_shadow(in: Surface) -> @location(0) vec4f {
    return vec4f(vec3f(in.position.z), 1.0);
}

@fragment
fn shade(in: Surface) -> @location(0) vec4f {
    let normal = normalize(in.normal);
    let from_sun = lighting.sun * vec4f(in.point + 0.01 * normal, 1.0);
    let lit = textureSampleCompare(shadow_map, nearer, from_sun.xy * vec2f(0.5, -0.5) + 0.5, from_sun.z);
    let facing = max(dot(normal, normalize(lighting.sun_position)), 0.0);
    return vec4f(lighting.color * (0.32 + 0.08 * normal.z + 0.7 * facing * lit), 1.0);
}
