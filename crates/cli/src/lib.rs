//! A GPU benchmark and conformance harness for wgpu, OpenGL and Vulkan.
//!
//! To run your own scenes, implement [`scene::Scene`], add it to a [`Catalog`], and hand that to
//! [`main`]. In tests, call [`assert_conforms`]. In benchmarks, load the scene on an [`Executor`].
//! `examples/library` in the repository does all three.

mod commands;
mod conformance;
mod error;
mod options;
mod output;

use std::process::ExitCode;

pub use proofmark_judge as judge;
pub use proofmark_raster as raster;
pub use proofmark_report as report;
pub use proofmark_results as results;
pub use proofmark_runner as runner;
pub use proofmark_runner::{BackendKind, Executor, Pace, Prepared};
pub use proofmark_scene as scene;
pub use proofmark_workloads as workloads;
pub use proofmark_workloads::{Catalog, Parameter, SceneKind, Setup};

pub use crate::conformance::assert_conforms;
use crate::error::Error;

/// The whole command line, for the scenes of `catalog`. Call it first thing in `main`: the program
/// starts copies of itself as workers, and they must come here too.
pub fn main(catalog: &Catalog) -> ExitCode {
    let is_worker =
        std::env::args_os().nth(1).is_some_and(|first| first == runner::worker::ARGUMENT);
    let status = if is_worker {
        runner::worker::serve(catalog).map(|()| results::Status::Good).map_err(Error::Worker)
    } else {
        commands::Arguments::from_environment(catalog).execute(catalog)
    };
    let status = status.unwrap_or_else(|error| {
        output::remark("error", &error.to_string());
        results::Status::NotRun
    });
    status.code().into()
}
