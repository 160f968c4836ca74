//! Why a command gave no answer. Each ends the program with status 2.

use std::io;

use proofmark_results::StoreError;
use proofmark_runner::RunError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[cfg(feature = "window")]
    #[error(transparent)]
    View(#[from] proofmark_window::ViewError),
    #[error("{0}")]
    Usage(String),
    #[error("cannot print: {0}")]
    Print(io::Error),
    #[error("the worker lost its supervisor: {0}")]
    Worker(io::Error),
}
