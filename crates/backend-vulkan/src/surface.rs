//! A window's surface, and what a device can do with it.

use std::ffi::c_char;

use ash::{khr, vk};
use proofmark_scene::{BackendError, Format, Screen, Size};

use crate::conv::{self, During};
use crate::device::Device;

pub struct WindowSurface {
    functions: khr::surface::Instance,
    raw: vk::SurfaceKHR,
    screen: Screen,
}

impl WindowSurface {
    /// What an instance must enable.
    pub fn extensions(screen: &Screen) -> Result<Vec<*const c_char>, BackendError> {
        let extensions = ash_window::enumerate_required_extensions(screen.handles()?.0);
        Ok(extensions.during("finding the window's extensions")?.to_vec())
    }

    /// # Safety
    /// `instance` has [`WindowSurface::extensions`], and outlives the surface.
    pub unsafe fn new(
        entry: &ash::Entry,
        instance: &ash::Instance,
        screen: &Screen,
    ) -> Result<Self, BackendError> {
        let (display, window) = screen.handles()?;
        // SAFETY: as the caller promises; the clone of `screen` keeps the handles valid.
        let raw = unsafe { ash_window::create_surface(entry, instance, display, window, None) };
        let functions = khr::surface::Instance::new(entry, instance);
        Ok(Self { functions, raw: raw.during("creating a surface")?, screen: screen.clone() })
    }

    /// Fails unless the queue family can present in the screen's mode.
    ///
    /// # Safety
    /// `physical` belongs to the surface's instance, and has `family`.
    pub unsafe fn check(
        &self,
        physical: vk::PhysicalDevice,
        family: u32,
    ) -> Result<(), BackendError> {
        let Self { functions, raw, screen } = self;
        // SAFETY: as the caller promises.
        let modes = unsafe {
            let can = functions.get_physical_device_surface_support(physical, family, *raw);
            if !can.during("asking about the surface")? {
                return Err(BackendError::Unsupported(
                    "the device cannot present to this display".into(),
                ));
            }
            functions.get_physical_device_surface_present_modes(physical, *raw)
        };
        let modes = modes.during("listing present modes")?;
        screen.check_mode(|mode| modes.contains(&conv::present_mode(mode)))
    }

    /// A swapchain that takes the bytes of `format` unchanged, for a window of about `size`.
    /// `device` owns the surface.
    pub fn swapchain_info(
        &self,
        device: &Device,
        format: Format,
        size: Size,
    ) -> Result<vk::SwapchainCreateInfoKHR<'static>, BackendError> {
        // SAFETY: the device and the surface are of one instance, and `check` has passed.
        let (limits, formats) = unsafe {
            (
                self.functions.get_physical_device_surface_capabilities(device.physical, self.raw),
                self.functions.get_physical_device_surface_formats(device.physical, self.raw),
            )
        };
        let (limits, formats) =
            (limits.during("asking about the surface")?, formats.during("listing formats")?);
        let wanted = match format {
            Format::Rgba8UnormSrgb => [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB],
            _ => [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM],
        };
        let (usage, alpha) =
            (vk::ImageUsageFlags::TRANSFER_DST, vk::CompositeAlphaFlagsKHR::OPAQUE);
        let is_usable = limits.supported_usage_flags.contains(usage)
            && limits.supported_composite_alpha.contains(alpha);
        let space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let found = formats
            .iter()
            .find(|it| is_usable && it.color_space == space && wanted.contains(&it.format));
        let unusable =
            || BackendError::Unsupported(format!("the window takes no copy of {format:?}"));
        // On Wayland the swapchain decides the window's size, and the current extent is a marker.
        let extent = match limits.current_extent.width {
            u32::MAX => conv::extent(size),
            _ => limits.current_extent,
        };
        let most_images =
            if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        Ok(vk::SwapchainCreateInfoKHR::default()
            .surface(self.raw)
            // One for the display, and one for each frame in flight.
            .min_image_count(3.clamp(limits.min_image_count, most_images))
            .image_format(found.ok_or_else(unusable)?.format)
            .image_color_space(space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(limits.current_transform)
            .composite_alpha(alpha)
            .present_mode(conv::present_mode(self.screen.mode)))
    }
}

impl Drop for WindowSurface {
    fn drop(&mut self) {
        // SAFETY: a swapchain borrows the device, which owns the surface, so none is left.
        unsafe { self.functions.destroy_surface(self.raw, None) }
    }
}
