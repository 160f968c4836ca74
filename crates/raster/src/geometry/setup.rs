//! A triangle's edges and gradients.

use super::Vertex;
use crate::context::Context;
use proofmark_simd::*;

/// Vertices are snapped to this many positions per pixel.
pub const SUBPIXELS: i32 = 256;
/// From this [`Setup::strain`] on, nothing is assumed of a triangle's facing or of its gradients.
const SLIVER_STRAIN: f32 = 0.75;

/// A function of subpixels that is 0 on the edge and positive inside.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// Its slopes across and down.
    pub a: i32,
    pub b: i32,
    /// A point on it.
    through: [i32; 2],
}

impl Edge {
    #[inline(always)]
    pub fn at(&self, [x, y]: [i32; 2]) -> i64 {
        let (x, y) = (x - self.through[0], y - self.through[1]);
        i64::from(self.a) * i64::from(x) + i64::from(self.b) * i64::from(y)
    }

    /// The least value that is inside. A point on the edge belongs to a top or a left edge.
    #[inline(always)]
    pub fn threshold(&self) -> i64 {
        i64::from(!(self.a > 0 || (self.a == 0 && self.b > 0)))
    }

    /// The most that the value changes when the edge's ends move by `slack` pixels on each axis.
    #[inline(always)]
    pub fn margin(&self, slack: f32) -> i64 {
        (slack * SUBPIXELS as f32 * (self.a.abs() + self.b.abs()) as f32) as i64 + 1
    }
}

/// A quantity that is linear across the image.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plane {
    origin: [f32; 2],
    value: f32,
    /// Per pixel.
    pub slope: [f32; 2],
}

impl Plane {
    #[inline(always)]
    pub fn at<S: Simd>(&self, [x, y]: [Floats<S>; 2]) -> Floats<S> {
        fma(x - self.origin[0], self.slope[0], (y - self.origin[1]) * self.slope[1]) + self.value
    }

    /// [`Plane::at`] for one point.
    pub fn at_point(&self, [x, y]: [f32; 2]) -> f32 {
        (x - self.origin[0]).mul_add(self.slope[0], (y - self.origin[1]) * self.slope[1])
            + self.value
    }

    /// The most that it changes over a step of one pixel on each axis.
    #[inline(always)]
    pub fn steepness(&self) -> f32 {
        self.slope[0].abs() + self.slope[1].abs()
    }
}

/// A triangle, ready to be scanned.
#[derive(Clone, Copy)]
pub struct Setup {
    /// Edge `i` is opposite corner `i`, and runs from corner `i + 1` to corner `i + 2`.
    pub edges: [Edge; 3],
    pub clockwise: bool,
    /// How far, in pixels, a driver may move any corner.
    pub slack: f32,
    /// Pixels per unit of an edge function's slope; infinite if the triangle has no area.
    scale: f32,
}

impl Setup {
    #[inline(always)]
    pub fn new([p, q, r]: [&Vertex; 3]) -> Self {
        let edge = |sign: i32, through @ [x0, y0]: [i32; 2], [x1, y1]: [i32; 2]| Edge {
            a: sign * (y0 - y1),
            b: sign * (x1 - x0),
            through,
        };
        let area = edge(1, q.at, r.at).at(p.at);
        let inward = (area >> 63) as i32 | 1;
        // Unlike `max`, this takes one instruction. A triangle whose slack is no number is not scanned.
        let greater = |a: f32, b: f32| if a > b { a } else { b };
        Self {
            edges: [edge(inward, q.at, r.at), edge(inward, r.at, p.at), edge(inward, p.at, q.at)],
            clockwise: area >= 0,
            slack: greater(greater(p.slack, q.slack), r.slack),
            scale: SUBPIXELS as f32 / area.abs() as f32,
        }
    }

    /// For each axis, the sum of the sizes of the three barycentric coordinates' slopes.
    #[inline(always)]
    pub fn barycentric_slopes(&self) -> [f32; 2] {
        let [e, f, g] = &self.edges;
        [
            (e.a.abs() + f.a.abs() + g.a.abs()) as f32 * self.scale,
            (e.b.abs() + f.b.abs() + g.b.abs()) as f32 * self.scale,
        ]
    }

    /// The share by which moving the corners within their slack can change the triangle's area.
    #[inline(always)]
    pub fn strain(&self) -> f32 {
        let [x, y] = self.barycentric_slopes();
        self.slack * (x + y)
    }

    /// Whether it has no area, or so little that its slack could turn it over.
    #[inline(always)]
    pub fn is_sliver(&self) -> bool {
        self.scale == f32::INFINITY || (self.slack > 0.0 && self.strain() >= SLIVER_STRAIN)
    }

    /// The plane through a value at each corner.
    #[inline(always)]
    pub fn plane(&self, [first, second, third]: [f32; 3]) -> Plane {
        let [_, e, f] = &self.edges;
        let slope = |e: i32, f: i32| {
            (e as f32 * (second - first) + f as f32 * (third - first)) * self.scale
        };
        let [x, y] = f.through;
        Plane {
            origin: [x as f32 / SUBPIXELS as f32, y as f32 / SUBPIXELS as f32],
            value: first,
            slope: [slope(e.a, f.a), slope(e.b, f.b)],
        }
    }

    /// The first and last column, and the first and last row, that may have a covered sample.
    #[inline(always)]
    pub fn pixels(&self, context: &Context) -> Option<[[i32; 2]; 2]> {
        let reach = (self.slack * SUBPIXELS as f32) as i32 + i32::from(self.slack > 0.0);
        let along = |axis: usize, side: u32| {
            let [p, q, r] = self.edges.map(|edge| edge.through[axis]);
            let [nearest, furthest] = context.sample_extent[axis];
            let first =
                (p.min(q).min(r) - reach - furthest + SUBPIXELS - 1).div_euclid(SUBPIXELS).max(0);
            let last =
                (p.max(q).max(r) + reach - nearest).div_euclid(SUBPIXELS).min(side as i32 - 1);
            (first <= last).then_some([first, last])
        };
        Some([along(0, context.target.size.width)?, along(1, context.target.size.height)?])
    }
}
