//! CGL, which has one device.

pub use glutin::api::cgl as system;
use proofmark_scene::{BackendError, Screen};
use raw_window_handle::AppKitDisplayHandle;
use system::display::Display;

use super::{Opened, unavailable};

pub const NAME: &str = "CGL";
pub const REMEDY: &str = "use the backend wgpu-metal";

pub fn devices() -> Result<impl Iterator<Item = Opened>, BackendError> {
    // SAFETY: the handle holds nothing.
    let display = unsafe { Display::new(AppKitDisplayHandle::new().into()) };
    Ok(std::iter::once(display.map(|display| (display, None)).map_err(|e| e.to_string())))
}

pub fn display_of(screen: &Screen) -> Result<Display, BackendError> {
    let (display, _) = screen.handles()?;
    // SAFETY: a context keeps its screen, and so the native display, alive.
    unsafe { Display::new(display) }
        .map_err(|error| unavailable(format!("{NAME} cannot use the display: {error}")))
}
