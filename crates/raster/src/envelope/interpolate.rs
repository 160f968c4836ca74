//! Fills a fragment program's inputs with bounds on what a driver may interpolate.
//!
//! Moving a triangle's corners is the same as taking its values at a moved point: the corners'
//! movements, weighted by the barycentric coordinates. So all inputs share two unknowns, that
//! point's error across and down.

use std::convert::identity;

use proofmark_scene::FrontFace;

use super::form::Form;
use super::machine::Bounding;
use super::precision::{DEPTH, INTERPOLATION, position_rounding};
use crate::context::Context;
use crate::geometry::{Chunk, Plane, Quads, Setup, Triangle, Vertex};
use crate::math::max;
use crate::program::{Input, Interpolation};
use crate::simd::{LANES, Lanes, truth};

/// A triangle's depth, and how far a driver's may be from it at any sample that it covers.
#[inline(always)]
pub fn depth(setup: &Setup, corners: [&Vertex; 3]) -> (Plane, f32) {
    let [p, q, r] = corners;
    let plane = setup.plane([p.depth, q.depth, r.depth]);
    let own = p.depth_slack.max(q.depth_slack).max(r.depth_slack);
    if setup.is_sliver() {
        return (Plane::default(), f32::INFINITY);
    }
    let constant = p.depth == q.depth && q.depth == r.depth && own == 0.0;
    let divided_exactly = p.depth == 0.0 || corners.iter().all(|corner| corner.weight == 1.0);
    if constant && divided_exactly && (p.depth * 65536.0).fract() == 0.0 {
        return (plane, 0.0);
    }
    let leverage = (1.0 + 2.0 * setup.strain()) / (1.0 - setup.strain());
    (plane, leverage * (setup.slack * plane.steepness() + own + DEPTH))
}

/// The weights of the second and third corner in one lane, with their slopes across and down.
#[derive(Clone, Copy, Default)]
struct Weights {
    values: [Lanes; 2],
    slopes: [[Lanes; 2]; 2],
    /// The share by which the slopes may change over the jitter.
    bend: Lanes,
}

