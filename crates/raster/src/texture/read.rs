//! Reads a vector of texels at a time.

use std::sync::LazyLock;

use fearless_simd::u64x8;
use proofmark_scene::{AddressMode, Compare};

use super::Texels;
use crate::blend::passing;
use proofmark_simd::math::{nearest, to_float};
use proofmark_simd::*;

/// The linear value of each sRGB level, from 0 to 255.
static SRGB_TO_LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|level| {
        let encoded = level as f64 / 255.0;
        let curve = libm::pow((encoded + 0.055) / 1.055, 2.4);
        (255.0 * if encoded <= 0.040_45 { encoded / 12.92 } else { curve }) as f32
    })
});

/// Each lane's mip level of its layer.
#[derive(Clone, Copy)]
pub struct Level<S: Simd> {
    pub sides: [Floats<S>; 2],
    /// The position of the texel at 0, 0.
    origin: Ints<S>,
    /// From one row to the next.
    stride: Ints<S>,
}

impl<S: Simd> Level<S> {
    /// The position in a plane of a texel whose column and row run from -1 to the side.
    #[inline(always)]
    fn position(&self, [x, y]: [Floats<S>; 2]) -> Ints<S> {
        nearest(y) * self.stride + nearest(x) + self.origin
    }

    /// The texel at a column and a row.
    #[inline(always)]
    pub fn texel(&self, plane: &[u32], at: [Floats<S>; 2]) -> Uints<S> {
        let positions = self.position(at).cast_unsigned();
        Uints::from_fn(positions.simd, |lane| plane[positions[lane] as usize])
    }

    /// The texel at a column and a row, the one to its right, and the two below those.
    #[inline(always)]
    pub fn cell(&self, plane: &[u32], at: [Floats<S>; 2]) -> [Uints<S>; 4] {
        let top = self.position(at);
        let ((a, b), (c, d)) = (pairs(plane, top), pairs(plane, top + self.stride));
        [a, b, c, d]
    }
}

/// The texels at `positions`, and those after them.
#[inline(always)]
fn pairs<S: Simd>(plane: &[u32], positions: Ints<S>) -> (Uints<S>, Uints<S>) {
    let (simd, positions) = (positions.simd, positions.cast_unsigned().to_array());
    let mut pairs = [0u64; LANES];
    for lane in 0..LANES {
        let position = positions[lane] as usize;
        pairs[lane] =
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(&plane[position..position + 2]));
    }
    let (first, second) =
        (u64x8::from_slice(simd, &pairs[..8]), u64x8::from_slice(simd, &pairs[8..]));
    first.bitcast::<Uints<S>>().deinterleave(second.bitcast::<Uints<S>>())
}

impl Texels {
    /// The width and height at `level`, which need not exist.
    #[inline(always)]
    fn sides<S: Simd>(&self, level: Uints<S>) -> [Uints<S>; 2] {
        let (simd, level) = (level.simd, level.min(31));
        let (width, height) =
            (Uints::splat(simd, self.size.width), Uints::splat(simd, self.size.height));
        [(width >> level).max(1), (height >> level).max(1)]
    }

    /// A level of a layer. Past the last of either, it is the last.
    #[inline(always)]
    pub fn level<S: Simd>(&self, layer: Uints<S>, level: Uints<S>) -> Level<S> {
        let (simd, level) = (level.simd, level.min(self.levels - 1));
        let start_of = |lane: usize| self.level_starts[level[lane] as usize % 16];
        let mut start = if level.simd_eq(level[0]).all_true() {
            Uints::splat(simd, start_of(0))
        } else {
            Uints::from_fn(simd, start_of)
        };
        if self.layers > 1 {
            start += layer.min(self.layers - 1) * self.layer_length;
        }
        let [width, height] = self.sides(level);
        let (width, height) = (width.cast_signed(), height.cast_signed());
        Level {
            sides: [to_float(width), to_float(height)],
            origin: start.cast_signed() + width + 3,
            stride: width + 2,
        }
    }

