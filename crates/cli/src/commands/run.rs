//! `run` and `check`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, value_parser};
use proofmark_results::{self as results, Shard, Status, Store, Timing};
use proofmark_runner::worker::Launcher;
use proofmark_runner::{Expectations, Plan, Random, Supervisor};
use proofmark_scene::PresentMode;
use proofmark_workloads::Catalog;

use crate::error::Error;
use crate::options::{Destination, Drawing, Judging, seconds};
use crate::output::{Output, Progress};

/// The fewest processes whose range is an interval worth the name.
const REPETITIONS: u16 = 5;
/// The fewest that show any spread.
const QUICK_REPETITIONS: u16 = 2;

/// Check and time.
#[derive(Args, Debug)]
pub struct RunCommand {
    /// Fresh processes for each case [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=results::MAX_REPETITIONS as i64))]
    repetitions: Option<u16>,
    /// The least time for which each of them is timed
    #[arg(long, value_name = "SECONDS", default_value = "0.06", value_parser = seconds)]
    duration: f64,
    /// The least time for which each of them draws before that; a GPU goes on until it is steady
    #[arg(long, value_name = "SECONDS", default_value = "0.02", value_parser = seconds)]
    warm_up: f64,
    /// Present every timed frame to a window
    #[arg(long)]
    window: bool,
    /// When frames reach the display: immediate, mailbox or fifo
    #[arg(long, value_name = "MODE", default_value = "immediate", requires = "window")]
    present_mode: PresentMode,
    #[command(flatten)]
    shared: Shared,
}

/// Check only.
#[derive(Args, Debug)]
pub struct Check {
    /// Check N cases of each scene, with seed, frame and size drawn at random from --seed
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    random: Option<u32>,
    /// Scenes to check at once [default: up to 4, by cores and image size]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Args, Debug)]
struct Shared {
    /// name:key=value:key=value, or a file; `key=1,2,3` is a sweep [default: every built-in scene]
    #[arg(value_name = "SCENE")]
    scenes: Vec<String>,
    /// A short run: two processes for each timed case, so no intervals
    #[arg(long)]
    quick: bool,
    /// Take part I of N of the cases
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    destination: Destination,
    /// A TOML file of known failures
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,
    /// Finish the run in DIR, or in --out, with the scenes and options that it began with
    #[arg(long, value_name = "DIR")]
    resume: Option<Option<PathBuf>>,
}

impl RunCommand {
    pub fn execute(self, catalog: &Catalog, output: Output) -> Result<Status, Error> {
        let mut plan = self.shared.plan()?;
        let repetitions = self.repetitions.unwrap_or(if self.shared.quick {
            QUICK_REPETITIONS
        } else {
            REPETITIONS
        });
        plan.settings.present_mode = self.window.then(|| self.present_mode.to_string());
        plan.settings.timing = Some(Timing {
            repetitions: repetitions.into(),
            warm_up_seconds: self.warm_up,
            seconds: self.duration,
        });
        self.shared.carry_out(plan, None, catalog, output)
    }
}

impl Check {
    pub fn execute(self, catalog: &Catalog, output: Output) -> Result<Status, Error> {
        let (mut plan, drawing) = (self.shared.plan()?, &self.shared.drawing);
        let (sizes, frames) = (drawing.size.is_none(), drawing.picture.frame.is_none());
        plan.random = self.random.map(|count| Random { count: count as usize, sizes, frames });
        plan.settings.all_images = self.random.is_none();
        self.shared.carry_out(plan, self.jobs.map(usize::from), catalog, output)
    }
}

impl Shared {
    fn plan(&self) -> Result<Plan, Error> {
        let mut plan = self.drawing.plan(&self.scenes);
        plan.settings.shard = self.shard;
        plan.settings.bound_all = self.judging.bound_all;
        plan.expectations =
            self.expect.as_deref().map(Expectations::read).transpose()?.unwrap_or_default();
        Ok(plan)
    }

    fn carry_out(
        &self,
        plan: Plan,
        jobs: Option<usize>,
        catalog: &Catalog,
        output: Output,
    ) -> Result<Status, Error> {
        let mut launcher = self.drawing.patience.launcher()?;
        let (store, mut run) = match &self.resume {
            Some(folder) => {
                let no_folder = || Error::Usage("--resume needs the run's folder".into());
                let folder =
                    folder.as_ref().or(self.destination.out.as_ref()).ok_or_else(no_folder)?;
                reopen(folder, &plan, catalog, &mut launcher)?
            }
            None => {
                let run = plan.into_run(catalog, &launcher)?;
                (self.destination.create(&run)?, run)
            }
        };
        let outcome = Progress::show(&store, |observer| {
            Supervisor { catalog, launcher: &launcher, store: &store, jobs, observer }
                .finish(&mut run)
        });
        if self.resume.is_some() {
            outcome?;
            return output.publish(store, &run);
        }
        output.conclude(store, &run, outcome)
    }
}

/// Opens a run to finish it. The command that began it may be typed again, but no other scenes.
fn reopen(
    folder: &Path,
    plan: &Plan,
    catalog: &Catalog,
    launcher: &mut Launcher,
) -> Result<(Store, results::Run), Error> {
    let run = results::Run::load(folder)?;
    if !plan.scenes.is_empty() {
        let asked: HashSet<_> = plan.workloads(catalog)?.into_iter().collect();
        let held: HashSet<_> = run.cases.iter().map(|case| case.workload.clone()).collect();
        if held != asked && !(plan.settings.shard.is_some() && held.is_subset(&asked)) {
            let (folder, command) = (folder.display(), &run.origin.command);
            return Err(Error::Usage(format!("{folder} holds a run of other scenes: {command}")));
        }
    }
    let timeout = Duration::try_from_secs_f64(run.origin.settings.timeout_seconds);
    launcher.timeout = timeout.unwrap_or(launcher.timeout);
    Ok(Store::reopen(folder)?)
}
