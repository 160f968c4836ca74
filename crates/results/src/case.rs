//! The record of one scene on one backend.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize, Serializer};

use crate::{CpuLoad, Sensors, Side, Verdict, WarmUp};

/// The name of the backend that is Proofmark's own reference, and no graphics API.
pub const REFERENCE: &str = "cpu";

/// One frame of one scene: all that a worker needs to rebuild it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Workload {
    /// The selector.
    pub scene: String,
    /// Columns of the output.
    pub width: u32,
    /// Rows of the output.
    pub height: u32,
    /// Samples per pixel.
    pub samples: u32,
    /// The source of everything random in the scene.
    pub seed: u64,
    /// The frame that is judged.
    pub frame: u32,
}

/// A device as one backend sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Device {
    /// Its position in the backend's own list.
    pub index: usize,
    /// The name that the driver gives.
    pub name: String,
    /// The driver and its version.
    pub driver: String,
    /// The API and its version.
    pub api: String,
    /// What identifies it across APIs, in hexadecimal.
    pub uuid: Option<String>,
    /// Whether it renders on the CPU.
    pub software: bool,
}

impl Device {
    /// Whether both are the same silicon. All software renderers share the CPU.
    pub fn is_same_hardware(&self, other: &Self) -> bool {
        match (&self.uuid, &other.uuid) {
            _ if self.software || other.software => self.software == other.software,
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => self.model() == other.model(),
        }
    }

    /// The name without what one API or another adds to it, such as `/PCIe/SSE2` or `(RADV NAVI21)`.
    fn model(&self) -> String {
        let name = self.name.to_lowercase().replace("(r)", "").replace("(tm)", "");
        let name = name.split(['(', '/']).next().unwrap_or_default();
        name.split_whitespace()
            .filter(|word| !["mesa", "opengl", "engine"].contains(word))
            .collect()
    }
}

/// One workload on one backend and device.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// What is drawn.
    #[serde(flatten)]
    pub workload: Workload,
    /// The backend's name.
    pub backend: String,
    /// What it draws on.
    pub device: Device,
    /// Its position in [`Run::origins`](crate::Run::origins).
    pub origin: usize,
    /// Its side, in an A/B run.
    pub side: Option<Side>,
    /// A command that runs this case alone.
    pub reproduce: String,
    /// The known failure that it matches.
    pub expected: Option<Expected>,
    /// `None` until the case is finished.
    pub verdict: Option<Verdict>,
    /// One line on what is wrong or notable; often empty.
    pub diagnosis: String,
    /// What the scene turned out to hold.
    pub work: Option<Work>,
    /// What the judge found, if an image was drawn.
    pub pixels: Option<Pixels>,
    /// The shaders as the driver got them, saved for a failure; relative to the run's folder.
    pub shaders: Vec<String>,
    /// What the API's validation said.
    pub messages: Vec<String>,
    /// The last output of a worker that crashed or hung.
    pub driver_output: String,
    /// One entry for each fresh process that timed it. A wrong image leaves none.
    pub repetitions: Vec<Repetition>,
}

impl Case {
    /// The verdict as a word, or `unfinished`.
    pub fn verdict_name(&self) -> String {
        self.verdict.map_or("unfinished".into(), |verdict| verdict.to_string())
    }

    /// Whether its times are those of a right image. No others are ranked or exported.
    pub fn is_verified(&self) -> bool {
        self.verdict == Some(Verdict::Pass)
    }

    /// Whether the reference drew it.
    pub fn is_reference(&self) -> bool {
        self.backend == REFERENCE
    }

    /// The hashes of the outputs that its timed processes drew.
    pub(crate) fn output_hashes(&self) -> BTreeSet<&str> {
        let recorded = self.timed().iter().map(|each| each.output_hash.as_deref());
        // A run of acebc08 has the hash only in the name of the saved image, and its diagnosis tells
        // if that image is of an earlier pass.
        let saved = || {
            let name = self.pixels.as_ref()?.images.actual.as_ref()?;
            let hash = name.strip_suffix(".png")?.rsplit('-').next()?;
            (!self.diagnosis.starts_with("in pass ")).then(|| [hash].into())
        };
        recorded.collect::<Option<_>>().or_else(saved).unwrap_or_default()
    }

    /// The share of its drawn pixels that are unchecked, if that was measured.
    pub fn unchecked_share(&self) -> Option<f64> {
        self.pixels.as_ref()?.unchecked_share
    }

