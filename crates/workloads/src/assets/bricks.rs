//! A wall of bricks that tiles in both directions.

use glam::{Vec3, vec2, vec3};
use proofmark_scene::{Image, Size};

use super::noise::{Noise, Random};
use super::{normal_texel, smoothstep, texel};

/// The side of both maps: a little under one texel per pixel on the torus at 1280x720.
const SIDE: u32 = 384;
const BRICK: Size = Size::new(96, 64);
/// How far a brick stands out of the mortar, in texels.
const RELIEF: f32 = 2.6;

/// The colour map, whose alpha is the strength of the highlight, and the normal map, whose red and
/// green point along rising u and v.
pub fn maps(seed: u64) -> [Image; 2] {
    let size = Size::new(SIDE, SIDE);
    let noise = Noise::new(seed, 0);
    let mut heights = Vec::with_capacity(size.pixels());
    let colors = Image::from_fn(size, |x, y| {
        let row = y / BRICK.height;
        let x = (x + row % 2 * BRICK.width / 2) % SIDE;
        let mut random = Random::new(seed, (row * SIDE + x / BRICK.width).into());
        let [hue, shade, slice] = [(); 3].map(|()| random.between(0.0, 1.0) as f32);

        let half = vec2(BRICK.width as f32, BRICK.height as f32) / 2.0;
        let offset = vec2((x % BRICK.width) as f32, (y % BRICK.height) as f32) + 0.5 - half;
        let corner_radius = 8.0;
        let inset =
            corner_radius - (offset.abs() - half + corner_radius).max(glam::Vec2::ZERO).length();
        // Each brick has noise of its own, which fades out at the mortar, so the maps tile.
        let grain = noise.fractal((offset / 15.0).extend(slice * 100.0), 2);
        heights.push(smoothstep(0.0, 7.5, inset) * (RELIEF + 0.3 * grain));

        let clay = vec3(0.74, 0.25, 0.15).lerp(vec3(0.93, 0.52, 0.25), hue);
        let clay = clay * (0.85 + 0.15 * shade + 0.04 * grain);
        let mortar = vec3(0.50, 0.42, 0.36).extend(0.0);
        texel(mortar.lerp(clay.extend(0.4 + 0.3 * grain), smoothstep(0.3, 4.0, inset)))
    });
    let height = |x: u32, y: u32| heights[(y % SIDE * SIDE + x % SIDE) as usize];
    let normals = Image::from_fn(size, |x, y| {
        let fall_u = height(x + SIDE - 1, y) - height(x + 1, y);
        let fall_v = height(x, y + SIDE - 1) - height(x, y + 1);
        normal_texel(Vec3::new(fall_u, fall_v, 2.0).normalize())
    });
    [colors, normals]
}
