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
        y.to_int::<Ints<S>>() * self.stride + x.to_int::<Ints<S>>() + self.origin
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
        let mut cells = Cells::default();
        cells.aim(self, at);
        cells.load(plane);
        cells.texels(self.origin.simd)
    }
}

/// [`Level::cell`] in three steps. A processor is slow to read as a vector what it has just written
/// lane by lane, and the reverse, so a caller with several vectors takes them through each step in turn.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Cells {
    /// Where each lane's upper two texels lie, and its lower two.
    positions: [[u32; LANES]; 2],
    pairs: [[u64; LANES]; 2],
}

impl Cells {
    #[inline(always)]
    pub fn aim<S: Simd>(&mut self, level: &Level<S>, at: [Floats<S>; 2]) {
        let top = level.position(at);
        self.positions = [top.cast_unsigned().into(), (top + level.stride).cast_unsigned().into()];
    }

    #[inline(always)]
    pub fn load(&mut self, plane: &[u32]) {
        // Two slices of one length make one check and one load of a pair.
        let rights = &plane[1..];
        let lefts = &plane[..rights.len()];
        for (pairs, positions) in self.pairs.iter_mut().zip(&self.positions) {
            for (pair, &position) in pairs.iter_mut().zip(positions) {
                let (left, right) = (lefts[position as usize], rights[position as usize]);
                *pair = u64::from(left) | u64::from(right) << 32;
            }
        }
    }

    #[inline(always)]
    pub fn texels<S: Simd>(&self, simd: S) -> [Uints<S>; 4] {
        let mut texels = [Uints::splat(simd, 0); 4];
        for (row, pairs) in self.pairs.iter().enumerate() {
            let first = u64x8::from_slice(simd, &pairs[..8]).bitcast::<Uints<S>>();
            let second = u64x8::from_slice(simd, &pairs[8..]).bitcast::<Uints<S>>();
            (texels[2 * row], texels[2 * row + 1]) = first.deinterleave(second);
        }
        texels
    }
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
        let simd = level.simd;
        let (mut start, mut sides) = (Uints::splat(simd, 0), self.sides(Uints::splat(simd, 0)));
        if self.levels > 1 {
            let level = level.min(self.levels - 1);
            (start, sides) = (look_up(self.level_starts, level), self.sides(level));
        }
        if self.layers > 1 {
            start += layer.min(self.layers - 1) * self.layer_length;
        }
        let (width, height) = (sides[0].cast_signed(), sides[1].cast_signed());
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

    /// [`Texels::stored`] times [`Texels::step`], which takes one instruction fewer.
    #[inline(always)]
    pub fn in_place<S: Simd>(&self, texels: [Uints<S>; 4], channel: usize) -> [Floats<S>; 4] {
        let ([lowest, largest], mut values) = (self.fields[channel], [texels[0].bitcast(); 4]);
        for (value, texels) in values.iter_mut().zip(texels) {
            let bits = if channel < 3 { texels & (largest << lowest) } else { texels >> lowest };
            *value = to_float(bits.cast_signed());
        }
        values
    }

    /// What one level of a channel is in [`Texels::in_place`].
    #[inline(always)]
    pub fn step(&self, channel: usize) -> f32 {
        if channel < 3 { (1 << self.fields[channel][0]) as f32 } else { 1.0 }
    }

    /// [`Texels::stored`], decoded if it is sRGB.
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
            let passed = passing(compare, reference, texels[index].bitcast());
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
