//! The verdict on one frame.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};

use proofmark_raster::{Envelope, Precision, Reference, ReferenceError};
use proofmark_scene::{DevicePrecision, Image, Pass, ValidFrame, ValidResources};

use crate::bias::Gauge;
use crate::tightness::{MIN_TIGHT_SHARE, Tightness};
use crate::{Findings, diagnose};

/// What the pixels show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every pixel is allowed.
    Pass,
    /// At least one is not.
    Fail,
    /// Every pixel is allowed, but nothing is drawn or the envelope is too wide to say much.
    Inconclusive,
}

/// The verdict on a frame, with its evidence.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The verdict.
    pub outcome: Outcome,
    /// The pass that the rest describes: the first that fails, else the first that is
    /// inconclusive, else the last.
    pub pass: usize,
    /// Figures and diagnosis.
    pub findings: Findings,
    /// The nominal image of that pass.
    pub reference: Arc<Image>,
    /// For a failure, the failed pixels in red over a faded reference.
    pub mask: Option<Image>,
}

/// One pass as the reference sees it.
pub(crate) struct Subject<'a> {
    pub resources: &'a ValidResources,
    pub pass: &'a Pass,
    pub envelope: &'a Envelope,
}

impl Subject<'_> {
    /// The name of what the reference draws at a pixel.
    pub fn object(&self, pixel: usize) -> &str {
        let origin = self.envelope.origin(pixel);
        origin
            .map_or("the background", |origin| &self.resources[self.pass.draws[origin.draw].object])
    }
}

/// An envelope, and the targets of earlier passes that it was computed from.
struct Expectation {
    inputs: Vec<Image>,
    envelope: Envelope,
    tightness: Tightness,
    nominal: Arc<Image>,
    /// Made when an image first passes.
    gauge: OnceLock<Gauge>,
}

impl Expectation {
    fn new(resources: &ValidResources, pass: &Pass, envelope: Envelope, nominal: Image) -> Self {
        let tightness = Tightness::of(&Subject { resources, pass, envelope: &envelope });
        let (inputs, nominal) = (Vec::new(), nominal.into());
        Self { inputs, envelope, tightness, nominal, gauge: OnceLock::new() }
    }

    /// The outcome for a target, and its failed pixels. A texture may rightly be left clear; the
    /// frame's output may not.
    fn examine(&self, image: &Image, is_output: bool) -> (Outcome, Vec<usize>) {
        let Tightness { share, drawn_pixels, .. } = self.tightness;
        let failed = self.envelope.failed_pixels(image);
        let outcome = match failed[..] {
            [] if share < MIN_TIGHT_SHARE && (drawn_pixels > 0 || is_output) => {
                Outcome::Inconclusive
            }
            [] => Outcome::Pass,
            _ => Outcome::Fail,
        };
        (outcome, failed)
    }
}

/// Judges any number of renderings of one frame. Devices of equal precision share an envelope for
/// each pass, as long as they agree on the rendered textures that it reads.
pub struct Judge<'a> {
    pub(crate) resources: &'a ValidResources,
    pub(crate) frame: &'a ValidFrame,
    reference: Reference<'a>,
    expectations: HashMap<(usize, Precision), Expectation>,
}

impl<'a> Judge<'a> {
    /// Fails if the reference cannot run one of the shaders.
    pub fn new(
        resources: &'a ValidResources,
        frame: &'a ValidFrame,
    ) -> Result<Self, ReferenceError> {
        Ok(Self {
            resources,
            frame,
            reference: Reference::new(resources)?,
            expectations: HashMap::new(),
        })
    }

    /// Judges the target of every pass. Each pass is held to what the device's own earlier targets
    /// imply, so a failure names the pass at fault.
    pub fn judge(
        &mut self,
        precision: DevicePrecision,
        images: &[Image],
    ) -> Result<Judgement, ReferenceError> {
        self.check_sizes(images)?;
        let (precision, last) = (Precision::from(precision), images.len() - 1);
        let mut inconclusive = None;
        for (pass, image) in images.iter().enumerate() {
            match self.expectation(precision, &images[..pass])?.examine(image, pass == last) {
                (Outcome::Fail, failed) => {
                    return Ok(self.judgement(Outcome::Fail, precision, &images[..=pass], &failed));
                }
                (Outcome::Inconclusive, _) => inconclusive = inconclusive.or(Some(pass)),
                (Outcome::Pass, _) => {}
            }
        }
        match inconclusive {
            Some(pass) => {
                Ok(self.judgement(Outcome::Inconclusive, precision, &images[..=pass], &[]))
            }
            None => Ok(self.judgement(Outcome::Pass, precision, images, &[])),
        }
    }

