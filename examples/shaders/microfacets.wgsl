// A grid of spheres with GGX highlights: rougher to the right, more metallic upwards.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

const PI = 3.14159265;

fn reflectance(normal: vec3f, light: vec3f, base: vec3f, roughness: f32, metal: f32) -> vec3f {
    let halfway = normalize(light + vec3f(0.0, 0.0, 1.0));
    let facing = max(dot(normal, light), 0.0);
    let alpha2 = pow(roughness, 4.0);
    let peak = pow(max(dot(normal, halfway), 0.001), 2.0) * (alpha2 - 1.0) + 1.0;
    let k = (roughness + 1.0) * (roughness + 1.0) / 8.0;
    let visibility = 0.25 / (mix(facing, 1.0, k) * mix(normal.z, 1.0, k));
    let fresnel = mix(mix(vec3f(0.04), base, metal), vec3f(1.0), pow(1.0 - halfway.z, 5.0));
    return facing * ((1.0 - metal) * base / PI + fresnel * visibility * alpha2 / (PI * peak * peak));
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let cell = floor(p * 1.5 + 0.5);
    let offset = (p * 1.5 - cell) * 2.2;
    if dot(offset, offset) >= 1.0 {
        discard;
    }
    let normal = vec3f(offset, sqrt(1.0 - dot(offset, offset)));
    let roughness = clamp(0.55 + 0.12 * cell.x, 0.15, 1.0);
    let lit = 3.0 * reflectance(normal, vec3f(-0.48, 0.6, 0.64), vec3f(1.0, 0.6, 0.25), roughness, 0.5 + 0.5 * cell.y);
    return vec4f(pow((lit + 0.02) / (lit + 1.0), vec3f(1.0 / 2.2)), 1.0);
}
