//! Plans runs, supervises worker processes, and owns the one timing loop.
//!
//! - A [`Plan`] turns what was asked for into a [`Run`](proofmark_results::Run) of unfinished cases.
//! - A [`Supervisor`] finishes them. It has [`worker`] processes draw, judges what they return, and
//!   saves each result at once.
//! - A worker is an [`Executor`] behind a pipe. Library users call the same one in process.

mod ab;
mod artefacts;
mod backends;
mod clock;
mod cpu_load;
mod devices;
mod error;
mod examine;
mod executor;
mod expect;
mod fingerprint;
mod naga_faults;
mod origin;
mod plan;
pub mod png;
mod prepared;
mod presenting;
mod selftest;
mod sensors;
mod session;
mod single;
mod supervisor;
mod timing;
mod warm_up;
mod window;
pub mod worker;

pub use ab::{AbPlan, Variant, recordable};
pub use backends::BackendKind;
pub use clock::thread_time;
pub use devices::{DeviceChoice, Discovery, discover};
pub use error::RunError;
pub use examine::Examination;
pub use executor::{Executor, Stage};
pub use expect::Expectations;
pub use origin::command_line;
pub use plan::{Plan, Random};
pub use prepared::Prepared;
pub use selftest::SelftestRunner;
pub use supervisor::{Event, Supervisor};
pub use timing::Pace;
