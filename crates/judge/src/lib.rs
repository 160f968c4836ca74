//! Judges images against the envelope, and explains what is wrong with those that fail.
//!
//! A pixel passes if it lies in one of its boxes, and an image passes if every pixel does. There is
//! no threshold and no budget of bad pixels. Everything else here, from the likely cause to the
//! bias, informs and never decides.

mod bias;
mod cause;
mod diagnose;
mod faults;
mod findings;
mod flip;
mod judge;
mod tightness;

pub use cause::Cause;
pub use faults::{Detection, Dose, Fault, Trials};
pub use findings::{Bias, FailedObject, Failure, Findings, ImpreciseLine, WorstPixel};
pub use flip::Flip;
pub use judge::{Judge, Judgement, Outcome};
pub use proofmark_raster::ReferenceError;
pub use tightness::{MIN_TIGHT_SHARE, TIGHT_LEVELS};
