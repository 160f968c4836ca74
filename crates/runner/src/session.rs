//! One try at one case: a worker draws it and, if asked, times it.

use std::time::Instant;

use proofmark_results::{Case, Repetition, Samples, Work, Workload};
use proofmark_scene::{Image, OpenOptions, PresentMode, Size};

use crate::sensors::{self, Span};
use crate::worker::{CaseError, Launcher, Loaded, Opened, ReadBack, Request, Worker};
use crate::{Pace, RunError, devices, fingerprint};

/// A worker with its backend open.
pub(crate) struct WorkerSession {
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

impl WorkerSession {
    /// Starts a fresh worker on the backend and device of `case`.
    pub fn open(launcher: &Launcher, case: &Case, validate: bool) -> Result<Self, CaseError> {
        Self::open_presenting(launcher, case, validate, None)
    }

    /// The same, but with a `mode` the worker presents to a window of the case's size.
    pub fn open_presenting(
        launcher: &Launcher,
        case: &Case,
        validate: bool,
        mode: Option<PresentMode>,
    ) -> Result<Self, CaseError> {
        let mut worker = launcher.spawn()?;
        let options = OpenOptions { device: case.device.index, validate };
        let (backend, size) =
            (case.backend.clone(), Size::new(case.workload.width, case.workload.height));
        let opened: Opened = worker.ask(&match mode {
            Some(mode) => Request::OpenInWindow { backend, options, size, mode },
            None => Request::Open { backend, options },
        })?;
        let (planned, found) = (&case.device, devices::record(&opened.device));
        // A driver that broke while listing its devices left the planned one without a name.
        if !planned.name.is_empty() && *planned != found {
            // In a window, OpenGL takes whichever device drives the display.
            if mode.is_some() {
                let (planned, found) = (&planned.name, found.name);
                return Err(CaseError::Unsupported(format!(
                    "a window is drawn by {found}, and not by {planned}; try --device"
                )));
            }
            return Err(CaseError::Fatal(RunError::Changed(format!(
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
    pub fn run_once(
        &mut self,
        workload: &Workload,
        pace: Option<Pace>,
    ) -> Result<Trial, CaseError> {
        let loaded = self.load(workload, pace.is_some())?;
        let (mut samples, mut readings) = Default::default();
        if let Some(pace) = pace {
            let (timed, log) =
                sensors::watch(&devices::record(&self.opened.device), || self.time(pace));
            let (timed, span) = timed?;
            (readings, samples) = (log.during(&timed.frame_ms, &[span]), timed);
        }
        let (images, repetition) = self.read(&loaded, samples)?;
        let repetition = Repetition { sensors: readings, ..repetition };
        Ok(Trial { work: loaded.work, images, messages: self.unload()?, repetition })
    }

    /// Runs the timing loop on the loaded scene.
    pub fn time(&mut self, pace: Pace) -> Result<(Samples, Span), CaseError> {
        let samples: Samples = self.worker.ask(&Request::Time(pace))?;
        let span = Span { frames: samples.frame_ms.len(), answered: Instant::now() };
        Ok((samples, span))
    }

    /// Loads a scene, and draws it once.
    pub fn load(&mut self, workload: &Workload, timed: bool) -> Result<Loaded, CaseError> {
        self.worker.ask(&Request::Load { workload: workload.clone(), timed })
    }

    /// Reads the loaded scene's targets, and gathers all that was measured of it.
    pub fn read(
        &mut self,
        loaded: &Loaded,
        samples: Samples,
    ) -> Result<(Vec<Image>, Repetition), CaseError> {
        let read: ReadBack = self.worker.ask(&Request::Read)?;
        let images: Vec<Image> = read.images.into_iter().map(Image::from).collect();
        let repetition = Repetition {
            cold: loaded.new_shaders,
            startup_ms: self.opened.startup_ms,
            load_ms: loaded.load_ms,
            pipeline_ms: loaded.pipeline_ms,
            first_frame_ms: loaded.first_frame_ms,
            readback_ms: read.readback_ms,
            peak_memory_mb: read.peak_memory_mb,
            cpu_clock: self.opened.cpu_clock,
            refresh_hz: loaded.refresh_hz,
            output_hash: images.last().map(|output| fingerprint::of_images([output])),
            sensors: None,
            burst_ms: Vec::new(),
            samples,
        };
        Ok((images, repetition))
    }

    /// Frees the loaded scene, and returns what the API's validation said of it.
    pub fn unload(&mut self) -> Result<Vec<String>, CaseError> {
        self.worker.ask(&Request::Unload)
    }
}
