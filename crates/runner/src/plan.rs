//! From what was asked for to a list of cases.

use std::collections::HashSet;

use proofmark_results::{Case, MissingBackend, Run, Settings, Workload};
use proofmark_workloads::Catalog;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::devices::BackendDevice;
use crate::worker::Launcher;
use crate::{BackendKind, DeviceChoice, Expectations, RunError, origin};

/// The most workloads in a run.
const MAX_WORKLOADS: usize = 20_000;

/// What is asked of a run.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Selectors, which may be sweeps; none means the catalog's defaults.
    pub scenes: Vec<String>,
    /// The size, samples, seed and frame of every scene. Its own selector is not used.
    pub template: Workload,
    /// Cases to draw at random in place of the template's one.
    pub random: Option<Random>,
    /// The backends that must run; none means all that can.
    pub backends: Vec<BackendKind>,
    /// The devices.
    pub devices: DeviceChoice,
    /// Known failures.
    pub expectations: Expectations,
    /// How the cases are run.
    pub settings: Settings,
    /// The command to record.
    pub command: String,
}

/// Cases with random seeds, drawn from the template's seed.
#[derive(Clone, Copy, Debug)]
pub struct Random {
    /// How many for each scene.
    pub count: usize,
    /// Whether each has a random size too.
    pub sizes: bool,
    /// Whether each has a random frame too.
    pub frames: bool,
}

impl Random {
    fn vary(self, template: Workload) -> Vec<Workload> {
        // A scene's cases do not depend on which other scenes are named.
        let seed = xxh3_64_with_seed(template.scene.as_bytes(), template.seed);
        let mut lot = fastrand::Rng::with_seed(seed);
        let vary = |_| {
            let mut workload = Workload { seed: lot.u64(..1_000_000_000), ..template.clone() };
            let (size, frame) = ((lot.u32(320..=800), lot.u32(180..=480)), lot.u32(..1200));
            if self.sizes {
                (workload.width, workload.height) = size;
            }
            if self.frames {
                workload.frame = frame;
            }
            workload
        };
        (0..self.count).map(vary).collect()
    }
}

impl Plan {
    /// The workloads, with sweeps expanded and repeats dropped.
    pub fn workloads(&self, catalog: &Catalog) -> Result<Vec<Workload>, RunError> {
        let named =
            if self.scenes.is_empty() { &catalog.default_selectors() } else { &self.scenes };
        let (mut seen, mut workloads) = (HashSet::new(), Vec::new());
        for selector in named {
            // A mistyped name must not wait until the scenes before it have been measured.
            if let Some(file) = catalog.file(selector) {
                file.metadata().map_err(|error| RunError::File(file.into(), error.to_string()))?;
            }
            for scene in catalog.expand(selector)?.into_iter().filter(|s| seen.insert(s.clone())) {
                let count = self.random.map_or(1, |random| random.count);
                if count > MAX_WORKLOADS - workloads.len() {
                    return Err(RunError::Plan(format!(
                        "the run is past the limit of {MAX_WORKLOADS} cases on each backend"
                    )));
                }
                let workload = Workload { scene, ..self.template.clone() };
                match self.random {
                    Some(random) => workloads.extend(random.vary(workload)),
                    None => workloads.push(workload),
                }
            }
        }
        Ok(workloads)
    }

    /// The named backends, or all, each once.
    fn candidates(&self) -> Vec<BackendKind> {
        let mut kinds =
            if self.backends.is_empty() { BackendKind::ALL } else { &self.backends }.to_vec();
        let mut seen = HashSet::new();
        kinds.retain(|kind| seen.insert(kind.name()));
        kinds
    }

    /// Finds the devices. Fails if a named backend has none.
    pub(crate) fn targets(
        &self,
        launcher: &Launcher,
    ) -> Result<(Vec<BackendDevice>, Vec<MissingBackend>), RunError> {
        let (validate, named) = (self.settings.validate, !self.backends.is_empty());
        let (targets, missing) =
            self.devices.find(launcher, &self.candidates(), validate, named)?;
        match missing.first() {
            Some(MissingBackend { backend, reason })
                if !self.backends.is_empty() || targets.is_empty() =>
            {
                Err(RunError::Missing { backend: backend.clone(), reason: reason.clone() })
            }
            _ => Ok((targets, missing)),
        }
    }

