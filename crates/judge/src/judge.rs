//! The verdict on one frame.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use proofmark_raster::{Precision, Reference, ReferenceError};
use proofmark_scene::{DevicePrecision, Image, ValidFrame, ValidResources};
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use crate::calibrate::{self, Rendering};
use crate::classify::{Classifier, Effort, TIGHT_LEVELS, differences};
use crate::evidence::Evidence;
use crate::sample::Sample;
use crate::subject::Subject;
use crate::{Findings, diagnose, explain};

/// The images of one pass whose evidence is kept. Backends on one driver often draw the same.
const IMAGES_KEPT: usize = 4;

/// What the pixels show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// No pixel is wrong, and all but a few scattered ones are confirmed.
    Pass,
    /// At least one is wrong.
    Fail,
    /// None is known to be wrong, but nothing is drawn or too much is unchecked.
    Inconclusive,
}

/// The verdict on a frame, with its evidence.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The verdict.
    pub outcome: Outcome,
    /// The pass that the images and the diagnosis describe: the first that fails, else the first
    /// that is inconclusive, else the last.
    pub pass: usize,
    /// Figures and diagnosis.
    pub findings: Findings,
    /// The nominal image of that pass.
    pub reference: Arc<Image>,
    /// Its wrong pixels in red and its unchecked ones in amber over a faded reference, if it has any.
    pub mask: Option<Image>,
}

/// What is known of a pass while the earlier targets that it reads stay the same.
struct Known<'a> {
    inputs: u128,
    subject: Arc<Subject<'a>>,
    samples: HashMap<Precision, Arc<Sample>>,
    /// By the hash of the image.
    evidence: VecDeque<((Precision, Effort, u128), Arc<Evidence>)>,
}

/// One pass of one rendering.
struct Examined<'a> {
    subject: Arc<Subject<'a>>,
    sample: Arc<Sample>,
    evidence: Arc<Evidence>,
}

/// Judges any number of renderings of one frame, and does no work twice for those that agree.
pub struct Judge<'a> {
    pub(crate) resources: &'a ValidResources,
    pub(crate) frame: &'a ValidFrame,
    reference: Reference<'a>,
    effort: Effort,
    passes: HashMap<usize, Known<'a>>,
}

fn hash(image: &Image) -> u128 {
    xxh3_128(image.pixels.as_flattened())
}

impl<'a> Judge<'a> {
    /// Fails if the reference cannot run one of the shaders.
    pub fn new(
        resources: &'a ValidResources,
        frame: &'a ValidFrame,
    ) -> Result<Self, ReferenceError> {
        let reference = Reference::for_judging(resources)?;
        Ok(Self { resources, frame, reference, effort: Effort::default(), passes: HashMap::new() })
    }

    /// Goes so far with images that cannot pass.
    #[must_use]
    pub fn with_effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// Judges the target of every pass. Each pass is held to what the device's own earlier targets
    /// imply, so a failure names the pass at fault.
    pub fn judge(
        &mut self,
        precision: DevicePrecision,
        images: &[Image],
    ) -> Result<Judgement, ReferenceError> {
        let passes = self.examine_all(precision.into(), images, images.len())?;
        Ok(self.conclude(&passes, images, 0))
    }

    /// Judges the output of a frame that was rendered elsewhere. The targets of earlier passes are
    /// unknown, so whatever their envelopes allow is carried through to the output.
    pub fn judge_output(
        &mut self,
        precision: DevicePrecision,
        image: &Image,
    ) -> Result<Judgement, ReferenceError> {
        let (precision, last, mut images) =
            (precision.into(), self.frame.passes.len() - 1, Vec::new());
        for pass in 0..last {
            let subject = &self.known(&images, inputs(&images[..pass]))?.subject;
            images.push(subject.nominal().clone());
        }
        images.push(image.clone());
        let mut passes = self.examine_all(precision, &images, last)?;
        let subject = self.known(&images[..last], inputs(&images[..last]))?.subject.clone();
        let [least, greatest] = self.reference.earlier_hulls(self.frame, precision)?;
        let rendering = Rendering { precision, earlier: &images[..last], image };
        passes.push(self.examine(subject, None, &rendering, &[&least, &greatest])?);
        Ok(self.conclude(&passes, &images, last))
    }

