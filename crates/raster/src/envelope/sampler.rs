//! Bounds one texture lookup, over every position and mip level that it may have.

use std::convert::identity;

use proofmark_scene::{Filter, Sampler};

use super::form::Span;
use super::precision::{FILTER_LEVELS, Precision, ROUNDING, SRGB_LEVELS, TEXEL_LEVELS};
use crate::math::{clamp, decode_srgb, max, min, nearest};
use crate::simd::each;
use crate::texture::{Texels, wrap, wrap_coordinate};

/// A position that may be further off than this many texels is taken to read any colour.
const MAX_REACH: f32 = 4.0;

type Color = [f32; 4];

/// RGBA from 0 to 1: within `radius` of `center` plus an unknown share of `per_level`, and from
/// `low` to `high`.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub center: Color,
    pub per_level: Color,
    pub radius: Color,
    pub low: Color,
    pub high: Color,
}

/// The least and greatest RGBA, from 0 to 255.
#[derive(Clone, Copy)]
struct Hull([Color; 2]);

impl Hull {
    const EMPTY: Self = Self([[f32::MAX; 4], [f32::MIN; 4]]);
    const ANY: Self = Self([[0.0; 4], [255.0; 4]]);

    #[inline(always)]
    fn include(&mut self, [low, high]: [Color; 2]) {
        self.0 = [each!(|c| min(self.0[0][c], low[c])), each!(|c| max(self.0[1][c], high[c]))];
    }
}

#[inline(always)]
fn mix(from: Color, to: Color, along: f32) -> Color {
    each!(|channel| from[channel] + (to[channel] - from[channel]) * along)
}

/// The range of a channel that `textureLoad` gives as `value`, which is `None` out of bounds.
pub fn fetched(texels: &Texels, value: Option<f32>, channel: usize) -> [f32; 2] {
    let Some(value) = value else { return [0.0, 1.0] };
    let error = (TEXEL_LEVELS + srgb_error(texels, channel, 255.0 * value)) / 255.0;
    [max(value - error, 0.0), min(value + error, 1.0)]
}

/// The error in decoding a channel to the linear level `level`: the curve's slope, at most.
#[inline(always)]
fn srgb_error(texels: &Texels, channel: usize, level: f32) -> f32 {
    if texels.srgb && channel < 3 {
        SRGB_LEVELS * (0.08 + 2.3 * (level / 255.0).sqrt())
    } else {
        0.0
    }
}

pub struct Lookup<'a> {
    texels: &'a Texels,
    sampler: Sampler,
    precision: Precision,
    /// Wrapped into the texture.
    at: [f32; 2],
    /// How far off `at` may be.
    reach: [f32; 2],
    layer: u32,
}

impl<'a> Lookup<'a> {
    #[inline(always)]
    pub fn new(
        texels: &'a Texels,
        sampler: Sampler,
        precision: Precision,
        at: [Span; 2],
        layer: u32,
    ) -> Self {
        let reach =
            each!(|axis| 0.5 * (at[axis].high - at[axis].low) + ROUNDING * at[axis].largest());
        let at = each!(|axis| wrap_coordinate(
            texels.address[axis],
            0.5 * (at[axis].low + at[axis].high)
        ));
        Self { texels, sampler, precision, at, reach, layer }
    }

    /// `choose` picks one of a range of integers, and sees to it that each is tried.
    #[inline(always)]
    pub fn bounds(&self, level: Span, mut choose: impl FnMut([i32; 2]) -> i32) -> Bounds {
        let (step, last) = (self.precision.mip_levels(), (self.texels.levels - 1) as f32);
        let (mut from, mut to) =
            (clamp(level.low - step, 0.0, last), clamp(level.high + step, 0.0, last));
        if self.sampler.mip_filter == Filter::Nearest {
            from = choose([nearest((from - 0.5).ceil()), nearest((to + 0.5).floor())]) as f32;
            to = from;
        }
        let (first, mut mixed) = (nearest(from.floor()) as usize, Hull::EMPTY);
        let count = nearest(to.ceil()) as usize - first + 1;
        let mut levels = [Hull::EMPTY; 16];
        for (index, hull) in levels[..count].iter_mut().enumerate() {
            *hull = self.level((first + index) as u32, &mut mixed, &mut choose);
        }

        // Between levels the bounds are linear, so the ends and the whole levels decide.
        let at = identity(
            #[inline(always)]
            |level: f32| -> [Color; 2] {
                let index = nearest(level.floor()) as usize - first;
                let (lower, upper) = (levels[index].0, levels[(index + 1).min(count - 1)].0);
                each!(|side| mix(lower[side], upper[side], level - level.floor()))
            },
        );
        let (start, end) = (at(from), at(to));
        let per_level: Color =
            each!(|c| 0.25 * (end[0][c] + end[1][c] - start[0][c] - start[1][c]));
        let (mut whole, mut rest) = (Hull::EMPTY, Hull::EMPTY);
        let mut include = identity(
            #[inline(always)]
            |bounds: [Color; 2], share: f32| {
                whole.include(bounds);
                rest.include(each!(|side| each!(|c| bounds[side][c] - share * per_level[c])));
            },
        );
        include(start, -1.0);
        include(end, 1.0);
        for index in 1..count.saturating_sub(1) {
            include(levels[index].0, 2.0 * ((first + index) as f32 - from) / (to - from) - 1.0);
        }

        let filters = self.sampler.filter == Filter::Linear || count > 1;
        let filter_error = if filters { FILTER_LEVELS } else { 0.0 };
        let mut bounds = Bounds::default();
        for c in 0..4 {
            let texel_error = TEXEL_LEVELS + srgb_error(self.texels, c, mixed.0[1][c]);
            let below = clamp(whole.0[1][c] - mixed.0[0][c], 0.0, filter_error) + texel_error;
            let above = clamp(mixed.0[1][c] - whole.0[0][c], 0.0, filter_error) + texel_error;
            let (low, high) = (
                max(whole.0[0][c] - filter_error, mixed.0[0][c]),
                min(whole.0[1][c] + filter_error, mixed.0[1][c]),
            );
            bounds.low[c] = max(low - texel_error, 0.0) / 255.0;
            bounds.high[c] = min(high + texel_error, 255.0) / 255.0;
            let (least, most) = ((rest.0[0][c] - below) / 255.0, (rest.0[1][c] + above) / 255.0);
            bounds.center[c] = clamp(0.5 * (least + most), bounds.low[c], bounds.high[c]);
            bounds.radius[c] = max(most - bounds.center[c], bounds.center[c] - least);
            bounds.per_level[c] = per_level[c] / 255.0;
        }
        bounds
    }

