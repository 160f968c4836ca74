struct Given { model: mat4x4f, sun: mat4x4f, turn: mat2x2f, count: i32, on: u32, time: f32 }
@group(0) @binding(0) var<uniform> given: Given;
@group(0) @binding(2) var<storage> list: array<u32>;
@group(1) @binding(0) var sky: texture_cube<f32>;
@group(1) @binding(1) var pages: texture_2d_array<f32>;
@group(1) @binding(2) var tiled: sampler;

@vertex
fn place(@location(0) at: vec3f, @location(4) shift: vec2f) -> @builtin(position) vec4f {
    return given.sun * given.model * vec4f(at.xy + shift, at.z, 1);
}

@fragment
fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureSample(sky, tiled, at.xyz) + textureSample(pages, tiled, at.xy, list[given.on]);
}
