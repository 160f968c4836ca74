//! Drawing and timing in this process.

use std::time::{Duration, Instant};

use proofmark_results::Samples;
use proofmark_scene::{Backend, BackendError, DeviceInfo, Image, OpenOptions, Renderer};
use proofmark_shader::Language;

use crate::{BackendKind, Examination, Pace, Prepared, RunError, timing};

/// A backend, open in this process. A driver that crashes takes the process with it.
pub struct Executor {
    backend: Box<dyn Backend>,
    startup: Duration,
}

impl Executor {
    /// Loads the driver and opens a device.
    pub fn open(kind: BackendKind, options: &OpenOptions) -> Result<Self, BackendError> {
        let start = Instant::now();
        Ok(Self { backend: kind.open(options)?, startup: start.elapsed() })
    }

    /// The device.
    pub fn device(&self) -> &DeviceInfo {
        self.backend.device()
    }

    /// The language in which the driver gets shaders.
    pub fn language(&self) -> Language {
        self.backend.language()
    }

    /// How long opening took.
    pub fn startup(&self) -> Duration {
        self.startup
    }

    /// Loads a scene and draws its judged frame once.
    pub fn load<'a>(&'a mut self, prepared: &'a Prepared) -> Result<Stage<'a>, BackendError> {
        let start = Instant::now();
        let mut renderer = self.backend.load(prepared.resources())?;
        let loaded = Instant::now();
        renderer.submit(prepared.frame())?;
        renderer.wait()?;
        Ok(Stage { first_frame: loaded.elapsed(), load: loaded - start, renderer, prepared })
    }

    /// What the API's validation has said since the last call.
    pub fn take_messages(&mut self) -> Vec<String> {
        self.backend.take_messages()
    }

    /// Draws a scene and judges it.
    pub fn check(&mut self, prepared: &Prepared) -> Result<Examination, RunError> {
        let (mut judge, precision) = (prepared.judge()?, self.device().precision);
        let (images, _) = self.load(prepared)?.read()?;
        let examination = Examination::of_passes(&mut judge, precision, images)
            .map_err(|error| RunError::scene(prepared.name(), error))?;
        Ok(examination.with_messages(&self.take_messages()))
    }
}

/// A scene on a backend. Between calls, its targets hold the judged frame.
pub struct Stage<'a> {
    renderer: Box<dyn Renderer + 'a>,
    prepared: &'a Prepared,
    /// How long creating the resources and pipelines took.
    pub load: Duration,
    /// How long the first frame took, from submission to completion.
    pub first_frame: Duration,
}

impl Stage<'_> {
    /// The part of [`Stage::load`] that went to shaders and pipelines, if the backend can tell.
    pub fn pipeline_time(&self) -> Option<Duration> {
        self.renderer.pipeline_time()
    }

    /// Runs the timing loop.
    pub fn time(&mut self, pace: Pace) -> Result<Samples, BackendError> {
        timing::time(&mut *self.renderer, self.prepared.ring(), pace)
    }

    /// The target of each pass, and how long the last, which is the output, took to read.
    pub fn read(&mut self) -> Result<(Vec<Image>, Duration), BackendError> {
        let (mut images, mut readback) = (Vec::new(), Duration::ZERO);
        for pass in &self.prepared.frame().passes {
            let start = Instant::now();
            images.push(self.renderer.read(pass.target)?);
            readback = start.elapsed();
        }
        Ok((images, readback))
    }
}
