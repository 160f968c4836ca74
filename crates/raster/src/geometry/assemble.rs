//! Shades the vertices of a piece of a draw, and bins the triangles that can be seen.

use proofmark_scene::{Face, FrontFace, Pipeline};

use super::clip::Clipper;
use super::fetch::{Invocations, Vertices};
use super::{Chunk, Piece, Setup, TILE, Tile, Triangle, VertexMachine};
use crate::context::Context;
use crate::program::EndlessLoop;

/// A vertex that may be further off than this many pixels is taken to be anywhere.
const MAX_SLACK: f32 = 32.0;

pub(super) fn add(
    chunk: &mut Chunk,
    context: &Context,
    slack: Option<f32>,
    piece: &Piece,
    machine: &mut dyn VertexMachine,
) -> Result<(), EndlessLoop> {
    let draw = &context.pass.draws[piece.draw as usize];
    let (linked, pipeline) = (context.linked(draw), context.pipeline(draw));
    let clipper = Clipper { linked, size: context.target.size, snap: context.snap, slack };
    let Vertices { shaded, corners } = Vertices::of(context, draw, piece);
    let (first_row, first_vertex, stride) =
        (chunk.rows.len(), chunk.vertices.len(), clipper.stride());
    let count = shaded.len() * piece.instances.len();
    chunk.rows.resize(first_row + stride * count, 0.0);

    if !machine.bindings_match(draw) {
        machine.bind(draw)?;
    }
    let mut ids = piece.instances.clone().flat_map(|i| shaded.iter().map(move |&v| [v, i]));
    let mut batch = Invocations::default();
    for rows in chunk.rows[first_row..].chunks_mut(stride * machine.batch_size()) {
        let count = rows.len() / stride;
        batch.ids.clear();
        batch.ids.extend(ids.by_ref().take(count));
        for &(input, register) in &linked.vertex.inputs {
            machine.set(register, batch.input(context, draw, input));
        }
        machine.shade_vertices(count, rows)?;
    }

    let mut outcodes = Vec::with_capacity(count);
    chunk.vertices.reserve(count);
    chunk.triangles.reserve(corners.len() / 3 * piece.instances.len());
    for row in (first_row..chunk.rows.len()).step_by(stride) {
        outcodes.push(clipper.outcode(&chunk.rows[row..]));
        chunk.vertices.push(clipper.project(&chunk.rows, row));
    }
    for instance in 0..piece.instances.len() {
        let (outcodes, first) =
            (&outcodes[instance * shaded.len()..], first_vertex + instance * shaded.len());
        for &[p, q, r] in corners.as_chunks::<3>().0 {
            let [a, b, c] = [outcodes[p as usize], outcodes[q as usize], outcodes[r as usize]];
            let corners = [first as u32 + p, first as u32 + q, first as u32 + r];
            let provoking =
                [chunk.vertices[first + p as usize].row, chunk.vertices[first + r as usize].row];
            let triangle =
                Triangle { corners, provoking, draw: piece.draw, pixels: Default::default() };
            if a | b | c == 0 {
                bin(chunk, context, pipeline, triangle);
            } else if (a | b | c) & Clipper::UNDEFINED != 0 {
                chunk.unplaced = Some(piece.draw);
            } else if a & b & c == 0 {
                let polygon = clipper.clip(chunk, corners);
                for pair in polygon.windows(2).skip(1) {
                    bin(
                        chunk,
                        context,
                        pipeline,
                        Triangle { corners: [polygon[0], pair[0], pair[1]], ..triangle },
                    );
                }
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn bin(chunk: &mut Chunk, context: &Context, pipeline: &Pipeline, triangle: Triangle) {
    let corners = chunk.corners(&triangle);
    if !corners.iter().all(|corner| corner.slack <= MAX_SLACK) {
        chunk.unplaced = Some(triangle.draw);
        return;
    }
    let setup = Setup::new(corners);
    let front = setup.clockwise == (pipeline.front_face == FrontFace::Cw);
    let culled = pipeline.cull == Some(if front { Face::Front } else { Face::Back });
    let position = |corner: usize| &chunk.row(corners[corner].row)[..4];
    let invisible = if setup.is_sliver() {
        // A driver may find a sliver facing either way, unless two of its corners are one point.
        setup.slack == 0.0 || (0..3).any(|corner| position(corner) == position((corner + 1) % 3))
    } else {
        culled
    };
    if invisible {
        return;
    }
    let Some([columns, rows]) = setup.pixels(context) else { return };
    let across = Tile::counts(context.target.size)[0];
    let tiles = |[first, last]: [i32; 2]| first as u32 / TILE as u32..last as u32 / TILE as u32 + 1;
    for row in tiles(rows) {
        for column in tiles(columns) {
            chunk.bins.push(u64::from(row * across + column) << 32 | chunk.triangles.len() as u64);
        }
    }
    let pixels = [columns, rows].map(|ends| ends.map(|at| at as u16));
    chunk.triangles.push(Triangle { pixels, ..triangle });
}
