//! Filters a batch of texture lookups.

use proofmark_scene::{Filter, Sampler};

use super::{Register, VECTORS};
use crate::texture::{Cells, Texels, wrap_coordinate};
use proofmark_simd::*;

/// One vector of lookups on its way.
#[derive(Clone, Copy)]
struct Lookup<S: Simd> {
    cells: Cells,
    /// How far across and down its cell each lane lies.
    within: [Floats<S>; 2],
    /// The share of the second mip level.
    upper: Floats<S>,
    /// Whether any lane has such a share.
    between: bool,
}

/// Room for the lookups of a batch.
pub struct Lookups<S: Simd>([Lookup<S>; VECTORS]);

impl<S: Simd> Lookups<S> {
    pub fn new(simd: S) -> Self {
        let zero = floats(simd, 0.0);
        Self(
            [Lookup { cells: Cells::default(), within: [zero; 2], upper: zero, between: false };
                VECTORS],
        )
    }

    /// Sets the channels of `results` to the colours at `[u, v, layer, mip level]`, in the first
    /// `vectors` of each.
    #[simd]
    #[inline(never)]
    pub fn sample(
        &mut self,
        simd: S,
        (texels, sampler): (&Texels, Sampler),
        operands: [&Register<S>; 4],
        results: [Option<&Register<S>>; 4],
        vectors: usize,
    ) {
        // The second step is for the vectors in which any lane lies between two levels.
        let mut left = (1 << vectors) - 1;
        for step in 0..2 {
            let now = std::mem::take(&mut left);
            for vector in bits(now).map(|vector| vector % VECTORS) {
                let at = operands.map(|register| register[vector].get());
                self.0[vector].aim(texels, sampler, at, step);
                left |= u32::from(self.0[vector].between) << vector;
            }
            for vector in bits(now) {
                self.0[vector % VECTORS].cells.load(&texels.planes[0]);
            }
            if sampler.compare.is_none() && !texels.is_srgb(0) {
                self.filter::<true>(simd, (texels, sampler), operands[2], results, [step, now]);
            } else {
                self.filter::<false>(simd, (texels, sampler), operands[2], results, [step, now]);
            }
            if left == 0 {
                break;
            }
        }
    }

    /// Mixes the cells of the `vectors` that have a bit. `PLAIN` texels need no decoding and no
    /// comparison with `references`.
    #[simd]
    #[inline(never)]
    fn filter<const PLAIN: bool>(
        &self,
        simd: S,
        (texels, sampler): (&Texels, Sampler),
        references: &Register<S>,
        results: [Option<&Register<S>>; 4],
        [step, vectors]: [u32; 2],
    ) {
        let scales: [f32; 4] = std::array::from_fn(|channel| {
            1.0 / (texels.largest(channel) * if PLAIN { texels.step(channel) } else { 1.0 })
        });
        for vector in bits(vectors).map(|vector| vector % VECTORS) {
            let Lookup { ref cells, within: [right, down], upper, between } = self.0[vector];
            let cell = cells.texels(simd);
            four_times!(channel => if let Some(result) = results[channel] {
                let [a, b, c, d] = if PLAIN {
                    texels.in_place(cell, channel)
                } else {
                    texels.to_filter(cell, channel, sampler.compare, references[vector].get())
                };
                let mut value = mix(mix(a, b, right), mix(c, d, right), down);
                if step == 1 {
                    value = mix(result[vector].get(), value, upper);
                }
                result[vector].set(if step == 0 && between { value } else { value * scales[channel] });
            });
        }
    }
}

impl<S: Simd> Lookup<S> {
    /// Finds the cells in the first of two mip levels or, in `step` 1, the second. A nearest texel
    /// is the corner of a cell.
    #[inline(always)]
    fn aim(
        &mut self,
        texels: &Texels,
        sampler: Sampler,
        [u, v, layer, level]: [Floats<S>; 4],
        step: u32,
    ) {
        let (mut whole, mut between) = (Uints::splat(u.simd, 0), false);
        if texels.levels > 1 {
            let mut level = clamp(level, 0.0, (texels.levels - 1) as f32);
            if sampler.mip_filter == Filter::Nearest {
                level = (level - 0.5).ceil();
            }
            whole = level.to_int::<Ints<S>>().cast_unsigned() + step;
            self.upper = level - level.floor();
            between = self.upper.simd_gt(0.0).any_true();
        }
        let level = texels.level(layer.to_bits(), whole);
        let (u, v) = (wrap_coordinate(texels.address[0], u), wrap_coordinate(texels.address[1], v));
        let [width, height] = level.sides;
        let (x, y) = match sampler.filter {
            Filter::Linear => (fma(u, width, -0.5), fma(v, height, -0.5)),
            Filter::Nearest => {
                (min((u * width).floor(), width - 1.0), min((v * height).floor(), height - 1.0))
            }
        };
        self.within = [x - x.floor(), y - y.floor()];
        self.cells.aim(&level, [x.floor(), y.floor()]);
        self.between = between;
    }
}
