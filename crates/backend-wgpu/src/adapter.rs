//! Finding an adapter on each API.

use proofmark_backend_gl::{Api::Gl, interop::Context};
use proofmark_backend_vulkan::interop::{self as vulkan, Messenger};
use proofmark_scene::{BackendError, DeviceInfo, OpenOptions};
use wgpu::hal::api::{Gles, Vulkan};
use wgpu::{Backends, InstanceFlags};

use crate::Api;

/// An adapter with what it rests on. Fields drop in order, and the order matters.
pub struct Adapter {
    pub info: DeviceInfo,
    messenger: Option<Messenger>,
    pub raw: wgpu::Adapter,
    _instance: wgpu::Instance,
    /// The context under an OpenGL adapter. It must be current whenever wgpu is called.
    pub context: Option<Context>,
}

pub fn devices(api: Api) -> Result<Vec<DeviceInfo>, BackendError> {
    match api {
        Api::Gl => Context::devices(Gl),
        Api::Vulkan => {
            let adapters = vulkan_adapters(&instance(Backends::VULKAN, false))?;
            Ok(adapters.into_iter().map(|(_, info)| info).collect())
        }
    }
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

fn vulkan_adapters(
    instance: &wgpu::Instance,
) -> Result<Vec<(wgpu::Adapter, DeviceInfo)>, BackendError> {
    let mut all = Vec::new();
    for adapter in pollster::block_on(instance.enumerate_adapters(Backends::VULKAN)) {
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
    pub fn open(api: Api, options: &OpenOptions) -> Result<Self, BackendError> {
        match api {
            Api::Vulkan => Self::on_vulkan(options),
            Api::Gl => Self::on_gl(options),
        }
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
        Ok(Self { info, messenger, raw, _instance: instance, context: None })
    }

    fn on_gl(options: &OpenOptions) -> Result<Self, BackendError> {
        let context = Context::open(Gl, options)?;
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
        let info = context.info().clone();
        Ok(Self { info, messenger: None, raw, _instance: instance, context: Some(context) })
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
