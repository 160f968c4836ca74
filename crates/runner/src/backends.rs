//! The table of backends. A new backend is one more row.

use std::fmt;
use std::str::FromStr;

use proofmark_backend_gl as gl;
use proofmark_backend_vulkan as vulkan;
use proofmark_backend_wgpu as wgpu;
use proofmark_scene::{Backend, BackendError, DeviceInfo, OpenOptions};
use proofmark_workloads::UnknownName;

/// A backend that this build has. It parses from its name.
#[derive(Clone, Copy)]
pub struct BackendKind {
    name: &'static str,
    devices: fn() -> Result<Vec<DeviceInfo>, BackendError>,
    open: fn(&OpenOptions) -> Result<Box<dyn Backend>, BackendError>,
}

impl BackendKind {
    /// The reference's own image.
    pub const CPU: Self =
        Self { name: "cpu", devices: proofmark_raster::devices, open: proofmark_raster::open };

    /// Every backend, in the order of reports.
    pub const ALL: &[Self] = &[
        Self {
            name: "wgpu-vulkan",
            devices: || wgpu::devices(wgpu::Api::Vulkan),
            open: |options| wgpu::open(wgpu::Api::Vulkan, options),
        },
        Self {
            name: "wgpu-gl",
            devices: || wgpu::devices(wgpu::Api::Gl),
            open: |options| wgpu::open(wgpu::Api::Gl, options),
        },
        Self {
            name: "gl",
            devices: || gl::devices(gl::Api::Gl),
            open: |options| gl::open(gl::Api::Gl, options),
        },
        Self {
            name: "gles",
            devices: || gl::devices(gl::Api::Gles),
            open: |options| gl::open(gl::Api::Gles, options),
        },
        Self { name: "vulkan", devices: vulkan::devices, open: vulkan::open },
        Self::CPU,
    ];

    /// The name that users type.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Its devices; never empty. This loads its drivers into the calling process.
    pub fn devices(self) -> Result<Vec<DeviceInfo>, BackendError> {
        (self.devices)()
    }

    /// Opens it in the calling process.
    pub fn open(self, options: &OpenOptions) -> Result<Box<dyn Backend>, BackendError> {
        (self.open)(options)
    }
}

impl FromStr for BackendKind {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        let unknown = || UnknownName::new("backend", name, Self::ALL.iter().map(|kind| kind.name));
        let is_named = |kind: &&Self| kind.name.eq_ignore_ascii_case(name.trim());
        Self::ALL.iter().find(is_named).copied().ok_or_else(unknown)
    }
}

impl PartialEq for BackendKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for BackendKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
