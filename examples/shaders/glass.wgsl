// A glass ball that refracts stripes, each colour by its own index.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

fn backdrop(ray: vec3f) -> f32 {
    return 0.5 + 0.45 * sin(14.0 * asin(clamp(0.8 * ray.x + 0.5 * ray.y, -0.99, 0.99)) + inputs.time);
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    let ray = normalize(vec3f(p, -3.0));
    let inside = 0.64 - dot(p, p);
    if inside <= 0.0 {
        return vec4f(vec3f(backdrop(ray)), 1.0);
    }
    let normal = faceForward(vec3f(p, sqrt(inside)), ray, vec3f(0.0, 0.0, 1.0)) / 0.8;
    var color: vec3f;
    for (var channel = 0; channel < 3; channel++) {
        color[channel] = backdrop(refract(ray, normal, 1.0 / (1.4 + 0.04 * f32(channel))));
    }
    return vec4f(mix(color, vec3f(1.0), pow(saturate(1.0 - normal.z) + 0.001, 3.0)), 1.0);
}
