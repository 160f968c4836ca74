//! The options that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use proofmark_results::{Run, Settings, Store, Workload};
use proofmark_runner::worker::Launcher;
use proofmark_runner::{BackendKind, DeviceChoice, Plan, RunError, command_line};
use proofmark_scene::Size;

const DEFAULT_SIZE: Size = Size::new(1280, 720);
const DEFAULT_PARENT: &str = "bench-results";
/// A week.
const MOST_SECONDS: f64 = 604_800.0;

/// Parses a positive span of time.
pub fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.trim().trim_end_matches('s').parse().ok();
    seconds
        .filter(|seconds| (0.001..=MOST_SECONDS).contains(seconds))
        .ok_or_else(|| format!("expected seconds, from 0.001 to {MOST_SECONDS}"))
}

/// The arguments that the program was given.
pub fn typed_arguments() -> Vec<String> {
    std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect()
}

/// Which frame of a scene is meant.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "The picture")]
pub struct Picture {
    /// The frame to judge, at 60 to the second [default: 0]
    #[arg(long, value_name = "N")]
    pub frame: Option<u32>,
    /// The source of everything random in a scene
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Samples per pixel
    #[arg(long, value_name = "N", default_value = "1")]
    #[arg(value_parser = PossibleValuesParser::new(["1", "4"]).try_map(|n| n.parse::<u32>()))]
    pub msaa: u32,
}

impl Picture {
    /// A plan for `scenes` at `size`, with everything else at its default.
    pub fn plan(&self, scenes: &[String], size: Option<Size>) -> Plan {
        let Size { width, height } = size.unwrap_or(DEFAULT_SIZE);
        let (frame, seed, samples) = (self.frame.unwrap_or(0), self.seed, self.msaa);
        Plan {
            scenes: scenes.to_vec(),
            template: Workload { scene: String::new(), width, height, samples, seed, frame },
            command: command_line(&typed_arguments()),
            ..Plan::default()
        }
    }
}

/// How long to wait for a driver.
#[derive(Args, Clone, Debug)]
pub struct Patience {
    /// How long a driver may take over one step before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub timeout: f64,
}

impl Patience {
    pub fn launcher(&self) -> Result<Launcher, RunError> {
        Launcher::this_program(Duration::from_secs_f64(self.timeout))
    }
}

/// What to draw on, and at what size.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Backends and devices")]
pub struct Drawing {
    /// Any of wgpu-vulkan, wgpu-gl, gl, gles, vulkan and cpu, between commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub backend: Vec<BackendKind>,
    /// Part of a device's name, the start of its UUID, or `all` [default: a discrete GPU, else any]
    #[arg(long)]
    pub device: Option<String>,
    /// Leave out software renderers
    #[arg(long)]
    pub require_hardware: bool,
    /// Turn on the Vulkan validation layer and GL debug output; any message fails the case
    #[arg(long)]
    pub validate: bool,
    #[command(flatten)]
    pub patience: Patience,
    #[command(flatten)]
    pub picture: Picture,
    /// The size of the image [default: 1280x720]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
}

impl Drawing {
    pub fn plan(&self, scenes: &[String]) -> Plan {
        Plan {
            backends: self.backend.clone(),
            devices: DeviceChoice {
                selector: self.device.clone(),
                require_hardware: self.require_hardware,
            },
            settings: Settings {
                validate: self.validate,
                timeout_seconds: self.patience.timeout,
                all_images: true,
                ..Settings::default()
            },
            ..self.picture.plan(scenes, self.size)
        }
    }
}

/// How far the judge goes.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Judging")]
pub struct Judging {
    /// Bound every pixel that differs from the reference, even once a pass is out of reach
    #[arg(long)]
    pub bound_all: bool,
}

/// The least change that counts.
#[derive(Args, Clone, Debug)]
pub struct Threshold {
    /// The least change in frame time that counts
    #[arg(long = "threshold", value_name = "PERCENT", default_value = "3", value_parser = percent)]
    pub percent: f64,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse().ok();
    percent
        .filter(|it| (0.01..=1000.0).contains(it))
        .ok_or("expected a percentage from 0.01 to 1000")
}

/// Where results go.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Results")]
pub struct Destination {
    /// The run's folder, which must hold no run yet [default: a new one under bench-results/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

impl Destination {
    pub fn create(&self, run: &Run) -> Result<Store, RunError> {
        Ok(match &self.out {
            Some(folder) => Store::create(folder, run)?,
            None => Store::create_under(DEFAULT_PARENT.as_ref(), run)?,
        })
    }
}
