//! The tangents that a model's normal maps need.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, Ops, TangentSpace};

use crate::obj::{Model, Vertex};

/// MikkTSpace compares every two corners at a vertex. This many pairs are allowed in any model, and
/// this many more for each of its corners.
const PAIRS: [usize; 2] = [100_000_000, 100];
/// A model with more is taken this many triangles at a time.
const PART_TRIANGLES: usize = 100;

/// Whether so many triangles meet at the same vertices that their tangents must be made in parts.
pub fn is_crowded(model: &Model) -> bool {
    let mut corners_at = HashMap::<_, usize>::new();
    for &index in &model.indices {
        let Vertex { position, normal, uv, .. } = model.vertices[index as usize];
        let place = [position, normal, uv.extend(0.0)].map(|it| it.to_array().map(f32::to_bits));
        *corners_at.entry(place).or_default() += 1;
    }
    let pairs: usize = corners_at.values().map(|count| count.pow(2)).sum();
    pairs > PAIRS[0] + PAIRS[1] * model.indices.len()
}

/// MikkTSpace tangents, which bakers assume, with the bitangent's hand in w. A vertex whose corners
/// disagree, as on the seam of a mirrored map, is split.
pub fn generate(model: &mut Model, in_parts: bool) -> Vec<[f32; 4]> {
    let mut corners = vec![[0.0; 4]; model.indices.len()];
    let part = if in_parts { 3 * PART_TRIANGLES } else { corners.len() };
    for (indices, tangents) in model.indices.chunks(part).zip(corners.chunks_mut(part)) {
        let mut part = Corners { vertices: &model.vertices, indices, tangents };
        // It has no way to fail, and a corner that it passes over keeps its plain normal.
        _ = bevy_mikktspace::generate_tangents::<_, Portable>(&mut part);
    }
    let (mut vertices, mut tangents, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
    for (index, tangent) in model.indices.iter_mut().zip(corners) {
        *index = *numbers.entry((*index, tangent.map(f32::to_bits))).or_insert_with(|| {
            vertices.push(model.vertices[*index as usize]);
            tangents.push(tangent);
            vertices.len() as u32 - 1
        });
    }
    model.vertices = vertices;
    tangents
}

struct Corners<'a> {
    vertices: &'a [Vertex],
    indices: &'a [u32],
    tangents: &'a mut [[f32; 4]],
}

/// Functions that give the same bits on every machine.
struct Portable;

impl Ops for Portable {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> &Vertex {
        &self.vertices[self.indices[3 * face + corner] as usize]
    }
}

impl Geometry<Portable> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).normal.into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.vertex(face, corner).uv.into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[3 * face + corner] = space.map_or([0.0; 4], |space| space.tangent_encoded());
    }
}
