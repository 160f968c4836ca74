//! Numbers and names as people read them.

use std::collections::HashMap;

use itertools::Itertools;
use proofmark_results::stats::Interval;
use proofmark_results::{Case, Device, Run, Workload};

/// What stands for a figure that there is none of.
pub const NONE: &str = "-";

/// Three significant digits, or all of the whole part.
pub fn number(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 5.0) as usize;
    format!("{value:.decimals$}")
}

pub fn optional(value: Option<f64>) -> String {
    value.map_or(NONE.into(), number)
}

pub fn range(interval: Option<Interval>, show: impl Fn(f64) -> String) -> String {
    interval.map_or(NONE.into(), |range| format!("{} to {}", show(range.low), show(range.high)))
}

pub fn times(ratio: f64) -> String {
    format!("{ratio:.2}x")
}

/// A share from 0 to 1 in percent. Only none is `0%`, and only all is `100%`.
pub fn share(share: f64) -> String {
    match 100.0 * share {
        0.0 => "0%".into(),
        ..0.01 => "<0.01%".into(),
        percent @ ..1.0 => format!("{percent:.2}%"),
        percent @ ..99.9 => format!("{percent:.1}%"),
        ..100.0 => ">99.9%".into(),
        _ => "100%".into(),
    }
}

/// `1 case`, `2 cases`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn device(device: &Device) -> String {
    format!("{}{}", device.name, if device.software { " [software]" } else { "" })
}

/// Each distinct item once, in order.
pub fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().unique().collect()
}

/// Names for the cases of one run, as short as tells them apart.
pub struct Names<'a> {
    /// For each backend, the devices that it ran on, numbered from 1.
    devices: HashMap<&'a str, HashMap<DeviceKey<'a>, usize>>,
    has_variants: bool,
    /// Whether the run's origins are parts of one whole, and not rivals.
    is_sharded: bool,
}

/// A device's index, name and driver, and the origin of the cases that ran on it.
type DeviceKey<'a> = (usize, &'a str, &'a str, Option<usize>);

fn device_key(case: &Case, is_sharded: bool) -> DeviceKey<'_> {
    let device = &case.device;
    (device.index, &device.name, &device.driver, (!is_sharded).then_some(case.origin))
}

impl<'a> Names<'a> {
    pub fn new(run: &'a Run) -> Self {
        let workloads = distinct(run.cases.iter().map(|case| &case.workload));
        let scenes = distinct(workloads.iter().map(|workload| &workload.scene));
        let (is_sharded, mut devices) = (run.is_sharded(), HashMap::<_, HashMap<_, _>>::new());
        for case in &run.cases {
            let own = devices.entry(&*case.backend).or_default();
            let next = own.len() + 1;
            own.entry(device_key(case, is_sharded)).or_insert(next);
        }
        Self { is_sharded, devices, has_variants: workloads.len() > scenes.len() }
    }

    /// The backend's name, with its side, or numbered if it ran on several devices or machines.
    pub fn backend(&self, case: &Case) -> String {
        if let Some(side) = case.side {
            return format!("{} ({side})", case.backend);
        }
        let devices = self.devices.get(&*case.backend).filter(|devices| devices.len() > 1);
        match devices.and_then(|devices| devices.get(&device_key(case, self.is_sharded))) {
            Some(number) => format!("{} ({number})", case.backend),
            None => case.backend.clone(),
        }
    }

    /// The selector, with the rest of the workload if the run draws it in several ways.
    pub fn scene(&self, case: &Case) -> String {
        let Workload { scene, width, height, samples, seed, frame } = &case.workload;
        let msaa = if *samples > 1 { ", MSAA" } else { "" };
        match self.has_variants {
            true => format!("{scene} ({width}x{height}{msaa}, frame {frame}, seed {seed})"),
            false => scene.clone(),
        }
    }

    /// Both.
    pub fn case(&self, case: &Case) -> String {
        format!("{} on {}", self.scene(case), self.backend(case))
    }
}
