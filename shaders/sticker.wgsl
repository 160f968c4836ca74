// A ball with a sticker on it, which reflects a cube map of the moons around it. It is lit in world
// space, where the ball has a radius of 1 and lies at the origin.

struct Globals {
    light: vec3f, // Unit vector towards the light.
    clip: f32, // The decal shows where its alpha is above this.
    eye: vec3f,
    decal_scale: f32,
    drift: vec2f, // Added to the noise's texture coordinates.
    bump: f32, // The height of the sticker.
    displacement: f32,
    turn: mat4x4f, // The ball's rotation.
}

struct View {
    projection: mat4x4f, // From world space.
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(1) @binding(0) var<uniform> view: View;
@group(2) @binding(0) var repeating: sampler;
@group(2) @binding(1) var noise_map: texture_2d<f32>; // Colour, with metalness in alpha.
@group(2) @binding(2) var wave_map: texture_2d<f32>; // A slope in red and green, and a height.
@group(3) @binding(0) var clamping: sampler;
@group(3) @binding(1) var decal_map: texture_2d<f32>;
@group(3) @binding(2) var mask_map: texture_2d<f32>;
@group(3) @binding(3) var environment: texture_cube<f32>;
@group(3) @binding(4) var relief_map: texture_2d<f32>; // The sum of the decal's alpha and the mask.

struct Prop {
    @builtin(position) position: vec4f,
    @location(0) normal: vec3f,
    @location(1) color: vec3f,
}

@vertex
fn vs_prop(@location(0) normal: vec3f, @location(1) sphere: vec4f, @location(2) color: vec4f) -> Prop {
    return Prop(view.projection * vec4f(sphere.xyz + normal * sphere.w, 1.0), normal, color.rgb);
}

@fragment
fn fs_moon(in: Prop) -> @location(0) vec4f {
    let facing = 0.5 + 0.5 * dot(normalize(in.normal), globals.light);
    return vec4f(in.color * (0.22 + 0.85 * facing * facing), 1.0);
}

// Dusk: a dark floor, a warm horizon, a blue sky, and a glow around the light.
@fragment
fn fs_sky(in: Prop) -> @location(0) vec4f {
    let direction = normalize(in.normal);
    let above = mix(vec3f(0.95, 0.80, 0.66), vec3f(0.36, 0.52, 0.80), smoothstep(0.0, 0.9, direction.y));
    let sky = mix(vec3f(0.30, 0.27, 0.32), above, smoothstep(-0.55, 0.1, direction.y));
    return vec4f(mix(sky, vec3f(1.0), smoothstep(0.8, 0.97, dot(direction, globals.light))), 1.0);
}

struct Surface {
    @builtin(position) position: vec4f,
    @location(0) point: vec3f, // On the ball as it is before any displacement.
    @location(1) normal: vec3f,
    @location(2) uv: vec2f, // From the middle of the sticker.
}

// A stereographic projection, which keeps the sticker's shapes. Its far pole is never in view.
fn flatten(direction: vec3f) -> vec2f {
    return vec2f(direction.x, -direction.y) / max(1.0 + direction.z, 0.2);
}

fn place(direction: vec3f, radius: f32, normal: vec3f) -> Surface {
    let point = (globals.turn * vec4f(direction, 0.0)).xyz;
    let turned = (globals.turn * vec4f(normal, 0.0)).xyz;
    return Surface(view.projection * vec4f(point * radius, 1.0), point, turned, flatten(direction));
}

@vertex
fn vs_ball(@location(0) direction: vec3f) -> Surface {
    return place(direction, 1.0, direction);
}

@vertex
fn vs_displaced(@location(0) direction: vec3f) -> Surface {
    let at = vec2f(direction.x, -direction.y) * 0.5 - 2.0 * globals.drift;
    let wave = textureSampleLevel(wave_map, repeating, at, 0.0).xyz * 2.0 - 1.0;
    let radius = 1.0 + globals.displacement * wave.z;
    // The map holds a sixteenth of the slope, and spans two units of x and y.
    let slope = vec3f(wave.x, -wave.y, 0.0) * 8.0 * globals.displacement;
    return place(direction, radius, direction * (1.0 + dot(slope, direction)) - slope);
}

// How much the sticker rises over a step in its texture coordinates.
fn rise(at: vec2f, step: vec2f) -> f32 {
    let ahead = textureSampleLevel(relief_map, clamping, at + step, 0.0).r;
    let behind = textureSampleLevel(relief_map, clamping, at - step, 0.0).r;
    return 0.5 * globals.bump * (ahead - behind);
}

// Tilts a normal by the sticker's slope, which is measured across the image, so the mesh needs no
// tangents. A derivative of the height itself would come in blocks of 2x2 pixels.
fn bumped(normal: vec3f, point: vec3f, on_decal: vec2f) -> vec3f {
    let along_x = dpdx(point);
    let across_x = cross(dpdy(point), normal);
    let across_y = cross(normal, along_x);
    // Rows run downwards, so the area of a front face is negative.
    let area = min(dot(along_x, across_x), -1e-9);
    let slope = rise(on_decal, dpdx(on_decal)) * across_x + rise(on_decal, dpdy(on_decal)) * across_y;
    return normalize(normal - slope / area);
}

@fragment
fn fs_ball(in: Surface) -> @location(0) vec4f {
    let base = textureSample(noise_map, repeating, in.uv * 0.5 + globals.drift);
    let on_decal = in.uv / globals.decal_scale + 0.5;
    let decal = textureSample(decal_map, clamping, on_decal);
    let mask = textureSample(mask_map, clamping, on_decal).r;
    let normal = bumped(in.normal, in.point, on_decal);

    let stuck = decal.a > globals.clip;
    let color = select(base.rgb, decal.rgb, stuck);
    let metalness = select(base.a, mask, stuck);
    let to_eye = normalize(globals.eye - in.point);
    let mirrored = textureSampleLevel(environment, clamping, reflect(-to_eye, normal), 0.0).rgb;
    let diffuse = color * (0.35 + 0.65 * max(dot(normal, globals.light), 0.0));
    let lacquered = 0.85 * diffuse + select(0.15, 0.35, stuck) * mirrored * mirrored;
    return vec4f(mix(lacquered, color * (0.15 + mirrored), metalness), 1.0);
}
