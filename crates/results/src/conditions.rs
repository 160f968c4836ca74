//! The conditions under which a repetition was timed.

use std::ops::Add;

use serde::{Deserialize, Serialize};

use crate::{Repetition, Samples, stats};

/// The system counts idle time in hundredths of a second, so a smaller share of a short repetition
/// may be rounding.
const LEAST_DISTURBANCE: f64 = 0.1;
/// With fewer frames, the halves of a repetition say nothing of a trend.
const FRAMES_FOR_DRIFT: usize = 12;

/// Where the processor's time went while a repetition drew, summed over the hardware threads that
/// it could use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CpuLoad {
    /// All that there was.
    pub capacity_ms: f64,
    /// To the worker, its driver's threads included.
    pub own_ms: f64,
    /// To other processes. Rounding can take it a little below zero.
    pub other_ms: f64,
    /// To other guests of a virtual machine's host.
    pub steal_ms: f64,
}

impl CpuLoad {
    /// What share of the capacity `milliseconds` are, from 0 to 1.
    pub fn share(&self, milliseconds: f64) -> f64 {
        if self.capacity_ms > 0.0 { (milliseconds / self.capacity_ms).clamp(0.0, 1.0) } else { 0.0 }
    }
}

impl Add for CpuLoad {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            capacity_ms: self.capacity_ms + other.capacity_ms,
            own_ms: self.own_ms + other.own_ms,
            other_ms: self.other_ms + other.other_ms,
            steal_ms: self.steal_ms + other.steal_ms,
        }
    }
}

/// A warm-up that waited for steady frame times.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WarmUp {
    /// How long it lasted.
    pub total_ms: f64,
    /// How long the times took to reach their steady level; `None` if they never did.
    pub ramp_ms: Option<f64>,
}

/// What a GPU's sensors said during a repetition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sensors {
    /// Each reading after the first timed frame that it holds for, in order.
    pub readings: Vec<(usize, Reading)>,
    /// The GPU's mean power, if the frames lasted long enough to measure it.
    pub watts: Option<f64>,
}

impl Sensors {
    /// The reading that holds for a timed frame.
    pub fn at(&self, frame: usize) -> Option<&Reading> {
        let begun = self.readings.partition_point(|(first, _)| *first <= frame);
        self.readings[..begun].last().map(|(_, reading)| reading)
    }
}

/// The state of a GPU at one moment; `None` where it has no such sensor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// The clock of its shader cores.
    pub gpu_mhz: Option<f64>,
    /// The clock of its memory.
    pub memory_mhz: Option<f64>,
    /// Its temperature, in degrees Celsius.
    pub temperature_c: Option<f64>,
    /// What holds its clock down.
    pub throttle: Option<Throttle>,
}

/// What holds a GPU's clock down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Throttle {
    /// Nothing.
    None,
    /// A limit on its power.
    Power,
    /// A limit on its temperature.
    Thermal,
    /// A limit that the driver does not name.
    Other,
}

impl Samples {
    /// The median frame time of the second half over that of the first, as a logarithm.
    pub fn drift(&self) -> Option<f64> {
        let (early, late) = self.frame_ms.split_at(self.frame_ms.len() / 2);
        (self.frame_ms.len() >= FRAMES_FOR_DRIFT)
            .then(|| Some((stats::median(late)? / stats::median(early)?).ln()))?
    }
}

impl Repetition {
    /// The share of the processor that went to other processes and other guests, if that was
    /// measured and is enough to count.
    pub fn disturbance(&self) -> Option<f64> {
        let load = self.samples.cpu_load?;
        Some(load.share(load.other_ms + load.steal_ms)).filter(|&share| share > LEAST_DISTURBANCE)
    }

    /// Whether its warm-up waited for steady frame times in vain.
    pub fn is_unsteady(&self) -> bool {
        self.samples.warm_up.is_some_and(|warm_up| warm_up.ramp_ms.is_none())
    }
}
