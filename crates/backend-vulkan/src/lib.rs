//! The raw Vulkan backend, on Vulkan 1.1 through ash.
//!
//! Everything is created when a scene loads. A frame is one command buffer, recorded anew: copies
//! from its own staging buffer, then render passes whose subpass dependencies order all use of
//! the images. A viewport of negative height gives WebGPU's orientation.

#![allow(unsafe_code, reason = "every Vulkan call is unsafe")]

mod conv;
mod debug;
mod device;
mod frame;
mod objects;
mod pipeline;
mod present;
mod readback;
mod resources;
mod surface;
mod targets;
mod timer;

use proofmark_scene::{Backend, BackendError, DeviceInfo, OpenOptions, Screen};

/// Whether this backend repairs naga's output. It does, and so draws what WGSL says.
pub const REPAIRS_NAGA: bool = true;

/// What the wgpu backend borrows, so that both describe and watch a device in the same way.
#[doc(hidden)]
pub mod interop {
    pub use ash::vk::API_VERSION_1_1;

    pub use crate::debug::{Messenger, require_validation_layer};
    pub use crate::device::{describe, unavailable};
}

/// The devices that offer Vulkan 1.1 and graphics, discrete GPUs first; never empty.
pub fn devices() -> Result<Vec<DeviceInfo>, BackendError> {
    let candidates = device::Instance::new(false, None)?.candidates()?;
    Ok(candidates.into_iter().map(|candidate| candidate.info).collect())
}

/// Opens one of [`devices`].
pub fn open(options: &OpenOptions) -> Result<Box<dyn Backend>, BackendError> {
    Ok(Box::new(device::Device::open(options, None)?))
}

/// Opens one of [`devices`], to present to `screen`.
pub fn open_on(options: &OpenOptions, screen: &Screen) -> Result<Box<dyn Backend>, BackendError> {
    Ok(Box::new(device::Device::open(options, Some(screen))?))
}
