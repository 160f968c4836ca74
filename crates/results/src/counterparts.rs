//! Which case of a baseline stands for a case of the new run, and how the two differ.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::{Case, Origin, Run, Side, Workload};

/// A case with where it ran.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub case: &'a Case,
    origin: &'a Origin,
}

pub fn placed(run: &Run) -> impl Iterator<Item = Placed<'_>> {
    run.cases.iter().map(|case| Placed { case, origin: run.origin_of(case) })
}

/// The selector, the backend and the side, with or without the rest of the workload.
type Key<'a> = (&'a str, &'a str, Option<Side>, Option<&'a Workload>);

/// A baseline's cases by name. Each list holds the last case on each device.
pub struct Counterparts<'a>(HashMap<Key<'a>, Vec<Placed<'a>>>);

impl<'a> Counterparts<'a> {
    pub fn new(run: &'a Run) -> Self {
        let mut index = HashMap::<_, Vec<Placed>>::new();
        for new in placed(run) {
            for key in new.keys() {
                let list = index.entry(key).or_default();
                list.retain(|old| old.case.device != new.case.device || !old.has_device_of(new));
                list.push(new);
            }
        }
        Self(index)
    }

    /// The case that stands for `new`: of the same name, and as like it as any.
    pub fn of(&self, new: Placed<'a>) -> Option<Placed<'a>> {
        let named = new.keys().into_iter().find_map(|key| self.0.get(&key))?;
        let likeness =
            |old: &Placed| (old.has_device_of(new), old.case.device.uuid == new.case.device.uuid);
        named.iter().copied().max_by_key(likeness)
    }
}

impl<'a> Placed<'a> {
    /// The narrower first.
    fn keys(self) -> [Key<'a>; 2] {
        let Case { workload, backend, side, .. } = self.case;
        [Some(workload), None].map(|rest| (&*workload.scene, &**backend, *side, rest))
    }

    /// Whether the same was asked of both. The scene's contents may still differ.
    pub fn has_workload_of(self, other: Self) -> bool {
        // Presenting is work too.
        self.origin.settings.present_mode == other.origin.settings.present_mode
            && self.case.workload == other.case.workload
    }

    /// A software renderer's name and UUID change with its version, and its device is the CPU.
    pub fn has_device_of(self, other: Self) -> bool {
        let (ours, theirs) = (&self.case.device, &other.case.device);
        if !ours.software || !theirs.software {
            return ours.name == theirs.name || ours.uuid.is_some() && ours.uuid == theirs.uuid;
        }
        let [here, there] =
            [self, other].map(|it| (&it.origin.machine.cpu, it.origin.machine.threads));
        ours.name.split(' ').next() == theirs.name.split(' ').next() && here == there
    }

    fn facts(self) -> BTreeMap<String, String> {
        let (Origin { tool, machine, settings, environment, .. }, case) = (self.origin, self.case);
        let (backend, workload) = (&case.backend, &case.workload);
        let timing = settings.timing.map(|it| format!("{} x {} s", it.repetitions, it.seconds));
        let facts = [
            ("Proofmark".into(), tool.version.clone()),
            ("debug build".into(), tool.debug_build.to_string()),
            ("system".into(), machine.os.clone()),
            ("processor".into(), format!("{}, {} threads", machine.cpu, machine.threads)),
            ("validation".into(), settings.validate.to_string()),
            ("window".into(), settings.present_mode.clone().unwrap_or("none".into())),
            ("timing".into(), timing.unwrap_or("none".into())),
            ("size".into(), format!("{}x{}", workload.width, workload.height)),
            ("samples".into(), workload.samples.to_string()),
            ("seed".into(), workload.seed.to_string()),
            ("frame".into(), workload.frame.to_string()),
            (format!("device of {backend}"), case.device.name.clone()),
            (
                format!("UUID of {backend}'s device"),
                case.device.uuid.clone().unwrap_or("none".into()),
            ),
            (format!("driver of {backend}"), case.device.driver.clone()),
        ];
        facts.into_iter().chain(tool.libraries.clone()).chain(environment.clone()).collect()
    }

    pub fn differences(self, new: Self) -> Vec<String> {
        let (before, after) = (self.facts(), new.facts());
        let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
        let differing = names.into_iter().filter(|&name| before.get(name) != after.get(name));
        let describe = |name: &String| {
            let [before, after] =
                [&before, &after].map(|facts| facts.get(name).map_or("unset", |it| it));
            format!("{name}: {before} -> {after}")
        };
        differing.map(describe).collect()
    }
}
