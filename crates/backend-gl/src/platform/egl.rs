//! EGL, whose devices need no display server.

use std::sync::{LazyLock, OnceLock};

pub use glutin::api::egl as system;
use proofmark_scene::{BackendError, Screen};
use system::device::Device;
use system::display::Display;

use super::{Opened, unavailable};

pub const NAME: &str = "EGL";
pub const REMEDY: &str =
    "install libegl1 and the GPU's driver, or libegl-mesa0 and libgl1-mesa-dri for software";

/// EGL gives one display per device to the whole process, and terminating it ends every context
/// on it. So each is opened once and kept.
type Displays = Vec<(Device, OnceLock<Result<Display, String>>)>;

static DISPLAYS: LazyLock<Result<Displays, String>> = LazyLock::new(|| {
    let devices = Device::query_devices().map_err(|e| format!("EGL lists no devices: {e}"))?;
    Ok(devices.map(|device| (device, OnceLock::new())).collect())
});

pub fn devices() -> Result<impl Iterator<Item = Opened>, BackendError> {
    let displays = DISPLAYS.as_ref().map_err(unavailable)?;
    Ok(displays.iter().map(|(device, display)| {
        // SAFETY: no native display is passed, so there is none to keep alive.
        let open = || unsafe { Display::with_device(device, None) }.map_err(|e| e.to_string());
        Ok((display.get_or_init(open).clone()?, None))
    }))
}

pub fn display_of(screen: &Screen) -> Result<Display, BackendError> {
    let (display, _) = screen.handles()?;
    // SAFETY: a context keeps its screen, and so the native display, alive.
    unsafe { Display::new(display) }
        .map_err(|error| unavailable(format!("{NAME} cannot use the display: {error}")))
}
