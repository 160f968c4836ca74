//! The contract of a backend. The seam is a whole frame, so no dynamic call is made per draw.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Image, Target, ValidFrame, ValidResources};

/// The most frames that may be submitted and not yet waited for.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// One graphics API, open on one device.
pub trait Backend {
    /// The device.
    fn device(&self) -> &DeviceInfo;

    /// Creates a scene's resources and pipelines. Dropping the renderer frees them.
    fn load<'a>(
        &'a mut self,
        resources: &'a ValidResources,
    ) -> Result<Box<dyn Renderer + 'a>, BackendError>;

    /// The warnings and errors of the API's debug output since the last call. It is empty unless
    /// the backend was opened with [`OpenOptions::validate`].
    fn take_messages(&mut self) -> Vec<String>;
}

/// A scene loaded on a backend.
pub trait Renderer {
    /// Uploads, records and submits a frame without waiting for it. Fails with
    /// [`BackendError::Misuse`] if [`FRAMES_IN_FLIGHT`] frames are outstanding, or if the frame
    /// was validated against other resources.
    fn submit(&mut self, frame: &ValidFrame) -> Result<(), BackendError>;

    /// Waits for the oldest outstanding frame.
    fn wait(&mut self) -> Result<Completed, BackendError>;

    /// Reads what the last frame drew into `target`. No frame may be outstanding.
    fn read(&mut self, target: Target) -> Result<Image, BackendError>;
}

/// What is known of a finished frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Completed {
    /// The time between the device's timestamps around the frame, if it gave a usable pair.
    pub gpu_time: Option<Duration>,
}

/// How to open a backend.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OpenOptions {
    /// The [`DeviceInfo::index`] of the device.
    pub device: usize,
    /// Turns on the API's validation and debug output. Opening fails if they are not installed.
    pub validate: bool,
}

/// A device as one backend sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceInfo {
    /// Its position in the backend's own list of devices.
    pub index: usize,
    /// The name that the driver gives.
    pub name: String,
    /// The driver and its version.
    pub driver: String,
    /// The API and its version.
    pub api: String,
    /// The device's UUID in hexadecimal, which identifies it across APIs.
    pub uuid: Option<String>,
    /// Whether it renders on the CPU.
    pub software: bool,
    /// What it reports of its own precision.
    pub precision: DevicePrecision,
}

/// What a device reports of its own precision; `None` where its API has no query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DevicePrecision {
    /// Fractional bits of a vertex's position in the image.
    pub subpixel_bits: Option<u32>,
    /// Fractional bits of a position in a texture.
    pub subtexel_bits: Option<u32>,
    /// Fractional bits of a mip level.
    pub mipmap_bits: Option<u32>,
    /// The four samples of a multisampled pixel, in sixteenths from its top left corner.
    pub sample_positions: Option<[[u8; 2]; 4]>,
}

/// Why a backend did not draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum BackendError {
    /// The API or the device is missing.
    #[error("{reason} ({remedy})")]
    Unavailable {
        /// What went wrong.
        reason: String,
        /// What to install or try.
        remedy: String,
    },
    /// The scene needs more than the device offers.
    #[error("unsupported: {0}")]
    Unsupported(String),
    /// The driver reported an error, such as a lost device or no memory.
    #[error("driver error: {0}")]
    Driver(String),
    /// The caller broke a rule of [`Renderer`].
    #[error("backend misused: {0}")]
    Misuse(String),
}
