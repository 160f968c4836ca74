// A user's model, two-sided and lit in view space.

const LIGHT = vec3f(-0.1, 0.55, 0.829); // Unit vector towards the light.

struct Globals {
    projection: mat4x4f,
    model_view: mat4x4f, // Rigid, so it also carries directions.
}

struct Material {
    emissive: vec3f,
    ambient: vec3f,
    diffuse: vec3f,
    specular: vec3f,
    exponent: f32,
    // For each map, the scale and then the offset of its texture coordinates.
    color_place: vec4f,
    specular_place: vec4f,
    normal_place: vec4f,
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(1) @binding(0) var<uniform> material: Material;
@group(2) @binding(0) var map_sampler: sampler;
@group(2) @binding(1) var color_map: texture_2d<f32>;
@group(2) @binding(2) var specular_map: texture_2d<f32>;
@group(2) @binding(3) var normal_map: texture_2d<f32>;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec3f,
}

struct Colored {
    @builtin(position) position: vec4f,
    @location(0) front: vec3f,
    @location(1) back: vec3f,
}

struct Surface {
    @builtin(position) position: vec4f,
    @location(0) to_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec3f,
    @location(4) tangent: vec4f, // With the hand of the bitangent in w.
}

fn transform(in: Vertex, tangent: vec4f) -> Surface {
    let in_view = globals.model_view * vec4f(in.position, 1.0);
    return Surface(
        globals.projection * in_view,
        -in_view.xyz,
        (globals.model_view * vec4f(in.normal, 0.0)).xyz,
        in.uv,
        in.color,
        vec4f((globals.model_view * vec4f(tangent.xyz, 0.0)).xyz, tangent.w),
    );
}

fn shade(surface: Surface, front: bool, tint: vec3f, gloss: vec3f) -> vec3f {
    // A file's normals may cancel out within a triangle, so their length is kept from zero.
    let side = select(-1.0, 1.0, front);
    let normal = surface.normal * side * inverseSqrt(max(dot(surface.normal, surface.normal), 1e-6));
    let facing = max(dot(normal, LIGHT), 0.0);
    let reflected = dot(reflect(-LIGHT, normal), normalize(surface.to_eye));
    let highlight = pow(clamp(reflected, 1e-4, 1.0), material.exponent) * facing;
    // The sky lights what faces up a little more, which keeps shapes readable in the shade.
    let light = 0.25 + 0.08 * normal.y + 0.1 * material.ambient + 0.75 * facing;
    let base = material.diffuse * surface.color * tint;
    return material.emissive + base * light + 0.5 * material.specular * gloss * highlight;
}

fn map_position(uv: vec2f, place: vec4f) -> vec2f {
    return uv * place.xy + place.zw;
}

fn shade_with_maps(surface: Surface, front: bool) -> vec4f {
    let tint = textureSample(color_map, map_sampler, map_position(surface.uv, material.color_place));
    let gloss = textureSample(specular_map, map_sampler, map_position(surface.uv, material.specular_place));
    return vec4f(shade(surface, front, tint.rgb, gloss.rgb), 1.0);
}

@vertex
fn vs_flat(in: Vertex) -> Colored {
    let color = material.emissive + material.diffuse * in.color;
    return Colored(transform(in, vec4f()).position, color, color);
}

@vertex
fn vs_lit(in: Vertex) -> Colored {
    let surface = transform(in, vec4f());
    let white = vec3f(1.0);
    return Colored(surface.position, shade(surface, true, white, white), shade(surface, false, white, white));
}

@vertex
fn vs_surface(in: Vertex) -> Surface {
    return transform(in, vec4f());
}

@vertex
fn vs_tangent(in: Vertex, @location(4) tangent: vec4f) -> Surface {
    return transform(in, tangent);
}

@fragment
fn fs_colored(in: Colored, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return vec4f(select(in.back, in.front, front), 1.0);
}

@fragment
fn fs_phong(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return vec4f(shade(in, front, vec3f(1.0), vec3f(1.0)), 1.0);
}

@fragment
fn fs_mapped(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return shade_with_maps(in, front);
}

@fragment
fn fs_bumped(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let texel = textureSample(normal_map, map_sampler, map_position(in.uv, material.normal_place));
    let bump = texel.xyz * 2.0 - 1.0;
    let bitangent = cross(in.normal, in.tangent.xyz) * in.tangent.w;
    var bent = in;
    bent.normal = in.tangent.xyz * bump.x + bitangent * bump.y + in.normal * bump.z;
    return shade_with_maps(bent, front);
}
