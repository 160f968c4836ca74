//! Fills a fragment program's inputs with bounds on what a driver may interpolate.
//!
//! Moving a triangle's corners is the same as taking its values at a moved point: the corners'
//! movements, weighted by the barycentric coordinates. So all inputs share two unknowns, that
//! point's error across and down.

use super::blame::{Blame, Reason};
use super::form::Form;
use super::machine::Bounding;
use super::precision::{INTERPOLATION, Precision, TINY, position_rounding};
use super::span::{LOOSE, Span};
use crate::geometry::{Placed, Plane, Vertex};
use crate::program::{Input, Interpolation};
use proofmark_simd::*;

/// A triangle's depth, and how far a driver's may be from it at any sample that it covers.
#[inline(always)]
pub fn depth(triangle: &Placed, precision: &Precision) -> (Plane, f32) {
    let Placed { corners: [p, q, r], setup, .. } = triangle;
    let (plane, own) = (triangle.depth(), p.depth_slack.max(q.depth_slack).max(r.depth_slack));
    if setup.is_sliver() {
        return (Plane::default(), f32::INFINITY);
    }
    let constant = p.depth == q.depth && q.depth == r.depth && own == 0.0;
    let divided_exactly = p.depth == 0.0 || [p, q, r].iter().all(|corner| corner.weight == 1.0);
    if constant && divided_exactly && (p.depth * 65536.0).fract() == 0.0 {
        return (plane, 0.0);
    }
    let leverage = (1.0 + 2.0 * setup.strain()) / (1.0 - setup.strain());
    (plane, leverage * (setup.slack * plane.steepness() + own + depth_error(triangle, precision)))
}

#[inline(always)]
fn depth_error(Placed { corners: [p, q, r], .. }: &Placed, precision: &Precision) -> f32 {
    precision.depth(p.depth.abs().max(q.depth.abs()).max(r.depth.abs()))
}

/// One way to interpolate over a triangle, in the lanes that it has.
#[derive(Clone, Copy)]
struct Weights<S: Simd> {
    lanes: Mask<S>,
    /// Of the second and third corner.
    values: [Floats<S>; 2],
    /// Their slopes across and down.
    slopes: [[Floats<S>; 2]; 2],
    /// By how much errors at the corners grow on their way here; infinite in a sliver.
    leverage: Floats<S>,
    /// How far the point may move, in pixels.
    jitter: Floats<S>,
    /// The movement, in pixels, that is no part of the two shared unknowns.
    unshared: Floats<S>,
}

impl<S: Simd> Weights<S> {
    /// Sets `form` to the value between three corners, each off by up to `radius`.
    #[inline(always)]
    fn set(&self, form: &Form<S>, [p, q, r]: [f32; 3], radius: f32) {
        let (second, third) = (q - p, r - p);
        let center = fma(self.values[0], second, fma(self.values[1], third, p));
        let across = fma(self.slopes[0][0], second, self.slopes[1][0] * third);
        let down = fma(self.slopes[0][1], second, self.slopes[1][1] * third);
        let (largest, steepness) = (p.abs().max(q.abs()).max(r.abs()), across.abs() + down.abs());
        let own = radius + INTERPOLATION * largest + if largest > 0.0 { TINY } else { 0.0 };
        let residual = fma(self.leverage, own, steepness * self.unshared);
        let reach = fma(steepness, self.jitter, residual);
        let defined = (center.abs() + reach).simd_lt(f32::INFINITY);
        let (center, reach) = (pick(defined, center, 0.0), pick(defined, reach, f32::INFINITY));
        let span = Span { center, low: center - reach, high: center + reach };
        set_lanes(form, self.lanes, span, pick(defined, residual, f32::INFINITY), 0b11);
        for (term, slope) in form.terms.iter().zip([across, down]) {
            term.set(pick(self.lanes, pick(defined, slope * self.jitter, 0.0), term.get()));
        }
    }
}

#[inline(always)]
fn set_lanes<S: Simd>(
    form: &Form<S>,
    lanes: Mask<S>,
    span: Span<S>,
    residual: Floats<S>,
    symbols: u32,
) {
    form.set(
        Span::select(lanes, span, form.span()),
        lanes.select(residual, form.residual.get()),
        symbols,
    );
}

/// Sets `form` to anything within `radius` of `value`, which may hold the bits of an integer.
#[inline(always)]
fn set_flat<S: Simd>(form: &Form<S>, lanes: Mask<S>, value: Floats<S>, radius: f32) {
    let (span, reach) = match radius {
        0.0 => (Span::exact(value), floats(value.simd, 0.0)),
        _ => Span::between(value - radius, value + radius),
    };
    set_lanes(form, lanes, span, reach, 0);
}

