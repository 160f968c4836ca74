//! Why a run could not start or go on. What goes wrong within one case is a verdict, not an error.

use std::io;
use std::path::PathBuf;

use proofmark_results::StoreError;
use proofmark_scene::BackendError;
use proofmark_workloads::SelectError;

/// Why a run could not start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// A selector gives no scene.
    #[error(transparent)]
    Select(#[from] SelectError),
    /// A scene is invalid, or uses what the reference cannot run.
    #[error("{}", about(scene, reason))]
    Scene {
        /// Its selector.
        scene: String,
        /// What is wrong.
        reason: String,
    },
    /// A backend that was asked for cannot run.
    #[error("the backend {backend} cannot run: {reason}")]
    Missing {
        /// Its name.
        backend: String,
        /// Why, and what to try.
        reason: String,
    },
    /// A backend failed in this process.
    #[error(transparent)]
    Backend(#[from] BackendError),
    /// What was asked for selects nothing, or too much.
    #[error("{0}")]
    Plan(String),
    /// A scene or a device is not what it was when the run began.
    #[error("{0}")]
    Changed(String),
    /// A file of the user's cannot be used.
    #[error("{0}: {1}")]
    File(PathBuf, String),
    /// A worker's program did not start.
    #[error("cannot start {0}: {1}")]
    Spawn(PathBuf, io::Error),
    /// A worker's program is not a Proofmark that this one can talk to.
    #[error("{0} speaks worker protocol {1}, and this Proofmark speaks {2}")]
    Protocol(PathBuf, String, u32),
    /// Results could not be saved or read.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl RunError {
    pub(crate) fn scene(scene: &str, reason: impl ToString) -> Self {
        Self::Scene { scene: scene.into(), reason: reason.to_string() }
    }
}

/// `reason` under the scene's name, unless it starts with that file and a line already.
fn about(scene: &str, reason: &str) -> String {
    let prefix = format!("{scene}:");
    if reason.starts_with(&prefix) { reason.into() } else { format!("{prefix} {reason}") }
}
