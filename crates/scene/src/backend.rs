//! The contract of a backend. The seam is a whole frame, so no dynamic call is made per draw.

use std::time::Duration;

use proofmark_shader::{Language, ShaderError};
use serde::{Deserialize, Serialize};

use crate::{
    Binding, BufferContents, Dimension, Image, PipelineTarget, Size, Target, TextureId, ValidFrame,
    ValidResources,
};

/// The most frames that may be submitted and not yet waited for.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// One graphics API, open on one device.
pub trait Backend {
    /// The device.
    fn device(&self) -> &DeviceInfo;

    /// The form in which its driver gets shaders.
    fn language(&self) -> Language {
        Language::Wgsl
    }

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

    /// Queues the output of the last submitted frame for the backend's [`Screen`](crate::Screen),
    /// stretched over a window that is now of `size`. It may block until the display has room.
    fn present(&mut self, _size: Size) -> Result<(), BackendError> {
        Err(BackendError::no_screen())
    }

    /// The part of loading that went to shaders and pipelines, if the backend can tell.
    fn pipeline_time(&self) -> Option<Duration> {
        None
    }
}

/// What is known of a finished frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Completed {
    /// The time between the device's timestamps around the frame, if it gave a usable pair.
    pub gpu_time: Option<Duration>,
}

impl Completed {
    /// A frame between two timestamps. Drivers do return zero and reversed pairs; these give no time.
    pub fn between([start, end]: [u64; 2], nanoseconds_per_tick: f64) -> Self {
        let ticks = (start != 0 && end > start).then(|| (end - start) as f64);
        let nanoseconds = ticks.map(|ticks| (ticks * nanoseconds_per_tick) as u64);
        Self { gpu_time: nanoseconds.filter(|&time| time > 0).map(Duration::from_nanos) }
    }
}

/// Keeps the rules of [`Renderer`], and gives each outstanding frame a slot below
/// [`FRAMES_IN_FLIGHT`].
#[derive(Debug, Default)]
pub struct InFlight {
    submitted: usize,
    retired: usize,
    drawn: Vec<Target>,
}

impl InFlight {
    /// The slot for `frame`, if it may be submitted now.
    pub fn admit(
        &self,
        frame: &ValidFrame,
        resources: &ValidResources,
    ) -> Result<usize, BackendError> {
        frame.belongs_to(resources)?;
        if self.submitted - self.retired == FRAMES_IN_FLIGHT {
            return Err(BackendError::Misuse("too many frames are outstanding".into()));
        }
        Ok(self.submitted % FRAMES_IN_FLIGHT)
    }

    /// Notes that `frame` has reached the driver.
    pub fn submitted(&mut self, frame: &ValidFrame) {
        self.submitted += 1;
        self.drawn.clear();
        self.drawn.extend(frame.passes.iter().map(|pass| pass.target));
    }

    /// Waits for the oldest frame by calling `wait` with its slot, which is free if that succeeds.
    pub fn retire(
        &mut self,
        wait: impl FnOnce(usize) -> Result<Completed, BackendError>,
    ) -> Result<Completed, BackendError> {
        if self.submitted == self.retired {
            return Err(BackendError::Misuse("no frame is outstanding".into()));
        }
        wait(self.retired % FRAMES_IN_FLIGHT).inspect(|_| self.retired += 1)
    }

    /// Fails unless there is an output to present.
    pub fn check_present(&self) -> Result<(), BackendError> {
        let misuse = || BackendError::Misuse("no frame was submitted".into());
        (self.submitted > 0).then_some(()).ok_or_else(misuse)
    }

    /// Fails unless `target` may be read now.
    pub fn check_read(&self, target: Target) -> Result<(), BackendError> {
        if self.submitted != self.retired {
            return Err(BackendError::Misuse("a frame is outstanding".into()));
        }
        let misuse = || BackendError::Misuse(format!("the last frame did not draw {target:?}"));
        self.drawn.contains(&target).then_some(()).ok_or_else(misuse)
    }
}

impl ValidResources {
    /// Whether anything could test or read the depth of a pass into `texture`, or with `None` into
    /// the output. If not, such a pass needs no depth buffer even when it asks for one.
    pub fn needs_depth(&self, texture: Option<TextureId>) -> bool {
        let kind =
            texture.map_or(PipelineTarget::Output, |id| PipelineTarget::Texture(self[id].format));
        self.pipelines.iter().any(|pipeline| pipeline.target == kind && pipeline.depth.is_some())
            || texture.is_some_and(|id| self.keeps_depth(id))
    }

    /// Whether a shader may read the depth buffer of the pass into `texture`.
    pub fn keeps_depth(&self, texture: TextureId) -> bool {
        self.bind_groups.iter().any(|group| group.entries.contains(&Binding::Depth(texture)))
    }

    /// The bytes that each frame uploads.
    pub fn upload_bytes(&self) -> usize {
        let lengths = self.buffers.iter().map(|buffer| match buffer.contents {
            BufferContents::PerFrame { bytes } => bytes,
            BufferContents::Fixed(_) => 0,
        });
        lengths.sum()
    }

    /// Holds the output and the textures against a device's longest sides.
    pub fn check_sides(&self, flat: u32, cube: u32) -> Result<(), BackendError> {
        let textures = self.textures.iter().map(|texture| {
            let limit = if texture.dimension == Dimension::Cube { cube } else { flat };
            (texture.label.as_str(), texture.size, limit)
        });
        let mut all = textures.chain([("output", self.output.size, flat)]);
        match all.find(|(_, size, limit)| size.width.max(size.height) > *limit) {
            Some((name, size, limit)) => Err(BackendError::Unsupported(format!(
                "`{name}` is {size}, past the device's limit of {limit} a side"
            ))),
            None => Ok(()),
        }
    }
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
    /// Whether the API clips depth to 0..1 and keeps it as a float, so that a small depth keeps its
    /// precision. Without clip control OpenGL goes by way of -1..1.
    #[serde(default)]
    pub depth_from_zero: bool,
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
    /// A call to the API failed, as with a lost device or no memory. The error alone does not show
    /// whether the driver is at fault, or what it was given.
    #[error("API error: {0}")]
    Driver(String),
    /// naga does not translate a valid shader, so the driver never saw it.
    #[error("{0}")]
    Translation(String),
    /// The scene is past what the CPU reference can run. That says nothing of any driver.
    #[error("{0}")]
    ReferenceLimit(String),
    /// The caller broke a rule of [`Renderer`].
    #[error("backend misused: {0}")]
    Misuse(String),
}

impl BackendError {
    /// The error of [`Renderer::present`] on a backend that was opened off screen.
    pub fn no_screen() -> Self {
        Self::Misuse("it was opened without a window".into())
    }
}

/// A valid shader that cannot be put into an API's language is past what that API offers, unless
/// it is naga that fails.
impl From<ShaderError> for BackendError {
    fn from(error: ShaderError) -> Self {
        match error {
            ShaderError::Naga { .. } => Self::Translation(error.to_string()),
            _ => Self::Unsupported(error.to_string()),
        }
    }
}
