// Three ways to light an untextured model, in view space.

struct Globals {
    projection: mat4x4f,
    light: vec3f, // Unit vector towards the light.
}

struct Material {
    ambient: vec3f,
    diffuse: vec3f,
    specular: vec3f,
    exponent: f32,
}

struct Placement {
    model_view: mat4x4f, // Rigid, so it also carries directions.
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(1) @binding(0) var<uniform> placement: Placement;
@group(2) @binding(0) var<uniform> material: Material;

struct Colored {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

struct Surface {
    @builtin(position) position: vec4f,
    @location(0) to_eye: vec3f,
    @location(1) normal: vec3f,
}

fn transform(position: vec3f, normal: vec3f) -> Surface {
    let in_view = placement.model_view * vec4f(position, 1.0);
    let turned = placement.model_view * vec4f(normal, 0.0);
    return Surface(globals.projection * in_view, -in_view.xyz, turned.xyz);
}

fn phong(surface: Surface) -> vec3f {
    let normal = normalize(surface.normal);
    let diffuse = max(dot(normal, globals.light), 0.0);
    let reflected = dot(reflect(-globals.light, normal), normalize(surface.to_eye));
    let highlight = pow(clamp(reflected, 1e-4, 1.0), material.exponent);
    return material.ambient + material.diffuse * diffuse + material.specular * highlight;
}

@vertex
fn vs_flat(@location(0) position: vec3f, @location(1) normal: vec3f) -> Colored {
    return Colored(transform(position, normal).position, material.ambient);
}

@vertex
fn vs_lit(@location(0) position: vec3f, @location(1) normal: vec3f) -> Colored {
    let surface = transform(position, normal);
    return Colored(surface.position, phong(surface));
}

@vertex
fn vs_surface(@location(0) position: vec3f, @location(1) normal: vec3f) -> Surface {
    return transform(position, normal);
}

@fragment
fn fs_colored(in: Colored) -> @location(0) vec4f {
    return vec4f(in.color, 1.0);
}

@fragment
fn fs_phong(in: Surface) -> @location(0) vec4f {
    return vec4f(phong(in), 1.0);
}
