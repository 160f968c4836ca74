//! The judge's verdicts on real drivers, on planted faults and on the probes.

mod harness;
mod wrong_images;
