//! Reads indices and attributes into a vertex program's inputs.

use proofmark_scene::{BufferUsage, Draw, StepMode, VertexFormat};

use super::Piece;
use crate::context::Context;
use crate::program::Input;
use proofmark_simd::LANES;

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
#[derive(Default)]
pub struct Invocations {
    /// Each one's vertex index and instance index.
    pub ids: Vec<[u32; 2]>,
    values: Vec<f32>,
}

impl Invocations {
    /// An input of each, padded with zeros to whole vectors.
    pub fn input(&mut self, context: &Context, draw: &Draw, input: Input) -> &[f32] {
        self.values.clear();
        match input {
            Input::Location { location, component, .. } => {
                self.attribute(context, draw, location, component as usize);
            }
            Input::VertexIndex => self.fill(|[vertex, _]| f32::from_bits(vertex)),
            Input::InstanceIndex => self.fill(|[_, instance]| f32::from_bits(instance)),
            _ => self.fill(|_| f32::from_bits(!0)),
        }
        self.values.resize(self.ids.len().next_multiple_of(LANES), 0.0);
        &self.values
    }

    fn fill(&mut self, value: impl Fn([u32; 2]) -> f32) {
        self.values.extend(self.ids.iter().map(|&ids| value(ids)));
    }

    fn attribute(&mut self, context: &Context, draw: &Draw, location: u32, component: usize) {
        let mut buffers = context.pipeline(draw).vertex_buffers.iter().zip(draw.vertex_buffers);
        let found = buffers.find_map(|(layout, buffer)| {
            let attribute =
                layout.attributes.iter().find(|attribute| attribute.location == location)?;
            Some((layout, attribute, context.buffer(buffer?)))
        });
        let (layout, attribute, bytes) = found.expect("a valid draw feeds every input");
        let words = bytes[attribute.offset as usize..].as_chunks::<4>().0;
        let first = |[vertex, instance]: [u32; 2]| {
            let element = if layout.step == StepMode::Vertex { vertex } else { instance };
            element as usize * (layout.stride as usize / 4)
        };
        match attribute.format {
            format if component >= format.components() as usize => {
                let one = if format == VertexFormat::Uint32 { f32::from_bits(1) } else { 1.0 };
                self.fill(|_| if component == 3 { one } else { 0.0 });
            }
            VertexFormat::Unorm8x4 => {
                self.fill(|ids| f32::from(words[first(ids)][component]) / 255.0)
            }
            _ => self.fill(|ids| f32::from_ne_bytes(words[first(ids) + component])),
        }
    }
}