    /// The same, but if no backend is named, only those of the first graphics backend that runs.
    pub(crate) fn targets_of_one(
        &self,
        launcher: &Launcher,
    ) -> Result<Vec<BackendDevice>, RunError> {
        let (mut targets, _) = self.targets(launcher)?;
        if self.backends.is_empty() {
            let first =
                targets.iter().map(|target| target.backend).find(|&it| it != BackendKind::CPU);
            let none = "no graphics backend can run; `proofmark devices` says why";
            let first = first.ok_or_else(|| RunError::Plan(none.into()))?;
            targets.retain(|target| target.backend == first);
        }
        Ok(targets)
    }

    /// Finds the devices, and lists every case as unfinished.
    pub fn into_run(self, catalog: &Catalog, launcher: &Launcher) -> Result<Run, RunError> {
        let workloads = self.workloads(catalog)?;
        if self.settings.present_mode.is_some() {
            crate::window::check_display()?;
        }
        let (targets, missing) = self.targets(launcher)?;
        let (candidates, program) = (self.candidates(), origin::program());
        // Shards count the backends that might run, so machines with different drivers still agree.
        // Times are only compared within a machine, so a timed workload is never split.
        let parts = if self.settings.timing.is_some() { 1 } else { candidates.len() };
        let mut cases = Vec::new();
        for (row, workload) in workloads.iter().enumerate() {
            for target in &targets {
                let column = candidates.iter().take_while(|&&kind| kind != target.backend).count();
                let (position, total) = (row * parts + column % parts, workloads.len() * parts);
                if self.settings.shard.is_none_or(|shard| shard.holds(position, total)) {
                    cases.push(self.case(workload, target, &program));
                }
            }
        }
        if let Some(shard) = self.settings.shard.filter(|_| cases.is_empty()) {
            return Err(RunError::Plan(format!("shard {shard} holds no case; use fewer shards")));
        }
        let is_graphics = |name: &str| name != BackendKind::CPU.name();
        let left_to_other_shards = targets.iter().any(|target| is_graphics(target.backend.name()))
            && !cases.iter().any(|case| is_graphics(&case.backend));
        let needs_graphics = self.backends.is_empty() && !left_to_other_shards;
        let settings = Settings { needs_graphics, ..self.settings };
        Ok(Run::new(origin::here(self.command, settings, missing), cases))
    }

    pub(crate) fn case(&self, workload: &Workload, target: &BackendDevice, program: &str) -> Case {
        let mut case = Case {
            workload: workload.clone(),
            backend: target.backend.name().into(),
            device: target.device.clone(),
            reproduce: origin::with_arguments(program, &self.arguments(workload, target)),
            ..Case::default()
        };
        case.expected = self.expectations.of(&case);
        case
    }

    /// The arguments that run one case alone.
    fn arguments(&self, workload: &Workload, target: &BackendDevice) -> Vec<String> {
        let Workload { scene, width, height, samples, seed, frame } = workload;
        let command = if self.settings.timing.is_some() { "run" } else { "check" };
        let backend = target.backend.name();
        let mut options =
            format!("--backend {backend} --size {width}x{height} --frame {frame} --seed {seed}");
        if *samples > 1 {
            options += &format!(" --msaa {samples}");
        }
        if self.settings.validate {
            options += " --validate";
        }
        if self.settings.bound_all {
            options += " --bound-all";
        }
        if let Some(mode) = &self.settings.present_mode {
            options += &format!(" --window --present-mode {mode}");
        }
        let mut options: Vec<String> = options.split(' ').map(String::from).collect();
        if target.has_others {
            let device = target.device.uuid.as_ref().unwrap_or(&target.device.name);
            options.push(format!("--device={device}"));
        }
        // Only a file's name can start with a dash.
        let scene = if scene.starts_with('-') { format!("./{scene}") } else { scene.clone() };
        [vec![command.into(), scene], options].concat()
    }
}
