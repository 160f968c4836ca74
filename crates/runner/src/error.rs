//! Why a run could not start or go on. What goes wrong within one case is a verdict, not an error.

use std::io;
use std::path::PathBuf;

use proofmark_judge::ReferenceError;
use proofmark_results::StoreError;
use proofmark_scene::{BackendError, InvalidScene};
use proofmark_workloads::SelectError;

/// Why a run could not start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// A selector gives no scene.
    #[error(transparent)]
    Select(#[from] SelectError),
    /// A scene is invalid.
    #[error("{}", about(scene, reason))]
    Scene {
        /// Its selector.
        scene: String,
        /// What is wrong.
        reason: String,
    },
    /// A scene may be sound, but the reference or naga cannot run it. In a run, its cases are
    /// inconclusive, and the other scenes go on.
    #[error("{}", about(scene, reason))]
    NoReference {
        /// Its selector.
        scene: String,
        /// What stands in the way.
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

/// An error that one scene gives.
pub(crate) trait SceneError: ToString {
    /// Whether it is the reference or naga that falls short, and not the scene.
    fn is_shortcoming(&self) -> bool;
}

impl SceneError for InvalidScene {
    fn is_shortcoming(&self) -> bool {
        matches!(self, Self::Shader(error) if error.is_shortcoming())
    }
}

impl SceneError for ReferenceError {
    fn is_shortcoming(&self) -> bool {
        !matches!(self, Self::Misuse(_))
    }
}

impl RunError {
    pub(crate) fn scene(scene: &str, error: impl SceneError) -> Self {
        let (scene, reason) = (scene.into(), error.to_string());
        match error.is_shortcoming() {
            true => Self::NoReference { scene, reason },
            false => Self::Scene { scene, reason },
        }
    }
}

/// `reason` under the scene's name, unless it starts with that file and a line already.
fn about(scene: &str, reason: &str) -> String {
    let prefix = format!("{scene}:");
    if reason.starts_with(&prefix) { reason.into() } else { format!("{prefix} {reason}") }
}
