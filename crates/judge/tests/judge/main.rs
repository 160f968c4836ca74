//! The judge's verdicts on real drivers, on planted faults and on the probes.

mod diagnoses;
mod faults;
mod flip;
mod harness;
mod probes;
mod wrong_images;
