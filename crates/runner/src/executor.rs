//! Drawing and timing in this process.

use std::time::{Duration, Instant};

use proofmark_results::{CpuClock, Samples, stats};
use proofmark_scene::{
    Backend, BackendError, DeviceInfo, DevicePrecision, Image, OpenOptions, PresentMode, Renderer,
    Size,
};
use proofmark_shader::Language;

use crate::cpu_load::Counters;
use crate::presenting::Presenting;
use crate::timing::Clocks;
use crate::window::Window;
use crate::{BackendKind, Examination, Pace, Prepared, RunError, clock, timing};

/// A backend, open in this process. A driver that crashes takes the process with it.
pub struct Executor {
    backend: Box<dyn Backend>,
    /// After the backend, which must be dropped first.
    window: Option<Window>,
    startup: Duration,
    clock: CpuClock,
}

impl Executor {
    /// Loads the driver and opens a device.
    pub fn open(kind: BackendKind, options: &OpenOptions) -> Result<Self, BackendError> {
        Self::start(kind, || kind.open(options))
    }

    /// Opens a window of `size` as well, to which every frame is presented. A process can do so
    /// once, on its main thread.
    pub fn open_in_window(
        kind: BackendKind,
        options: &OpenOptions,
        size: Size,
        mode: PresentMode,
    ) -> Result<Self, BackendError> {
        let window = Window::open(size, false)?;
        let executor = Self::start(kind, || kind.open_on(options, &window.screen(mode)))?;
        Ok(Self { window: Some(window), ..executor })
    }

    fn start(
        kind: BackendKind,
        open: impl FnOnce() -> Result<Box<dyn Backend>, BackendError>,
    ) -> Result<Self, BackendError> {
        let start = Instant::now();
        let (backend, startup) = (open()?, start.elapsed());
        // The backend `cpu` draws within `submit`, on other threads, and that is its CPU time.
        let clock = clock::choose(backend.device().software && kind != BackendKind::CPU);
        Ok(Self { backend, window: None, startup, clock })
    }

    /// The refresh rate of the window's monitor, if there is a window and the system tells.
    pub fn refresh_hz(&self) -> Option<f64> {
        self.window.as_ref()?.refresh_hz()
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

    /// The clock behind its `cpu_ms`.
    pub fn cpu_clock(&self) -> CpuClock {
        self.clock
    }

    /// Loads a scene and draws the first frame of its ring. For a timed scene that is not the
    /// judged one, so a timing loop that draws nothing cannot pass on what was there before.
    pub fn load<'a>(&'a mut self, prepared: &'a Prepared) -> Result<Stage<'a>, BackendError> {
        let (clock, precision, start) = (self.clock, self.device().precision, Instant::now());
        let mut renderer = self.backend.load(prepared.resources())?;
        if let Some(window) = &mut self.window {
            renderer = Box::new(Presenting::new(renderer, window));
        }
        let loaded = Instant::now();
        renderer.submit(&prepared.ring()[0])?;
        renderer.wait()?;
        Ok(Stage {
            first_frame: loaded.elapsed(),
            load: loaded - start,
            renderer,
            prepared,
            clock,
            precision,
            holds_judged_frame: prepared.ring().len() == 1,
        })
    }

    /// What the API's validation has said since the last call.
    pub fn take_messages(&mut self) -> Vec<String> {
        self.backend.take_messages()
    }

    /// Draws a scene and judges it.
    pub fn check(&mut self, prepared: &Prepared) -> Result<Examination, RunError> {
        let examination = self.load(prepared)?.examine()?;
        Ok(examination.with_messages(&self.take_messages()))
    }
}

/// A scene on a backend.
pub struct Stage<'a> {
    renderer: Box<dyn Renderer + 'a>,
    prepared: &'a Prepared,
    clock: CpuClock,
    precision: DevicePrecision,
    holds_judged_frame: bool,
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
        self.holds_judged_frame = true;
        let (clocks, before) = (Clocks { cpu: self.clock, now: &Instant::now }, Counters::read());
        let samples = timing::time(&mut *self.renderer, self.prepared.ring(), pace, clocks)?;
        Ok(Samples {
            cpu_load: before.and_then(|before| Counters::read()?.since(&before)),
            ..samples
        })
    }

    /// How long `frames` frames take in the timing loop, as criterion's `iter_custom` asks. The
    /// loop does whole turns of the ring, so this is their mean interval times `frames`.
    pub fn time_frames(&mut self, frames: u64) -> Result<Duration, BackendError> {
        let mean_ms = stats::mean(&self.time(Pace::frames(frames as usize))?.frame_ms);
        Ok(Duration::from_secs_f64(mean_ms.unwrap_or_default() / 1e3 * frames as f64))
    }

    /// Judges what [`Stage::read`] gives.
    pub fn examine(&mut self) -> Result<Examination, RunError> {
        Examination::of_passes(&mut self.prepared.judge()?, self.precision, self.read()?.0)
            .map_err(|error| RunError::scene(self.prepared.name(), error))
    }

    /// The target of each pass of the judged frame, as the timing loop left it if that has run, and
    /// how long the last, which is the output, took to read.
    pub fn read(&mut self) -> Result<(Vec<Image>, Duration), BackendError> {
        if !std::mem::replace(&mut self.holds_judged_frame, true) {
            self.renderer.submit(self.prepared.frame())?;
            self.renderer.wait()?;
        }
        let (mut images, mut readback) = (Vec::new(), Duration::ZERO);
        for pass in &self.prepared.frame().passes {
            let start = Instant::now();
            images.push(self.renderer.read(pass.target)?);
            readback = start.elapsed();
        }
        Ok((images, readback))
    }
}
