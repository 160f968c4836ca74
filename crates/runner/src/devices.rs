//! Finding each backend's devices, and choosing among them with one selector.

use proofmark_results::{Device, MissingBackend};
use proofmark_scene::DeviceInfo;

use crate::worker::{CaseError, Launcher, Request};
use crate::{BackendKind, RunError};

/// The fewest hexadecimal digits that are taken for the start of a UUID.
const SHORTEST_UUID: usize = 6;

/// What one backend found.
#[derive(Clone, Debug)]
pub struct Discovery {
    /// The backend.
    pub backend: BackendKind,
    /// Its devices, or why it has none.
    pub devices: Result<Vec<Device>, String>,
    /// Whether that is because its driver crashed or hung, and not because it is absent.
    pub broken: bool,
}

pub(crate) fn record(info: &DeviceInfo) -> Device {
    let DeviceInfo { index, name, driver, api, uuid, software, .. } = info.clone();
    Device { index, name, driver, api, uuid, software }
}

/// Asks each backend for its devices, each in a process of its own. With `validate`, a backend
/// whose validation is not installed has none.
pub fn discover(
    launcher: &Launcher,
    backends: &[BackendKind],
    validate: bool,
) -> Result<Vec<Discovery>, RunError> {
    let mut workers = Vec::new();
    for backend in backends {
        let mut worker = launcher.spawn()?;
        worker.send(&Request::Devices { backend: backend.name().into(), validate });
        workers.push(worker);
    }
    let answers = backends.iter().zip(workers).map(|(&backend, mut worker)| {
        let (devices, broken) = match worker.receive::<Vec<DeviceInfo>>() {
            Ok(devices) => (Ok(devices.iter().map(record).collect()), false),
            Err(CaseError::Fatal(error)) => return Err(error),
            Err(CaseError::Unavailable(reason) | CaseError::Unsupported(reason)) => {
                (Err(reason), false)
            }
            Err(broken) => (Err(broken.to_string()), true),
        };
        Ok(Discovery { backend, devices, broken })
    });
    answers.collect()
}

/// Which devices to use.
#[derive(Clone, Debug, Default)]
pub struct DeviceChoice {
    /// `all`, the start of a UUID, or part of a name. Without it, a discrete GPU is preferred,
    /// then any GPU.
    pub selector: Option<String>,
    /// Whether software renderers are left out.
    pub require_hardware: bool,
}

/// A backend and one of its devices.
#[derive(Clone, Debug)]
pub(crate) struct BackendDevice {
    pub backend: BackendKind,
    pub device: Device,
    /// Whether the backend has other devices, so that a command must name this one.
    pub has_others: bool,
}

fn is_selected(selector: &str, device: &Device) -> bool {
    let selector = selector.trim().to_lowercase();
    // nvidia-smi prints `GPU-` and dashes.
    let digits = selector.trim_start_matches("gpu-").replace('-', "");
    let by_uuid = device.uuid.as_ref().is_some_and(|uuid| uuid.starts_with(&digits));
    by_uuid && digits.len() >= SHORTEST_UUID || device.name.to_lowercase().contains(&selector)
}

/// Whether both are one GPU or one software renderer. Direct3D 12 and Metal give no UUID.
fn is_same(a: &Device, b: &Device) -> bool {
    if a.software || b.software {
        a.uuid.is_some() && a.uuid == b.uuid
    } else {
        a.is_same_hardware(b)
    }
}

impl Discovery {
    fn gpus(&self) -> impl Iterator<Item = &Device> {
        self.devices.iter().flatten().filter(|device| !device.software)
    }
}

/// The GPUs in order of preference, from the first of `found` whose API knows which are discrete.
fn preference(found: &[Discovery]) -> Vec<Device> {
    let knows = |it: &&Discovery| it.backend.lists_discrete_first() && it.gpus().next().is_some();
    found.iter().find(knows).into_iter().flat_map(Discovery::gpus).cloned().collect()
}

