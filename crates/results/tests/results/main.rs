//! The statistics against known answers and seeded simulations, and the run's folder.

mod coverage;
mod figures;
mod records;
mod store;
