//! From polygons to indexed triangles with a normal at every vertex.

use std::collections::HashMap;
use std::hash::Hash;

use earcut::Earcut;
use glam::{DVec3, Vec2, Vec3};

use super::geometry::{Corner, Geometry};
use super::{Group, Vertex};

/// Where a vertex's normal comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NormalSource {
    File(u32),
    /// A sum over a smoothing group's faces at one position.
    Smooth(u32),
    /// The face itself, so no other face can share the vertex.
    Face,
}

/// The origin, vertices, indices and groups of a model. Faces with no area are dropped.
pub fn build(geometry: &Geometry) -> (DVec3, Vec<Vertex>, Vec<u32>, Vec<Group>) {
    let position = |corner: &Corner| geometry.positions[corner.position as usize];
    let bounds = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    let (low, high) =
        geometry.corners.iter().map(position).fold(bounds, |(l, h), p| (l.min(p), h.max(p)));
    let origin = (low + high) / 2.0;

    let (mut vertices, mut groups) = (Vec::with_capacity(geometry.positions.len()), Vec::new());
    let mut indices = Vec::with_capacity(3 * (geometry.corners.len() - 2 * geometry.faces.len()));
    let mut vertex_numbers = Numbering::new(geometry.positions.len());
    let mut sum_numbers = Numbering::new(geometry.positions.len());
    // The sums of face normals, and the vertices that wait for each.
    let (mut sums, mut smoothed) = (Vec::<DVec3>::new(), Vec::new());
    let mut triangulator = Triangulator::default();
    let (mut points, mut numbers) = (Vec::new(), Vec::new());
    let (mut faces, mut remaining) = (geometry.faces.iter(), &geometry.corners[..]);

    for run in &geometry.runs {
        let start = indices.len() as u32;
        for face in faces.by_ref().take(run.faces) {
            let corners;
            (corners, remaining) = remaining.split_at(face.corners as usize);
            points.clear();
            points.extend(corners.iter().map(position));
            let area = area_vector(&points);
            let Some(face_normal) = area.try_normalize() else { continue };

            numbers.clear();
            for (corner, &point) in corners.iter().zip(&points) {
                let source = match (corner.normal, face.smoothing) {
                    (Some(normal), _) => NormalSource::File(normal),
                    (None, 0) => NormalSource::Face,
                    (None, group) => {
                        let sum = sum_numbers.number(corner.position, group);
                        sums.resize(sum_numbers.count as usize, DVec3::ZERO);
                        sums[sum as usize] += area;
                        NormalSource::Smooth(sum)
                    }
                };
                let number = match source {
                    NormalSource::Face => vertex_numbers.fresh(),
                    shared => vertex_numbers.number(corner.position, (corner.uv, shared)),
                };
                numbers.push(number);
                if (number as usize) < vertices.len() {
                    continue;
                }
                if let NormalSource::Smooth(sum) = source {
                    smoothed.push((number, sum));
                }
                vertices.push(Vertex {
                    position: (point - origin).as_vec3(),
                    normal: corner
                        .normal
                        .map_or(face_normal.as_vec3(), |n| geometry.normals[n as usize]),
                    uv: corner.uv.map_or(Vec2::ZERO, |uv| geometry.uvs[uv as usize]),
                    color: *geometry.colors.get(corner.position as usize).unwrap_or(&Vec3::ONE),
                });
            }
            let triangles = triangulator.split(&points, face_normal);
            indices.extend(triangles.iter().map(|&corner| numbers[corner as usize]));
        }
        let indices = start..indices.len() as u32;
        if !indices.is_empty() {
            groups.push(Group { name: run.name.clone(), material: run.material, indices });
        }
    }
    for (vertex, sum) in smoothed {
        // Where faces cancel out, the first face's normal stays.
        if let Some(normal) = sums[sum as usize].try_normalize() {
            vertices[vertex as usize].normal = normal.as_vec3();
        }
    }
    (origin, vertices, indices, groups)
}

/// A polygon's normal, as long as twice its area.
fn area_vector(points: &[DVec3]) -> DVec3 {
    points[1..].windows(2).map(|pair| (pair[0] - points[0]).cross(pair[1] - points[0])).sum()
}

/// Numbers distinct pairs of a position and a key, from 0. Most positions have one key, which is
/// found without hashing.
struct Numbering<K> {
    first: Vec<Option<(K, u32)>>,
    others: HashMap<(u32, K), u32>,
    count: u32,
}

impl<K: Copy + Eq + Hash> Numbering<K> {
    fn new(positions: usize) -> Self {
        Self { first: vec![None; positions], others: HashMap::new(), count: 0 }
    }

    /// A number that no pair has.
    fn fresh(&mut self) -> u32 {
        self.count += 1;
        self.count - 1
    }

    fn number(&mut self, position: u32, key: K) -> u32 {
        let number = match *self.first[position as usize].get_or_insert((key, self.count)) {
            (first, number) if first == key => number,
            _ => *self.others.entry((position, key)).or_insert(self.count),
        };
        self.count += u32::from(number == self.count);
        number
    }
}

#[derive(Default)]
struct Triangulator {
    earcut: Earcut<f64>,
    corners: Vec<u32>,
}

impl Triangulator {
    /// Three positions in `points` for each triangle, wound like the polygon.
    fn split(&mut self, points: &[DVec3], normal: DVec3) -> &[u32] {
        let faces_front = |[a, b, c]: [u32; 3]| {
            area_vector(&[a, b, c].map(|corner| points[corner as usize])).dot(normal) > 0.0
        };
        match points.len() {
            3 => return &[0, 1, 2],
            4 if faces_front([0, 1, 2]) && faces_front([0, 2, 3]) => return &[0, 1, 2, 0, 2, 3],
            _ => {}
        }
        let (u, v) = normal.any_orthonormal_pair();
        let flat = points.iter().map(|&point| point - points[0]).map(|p| [p.dot(u), p.dot(v)]);
        self.earcut.earcut(flat, &[], &mut self.corners);
        for triangle in self.corners.as_chunks_mut().0 {
            if !faces_front(*triangle) {
                triangle.reverse();
            }
        }
        &self.corners
    }
}
