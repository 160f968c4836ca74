//! Bounds a vector of texture lookups, over every mip level that each may have.

use proofmark_scene::{Filter, Sampler};

use super::footprint::{Footprint, Hull};
use super::paths::Paths;
use super::precision::{FILTER_LEVELS, MIP_WEIGHT, Precision, SRGB_LEVELS, TEXEL_LEVELS};
use super::span::Span;
use crate::program::Site;
use crate::texture::Texels;
use proofmark_simd::*;

/// A channel from 0 to 1: within `span`, and within `radius` of its centre plus an unknown share
/// of `per_level`.
#[derive(Clone, Copy)]
pub struct Bounds<S: Simd> {
    pub span: Span<S>,
    pub per_level: Floats<S>,
    pub radius: Floats<S>,
}

/// A mip level, not always whole, and the colours there.
pub type Stop<S> = (Floats<S>, [Hull<S>; 4]);

pub struct Lookup<'a, S: Simd> {
    pub texels: &'a Texels,
    pub sampler: Sampler,
    pub precision: Precision,
    pub at: [Span<S>; 2],
    pub layer: Uints<S>,
    /// For a comparison, the value to hold against each plane of depths: the greatest against the
    /// least depths, and the least against the greatest. These are the two extremes.
    pub reference: [Floats<S>; 2],
    pub executing: Mask<S>,
    /// A bit for each channel that is wanted.
    pub channels: u32,
    /// Whether the mip level comes from derivatives.
    pub implicit: bool,
    pub site: Site,
}

impl<S: Simd> Lookup<'_, S> {
    /// `stops` is scratch space.
    #[inline(always)]
    pub fn bounds(
        &self,
        level: Span<S>,
        paths: &mut Paths<S>,
        stops: &mut Vec<Stop<S>>,
    ) -> [Bounds<S>; 4] {
        let (step, last) = (self.precision.mip_levels(), (self.texels.levels - 1) as f32);
        let (mut from, mut to) = (level.low - step, level.high + step);
        if self.sampler.mip_filter == Filter::Linear && !self.implicit {
            from = min(from, max(level.low - MIP_WEIGHT, level.low.floor()));
            to = max(to, min(level.high + MIP_WEIGHT, level.high.ceil()));
        }
        from = pick(self.executing, clamp(from, 0.0, last), 0.0);
        to = pick(self.executing, clamp(to, 0.0, last), 0.0);
        if self.sampler.mip_filter == Filter::Nearest {
            from =
                paths.choose([(from - 0.5).ceil(), (to + 0.5).floor()], self.executing, self.site);
            to = from;
        }

        // Between levels the bounds are linear, so the ends and the whole levels decide.
        let mut footprint = Footprint::new(self);
        let (mut lower_level, mut lower) =
            (from.floor(), footprint.at(from.floor(), self.executing, paths));
        let filters =
            to.simd_gt(lower_level) | Mask::splat(to.simd, self.sampler.filter == Filter::Linear);
        stops.clear();
        stops.push((from, lower));
        while to.simd_gt(lower_level).any_true() {
            let (lanes, upper_level) = (to.simd_gt(lower_level), min(lower_level + 1.0, to.ceil()));
            let upper = footprint.at(upper_level, lanes, paths);
            let (level, mut colors) = (min(upper_level, to), stops[stops.len() - 1].1);
            for channel in bits(self.channels) {
                let (lower, upper) = (lower[channel], upper[channel]);
                if let [(_, start)] = &mut stops[..] {
                    start[channel] = lower.towards(upper, from - lower_level);
                }
                colors[channel] =
                    Hull::select(lanes, lower.towards(upper, level - lower_level), colors[channel]);
            }
            stops.push((level, colors));
            (lower_level, lower) = (upper_level, upper);
        }

        let per_share = 2.0 / max(to - from, f32::MIN_POSITIVE * 4.0);
        let mut bounds = [Bounds { span: level, per_level: from, radius: from }; 4];
        for channel in bits(self.channels) {
            let (start, end) = (stops[0].1[channel], stops[stops.len() - 1].1[channel]);
            let per_level = 0.25 * ((end.low + end.high) - (start.low + start.high));
            let (mut whole, mut rest) = (start, start.shifted(per_level));
            for (level, colors) in &stops[1..] {
                whole.include(colors[channel]);
                rest.include(
                    colors[channel].shifted(per_level * fma(from - *level, per_share, 1.0)),
                );
            }
            bounds[channel] = self.with_errors(
                channel,
                [whole, rest, footprint.mixed[channel]],
                per_level,
                filters,
            );
        }
        bounds
    }

    /// Adds the errors of filtering and of conversion to an exact filter's range `whole`, and to
    /// `rest`, which is the same less the share of `per_level`. No filter leaves the texels `mixed`.
    #[inline(always)]
    fn with_errors(
        &self,
        channel: usize,
        [whole, rest, mixed]: [Hull<S>; 3],
        per_level: Floats<S>,
        filters: Mask<S>,
    ) -> Bounds<S> {
        let largest = self.texels.largest(channel);
        let filter_error = pick(filters, FILTER_LEVELS * level_size(largest), 0.0);
        let texel_error = texel_error(self.texels, channel, mixed.high);
        let below = clamp(whole.high - mixed.low, 0.0, filter_error) + texel_error;
        let above = clamp(mixed.high - whole.low, 0.0, filter_error) + texel_error;
        let scale = 1.0 / largest;
        let low = max((max(whole.low - filter_error, mixed.low) - texel_error) * scale, 0.0);
        let high = min((min(whole.high + filter_error, mixed.high) + texel_error) * scale, 1.0);
        let (least, most) = ((rest.low - below) * scale, (rest.high + above) * scale);
        let center = clamp(0.5 * (least + most), low, high);
        Bounds {
            span: Span { center, low, high },
            per_level: per_level * scale,
            radius: max(most - center, center - least),
        }
    }
}

/// The precision model's "level", in the stored levels of a channel: its own, or an 8-bit level
/// if that is finer.
#[inline(always)]
fn level_size(largest: f32) -> f32 {
    (largest / 255.0).min(1.0)
}

/// The error, in stored levels, in a texel that is decoded to `linear` levels.
#[inline(always)]
fn texel_error<S: Simd>(texels: &Texels, channel: usize, linear: Floats<S>) -> Floats<S> {
    let plain = floats(linear.simd, TEXEL_LEVELS * texels.largest(channel) / 255.0);
    if !texels.is_srgb(channel) {
        return plain;
    }
    let curve_slope_at_most = fma((linear / 255.0).sqrt(), 2.3, 0.08);
    fma(curve_slope_at_most, SRGB_LEVELS, plain)
}

/// The range of each channel that `textureLoad` gives at `[x, y, level, layer]`, and whether that
/// lies inside the texture.
#[inline(always)]
pub fn fetched<S: Simd>(texels: &Texels, at: [Floats<S>; 4]) -> ([[Floats<S>; 2]; 4], Mask<S>) {
    let (simd, planes) = (at[0].simd, &texels.planes);
    let (least, inside) = texels.fetch(simd, &planes[0], at);
    let greatest = if planes.len() > 1 { texels.fetch(simd, &planes[1], at).0 } else { least };
    let mut ranges = [[least[0]; 2]; 4];
    for channel in 0..4 {
        let largest = texels.largest(channel);
        let error = texel_error(texels, channel, greatest[channel] * largest) / largest;
        ranges[channel] = [
            max(least[channel] - error, 0.0),
            pick(inside, min(greatest[channel] + error, 1.0), 1.0),
        ];
    }
    (ranges, inside)
}
