//! Where contexts come from: WGL on Windows, CGL on macOS, and EGL everywhere else.

#[cfg_attr(windows, path = "wgl.rs")]
#[cfg_attr(target_os = "macos", path = "cgl.rs")]
#[cfg_attr(not(any(windows, target_os = "macos")), path = "egl.rs")]
mod this;

use proofmark_scene::{BackendError, Screen};
pub use this::{NAME, devices, display_of, system};

/// A device's display, with a hidden window if a context cannot do without one; or why it cannot
/// be opened.
pub type Opened = Result<(system::display::Display, Option<Screen>), String>;

pub fn unavailable(reason: impl Into<String>) -> BackendError {
    BackendError::Unavailable { reason: reason.into(), remedy: this::REMEDY.into() }
}
