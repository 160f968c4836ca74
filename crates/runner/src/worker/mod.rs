//! Worker processes: this same program, started with the one argument [`ARGUMENT`].
//!
//! A worker holds one backend, so a driver that crashes or hangs costs one result. It reads
//! requests from standard input and answers each in turn.

mod handle;
mod memory;
mod protocol;
mod serve;

pub use handle::Launcher;
pub(crate) use handle::{CaseError, Worker};
pub(crate) use protocol::{Examined, Loaded, Opened, Picture, ReadBack, Request, ShaderRepair};
pub use serve::serve;

/// The argument that makes the program a worker.
pub const ARGUMENT: &str = "--worker";