    /// Whether [`Judge::judge`] finds no wrong pixel. It stops at the first.
    pub(crate) fn accepts(
        &mut self,
        precision: DevicePrecision,
        images: &[Image],
    ) -> Result<bool, ReferenceError> {
        self.check_sizes(images)?;
        let precision = precision.into();
        for (pass, image) in images.iter().enumerate() {
            let earlier = &images[..pass];
            let known = self.known(earlier, inputs(earlier))?;
            let (subject, sample) = (known.subject.clone(), known.samples.get(&precision).cloned());
            let rendering = Rendering { precision, earlier, image };
            let (_, classes) =
                self.classify(&subject, sample, &rendering, &[earlier], |classifier| {
                    let differing = differences(image, classifier.expected);
                    Classifier { stops_at_first: true, ..classifier }.run(&differing)
                })?;
            if !classes.wrong.is_empty() {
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

    /// What is known of the pass after those whose targets are `earlier`, with the hash `inputs`.
    fn known(&mut self, earlier: &[Image], inputs: u128) -> Result<&mut Known<'a>, ReferenceError> {
        let (index, pass) = (earlier.len(), &self.frame.passes[earlier.len()]);
        let inputs = if pass.reads_rendered_textures(self.resources) { inputs } else { 0 };
        if self.passes.get(&index).is_none_or(|known| known.inputs != inputs) {
            let survey = self.reference.survey(self.frame, earlier)?;
            let subject = Arc::new(Subject::new(self.resources, pass, survey));
            let (samples, evidence) = Default::default();
            self.passes.insert(index, Known { inputs, subject, samples, evidence });
        }
        Ok(self.passes.get_mut(&index).expect("it was just made"))
    }

    /// Examines one pass, whose `sample` may be known. Its bounds take the earlier targets as `given`.
    fn examine(
        &self,
        subject: Arc<Subject<'a>>,
        sample: Option<Arc<Sample>>,
        rendering: &Rendering,
        given: &[&[Image]],
    ) -> Result<Examined<'a>, ReferenceError> {
        let (expected, choices) =
            calibrate::closest(&self.reference, self.frame, &subject, rendering)?;
        let (sample, evidence) =
            self.classify(&subject, sample, rendering, given, |classifier| {
                Evidence::gather(&Classifier { expected: &expected, ..classifier }, choices)
            })?;
        Ok(Examined { subject, sample, evidence: evidence.into() })
    }

    /// Gives `work` a classifier against the nominal image, and returns the pass's sample too.
    fn classify<T>(
        &self,
        subject: &Subject,
        sample: Option<Arc<Sample>>,
        &Rendering { precision, image: actual, .. }: &Rendering,
        given: &[&[Image]],
        work: impl FnOnce(Classifier) -> Result<T, ReferenceError>,
    ) -> Result<(Arc<Sample>, T), ReferenceError> {
        self.reference.with_bounder(self.frame, given, precision, |bounder| {
            let known = sample.map_or_else(|| Sample::take(subject, bounder).map(Arc::new), Ok)?;
            let (sample, expected, effort) = (&*known, subject.nominal(), self.effort);
            let found = work(Classifier {
                subject,
                sample,
                bounder,
                actual,
                expected,
                effort,
                stops_at_first: false,
            })?;
            Ok((known, found))
        })
    }

    /// Examines the first `count` of a frame's targets.
    fn examine_all(
        &mut self,
        precision: Precision,
        images: &[Image],
        count: usize,
    ) -> Result<Vec<Examined<'a>>, ReferenceError> {
        self.check_sizes(images)?;
        let (mut passes, mut inputs) = (Vec::new(), 0);
        for (pass, image) in images[..count].iter().enumerate() {
            let (earlier, key) = (&images[..pass], (precision, self.effort, hash(image)));
            let known = self.known(earlier, inputs)?;
            inputs = chained(inputs, key.2);
            let (subject, sample) = (known.subject.clone(), known.samples.get(&precision).cloned());
            let evidence = known.evidence.iter().find(|(other, _)| *other == key);
            if let Some((sample, (_, evidence))) = sample.clone().zip(evidence) {
                passes.push(Examined { subject, sample, evidence: evidence.clone() });
                continue;
            }
            let rendering = Rendering { precision, earlier, image };
            let examined = self.examine(subject, sample, &rendering, &[earlier])?;
            let known = self.passes.get_mut(&pass).expect("its subject is known");
            known.samples.insert(precision, examined.sample.clone());
            known.evidence.truncate(IMAGES_KEPT - 1);
            known.evidence.push_front((key, examined.evidence.clone()));
            passes.push(examined);
        }
        Ok(passes)
    }

