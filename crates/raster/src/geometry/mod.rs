//! From draws to triangles sorted into tiles. The nominal image and the envelope share all of it.
//!
//! A pass is cut into chunks of a few thousand triangles, which are shaded, clipped and binned in
//! parallel. A tile then visits the chunks in order, so it sees its triangles in drawing order.

mod assemble;
mod clip;
mod coverage;
mod fetch;
mod quads;
mod setup;

use std::ops::Range;

pub use coverage::{BLOCK, BLOCKS, Coverage, TILE, Tile};
use proofmark_scene::Draw;
pub use quads::Quads;
use rayon::prelude::*;
pub use setup::{Plane, SUBPIXELS, Setup};

use crate::context::{Context, PerPipeline};
use crate::program::{EndlessLoop, Reg};
use crate::simd::Lanes;

const CHUNK_TRIANGLES: u32 = 2048;

/// Runs vertex programs.
pub trait VertexMachine<'a> {
    /// Whether each row of results is followed by as many radii of error.
    const BOUNDED: bool;

    fn bind(&mut self, draw: &Draw) -> Result<(), EndlessLoop>;

    fn set(&mut self, register: Reg, values: &Lanes);

    /// Runs one batch and writes a row for each of its `count` vertices.
    fn shade_vertices(&mut self, count: usize, rows: &mut [f32]) -> Result<(), EndlessLoop>;
}

/// A vertex in the image.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vertex {
    /// In subpixels.
    pub at: [i32; 2],
    pub depth: f32,
    /// 1/w.
    pub weight: f32,
    /// How far, in pixels, a driver may put it from `at`; 0 for the nominal image.
    pub slack: f32,
    pub depth_slack: f32,
    /// Where its row starts in [`Chunk::rows`].
    pub row: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    /// Positions in [`Chunk::vertices`].
    pub corners: [u32; 3],
    /// The rows of the first and the last vertex before clipping, for flat values.
    pub provoking: [u32; 2],
    pub draw: u32,
}

/// Consecutive triangles of a pass.
#[derive(Default)]
pub struct Chunk {
    /// For each vertex its clip position and varyings; for the envelope, then their radii.
    pub rows: Vec<f32>,
    pub vertices: Vec<Vertex>,
    triangles: Vec<Triangle>,
    /// A draw with a vertex that could be anywhere.
    pub unplaced: Option<u32>,
    /// Pairs of a tile and a triangle that may touch it, sorted.
    bins: Vec<(u32, u32)>,
}

impl Chunk {
    pub fn corners(&self, triangle: &Triangle) -> [&Vertex; 3] {
        let [a, b, c] = triangle.corners;
        [&self.vertices[a as usize], &self.vertices[b as usize], &self.vertices[c as usize]]
    }

    pub fn row(&self, start: u32) -> &[f32] {
        &self.rows[start as usize..]
    }
}

/// The triangles of a pass.
pub struct Geometry(pub Vec<Chunk>);

/// Some instances of some of a draw's triangles.
struct Piece {
    draw: u32,
    elements: Range<u32>,
    instances: Range<u32>,
}

impl Geometry {
    /// `slack` is how far, in pixels, a driver may move any vertex.
    pub fn new<'a, M: VertexMachine<'a>>(
        context: &'a Context<'a>,
        slack: f32,
        machine: impl Fn(&Draw) -> M + Sync,
    ) -> Result<Self, EndlessLoop> {
        let build = |machines: &mut PerPipeline<M>, pieces: Vec<Piece>| {
            let mut chunk = Chunk::default();
            for piece in &pieces {
                let draw = &context.pass.draws[piece.draw as usize];
                assemble::add(
                    &mut chunk,
                    context,
                    slack,
                    piece,
                    machines.get(draw, || machine(draw)),
                )?;
            }
            chunk.bins.sort_unstable();
            Ok(chunk)
        };
        let chunks =
            cut(&context.pass.draws).into_par_iter().map_init(|| PerPipeline::new(context), build);
        chunks.collect::<Result<_, _>>().map(Self)
    }

    /// The triangles that may touch `tile`, in drawing order.
    pub fn within(&self, tile: &Tile) -> impl DoubleEndedIterator<Item = (&Chunk, &Triangle)> {
        let index = tile.index;
        self.0.iter().flat_map(move |chunk| {
            let [start, end] =
                [index, index + 1].map(|tile| chunk.bins.partition_point(|bin| bin.0 < tile));
            chunk.bins[start..end].iter().map(move |bin| (chunk, &chunk.triangles[bin.1 as usize]))
        })
    }
}

fn cut(draws: &[Draw]) -> Vec<Vec<Piece>> {
    let steps = |range: &Range<u32>, step: u32| {
        let end = range.end;
        range.clone().step_by(step as usize).map(move |start| start..end.min(start + step))
    };
    let (mut chunks, mut pieces, mut weight) = (Vec::new(), Vec::new(), 0);
    for (index, draw) in (0..).zip(draws).filter(|(_, draw)| draw.triangles() > 0) {
        let together = (3 * CHUNK_TRIANGLES / draw.elements.len() as u32).max(1);
        for instances in steps(&draw.instances, together) {
            for elements in steps(&draw.elements, 3 * CHUNK_TRIANGLES) {
                weight += elements.len() / 3 * instances.len();
                pieces.push(Piece { draw: index, elements, instances: instances.clone() });
                if weight >= CHUNK_TRIANGLES as usize {
                    chunks.push(std::mem::take(&mut pieces));
                    weight = 0;
                }
            }
        }
    }
    chunks.push(pieces);
    chunks
}
