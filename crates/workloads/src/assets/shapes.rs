//! Simple solids, two units across and wound counter-clockwise from outside.

use glam::{Vec2, Vec3, vec2, vec3};

use super::sin_cos_turns;
use crate::obj::Vertex;

/// Indexed triangles.
#[derive(Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

impl Mesh {
    /// Adds a grid of quads. `point` gives a position and a normal from texture coordinates,
    /// whose v points down.
    fn grid(&mut self, [columns, rows]: [u32; 2], point: impl Fn(Vec2) -> (Vec3, Vec3)) {
        let (first, stride) = (self.vertices.len() as u32, columns + 1);
        for index in 0..stride * (rows + 1) {
            let uv = vec2(
                (index % stride) as f32 / columns as f32,
                (index / stride) as f32 / rows as f32,
            );
            let (position, normal) = point(uv);
            self.vertices.push(Vertex { position, normal, uv, color: Vec3::ONE });
        }
        let corners =
            (0..rows).flat_map(|row| (0..columns).map(move |column| row * stride + column));
        let quad = [0, stride, stride + 1, 0, stride + 1, 1];
        self.indices.extend(corners.flat_map(|corner| quad.map(|step| first + corner + step)));
    }

    fn square(&mut self, centre: Vec3, right: Vec3, up: Vec3) {
        let position = |uv: Vec2| centre + right * (2.0 * uv.x - 1.0) + up * (1.0 - 2.0 * uv.y);
        self.grid([1, 1], |uv| (position(uv), right.cross(up)));
    }

    /// A square that faces +z. In clip space it covers the target.
    pub fn quad() -> Self {
        let mut mesh = Self::default();
        mesh.square(Vec3::ZERO, Vec3::X, Vec3::Y);
        mesh
    }

    /// A square that faces +y.
    pub fn plane() -> Self {
        let mut mesh = Self::default();
        mesh.square(Vec3::ZERO, Vec3::X, Vec3::NEG_Z);
        mesh
    }

    pub fn cube() -> Self {
        let mut mesh = Self::default();
        for [right, up] in [[Vec3::X, Vec3::Y], [Vec3::NEG_Z, Vec3::Y], [Vec3::X, Vec3::NEG_Z]] {
            mesh.square(right.cross(up), right, up);
            mesh.square(up.cross(right), -right, up);
        }
        mesh
    }

    /// A sphere about y, with `segments` steps around its equator.
    pub fn sphere(segments: u32) -> Self {
        let mut mesh = Self::default();
        mesh.grid([segments, segments / 2], |uv| {
            // The seam and the poles must be the same bits from every side.
            let ((sin, cos), (radius, y)) =
                (sin_cos_turns(uv.x.fract()), sin_cos_turns(uv.y / 2.0));
            let radius = radius.max(0.0);
            let direction = vec3(-radius * sin, y, -radius * cos);
            (direction, direction)
        });
        mesh
    }
}
