//! Fills a fragment program's inputs for the quads that one triangle added to a batch.

use std::cell::Cell;

use super::VECTORS;
use super::machine::Nominal;
use crate::context::Context;
use crate::geometry::{Batch, Placed, SUBPIXELS, Tile};
use crate::program::{Input, Interpolation};
use proofmark_simd::*;

/// The weights of a triangle's second and third corner, in its `lanes` of a vector.
#[derive(Clone, Copy)]
pub struct Weights<S: Simd> {
    lanes: Mask<S>,
    linear: [Floats<S>; 2],
    perspective: [Floats<S>; 2],
}

impl<S: Simd> Weights<S> {
    pub fn new(simd: S) -> Self {
        let zeros = [floats(simd, 0.0); 2];
        Self { lanes: mask(simd, 0), linear: zeros, perspective: zeros }
    }
}

/// Sets the lanes from the quad `first` on. A batch fills from its start, so the lanes past the
/// triangle's last quad may be overwritten freely. `weights` is scratch space.
#[inline(always)]
pub fn interpolate<S: Simd>(
    machine: &Nominal<S>,
    context: &Context,
    tile: &Tile,
    triangle: &Placed,
    batch: &Batch<VECTORS>,
    first: usize,
    weights: &mut [Weights<S>; VECTORS],
) {
    let (simd, linked) = (machine.simd, context.linked(triangle.draw));
    let centre = tile.first_point([SUBPIXELS / 2; 2]);
    if let ([], [(Input::Position(0), x), (Input::Position(1), y)]) =
        (&*linked.varyings, &*linked.built_ins)
    {
        // A shader that covers the target often reads nothing else.
        for (vector, _) in batch.vectors_from(first) {
            let points = Tile::quad_points(simd, &batch.quads[vector], centre);
            machine.get(*x)[vector].set(points[0]);
            machine.get(*y)[vector].set(points[1]);
        }
        return;
    }
    let Placed { chunk, corners: [p, q, r], setup, .. } = triangle;
    let row = |start: u32| &chunk.row(start)[4..][..linked.varyings.len()];
    let (rows, flat) = ([row(p.row), row(q.row), row(r.row)], row(triangle.triangle.provoking[0]));
    let (second, third) = (setup.plane([0.0, 1.0, 0.0]), setup.plane([0.0, 0.0, 1.0]));
    for (vector, lanes) in batch.vectors_from(first) {
        let (lanes, points) =
            (mask(simd, lanes), Tile::quad_points(simd, &batch.quads[vector], centre));
        let linear = [second.at(points), third.at(points)];
        let weight = blend([p.weight, q.weight, r.weight], linear);
        let w = 1.0 / weight;
        let perspective = [linear[0] * q.weight * w, linear[1] * r.weight * w];
        weights[vector] = Weights { lanes, linear, perspective };
        for &(input, register) in &linked.built_ins {
            let value = match input {
                Input::Position(axis @ (0 | 1)) => points[axis as usize],
                Input::Position(2) => blend([p.depth, q.depth, r.depth], linear),
                Input::Position(_) => weight,
                _ => truth(Mask::splat(simd, triangle.is_front(context))),
            };
            set(&machine.get(register)[vector], lanes, value);
        }
    }
    let vectors = first / QUADS..batch.vectors();
    let weights = &weights[vectors.clone()];
    for (index, &(interpolation, register)) in linked.varyings.iter().enumerate() {
        let corners = [rows[0][index], rows[1][index], rows[2][index]];
        for (register, weights) in machine.get(register)[vectors.clone()].iter().zip(weights) {
            let value = match interpolation {
                Interpolation::Perspective => blend(corners, weights.perspective),
                Interpolation::Linear => blend(corners, weights.linear),
                Interpolation::Flat | Interpolation::FlatEither => floats(simd, flat[index]),
            };
            set(register, weights.lanes, value);
        }
    }
}

#[inline(always)]
fn set<S: Simd>(register: &Cell<Floats<S>>, lanes: Mask<S>, value: Floats<S>) {
    register.set(lanes.select(value, register.get()));
}

/// The value between three corners, given the weights of the second and the third.
#[inline(always)]
fn blend<S: Simd>([first, second, third]: [f32; 3], weights: [Floats<S>; 2]) -> Floats<S> {
    fma(weights[0], second - first, fma(weights[1], third - first, first))
}
