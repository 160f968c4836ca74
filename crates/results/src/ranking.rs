//! Backends set against each other. Only cases that drew the same workload on the same hardware
//! in the same run are compared.

use serde::Serialize;

use crate::stats::{self, Interval};
use crate::{Case, Figures, Run, Samples};

/// Each wgpu backend, with the raw backend on the same API.
const WRAPPERS: [(&str, &str); 2] = [("wgpu-vulkan", "vulkan"), ("wgpu-gl", "gl")];

/// A case among its rivals.
#[derive(Clone, Debug)]
pub struct Standing<'a> {
    /// The case.
    pub case: &'a Case,
    /// Its figures.
    pub figures: Figures,
    /// Its median frame time over that of its fastest rival, if it is timed and has any.
    pub ratio_to_fastest: Option<f64>,
}

/// What wgpu costs over the raw API for one workload. Each figure is the median over the
/// repetitions, of which the two backends' are paired in order.
#[derive(Clone, Debug, Serialize)]
pub struct Overhead<'a> {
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
    /// wgpu's CPU time less the raw backend's, for each draw.
    pub ns_per_draw: f64,
    /// wgpu's CPU time over the raw backend's.
    pub cpu_ratio: f64,
    /// Where that ratio lies.
    pub cpu_ratio_interval: Option<Interval>,
    /// wgpu's frame time over the raw backend's.
    pub frame_ratio: f64,
    /// Where that ratio lies.
    pub frame_ratio_interval: Option<Interval>,
}

fn are_rivals(a: &Case, b: &Case) -> bool {
    a.origin == b.origin && a.workload == b.workload && a.device.is_same_hardware(&b.device)
}

impl Run {
    /// Every case with its figures, in order.
    pub fn standings(&self) -> Vec<Standing<'_>> {
        let figures: Vec<Figures> = self.cases.iter().map(Case::figures).collect();
        let timed: Vec<(&Case, f64)> = (self.cases.iter().zip(&figures))
            .filter_map(|(case, figures)| Some((case, figures.frame_ms_median?)))
            .collect();
        let standing = |(case, figures): (_, Figures)| {
            let rivals = timed.iter().filter(|(other, _)| are_rivals(case, other));
            let times: Vec<f64> = rivals.map(|&(_, time)| time).collect();
            let fastest = times.iter().copied().reduce(f64::min).filter(|_| times.len() > 1);
            let ratio_to_fastest =
                figures.frame_ms_median.zip(fastest).map(|(own, best)| own / best);
            Standing { case, figures, ratio_to_fastest }
        };
        self.cases.iter().zip(figures).map(standing).collect()
    }

    /// wgpu against the raw API, wherever both were timed on the same driver.
    pub fn overheads<'a>(&'a self) -> Vec<Overhead<'a>> {
        let timed = || self.cases.iter().filter(|case| !case.timed().is_empty());
        let of = |wgpu: &'a Case| {
            let Case { backend, device, .. } = wgpu;
            let raw = timed().find(|raw| {
                WRAPPERS.contains(&(backend.as_str(), raw.backend.as_str()))
                    && are_rivals(wgpu, raw)
                    && (&raw.device.name, &raw.device.driver) == (&device.name, &device.driver)
            })?;
            Overhead::between(wgpu, raw)
        };
        timed().filter_map(of).collect()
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
        Some(Self {
            scene: &wgpu.workload.scene,
            backend: &wgpu.backend,
            raw_backend: &raw.backend,
            device: &wgpu.device.name,
            draws,
            ns_per_draw: stats::median(&extra_ms)? * 1e6 / draws as f64,
            cpu_ratio: stats::median(&cpu_ratios)?,
            cpu_ratio_interval: stats::median_interval(&cpu_ratios),
            frame_ratio: stats::median(&frame_ratios)?,
            frame_ratio_interval: stats::median_interval(&frame_ratios),
        })
    }
}
