//! What wgpu costs over the raw API.

use serde::Serialize;

use crate::standing::rivals;
use crate::stats::{self, Interval};
use crate::{Case, Run, Samples};

/// Each wgpu backend, with the raw backend on the same API.
const WRAPPERS: [(&str, &str); 2] = [("wgpu-vulkan", "vulkan"), ("wgpu-gl", "gl")];

/// What wgpu costs over the raw API for one workload. Each figure is the median over the
/// repetitions, of which the two backends' are paired in order.
#[derive(Clone, Debug, Serialize)]
pub struct Overhead<'a> {
    /// Its position in [`Run::origins`].
    pub origin: usize,
    /// The selector.
    pub scene: &'a str,
    /// The wgpu backend.
    pub backend: &'a str,
    /// The raw backend.
    pub raw_backend: &'a str,
    /// The device's name.
    pub device: &'a str,
    /// Draw calls in a frame.
    pub draws: u64,
    /// wgpu's CPU time less the raw backend's.
    pub us_per_frame: f64,
    /// Where that difference lies.
    pub us_per_frame_interval: Option<Interval>,
    /// The same over the number of draws, unless the difference may be noise. With few draws, it is
    /// mostly the cost of a frame.
    pub ns_per_draw: Option<f64>,
    /// wgpu's CPU time over the raw backend's.
    pub cpu_ratio: f64,
    /// Where that ratio lies.
    pub cpu_ratio_interval: Option<Interval>,
    /// wgpu's frame time over the raw backend's.
    pub frame_ratio: f64,
    /// Where that ratio lies.
    pub frame_ratio_interval: Option<Interval>,
}

impl Run {
    /// wgpu against the raw API, wherever both passed and were timed on the same driver.
    pub fn overheads(&self) -> Vec<Overhead<'_>> {
        let mut overheads = Vec::new();
        for group in rivals(&self.cases, |position| self.cases[position].is_verified()) {
            let cases = || group.iter().map(|&position| &self.cases[position]);
            for wgpu @ Case { backend, device, .. } in cases() {
                let Some((_, api)) = WRAPPERS.iter().find(|(it, _)| it == backend) else {
                    continue;
                };
                let raw = cases().find(|raw| {
                    raw.backend == *api
                        && (&raw.device.name, &raw.device.driver) == (&device.name, &device.driver)
                });
                overheads.extend(raw.and_then(|raw| Overhead::between(wgpu, raw)));
            }
        }
        overheads
    }
}

impl<'a> Overhead<'a> {
    fn between(wgpu: &'a Case, raw: &'a Case) -> Option<Self> {
        let paired = |kind: fn(&Samples) -> &[f64], combine: fn(f64, f64) -> f64| -> Vec<f64> {
            let pairs = wgpu.medians(kind).into_iter().zip(raw.medians(kind));
            pairs.map(|(wgpu, raw)| combine(wgpu, raw)).collect()
        };
        let extra_ms = paired(|samples| &samples.cpu_ms, |wgpu, raw| wgpu - raw);
        let cpu_ratios = paired(|samples| &samples.cpu_ms, |wgpu, raw| wgpu / raw);
        let frame_ratios = paired(|samples| &samples.frame_ms, |wgpu, raw| wgpu / raw);
        let draws = wgpu.work.as_ref().map(|work| work.draws).filter(|&draws| draws > 0)?;
        let us_per_frame = stats::median(&extra_ms)? * 1e3;
        let us_per_frame_interval =
            stats::median_interval(&extra_ms).map(|it| it.map(|ms| ms * 1e3));
        let is_clear = us_per_frame_interval.is_some_and(|interval| !interval.contains(0.0));
        Some(Self {
            origin: wgpu.origin,
            scene: &wgpu.workload.scene,
            backend: &wgpu.backend,
            raw_backend: &raw.backend,
            device: &wgpu.device.name,
            draws,
            us_per_frame,
            us_per_frame_interval,
            ns_per_draw: is_clear.then(|| us_per_frame * 1e3 / draws as f64),
            cpu_ratio: stats::median(&cpu_ratios)?,
            cpu_ratio_interval: stats::median_interval(&cpu_ratios),
            frame_ratio: stats::median(&frame_ratios)?,
            frame_ratio_interval: stats::median_interval(&frame_ratios),
        })
    }
}
