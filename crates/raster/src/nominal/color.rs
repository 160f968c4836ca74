//! Stored colours: encoding, blending and resolving.

use std::convert::identity;

use proofmark_scene::{Blend, Format};

use crate::blend::{Weight, combine, component};
use crate::math::{clamp, decode_srgb, encode_srgb, nearest};
use crate::simd::each;

/// Red, green, blue and alpha of `N` pixels, linear.
pub type Colors<'a, const N: usize> = [&'a [f32; N]; 4];

#[inline(always)]
pub fn encode<const N: usize>(format: Format, colors: Colors<N>) -> [u32; N] {
    let mut packed = [0; N];
    for (channel, values) in colors.into_iter().enumerate() {
        let add =
            |packed: u32, value: f32| packed | (nearest(255.0 * value) as u32) << (8 * channel);
        packed = if format == Format::Rgba8UnormSrgb && channel < 3 {
            each!(|lane| add(packed[lane], encode_srgb(clamp(values[lane], 0.0, 1.0))))
        } else {
            each!(|lane| add(packed[lane], clamp(values[lane], 0.0, 1.0)))
        };
    }
    packed
}

#[inline(always)]
fn decode<const N: usize>(format: Format, packed: &[u32; N], channel: usize) -> [f32; N] {
    let values: [f32; N] =
        each!(|lane| (packed[lane] >> (8 * channel) & 255) as i32 as f32 * (1.0 / 255.0));
    if format == Format::Rgba8UnormSrgb && channel < 3 {
        each!(|lane| decode_srgb(values[lane]))
    } else {
        values
    }
}

/// What `source` makes of the stored pixels `under`.
#[inline(always)]
pub fn blend<const N: usize>(
    format: Format,
    blend: Blend,
    source: Colors<N>,
    under: &[u32; N],
) -> [u32; N] {
    let clamped = identity(
        #[inline(always)]
        |channel: usize| -> [f32; N] { each!(|lane| clamp(source[channel][lane], 0.0, 1.0)) },
    );
    let (source_alpha, under_alpha) = (clamped(3), decode(format, under, 3));
    let mut blended = [[0.0; N]; 4];
    for (channel, blended) in blended.iter_mut().enumerate() {
        let (rule, source, under) =
            (component(blend, channel), clamped(channel), decode(format, under, channel));
        let values = [&source, &source_alpha, &under, &under_alpha];
        let (first, second) = (Weight::from(rule.src), Weight::from(rule.dst));
        let (of_first, of_second) = (values[first.value], values[second.value]);
        *blended = each!(|lane| {
            combine(
                rule.operation,
                source[lane] * first.of(of_first[lane]),
                under[lane] * second.of(of_second[lane]),
            )
        });
    }
    encode(format, blended.each_ref())
}

/// The mean of four samples.
#[inline(always)]
pub fn resolve<const N: usize>(format: Format, samples: [&[u32; N]; 4]) -> [u32; N] {
    let mut mean = [[0.0; N]; 4];
    for (channel, mean) in mean.iter_mut().enumerate() {
        for sample in samples {
            let values = decode(format, sample, channel);
            *mean = each!(|lane| mean[lane] + 0.25 * values[lane]);
        }
    }
    encode(format, mean.each_ref())
}
