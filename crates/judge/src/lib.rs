//! Judges images against the reference, and explains those that do not pass.
//!
//! A pixel is *wrong* if it lies outside its envelope. It is *confirmed* if it equals the nominal
//! colour, lies in a tight box, or is near the nominal colour. Otherwise it is *unchecked*. One wrong
//! pixel fails an image. To pass, all but a few scattered pixels must be confirmed.
//!
//! `classify` sorts single pixels, `regions` looks at them together, and `judgement` concludes. The rest,
//! from the likely cause to the bias, informs and never decides.

mod bias;
mod calibrate;
mod cause;
mod classify;
mod diagnose;
mod evidence;
mod examine;
mod explain;
mod faults;
mod findings;
mod flip;
mod judge;
mod judgement;
mod nominal;
mod queue;
mod regions;
mod sample;

pub use cause::Cause;
pub use classify::{Effort, MAX_UNCHECKED_SHARE, NEAR_LEVELS, TIGHT_LEVELS};
pub use faults::{Detection, Dose, Fault, Trials};
pub use findings::{Bias, FailedObject, Failure, Findings, Gap, Source, WorstPixel};
pub use flip::Flip;
pub use judge::Judge;
pub use judgement::{Judgement, Outcome};
pub use proofmark_raster::ReferenceError;
