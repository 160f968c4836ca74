//! EGL devices, and surfaceless contexts on them.

use std::ffi::{CString, c_void};
use std::sync::{LazyLock, OnceLock};

use glutin::api::egl::{context::PossiblyCurrentContext, device::Device, display::Display};
use glutin::config::{self, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, Robustness, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use proofmark_scene::BackendError;

use crate::Api;

/// EGL gives one display per device to the whole process, and terminating it ends every context
/// on it. So each is opened once and kept.
type Displays = Vec<(Device, OnceLock<Result<Display, String>>)>;

static DISPLAYS: LazyLock<Result<Displays, String>> = LazyLock::new(|| {
    let devices = Device::query_devices().map_err(|e| format!("EGL lists no devices: {e}"))?;
    Ok(devices.map(|device| (device, OnceLock::new())).collect())
});

pub fn unavailable(reason: impl Into<String>) -> BackendError {
    let remedy = "install libegl1 and the GPU's driver, or libegl-mesa0 and libgl1-mesa-dri for \
                  software";
    BackendError::Unavailable { reason: reason.into(), remedy: remedy.into() }
}

/// A context without a surface.
pub struct Egl(PossiblyCurrentContext);

impl Egl {
    /// For each device in turn, a new and current context or the reason that there is none. Mesa
    /// lists devices that it cannot drive, NVIDIA's among them, so failures are ordinary.
    pub fn each(
        api: Api,
        debug: bool,
    ) -> Result<impl Iterator<Item = Result<Self, String>>, BackendError> {
        let displays = DISPLAYS.as_ref().map_err(unavailable)?;
        Ok(displays.iter().map(move |(device, display)| {
            // SAFETY: no native display is passed, so there is none to keep alive.
            let open = || unsafe { Display::with_device(device, None) }.map_err(|e| e.to_string());
            Self::new(display.get_or_init(open).as_ref()?, api, debug)
        }))
    }

    fn new(display: &Display, api: Api, debug: bool) -> Result<Self, String> {
        let (bit, floor, versions): (_, _, &[_]) = match api {
            Api::Gl => (
                config::Api::OPENGL,
                "OpenGL 3.3",
                &[(4, 6), (4, 5), (4, 4), (4, 3), (4, 2), (4, 1), (4, 0), (3, 3)],
            ),
            Api::Gles => (config::Api::GLES3, "OpenGL ES 3.0", &[(3, 2), (3, 1), (3, 0)]),
        };
        let template = ConfigTemplateBuilder::new()
            .with_api(bit)
            .with_surface_type(ConfigSurfaceTypes::empty())
            .with_depth_size(0)
            .with_stencil_size(0);
        // SAFETY: the template names no window.
        let config = unsafe { display.find_configs(template.build()) }
            .ok()
            .and_then(|mut configs| configs.next())
            .ok_or_else(|| format!("no configuration for {floor}"))?;
        // NVIDIA gives exactly the version asked for, so the highest is tried first.
        // Access is robust wherever it can be, as it is in both Vulkan backends.
        let tries = [Robustness::RobustLoseContextOnReset, Robustness::NotRobust];
        let mut tries = versions.iter().flat_map(|version| tries.map(|access| (version, access)));
        let context = tries.find_map(|(&(major, minor), access)| {
            let version = Some(Version::new(major, minor));
            let api = if api == Api::Gl {
                ContextApi::OpenGl(version)
            } else {
                ContextApi::Gles(version)
            };
            let attributes = ContextAttributesBuilder::new()
                .with_context_api(api)
                .with_robustness(access)
                .with_debug(debug);
            // SAFETY: the attributes name no window.
            unsafe { display.create_context(&config, &attributes.build(None)) }.ok()
        });
        let context = context.ok_or_else(|| format!("no context for {floor} or later"))?;
        context.make_current_surfaceless().map(Self).map_err(|error| error.to_string())
    }

    pub fn activate(&self) -> Result<(), BackendError> {
        if self.0.is_current() {
            return Ok(());
        }
        self.0
            .make_current_surfaceless()
            .map_err(|error| BackendError::Driver(format!("making the context current: {error}")))
    }

    /// The address of a function. It may be non-null even if the context lacks the function.
    pub fn address(&self, name: &str) -> *const c_void {
        CString::new(name).map_or(std::ptr::null(), |name| self.0.display().get_proc_address(&name))
    }
}

impl Drop for Egl {
    fn drop(&mut self) {
        // EGL does not free a context while it is current. Nothing can be done about a failure.
        if self.0.is_current() {
            let _ = self.0.make_not_current_in_place();
        }
    }
}