    #[inline(always)]
    fn texel(&self, level: u32, x: i32, y: i32) -> u32 {
        let (texels, sides) = (self.texels, self.texels.sides(level));
        let index = |axis: usize, index: i32| match index {
            _ if (-1..=sides[axis]).contains(&index) => index,
            _ if texels.cube => index.clamp(-1, sides[axis]),
            _ => wrap(texels.address[axis], index, sides[axis]),
        };
        texels.data[texels.position(self.layer, level, index(0, x), index(1, y)) as usize]
    }

    #[inline(always)]
    fn linear(&self, texel: u32) -> Color {
        if self.texels.srgb {
            each!(|channel| self.texels.decode(texel, channel))
        } else {
            stored(texel)
        }
    }

    /// What the filter may give within one level. The texels that it may read join `mixed`.
    #[inline(always)]
    fn level(
        &self,
        level: u32,
        mixed: &mut Hull,
        choose: &mut impl FnMut([i32; 2]) -> i32,
    ) -> Hull {
        let sides = self.texels.sides(level);
        let reach: [f32; 2] =
            each!(|axis| self.reach[axis] * sides[axis] as f32 + self.precision.texels());
        if !(reach[0] < MAX_REACH && reach[1] < MAX_REACH) {
            *mixed = Hull::ANY;
            return Hull::ANY;
        }
        let shift = if self.sampler.filter == Filter::Linear { 0.5 } else { 0.0 };
        let ranges: [[f32; 2]; 2] = each!(|axis| {
            let middle = self.at[axis] * sides[axis] as f32 - shift;
            [middle - reach[axis], middle + reach[axis]]
        });
        let [columns, rows]: [[i32; 2]; 2] =
            each!(|axis| each!(|end| nearest(ranges[axis][end].floor())));
        if self.sampler.filter == Filter::Nearest {
            let color = self.linear(self.texel(level, choose(columns), choose(rows)));
            mixed.include([color; 2]);
            return Hull([color; 2]);
        }
        // A bilinear patch has its extremes at the corners of any box within one cell.
        let mut hull = Hull::EMPTY;
        for y in rows[0]..rows[1] + 1 {
            for x in columns[0]..columns[1] + 1 {
                let part = |axis: usize, cell: i32| -> [f32; 2] {
                    each!(|end| clamp(ranges[axis][end] - cell as f32, 0.0, 1.0))
                };
                let texels: [u32; 4] = each!(|corner| self.texel(
                    level,
                    x + (corner & 1) as i32,
                    y + (corner >> 1) as i32
                ));
                let colors: [Color; 4] = each!(|corner| self.linear(texels[corner]));
                let at_edge = |axis: usize, cell: i32| cell < 0 || cell >= sides[axis] - 1;
                for color in colors {
                    mixed.include([color; 2]);
                    // Where three faces of a cube meet, any mix of their texels is allowed.
                    if self.texels.cube && at_edge(0, x) && at_edge(1, y) {
                        hull.include([color; 2]);
                    }
                }
                hull.include(patch(colors, part(0, x), part(1, y)));
                if self.texels.srgb {
                    // GL may filter first and decode afterwards.
                    let encoded =
                        patch(each!(|corner| stored(texels[corner])), part(0, x), part(1, y));
                    let decode = |c: usize, level: f32| {
                        if c < 3 { 255.0 * decode_srgb(level / 255.0) } else { level }
                    };
                    hull.include(each!(|side| each!(|c| decode(
                        c,
                        encoded[side][c] + [-FILTER_LEVELS, 0.0][side]
                    ))));
                }
            }
        }
        hull
    }
}

#[inline(always)]
fn stored(texel: u32) -> Color {
    each!(|channel| (texel >> (8 * channel) & 255) as i32 as f32)
}

/// The extremes of the bilinear patch through four colours, over a box within it.
#[inline(always)]
fn patch([a, b, c, d]: [Color; 4], across: [f32; 2], down: [f32; 2]) -> [Color; 2] {
    let mut hull = Hull::EMPTY;
    for x in across {
        let (top, bottom) = (mix(a, b, x), mix(c, d, x));
        for y in down {
            hull.include([mix(top, bottom, y); 2]);
        }
    }
    hull.0
}
