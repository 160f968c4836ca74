//! Finding an adapter on each API.

use proofmark_backend_gl::{Api::Gl, interop::Context};
use proofmark_backend_vulkan::interop::{self as vulkan, Messenger};
use proofmark_scene::{BackendError, DeviceInfo, OpenOptions, Screen};
use wgpu::hal::api::{Gles, Vulkan};
use wgpu::{Backends, InstanceFlags};

use crate::Api;
use crate::present::WindowSurface;

/// An adapter with what it rests on. Fields drop in order, and the order matters.
pub struct Adapter {
    pub info: DeviceInfo,
    messenger: Option<Messenger>,
    /// None off screen, and over OpenGL, where the context owns the window's surface.
    pub surface: Option<WindowSurface>,
    pub raw: wgpu::Adapter,
    instance: wgpu::Instance,
    /// The context under an OpenGL adapter. It must be current whenever wgpu is called.
    pub context: Option<Context>,
}

pub fn devices(api: Api) -> Result<Vec<DeviceInfo>, BackendError> {
    let adapters = match api {
        Api::Gl => {
            return Ok(Context::devices(Gl)?.into_iter().map(without_clip_control).collect());
        }
        Api::Vulkan => vulkan_adapters(&instance(Backends::VULKAN, false))?,
        Api::Dx12 | Api::Metal => system_adapters(api, false)?.1,
    };
    Ok(adapters.into_iter().map(|(_, info)| info).collect())
}

/// wgpu does not use OpenGL's clip control, whatever the device offers.
fn without_clip_control(mut info: DeviceInfo) -> DeviceInfo {
    info.precision.depth_from_zero = false;
    info
}

type Described = (wgpu::Adapter, DeviceInfo);

fn no_device(what: String) -> BackendError {
    BackendError::Unavailable {
        reason: format!("no {what}"),
        remedy: "update the GPU's driver".into(),
    }
}

fn discrete_first(instance: &wgpu::Instance, backends: Backends) -> Vec<wgpu::Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(backends));
    adapters.sort_by_key(|adapter| adapter.get_info().device_type != wgpu::DeviceType::DiscreteGpu);
    adapters
}

/// The adapters of Direct3D 12 or Metal, which have no raw backend to describe them.
fn system_adapters(
    api: Api,
    validate: bool,
) -> Result<(wgpu::Instance, Vec<Described>), BackendError> {
    let (backends, name) =
        if api == Api::Dx12 { (Backends::DX12, "Direct3D 12") } else { (Backends::METAL, "Metal") };
    let instance = instance(backends, validate);
    let describe = |(index, adapter): (usize, wgpu::Adapter)| {
        let it = adapter.get_info();
        let info = DeviceInfo {
            index,
            name: it.name,
            driver: format!("{} {}", it.driver, it.driver_info).trim().into(),
            api: name.into(),
            uuid: None,
            software: it.device_type == wgpu::DeviceType::Cpu,
            precision: proofmark_scene::DevicePrecision {
                depth_from_zero: true,
                ..Default::default()
            },
        };
        (adapter, info)
    };
    let adapters = discrete_first(&instance, backends);
    if adapters.is_empty() {
        return Err(no_device(format!("{name} device")));
    }
    Ok((instance, adapters.into_iter().enumerate().map(describe).collect()))
}

/// The flags leave out `VALIDATION_INDIRECT_CALL`: no draw is indirect, and its compute shader
/// loses the device on NVIDIA's OpenGL.
fn instance(backends: Backends, validate: bool) -> wgpu::Instance {
    let mut flags =
        InstanceFlags::DISCARD_HAL_LABELS | InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER;
    flags.set(InstanceFlags::VALIDATION | InstanceFlags::DEBUG, validate);
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, ..defaults })
}

