//! The raw OpenGL and OpenGL ES backends, through glow and glutin. They need no display.
//!
//! Every target is drawn upside down by GL's lights, so that its first row is the top one. Then
//! `gl_FragCoord`, `dFdy`, rendered textures and read-back all agree with WebGPU as they are.
//!
//! A context is current only on the thread that opened it, and each entry point makes its own
//! context current first, so several backends can share a thread.

#![allow(unsafe_code, reason = "every GL call is unsafe")]

mod context;
mod conv;
mod device;
mod frame;
mod native;
mod objects;
mod pipeline;
mod platform;
mod present;
mod readback;
mod replay;
mod resources;
mod targets;
mod timer;

use proofmark_scene::{Backend, BackendError, DeviceInfo, OpenOptions, Screen};

/// Whether this backend repairs naga's output. It does, and so draws what WGSL says.
pub const REPAIRS_NAGA: bool = true;

/// What the wgpu backend borrows, so that both run on the same device and are timed alike.
#[doc(hidden)]
pub mod interop {
    pub use crate::context::Context;
    pub use crate::present::TexturePresenter;
    pub use crate::timer::Timer;
}

/// Which of the two APIs to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// OpenGL 3.3 or later, core profile.
    Gl,
    /// OpenGL ES 3.0 or later.
    Gles,
}

/// The devices that offer `api`; never empty.
pub fn devices(api: Api) -> Result<Vec<DeviceInfo>, BackendError> {
    context::Context::devices(api)
}

/// Opens one of [`devices`].
pub fn open(api: Api, options: &OpenOptions) -> Result<Box<dyn Backend>, BackendError> {
    Ok(Box::new(device::Device::new(context::Context::open(api, options)?)?))
}

/// Opens the device that drives `screen`, whichever `options` name, to present to it.
pub fn open_on(
    api: Api,
    options: &OpenOptions,
    screen: &Screen,
) -> Result<Box<dyn Backend>, BackendError> {
    Ok(Box::new(device::Device::new(context::Context::open_on(api, options, screen)?)?))
}
