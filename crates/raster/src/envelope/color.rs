//! Bounds on stored colours: encoding, blending and resolving.

use proofmark_scene::{Blend, BlendOperation, Format};

use super::ColorBox;
use super::precision::{RESOLVE_LEVELS, SRGB_LEVELS};
use crate::blend::{Weight, combine, component};
use crate::math::{clamp, decode_srgb, encode_srgb, max, min, nearest};
use crate::simd::each;

fn is_srgb(format: Format, channel: usize) -> bool {
    format == Format::Rgba8UnormSrgb && channel < 3
}

/// The levels that linear RGBA from `low` to `high` may be stored as: either neighbouring integer.
#[inline(always)]
pub fn stored(format: Format, [low, high]: [[f32; 4]; 2]) -> ColorBox {
    let mut low: [f32; 4] = each!(|c| 255.0 * clamp(low[c], 0.0, 1.0));
    let mut high: [f32; 4] = each!(|c| 255.0 * max(min(high[c], 1.0), 0.0));
    for c in (0..3).filter(|&c| is_srgb(format, c)) {
        let encode = |level: f32, side: f32| {
            let error = if level > 0.0 && level < 255.0 { side * SRGB_LEVELS } else { 0.0 };
            clamp(255.0 * encode_srgb(level / 255.0) + error, 0.0, 255.0)
        };
        (low[c], high[c]) = (encode(low[c], -1.0), encode(high[c], 1.0));
    }
    ColorBox {
        low: each!(|c| nearest(low[c].floor()) as u8),
        high: each!(|c| nearest(high[c].ceil()) as u8),
    }
}

/// The linear levels, from 0 to 255, that a channel of a stored colour may be read as.
fn linear(format: Format, color: ColorBox, channel: usize) -> [f32; 2] {
    let [low, high] = [color.low[channel], color.high[channel]].map(f32::from);
    let decode = |level: f32| 255.0 * decode_srgb(clamp(level / 255.0, 0.0, 1.0));
    if is_srgb(format, channel) {
        [decode(low - SRGB_LEVELS), decode(high + SRGB_LEVELS)]
    } else {
        [low, high]
    }
}

/// What `source` may make of the stored colour `under`.
///
/// Blending need be no more precise than the target, so the fragment may be rounded to 8 bits
/// first, and each product after it.
pub fn blended(format: Format, blend: Blend, source: [[f32; 4]; 2], under: ColorBox) -> ColorBox {
    let source = stored(format, source);
    let (mut low, mut high) = ([f32::MAX; 4], [f32::MIN; 4]);
    for channel in 0..4 {
        let rule = component(blend, channel);
        let (fragment, pixel) = (linear(format, source, channel), linear(format, under, channel));
        // The result is linear in the fragment's alpha, which often weighs both sides.
        let alphas = linear(format, source, 3).map(|alpha| [alpha; 2]);
        for alpha in if channel == 3 { [fragment; 2] } else { alphas } {
            let values = [fragment, alpha, pixel, linear(format, under, 3)];
            let weighted = |levels: [f32; 2], weight: Weight| {
                let [a, b] = values[weight.value].map(|level| weight.of(level / 255.0));
                let [low, high] = [levels[0] * min(a, b), levels[1] * max(a, b)];
                if is_srgb(format, channel) { [low, high] } else { [low.floor(), high.ceil()] }
            };
            let (mut first, mut second) =
                (weighted(fragment, rule.src.into()), weighted(pixel, rule.dst.into()));
            match rule.operation {
                BlendOperation::Subtract => second.reverse(),
                BlendOperation::ReverseSubtract => first.reverse(),
                _ => {}
            }
            low[channel] = min(low[channel], combine(rule.operation, first[0], second[0]));
            high[channel] = max(high[channel], combine(rule.operation, first[1], second[1]));
        }
    }
    // Whole levels must come through the division and the multiplication in `stored` unchanged.
    stored(
        format,
        [low.map(|level| (level + 1e-3) / 255.0), high.map(|level| (level - 1e-3) / 255.0)],
    )
}

/// The mean of four samples. An sRGB target may be resolved before or after decoding.
pub fn resolved(format: Format, samples: [ColorBox; 4]) -> ColorBox {
    let hull = samples.into_iter().fold(samples[0], ColorBox::hull);
    let mean = |side: usize| {
        each!(
            |c| samples.iter().map(|&sample| linear(format, sample, c)[side]).sum::<f32>() / 1020.0
        )
    };
    let decoded = stored(format, [mean(0), mean(1)]);
    let sum = |levels: [u8; 4]| levels.into_iter().map(u32::from).sum::<u32>();
    ColorBox {
        low: each!(|c| ((sum(samples.map(|s| s.low[c])) / 4).saturating_sub(RESOLVE_LEVELS) as u8)
            .max(hull.low[c])),
        high: each!(|c| {
            let mean = if is_srgb(format, c) {
                decoded.high[c].into()
            } else {
                sum(samples.map(|s| s.high[c])).div_ceil(4)
            };
            (mean + RESOLVE_LEVELS).min(hull.high[c].into()) as u8
        }),
    }
}
