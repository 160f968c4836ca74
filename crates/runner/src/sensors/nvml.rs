//! NVIDIA's management library, which comes with its driver and is loaded only if it is there.

#![allow(unsafe_code, reason = "NVML is a C library")]

use std::ffi::{CString, OsStr, c_char, c_uint, c_void};

use libloading::Library;
use proofmark_results::{Device, Reading, Throttle};

use super::{Sample, Source};

pub const LIBRARY: &str = if cfg!(windows) { "nvml.dll" } else { "libnvidia-ml.so.1" };

type Handle = *mut c_void;
type Status = c_uint;
const SUCCESS: Status = 0;
const CLOCK_GRAPHICS: c_uint = 0;
const CLOCK_MEMORY: c_uint = 2;
const TEMPERATURE_GPU: c_uint = 0;
/// The bits of the reasons that are limits, as opposed to idleness or a clock that the user set.
const LIMITS: [(u64, Throttle); 3] =
    [(0x20 | 0x40, Throttle::Thermal), (0x4 | 0x80, Throttle::Power), (0x8, Throttle::Other)];

pub struct Gpu {
    /// Never unloaded, since NVML starts threads of its own.
    library: &'static Library,
    handle: Handle,
}

// SAFETY: NVML is thread-safe, and a handle is only ever passed back to it.
unsafe impl Send for Gpu {}
// SAFETY: the same.
unsafe impl Sync for Gpu {}

/// The UUID as NVML writes it.
fn dashed(uuid: &str) -> Option<CString> {
    let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|digits| uuid.get(digits));
    CString::new(format!("GPU-{}", groups.into_iter().collect::<Option<Vec<_>>>()?.join("-"))).ok()
}

impl Gpu {
    /// The GPU that has the UUID of `device`, if `library` loads and knows it.
    pub fn find(library: impl AsRef<OsStr>, device: &Device) -> Option<Self> {
        // Starting NVML wakes NVIDIA's GPU, which would take power from the one that is measured.
        let is_nvidia = [&device.name, &device.driver].iter().any(|it| it.contains("NVIDIA"));
        let uuid = device.uuid.as_ref().filter(|_| is_nvidia)?;
        let (uuid, mut handle) = (dashed(uuid)?, std::ptr::null_mut());
        type Start = unsafe extern "C" fn() -> Status;
        type ByUuid = unsafe extern "C" fn(*const c_char, *mut Handle) -> Status;
        // SAFETY: NVML's initialisers are sound to run, and nvml.h gives both functions these types.
        unsafe {
            let library = Box::leak(Box::new(Library::new(library).ok()?));
            let start = library.get::<Start>(b"nvmlInit_v2").ok()?;
            let by_uuid = library.get::<ByUuid>(b"nvmlDeviceGetHandleByUUID").ok()?;
            let found = start() == SUCCESS && by_uuid(uuid.as_ptr(), &raw mut handle) == SUCCESS;
            found.then_some(Self { library, handle })
        }
    }

    /// # Safety
    /// The function `name` takes a device and a pointer to one `T`.
    unsafe fn value<T: Default>(&self, name: &[u8]) -> Option<T> {
        let mut value = T::default();
        // SAFETY: the caller vouches for the type, and the handle is this library's.
        let status = unsafe {
            let get =
                self.library.get::<unsafe extern "C" fn(Handle, *mut T) -> Status>(name).ok()?;
            get(self.handle, &raw mut value)
        };
        (status == SUCCESS).then_some(value)
    }

    /// # Safety
    /// The function `name` takes a device, an enumeration and a pointer to one `unsigned int`.
    unsafe fn value_of(&self, name: &[u8], which: c_uint) -> Option<f64> {
        type Get = unsafe extern "C" fn(Handle, c_uint, *mut c_uint) -> Status;
        let mut value = 0;
        // SAFETY: the caller vouches for the type, and the handle is this library's.
        let status =
            unsafe { self.library.get::<Get>(name).ok()?(self.handle, which, &raw mut value) };
        (status == SUCCESS).then_some(value.into())
    }
}

