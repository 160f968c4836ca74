//! The statistics against known answers and seeded simulations, and the run's folder.

mod coverage;
mod disturbance;
mod figures;
mod ranking;
mod records;
mod store;
