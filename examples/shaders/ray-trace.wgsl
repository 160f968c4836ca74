// Mirror spheres on a chequered floor, with three bounces.

struct Inputs {
    resolution: vec2f,
    time: f32,
}

@group(0) @binding(0) var<uniform> inputs: Inputs;

struct Hit {
    distance: f32,
    normal: vec3f,
    color: vec3f,
}

fn try_sphere(origin: vec3f, ray: vec3f, centre: vec3f, color: vec3f, hit: ptr<function, Hit>) {
    let along = dot(centre - origin, ray);
    let inside = along * along - dot(centre - origin, centre - origin) + 1.0;
    if inside <= 0.0 {
        return;
    }
    let entry = along - sqrt(inside);
    if entry > 0.001 && entry < hit.distance {
        *hit = Hit(entry, origin + entry * ray - centre, color);
    }
}

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let p = vec2f(1.0, -1.0) * (2.0 * position.xy - inputs.resolution) / inputs.resolution.y;
    var origin = vec3f(0.0, 0.6, 5.0);
    var ray = normalize(vec3f(p.x, p.y - 0.3, -2.2));
    var color = vec3f();
    var weight = 1.0;
    for (var bounce = 0; bounce < 3; bounce++) {
        var hit = Hit(30.0, vec3f(), vec3f());
        let to_floor = (origin.y + 1.0) / max(-ray.y, 0.001);
        if ray.y < 0.0 && to_floor < hit.distance {
            let tile = vec2i(floor((origin + to_floor * ray).xz));
            hit = Hit(to_floor, vec3f(0.0, 1.0, 0.0), vec3f(0.3 + 0.6 * f32((tile.x ^ tile.y) & 1)));
        }
        try_sphere(origin, ray, vec3f(-1.1, 0.0, 0.0), vec3f(0.9, 0.2, 0.2), &hit);
        try_sphere(origin, ray, vec3f(1.1, 0.0, -0.5), vec3f(0.2, 0.4, 0.9), &hit);
        if hit.distance >= 30.0 {
            color += weight * mix(vec3f(0.9), vec3f(0.3, 0.5, 0.9), abs(ray.y));
            break;
        }
        color += 0.65 * weight * hit.color * (0.6 + 0.4 * hit.normal.y);
        weight *= 0.35;
        origin += hit.distance * ray + 0.002 * hit.normal;
        ray = reflect(ray, hit.normal);
    }
    return vec4f(color, 1.0);
}
