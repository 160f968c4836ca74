//! Stored colours: encoding, blending and resolving.

use proofmark_scene::{Blend, BlendOperation, Format};

use crate::blend::{Weight, combine, component};
use proofmark_simd::math::{decode_srgb, encode_srgb, nearest, to_float};
use proofmark_simd::*;

/// Red, green, blue and alpha, linear.
pub type Colors<S> = [Floats<S>; 4];

#[inline(always)]
pub fn encode<S: Simd>(format: Format, colors: &Colors<S>) -> Ints<S> {
    let mut packed = ints(colors[0].simd, 0);
    four_times!(channel => {
        let mut value = clamp(colors[channel], 0.0, 1.0);
        if format == Format::Rgba8UnormSrgb && channel < 3 {
            value = encode_srgb(value);
        }
        packed |= nearest(255.0 * value) << (8 * channel as u32);
    });
    packed
}

#[inline(always)]
fn decode<S: Simd>(format: Format, packed: Ints<S>, channel: usize) -> Floats<S> {
    let value = to_float(packed >> (8 * channel as u32) & 255) * (1.0 / 255.0);
    if format == Format::Rgba8UnormSrgb && channel < 3 { decode_srgb(value) } else { value }
}

/// A blend, with each channel's factors looked up.
pub struct Blender([(Weight, Weight, BlendOperation); 4]);

impl Blender {
    pub fn new(blend: Blend) -> Self {
        let rules = [0, 1, 2, 3].map(|channel| component(blend, channel));
        Self(rules.map(|rule| (rule.src.into(), rule.dst.into(), rule.operation)))
    }

    /// What `source` makes of the stored pixels `under`.
    #[inline(always)]
    pub fn blend<S: Simd>(&self, format: Format, source: &Colors<S>, under: Ints<S>) -> Ints<S> {
        let (source_alpha, under_alpha) = (clamp(source[3], 0.0, 1.0), decode(format, under, 3));
        let mut blended = *source;
        four_times!(channel => {
            let (source, under) = (clamp(source[channel], 0.0, 1.0), decode(format, under, channel));
            let (first, second, operation) = self.0[channel];
            let values = [source, source_alpha, under, under_alpha];
            let source = source * first.of(values[first.value % 4]);
            let under = under * second.of(values[second.value % 4]);
            blended[channel] = combine(operation, source, under);
        });
        encode(format, &blended)
    }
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
