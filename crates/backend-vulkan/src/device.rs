//! Finding, describing and opening a device.

use std::cell::RefCell;
use std::ffi::{CStr, FromBytesUntilNulError};
use std::mem::ManuallyDrop;
use std::sync::LazyLock;

use ash::{ext, khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use proofmark_scene::*;
use proofmark_shader::Language;

use crate::conv::{DEPTH_FORMAT, During};
use crate::debug::{Messenger, VALIDATION_LAYER, require_validation_layer};
use crate::frame::Loaded;
use crate::surface::WindowSurface;

/// The loader stays loaded: drivers leave threads and exit handlers behind.
static ENTRY: LazyLock<Result<ash::Entry, String>> = LazyLock::new(|| {
    // SAFETY: this is the system's Vulkan loader, whose initialisers are sound to run.
    unsafe { ash::Entry::load() }.map_err(|error| error.to_string())
});

/// The error for a missing loader, driver or device.
pub fn unavailable(reason: impl Into<String>) -> BackendError {
    let remedy = "install libvulkan1 and the GPU's driver, or mesa-vulkan-drivers for software";
    BackendError::Unavailable { reason: reason.into(), remedy: remedy.into() }
}

/// What `physical` says of itself.
///
/// # Safety
/// `physical` belongs to `instance`, which was created for Vulkan 1.1 or later.
pub unsafe fn describe(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    index: usize,
) -> DeviceInfo {
    let mut ids = vk::PhysicalDeviceIDProperties::default();
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    // SAFETY: the handles are valid, and each structure is asked only of a version that has it.
    let properties = unsafe {
        let properties = instance.get_physical_device_properties(physical);
        let mut chain = vk::PhysicalDeviceProperties2::default();
        if properties.api_version >= vk::API_VERSION_1_2 {
            chain = chain.push_next(&mut driver);
        }
        if properties.api_version >= vk::API_VERSION_1_1 {
            instance.get_physical_device_properties2(physical, &mut chain.push_next(&mut ids));
        }
        properties
    };
    let text = |text: Result<&CStr, FromBytesUntilNulError>| {
        text.unwrap_or_default().to_string_lossy().into_owned()
    };
    let (name, details) = (text(driver.driver_name_as_c_str()), driver.driver_info_as_c_str());
    let details = Some(text(details)).filter(|details| !details.is_empty());
    let details = details.unwrap_or_else(|| format!("{:#x}", properties.driver_version));
    let (version, limits) = (properties.api_version, properties.limits);
    let uuid = u128::from_be_bytes(ids.device_uuid);
    DeviceInfo {
        index,
        name: text(properties.device_name_as_c_str()),
        driver: format!("{name} {details}").trim().into(),
        api: format!(
            "Vulkan {}.{}.{}",
            vk::api_version_major(version),
            vk::api_version_minor(version),
            vk::api_version_patch(version)
        ),
        uuid: (uuid != 0).then(|| format!("{uuid:032x}")),
        software: properties.device_type == vk::PhysicalDeviceType::CPU,
        precision: DevicePrecision {
            subpixel_bits: Some(limits.sub_pixel_precision_bits),
            subtexel_bits: Some(limits.sub_texel_precision_bits),
            mipmap_bits: Some(limits.mipmap_precision_bits),
            sample_positions: (limits.standard_sample_locations == vk::TRUE).then_some([
                [6, 2],
                [14, 6],
                [2, 10],
                [10, 14],
            ]),
            depth_from_zero: true,
        },
    }
}

pub struct Instance {
    pub raw: ash::Instance,
    messenger: Option<Messenger>,
    pub surface: Option<WindowSurface>,
}

/// A physical device that can run the backend.
pub struct Candidate {
    pub info: DeviceInfo,
    physical: vk::PhysicalDevice,
    family: u32,
    timestamp_bits: u32,
}

impl Instance {
    pub fn new(validate: bool, screen: Option<&Screen>) -> Result<Self, BackendError> {
        let entry = ENTRY.as_ref().map_err(|e| unavailable(format!("no Vulkan loader: {e}")))?;
        let application = vk::ApplicationInfo::default()
            .application_name(c"proofmark")
            .api_version(vk::API_VERSION_1_2);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut extensions = screen.map_or(Ok(Vec::new()), WindowSurface::extensions)?;
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&[
            vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION,
        ]);
        if validate {
            require_validation_layer(entry)?;
            extensions
                .extend([ext::debug_utils::NAME, ext::validation_features::NAME].map(CStr::as_ptr));
            info = info.enabled_layer_names(&layers).push_next(&mut features);
        }
        let info = info.enabled_extension_names(&extensions);
        // SAFETY: all that `info` points to is alive.
        let raw = unsafe { entry.create_instance(&info, None) }
            .map_err(|error| unavailable(format!("no Vulkan driver started: {error}")))?;
        let mut instance = Self { raw, messenger: None, surface: None };
        if validate {
            // SAFETY: the extension is enabled above, and `drop` destroys the messenger first.
            instance.messenger = Some(unsafe { Messenger::new(entry, &instance.raw) }?);
        }
        if let Some(screen) = screen {
            // SAFETY: its extensions are enabled above, and `drop` destroys the surface first.
            instance.surface = Some(unsafe { WindowSurface::new(entry, &instance.raw, screen) }?);
        }
        Ok(instance)
    }

    pub fn candidates(&self) -> Result<Vec<Candidate>, BackendError> {
        let mut all = Vec::new();
        // SAFETY: the instance is alive and each device comes from it.
        unsafe {
            let devices = self.raw.enumerate_physical_devices();
            let mut devices = devices.map_err(|e| unavailable(format!("no Vulkan device: {e}")))?;
            devices.sort_by_key(|&physical| {
                let kind = self.raw.get_physical_device_properties(physical).device_type;
                kind != vk::PhysicalDeviceType::DISCRETE_GPU
            });
            for physical in devices {
                let version = self.raw.get_physical_device_properties(physical).api_version;
                let families = self.raw.get_physical_device_queue_family_properties(physical);
                let graphics = (0..)
                    .zip(families)
                    .find(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS));
                if let Some((family, queue)) = graphics.filter(|_| version >= vk::API_VERSION_1_1) {
                    let info = describe(&self.raw, physical, all.len());
                    let timestamp_bits = queue.timestamp_valid_bits;
                    all.push(Candidate { info, physical, family, timestamp_bits });
                }
            }
        }
        if all.is_empty() {
            return Err(unavailable("no device offers Vulkan 1.1 with graphics"));
        }
        Ok(all)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.surface = None;
        self.messenger = None;
        // SAFETY: a `Device` owns its instance and destroys itself first.
        unsafe { self.raw.destroy_instance(None) }
    }
}

