//! The record of a run.
//!
//! The format grows by fields that have defaults, and readers skip fields that they do not know.
//! [`FORMAT`] rises only if an older reader would misread a newer file.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Case, Experiment, Status, Verdict};

/// The version of `run.json` that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

/// The most repetitions of one case.
pub const MAX_REPETITIONS: usize = 500;

/// Everything that is known of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The version of the format.
    pub format: u32,
    /// Where, when and how it ran.
    #[serde(flatten)]
    pub origin: Origin,
    /// The origins of further runs that were merged into it.
    pub merged: Vec<Origin>,
    /// Every planned case, finished or not.
    pub cases: Vec<Case>,
}

/// Where, when and how cases ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The program.
    pub tool: Tool,
    /// The start, in RFC 3339.
    pub started: String,
    /// The command that repeats the run.
    pub command: String,
    /// The machine.
    pub machine: Machine,
    /// The environment variables that steer graphics drivers, and no others.
    pub environment: BTreeMap<String, String>,
    /// What was asked for.
    pub settings: Settings,
    /// The backends that could not run.
    pub missing: Vec<MissingBackend>,
}

/// The program that made a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    /// Proofmark's version.
    pub version: String,
    /// Whether it was built with debug assertions.
    pub debug_build: bool,
    /// The versions of the graphics libraries in it.
    pub libraries: BTreeMap<String, String>,
}

/// A computer, without its name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// The operating system and its version.
    pub os: String,
    /// The processor's architecture.
    pub architecture: String,
    /// The processor's model.
    pub cpu: String,
    /// The hardware threads that the run could use.
    pub threads: usize,
    /// The installed memory.
    pub memory_mb: u64,
}

/// The choices that hold for all of a run's cases.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// How cases are timed; `None` if only pixels are checked.
    pub timing: Option<Timing>,
    /// What an A/B run compares. Its sides are timed in bursts, and not by `timing`.
    pub experiment: Option<Experiment>,
    /// Whether the APIs' validation and debug output are on.
    pub validate: bool,
    /// Whether the judge bounds every pixel that differs, even once a pass is out of reach.
    #[serde(default)]
    pub bound_all: bool,
    /// The mode in which frames are presented to a window; `None` if they stay off screen.
    pub present_mode: Option<String>,
    /// How long a worker may take over one step.
    pub timeout_seconds: f64,
    /// Whether the images of cases that pass are saved too.
    pub all_images: bool,
    /// Whether the run is void unless a backend other than `cpu` draws something.
    pub needs_graphics: bool,
    /// The part of the cases that this run took.
    pub shard: Option<Shard>,
}

/// How each case is timed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// Fresh processes.
    pub repetitions: usize,
    /// The least time for which each draws before it is timed. A GPU goes on until it is steady.
    pub warm_up_seconds: f64,
    /// The least time for which each is timed.
    pub seconds: f64,
}

/// A backend that could not run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MissingBackend {
    /// Its name.
    pub backend: String,
    /// Why, and what to try.
    pub reason: String,
}

/// One of several parts of a run, written `2/5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Which part, from 1.
    pub index: u16,
    /// How many there are.
    pub count: u16,
}

