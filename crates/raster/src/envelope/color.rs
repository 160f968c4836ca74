//! Bounds on stored colours: encoding, blending and resolving.

use proofmark_scene::{Blend, BlendOperation, Format};

use super::ColorBox;
use super::precision::{RESOLVE_LEVELS, SRGB_LEVELS};
use crate::blend::{Weight, combine, component};
use proofmark_simd::math::{decode_srgb, encode_srgb, nearest, to_float};
use proofmark_simd::*;

/// The least and the greatest of one channel.
pub type Range<S> = [Floats<S>; 2];

/// A [`ColorBox`] per lane, with red in the lowest byte.
#[derive(Clone, Copy)]
pub struct Boxes<S: Simd> {
    pub low: Ints<S>,
    pub high: Ints<S>,
}

impl<S: Simd> Boxes<S> {
    #[inline(always)]
    pub fn splat(simd: S, ColorBox { low, high }: ColorBox) -> Self {
        Self {
            low: ints(simd, i32::from_le_bytes(low)),
            high: ints(simd, i32::from_le_bytes(high)),
        }
    }

    pub fn lane(&self, lane: usize) -> ColorBox {
        ColorBox::from_words([self.low[lane], self.high[lane]])
    }

    #[inline(always)]
    fn levels(self, channel: usize) -> Range<S> {
        let shift = 8 * channel as u32;
        [to_float(self.low >> shift & 255), to_float(self.high >> shift & 255)]
    }

    /// Sets a channel that is still 0 to the whole levels around `low` and `high`.
    #[inline(always)]
    fn put(&mut self, channel: usize, [low, high]: Range<S>) {
        self.low |= nearest(low.floor()) << (8 * channel as u32);
        self.high |= nearest(high.ceil()) << (8 * channel as u32);
    }
}

fn is_srgb(format: Format, channel: usize) -> bool {
    format == Format::Rgba8UnormSrgb && channel < 3
}

/// The levels, not yet whole, that a channel of linear levels may be encoded as.
#[inline(always)]
fn encoded<S: Simd>(format: Format, channel: usize, [low, high]: Range<S>) -> Range<S> {
    let mut range = [clamp(low, 0.0, 255.0), max(min(high, 255.0), 0.0)];
    if is_srgb(format, channel) {
        for (level, error) in range.iter_mut().zip([-SRGB_LEVELS, SRGB_LEVELS]) {
            let error = pick(level.simd_gt(0.0) & level.simd_lt(255.0), error, 0.0);
            *level = clamp(fma(encode_srgb(*level / 255.0), 255.0, error), 0.0, 255.0);
        }
    }
    range
}

/// The linear levels, from 0 to 255, that a channel of a stored colour may be read as.
#[inline(always)]
fn linear<S: Simd>(format: Format, color: Boxes<S>, channel: usize) -> Range<S> {
    let [low, high] = color.levels(channel);
    if !is_srgb(format, channel) {
        return [low, high];
    }
    let (low, high) = (max(low - SRGB_LEVELS, 0.0), min(high + SRGB_LEVELS, 255.0));
    [255.0 * decode_srgb(low / 255.0), 255.0 * decode_srgb(high / 255.0)]
}

/// The levels that linear RGBA may be stored as: either neighbouring integer.
#[simd]
pub fn stored<S: Simd>(simd: S, format: Format, color: &[Range<S>; 4]) -> Boxes<S> {
    let mut boxes = Boxes::splat(simd, ColorBox::default());
    for (channel, &[low, high]) in color.iter().enumerate() {
        boxes.put(channel, encoded(format, channel, [255.0 * low, 255.0 * high]));
    }
    boxes
}

/// What `source` may make of the stored colour `under`.
///
/// Blending need be no more precise than the target, so the fragment may be rounded to 8 bits
/// first, and each product after it.
#[simd]
pub fn blended<S: Simd>(
    simd: S,
    format: Format,
    blend: Blend,
    source: Boxes<S>,
    under: Boxes<S>,
) -> Boxes<S> {
    let mut boxes = Boxes::splat(simd, ColorBox::default());
    for channel in 0..4 {
        let rule = component(blend, channel);
        let (fragment, pixel) = (linear(format, source, channel), linear(format, under, channel));
        let (mut low, mut high) = (floats(simd, f32::MAX), floats(simd, f32::MIN));
        // The result is linear in the fragment's alpha, which often weighs both sides.
        for alpha in source.levels(3) {
            let alpha = if channel == 3 { fragment } else { [alpha; 2] };
            let (values, rounds) =
                ([fragment, alpha, pixel, under.levels(3)], !is_srgb(format, channel));
            let mut first = weighted(fragment, rule.src.into(), &values, rounds);
            let mut second = weighted(pixel, rule.dst.into(), &values, rounds);
            match rule.operation {
                BlendOperation::Subtract => second.reverse(),
                BlendOperation::ReverseSubtract => first.reverse(),
                _ => {}
            }
            low = min(low, combine(rule.operation, first[0], second[0]));
            high = max(high, combine(rule.operation, first[1], second[1]));
        }
        boxes.put(channel, encoded(format, channel, [low, high]));
    }
    boxes
}

#[inline(always)]
fn weighted<S: Simd>(
    levels: Range<S>,
    weight: Weight,
    values: &[Range<S>; 4],
    rounds: bool,
) -> Range<S> {
    // In levels, so that the product is exact and a whole quotient comes out whole.
    let (weight, [a, b]) =
        (Weight { offset: 255.0 * weight.offset, ..weight }, values[weight.value]);
    let (a, b) = (weight.of(a), weight.of(b));
    let [low, high] = [levels[0] * min(a, b) / 255.0, levels[1] * max(a, b) / 255.0];
    if rounds { [low.floor(), high.ceil()] } else { [low, high] }
}

/// The mean of four samples. An sRGB target may be resolved before or after decoding.
#[simd]
pub fn resolved<S: Simd>(simd: S, format: Format, samples: &[Boxes<S>; 4]) -> Boxes<S> {
    let mut boxes = Boxes::splat(simd, ColorBox::default());
    for channel in 0..4 {
        let [mut least, mut greatest] = samples[0].levels(channel);
        let [mut low, mut high] = [floats(simd, 0.0); 2];
        for &sample in samples {
            let levels = sample.levels(channel);
            (least, greatest) = (min(least, levels[0]), max(greatest, levels[1]));
            // The curve is concave, so decoding first gives the higher mean.
            (low, high) =
                (low + 0.25 * levels[0], high + 0.25 * linear(format, sample, channel)[1]);
        }
        let high = encoded(format, channel, [high; 2])[1];
        boxes
            .put(channel, [max(low - RESOLVE_LEVELS, least), min(high + RESOLVE_LEVELS, greatest)]);
    }
    boxes
}