fn vulkan_adapters(instance: &wgpu::Instance) -> Result<Vec<Described>, BackendError> {
    let mut all = Vec::new();
    for adapter in discrete_first(instance, Backends::VULKAN) {
        // SAFETY: the handles are only queried, and belong together.
        let info = unsafe {
            adapter.as_hal::<Vulkan>().and_then(|hal| {
                let (shared, physical) = (hal.shared_instance(), hal.raw_physical_device());
                (shared.instance_api_version() >= vulkan::API_VERSION_1_1)
                    .then(|| vulkan::describe(shared.raw_instance(), physical, all.len()))
            })
        };
        all.extend(info.map(|info| (adapter, info)));
    }
    if all.is_empty() {
        // wgpu gives no reason, but the raw backend can.
        proofmark_backend_vulkan::devices()?;
        return Err(vulkan::unavailable("wgpu accepts none of the Vulkan devices"));
    }
    Ok(all)
}

impl Adapter {
    pub fn open(
        api: Api,
        options: &OpenOptions,
        screen: Option<&Screen>,
    ) -> Result<Self, BackendError> {
        let mut adapter = match api {
            Api::Gl => return Self::on_gl(options, screen),
            Api::Vulkan => Self::on_vulkan(options)?,
            Api::Dx12 | Api::Metal => Self::on_system(api, options)?,
        };
        if let Some(screen) = screen {
            adapter.surface = Some(WindowSurface::new(&adapter.instance, &adapter.raw, screen)?);
        }
        Ok(adapter)
    }

    fn on_system(api: Api, options: &OpenOptions) -> Result<Self, BackendError> {
        let (instance, adapters) = system_adapters(api, options.validate)?;
        let (raw, info) = (adapters.into_iter().nth(options.device))
            .ok_or_else(|| no_device(format!("device {}", options.device)))?;
        Ok(Self { info, messenger: None, surface: None, raw, instance, context: None })
    }

    fn on_vulkan(options: &OpenOptions) -> Result<Self, BackendError> {
        let instance = instance(Backends::VULKAN, options.validate);
        let (raw, info) = (vulkan_adapters(&instance)?.into_iter().nth(options.device))
            .ok_or_else(|| vulkan::unavailable(format!("no Vulkan device {}", options.device)))?;
        // wgpu sends the layer's messages to the process's one logger, so we listen beside it.
        // SAFETY: the `DEBUG` flag enables debug utilities, which the layer provides, and the
        // messenger is dropped before the instance.
        let messenger = unsafe {
            instance.as_hal::<Vulkan>().filter(|_| options.validate).map(|hal| {
                let shared = hal.shared_instance();
                vulkan::require_validation_layer(shared.entry())?;
                Messenger::new(shared.entry(), shared.raw_instance())
            })
        };
        let messenger = messenger.transpose()?;
        Ok(Self { info, messenger, surface: None, raw, instance, context: None })
    }

    fn on_gl(options: &OpenOptions, screen: Option<&Screen>) -> Result<Self, BackendError> {
        let context = match screen {
            Some(screen) => Context::open_on(Gl, options, screen)?,
            None => Context::open(Gl, options)?,
        };
        // With no backend of its own, the instance never touches EGL.
        let instance = instance(Backends::empty(), options.validate);
        // SAFETY: the context is current, outlives the adapter, and is made current by every
        // entry point and drop that reaches wgpu.
        let exposed = unsafe {
            wgpu::hal::gles::Adapter::new_external(|name| context.address(name), Default::default())
        };
        let exposed = exposed.ok_or_else(|| BackendError::Unavailable {
            reason: format!("wgpu does not accept {}", context.info().name),
            remedy: "update the driver, or use the gl backend".into(),
        })?;
        // SAFETY: an external adapter needs no hal instance.
        let raw = unsafe { instance.create_adapter_from_hal::<Gles>(exposed) };
        let info = without_clip_control(context.info().clone());
        Ok(Self { info, messenger: None, surface: None, raw, instance, context: Some(context) })
    }

    /// Readies the thread for calls into wgpu.
    pub fn activate(&self) -> Result<(), BackendError> {
        self.context.as_ref().map_or(Ok(()), Context::activate)
    }

    pub fn take_messages(&self) -> Vec<String> {
        let gl = self.context.iter().flat_map(Context::take_messages);
        gl.chain(self.messenger.iter().flat_map(Messenger::take)).collect()
    }
}
