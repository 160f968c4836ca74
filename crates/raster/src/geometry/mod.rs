//! From draws to triangles sorted into tiles. The nominal image and the envelope share all of it.
//!
//! A pass is cut into chunks of a few thousand triangles, which are shaded, clipped and binned in
//! parallel. A tile then visits the chunks in order, so it sees its triangles in drawing order.

mod assemble;
mod batch;
mod clip;
mod coverage;
mod fetch;
mod setup;
mod tile;

use std::ops::Range;

pub use batch::{Batch, Block, Quad};
pub use coverage::Coverage;
use proofmark_scene::{Draw, FrontFace, Size};
use rayon::prelude::*;
pub use setup::{Plane, SUBPIXELS, Setup};
pub use tile::*;

use crate::context::{Context, PerPipeline};
use crate::program::{EndlessLoop, Reg};

/// A pass is cut into about this many chunks, each of a number of triangles in this range.
const CHUNKS: u64 = 48;
const CHUNK_TRIANGLES: [u64; 2] = [256, 4096];

/// Runs a program for one draw after another.
pub trait DrawMachine {
    /// Whether its program reads the same in `draw` as it does now.
    fn bindings_match(&self, draw: &Draw) -> bool;

    /// Takes the bindings of `draw`, and runs the prologue on them.
    fn bind(&mut self, draw: &Draw) -> Result<(), EndlessLoop>;
}

/// Runs a vertex program.
pub trait VertexMachine: DrawMachine {
    /// The most vertices in a batch: a multiple of the lanes in a vector.
    fn batch_size(&self) -> usize;

    /// Sets an input to whole vectors of values.
    fn set(&mut self, register: Reg, values: &[f32]);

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
    pixels: [[u16; 2]; 2],
}

impl Triangle {
    /// The first and last column, and the first and last row, that may have a covered sample.
    #[inline(always)]
    pub fn pixels(&self) -> [[i32; 2]; 2] {
        let [[left, right], [top, bottom]] = self.pixels;
        [[left.into(), right.into()], [top.into(), bottom.into()]]
    }
}

/// A triangle with all that scanning and shading it need.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub chunk: &'a Chunk,
    pub triangle: &'a Triangle,
    pub corners: [&'a Vertex; 3],
    pub setup: Setup,
    pub draw: &'a Draw,
}

/// Where to find a triangle.
pub type TriangleRef<'a> = (&'a Chunk, &'a Triangle);

impl<'a> Placed<'a> {
    #[inline(always)]
    pub fn new(context: &Context<'a>, (chunk, triangle): TriangleRef<'a>) -> Self {
        let (corners, draw) =
            (chunk.corners(triangle), &context.pass.draws[triangle.draw as usize]);
        Self { chunk, triangle, corners, setup: Setup::new(corners), draw }
    }

    #[inline(always)]
    pub fn depth(&self) -> Plane {
        self.setup.plane(self.corners.map(|corner| corner.depth))
    }

    pub fn is_front(&self, context: &Context) -> bool {
        self.setup.clockwise == (context.pipeline(self.draw).front_face == FrontFace::Cw)
    }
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
    /// A tile in the high half and a triangle that may touch it in the low half, sorted.
    bins: Vec<u64>,
}

impl Chunk {
    #[inline(always)]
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
    /// `slack` is how far, in pixels, a driver may move any vertex. With it, each row of results is
    /// followed by as many radii of error.
    pub fn new<'a>(
        context: &Context,
        slack: Option<f32>,
        machine: &(dyn Fn(&Draw) -> Box<dyn VertexMachine + 'a> + Sync),
    ) -> Result<Self, EndlessLoop> {
        let build = |machines: &mut PerPipeline<_>, pieces: Vec<Piece>| {
            let mut chunk = Chunk::default();
            for piece in &pieces {
                let draw = &context.pass.draws[piece.draw as usize];
                let machine = machines.get(draw, || machine(draw));
                assemble::add(&mut chunk, context, slack, piece, Box::as_mut(machine))?;
            }
            chunk.bins.sort_unstable();
            Ok(chunk)
        };
        let chunks =
            cut(&context.pass.draws).into_par_iter().map_init(|| PerPipeline::new(context), build);
        chunks.collect::<Result<_, _>>().map(Self)
    }

    /// For each tile of an image, whether any triangle may touch it.
    pub fn reached(&self, size: Size) -> Vec<bool> {
        let mut reached = vec![false; Tile::counts(size)[1] as usize];
        for bin in self.0.iter().flat_map(|chunk| &chunk.bins) {
            reached[(bin >> 32) as usize] = true;
        }
        reached
    }

    /// The triangles that may touch `tile`, in drawing order.
    pub fn within(
        &self,
        tile: &Tile,
    ) -> impl DoubleEndedIterator<Item = TriangleRef<'_>> + use<'_> {
        let [first, next] = [tile.index, tile.index + 1].map(|tile| u64::from(tile) << 32);
        let may_touch = move |chunk: &&Chunk| matches!((chunk.bins.first(), chunk.bins.last()), (Some(&a), Some(&b)) if a < next && b >= first);
        self.0.iter().filter(may_touch).flat_map(move |chunk| {
            let [start, end] =
                [first, next].map(|key| chunk.bins.partition_point(|&bin| bin < key));
            chunk.bins[start..end]
                .iter()
                .map(move |&bin| (chunk, &chunk.triangles[bin as u32 as usize]))
        })
    }
}

fn cut(draws: &[Draw]) -> Vec<Vec<Piece>> {
    let steps = |range: &Range<u32>, step: u32| {
        let end = range.end;
        range
            .clone()
            .step_by(step as usize)
            .map(move |start| start..end.min(start.saturating_add(step)))
    };
    let total: u64 = draws.iter().map(Draw::triangles).sum();
    let size = (total / CHUNKS).clamp(CHUNK_TRIANGLES[0], CHUNK_TRIANGLES[1]) as u32;
    let (mut chunks, mut pieces, mut weight) = (Vec::new(), Vec::new(), 0);
    for (index, draw) in (0..).zip(draws).filter(|(_, draw)| draw.triangles() > 0) {
        let together = (3 * size / draw.elements.len() as u32).max(1);
        for instances in steps(&draw.instances, together) {
            for elements in steps(&draw.elements, 3 * size) {
                weight += elements.len() / 3 * instances.len();
                pieces.push(Piece { draw: index, elements, instances: instances.clone() });
                if weight >= size as usize {
                    chunks.push(std::mem::take(&mut pieces));
                    weight = 0;
                }
            }
        }
    }
    chunks.push(pieces);
    chunks
}
