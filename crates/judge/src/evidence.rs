//! Everything that one image of one pass shows.

use proofmark_raster::{Envelope, Explore, ReferenceError};

use crate::classify::{Classes, Classifier, differences};
use crate::sample::Tally;
use crate::{Bias, Gap, bias, diagnose, regions};

/// The classes of an image's pixels, and what follows from them.
pub struct Evidence {
    pub classes: Classes,
    /// What keeps it from passing, wrong pixels aside.
    pub gap: Option<Gap>,
    /// The unchecked pixels of that gap or, if there is none, all of them.
    pub unchecked: Tally,
    /// Of the wrong pixels that miss by the most.
    pub worst: Envelope,
    pub biases: Vec<Bias>,
    /// The choices under which it was compared, in words.
    pub choices: Vec<&'static str>,
}

impl Evidence {
    pub fn gather(
        classifier: &Classifier,
        choices: Vec<&'static str>,
    ) -> Result<Self, ReferenceError> {
        let &Classifier { subject, actual, expected, bounder, .. } = classifier;
        let differing = differences(actual, expected);
        let mut classes = classifier.run(&differing)?;
        regions::demote(classifier, &mut classes);
        let (gap, pixels) = regions::gap(subject, &classes).unzip();
        let mut unchecked = Tally::new();
        for &(pixel, origin) in pixels.as_ref().unwrap_or(&classes.unchecked) {
            // The bounds blame the first loss of precision, which an undefined result outweighs.
            *unchecked.entry(subject.undefined(pixel).unwrap_or(origin)).or_default() += 1.0;
        }
        let worst =
            bounder.bound(diagnose::worst(&classes.wrong).map(|one| one.pixel), Explore::All)?;
        let is_right = classes.wrong.is_empty() && gap.is_none();
        let biases = if is_right { bias::find(classifier, &differing) } else { Vec::new() };
        Ok(Self { classes, gap, unchecked, worst, biases, choices })
    }

    /// How many pixels are neither confirmed nor wrong.
    pub fn unchecked_pixels(&self) -> u64 {
        (self.classes.unchecked.len() + self.classes.unbounded.len()) as u64
    }
}
