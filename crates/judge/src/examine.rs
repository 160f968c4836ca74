//! Examines renderings of one pass, and does no work twice for those that agree.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use proofmark_raster::{Precision, ReferenceError, Replay};

use crate::calibrate::{self, Rendering};
use crate::classify::{Classifier, Effort, differences};
use crate::evidence::Evidence;
use crate::nominal::NominalPass;
use crate::sample::Sample;

/// The images whose evidence is kept. Backends on one driver often draw the same.
const IMAGES_KEPT: usize = 4;

/// One pass of one rendering.
pub struct Examined<'a> {
    pub subject: Arc<NominalPass<'a>>,
    pub sample: Arc<Sample>,
    pub evidence: Arc<Evidence>,
}

/// What is known of a pass while the earlier targets that it reads stay the same.
pub struct Examiner<'a> {
    pub subject: Arc<NominalPass<'a>>,
    effort: Effort,
    samples: HashMap<Precision, Arc<Sample>>,
    /// By the hash of the image, the latest first.
    evidence: VecDeque<((Precision, u128), Arc<Evidence>)>,
}

impl<'a> Examiner<'a> {
    pub fn new(subject: Arc<NominalPass<'a>>, effort: Effort) -> Self {
        Self { subject, effort, samples: HashMap::new(), evidence: VecDeque::new() }
    }

    /// Examines an image whose hash is `hash`. The bounds take the earlier targets from `given`.
    pub fn examine(
        &mut self,
        rendering: &Rendering,
        hash: u128,
        given: &Replay,
    ) -> Result<Examined<'a>, ReferenceError> {
        let key = (rendering.precision, hash);
        let evidence = match self.evidence.iter().find(|(other, _)| *other == key) {
            Some((_, evidence)) => evidence.clone(),
            None => {
                let (expected, choices) = calibrate::closest(&self.subject, rendering)?;
                let evidence = Arc::new(self.classify(rendering, given, |classifier| {
                    Evidence::gather(&Classifier { expected: &expected, ..classifier }, choices)
                })?);
                self.evidence.truncate(IMAGES_KEPT - 1);
                self.evidence.push_front((key, evidence.clone()));
                evidence
            }
        };
        Ok(Examined {
            subject: self.subject.clone(),
            sample: self.samples[&key.0].clone(),
            evidence,
        })
    }

    /// Whether any pixel is wrong. It stops at the first.
    pub fn finds_wrong_pixel(&mut self, rendering: &Rendering) -> Result<bool, ReferenceError> {
        self.classify(rendering, rendering.replay, |classifier| {
            let differing = differences(classifier.actual, classifier.expected);
            Ok(!Classifier { stops_at_first: true, ..classifier }.run(&differing)?.wrong.is_empty())
        })
    }

    /// Gives `work` a classifier against the nominal image.
    fn classify<T>(
        &mut self,
        &Rendering { precision, pass, image: actual, .. }: &Rendering,
        given: &Replay,
        work: impl FnOnce(Classifier) -> Result<T, ReferenceError>,
    ) -> Result<T, ReferenceError> {
        let Self { subject, samples, effort, .. } = self;
        given.with_bounder(pass, precision, |bounder| {
            if let Entry::Vacant(entry) = samples.entry(precision) {
                entry.insert(Sample::take(subject, bounder)?.into());
            }
            let (sample, expected, effort) = (&*samples[&precision], subject.nominal(), *effort);
            work(Classifier {
                subject,
                sample,
                bounder,
                actual,
                expected,
                effort,
                stops_at_first: false,
            })
        })
    }
}