/// Sets the lanes from the quad `first` on.
#[inline(always)]
pub fn interpolate(
    context: &Context,
    (chunk, triangle): (&Chunk, &Triangle),
    setup: &Setup,
    quads: &Quads,
    first: usize,
    machine: &mut Bounding,
) {
    let draw = &context.pass.draws[triangle.draw as usize];
    let (linked, corners) = (context.linked(draw), chunk.corners(triangle));
    let lanes = 4 * first..(4 * quads.count).min(LANES);
    let planes = [setup.plane([0.0, 1.0, 0.0]), setup.plane([0.0, 0.0, 1.0])];
    let inverse_w = setup.plane(corners.map(|corner| corner.weight));
    let growth = 1.0 / (1.0 - setup.strain());
    let (mut linear, mut perspective, mut leverage) =
        (Weights::default(), Weights::default(), Lanes::default());
    for lane in lanes.clone() {
        let (x, y) = (quads.x[lane], quads.y[lane]);
        let (b, c) = (planes[0].at(x, y), planes[1].at(x, y));
        // Outside the triangle the weights' sizes sum to more than 1, and errors grow with them.
        leverage[lane] = growth * ((1.0 - b - c).abs() + b.abs() + c.abs());
        let pixels = setup.slack * leverage[lane];
        machine.jitter.pixels[lane] = pixels;
        let w = 1.0 / inverse_w.at(x, y);
        for (corner, value) in [b, c].into_iter().enumerate() {
            let scale = corners[corner + 1].weight * w;
            linear.values[corner][lane] = value;
            perspective.values[corner][lane] = value * scale;
            for axis in 0..2 {
                let slope = planes[corner].slope[axis];
                linear.slopes[corner][axis][lane] = slope;
                perspective.slopes[corner][axis][lane] =
                    scale * (slope - value * inverse_w.slope[axis] * w);
            }
        }
        let change = pixels * inverse_w.steepness() * w.abs();
        perspective.bend[lane] = change / max(1.0 - change, 0.0);
    }
    for (shear, slope) in machine.jitter.shear.iter_mut().zip(setup.barycentric_slopes()) {
        shear[lanes.clone()].fill(setup.slack * growth * slope);
    }

    let (rounding, pixels) = (position_rounding(context.target.size), machine.jitter.pixels);
    let undefined = if setup.is_sliver() { f32::INFINITY } else { 0.0 };
    let smooth = identity(
        #[inline(always)]
        |form: &mut Form, weights: &Weights, [p, q, r]: [f32; 3], radius: f32| {
            let own = radius + INTERPOLATION * p.abs().max(q.abs()).max(r.abs()) + undefined;
            form.symbols = 3;
            for lane in lanes.clone() {
                let blend = |second: f32, third: f32| second * (q - p) + third * (r - p);
                let center = p + blend(weights.values[0][lane], weights.values[1][lane]);
                let across = blend(weights.slopes[0][0][lane], weights.slopes[1][0][lane]);
                let down = blend(weights.slopes[0][1][lane], weights.slopes[1][1][lane]);
                let (steepness, pixels) = (across.abs() + down.abs(), pixels[lane]);
                let residual =
                    own * leverage[lane] + steepness * (rounding + pixels * weights.bend[lane]);
                let reach = residual + steepness * pixels;
                form.set_between(lane, center - reach, center + reach);
                let defined = form.span(lane).is_defined();
                form.center[lane] = if defined { center } else { 0.0 };
                form.residual[lane] = if defined { residual } else { f32::INFINITY };
                form.terms[0][lane] = if defined { across * pixels } else { 0.0 };
                form.terms[1][lane] = if defined { down * pixels } else { 0.0 };
                form.blame[lane] = 0;
            }
        },
    );
    let flat = identity(
        #[inline(always)]
        |form: &mut Form, value: f32, radius: f32| {
            for lane in lanes.clone() {
                form.set_between(lane, value - radius, value + radius);
                if radius == 0.0 {
                    (form.center[lane], form.low[lane], form.high[lane], form.residual[lane]) =
                        (value, value, value, 0.0);
                }
            }
        },
    );

    let values = linked.vertex.outputs.len();
    for (index, &(interpolation, register)) in (4..).zip(&linked.varyings) {
        let form = &mut *machine.registers[register as usize];
        let read = |row: u32| (chunk.row(row)[index], chunk.row(row)[values + index]);
        if let Interpolation::Flat | Interpolation::FlatEither = interpolation {
            let [(value, radius), (last, last_radius)] = triangle.provoking.map(read);
            let differs =
                interpolation == Interpolation::FlatEither && value.to_bits() != last.to_bits();
            flat(
                form,
                value,
                if differs { (last - value).abs() + radius + last_radius } else { radius },
            );
        } else {
            let [p, q, r] = corners.map(|corner| read(corner.row));
            let weights =
                if interpolation == Interpolation::Linear { &linear } else { &perspective };
            smooth(form, weights, [p.0, q.0, r.0], p.1.max(q.1).max(r.1));
        }
    }
    for &(input, register) in &linked.fragment.inputs {
        let form = &mut *machine.registers[register as usize];
        match input {
            Input::Position(0) => form.set_exact(&quads.x),
            Input::Position(1) => form.set_exact(&quads.y),
            Input::Position(2) => {
                let own = corners.iter().map(|corner| corner.depth_slack).fold(0.0, f32::max);
                smooth(form, &linear, corners.map(|corner| corner.depth), own + DEPTH);
            }
            Input::Position(_) => {
                let error = |corner: &&Vertex| {
                    chunk.row(corner.row)[values + 3] * corner.weight * corner.weight
                };
                smooth(
                    form,
                    &linear,
                    corners.map(|corner| corner.weight),
                    corners.iter().map(error).fold(0.0, f32::max),
                );
            }
            Input::FrontFacing => {
                flat(
                    form,
                    truth(setup.clockwise == (context.pipeline(draw).front_face == FrontFace::Cw)),
                    0.0,
                );
            }
            _ => {}
        }
    }
}
