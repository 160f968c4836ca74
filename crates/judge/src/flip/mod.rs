//! LDR FLIP: how different two images look to someone who flips between them.
//!
//! Written from Andersson et al., "FLIP: A Difference Evaluator for Alternating Images" (2020). It
//! informs, and never decides a verdict. Alpha is ignored.

mod band;
mod color;
mod kernels;

use kernels::Kernels;
use proofmark_scene::{Image, Size};
use proofmark_simd::{InstructionSet, dispatch};
use rayon::prelude::*;

/// Rows that one thread works on. The rows that its filters reach beyond them are converted twice.
const BAND_ROWS: usize = 64;

/// The FLIP error of every pixel, from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Flip {
    /// The size of the two images.
    pub size: Size,
    /// Row by row from the top.
    pub errors: Vec<f32>,
}

impl Flip {
    /// Compares two sRGB images as seen at 67 pixels a degree: a 4K monitor 0.7 m wide, from 0.7 m.
    /// `None` if their sizes differ.
    pub fn between(reference: &Image, test: &Image) -> Option<Self> {
        let size = reference.size;
        if test.size != size {
            return None;
        }
        let (kernels, set) = (Kernels::new(), InstructionSet::best());
        let mut errors = vec![0.0; size.pixels()];
        let bands = errors.par_chunks_mut(BAND_ROWS * size.width.max(1) as usize);
        bands.enumerate().for_each(|(band, errors)| {
            let (images, top) = ([reference, test], band * BAND_ROWS);
            dispatch!(set, simd => band::compare(simd, &kernels, images, top, errors));
        });
        Some(Self { size, errors })
    }

    /// The mean error, which is FLIP's usual single figure.
    pub fn mean(&self) -> f64 {
        let rows = self.errors.chunks(1024).map(|part| f64::from(part.iter().sum::<f32>()));
        rows.sum::<f64>() / self.errors.len() as f64
    }

    /// The largest error.
    pub fn max(&self) -> f32 {
        self.errors.iter().copied().fold(0.0, f32::max)
    }

    /// The errors as a picture: black through purple and orange to pale yellow.
    pub fn map(&self) -> Image {
        const STOPS: [[f32; 3]; 5] = [
            [0., 0., 0.],
            [80., 20., 120.],
            [185., 55., 120.],
            [250., 135., 95.],
            [255., 250., 190.],
        ];
        let color = |error: &f32| {
            let along = error.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
            let first = (along as usize).min(STOPS.len() - 2);
            let (from, to, share) = (STOPS[first], STOPS[first + 1], along - first as f32);
            let [r, g, b] = [0, 1, 2].map(|c| (from[c] + (to[c] - from[c]) * share + 0.5) as u8);
            [r, g, b, 255]
        };
        Image { size: self.size, pixels: self.errors.par_iter().map(color).collect() }
    }
}
