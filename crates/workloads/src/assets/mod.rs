//! Textures and models made by code.

pub mod bricks;
pub mod earth;
pub mod noise;
pub mod tableware;

use glam::{Vec3, Vec4};

/// The texel that stores `color`.
pub fn texel(color: Vec4) -> [u8; 4] {
    color.to_array().map(|value| (value * 255.0 + 0.5) as u8)
}

/// The texel that stores a direction.
pub fn normal_texel(normal: Vec3) -> [u8; 4] {
    texel((normal * 0.5 + 0.5).extend(1.0))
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
