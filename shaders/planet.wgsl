// A sphere that is really a quad. The y axis points down.

const PI = 3.14159265;
// The least depth of a point on the sphere, which keeps atan2 and the gradients finite at the rim.
const RIM = 0.02;

struct Globals {
    light: vec3f, // Unit vector towards the light.
    turn: f32, // The map's u at the centre of the disc.
    extent: vec2f, // The radius in clip space.
    radius: f32, // The radius in pixels.
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(1) @binding(0) var map_sampler: sampler;
@group(1) @binding(1) var map: texture_2d<f32>;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f, // From the centre, in radii.
}

@vertex
fn vs_main(@location(0) corner: vec2f) -> Varyings {
    return Varyings(vec4f(corner * globals.extent, 0.0, 1.0), vec2f(corner.x, -corner.y));
}

fn sphere_normal(offset: vec2f) -> vec3f {
    return vec3f(offset, sqrt(max(1.0 - dot(offset, offset), RIM * RIM)));
}

// The u is not wrapped: it runs past the map's edges.
fn map_position(normal: vec3f) -> vec2f {
    let longitude = atan2(normal.x, normal.z);
    let latitude = asin(clamp(normal.y, -0.9999, 0.9999));
    return vec2f(longitude * (0.5 / PI) + globals.turn, latitude * (1.0 / PI) + 0.5);
}

fn shade(normal: vec3f, ground: vec4f) -> vec4f {
    // Fades out over the last pixel of the disc.
    let coverage = saturate((1.0 - dot(normal.xy, normal.xy)) * 0.5 * globals.radius);
    return vec4f(ground.rgb * max(dot(normal, globals.light), 0.0), coverage);
}

// The sampler wraps, and the mip level comes from the derivatives of map_position.
@fragment
fn fs_grad(in: Varyings) -> @location(0) vec4f {
    let n = sphere_normal(in.offset);
    let ring = max(1.0 - n.y * n.y, RIM * RIM); // The squared radius of the parallel.
    let scale = vec2f(0.5 / PI, 1.0 / PI) / globals.radius;
    let along_x = vec2f(1.0 / n.z, 0.0) * scale;
    let along_y = vec2f(n.x * n.y / (n.z * ring), inverseSqrt(ring)) * scale;
    return shade(n, textureSampleGrad(map, map_sampler, map_position(n), along_x, along_y));
}

// Wraps by hand. Where u jumps from 1 to 0, a map with mip levels shows its smallest as a seam.
@fragment
fn fs_fract(in: Varyings) -> @location(0) vec4f {
    let n = sphere_normal(in.offset);
    let uv = map_position(n);
    return shade(n, textureSample(map, map_sampler, vec2f(fract(uv.x), uv.y)));
}
