//! An Earth-like equirectangular map.

use glam::{Vec3, vec3};
use proofmark_scene::{Image, Size};
use rayon::prelude::*;

use super::noise::Noise;
use super::{sin_cos_turns, smoothstep, texel};

/// Climate varies slowly, so it is computed on this grid and interpolated.
const COLUMNS: usize = 256;
const ROWS: usize = 128;

/// The map, with north at the top. Noise is taken on the sphere, so it has no seam and no pinch.
pub fn map(size: Size, seed: u64) -> Image {
    let noise = Noise::new(seed, 0);
    let grid: Vec<Vec3> = (0..(COLUMNS + 1) * (ROWS + 1))
        .into_par_iter()
        .map(|index| {
            let u = (index % (COLUMNS + 1)) as f32 / COLUMNS as f32;
            let v = (index / (COLUMNS + 1)) as f32 / ROWS as f32;
            climate(&noise, on_sphere(sin_cos_turns(u), sin_cos_turns(v / 2.0)))
        })
        .collect();
    let centre = |index: usize, count: u32| (index as f32 + 0.5) / count as f32;
    let meridians: Vec<_> =
        (0..size.width as usize).map(|x| sin_cos_turns(centre(x, size.width))).collect();
    let mut pixels = vec![[0; 4]; size.pixels()];
    pixels.par_chunks_mut(size.width as usize).enumerate().for_each(|(y, row)| {
        let v = centre(y, size.height);
        let parallel = sin_cos_turns(v / 2.0);
        for (x, pixel) in row.iter_mut().enumerate() {
            let point = on_sphere(meridians[x], parallel);
            let climate = interpolate(&grid, centre(x, size.width), v);
            let detail = noise.fractal(point * 27.0, 2);
            *pixel = texel(color(climate, detail, point.y.abs()).extend(1.0));
        }
    });
    Image { size, pixels }
}

fn on_sphere(longitude: (f32, f32), from_pole: (f32, f32)) -> Vec3 {
    vec3(longitude.0 * from_pole.0, from_pole.1, longitude.1 * from_pole.0)
}

/// Elevation, dryness and cloudiness, each about 0 on average.
fn climate(noise: &Noise, point: Vec3) -> Vec3 {
    let swirl = Vec3::from([11.0, 23.0, 37.0].map(|shift| noise.at(point * 2.3 + shift)));
    vec3(
        noise.fractal(point * 1.5 + swirl * 0.2, 5),
        noise.fractal(point * 2.2 + 50.0, 3),
        // Stretched along the parallels, as winds would.
        noise.fractal(point * vec3(2.0, 4.5, 2.0) + swirl * 0.8 + 70.0, 4),
    )
}

fn interpolate(grid: &[Vec3], u: f32, v: f32) -> Vec3 {
    let (x, y) = (u * COLUMNS as f32, v * ROWS as f32);
    let (column, row) = (x as usize, y as usize);
    let along = |row: usize| {
        let start = row * (COLUMNS + 1) + column;
        grid[start].lerp(grid[start + 1], x - column as f32)
    };
    along(row).lerp(along(row + 1), y - row as f32)
}

/// `polar` runs from 0 at the equator to 1 at either pole.
fn color(climate: Vec3, detail: f32, polar: f32) -> Vec3 {
    let height = climate.x + 0.055 * detail - 0.08;
    let sea = vec3(0.05, 0.19, 0.46)
        .lerp(vec3(0.08, 0.31, 0.60), smoothstep(-0.5, -0.05, height))
        .lerp(vec3(0.16, 0.52, 0.68), smoothstep(-0.09, 0.02, height));
    let subtropics = smoothstep(0.35, 0.0, (polar - 0.38).abs());
    let dryness = climate.y + 0.4 * subtropics + 0.1 * detail;
    let land = vec3(0.16, 0.40, 0.17)
        .lerp(vec3(0.45, 0.55, 0.25), smoothstep(-0.25, 0.2, dryness))
        .lerp(vec3(0.86, 0.73, 0.47), smoothstep(0.15, 0.5, dryness))
        .lerp(vec3(0.52, 0.45, 0.35), smoothstep(0.3, 0.65, height + 0.1 * detail));
    let ice = smoothstep(0.90, 0.93, polar + 0.13 * height + 0.01 * detail);
    let cloud = 0.88 * smoothstep(0.1, 0.7, climate.z + 0.11 * detail);
    sea.lerp(land * (1.0 + 0.08 * detail), smoothstep(-0.015, 0.025, height))
        .lerp(vec3(0.92, 0.95, 0.98), ice)
        .lerp(Vec3::ONE, cloud)
}
