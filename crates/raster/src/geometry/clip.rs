//! Clips triangles to the depth range and to a band around the image, and projects vertices.

use proofmark_scene::Size;
use smallvec::SmallVec;

use super::{Chunk, SUBPIXELS, Vertex};
use crate::program::{Interpolation, Linked};

/// Triangles are clipped at this multiple of the image's half size, which keeps the integer edge
/// functions in range and spares most triangles from clipping.
const GUARD_BAND: f64 = 2.0;
const PLANES: usize = 6;

pub struct Clipper<'a> {
    pub linked: &'a Linked,
    pub size: Size,
    /// [`Context::snap`](crate::context::Context::snap).
    pub snap: i32,
    /// How far, in pixels, a driver may move any vertex. With it, rows have radii.
    pub slack: Option<f32>,
}

impl Clipper<'_> {
    /// The bit of an outcode for a position that is not a finite number.
    pub const UNDEFINED: u8 = 1 << PLANES;

    fn values(&self) -> usize {
        self.linked.vertex.outputs.len()
    }

    /// The length of a row.
    pub fn stride(&self) -> usize {
        self.values() << u8::from(self.slack.is_some())
    }

    #[inline(always)]
    fn position(&self, row: &[f32]) -> [[f64; 4]; 2] {
        let four = |four: &[f32]| [four[0].into(), four[1].into(), four[2].into(), four[3].into()];
        let errors = if self.slack.is_some() { &row[self.values()..][..4] } else { &[0.0; 4] };
        [four(&row[..4]), four(errors)]
    }

    /// How far inside each plane a vertex is. The depth planes give way by the vertex's error, so
    /// that all that a driver may draw is kept; fragments beyond them are then optional.
    #[inline]
    fn distances(&self, row: &[f32]) -> [f64; PLANES] {
        let [[x, y, z, w], [_, _, z_error, w_error]] = self.position(row);
        let band = GUARD_BAND * w;
        [z + z_error, w - z + z_error + w_error, band + x, band - x, band + y, band - y]
    }

    /// A bit for each plane that a vertex is outside.
    #[inline]
    pub fn outcode(&self, row: &[f32]) -> u8 {
        if !self.position(row).as_flattened().iter().sum::<f64>().is_finite() {
            return Self::UNDEFINED;
        }
        (0..)
            .zip(self.distances(row))
            .map(|(plane, distance)| u8::from(distance < 0.0) << plane)
            .sum()
    }

    /// The vertex of the row at `start`. It means nothing if the row's outcode is not 0.
    #[inline(always)]
    pub fn project(&self, rows: &[f32], start: usize) -> Vertex {
        let [[x, y, z, w], errors] = self.position(&rows[start..]);
        let weight = 1.0 / w;
        let [x, y, z] = [x, y, z].map(|value| value * weight);
        let error = |axis: usize, value: f64| {
            (errors[axis] + value.abs() * errors[3]) / (w - errors[3]).max(0.0)
        };
        let half = [self.size.width, self.size.height].map(|side| f64::from(side) / 2.0);
        let snap = |ndc: f64, half: f64| {
            // Shifted so that truncation rounds to the nearest subpixel.
            let shifted =
                (ndc.clamp(-GUARD_BAND, GUARD_BAND) + GUARD_BAND) * half * f64::from(SUBPIXELS);
            let origin = ((GUARD_BAND - 1.0) * half * f64::from(SUBPIXELS)) as i32;
            ((shifted + 0.5 * f64::from(self.snap)) as i32 - origin) & -self.snap
        };
        let mut vertex = Vertex {
            at: [snap(x, half[0]), snap(-y, half[1])],
            depth: z as f32,
            weight: weight as f32,
            row: start as u32,
            ..Vertex::default()
        };
        if let Some(slack) = self.slack {
            vertex.slack = slack + (error(0, x) * half[0]).max(error(1, y) * half[1]) as f32;
            vertex.depth_slack = error(2, z) as f32;
        }
        vertex
    }

    /// The vertices of what remains of a triangle.
    pub fn clip(&self, chunk: &mut Chunk, corners: [u32; 3]) -> SmallVec<[u32; 9]> {
        let mut polygon = SmallVec::from_slice(&corners);
        for plane in 0..PLANES {
            let distance = |&vertex: &u32| {
                self.distances(chunk.row(chunk.vertices[vertex as usize].row))[plane]
            };
            let distances: SmallVec<[f64; 9]> = polygon.iter().map(distance).collect();
            let before = std::mem::take(&mut polygon);
            for (index, &vertex) in before.iter().enumerate() {
                let next = (index + 1) % before.len();
                let inside = distances[index] >= 0.0;
                polygon.extend(inside.then_some(vertex));
                if inside != (distances[next] >= 0.0) {
                    // Always from the inside out, so that triangles that share the edge agree.
                    let (from, to) = if inside { (index, next) } else { (next, index) };
                    let along = distances[from] / (distances[from] - distances[to]);
                    if along > 0.0 {
                        polygon.push(self.between(chunk, [before[from], before[to]], along));
                    }
                }
            }
        }
        polygon
    }

    fn between(&self, chunk: &mut Chunk, ends: [u32; 2], along: f64) -> u32 {
        let [from, to] = ends.map(|vertex| chunk.vertices[vertex as usize].row as usize);
        let start = chunk.rows.len();
        let mix = |rows: &[f32], index: usize, along: f64| {
            f64::from(rows[from + index]) * (1.0 - along) + f64::from(rows[to + index]) * along
        };
        let along_on_screen = along * f64::from(chunk.rows[to + 3]) / mix(&chunk.rows, 3, along);
        for index in 0..self.stride() {
            let value = index % self.values();
            let linear = value >= 4 && self.linked.varyings[value - 4].0 == Interpolation::Linear;
            let mut mixed =
                mix(&chunk.rows, index, if linear { along_on_screen } else { along }) as f32;
            if index != value {
                let size = chunk.rows[from + value].abs() + chunk.rows[to + value].abs();
                mixed = mixed.abs() + crate::envelope::precision::CLIPPING * size;
            }
            chunk.rows.push(mixed);
        }
        chunk.vertices.push(self.project(&chunk.rows, start));
        chunk.vertices.len() as u32 - 1
    }
}
