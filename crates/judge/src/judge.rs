//! Takes renderings of one frame through its passes.

use std::collections::HashMap;

use proofmark_raster::{Reference, ReferenceError, Replay};
use proofmark_scene::{DevicePrecision, Image, ValidFrame, ValidResources};
use xxhash_rust::xxh3::xxh3_128;

use crate::calibrate::Rendering;
use crate::examine::Examiner;
use crate::nominal::NominalPass;
use crate::{Effort, Judgement};

/// Judges any number of renderings of one frame.
pub struct Judge<'a> {
    pub(crate) resources: &'a ValidResources,
    pub(crate) frame: &'a ValidFrame,
    reference: Reference<'a>,
    effort: Effort,
    /// For each pass, with a hash of the earlier targets that it was made from.
    examiners: HashMap<usize, (u128, Examiner<'a>)>,
}

impl<'a> Judge<'a> {
    /// Fails if the reference cannot run one of the shaders.
    pub fn new(
        resources: &'a ValidResources,
        frame: &'a ValidFrame,
    ) -> Result<Self, ReferenceError> {
        let (reference, effort) = (Reference::for_judging(resources)?, Effort::default());
        Ok(Self { resources, frame, reference, effort, examiners: HashMap::new() })
    }

    /// Goes so far with images that cannot pass.
    #[must_use]
    pub fn with_effort(self, effort: Effort) -> Self {
        Self { effort, examiners: HashMap::new(), ..self }
    }

    /// Judges the target of every pass. Each pass is held to what the device's own earlier targets
    /// imply, so a failure names the pass at fault.
    pub fn judge(
        &mut self,
        precision: DevicePrecision,
        images: &[Image],
    ) -> Result<Judgement, ReferenceError> {
        let passes = self.each_pass(precision, images, |examiner, rendering, hash, _| {
            examiner.examine(rendering, hash, rendering.replay)
        })?;
        Ok(Judgement::of(&passes, images, 0, &|pass, object| self.without(&images[..pass], object)))
    }

    /// Judges the output of a frame that was rendered elsewhere. The targets of earlier passes are
    /// unknown, so whatever their envelopes allow is carried through to the output.
    pub fn judge_output(
        &mut self,
        precision: DevicePrecision,
        image: &Image,
    ) -> Result<Judgement, ReferenceError> {
        let (frame, effort, last) = (self.frame, self.effort, self.frame.passes.len() - 1);
        if last == 0 {
            return self.judge(precision, std::slice::from_ref(image));
        }
        let mut images = self.reference.render(frame)?;
        images[last] = image.clone();
        let passes =
            self.each_pass(precision, &images, |examiner, rendering, hash, reference| {
                if rendering.pass < last {
                    return examiner.examine(rendering, hash, rendering.replay);
                }
                let given = Replay::within_bounds(reference, frame, rendering.precision)?;
                Examiner::new(examiner.subject.clone(), effort).examine(rendering, hash, &given)
            })?;
        let without = |pass: usize, object: &str| self.without(&images[..pass], object);
        Ok(Judgement::of(&passes, &images, last, &without))
    }

    /// Whether no pixel is found wrong. It spares the work of a diagnosis.
    pub(crate) fn accepts(
        &mut self,
        precision: DevicePrecision,
        images: &[Image],
    ) -> Result<bool, ReferenceError> {
        let mut is_wrong = false;
        self.each_pass(precision, images, |examiner, rendering, _, _| {
            is_wrong = is_wrong || examiner.finds_wrong_pixel(rendering)?;
            Ok(())
        })?;
        Ok(!is_wrong)
    }

    /// Gives `visit` each pass's examiner and image, with that image's hash.
    fn each_pass<T>(
        &mut self,
        precision: DevicePrecision,
        images: &[Image],
        mut visit: impl FnMut(
            &mut Examiner<'a>,
            &Rendering,
            u128,
            &Reference,
        ) -> Result<T, ReferenceError>,
    ) -> Result<Vec<T>, ReferenceError> {
        let Self { resources, frame, effort, ref reference, ref mut examiners } = *self;
        if images.len() != frame.passes.len() {
            return Err(ReferenceError::Misuse("there is not one image for each pass".into()));
        }
        let (replay, mut earlier) = (&Replay::new(reference, frame, images)?, 0u128);
        let each = images.iter().zip(&frame.passes).enumerate().map(|(index, (image, pass))| {
            let inputs = if pass.reads_rendered_textures(resources) { earlier } else { 0 };
            if examiners.get(&index).is_none_or(|(known, _)| *known != inputs) {
                let subject = NominalPass::new(resources, pass, replay.survey(index)?);
                examiners.insert(index, (inputs, Examiner::new(subject.into(), effort)));
            }
            let (_, examiner) = examiners.get_mut(&index).expect("it was just made");
            let hash = xxh3_128(image.pixels.as_flattened());
            earlier = xxh3_128([earlier, hash].map(u128::to_le_bytes).as_flattened());
            let rendering = Rendering { precision: precision.into(), replay, pass: index, image };
            visit(examiner, &rendering, hash, reference)
        });
        each.collect()
    }

    /// The nominal image of the pass after `earlier`, with `object` left out.
    fn without(&self, earlier: &[Image], object: &str) -> Option<Image> {
        let mut frame = (**self.frame).clone();
        frame.passes[earlier.len()].draws.retain(|draw| self.resources[draw.object] != object);
        self.reference.render_pass(&ValidFrame::new(self.resources, frame).ok()?, earlier).ok()
    }
}
