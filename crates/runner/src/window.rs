//! The window, or in a build without one, the refusal to open it.

#[cfg(not(feature = "window"))]
pub use absent::*;
#[cfg(feature = "window")]
pub use proofmark_window::{Window, check_display, present_from_memory};

#[cfg(not(feature = "window"))]
mod absent {
    use proofmark_scene::{Backend, BackendError, PresentMode, Screen, Size};

    fn refusal() -> BackendError {
        let (reason, remedy) = ("this build has no window", "build with the feature `window`");
        BackendError::Unavailable { reason: reason.into(), remedy: remedy.into() }
    }

    pub fn check_display() -> Result<(), BackendError> {
        Err(refusal())
    }

    pub fn present_from_memory(
        _: Box<dyn Backend>,
        _: &Screen,
    ) -> Result<Box<dyn Backend>, BackendError> {
        Err(refusal())
    }

    pub enum Window {}

    impl Window {
        pub fn open(_: Size, _: bool) -> Result<Self, BackendError> {
            Err(refusal())
        }

        pub fn screen(&self, _: PresentMode) -> Screen {
            match *self {}
        }

        pub fn size(&self) -> Size {
            match *self {}
        }

        pub fn refresh_hz(&self) -> Option<f64> {
            match *self {}
        }

        pub fn keep_alive(&mut self) -> Result<(), BackendError> {
            match *self {}
        }
    }
}
