//! What sets a side of an A/B run apart, and how much of that may be recorded.

use std::path::PathBuf;

use proofmark_results::Workload;

use crate::devices::BackendDevice;
use crate::worker::Launcher;
use crate::{BackendKind, Plan, RunError, origin};

/// What stands in records for the value of a variable that is not a graphics driver's.
const HIDDEN: &str = "...";

/// The value of the environment variable `name` as it may be recorded.
pub fn recordable<'a>(name: &str, value: &'a str) -> &'a str {
    if origin::is_graphics_variable(name) { value } else { HIDDEN }
}

/// What sets one side apart.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    /// Another Proofmark, or another program built on it.
    pub program: Option<PathBuf>,
    /// Environment variables.
    pub environment: Vec<(String, String)>,
    /// Scene parameters, which replace those of the selectors.
    pub parameters: Vec<(String, String)>,
    /// The backend.
    pub backend: Option<BackendKind>,
}

impl Variant {
    pub(super) fn launcher(&self, base: &Launcher) -> Launcher {
        let mut launcher = base.clone();
        launcher.program = self.program.clone().unwrap_or(launcher.program);
        launcher.environment.extend(self.environment.iter().cloned());
        launcher
    }

    pub(super) fn shown_environment(&self) -> impl Iterator<Item = (String, String)> {
        self.environment.iter().map(|(name, value)| (name.clone(), recordable(name, value).into()))
    }

    pub(super) fn describe(&self) -> String {
        let settings = self.shown_environment().chain(self.parameters.iter().cloned());
        let parts = (self.program.iter().map(|program| program.display().to_string()))
            .chain(self.backend.map(|backend| backend.name().into()))
            .chain(settings.map(|(name, value)| format!("{name}={value}")));
        parts.collect::<Vec<_>>().join(", ")
    }

    pub(super) fn vary(&self, workload: &Workload) -> Workload {
        let is_replaced = |part: &str| {
            part.split_once('=')
                .is_some_and(|(key, _)| self.parameters.iter().any(|(it, _)| it == key.trim()))
        };
        let kept = workload.scene.split(':').filter(|part| !is_replaced(part)).map(String::from);
        let parts = kept.chain(self.parameters.iter().map(|(key, value)| format!("{key}={value}")));
        Workload { scene: parts.collect::<Vec<_>>().join(":"), ..workload.clone() }
    }

    /// With no backend named, the first that runs.
    pub(super) fn targets(
        &self,
        plan: &Plan,
        launcher: &Launcher,
    ) -> Result<Vec<BackendDevice>, RunError> {
        let backends = self.backend.map_or(plan.backends.clone(), |backend| vec![backend]);
        Plan { backends, ..plan.clone() }.targets_of_one(&self.launcher(launcher))
    }

    /// Drivers and loaders do print their variables.
    pub(super) fn hide_values(&self, text: &mut String) {
        let private =
            self.environment.iter().filter(|(name, _)| !origin::is_graphics_variable(name));
        for (_, value) in private.filter(|(_, value)| value.len() > HIDDEN.len()) {
            *text = text.replace(value, HIDDEN);
        }
    }
}
