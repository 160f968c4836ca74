//! The judge's verdicts on real drivers, on planted faults and on the probes.

mod blind_spots;
mod budget;
mod diagnoses;
mod faults;
mod flip;
mod harness;
mod legal;
mod probes;
mod texture_load;
mod unchecked;
mod wrong_images;