    /// One channel of packed texels as it is stored, from 0 to [`Texels::largest`].
    #[inline(always)]
    pub fn stored<S: Simd>(&self, texels: Uints<S>, channel: usize) -> Floats<S> {
        let [lowest, largest] = self.fields[channel];
        to_float((texels >> lowest & largest).cast_signed())
    }

    /// The same, decoded if it is sRGB.
    #[inline(always)]
    pub fn linear<S: Simd, const N: usize>(
        &self,
        texels: [Uints<S>; N],
        channel: usize,
    ) -> [Floats<S>; N] {
        let mut values = [floats(texels[0].simd, 0.0); N];
        for index in 0..N {
            values[index] = self.stored(texels[index], channel);
        }
        if self.is_srgb(channel) {
            for value in &mut values {
                *value = decoded(nearest(*value));
            }
        }
        values
    }

    /// What a filter mixes: [`Texels::linear`], or with a comparison, the greatest level where
    /// `reference` passes it against a depth, and 0 elsewhere.
    #[inline(always)]
    pub fn to_filter<S: Simd, const N: usize>(
        &self,
        texels: [Uints<S>; N],
        channel: usize,
        compare: Option<Compare>,
        reference: Floats<S>,
    ) -> [Floats<S>; N] {
        let Some(compare) = compare else { return self.linear(texels, channel) };
        let mut values = [reference; N];
        for index in 0..N {
            let passed = mask(reference.simd, passing(compare, reference, texels[index].bitcast()));
            values[index] = pick(passed, self.largest(channel), 0.0);
        }
        values
    }

    /// What `textureLoad` reads at the integers `[x, y, level, layer]`, and the lanes that are in bounds.
    #[simd]
    pub fn fetch<S: Simd>(
        &self,
        simd: S,
        plane: &[u32],
        at: [Floats<S>; 4],
    ) -> ([Floats<S>; 4], Mask<S>) {
        let (x, y, level, layer) =
            (at[0].to_bits(), at[1].to_bits(), at[2].to_bits(), at[3].to_bits());
        let [width, height] = self.sides(level);
        let inside = level.simd_lt(self.levels)
            & layer.simd_lt(self.layers)
            & x.simd_lt(width)
            & y.simd_lt(height);
        let at = [
            pick(inside, to_float(x.cast_signed()), 0.0),
            pick(inside, to_float(y.cast_signed()), 0.0),
        ];
        let texels = self.level(layer, level).texel(plane, at);
        let mut color = [floats(simd, 0.0); 4];
        for channel in 0..4 {
            color[channel] =
                pick(inside, self.linear([texels], channel)[0] / self.largest(channel), 0.0);
        }
        (color, inside)
    }

    /// What `textureDimensions` gives at the integer `level`, then the numbers of levels and layers.
    #[inline(always)]
    pub fn dimensions<S: Simd>(&self, level: Floats<S>) -> [Floats<S>; 4] {
        let [width, height] = self.sides(level.to_bits());
        [
            width.bitcast(),
            height.bitcast(),
            floats(level.simd, f32::from_bits(self.levels)),
            floats(level.simd, f32::from_bits(self.layers)),
        ]
    }
}

/// The linear values of sRGB levels.
#[simd]
#[inline(never)]
fn decoded<S: Simd>(levels: Ints<S>) -> Floats<S> {
    let table = &*SRGB_TO_LINEAR;
    Floats::from_fn(levels.simd, |lane| table[levels[lane] as usize % 256])
}

/// The coordinate from 0 to 1 that `u` addresses.
#[inline(always)]
pub fn wrap_coordinate<S: Simd>(mode: AddressMode, u: Floats<S>) -> Floats<S> {
    let wrapped = match mode {
        AddressMode::ClampToEdge => u,
        AddressMode::Repeat => u - u.floor(),
        AddressMode::MirrorRepeat => (u - 2.0 * (0.5 * u).round_ties_even()).abs(),
    };
    clamp(wrapped, 0.0, 1.0)
}
