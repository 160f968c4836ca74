//! FLIP's filters, each as a product of one kernel across and one down.

use std::f32::consts::PI;

const PIXELS_PER_DEGREE: f32 = 3840.0 * PI / 180.0;
/// Three standard deviations of the widest filter, in pixels.
pub const RADIUS: usize = 10;
/// The same for the feature detectors.
const FEATURE_RADIUS: usize = 9;
/// The width of the features that the eye finds best, in degrees.
const FEATURE_WIDTH: f32 = 0.082;
/// A weight below this share of its kernel changes no result.
const NEGLIGIBLE: f32 = 1e-6;

/// Weights by distance from the centre.
pub struct Kernel {
    pub weights: Vec<f32>,
    /// The factor for weights before the centre: 1 for an even kernel, -1 for an odd one.
    pub mirror: f32,
}

impl Kernel {
    /// `weight(distance)`, scaled so that the positive weights sum to 1 and the negative to -1.
    fn new(radius: usize, mirror: f32, weight: impl Fn(f32) -> f32) -> Self {
        let weights: Vec<f32> = (0..=radius).map(|distance| weight(distance as f32)).collect();
        let all =
            || weights.iter().copied().chain(weights[1..].iter().map(|weight| mirror * weight));
        let total_like =
            |weight: f32| all().filter(|other| other * weight.signum() > 0.0).sum::<f32>().abs();
        let mut weights: Vec<f32> =
            weights.iter().map(|&weight| weight / total_like(weight)).collect();
        while weights.pop_if(|weight| weight.abs() < NEGLIGIBLE).is_some() {}
        Self { weights, mirror }
    }
}

pub struct Kernels {
    pub achromatic: Kernel,
    pub red_green: Kernel,
    /// Two Gaussians, each with its share of the result.
    pub blue_yellow: [(Kernel, f32); 2],
    /// The features' Gaussian, and its first and second derivative.
    pub smooth: Kernel,
    pub edge: Kernel,
    pub point: Kernel,
}

impl Kernels {
    pub fn new() -> Self {
        // The eye's contrast sensitivity, as Gaussians whose width is `b`.
        let bell = |b: f32, pixels: f32| (-(PI * pixels / PIXELS_PER_DEGREE).powi(2) / b).exp();
        let sensitivity = |b: f32| Kernel::new(RADIUS, 1.0, |pixels| bell(b, pixels));
        let mass = |a: f32, b: f32| {
            let along: f32 = (0..=2 * RADIUS).map(|x| bell(b, x as f32 - RADIUS as f32)).sum();
            a * (PI / b).sqrt() * along * along
        };
        let (wide, narrow) = (mass(34.1, 0.04), mass(13.5, 0.025));
        let variance = (0.5 * FEATURE_WIDTH * PIXELS_PER_DEGREE).powi(2);
        let gaussian = |x: f32| (-x * x / (2.0 * variance)).exp();
        Self {
            achromatic: sensitivity(0.0047),
            red_green: sensitivity(0.0053),
            blue_yellow: [(0.04, wide), (0.025, narrow)]
                .map(|(b, mass)| (sensitivity(b), mass / (wide + narrow))),
            smooth: Kernel::new(FEATURE_RADIUS, 1.0, gaussian),
            edge: Kernel::new(FEATURE_RADIUS, -1.0, |x| x * gaussian(x)),
            point: Kernel::new(FEATURE_RADIUS, 1.0, |x| (x * x / variance - 1.0) * gaussian(x)),
        }
    }
}
