//! Fills a fragment program's inputs for the quads that one triangle added to a batch.

use std::convert::identity;

use proofmark_scene::FrontFace;

use crate::context::Context;
use crate::geometry::{BLOCK, Chunk, Quads, Setup, Triangle};
use crate::program::{Input, Interpolation, Reg};
use crate::simd::{Lanes, each, truth};

/// Sets the lanes from the quad `first` on.
#[inline(always)]
pub fn interpolate(
    context: &Context,
    (chunk, triangle): (&Chunk, &Triangle),
    setup: &Setup,
    quads: &Quads,
    first: usize,
    registers: &mut [Lanes],
) {
    let draw = &context.pass.draws[triangle.draw as usize];
    let linked = context.linked(draw);
    let [p, q, r] = chunk.corners(triangle);
    let row = |start: u32| &chunk.row(start)[4..][..linked.varyings.len()];
    let (rows, flat) = ([row(p.row), row(q.row), row(r.row)], row(triangle.provoking[0]));
    let (second, third) = (setup.plane([0.0, 1.0, 0.0]), setup.plane([0.0, 0.0, 1.0]));
    // A batch is filled from its start, so lanes past the last quad may be overwritten freely.
    for part in first * 4 / BLOCK..(quads.count * 4).div_ceil(BLOCK) {
        let (x, y) = (quads.x.as_chunks::<BLOCK>().0[part], quads.y.as_chunks::<BLOCK>().0[part]);
        let kept = (first * 4) as i32 - (part * BLOCK) as i32;
        let mut set = identity(
            #[inline(always)]
            |register: Reg, values: [f32; BLOCK]| {
                let lanes = &mut registers[register as usize].as_chunks_mut::<BLOCK>().0[part];
                let old = *lanes;
                *lanes = each!(|lane| if (lane as i32) < kept { old[lane] } else { values[lane] });
            },
        );
        let linear: [[f32; BLOCK]; 2] =
            [each!(|l| second.at(x[l], y[l])), each!(|l| third.at(x[l], y[l]))];
        let weight = mix([p.weight, q.weight, r.weight], &linear);
        let w: [f32; BLOCK] = each!(|lane| 1.0 / weight[lane]);
        let perspective =
            [each!(|l| linear[0][l] * q.weight * w[l]), each!(|l| linear[1][l] * r.weight * w[l])];
        for (index, &(interpolation, register)) in linked.varyings.iter().enumerate() {
            let corners = [rows[0][index], rows[1][index], rows[2][index]];
            match interpolation {
                Interpolation::Perspective => set(register, mix(corners, &perspective)),
                Interpolation::Linear => set(register, mix(corners, &linear)),
                Interpolation::Flat | Interpolation::FlatEither => {
                    set(register, [flat[index]; BLOCK])
                }
            }
        }
        for &(input, register) in &linked.fragment.inputs {
            match input {
                Input::Position(0) => set(register, x),
                Input::Position(1) => set(register, y),
                Input::Position(2) => set(register, mix([p.depth, q.depth, r.depth], &linear)),
                Input::Position(_) => set(register, weight),
                Input::FrontFacing => {
                    let front =
                        setup.clockwise == (context.pipeline(draw).front_face == FrontFace::Cw);
                    set(register, [truth(front); BLOCK]);
                }
                _ => {}
            }
        }
    }
}

#[inline(always)]
fn mix([first, second, third]: [f32; 3], weights: &[[f32; BLOCK]; 2]) -> [f32; BLOCK] {
    each!(|lane| first + (weights[0][lane] * (second - first) + weights[1][lane] * (third - first)))
}
