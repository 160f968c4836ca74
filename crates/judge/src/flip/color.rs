//! FLIP's colour spaces, and its distance between two colours.

use proofmark_simd::math::{decode_srgb, exp2, log2, to_float};
use proofmark_simd::*;

pub type Triple<S> = [Floats<S>; 3];

/// From linear sRGB to XYZ relative to the white point, so each row sums to 1.
const TO_XYZ: [[f32; 3]; 3] = [
    [0.433887, 0.376224, 0.189889],
    [0.212639, 0.715169, 0.072192],
    [0.017750, 0.109448, 0.872802],
];
/// Its inverse.
const FROM_XYZ: [[f32; 3]; 3] = [
    [3.080399, -1.537383, -0.543016],
    [-0.921223, 1.875968, 0.045256],
    [0.052874, -0.203977, 1.151103],
];
/// Distances are raised to this power.
const COMPRESSION: f32 = 0.7;
/// This share of the greatest distance takes up this share of the errors' range.
const KNEE: [f32; 2] = [0.4, 0.95];

#[inline(always)]
fn transform<S: Simd>(matrix: [[f32; 3]; 3], [a, b, c]: Triple<S>) -> Triple<S> {
    let mut result = [a; 3];
    for (value, row) in result.iter_mut().zip(matrix) {
        *value = fma(a, row[0], fma(b, row[1], c * row[2]));
    }
    result
}

/// `x`, which is not negative, to the power `exponent`.
#[inline(always)]
pub fn power<S: Simd>(x: Floats<S>, exponent: Floats<S>) -> Floats<S> {
    exp2(log2(x) * exponent)
}

/// Luminance and the two opponent channels of packed sRGB pixels. The paper scales the three; the
/// filters are linear, so that would only have to be undone.
#[inline(always)]
pub fn opponents<S: Simd>(pixels: Ints<S>) -> Triple<S> {
    let mut linear = [floats(pixels.simd, 0.0); 3];
    for (channel, value) in (0..).zip(&mut linear) {
        *value = decode_srgb(to_float(pixels >> (8 * channel) & 255) * (1.0 / 255.0));
    }
    let [x, y, z] = transform(TO_XYZ, linear);
    [y, x - y, y - z]
}

/// Filtered opponent channels, brought back into the gamut, in the space of [`distance`].
#[inline(always)]
pub fn perceived<S: Simd>([y, red_green, blue_yellow]: Triple<S>) -> Triple<S> {
    let [r, g, b] = transform(FROM_XYZ, [y + red_green, y, y - blue_yellow]);
    hunt_lab([clamp(r, 0.0, 1.0), clamp(g, 0.0, 1.0), clamp(b, 0.0, 1.0)])
}

/// L*a*b*, with chroma that fades as it gets darker.
#[inline(always)]
fn hunt_lab<S: Simd>(linear: Triple<S>) -> Triple<S> {
    const DELTA: f32 = 6.0 / 29.0;
    let mut roots = transform(TO_XYZ, linear);
    for value in &mut roots {
        let near_black = fma(*value, 1.0 / (3.0 * DELTA * DELTA), 4.0 / 29.0);
        *value = pick(
            value.simd_gt(DELTA * DELTA * DELTA),
            exp2(log2(*value) * (1.0 / 3.0)),
            near_black,
        );
    }
    let [x, y, z] = roots;
    let lightness = fma(y, 116.0, -16.0);
    [lightness, 5.0 * lightness * (x - y), 2.0 * lightness * (y - z)]
}

/// The compressed HyAB distance: city blocks between lightness and chroma, straight within chroma.
#[inline(always)]
pub fn distance<S: Simd>(a: Triple<S>, b: Triple<S>) -> Floats<S> {
    let (across, down) = (a[1] - b[1], a[2] - b[2]);
    let distance = (a[0] - b[0]).abs() + fma(across, across, down * down).sqrt();
    power(distance, floats(distance.simd, COMPRESSION))
}

/// The greatest [`distance`], which is from green to blue.
#[inline(always)]
pub fn greatest_distance<S: Simd>(simd: S) -> Floats<S> {
    let (none, full) = (floats(simd, 0.0), floats(simd, 1.0));
    distance(hunt_lab([none, full, none]), hunt_lab([none, none, full]))
}

/// The error from 0 to 1 for a share of the greatest distance.
#[inline(always)]
pub fn error<S: Simd>(share: Floats<S>) -> Floats<S> {
    let [at, height] = KNEE;
    pick(
        share.simd_lt(at),
        share * (height / at),
        fma(share - at, (1.0 - height) / (1.0 - at), height),
    )
}
