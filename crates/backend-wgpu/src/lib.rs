//! The wgpu backends, over Vulkan and OpenGL, and over Direct3D 12 and Metal where they exist.
//!
//! Over OpenGL, wgpu is handed the context that the raw backend would use, because it cannot
//! choose an EGL device itself. Devices are described, and debug output is gathered, by the raw
//! backends' code, so each pair reports alike.

#![allow(unsafe_code, reason = "wgpu's hal access and its unchecked shaders are unsafe")]

mod adapter;
mod blit;
mod conv;
mod device;
mod frame;
mod pipeline;
mod present;
mod readback;
mod resources;
mod targets;
mod timer;

use proofmark_scene::{Backend, BackendError, DeviceInfo, OpenOptions, Screen};

/// Whether this backend repairs naga's output. It does not, since a user's program would meet the
/// same faults.
pub const REPAIRS_NAGA: bool = false;

/// The API that wgpu runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// Vulkan.
    Vulkan,
    /// Desktop OpenGL.
    Gl,
    /// Direct3D 12, which has devices on Windows only.
    Dx12,
    /// Metal, which has devices on macOS only.
    Metal,
}

/// The devices that wgpu can use through `api`; never empty. Discrete GPUs come first, except on
/// OpenGL, which cannot tell them.
pub fn devices(api: Api) -> Result<Vec<DeviceInfo>, BackendError> {
    adapter::devices(api)
}

/// Opens one of [`devices`].
pub fn open(api: Api, options: &OpenOptions) -> Result<Box<dyn Backend>, BackendError> {
    Ok(Box::new(device::Device::open(api, options, None)?))
}

/// Opens one of [`devices`], to present to `screen`. OpenGL takes the device that drives it.
pub fn open_on(
    api: Api,
    options: &OpenOptions,
    screen: &Screen,
) -> Result<Box<dyn Backend>, BackendError> {
    Ok(Box::new(device::Device::open(api, options, Some(screen))?))
}
