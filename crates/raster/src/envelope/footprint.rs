//! Bounds what a filter reads within one mip level, over every position that a lookup may have.

use proofmark_scene::{AddressMode, Filter};

use super::paths::Paths;
use super::precision::{FILTER_LEVELS, ROUNDING};
use super::sampler::Lookup;
use crate::texture::{Level, wrap_coordinate};
use proofmark_simd::math::{decode_srgb, nearest};
use proofmark_simd::*;

/// A position that may be further off than this many texels is taken to read any colour.
const MAX_REACH: f32 = 4.0;

/// The least and the greatest of a channel, in its stored levels.
#[derive(Clone, Copy)]
pub struct Hull<S: Simd> {
    pub low: Floats<S>,
    pub high: Floats<S>,
}

impl<S: Simd> Hull<S> {
    #[inline(always)]
    fn new(simd: S, low: f32, high: f32) -> Self {
        Self { low: floats(simd, low), high: floats(simd, high) }
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, accept: Self, reject: Self) -> Self {
        Self {
            low: mask.select(accept.low, reject.low),
            high: mask.select(accept.high, reject.high),
        }
    }

    #[inline(always)]
    pub fn include(&mut self, other: Self) {
        *self = Self { low: min(self.low, other.low), high: max(self.high, other.high) };
    }

    #[inline(always)]
    pub fn shifted(self, by: Floats<S>) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    /// The blend that is `along` the way to `other`.
    #[inline(always)]
    pub fn towards(self, other: Self, along: Floats<S>) -> Self {
        Self { low: mix(self.low, other.low, along), high: mix(self.high, other.high, along) }
    }

    /// A bilinear patch through four texels has its extremes at the corners of any box in its cell.
    #[inline(always)]
    fn of_patch([a, b, c, d]: [Floats<S>; 4], [across, down]: [[Floats<S>; 2]; 2]) -> Self {
        let (top_left, top_right) = (mix(a, b, across[0]), mix(a, b, across[1]));
        let (bottom_left, bottom_right) = (mix(c, d, across[0]), mix(c, d, across[1]));
        Self::of_four([
            mix(top_left, bottom_left, down[0]),
            mix(top_left, bottom_left, down[1]),
            mix(top_right, bottom_right, down[0]),
            mix(top_right, bottom_right, down[1]),
        ])
    }

    #[inline(always)]
    fn of_four([a, b, c, d]: [Floats<S>; 4]) -> Self {
        Self { low: min(min(a, b), min(c, d)), high: max(max(a, b), max(c, d)) }
    }
}

/// Where in a texture a lookup may fall.
pub struct Footprint<'a, S: Simd> {
    lookup: &'a Lookup<'a, S>,
    /// Wrapped into the texture.
    at: [Floats<S>; 2],
    /// How far off `at` may be.
    reach: [Floats<S>; 2],
    /// The texels that may have been read so far.
    pub mixed: [Hull<S>; 4],
}

impl<'a, S: Simd> Footprint<'a, S> {
    #[inline(always)]
    pub fn new(lookup: &'a Lookup<'a, S>) -> Self {
        let zero = floats(lookup.layer.simd, 0.0);
        let (mut at, mut reach) = ([zero; 2], [zero; 2]);
        for (axis, span) in lookup.at.into_iter().enumerate() {
            at[axis] = wrap_coordinate(lookup.texels.address[axis], 0.5 * (span.low + span.high));
            reach[axis] = fma(span.largest(), ROUNDING, 0.5 * span.width());
        }
        Self { lookup, at, reach, mixed: [Hull::new(zero.simd, f32::MAX, f32::MIN); 4] }
    }

    /// What the filter may give in the whole mip level `level`. Only `lanes` need an answer.
    #[simd]
    #[inline(never)]
    pub fn at(&mut self, level: Floats<S>, lanes: Mask<S>, paths: &mut Paths<S>) -> [Hull<S>; 4] {
        let &Lookup { texels, sampler, precision, layer, channels, site, .. } = self.lookup;
        let (simd, level) = (level.simd, texels.level(layer, nearest(level).cast_unsigned()));
        let reach = [
            fma(self.reach[0], level.sides[0], precision.texels()),
            fma(self.reach[1], level.sides[1], precision.texels()),
        ];
        let placed = lanes & reach[0].simd_lt(MAX_REACH) & reach[1].simd_lt(MAX_REACH);
        let ranges = [
            self.range(&level, 0, pick(placed, reach[0], 0.0)),
            self.range(&level, 1, pick(placed, reach[1], 0.0)),
        ];
        let [columns, rows] = [
            [ranges[0][0].floor(), ranges[0][1].floor()],
            [ranges[1][0].floor(), ranges[1][1].floor()],
        ];
        let mut hulls = [Hull::new(simd, f32::MAX, f32::MIN); 4];
        if sampler.filter == Filter::Nearest {
            let at = [paths.choose(columns, placed, site), paths.choose(rows, placed, site)];
            for (plane, reference) in texels.planes.iter().zip(self.lookup.reference) {
                let texel = level.texel(plane, self.wrapped(&level, at));
                for channel in bits(channels) {
                    let [value] = texels.to_filter([texel], channel, sampler.compare, reference);
                    hulls[channel].include(Hull { low: value, high: value });
                    self.mix_in(channel, lanes, hulls[channel]);
                }
            }
        } else {
            // Each lane walks its own cells, and stays on its last while the others finish.
            let [mut x, mut y] = [columns[0], rows[0]];
            loop {
                self.include_cell(&level, [x, y], ranges, lanes, &mut hulls);
                let (across, down) = (x.simd_lt(columns[1]), y.simd_lt(rows[1]));
                if !(across | down).any_true() {
                    break;
                }
                (x, y) = (
                    pick(across, x + 1.0, pick(down, columns[0], x)),
                    pick(down & !across, y + 1.0, y),
                );
            }
        }
        let anywhere = lanes & !placed;
        if anywhere.any_true() {
            for channel in bits(channels) {
                let any = Hull::new(simd, 0.0, texels.largest(channel));
                hulls[channel] = Hull::select(anywhere, any, hulls[channel]);
                self.mix_in(channel, anywhere, any);
            }
        }
        hulls
    }

