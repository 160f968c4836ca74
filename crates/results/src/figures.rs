//! The figures of one case, from its samples.

use serde::Serialize;

use crate::stats::{self, Interval};
use crate::{Case, Repetition, Samples};

/// A case's times are said to drift if they move by this much over its repetitions.
pub const NOTABLE_DRIFT_PERCENT: f64 = 15.0;

/// A case's times. Those of frames pool every repetition; a figure with too few frames is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Figures {
    /// Timed frames.
    pub frames: usize,
    /// Frames over time.
    pub fps: Option<f64>,
    /// The median interval between frames.
    pub frame_ms_median: Option<f64>,
    /// Where the median of a fresh process lies.
    pub frame_ms_interval: Option<Interval>,
    /// The mean interval.
    pub frame_ms_mean: Option<f64>,
    /// Its standard deviation.
    pub frame_ms_deviation: Option<f64>,
    /// Its nearest-rank 95th percentile.
    pub frame_ms_p95: Option<f64>,
    /// Its nearest-rank 99th percentile.
    pub frame_ms_p99: Option<f64>,
    /// Its nearest-rank 99.9th percentile.
    pub frame_ms_p999: Option<f64>,
    /// The longest interval.
    pub frame_ms_max: Option<f64>,
    /// Frames over time among the slowest 1%.
    pub fps_worst_1_percent: Option<f64>,
    /// Frames over time among the slowest 0.1%.
    pub fps_worst_01_percent: Option<f64>,
    /// The median time to upload, record and submit.
    pub cpu_ms_median: Option<f64>,
    /// The median time between the device's timestamps, unless most were rejected.
    pub gpu_ms_median: Option<f64>,
    /// Frames with no accepted timestamps.
    pub gpu_rejected: usize,
    /// The trend of the median from the first repetition to the last, in percent.
    pub drift_percent: Option<f64>,
    /// The median time to load the driver and open the device.
    pub startup_ms: Option<f64>,
    /// Starting the scene with the driver's shader caches off.
    pub cold: Start,
    /// Starting it with them on.
    pub warm: Start,
    /// The median time to read the output back.
    pub readback_ms: Option<f64>,
    /// The least peak memory of any repetition, since other scenes' leavings only add to it.
    pub peak_memory_mb: Option<f64>,
}

/// The median costs of starting a scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Start {
    /// Creating shaders and pipelines.
    pub pipeline_ms: Option<f64>,
    /// The first frame, in which some drivers do their compiling.
    pub first_frame_ms: Option<f64>,
}

impl Case {
    /// The median of one kind of sample in each repetition.
    pub fn medians(&self, kind: fn(&Samples) -> &[f64]) -> Vec<f64> {
        self.timed().iter().filter_map(|each| stats::median(kind(&each.samples))).collect()
    }

    /// The figures; all empty unless the case was timed and no pixel was wrong.
    pub fn figures(&self) -> Figures {
        let repetitions = self.timed();
        let mut all = Samples::default();
        repetitions.iter().for_each(|each| all.extend(each.samples.clone()));
        let frames = all.frame_ms.as_slice();
        let gpu: Vec<f64> = all.gpu_ms.iter().flatten().copied().collect();
        let medians = self.medians(|samples| &samples.frame_ms);
        let logarithms: Vec<f64> = medians.iter().map(|median| median.ln()).collect();
        let median_of = |value: &dyn Fn(&Repetition) -> Option<f64>| {
            stats::median(&repetitions.iter().filter_map(value).collect::<Vec<_>>())
        };
        let start = |cold: bool| Start {
            pipeline_ms: median_of(&|each| each.pipeline_ms.filter(|_| each.cold == cold)),
            first_frame_ms: median_of(&|each| (each.cold == cold).then_some(each.first_frame_ms)),
        };
        let fps = |milliseconds: f64| 1000.0 / milliseconds;
        Figures {
            frames: frames.len(),
            fps: stats::mean(frames).map(fps),
            frame_ms_median: stats::median(frames),
            frame_ms_interval: stats::median_interval(&medians),
            frame_ms_mean: stats::mean(frames),
            frame_ms_deviation: stats::deviation(frames),
            frame_ms_p95: stats::percentile(frames, 20),
            frame_ms_p99: stats::percentile(frames, 100),
            frame_ms_p999: stats::percentile(frames, 1000),
            frame_ms_max: frames.iter().copied().reduce(f64::max),
            fps_worst_1_percent: stats::tail_mean(frames, 100).map(fps),
            fps_worst_01_percent: stats::tail_mean(frames, 1000).map(fps),
            cpu_ms_median: stats::median(&all.cpu_ms),
            gpu_ms_median: stats::median(&gpu).filter(|_| 2 * gpu.len() >= frames.len()),
            gpu_rejected: all.gpu_ms.len() - gpu.len(),
            drift_percent: stats::trend(&logarithms)
                .filter(|_| logarithms.len() > 2)
                .map(|change| 100.0 * change.exp_m1()),
            startup_ms: median_of(&|each| Some(each.startup_ms)),
            cold: start(true),
            warm: start(false),
            readback_ms: median_of(&|each| Some(each.readback_ms)),
            peak_memory_mb: repetitions.iter().filter_map(|r| r.peak_memory_mb).reduce(f64::min),
        }
    }
}
