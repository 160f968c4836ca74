//! The judge's answer, in the form that runs record.

use std::sync::Arc;

use proofmark_judge::{Judge, Judgement, Outcome, ReferenceError};
use proofmark_results::{Images, Pixels, Verdict};
use proofmark_scene::{DevicePrecision, Image};

/// The verdict on one frame, with its evidence.
#[derive(Clone, Debug)]
pub struct Examination {
    /// `Pass`, `Fail` or `Inconclusive`.
    pub verdict: Verdict,
    /// One line on what is wrong or notable; often empty.
    pub diagnosis: String,
    /// The figures and findings. It names no image files yet.
    pub pixels: Pixels,
    /// What was drawn in the pass that `pixels` describes.
    pub actual: Image,
    /// What the reference draws there.
    pub reference: Arc<Image>,
    /// The wrong and the unchecked pixels, if there are any.
    pub mask: Option<Image>,
}

impl Examination {
    /// Judges the target of each of a frame's passes.
    pub fn of_passes(
        judge: &mut Judge,
        precision: DevicePrecision,
        mut images: Vec<Image>,
    ) -> Result<Self, ReferenceError> {
        let judgement = judge.judge(precision, &images)?;
        let (pass, passes) = (judgement.pass, images.len());
        let mut examination = Self::new(judgement, images.swap_remove(pass));
        if pass + 1 < passes {
            examination.diagnosis.insert_str(0, &format!("in pass {} of {passes}: ", pass + 1));
        }
        Ok(examination)
    }

    /// Judges a frame's output alone, as when it was drawn elsewhere.
    pub fn of_output(
        judge: &mut Judge,
        precision: DevicePrecision,
        image: Image,
    ) -> Result<Self, ReferenceError> {
        Ok(Self::new(judge.judge_output(precision, &image)?, image))
    }

    fn new(judgement: Judgement, actual: Image) -> Self {
        let Judgement { outcome, pass, findings, reference, mask, .. } = judgement;
        let verdict = match outcome {
            Outcome::Pass => Verdict::Pass,
            Outcome::Fail => Verdict::Fail,
            Outcome::Inconclusive => Verdict::Inconclusive,
        };
        let pixels = Pixels {
            pass,
            failed_pixels: findings.failed_pixels,
            unchecked_share: Some(findings.unchecked_share),
            tight_share: findings.tight_share,
            median_box_levels: findings.median_box_levels,
            findings: serde_json::to_value(&findings).expect("findings are plain data"),
            images: Images::default(),
        };
        Self { verdict, diagnosis: findings.summary(), pixels, actual, reference, mask }
    }

    /// The diagnosis for a message from the API's validation.
    pub(crate) fn complaint(message: &str) -> String {
        format!("validation: {message}")
    }

    /// Fails the frame if the API's validation said anything, whatever the pixels.
    #[must_use]
    pub fn with_messages(self, messages: &[String]) -> Self {
        match messages.first().filter(|_| self.verdict != Verdict::Fail) {
            Some(first) => {
                Self { verdict: Verdict::Fail, diagnosis: Self::complaint(first), ..self }
            }
            None => self,
        }
    }
}