/// Sets `lanes`, whose pixels' centres are `points`.
#[simd]
#[inline(never)]
pub fn interpolate<S: Simd>(
    lanes: Mask<S>,
    points: [Floats<S>; 2],
    triangle: &Placed,
    machine: &mut Bounding<S>,
) {
    let (simd, shading) = (lanes.token(), machine.shading);
    let (context, linked) = (shading.context, shading.context.linked(triangle.draw));
    let &Placed { chunk, corners, ref setup, .. } = triangle;
    let planes = [setup.plane([0.0, 1.0, 0.0]), setup.plane([0.0, 0.0, 1.0])];
    let inverse_w = setup.plane(corners.map(|corner| corner.weight));
    let growth = if setup.is_sliver() { f32::INFINITY } else { 1.0 / (1.0 - setup.strain()) };
    let (second, third, w) =
        (planes[0].at(points), planes[1].at(points), 1.0 / inverse_w.at(points));
    // Outside the triangle the weights' sizes sum to more than 1, and errors grow with them.
    let leverage = growth * ((1.0 - second - third).abs() + second.abs() + third.abs());
    let jitter = setup.slack * leverage;
    machine.jitter.pixels = pick(lanes, jitter, machine.jitter.pixels);
    for (shear, slope) in machine.jitter.shear.iter_mut().zip(setup.barycentric_slopes()) {
        *shear = pick(lanes, setup.slack * growth * slope, *shear);
    }

    let unshared = floats(simd, position_rounding(context.target.size));
    let mut linear =
        Weights { lanes, values: [second, third], slopes: [[w; 2]; 2], leverage, jitter, unshared };
    // Under perspective the slopes change over the jitter, by up to this share.
    let change = jitter * inverse_w.steepness() * w.abs();
    let mut perspective =
        Weights { unshared: fma(jitter, change / max(1.0 - change, 0.0), unshared), ..linear };
    for corner in 0..2 {
        let (value, scale) = (linear.values[corner], corners[corner + 1].weight * w);
        perspective.values[corner] = value * scale;
        for axis in 0..2 {
            let slope = planes[corner].slope[axis];
            linear.slopes[corner][axis] = floats(simd, slope);
            perspective.slopes[corner][axis] =
                scale * fma(value * w, -inverse_w.slope[axis], slope);
        }
    }

    let values = linked.vertex.outputs.len();
    let read = |row: u32, index: usize| (chunk.row(row)[index], chunk.row(row)[values + index]);
    let steep = Blame::from(if setup.is_sliver() { Reason::Sliver } else { Reason::Interpolation });
    for (index, &(interpolation, register)) in (4..).zip(&linked.varyings) {
        let form = machine.get(register);
        let is_loose = |corner: &&Vertex| 2.0 * read(corner.row, index).1 > LOOSE[0];
        let given =
            if corners.iter().any(is_loose) { shading.vertex_blame(index) } else { Blame::NONE };
        form.blame_lanes(lanes, given.or(steep));
        if let Interpolation::Flat | Interpolation::FlatEither = interpolation {
            let [(value, radius), (last, last_radius)] =
                triangle.triangle.provoking.map(|row| read(row, index));
            let differs =
                interpolation == Interpolation::FlatEither && value.to_bits() != last.to_bits();
            let radius = if differs { (last - value).abs() + radius + last_radius } else { radius };
            set_flat(form, lanes, floats(simd, value), radius);
        } else {
            let [p, q, r] = corners;
            let (p, q, r) = (read(p.row, index), read(q.row, index), read(r.row, index));
            let weights =
                if interpolation == Interpolation::Linear { &linear } else { &perspective };
            weights.set(form, [p.0, q.0, r.0], p.1.max(q.1).max(r.1));
        }
    }
    for &(input, register) in &linked.built_ins {
        let form = machine.get(register);
        form.blame_lanes(lanes, steep);
        let (at_corners, radii) = match input {
            Input::Position(2) => (
                corners.map(|corner| corner.depth),
                corners
                    .map(|corner| corner.depth_slack + depth_error(triangle, &shading.precision)),
            ),
            Input::Position(3) => (
                corners.map(|corner| corner.weight),
                corners.map(|corner| read(corner.row, 3).1 * corner.weight * corner.weight),
            ),
            Input::Position(axis) => {
                set_flat(form, lanes, points[axis as usize], 0.0);
                continue;
            }
            _ => {
                set_flat(form, lanes, truth(Mask::splat(simd, triangle.is_front(context))), 0.0);
                continue;
            }
        };
        linear.set(form, at_corners, radii.into_iter().fold(0.0, f32::max));
    }
}
