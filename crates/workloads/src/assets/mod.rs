//! Textures and models made by code.

pub mod bricks;
pub mod earth;
pub mod noise;
pub mod seal;
pub mod shapes;
pub mod tableware;

use glam::{UVec4, Vec3, Vec4};
use proofmark_scene::Format;

/// The texel that stores `color`.
pub fn texel(color: Vec4) -> [u8; 4] {
    color.to_array().map(|value| (value * 255.0 + 0.5) as u8)
}

/// The format of normal maps. Lighting magnifies a filter's error, which more bits keep small.
pub const NORMAL_FORMAT: Format = Format::Rgb10a2Unorm;

/// The texel of [`NORMAL_FORMAT`] that stores a direction.
pub fn normal_texel(normal: Vec3) -> [u8; 4] {
    let largest = UVec4::from(NORMAL_FORMAT.largest()).as_vec4();
    NORMAL_FORMAT.pack(((normal * 0.5 + 0.5).extend(1.0) * largest + 0.5).as_uvec4().into())
}

/// Eases from 0 at `from` to 1 at `to`, which may be the lower of the two.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The sine and cosine of an angle in whole turns.
pub fn sin_cos_turns(turns: f32) -> (f32, f32) {
    libm::sincosf(turns * std::f32::consts::TAU)
}
