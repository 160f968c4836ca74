//! Samples so near an edge that a driver may give them to either side.
//!
//! Triangles that share an edge cannot both take such a sample, and if every open edge among them
//! is shared, they cannot all miss it: however the vertices move, the patch has no gap.

use proofmark_scene::ShaderId;
use smallvec::SmallVec;

use crate::context::Context;
use crate::geometry::Placed;

/// Patches are told apart by a bit each. Triangles past this many are taken to be unrelated.
const MAX_RIMS: usize = 32;

/// What makes two vertices one point for a driver: the same position from the same code.
#[derive(Clone, Copy, PartialEq)]
struct Corner<'a> {
    position: &'a [f32],
    code: (ShaderId, &'a str),
}

/// A triangle that may or may not cover a sample.
pub struct Rim<'a> {
    /// The edges that may pass on either side, each from one vertex to the next.
    open_edges: SmallVec<[[Corner<'a>; 2]; 3]>,
    clockwise: bool,
    /// Whether it covers the sample with no vertex moved.
    nominal: bool,
}

impl<'a> Rim<'a> {
    /// `None` if the triangle is certain to cover the sample at `point`, in subpixels.
    pub fn new(context: &Context<'a>, triangle: &Placed<'a>, point: [i32; 2]) -> Option<Self> {
        let (setup, pipeline) = (&triangle.setup, context.pipeline(triangle.draw));
        let corner = |index: usize| Corner {
            position: &triangle.chunk.row(triangle.corners[index % 3].row)[..4],
            code: (pipeline.shader, &pipeline.vertex_entry),
        };
        let open =
            |&index: &usize| setup.edges[index].at(point) <= setup.edges[index].margin(setup.slack);
        let open_edges: SmallVec<_> =
            (0..3).filter(open).map(|index| [corner(index + 1), corner(index + 2)]).collect();
        let nominal = setup.edges.iter().all(|edge| edge.at(point) >= edge.threshold());
        (!open_edges.is_empty()).then_some(Self { open_edges, clockwise: setup.clockwise, nominal })
    }
}

/// What a triangle's neighbours imply for it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bond {
    /// The bit of its patch; 0 if it stands alone.
    pub patch: u32,
    /// No other triangle of the patch covers the sample if this one does.
    pub exclusive: bool,
    /// It is the patch's last triangle, and covers the sample if no other did.
    pub last_resort: bool,
    /// It is the patch's last triangle.
    pub last: bool,
}

/// The bond of each of a sample's rims, given in drawing order.
pub fn bonds(rims: &[&Rim]) -> SmallVec<[Bond; 8]> {
    let mut bonds = SmallVec::from_elem(Bond::default(), rims.len());
    let rims = &rims[..rims.len().min(MAX_RIMS)];
    let mut patches: SmallVec<[usize; 8]> = (0..rims.len()).collect();
    let mut unpaired: SmallVec<[(usize, [Corner; 2]); 8]> = SmallVec::new();
    for (index, rim) in rims.iter().enumerate() {
        for &[from, to] in &rim.open_edges {
            let pairs = |&(other, edge): &(usize, _)| {
                edge == [to, from] && rims[other].clockwise == rim.clockwise
            };
            if let Some(position) = unpaired.iter().rposition(pairs) {
                let (joined, kept) = (patches[unpaired.remove(position).0], patches[index]);
                patches
                    .iter_mut()
                    .filter(|patch| **patch == joined)
                    .for_each(|patch| *patch = kept);
            } else {
                unpaired.push((index, [from, to]));
            }
        }
    }
    for (index, &patch) in patches.iter().enumerate() {
        let members = || (0..rims.len()).filter(|&other| patches[other] == patch);
        let edges = || members().flat_map(|member| &rims[member].open_edges);
        let closed = unpaired.iter().all(|&(owner, _)| patches[owner] != patch);
        let layers = members().filter(|&member| rims[member].nominal).count();
        let last = members().next_back() == Some(index);
        bonds[index] = Bond {
            patch: 1 << patch,
            exclusive: layers <= 1
                && edges().all(|edge| edges().filter(|other| *other == edge).count() == 1),
            last_resort: last && closed && layers > 0,
            last,
        };
    }
    bonds
}
