//! The maps of the sticker scene: a seal of approval, and the hammered copper that it is stuck to.

use glam::{Vec2, Vec3, vec2, vec3};
use proofmark_scene::{Image, Size};

use super::noise::Noise;
use super::{normal_texel, smoothstep, texel};

const SEAL: Size = Size::new(384, 384);
const NOISE: Size = Size::new(256, 256);
const WAVES: Size = Size::new(128, 128);
const SCALLOPS: f32 = 18.0;

fn centre(size: Size, x: u32, y: u32) -> Vec2 {
    (vec2(x as f32, y as f32) + 0.5) / size.width as f32
}

/// How far a point of the square from -1 to 1 lies within the scalloped rim, and within the gilding.
fn insets(point: Vec2) -> (f32, f32) {
    let radius = point.length();
    let rim = 0.9 + 0.028 * libm::cosf(SCALLOPS * libm::atan2f(point.y, point.x));
    let stroke = |from: Vec2, to: Vec2| {
        let along = (point - from).dot(to - from) / from.distance_squared(to);
        point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    let bend = vec2(-0.1, 0.27);
    let tick = 0.105 - stroke(vec2(-0.33, 0.03), bend).min(stroke(bend, vec2(0.33, -0.25)));
    let ring = 0.045 - (radius - 0.67).abs();
    (rim - radius, tick.max(ring))
}

/// The decal, whose alpha rises over its bevel; the mask of its gilding; and in ten bits the height
/// that the two add up to, whose differences would show the steps of eight.
pub fn decal_mask_and_relief() -> [Image; 3] {
    let (mut mask, mut relief) = (Vec::new(), Vec::new());
    let decal = Image::from_fn(SEAL, |x, y| {
        let point = centre(SEAL, x, y) * 2.0 - 1.0;
        let (in_rim, in_gilding) = insets(point);
        let (alpha, gilding) =
            (smoothstep(-0.012, 0.05, in_rim), smoothstep(-0.014, 0.018, in_gilding));
        mask.push(texel(Vec3::splat(gilding).extend(1.0)));
        relief.push(ten_bits(Vec3::splat((2.0 * alpha + gilding) / 3.0)));
        let color = vec3(0.80, 0.10, 0.16)
            .lerp(vec3(0.98, 0.95, 0.88), smoothstep(0.66, 0.68, point.length()))
            .lerp(vec3(1.0, 0.80, 0.34), smoothstep(-0.014, -0.002, in_gilding));
        texel(color.extend(alpha))
    });
    [decal, Image { size: SEAL, pixels: mask }, Image { size: SEAL, pixels: relief }]
}

fn ten_bits(values: Vec3) -> [u8; 4] {
    normal_texel(values * 2.0 - 1.0)
}

/// Noise that repeats over the unit square: a blend of four copies that keeps their contrast.
fn tiling(noise: &Noise, uv: Vec2, frequency: f32, octaves: u32) -> f32 {
    let [u, v] = uv.to_array().map(|share| smoothstep(0.0, 1.0, share));
    let weights = [(1.0 - u) * (1.0 - v), u * (1.0 - v), (1.0 - u) * v, u * v];
    let copies = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
    let value = |copy: Vec2| noise.fractal(((uv - copy) * frequency).extend(0.4), octaves);
    let sum: f32 = weights.iter().zip(copies).map(|(weight, copy)| weight * value(copy)).sum();
    sum / weights.iter().map(|weight| weight * weight).sum::<f32>().sqrt()
}

/// Copper and its patina, with metalness in alpha.
pub fn patina(seed: u64) -> Image {
    let noise = Noise::new(seed, 0);
    Image::from_fn(NOISE, |x, y| {
        let value = tiling(&noise, centre(NOISE, x, y), 6.0, 3);
        let green =
            vec3(0.05, 0.33, 0.42).lerp(vec3(0.22, 0.66, 0.62), smoothstep(-0.9, 0.0, value));
        texel(
            green
                .extend(0.1)
                .lerp(vec3(0.96, 0.62, 0.44).extend(1.0), smoothstep(-0.25, 0.2, value)),
        )
    })
}

/// The same noise with no detail, in ten bits: a sixteenth of its slopes along u and v, and itself.
pub fn waves(seed: u64) -> Image {
    let noise = Noise::new(seed, 0);
    let height = |uv: Vec2| tiling(&noise, uv.rem_euclid(Vec2::ONE), 4.0, 1);
    Image::from_fn(WAVES, |x, y| {
        let (uv, step) = (centre(WAVES, x, y), 1.0 / WAVES.width as f32);
        let slope =
            |axis: Vec2| (height(uv + axis * step) - height(uv - axis * step)) / (2.0 * step);
        normal_texel(
            vec3(slope(Vec2::X) / 16.0, slope(Vec2::Y) / 16.0, height(uv))
                .clamp(Vec3::NEG_ONE, Vec3::ONE),
        )
    })
}
