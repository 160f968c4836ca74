//! `ab`.

use std::path::PathBuf;

use clap::Args;
use proofmark_results::Status;
use proofmark_runner::{AbPlan, BackendKind, Variant, command_line, recordable};
use proofmark_workloads::Catalog;

use crate::error::Error;
use crate::options::{Destination, Drawing, Threshold, seconds, typed_arguments};
use crate::output::{Output, Progress};

const QUICK_SECONDS: f64 = 5.0;

#[derive(Args, Debug)]
pub struct Ab {
    /// name:key=value:key=value, or a file [default: every built-in scene, on the first backend]
    #[arg(value_name = "SCENE")]
    scenes: Vec<String>,
    /// Time this scene or file as side B, against the one SCENE as side A
    #[arg(long, value_name = "NEW")]
    against: Option<String>,
    #[command(flatten)]
    threshold: Threshold,
    /// The time for the whole run [default: 20 for each scene and backend]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<f64>,
    /// A budget of 5 seconds
    #[arg(long)]
    quick: bool,
    #[command(flatten)]
    sides: Sides,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "How the sides differ (A is the baseline)")]
struct Sides {
    /// Another build of this program for side A
    #[arg(long, value_name = "FILE")]
    a_exe: Option<PathBuf>,
    /// Another build of this program for side B
    #[arg(long, value_name = "FILE")]
    b_exe: Option<PathBuf>,
    /// An environment variable for side A; may be repeated
    #[arg(long, value_name = "K=V", value_parser = assignment)]
    a_env: Vec<(String, String)>,
    /// An environment variable for side B; may be repeated
    #[arg(long, value_name = "K=V", value_parser = assignment)]
    b_env: Vec<(String, String)>,
    /// A scene parameter for side A; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    a_set: Vec<(String, String)>,
    /// A scene parameter for side B; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    b_set: Vec<(String, String)>,
    /// The backend of side A
    #[arg(long, value_name = "NAME")]
    a_backend: Option<BackendKind>,
    /// The backend of side B
    #[arg(long, value_name = "NAME")]
    b_backend: Option<BackendKind>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    parts.map(|(name, value)| (name.trim().into(), value.into())).ok_or("expected NAME=VALUE")
}

/// The arguments as typed, less the values of variables that are not a graphics driver's.
fn recordable_arguments(variants: &[Variant]) -> Vec<String> {
    let mut arguments = typed_arguments();
    for (name, value) in variants.iter().flat_map(|variant| &variant.environment) {
        for argument in &mut arguments {
            let start =
                argument.strip_suffix(value.as_str()).and_then(|rest| rest.strip_suffix('='));
            if let Some(start) = start.filter(|start| start.trim_end().ends_with(name)) {
                *argument = format!("{start}={}", recordable(name, value));
            }
        }
    }
    arguments
}

impl Ab {
    pub fn execute(self, catalog: &Catalog, output: Output) -> Result<Status, Error> {
        let Sides { a_exe, b_exe, a_env, b_env, a_set, b_set, a_backend, b_backend } = self.sides;
        let variants = [
            Variant { program: a_exe, environment: a_env, parameters: a_set, backend: a_backend },
            Variant { program: b_exe, environment: b_env, parameters: b_set, backend: b_backend },
        ];
        let mut plan = self.drawing.plan(&self.scenes);
        plan.command = command_line(&recordable_arguments(&variants));
        let budget_seconds = self.budget.or(self.quick.then_some(QUICK_SECONDS));
        let (against, threshold_percent) = (self.against, self.threshold.percent);
        let ab = AbPlan { plan, against, variants, threshold_percent, budget_seconds };
        let launcher = self.drawing.patience.launcher()?;
        let mut run = ab.to_run(catalog, &launcher)?;
        let store = self.destination.create(&run)?;
        let outcome =
            Progress::show(&store, |observer| ab.carry_out(&mut run, &launcher, &store, observer));
        output.conclude(store, &run, outcome)
    }
}