impl DeviceChoice {
    /// The devices to run `backends` on, and the backends that are left with none. `named` says
    /// whether the user named them; only then does `cpu` stay when the choice excludes its device.
    pub(crate) fn find(
        &self,
        launcher: &Launcher,
        backends: &[BackendKind],
        validate: bool,
        named: bool,
    ) -> Result<(Vec<BackendDevice>, Vec<MissingBackend>), RunError> {
        let found = discover(launcher, backends, validate)?;
        let mut preferred = preference(&found);
        // OpenGL cannot tell which GPU is discrete, so an API that can is asked.
        if preferred.is_empty() && found.iter().any(|it| it.gpus().count() > 1) {
            let others = BackendKind::ALL.iter().copied().filter(|it| it.lists_discrete_first());
            preferred = preference(&discover(launcher, &others.collect::<Vec<_>>(), false)?);
        }
        Ok(self.choose(&found, &preferred, named))
    }

    fn choose(
        &self,
        found: &[Discovery],
        preferred: &[Device],
        named: bool,
    ) -> (Vec<BackendDevice>, Vec<MissingBackend>) {
        let all = self.selector.as_deref() == Some("all");
        let selector = self.selector.as_deref().filter(|_| !all);
        let wanted = |device: &Device| {
            !(self.require_hardware && device.software)
                && selector.is_none_or(|selector| is_selected(selector, device))
        };
        // Each backend takes the one best device, though its API may name it otherwise.
        let every_device = found.iter().flat_map(|found| found.devices.iter().flatten());
        let rank = |device: &Device| preferred.iter().take_while(|it| !is_same(it, device)).count();
        let anchor =
            every_device.filter(|device| wanted(device)).min_by_key(|d| (d.software, rank(d)));
        let is_anchor = |device: &Device| anchor.is_some_and(|anchor| is_same(anchor, device));
        // Names can differ between APIs, so a GPU counts as another only if one API lists both.
        let is_another_gpu = |device: &Device| {
            let lists_both = |it: &Discovery| {
                it.gpus().any(is_anchor) && it.gpus().any(|gpu| is_same(gpu, device))
            };
            !is_anchor(device) && found.iter().any(lists_both)
        };

        let (mut targets, mut missing) = (Vec::new(), Vec::new());
        for &Discovery { backend, ref devices, broken } in found {
            let mut miss =
                |reason| missing.push(MissingBackend { backend: backend.name().into(), reason });
            let devices = match devices {
                Ok(devices) => devices,
                // Its cases are planned all the same, so that they are recorded as crashes.
                Err(_) if broken => {
                    targets.push(BackendDevice {
                        backend,
                        device: Device::default(),
                        has_others: false,
                    });
                    continue;
                }
                Err(reason) => {
                    miss(reason.clone());
                    continue;
                }
            };
            let exempt = named && backend == BackendKind::CPU;
            let mut chosen: Vec<&Device> =
                devices.iter().filter(|d| exempt || wanted(d) || is_anchor(d)).collect();
            if !all {
                chosen.sort_by_key(|device| (device.software, !is_anchor(device), !wanted(device)));
                chosen.truncate(1);
                if let Some((other, anchor)) =
                    chosen.first().zip(anchor).filter(|it| is_another_gpu(it.0))
                {
                    miss(format!(
                        "it offers {}, and not {}; choose with --device",
                        other.name, anchor.name
                    ));
                    continue;
                }
            }
            if chosen.is_empty() {
                let names: Vec<&str> = devices.iter().map(|device| &*device.name).collect();
                let kind = if self.require_hardware { "hardware device" } else { "device" };
                let matching = selector.map(|text| format!(" that matches {text:?}"));
                miss(format!(
                    "it has no {kind}{}, only {}",
                    matching.unwrap_or_default(),
                    names.join(", ")
                ));
            }
            let has_others = devices.len() > 1;
            targets.extend(chosen.into_iter().map(|d| BackendDevice {
                backend,
                device: d.clone(),
                has_others,
            }));
        }
        (targets, missing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each device is a name and two digits of its UUID, if it has one.
    fn backend(name: &str, devices: &[(&str, &str)]) -> Discovery {
        Discovery {
            backend: name.parse().unwrap(),
            broken: false,
            devices: Ok(Vec::from_iter(devices.iter().map(|&(name, uuid)| Device {
                name: name.into(),
                uuid: (!uuid.is_empty()).then(|| uuid.repeat(16)),
                software: ["llvmpipe", "reference"].contains(&name),
                ..Device::default()
            }))),
        }
    }

    fn names(targets: Vec<BackendDevice>) -> Vec<String> {
        targets.into_iter().map(|target| target.device.name).collect()
    }

    /// Two GPUs that Vulkan and GL name differently and list in opposite orders, and software.
    fn chosen(selector: Option<&str>, require_hardware: bool) -> Vec<String> {
        let found = [
            backend("vulkan", &[("llvmpipe", ""), ("RADV NAVI", "aa"), ("GeForce", "bb")]),
            backend("gl", &[("GeForce/PCIe", "bb"), ("Radeon", "aa"), ("llvmpipe", "")]),
            backend("cpu", &[("reference", "")]),
        ];
        let choice = DeviceChoice { selector: selector.map(String::from), require_hardware };
        names(choice.choose(&found, &preference(&found), false).0)
    }

    const INTEGRATED: &str = "Intel(R) UHD Graphics 630";
    const DISCRETE: &str = "NVIDIA GeForce RTX 2060";

    #[test]
    fn a_laptop_s_discrete_gpu_is_chosen_on_every_api_with_or_without_uuids() {
        let on_gl =
            ["Mesa Intel(R) UHD Graphics 630 (CFL GT2)", "NVIDIA GeForce RTX 2060/PCIe/SSE2"];
        let found = [
            backend("gl", &[(on_gl[0], ""), (on_gl[1], "")]),
            backend("vulkan", &[(DISCRETE, "bb"), (INTEGRATED, "aa")]),
            // As Direct3D 12 and Metal describe them.
            backend("wgpu-vulkan", &[(DISCRETE, ""), (INTEGRATED, "")]),
        ];
        let chosen = |selector: Option<&str>, found_here: &[Discovery]| {
            let choice =
                DeviceChoice { selector: selector.map(String::from), require_hardware: false };
            names(choice.choose(found_here, &preference(&found), false).0)
        };
        assert_eq!(chosen(None, &found), [on_gl[1], DISCRETE, DISCRETE]);
        assert_eq!(chosen(None, &found[..1]), [on_gl[1]]);
        assert_eq!(chosen(Some("aaaaaa"), &found), [on_gl[0], INTEGRATED, INTEGRATED]);
    }

    #[test]
    fn a_backend_is_left_out_rather_than_run_on_the_other_gpu() {
        let vulkan = backend("vulkan", &[(DISCRETE, "bb"), (INTEGRATED, "aa")]);
        let found = [vulkan, backend("gl", &[(INTEGRATED, "")]), backend("gles", &[("ANGLE", "")])];
        let (targets, missing) = DeviceChoice::default().choose(&found, &preference(&found), false);
        assert_eq!(names(targets), [DISCRETE, "ANGLE"]);
        assert!(missing[0].backend == "gl" && missing[0].reason.contains("--device"));
    }

    #[test]
    fn one_choice_means_one_device_in_every_api() {
        assert_eq!(chosen(None, false), ["RADV NAVI", "Radeon", "reference"]);
        assert_eq!(chosen(None, true), ["RADV NAVI", "Radeon"]);
        assert_eq!(chosen(Some("navi"), false), ["RADV NAVI", "Radeon"]);
        assert_eq!(chosen(Some("GPU-BBBBBBBB-BBBB"), false), ["GeForce", "GeForce/PCIe"]);
        assert_eq!(chosen(Some("llvmpipe"), false), ["llvmpipe", "llvmpipe"]);
        assert_eq!(chosen(Some("llvmpipe"), true), [""; 0]);
        assert_eq!(chosen(Some("all"), false).len(), 7);
        assert_eq!(chosen(Some("all"), true).len(), 4);
    }
}
