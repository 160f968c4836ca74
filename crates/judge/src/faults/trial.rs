//! Plants faults in one frame, and notes which of them the judge catches.

use proofmark_scene::*;

use super::{Action, Dose, Fault};
use crate::classify::contrast;
use crate::{Judge, ReferenceError};

/// What came of planting a fault at its standard strength.
#[derive(Clone, Debug, PartialEq)]
pub enum Detection {
    /// It changes no pixel.
    NotApplicable,
    /// The image fails.
    Caught {
        /// For a graded fault, the weakest of its strengths down to which it is caught.
        weakest: Option<f64>,
    },
    /// It changes pixels, but only within legal variation.
    Missed {
        /// How many it changes.
        changed_pixels: u64,
        /// By how many levels at most.
        largest_difference: u8,
    },
}

/// A frame that one device draws rightly, ready to have faults planted in it.
pub struct Trials<'a, 'b, E> {
    /// The scene.
    pub scene: &'a dyn Scene,
    /// Which of its frames.
    pub moment: Moment,
    /// The judge of that frame.
    pub judge: &'a mut Judge<'b>,
    /// What the device reports.
    pub precision: DevicePrecision,
    /// What the device draws in each pass when there is no fault.
    pub healthy: &'a [Image],
    /// Has the device draw what [`Fault::plant`] gives.
    #[expect(clippy::type_complexity, reason = "an alias would only hide the signature")]
    pub draw: &'a mut dyn FnMut(&Fault, Dose) -> Result<Vec<Image>, E>,
}

impl<E: From<ReferenceError>> Trials<'_, '_, E> {
    /// Plants `fault` at its standard strength and, while it is caught, at weaker ones.
    pub fn run(&mut self, fault: &Fault) -> Result<Detection, E> {
        let Some((dose, images)) = self.first_visible(fault)? else {
            return Ok(Detection::NotApplicable);
        };
        self.assess(fault, dose, &images)
    }

    /// The rest of [`Trials::run`], for what [`Trials::first_visible`] gave.
    pub fn assess(&mut self, fault: &Fault, dose: Dose, images: &[Image]) -> Result<Detection, E> {
        if self.judge.accepts(self.precision, images)? {
            return Ok(missed(self.healthy, images));
        }
        let mut weakest = fault.strengths.first().copied();
        for &strength in fault.strengths.iter().skip(1) {
            match self.spoiled(fault, Dose { strength, ..dose })? {
                Some(images) if !self.judge.accepts(self.precision, &images)? => {
                    weakest = Some(strength);
                }
                _ => break,
            }
        }
        Ok(Detection::Caught { weakest })
    }

    /// The images with `fault` at its standard strength, in the first place where it changes a
    /// pixel. The verdict has no say in the choice.
    pub fn first_visible(&mut self, fault: &Fault) -> Result<Option<(Dose, Vec<Image>)>, E> {
        let strength = fault.strengths.first().copied().unwrap_or_default();
        for dose in (0..fault.sites).map(|site| Dose { strength, site }) {
            if let Some(images) = self.spoiled(fault, dose)? {
                return Ok(Some((dose, images)));
            }
        }
        Ok(None)
    }

    /// The images with the fault, if they differ from the healthy ones.
    fn spoiled(&mut self, fault: &Fault, dose: Dose) -> Result<Option<Vec<Image>>, E> {
        let images = if let Action::Output(alter) = fault.action {
            let mut images = self.healthy.to_vec();
            if let Some(output) = images.last_mut() {
                *output = alter(output, dose);
            }
            images
        } else if self.can_plant(fault, dose) {
            (self.draw)(fault, dose)?
        } else {
            return Ok(None);
        };
        Ok((images != self.healthy).then_some(images))
    }

    /// Whether the fault finds anything to alter, and leaves a valid scene. Shaders are altered
    /// as text, which an unusual one may defeat.
    fn can_plant(&self, fault: &Fault, dose: Dose) -> bool {
        let Still { resources, frame } = fault.plant(self.scene, &self.moment, dose);
        (resources != **self.judge.resources || frame != **self.judge.frame)
            && ValidResources::new(resources)
                .and_then(|resources| ValidFrame::new(&resources, frame))
                .is_ok()
    }
}

fn missed(healthy: &[Image], spoiled: &[Image]) -> Detection {
    let pairs = healthy.iter().zip(spoiled).flat_map(|(a, b)| a.pixels.iter().zip(&b.pixels));
    let (mut changed_pixels, mut largest_difference) = (0, 0);
    for (&a, &b) in pairs.filter(|(a, b)| a != b) {
        changed_pixels += 1;
        largest_difference = largest_difference.max(contrast(a, b));
    }
    Detection::Missed { changed_pixels, largest_difference }
}