impl Source for Gpu {
    fn read(&self) -> Sample {
        let throttle = |reasons: u64| {
            LIMITS.iter().find(|(bits, _)| reasons & bits != 0).map_or(Throttle::None, |it| it.1)
        };
        // SAFETY: each function has the type that nvml.h gives it.
        unsafe {
            let reasons = (self.value(b"nvmlDeviceGetCurrentClocksEventReasons"))
                .or_else(|| self.value(b"nvmlDeviceGetCurrentClocksThrottleReasons"));
            let millijoules = self.value::<u64>(b"nvmlDeviceGetTotalEnergyConsumption");
            let milliwatts = self.value::<c_uint>(b"nvmlDeviceGetPowerUsage");
            Sample {
                reading: Reading {
                    gpu_mhz: self.value_of(b"nvmlDeviceGetClockInfo", CLOCK_GRAPHICS),
                    memory_mhz: self.value_of(b"nvmlDeviceGetClockInfo", CLOCK_MEMORY),
                    temperature_c: self.value_of(b"nvmlDeviceGetTemperature", TEMPERATURE_GPU),
                    throttle: reasons.map(throttle),
                },
                joules: millijoules.map(|it| it as f64 / 1e3),
                watts: milliwatts.map(|it| f64::from(it) / 1e3),
            }
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// An older driver's library: it has only the earlier name for the reasons, and no power sensor.
    const STAND_IN: &str = r#"
        #include <string.h>
        static int gpu;
        int nvmlInit_v2(void) { return 0; }
        int nvmlDeviceGetHandleByUUID(const char *uuid, int **device) {
            *device = &gpu;
            return strcmp(uuid, "GPU-00112233-4455-6677-8899-aabbccddeeff") ? 6 : 0;
        }
        int nvmlDeviceGetClockInfo(int *device, int clock, unsigned *mhz) { *mhz = 1500 + clock; return device != &gpu; }
        int nvmlDeviceGetTemperature(int *device, int sensor, unsigned *degrees) { *degrees = 83; return sensor; }
        int nvmlDeviceGetCurrentClocksThrottleReasons(int *device, unsigned long long *bits) { *bits = 0x22; return 0; }
        int nvmlDeviceGetTotalEnergyConsumption(int *device, unsigned long long *mj) { *mj = 5000000000500; return 0; }
        int nvmlDeviceGetPowerUsage(int *device, unsigned *mw) { return 3; }
    "#;

    #[test]
    fn a_gpu_is_found_by_its_uuid_and_gives_what_it_has() {
        let folder = tempfile::tempdir().unwrap();
        let [source, library] = ["nvml.c", "nvml.so"].map(|name| folder.path().join(name));
        let device = |uuid: &str| Device {
            uuid: Some(uuid.into()),
            driver: "NVIDIA 580".into(),
            ..Device::default()
        };
        let known = device("00112233445566778899aabbccddeeff");
        assert!(Gpu::find(&library, &known).is_none(), "there is no library yet");

        std::fs::write(&source, STAND_IN).unwrap();
        let mut compiler = std::process::Command::new("cc");
        assert!(
            compiler
                .args(["-shared", "-fPIC", "-o"])
                .args([&library, &source])
                .status()
                .unwrap()
                .success()
        );
        assert!(Gpu::find(&library, &device(&"f".repeat(32))).is_none());
        let reading = Reading {
            gpu_mhz: Some(1500.0),
            memory_mhz: Some(1502.0),
            temperature_c: Some(83.0),
            throttle: Some(Throttle::Thermal),
        };
        let expected = Sample { reading, joules: Some(5_000_000_000.5), watts: None };
        assert_eq!(Gpu::find(&library, &known).unwrap().read(), expected);
    }
}
