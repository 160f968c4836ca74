//! The table of backends. A new backend is one more row.

use std::fmt;
use std::str::FromStr;

use proofmark_scene::{Backend, BackendError, DeviceInfo, OpenOptions, Screen};
use proofmark_workloads::UnknownName;

use crate::window::present_from_memory;

/// A backend that this build has. It parses from its name.
#[derive(Clone, Copy)]
pub struct BackendKind {
    name: &'static str,
    lists_discrete_first: bool,
    repairs_naga: bool,
    devices: fn() -> Result<Vec<DeviceInfo>, BackendError>,
    open: fn(&OpenOptions) -> Opened,
    open_on: fn(&OpenOptions, &Screen) -> Opened,
}

type Opened = Result<Box<dyn Backend>, BackendError>;

/// A backend's name, whether it lists discrete GPUs first, its crate and, if that has several, its
/// API.
#[cfg(any(feature = "gl", feature = "vulkan", feature = "wgpu"))]
macro_rules! row {
    ($name:literal, $discrete_first:literal, $backend:ident $(, $api:ident)?) => {
        BackendKind {
            name: $name,
            lists_discrete_first: $discrete_first,
            repairs_naga: $backend::REPAIRS_NAGA,
            devices: || $backend::devices($($backend::Api::$api)?),
            open: |options| $backend::open($($backend::Api::$api,)? options),
            open_on: |options, screen| $backend::open_on($($backend::Api::$api,)? options, screen),
        }
    };
}

impl BackendKind {
    /// The reference's own image.
    pub const CPU: Self = Self {
        name: proofmark_results::REFERENCE,
        lists_discrete_first: false,
        repairs_naga: true,
        devices: proofmark_raster::devices,
        open: proofmark_raster::open,
        open_on: |options, screen| present_from_memory(proofmark_raster::open(options)?, screen),
    };

    /// Every backend, in the order of reports.
    pub const ALL: &[Self] = &[
        #[cfg(feature = "wgpu")]
        row!("wgpu-vulkan", true, proofmark_backend_wgpu, Vulkan),
        #[cfg(feature = "wgpu")]
        row!("wgpu-gl", false, proofmark_backend_wgpu, Gl),
        #[cfg(all(feature = "wgpu", windows))]
        row!("wgpu-dx12", true, proofmark_backend_wgpu, Dx12),
        #[cfg(all(feature = "wgpu", target_os = "macos"))]
        row!("wgpu-metal", true, proofmark_backend_wgpu, Metal),
        #[cfg(feature = "gl")]
        row!("gl", false, proofmark_backend_gl, Gl),
        #[cfg(feature = "gl")]
        row!("gles", false, proofmark_backend_gl, Gles),
        #[cfg(feature = "vulkan")]
        row!("vulkan", true, proofmark_backend_vulkan),
        Self::CPU,
    ];

    /// The name that users type.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Whether its API tells discrete GPUs from integrated ones, and so lists them first.
    pub(crate) fn lists_discrete_first(self) -> bool {
        self.lists_discrete_first
    }

    /// Whether it draws what WGSL says where naga's output does not.
    pub(crate) fn repairs_naga(self) -> bool {
        self.repairs_naga
    }

    /// Its devices; never empty. This loads its drivers into the calling process.
    pub fn devices(self) -> Result<Vec<DeviceInfo>, BackendError> {
        (self.devices)()
    }

    /// Opens it in the calling process.
    pub fn open(self, options: &OpenOptions) -> Result<Box<dyn Backend>, BackendError> {
        (self.open)(options)
    }

    /// Opens it in the calling process, to present to `screen`.
    pub fn open_on(self, options: &OpenOptions, screen: &Screen) -> Opened {
        (self.open_on)(options, screen)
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
