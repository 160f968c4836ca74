//! Reads indices and attributes into a vertex program's inputs.

use proofmark_scene::{BufferUsage, Draw, StepMode, VertexFormat};

use super::Piece;
use crate::context::Context;
use crate::program::Input;
use crate::simd::{LANES, Lanes, truth};

/// The vertices that one instance of a piece needs.
pub struct Vertices {
    /// The vertex indices to shade.
    pub shaded: Vec<u32>,
    /// For each corner of each triangle, its position in `shaded`.
    pub corners: Vec<u32>,
}

impl Vertices {
    pub(super) fn of(context: &Context, draw: &Draw, piece: &Piece) -> Self {
        let elements = piece.elements.clone();
        let indices: Vec<u32> =
            match draw.indices.map(|indices| (indices, context.resources[indices.buffer].usage)) {
                Some((indices, BufferUsage::Index(format))) => {
                    let bytes = context.buffer(indices.buffer);
                    elements
                        .map(|at| {
                            format.read(bytes, at as usize).wrapping_add_signed(indices.base_vertex)
                        })
                        .collect()
                }
                _ => elements.collect(),
            };
        let lowest = indices.iter().copied().min().unwrap_or(0);
        let highest = indices.iter().copied().max().unwrap_or(0);
        // Shading the whole range shares vertices between triangles, unless the range is sparse.
        if ((highest - lowest) as usize) < indices.len() {
            Self {
                shaded: (lowest..=highest).collect(),
                corners: indices.iter().map(|i| i - lowest).collect(),
            }
        } else {
            Self { corners: (0..indices.len() as u32).collect(), shaded: indices }
        }
    }
}

/// The vertices of one batch.
pub struct Batch {
    pub count: usize,
    pub vertex: [u32; LANES],
    pub instance: [u32; LANES],
}

impl Batch {
    pub fn input(&self, context: &Context, draw: &Draw, input: Input) -> Lanes {
        let (location, component) = match input {
            Input::Location { location, component, .. } => (location, component as usize),
            Input::VertexIndex => return Lanes(self.vertex.map(f32::from_bits)),
            Input::InstanceIndex => return Lanes(self.instance.map(f32::from_bits)),
            _ => return Lanes::from_fn(|lane| truth(lane < self.count)),
        };
        let mut buffers = context.pipeline(draw).vertex_buffers.iter().zip(draw.vertex_buffers);
        let found = buffers.find_map(|(layout, buffer)| {
            let attribute =
                layout.attributes.iter().find(|attribute| attribute.location == location)?;
            Some((layout, attribute, context.buffer(buffer?)))
        });
        let (layout, attribute, bytes) = found.expect("a valid draw feeds every input");
        if component >= attribute.format.components() as usize {
            let one =
                if attribute.format == VertexFormat::Uint32 { f32::from_bits(1) } else { 1.0 };
            return Lanes::splat(if component == 3 { one } else { 0.0 });
        }
        let elements = if layout.step == StepMode::Vertex { &self.vertex } else { &self.instance };
        let (words, stride) =
            (bytes[attribute.offset as usize..].as_chunks::<4>().0, layout.stride as usize / 4);
        let mut values = Lanes::default();
        for (value, &element) in values.iter_mut().zip(&elements[..self.count]) {
            let first = element as usize * stride;
            *value = match attribute.format {
                VertexFormat::Unorm8x4 => f32::from(words[first][component]) / 255.0,
                _ => f32::from_ne_bytes(words[first + component]),
            };
        }
        values
    }
}