    /// The saved images and shaders, relative to the run's folder.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        let images = self.pixels.iter().map(|pixels| &pixels.images);
        let images = images.flat_map(|images| [&images.actual, &images.reference, &images.mask]);
        images.flatten().chain(&self.shaders)
    }

    /// The repetitions that count: none until the case is finished with no wrong pixel.
    pub fn timed(&self) -> &[Repetition] {
        if self.verdict.is_some_and(Verdict::is_timed) { &self.repetitions } else { &[] }
    }
}

/// A known failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    /// How the case goes wrong.
    pub verdict: Verdict,
    /// Why.
    pub reason: String,
}

/// The size and the identity of a workload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// A hash of the resources, the shaders and the judged frame.
    pub hash: String,
    /// The width and height of the output, which a scene may choose for itself.
    pub size: [u32; 2],
    /// Draw calls in the judged frame.
    pub draws: u64,
    /// Triangles in it, instances included.
    pub triangles: u64,
}

/// What the judge found in an image.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pixels {
    /// The pass that is described, from 0.
    pub pass: usize,
    /// Pixels that are known to lie in none of their boxes.
    pub failed_pixels: u64,
    /// The share of drawn pixels, over all passes, that are neither confirmed nor wrong. Runs of
    /// commit acebc08 did not measure it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unchecked_share: Option<f64>,
    /// The share of drawn pixels whose boxes are narrow, estimated from a seeded sample.
    pub tight_share: f64,
    /// The median width of their boxes, in 8-bit levels, from the same sample.
    pub median_box_levels: u8,
    /// The judge's whole findings: objects, worst pixels, cause, biases and imprecise lines.
    pub findings: serde_json::Value,
    /// The saved images.
    pub images: Images,
}

/// PNG files, relative to the run's folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Images {
    /// What the backend drew.
    pub actual: Option<String>,
    /// What the reference drew.
    pub reference: Option<String>,
    /// Wrong pixels in red, unchecked ones in amber and the rest in grey, unless all are grey.
    pub mask: Option<String>,
}

/// What one fresh process measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Repetition {
    /// Whether the driver's shader caches were off, and the shaders new to the process.
    pub cold: bool,
    /// Loading the driver and opening the device.
    pub startup_ms: f64,
    /// Creating all of the scene's resources and pipelines.
    pub load_ms: f64,
    /// The part of that spent on shaders and pipelines, where the backend can tell.
    pub pipeline_ms: Option<f64>,
    /// The first frame, from submission to completion.
    pub first_frame_ms: f64,
    /// Reading the output back.
    pub readback_ms: f64,
    /// The process's peak resident memory while it held the scene, where the system can tell.
    pub peak_memory_mb: Option<f64>,
    /// The clock behind `cpu_ms`.
    pub cpu_clock: CpuClock,
    /// The refresh rate of the window's monitor, where the system tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refresh_hz: Option<f64>,
    /// A hash of the output of its last frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_hash: Option<String>,
    /// What the GPU's sensors said, if it has any that can be read.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "on_one_line", default)]
    pub sensors: Option<Sensors>,
    /// In an A/B run, the mean frame time of each burst.
    #[serde(serialize_with = "on_one_line")]
    pub burst_ms: Vec<f64>,
    /// The timed frames.
    #[serde(serialize_with = "on_one_line")]
    pub samples: Samples,
}

/// How the time to submit a frame is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CpuClock {
    /// The time that passes.
    #[default]
    Wall,
    /// The part of it for which the submitting thread runs.
    Thread,
}

/// What the timing loop measured: the times of consecutive frames, as three lists of one length,
/// and their conditions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Samples {
    /// The interval between completed frames.
    pub frame_ms: Vec<f64>,
    /// Upload, record and submit, without waiting.
    pub cpu_ms: Vec<f64>,
    /// From the device's timestamps; `None` if it gave none or the audit rejected them.
    pub gpu_ms: Vec<Option<f64>>,
    /// The warm-up before them, if it waited for steady times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warm_up: Option<WarmUp>,
    /// The load on the processor during the warm-up and the frames, where the system tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_load: Option<CpuLoad>,
}

impl Samples {
    /// Appends later frames.
    pub fn extend(&mut self, later: Self) {
        self.frame_ms.extend(later.frame_ms);
        self.cpu_ms.extend(later.cpu_ms);
        self.gpu_ms.extend(later.gpu_ms);
        self.warm_up = self.warm_up.or(later.warm_up);
        self.cpu_load = self.cpu_load.into_iter().chain(later.cpu_load).reduce(std::ops::Add::add);
    }
}

/// Keeps an indented `run.json` readable, and a fifth of the size.
fn on_one_line<S: Serializer>(numbers: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::value::to_raw_value(numbers)
        .map_err(serde::ser::Error::custom)?
        .serialize(serializer)
}
