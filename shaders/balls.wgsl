// Impostors: each ball is a quad that takes its normals from a texture. The y axis points up.

struct Globals {
    light: vec3f, // Unit vector towards the light.
    exponent: f32,
    pixel: vec2f, // The size of a pixel in clip space.
    ambient: f32,
    diffuse: f32,
    specular: f32,
}

struct Ball {
    disc: vec3f, // Centre and radius in pixels, from the bottom left corner.
    color: vec3f,
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(1) @binding(0) var map_sampler: sampler;
@group(1) @binding(1) var normal_map: texture_2d<f32>;
@group(1) @binding(2) var skin_map: texture_2d<f32>;
@group(2) @binding(0) var<uniform> ball: Ball;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f, // From the centre, in radii.
    @location(1) @interpolate(flat, either) color: vec3f,
}

fn place(corner: vec2f, disc: vec3f, color: vec3f) -> Varyings {
    let clip = (disc.xy + corner * disc.z) * globals.pixel - 1.0;
    return Varyings(vec4f(clip, 0.0, 1.0), corner, color);
}

@vertex
fn vs_instanced(
    @location(0) corner: vec2f,
    @location(1) disc: vec4f,
    @location(2) color: vec4f,
) -> Varyings {
    return place(corner, disc.xyz, color.rgb);
}

@vertex
fn vs_single(@location(0) corner: vec2f) -> Varyings {
    return place(corner, ball.disc, ball.color);
}

fn map_position(offset: vec2f) -> vec2f {
    return offset * vec2f(0.5, -0.5) + 0.5;
}

fn shade(offset: vec2f, color: vec3f) -> vec4f {
    let texel = textureSample(normal_map, map_sampler, map_position(offset));
    let normal = normalize(texel.xyz * 2.0 - 1.0);
    let facing = dot(normal, globals.light);
    // The eye is along +z, so only the z of the reflected light matters.
    let reflected = 2.0 * facing * normal.z - globals.light.z;
    let highlight = globals.specular * pow(clamp(reflected, 1e-4, 1.0), globals.exponent);
    return vec4f(color * (globals.ambient + globals.diffuse * max(facing, 0.0)) + highlight, 1.0);
}

@fragment
fn fs_main(in: Varyings) -> @location(0) vec4f {
    let color = shade(in.offset, in.color);
    if dot(in.offset, in.offset) > 1.0 {
        discard;
    }
    return color;
}

@fragment
fn fs_skin(in: Varyings) -> @location(0) vec4f {
    let skin = textureSample(skin_map, map_sampler, map_position(in.offset));
    let color = shade(in.offset, in.color * skin.rgb);
    if dot(in.offset, in.offset) > 1.0 {
        discard;
    }
    return color;
}
