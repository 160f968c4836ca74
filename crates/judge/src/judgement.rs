//! The verdict on a frame, from the evidence on its passes.

use std::sync::Arc;

use proofmark_scene::Image;

use crate::classify::TIGHT_LEVELS;
use crate::evidence::Evidence;
use crate::examine::Examined;
use crate::{Findings, diagnose, explain};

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

impl Judgement {
    /// The verdict on `passes`, of which those before `first_seen` are the reference's own.
    /// `without` renders a pass with an object left out.
    pub(crate) fn of(
        passes: &[Examined],
        images: &[Image],
        first_seen: usize,
        without: &dyn Fn(usize, &str) -> Option<Image>,
    ) -> Self {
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
        let (resources, without) = (subject.resources, |object: &str| without(pass, object));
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
            drawn_pixels: subject.drawn_pixels(),
            unchecked_pixels,
            unchecked_share: unchecked_pixels as f64 / drawn.max(unchecked_pixels).max(1) as f64,
            unbounded_pixels: seen().map(|it| it.classes.unbounded.len() as u64).sum(),
            gap: evidence.gap.clone(),
            unchecked_sources: explain::sources(resources, unchecked),
            undefined: explain::sources(resources, samples().map(|it| &it.undefined)),
            tight_share: up_to(TIGHT_LEVELS) / up_to(u8::MAX).max(f64::MIN_POSITIVE),
            median_box_levels: (0..u8::MAX)
                .find(|&levels| 2.0 * up_to(levels) >= up_to(u8::MAX))
                .unwrap_or(u8::MAX),
            imprecise_lines: explain::sources(resources, samples().map(|it| &it.imprecise)),
            failure: (outcome == Outcome::Fail)
                .then(|| diagnose::failure(subject, &images[pass], evidence, &without)),
            choices: evidence.choices.iter().map(|&choice| choice.into()).collect(),
            biases: evidence.biases.clone(),
        };
        let mask = diagnose::mask(subject.nominal(), &evidence.classes);
        Self { outcome, pass, findings, reference: subject.survey.image.clone(), mask }
    }
}
