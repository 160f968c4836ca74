//! What a supervisor and a worker say to each other.
//!
//! The worker first prints a line with the protocol's version; whatever comes before that line is
//! skipped. From then on each message is a mark, a length and MessagePack with named fields. The
//! answer to a [`Request`] is a `Result` of the type that the request names, or a [`Refusal`].

use std::io::{self, Read, Write};
use std::sync::Arc;

use proofmark_judge::Dose;
use proofmark_results::{CpuClock, Pixels, Verdict, Work, Workload};
use proofmark_scene::{BackendError, DeviceInfo, Image, OpenOptions, PresentMode, Size};
use proofmark_shader::{Language, Repair};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Examination, Pace, RunError};

/// Rises when a worker of one version could misunderstand a supervisor of another.
pub const VERSION: u32 = 1;
/// The start of the worker's first line, which [`VERSION`] ends.
pub const GREETING: &str = "proofmark worker, protocol ";
const MARK: [u8; 4] = *b"PMSG";

/// What a worker is asked to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Lists a backend's devices, as `Vec<DeviceInfo>`.
    Devices { backend: String, validate: bool },
    /// Opens the worker's one backend; gives [`Opened`].
    Open { backend: String, options: OpenOptions },
    /// The same, with a window to which every frame is presented.
    OpenInWindow { backend: String, options: OpenOptions, size: Size, mode: PresentMode },
    /// Builds and loads a scene, and draws it once; gives [`Loaded`].
    Load { workload: Workload, timed: bool },
    /// Runs the timing loop on the loaded scene; gives `Samples`.
    Time(Pace),
    /// Reads the loaded scene's targets; gives [`ReadBack`].
    Read,
    /// Judges them with the worker's own reference; gives [`Examined`].
    Judge,
    /// Frees the loaded scene; gives the validation's messages, as `Vec<String>`.
    Unload,
    /// Draws a scene once with a fault planted in it; gives each pass's target, as `Vec<Picture>`.
    DrawFaulty { workload: Workload, fault: String, dose: Dose },
    /// Draws a scene once with repairs in what wgpu gets; gives the same.
    DrawRepaired { workload: Workload, repairs: Vec<ShaderRepair> },
}

/// A repair in one of a scene's shaders.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ShaderRepair {
    /// The shader's position among the scene's.
    pub shader: u32,
    pub repair: Repair,
}

/// Why a request was not carried out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Refusal {
    Backend(BackendError),
    /// A call to the API failed, and this is what its validation had said by then.
    Validated(BackendError, Vec<String>),
    /// The request or its scene is at fault, and not the driver.
    Input(String),
}

impl From<BackendError> for Refusal {
    fn from(error: BackendError) -> Self {
        Self::Backend(error)
    }
}

impl From<RunError> for Refusal {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Backend(error) => Self::Backend(error),
            RunError::NoReference { reason, .. } => BackendError::ReferenceLimit(reason).into(),
            other => Self::Input(other.to_string()),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opened {
    pub device: DeviceInfo,
    pub startup_ms: f64,
    pub language: Language,
    pub cpu_clock: CpuClock,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loaded {
    pub work: Work,
    /// Whether the process had compiled none of the scene's shaders before.
    pub new_shaders: bool,
    pub load_ms: f64,
    pub pipeline_ms: Option<f64>,
    pub first_frame_ms: f64,
    pub refresh_hz: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct ReadBack {
    /// The target of each pass.
    pub images: Vec<Picture>,
    pub readback_ms: f64,
    pub peak_memory_mb: Option<f64>,
}

/// An [`Examination`] on its way.
#[derive(Serialize, Deserialize)]
pub struct Examined(Verdict, String, Pixels, [Picture; 2], Option<Picture>);

impl From<Examination> for Examined {
    fn from(
        Examination { verdict, diagnosis, pixels, actual, reference, mask }: Examination,
    ) -> Self {
        Self(
            verdict,
            diagnosis,
            pixels,
            [actual.into(), Arc::unwrap_or_clone(reference).into()],
            mask.map(Picture::from),
        )
    }
}

impl From<Examined> for Examination {
    fn from(Examined(verdict, diagnosis, pixels, images, mask): Examined) -> Self {
        let [actual, reference] = images.map(Image::from);
        Self {
            verdict,
            diagnosis,
            pixels,
            actual,
            reference: reference.into(),
            mask: mask.map(Image::from),
        }
    }
}

/// An image whose pixels travel as one block.
#[derive(Serialize, Deserialize)]
pub struct Picture {
    size: Size,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl From<Image> for Picture {
    fn from(Image { size, pixels }: Image) -> Self {
        Self { size, bytes: pixels.into_flattened() }
    }
}

impl From<Picture> for Image {
    fn from(Picture { size, bytes }: Picture) -> Self {
        Self { size, pixels: bytes.as_chunks().0.to_vec() }
    }
}

pub fn write(pipe: &mut dyn Write, message: &impl Serialize) -> io::Result<()> {
    let body = rmp_serde::to_vec_named(message).map_err(io::Error::other)?;
    pipe.write_all(&[&MARK[..], &(body.len() as u64).to_le_bytes()].concat())?;
    pipe.write_all(&body)?;
    pipe.flush()
}

/// The body of the next message.
pub fn read(pipe: &mut dyn Read) -> io::Result<Vec<u8>> {
    let (mut mark, mut length) = ([0; 4], [0; 8]);
    pipe.read_exact(&mut mark)?;
    if mark != MARK {
        return Err(io::ErrorKind::InvalidData.into());
    }
    pipe.read_exact(&mut length)?;
    let (length, mut body) = (u64::from_le_bytes(length), Vec::new());
    if pipe.take(length).read_to_end(&mut body)? as u64 != length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(body)
}

pub fn decode<T: DeserializeOwned>(body: &[u8]) -> io::Result<T> {
    rmp_serde::from_slice(body).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}
