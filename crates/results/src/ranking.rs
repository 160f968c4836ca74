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
    /// Whether its interval is clear of that of the fastest other rival.
    pub is_clear: bool,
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
    /// wgpu's CPU time less the raw backend's.
    pub us_per_frame: f64,
    /// The same over the number of draws. With few draws, it is mostly the cost of a frame.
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
    (a.origin, a.side, &a.workload) == (b.origin, b.side, &b.workload)
        && a.device.is_same_hardware(&b.device)
}

impl Run {
    /// Every case with its figures, in order.
    pub fn standings(&self) -> Vec<Standing<'_>> {
        let figures: Vec<Figures> = self.cases.iter().map(Case::figures).collect();
        let is_ranked =
            |case: &Case, figures: &Figures| figures.frames > 0 && !self.is_capped(case);
        let timed: Vec<_> =
            self.cases.iter().zip(&figures).filter(|(case, it)| is_ranked(case, it)).collect();
        let standing = |(case, own): (_, &Figures)| {
            let all = if is_ranked(case, own) { &timed[..] } else { &[] }.iter().copied();
            let rivals =
                all.filter(|&(other, _)| are_rivals(case, other) && !std::ptr::eq(case, other));
            let time = |figures: &Figures| figures.frame_ms_median.unwrap_or(f64::INFINITY);
            let best =
                rivals.map(|(_, figures)| figures).min_by(|a, b| time(a).total_cmp(&time(b)));
            let ranges = own.frame_ms_interval.zip(best.and_then(|best| best.frame_ms_interval));
            Standing {
                case,
                figures: own.clone(),
                ratio_to_fastest: best.map(|best| time(own) / time(best).min(time(own))),
                is_clear: ranges
                    .is_some_and(|(own, best)| own.high < best.low || best.high < own.low),
            }
        };
        self.cases.iter().zip(&figures).map(standing).collect()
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
            us_per_frame: stats::median(&extra_ms)? * 1e3,
            ns_per_draw: stats::median(&extra_ms)? * 1e6 / draws as f64,
            cpu_ratio: stats::median(&cpu_ratios)?,
            cpu_ratio_interval: stats::median_interval(&cpu_ratios),
            frame_ratio: stats::median(&frame_ratios)?,
            frame_ratio_interval: stats::median_interval(&frame_ratios),
        })
    }
}
