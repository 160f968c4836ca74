//! Stored colours: encoding, blending and resolving.

use proofmark_scene::{Blend, Format};

use crate::blend::{Weight, combine, component};
use proofmark_simd::math::{decode_srgb, encode_srgb, nearest, to_float};
use proofmark_simd::*;

/// Red, green, blue and alpha, linear.
pub type Colors<S> = [Floats<S>; 4];

#[inline(always)]
pub fn encode<S: Simd>(format: Format, colors: &Colors<S>) -> Ints<S> {
    let mut packed = ints(colors[0].simd, 0);
    for channel in 0..4 {
        let mut value = clamp(colors[channel], 0.0, 1.0);
        if format == Format::Rgba8UnormSrgb && channel < 3 {
            value = encode_srgb(value);
        }
        packed |= nearest(255.0 * value) << (8 * channel as u32);
    }
    packed
}

#[inline(always)]
fn decode<S: Simd>(format: Format, packed: Ints<S>, channel: usize) -> Floats<S> {
    let value = to_float(packed >> (8 * channel as u32) & 255) * (1.0 / 255.0);
    if format == Format::Rgba8UnormSrgb && channel < 3 { decode_srgb(value) } else { value }
}

/// What `source` makes of the stored pixels `under`.
#[inline(always)]
pub fn blend<S: Simd>(format: Format, blend: Blend, source: &Colors<S>, under: Ints<S>) -> Ints<S> {
    let (source_alpha, under_alpha) = (clamp(source[3], 0.0, 1.0), decode(format, under, 3));
    let mut blended = *source;
    for channel in 0..4 {
        let (source, under) = (clamp(source[channel], 0.0, 1.0), decode(format, under, channel));
        let (rule, values) =
            (component(blend, channel), [source, source_alpha, under, under_alpha]);
        let (first, second) = (Weight::from(rule.src), Weight::from(rule.dst));
        let (source, under) =
            (source * first.of(values[first.value]), under * second.of(values[second.value]));
        blended[channel] = combine(rule.operation, source, under);
    }
    encode(format, &blended)
}

/// The mean of four samples.
#[inline(always)]
pub fn resolve<S: Simd>(format: Format, samples: [Ints<S>; 4]) -> Ints<S> {
    let [a, b, c, d] = samples;
    if (a.simd_eq(b) & a.simd_eq(c) & a.simd_eq(d)).all_true() {
        return a;
    }
    let mut mean = [floats(a.simd, 0.0); 4];
    for channel in 0..4 {
        for sample in samples {
            mean[channel] += 0.25 * decode(format, sample, channel);
        }
    }
    encode(format, &mean)
}