impl Shard {
    /// Whether item `position` of `total` belongs to this part. Parts are unbroken stretches.
    pub fn holds(self, position: usize, total: usize) -> bool {
        position * usize::from(self.count) / total + 1 == usize::from(self.index)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok();
        text.split_once('/')
            .and_then(|(index, count)| Some(Self { index: number(index)?, count: number(count)? }))
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Run {
    /// A run of `cases` in the present format.
    pub fn new(origin: Origin, cases: Vec<Case>) -> Self {
        Self { format: FORMAT, origin, merged: Vec::new(), cases }
    }

    /// Its own origin, then those merged into it.
    pub fn origins(&self) -> impl Iterator<Item = &Origin> {
        std::iter::once(&self.origin).chain(&self.merged)
    }

    /// The origin of `case`. A number past the last, in an edited file, stands for the first.
    pub fn origin_of(&self, case: &Case) -> &Origin {
        self.origins().nth(case.origin).unwrap_or(&self.origin)
    }

    /// Appends the cases of `other`, which keep their origin.
    pub fn merge(&mut self, other: Self) {
        let offset = self.origins().count();
        let moved = |case: Case| Case { origin: case.origin.saturating_add(offset), ..case };
        self.cases.extend(other.cases.into_iter().map(moved));
        self.merged.push(other.origin);
        self.merged.extend(other.merged);
    }

    /// Whether its origins are parts of one whole, and not runs of their own.
    pub fn is_sharded(&self) -> bool {
        self.origins().all(|origin| origin.settings.shard.is_some())
    }

    /// The number of cases that have no verdict yet.
    pub fn unfinished(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict.is_none()).count()
    }

    /// The shards that a merged run lacks. One shard alone is complete in itself.
    pub fn missing_shards(&self) -> Vec<Shard> {
        let present: Vec<Shard> = self.origins().filter_map(|o| o.settings.shard).collect();
        let count = present.first().filter(|_| !self.merged.is_empty()).map_or(0, |s| s.count);
        let all = (1..=count).map(|index| Shard { index, count });
        all.filter(|shard| !present.contains(shard)).collect()
    }

    /// The backends that were asked for by name, and that found every case unsupported.
    fn idle_backends(&self) -> Vec<&str> {
        let has_run = |case: &&Case| case.verdict != Some(Verdict::Unsupported);
        let busy: BTreeSet<&str> =
            self.cases.iter().filter(has_run).map(|it| &*it.backend).collect();
        // A run that names no backend needs only some graphics backend.
        let named = self.cases.iter().filter(|case| !self.origin_of(case).settings.needs_graphics);
        let named: BTreeSet<&str> = named.map(|case| &*case.backend).collect();
        named.difference(&busy).copied().collect()
    }

    /// Why the run does not answer what was asked, if so.
    pub fn void_because(&self) -> Option<String> {
        let ran = || self.cases.iter().filter(|case| case.verdict != Some(Verdict::Unsupported));
        let needs_graphics = self.origins().any(|origin| origin.settings.needs_graphics);
        if ran().next().is_none() {
            Some("no case ran".into())
        } else if needs_graphics && ran().all(Case::is_reference) {
            Some("no graphics backend ran".into())
        } else {
            let idle = self.idle_backends();
            (!idle.is_empty()).then(|| format!("no case ran on {}", idle.join(" or ")))
        }
    }

    /// Whether `case` drew an image that got no verdict, and is gated on its times alone.
    pub fn is_gated_unverified(&self, case: &Case) -> bool {
        let experiment = self.origin.settings.experiment.as_ref().filter(|_| case.origin == 0);
        experiment.is_some_and(|it| it.accepts_unverified)
            && case.verdict == Some(Verdict::Inconclusive)
            && !case.repetitions.is_empty()
    }

    /// The answer of the whole run. An unfinished run is never good.
    pub fn status(&self) -> Status {
        let of = |case: &Case| case.verdict.map_or(Status::Inconclusive, Verdict::status);
        let partial = (!self.missing_shards().is_empty()).then_some(Status::Inconclusive);
        let void = self.void_because().map(|_| Status::NotRun);
        let rated = self.comparison().map(|comparison| comparison.status());
        self.cases
            .iter()
            .filter(|case| !self.is_gated_unverified(case))
            .map(of)
            .chain(partial)
            .chain(void)
            .chain(rated)
            .fold(Status::Good, Status::max)
    }
}

impl Origin {
    /// Whether validation, or any Vulkan layer from the environment, stood between the backends
    /// and their drivers.
    pub fn is_validated(&self) -> bool {
        let layers = ["VK_INSTANCE_LAYERS", "VK_LOADER_LAYERS_ENABLE"];
        self.settings.validate || layers.iter().any(|&name| self.environment.contains_key(name))
    }
}