    #[inline(always)]
    fn mix_in(&mut self, channel: usize, lanes: Mask<S>, texels: Hull<S>) {
        let mixed = &mut self.mixed[channel];
        mixed.include(Hull::select(lanes, texels, *mixed));
    }

    /// The least and greatest position on one axis, in texels from the first cell's corner.
    #[inline(always)]
    fn range(&self, level: &Level<S>, axis: usize, reach: Floats<S>) -> [Floats<S>; 2] {
        let (texels, side) = (self.lookup.texels, level.sides[axis]);
        let shift = if self.lookup.sampler.filter == Filter::Linear { 0.5 } else { 0.0 };
        let middle = fma(self.at[axis], side, -shift);
        if texels.address[axis] == AddressMode::Repeat {
            return [middle - reach, middle + reach];
        }
        // Past a clamped or mirrored edge lies nothing that the range does not hold already. Past a
        // cube's lies the border.
        let (first, last) =
            if texels.cube { (-1.0, side + (0.49 - shift)) } else { (-shift, side - 0.5) };
        [clamp(middle - reach, first, last), clamp(middle + reach, first, last)]
    }

    /// A column and a row, brought within the border where the texture repeats.
    #[inline(always)]
    fn wrapped(&self, level: &Level<S>, mut at: [Floats<S>; 2]) -> [Floats<S>; 2] {
        for axis in 0..2 {
            let (index, side) = (at[axis], level.sides[axis]);
            let repeats = self.lookup.texels.address[axis] == AddressMode::Repeat;
            if repeats && (index.simd_lt(-1.0) | index.simd_ge(side)).any_true() {
                at[axis] = fma(-side, ((index + 0.5) / side).floor(), index);
            }
        }
        at
    }

    /// Widens `hulls` by the part of `ranges` that lies between the four texels at `cell`.
    #[inline(always)]
    fn include_cell(
        &mut self,
        level: &Level<S>,
        cell: [Floats<S>; 2],
        ranges: [[Floats<S>; 2]; 2],
        lanes: Mask<S>,
        hulls: &mut [Hull<S>; 4],
    ) {
        let (texels, mut part, mut at_corner) = (self.lookup.texels, ranges, lanes);
        for axis in 0..2 {
            part[axis] =
                [max(ranges[axis][0] - cell[axis], 0.0), min(ranges[axis][1] - cell[axis], 1.0)];
            at_corner &= cell[axis].simd_lt(0.0) | cell[axis].simd_ge(level.sides[axis] - 1.0);
        }
        for (plane, reference) in texels.planes.iter().zip(self.lookup.reference) {
            let [a, b, c, d] = level.cell(plane, self.wrapped(level, cell));
            for channel in bits(self.lookup.channels) {
                let values =
                    texels.to_filter([a, b, c, d], channel, self.lookup.sampler.compare, reference);
                let (corners, mut patch) = (Hull::of_four(values), Hull::of_patch(values, part));
                if self.lookup.sampler.compare.is_some() {
                    // Neither GL nor Vulkan says how the four comparisons are weighed.
                    patch = corners;
                } else if texels.cube {
                    // Where three faces of a cube meet, any mix of their texels is allowed.
                    patch = Hull::select(at_corner, corners, patch);
                }
                if texels.is_srgb(channel) {
                    // GL may filter first and decode afterwards.
                    let encoded = [
                        texels.stored(a, channel),
                        texels.stored(b, channel),
                        texels.stored(c, channel),
                        texels.stored(d, channel),
                    ];
                    let Hull { low, high } = Hull::of_patch(encoded, part);
                    let (low, high) =
                        (decode_srgb((low - FILTER_LEVELS) / 255.0), decode_srgb(high / 255.0));
                    patch.include(Hull { low: 255.0 * low, high: 255.0 * high });
                }
                hulls[channel].include(patch);
                self.mix_in(channel, lanes, corners);
            }
        }
    }
}
