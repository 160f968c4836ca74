//! Versioned records of runs, the folder that holds them, and the statistics drawn from them.
//!
//! `run.json` is the one source: it holds every verdict and every frame's times. The CSV files
//! and all figures are derived from it, so a spreadsheet that saves them again changes nothing.

mod baseline;
mod case;
mod comparison;
mod conditions;
mod counterparts;
mod disturbance;
mod experiment;
mod figures;
mod load;
mod overhead;
mod presentation;
mod ranking;
mod run;
pub mod selftest;
mod standing;
pub mod stats;
mod store;
mod tables;
mod verdict;

pub use baseline::Rules;
pub use case::{
    Case, CpuClock, Device, Expected, Images, Pixels, REFERENCE, Repetition, Samples, Work,
    Workload,
};
pub use comparison::{Change, Comparison, Rating};
pub use conditions::{CpuLoad, Reading, Sensors, Throttle, WarmUp};
pub use experiment::{Experiment, Side};
pub use figures::{Figures, NOTABLE_DRIFT_PERCENT, Start};
pub use load::{is_saved, read_saved, read_text};
pub use overhead::Overhead;
pub use ranking::{Place, Ranking};
pub use run::{
    FORMAT, MAX_REPETITIONS, Machine, MissingBackend, Origin, Run, Settings, Shard, Timing, Tool,
};
pub use standing::Standing;
pub use store::{Store, StoreError, write_atomically};
pub use tables::{ConformanceRow, SummaryRow};
pub use verdict::{Status, Verdict};
