//! The sensors that Linux's own GPU drivers show as files: hwmon, devfreq, and Intel's.

use std::fs;
use std::path::{Path, PathBuf};

use proofmark_results::{Device, Reading, Throttle};

use super::{Sample, Source};

pub const DRM: &str = "/sys/class/drm";

/// Words in a device's name, with the PCI vendor that they stand for.
const VENDORS: [(&str, &str); 4] =
    [("AMD", "0x1002"), ("Radeon", "0x1002"), ("Intel", "0x8086"), ("NVIDIA", "0x10de")];
/// The start of the names of the files in which i915 and xe say why they throttle.
const REASONS: [&str; 2] = ["gt/gt0/throttle_reason_", "device/tile0/gt0/freq0/throttle/reason_"];
const LIMITS: [(&str, Throttle); 5] = [
    ("thermal", Throttle::Thermal),
    ("prochot", Throttle::Thermal),
    ("pl1", Throttle::Power),
    ("pl2", Throttle::Power),
    ("pl4", Throttle::Power),
];

#[derive(Debug, PartialEq)]
pub struct Gpu {
    card: PathBuf,
    hwmon: Option<PathBuf>,
    devfreq: Option<PathBuf>,
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn text(file: PathBuf) -> Option<String> {
    Some(fs::read_to_string(file).ok()?.trim().into())
}

/// The number in a file of `folder`, over `per_unit`.
fn number(folder: Option<&PathBuf>, file: &str, per_unit: f64) -> Option<f64> {
    let number: f64 = text(folder?.join(file))?.parse().ok()?;
    number.is_finite().then_some(number / per_unit)
}

/// Whether `uuid` is that of `card`. Mesa makes AMD's of the PCI address, as four little-endian
/// words, and starts Intel's with the PCI vendor and device.
fn has_uuid(card: &Path, uuid: &str) -> Option<bool> {
    let hex = |digits: &str| u32::from_str_radix(digits.trim_start_matches("0x"), 16).ok();
    let event = text(card.join("device/uevent"))?;
    let address = event.lines().find_map(|line| line.strip_prefix("PCI_SLOT_NAME="))?;
    let words =
        address.split([':', '.']).map(|part| Some(format!("{:08x}", hex(part)?.swap_bytes())));
    let [vendor, model] =
        ["device/vendor", "device/device"].map(|file| hex(&text(card.join(file))?));
    let ids = format!("{:08x}", (model? << 16 | vendor?).swap_bytes());
    Some(words.collect::<Option<String>>()? == uuid || uuid.starts_with(&ids))
}

impl Gpu {
    /// The card under `drm` that is `device`. If several could be, none is taken.
    pub fn find(drm: &Path, device: &Device) -> Option<Self> {
        let is_named = |path: &Path, start: &str| {
            let number = path.file_name().and_then(|name| name.to_str()?.strip_prefix(start));
            number.is_some_and(|number| number.parse::<u32>().is_ok())
        };
        let vendor = VENDORS.iter().find(|(word, _)| device.name.contains(word)).map(|it| it.1);
        let mut cards: Vec<PathBuf> = (entries(drm).filter(|card| is_named(card, "card")))
            // A card that only drives a display has no render node.
            .filter(|card| entries(&card.join("device/drm")).any(|node| is_named(&node, "renderD")))
            .filter(|card| text(card.join("device/vendor")).as_deref() == vendor)
            .collect();
        if cards.len() > 1 {
            let uuid = device.uuid.as_ref()?;
            cards.retain(|card| has_uuid(card, uuid) == Some(true));
        }
        let [card] = <[PathBuf; 1]>::try_from(cards).ok()?;
        let [hwmon, devfreq] =
            ["device/hwmon", "device/devfreq"].map(|it| entries(&card.join(it)).next());
        Some(Self { card, hwmon, devfreq }).filter(|gpu| gpu.read() != Sample::default())
    }

    fn throttle(&self) -> Option<Throttle> {
        let flag = |reason: &str| {
            REASONS
                .iter()
                .find_map(|start| number(Some(&self.card), &format!("{start}{reason}"), 1.0))
        };
        let flags = LIMITS.iter().filter_map(|&(reason, limit)| Some((flag(reason)?, limit)));
        let limits = flags.map(|(flag, limit)| if flag == 0.0 { Throttle::None } else { limit });
        limits.reduce(|found, next| if found == Throttle::None { next } else { found })
    }
}

impl Source for Gpu {
    fn read(&self) -> Sample {
        let (card, hwmon) = (Some(&self.card), self.hwmon.as_ref());
        Sample {
            reading: Reading {
                gpu_mhz: number(hwmon, "freq1_input", 1e6)
                    .or_else(|| number(card, "gt_act_freq_mhz", 1.0))
                    .or_else(|| number(card, "device/tile0/gt0/freq0/act_freq", 1.0))
                    .or_else(|| number(self.devfreq.as_ref(), "cur_freq", 1e6)),
                memory_mhz: number(hwmon, "freq2_input", 1e6),
                temperature_c: number(hwmon, "temp1_input", 1e3),
                throttle: self.throttle(),
            },
            joules: number(hwmon, "energy1_input", 1e6),
            watts: number(hwmon, "power1_input", 1e6)
                .or_else(|| number(hwmon, "power1_average", 1e6)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_device_gets_the_sensors_of_its_own_card_or_none() {
        let drm = tempfile::tempdir().unwrap();
        let add = |card: &str, vendor, address: &str, files: &[(&str, &str)]| {
            let event = format!("DRIVER=any\nPCI_SLOT_NAME={address}");
            let common = [
                ("device/vendor", vendor),
                ("device/device", "0x73bf"),
                ("device/uevent", &event),
                ("device/drm/renderD128", ""),
            ];
            for (file, text) in common.iter().chain(files) {
                let path = drm.path().join(card).join(file);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, format!("{text}\n")).unwrap();
            }
        };
        add(
            "card0",
            "0x8086",
            "0000:00:02.0",
            &[
                ("gt_act_freq_mhz", "1300"),
                ("gt/gt0/throttle_reason_thermal", "0"),
                ("gt/gt0/throttle_reason_pl1", "1"),
            ],
        );
        add("card1", "0x1002", "0000:03:00.0", &[("device/hwmon/hwmon3/freq1_input", "400000000")]);
        add(
            "card2",
            "0x1002",
            "0000:c1:00.0",
            &[
                ("device/hwmon/hwmon4/freq1_input", "2250000000"),
                ("device/hwmon/hwmon4/temp1_input", "61500"),
                ("device/hwmon/hwmon4/power1_average", "180000000"),
            ],
        );
        let read = |name: &str, uuid: Option<&str>| {
            let device =
                Device { name: name.into(), uuid: uuid.map(String::from), ..Device::default() };
            Gpu::find(drm.path(), &device).map(|gpu| gpu.read())
        };
        let intel = read("Mesa Intel(R) Xe Graphics", None).unwrap().reading;
        assert_eq!((intel.gpu_mhz, intel.throttle), (Some(1300.0), Some(Throttle::Power)));
        let reading =
            Reading { gpu_mhz: Some(2250.0), temperature_c: Some(61.5), ..Reading::default() };
        assert_eq!(
            read("AMD Radeon RX 6800", Some("00000000c10000000000000000000000")),
            Some(Sample { reading, joules: None, watts: Some(180.0) })
        );
        assert_eq!(read("AMD Radeon RX 6800", None), None, "it could be either of two");
        assert_eq!(read("Mali-G610", None), None);
    }
}