    /// The verdict on `passes`, of which those before `first_seen` are the reference's own.
    fn conclude(&self, passes: &[Examined], images: &[Image], first_seen: usize) -> Judgement {
        let (last, seen) =
            (passes.len() - 1, || passes[first_seen..].iter().map(|it| &it.evidence));
        let first =
            |test: fn(&Evidence) -> bool| seen().position(|it| test(it)).map(|at| first_seen + at);
        // A texture may rightly be left clear; the frame's output may not.
        let is_blank = passes[last].subject.drawn_pixels() == 0;
        let (outcome, pass) =
            match (first(|it| !it.classes.wrong.is_empty()), first(|it| it.gap.is_some())) {
                (Some(pass), _) => (Outcome::Fail, pass),
                (None, Some(pass)) => (Outcome::Inconclusive, pass),
                (None, None) if is_blank => (Outcome::Inconclusive, last),
                (None, None) => (Outcome::Pass, last),
            };
        let Examined { subject, evidence, .. } = &passes[pass];
        let without = |object: &str| {
            let mut frame = (**self.frame).clone();
            frame.passes[pass].draws.retain(|draw| self.resources[draw.object] != object);
            let frame = ValidFrame::new(self.resources, frame).ok()?;
            self.reference.render_pass(&frame, &images[..pass]).ok()
        };
        let samples = || passes.iter().map(|it| &it.sample);
        let up_to = |levels: u8| -> f64 {
            samples().flat_map(|sample| &sample.by_width[..=usize::from(levels)]).sum()
        };
        let drawn: u64 = seen().map(|it| it.classes.drawn_pixels).sum();
        let unchecked_pixels = seen().map(|it| it.unchecked_pixels()).sum();
        let unchecked = match outcome {
            Outcome::Inconclusive => vec![&evidence.unchecked],
            _ => seen().map(|it| &it.unchecked).collect(),
        };
        let findings = Findings {
            failed_pixels: evidence.classes.wrong.len() as u64,
            drawn_pixels: evidence.classes.drawn_pixels,
            unchecked_pixels,
            unchecked_share: unchecked_pixels as f64 / drawn.max(unchecked_pixels).max(1) as f64,
            unbounded_pixels: seen().map(|it| it.classes.unbounded.len() as u64).sum(),
            gap: evidence.gap.clone(),
            unchecked_sources: explain::sources(self.resources, unchecked),
            undefined: explain::sources(self.resources, samples().map(|it| &it.undefined)),
            tight_share: up_to(TIGHT_LEVELS) / up_to(u8::MAX).max(f64::MIN_POSITIVE),
            median_box_levels: (0..u8::MAX)
                .find(|&levels| 2.0 * up_to(levels) >= up_to(u8::MAX))
                .unwrap_or(u8::MAX),
            imprecise_lines: explain::sources(self.resources, samples().map(|it| &it.imprecise)),
            failure: (outcome == Outcome::Fail)
                .then(|| diagnose::failure(subject, &images[pass], evidence, &without)),
            choices: evidence.choices.iter().map(|&choice| choice.into()).collect(),
            biases: evidence.biases.clone(),
        };
        let mask = diagnose::mask(subject.nominal(), &evidence.classes);
        Judgement { outcome, pass, findings, reference: subject.survey.image.clone(), mask }
    }
}

/// One hash for some targets, from that of all but the last and that of the last.
fn chained(earlier: u128, last: u128) -> u128 {
    xxh3_128_with_seed([earlier.to_le_bytes(), last.to_le_bytes()].as_flattened(), 1)
}

fn inputs(earlier: &[Image]) -> u128 {
    earlier.iter().map(hash).fold(0, chained)
}
