//! Filters a vector of texture lookups.

use proofmark_scene::{Filter, Sampler};

use crate::texture::{Texels, wrap_coordinate};
use proofmark_simd::math::nearest;
use proofmark_simd::*;

/// The `wanted` channels of the colour at `[u, v, layer, mip level]`.
#[inline(always)]
pub fn sample<S: Simd>(
    texels: &Texels,
    sampler: Sampler,
    [u, v, layer, level]: [Floats<S>; 4],
    wanted: [bool; 4],
) -> [Floats<S>; 4] {
    let (u, v) = (wrap_coordinate(texels.address[0], u), wrap_coordinate(texels.address[1], v));
    let mut level = clamp(level, 0.0, (texels.levels - 1) as f32);
    if sampler.mip_filter == Filter::Nearest {
        level = (level - 0.5).ceil();
    }
    let (whole, upper) = (nearest(level.floor()).cast_unsigned(), level - level.floor());
    let (plane, mut color) = (&texels.planes[0][..], [floats(u.simd, 0.0); 4]);
    for step in 0..1 + u32::from(upper.simd_gt(0.0).any_true()) {
        let level = texels.level(layer.to_bits(), whole + step);
        let [width, height] = level.sides;
        // The first level replaces nothing, and the second takes its share from the first.
        let share = if step == 0 { floats(u.simd, 1.0) } else { upper };
        if sampler.filter == Filter::Nearest {
            let at =
                [min((u * width).floor(), width - 1.0), min((v * height).floor(), height - 1.0)];
            let texel = level.texel(plane, at);
            for channel in 0..4 {
                if wanted[channel] {
                    color[channel] = mix(
                        color[channel],
                        texels.to_filter([texel], channel, sampler.compare, layer)[0],
                        share,
                    );
                }
            }
            continue;
        }
        let (x, y) = (fma(u, width, -0.5), fma(v, height, -0.5));
        let cell = level.cell(plane, [x.floor(), y.floor()]);
        let (right, down) = (x - x.floor(), y - y.floor());
        for channel in 0..4 {
            if wanted[channel] {
                let [a, b, c, d] = texels.to_filter(cell, channel, sampler.compare, layer);
                let (top, bottom) = (mix(a, b, right), mix(c, d, right));
                color[channel] = mix(color[channel], mix(top, bottom, down), share);
            }
        }
    }
    for channel in 0..4 {
        color[channel] *= 1.0 / texels.largest(channel);
    }
    color
}