    /// Judges the output of a frame that was rendered elsewhere. The targets of earlier passes are
    /// unknown, so whatever their envelopes allow is carried through to the output.
    pub fn judge_output(
        &mut self,
        precision: DevicePrecision,
        image: &Image,
    ) -> Result<Judgement, ReferenceError> {
        let mut images = self.reference.render(self.frame)?;
        let last = images.len() - 1;
        let nominal = std::mem::replace(&mut images[last], image.clone());
        self.check_sizes(&images)?;
        let envelope = self.reference.output_envelope(self.frame, precision.into())?;
        let expectation =
            Expectation::new(self.resources, &self.frame.passes[last], envelope, nominal);
        let (outcome, failed) = expectation.examine(image, true);
        Ok(self.describe(outcome, &expectation, &images, &failed))
    }

    /// Whether no pixel fails. It spares the work of a diagnosis.
    pub(crate) fn accepts(
        &mut self,
        precision: DevicePrecision,
        images: &[Image],
    ) -> Result<bool, ReferenceError> {
        self.check_sizes(images)?;
        for (pass, image) in images.iter().enumerate() {
            let expectation = self.expectation(precision.into(), &images[..pass])?;
            if !expectation.envelope.failed_pixels(image).is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn check_sizes(&self, images: &[Image]) -> Result<(), ReferenceError> {
        let sizes =
            self.frame.passes.iter().map(|pass| self.resources.attachment(pass.target).size);
        if !sizes
            .map(|size| (size, size.pixels()))
            .eq(images.iter().map(|image| (image.size, image.pixels.len())))
        {
            return Err(ReferenceError::Misuse(
                "the images are not the size of the frame's targets".into(),
            ));
        }
        Ok(())
    }

    /// What is expected of the pass after those whose targets are `earlier`.
    fn expectation(
        &mut self,
        precision: Precision,
        earlier: &[Image],
    ) -> Result<&Expectation, ReferenceError> {
        let pass = &self.frame.passes[earlier.len()];
        let inputs = if pass.reads_rendered_textures(self.resources) { earlier } else { &[] };
        match self.expectations.entry((earlier.len(), precision)) {
            Entry::Occupied(known) if known.get().inputs == inputs => Ok(known.into_mut()),
            entry => {
                let envelope = self.reference.envelope(self.frame, earlier, precision)?;
                let nominal = self.reference.render_pass(self.frame, earlier)?;
                let expectation = Expectation::new(self.resources, pass, envelope, nominal);
                let expectation = Expectation { inputs: inputs.to_vec(), ..expectation };
                Ok(entry.insert_entry(expectation).into_mut())
            }
        }
    }

    /// Describes the last of `images`, whose expectation is known.
    fn judgement(
        &self,
        outcome: Outcome,
        precision: Precision,
        images: &[Image],
        failed: &[usize],
    ) -> Judgement {
        self.describe(outcome, &self.expectations[&(images.len() - 1, precision)], images, failed)
    }

    fn describe(
        &self,
        outcome: Outcome,
        expectation: &Expectation,
        images: &[Image],
        failed: &[usize],
    ) -> Judgement {
        let pass = images.len() - 1;
        let (actual, earlier) = (&images[pass], &images[..pass]);
        let Expectation { envelope, tightness, nominal, gauge, .. } = expectation;
        let subject =
            Subject { resources: self.resources, pass: &self.frame.passes[pass], envelope };
        let mut findings = Findings {
            failed_pixels: failed.len() as u64,
            drawn_pixels: tightness.drawn_pixels,
            tight_share: tightness.share,
            median_box_levels: tightness.median_levels,
            imprecise_lines: tightness.imprecise_lines.clone(),
            failure: None,
            biases: Vec::new(),
        };
        if failed.is_empty() {
            let gauge = gauge.get_or_init(|| Gauge::new(&subject, nominal));
            findings.biases = gauge.find(self.resources, actual);
        } else {
            let without = |object: &str| {
                let mut frame = (**self.frame).clone();
                frame.passes[pass].draws.retain(|draw| self.resources[draw.object] != object);
                self.reference
                    .render_pass(&ValidFrame::new(self.resources, frame).ok()?, earlier)
                    .ok()
            };
            findings.failure = Some(diagnose::failure(&subject, actual, nominal, failed, &without));
        }
        let mask = (!failed.is_empty()).then(|| diagnose::mask(nominal, failed));
        Judgement { outcome, pass, findings, reference: nominal.clone(), mask }
    }
}
