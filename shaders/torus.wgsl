// Dot3 bump mapping, lit in view space.

struct Globals {
    projection: mat4x4f,
    model_view: mat4x4f, // Rigid, so it also carries directions.
    light: vec3f, // Unit vector towards the light.
    exponent: f32,
    uv_scale: vec2f,
    specular: f32,
    masking: f32, // 1 if the colour map's alpha masks the highlight, else 0.
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(1) @binding(0) var map_sampler: sampler;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var normal_map: texture_2d<f32>;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) to_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec3f,
    @location(3) uv: vec2f,
}

@vertex
fn vs_main(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec3f,
    @location(3) uv: vec2f,
) -> Varyings {
    let in_view = globals.model_view * vec4f(position, 1.0);
    return Varyings(
        globals.projection * in_view,
        -in_view.xyz,
        (globals.model_view * vec4f(normal, 0.0)).xyz,
        (globals.model_view * vec4f(tangent, 0.0)).xyz,
        uv * globals.uv_scale,
    );
}

@fragment
fn fs_main(in: Varyings) -> @location(0) vec4f {
    let color = textureSample(color_map, map_sampler, in.uv);
    let bump = textureSample(normal_map, map_sampler, in.uv).xyz * 2.0 - 1.0;
    let bitangent = cross(in.tangent, in.normal);
    let normal = normalize(in.tangent * bump.x + bitangent * bump.y + in.normal * bump.z);
    let diffuse = max(dot(normal, globals.light), 0.0);
    let reflected = dot(reflect(-globals.light, normal), normalize(in.to_eye));
    let gloss = globals.specular * mix(1.0, color.a, globals.masking);
    let highlight = gloss * pow(clamp(reflected, 1e-4, 1.0), globals.exponent);
    return vec4f(color.rgb * diffuse + highlight, 1.0);
}