pub struct Device {
    pub raw: ash::Device,
    pub physical: vk::PhysicalDevice,
    pub queue: vk::Queue,
    pub family: u32,
    pub timestamp_bits: u32,
    pub limits: vk::PhysicalDeviceLimits,
    pub allocator: ManuallyDrop<RefCell<Allocator>>,
    has_depth_format: bool,
    info: DeviceInfo,
    pub instance: Instance,
}

impl Device {
    pub fn open(options: &OpenOptions, screen: Option<&Screen>) -> Result<Self, BackendError> {
        let instance = Instance::new(options.validate, screen)?;
        let Candidate { info, physical, family, timestamp_bits } =
            (instance.candidates()?.into_iter().nth(options.device))
                .ok_or_else(|| unavailable(format!("no Vulkan device {}", options.device)))?;
        // SAFETY: `physical` and `family` come from this instance, and only offered features are
        // enabled. Nothing refers to the device where it is destroyed.
        unsafe {
            // wgpu turns on every kind of robust access that is offered, so less would be unequal
            // work.
            let listed = instance.raw.enumerate_device_extension_properties(physical);
            let listed = listed.during("listing extensions")?;
            let is_listed = |name| listed.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
            let (mut images, mut strict) = (
                vk::PhysicalDeviceImageRobustnessFeatures::default(),
                vk::PhysicalDeviceRobustness2FeaturesEXT::default(),
            );
            let (mut extensions, mut features) =
                (Vec::new(), vk::PhysicalDeviceFeatures2::default());
            if let Some(surface) = &instance.surface {
                surface.check(physical, family)?;
                extensions.push(khr::swapchain::NAME.as_ptr());
            }
            if is_listed(ext::image_robustness::NAME) {
                extensions.push(ext::image_robustness::NAME.as_ptr());
                features = features.push_next(&mut images);
            }
            if is_listed(ext::robustness2::NAME) {
                extensions.push(ext::robustness2::NAME.as_ptr());
                features = features.push_next(&mut strict);
            }
            instance.raw.get_physical_device_features2(physical, &mut features);
            let offered = features.features;
            features.features = vk::PhysicalDeviceFeatures {
                robust_buffer_access: offered.robust_buffer_access,
                full_draw_index_uint32: offered.full_draw_index_uint32,
                ..Default::default()
            };
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let create = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .push_next(&mut features);
            let raw =
                instance.raw.create_device(physical, &create, None).during("opening the device")?;
            let allocator = Allocator::new(&AllocatorCreateDesc {
                instance: instance.raw.clone(),
                device: raw.clone(),
                physical_device: physical,
                debug_settings: Default::default(),
                buffer_device_address: false,
                allocation_sizes: AllocationSizes::new(32 << 20, 16 << 20),
            })
            .inspect_err(|_| raw.destroy_device(None))
            .during("creating the allocator")?;
            let depth = instance.raw.get_physical_device_format_properties(physical, DEPTH_FORMAT);
            Ok(Self {
                queue: raw.get_device_queue(family, 0),
                raw,
                physical,
                family,
                timestamp_bits,
                limits: instance.raw.get_physical_device_properties(physical).limits,
                allocator: ManuallyDrop::new(RefCell::new(allocator)),
                has_depth_format: (depth.optimal_tiling_features)
                    .contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT),
                info,
                instance,
            })
        }
    }

    /// Sizes and the depth format are all that Vulkan does not guarantee of a valid scene.
    fn check_limits(&self, resources: &ValidResources) -> Result<(), BackendError> {
        let limits = &self.limits;
        let flat = (limits.max_image_dimension2_d)
            .min(limits.max_framebuffer_width)
            .min(limits.max_framebuffer_height);
        resources.check_sides(flat, limits.max_image_dimension_cube)?;
        let mut targets =
            (0..resources.textures.len() as u32).map(|id| Some(TextureId(id))).chain([None]);
        if !self.has_depth_format && targets.any(|target| resources.needs_depth(target)) {
            return Err(BackendError::Unsupported("the device has no 32-bit float depth".into()));
        }
        Ok(())
    }
}

impl Backend for Device {
    fn device(&self) -> &DeviceInfo {
        &self.info
    }

    fn language(&self) -> Language {
        Language::SpirV
    }

    fn load<'a>(
        &'a mut self,
        resources: &'a ValidResources,
    ) -> Result<Box<dyn Renderer + 'a>, BackendError> {
        self.check_limits(resources)?;
        Ok(Box::new(Loaded::new(self, resources)?))
    }

    fn take_messages(&mut self) -> Vec<String> {
        self.instance.messenger.as_ref().map(Messenger::take).unwrap_or_default()
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every object borrows the device, so all are gone; the allocator is not used again.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}
