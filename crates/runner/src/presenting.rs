//! Presenting within the timing loop, which itself knows of no window.

use std::time::Duration;

use proofmark_scene::{BackendError, Completed, Image, Renderer, Target, ValidFrame};

use crate::window::Window;

/// A renderer that presents its newest frame before each wait. Presenting may block until a
/// refresh, so it counts as waiting, and not as the CPU time of a submission.
pub struct Presenting<'a> {
    renderer: Box<dyn Renderer + 'a>,
    window: &'a mut Window,
    has_new_frame: bool,
}

impl<'a> Presenting<'a> {
    pub fn new(renderer: Box<dyn Renderer + 'a>, window: &'a mut Window) -> Self {
        Self { renderer, window, has_new_frame: false }
    }
}

impl Renderer for Presenting<'_> {
    fn submit(&mut self, frame: &ValidFrame) -> Result<(), BackendError> {
        self.has_new_frame = true;
        self.renderer.submit(frame)
    }

    fn wait(&mut self) -> Result<Completed, BackendError> {
        if std::mem::take(&mut self.has_new_frame) {
            self.window.keep_alive()?;
            self.renderer.present(self.window.size())?;
        }
        self.renderer.wait()
    }

    fn read(&mut self, target: Target) -> Result<Image, BackendError> {
        self.renderer.read(target)
    }

    fn pipeline_time(&self) -> Option<Duration> {
        self.renderer.pipeline_time()
    }
}
