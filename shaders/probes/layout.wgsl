// A uniform with every kind of padding. Its buffer holds 0, 1, 2 and so on, so each member reads as
// its own offset in words.

struct Inner {
    scalar: f32,
    pair: vec2f,
}

struct Padded {
    first: f32,
    triple: vec3f,
    packed: f32,
    lone: f32,
    pair: vec2f,
    matrix: mat3x3f,
    inner: Inner,
    list: array<vec3f, 2>,
    records: array<Inner, 2>,
    wide: mat2x4f,
    last: f32,
}

@group(1) @binding(0) var<uniform> padded: Padded;
