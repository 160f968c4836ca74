//! One try at one case: a worker draws it and, if asked, times it.

use proofmark_results::{Case, Repetition, Work, Workload};
use proofmark_scene::{Image, OpenOptions};

use crate::worker::{Launcher, Loaded, Mishap, Opened, ReadBack, Request, Worker};
use crate::{Pace, RunError, devices};

/// A worker with its backend open.
pub(crate) struct Bench {
    pub worker: Worker,
    pub opened: Opened,
}

/// What came of a try.
pub(crate) struct Trial {
    pub work: Work,
    /// The target of each pass, as the last frame left it.
    pub images: Vec<Image>,
    pub messages: Vec<String>,
    /// `cold` says only that the shaders were new to the process.
    pub repetition: Repetition,
}

impl Bench {
    /// Starts a fresh worker on the backend and device of `case`.
    pub fn open(launcher: &Launcher, case: &Case, validate: bool) -> Result<Self, Mishap> {
        let mut worker = launcher.spawn()?;
        let options = OpenOptions { device: case.device.index, validate };
        let opened: Opened =
            worker.ask(&Request::Open { backend: case.backend.clone(), options })?;
        let (planned, found) = (&case.device, devices::record(&opened.device));
        // A driver that broke while listing its devices left the planned one without a name.
        if !planned.name.is_empty() && *planned != found {
            return Err(Mishap::Fatal(RunError::Changed(format!(
                "the run began on {} ({}, {}), but {} now opens {} ({}, {})",
                planned.name,
                planned.driver,
                planned.api,
                case.backend,
                found.name,
                found.driver,
                found.api
            ))));
        }
        Ok(Self { worker, opened })
    }

    /// Loads a scene, times it if there is a `pace`, reads it back and frees it.
    pub fn try_out(&mut self, workload: &Workload, pace: Option<Pace>) -> Result<Trial, Mishap> {
        let load = Request::Load { workload: workload.clone(), timed: pace.is_some() };
        let loaded: Loaded = self.worker.ask(&load)?;
        let samples = pace.map(|pace| self.worker.ask(&Request::Time(pace))).transpose()?;
        let read: ReadBack = self.worker.ask(&Request::Read)?;
        Ok(Trial {
            work: loaded.work,
            images: read.images.into_iter().map(Image::from).collect(),
            messages: self.worker.ask(&Request::Unload)?,
            repetition: Repetition {
                cold: loaded.new_shaders,
                startup_ms: self.opened.startup_ms,
                load_ms: loaded.load_ms,
                pipeline_ms: loaded.pipeline_ms,
                first_frame_ms: loaded.first_frame_ms,
                readback_ms: read.readback_ms,
                peak_memory_mb: read.peak_memory_mb,
                samples: samples.unwrap_or_default(),
            },
        })
    }
}
