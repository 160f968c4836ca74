//! One pass as the reference draws it.

use std::collections::BTreeMap;

use proofmark_raster::{Blame, Outcome, Survey};
use proofmark_scene::{Image, ObjectId, Pass, ShaderId, ValidResources};
use rayon::prelude::*;

/// The pixels that one thread takes at a time.
pub const CHUNK: usize = 1 << 15;

/// A reason why drivers may differ, with the shader that it lies in.
pub type Origin = (Option<ShaderId>, Blame);

/// A pass with its nominal image.
pub struct NominalPass<'a> {
    pub resources: &'a ValidResources,
    pub pass: &'a Pass,
    pub survey: Survey,
    /// How many drawn pixels each object colours last.
    pub objects: BTreeMap<ObjectId, u64>,
    /// How many pixels any draw colours, if only in the clear colour.
    pub covered_pixels: u64,
}

impl<'a> NominalPass<'a> {
    pub fn new(resources: &'a ValidResources, pass: &'a Pass, survey: Survey) -> Self {
        let mut subject =
            Self { resources, pass, survey, objects: BTreeMap::new(), covered_pixels: 0 };
        let count = |mut counts: Vec<[u64; 2]>, chunk: usize| {
            let pixels = chunk * CHUNK..subject.nominal().pixels.len().min((chunk + 1) * CHUNK);
            for pixel in pixels {
                if let Some(draw) = subject.survey.draw(pixel) {
                    counts[draw][usize::from(subject.is_drawn(pixel))] += 1;
                }
            }
            counts
        };
        let chunks = (0..subject.nominal().pixels.len().div_ceil(CHUNK)).into_par_iter();
        let counts: Vec<_> = chunks.fold(|| vec![[0; 2]; pass.draws.len()], count).collect();
        for (index, draw) in pass.draws.iter().enumerate() {
            let [clear, pixels] =
                [0, 1].map(|kind| counts.iter().map(|it| it[index][kind]).sum::<u64>());
            subject.covered_pixels += clear + pixels;
            if pixels > 0 {
                *subject.objects.entry(draw.object).or_default() += pixels;
            }
        }
        subject
    }

    pub fn nominal(&self) -> &Image {
        &self.survey.image
    }

    /// Whether `color` is what a pixel holds if nothing is drawn there.
    #[inline]
    pub fn is_clear(&self, color: [u8; 4]) -> bool {
        self.survey.clear.holds(color)
    }

    /// Whether a pixel of the nominal image differs from the clear colour.
    #[inline]
    pub fn is_drawn(&self, pixel: usize) -> bool {
        !self.is_clear(self.nominal().pixels[pixel])
    }

    pub fn drawn_pixels(&self) -> u64 {
        self.objects.values().sum()
    }

    /// What the reference draws at a pixel.
    pub fn object(&self, pixel: usize) -> Option<ObjectId> {
        self.survey.draw(pixel).map(|draw| self.pass.draws[draw].object)
    }

    /// The name of that.
    pub fn object_name(&self, pixel: usize) -> &str {
        self.object(pixel).map_or("the background", |object| &self.resources[object])
    }

    /// Where one of the blames of `outcome` lies.
    pub fn origin(&self, outcome: &Outcome, blame: Blame) -> Origin {
        (outcome.draw().map(|draw| self.shader(draw)), blame)
    }

    /// The undefined operation that the nominal run has shown to reach a pixel, if it has.
    pub fn undefined(&self, pixel: u32) -> Option<Origin> {
        let blame = self.survey.undefined(pixel)?;
        Some((self.survey.draw(pixel as usize).map(|draw| self.shader(draw)), blame))
    }

    fn shader(&self, draw: usize) -> ShaderId {
        self.resources[self.pass.draws[draw].pipeline].shader
    }

    /// A pixel's column and row.
    pub fn place(&self, pixel: u32) -> [u32; 2] {
        let width = self.nominal().size.width;
        [pixel % width, pixel / width]
    }

    /// The pixels within `reach` of one on both axes, itself included.
    pub fn around(&self, pixel: u32, reach: u32) -> impl Iterator<Item = u32> + use<> {
        let (size, [x, y]) = (self.nominal().size, self.place(pixel));
        let along = move |at: u32, side: u32| at.saturating_sub(reach)..side.min(at + reach + 1);
        along(y, size.height)
            .flat_map(move |y| along(x, size.width).map(move |x| y * size.width + x))
    }

    /// The left, top, right and bottom of the rectangle around some pixels.
    pub fn bounds(&self, pixels: impl IntoIterator<Item = u32>) -> [u32; 4] {
        let places = pixels.into_iter().map(|pixel| self.place(pixel));
        places.fold([u32::MAX, u32::MAX, 0, 0], |[l, t, r, b], [x, y]| {
            [l.min(x), t.min(y), r.max(x), b.max(y)]
        })
    }
}
