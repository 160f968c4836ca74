//! From the output to the window, by a blit into a swapchain's image.

use ash::khr;
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stages};
use proofmark_scene::{BackendError, FRAMES_IN_FLIGHT, Output, Size};

use crate::conv::{self, During};
use crate::device::Device;
use crate::objects::{Objects, Recorder};
use crate::resources::{layer_range, transition};
use crate::targets::Surface;

/// A window that is being dragged larger can outdate several swapchains in a row.
const MOST_TRIES: usize = 16;

/// What one copy in flight has to itself.
struct Slot {
    recorder: Recorder,
    acquired: vk::Semaphore,
    is_pending: bool,
}

pub struct Swapchain<'a> {
    functions: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    /// The window's size when the swapchain was made.
    size: Size,
    extent: vk::Extent2D,
    /// Each with the semaphore that its copy signals, which is free again once it is acquired.
    images: Vec<(vk::Image, vk::Semaphore)>,
    /// The least recently used first.
    slots: Vec<Slot>,
    objects: Objects<'a>,
}

/// Presents `source` to a window of `size`, through `swapchain` if that still fits.
///
/// # Safety
/// `source` holds `output`, has been drawn, and outlives the swapchain.
pub unsafe fn present<'a>(
    device: &'a Device,
    swapchain: &mut Option<Swapchain<'a>>,
    (source, output): (&Surface, Output),
    size: Size,
) -> Result<(), BackendError> {
    let surface = device.instance.surface.as_ref().ok_or_else(BackendError::no_screen)?;
    swapchain.take_if(|swapchain| swapchain.size != size);
    for _ in 0..MOST_TRIES {
        let current = match swapchain {
            Some(current) => current,
            None => {
                let info = surface.swapchain_info(device, output.format, size)?;
                if info.image_extent.width == 0 || info.image_extent.height == 0 {
                    // The window is minimised.
                    return Ok(());
                }
                swapchain.insert(Swapchain::new(device, &info, size)?)
            }
        };
        // SAFETY: as the caller promises.
        if unsafe { current.show(source, output.size) }? {
            return Ok(());
        }
        *swapchain = None;
    }
    Err(BackendError::Driver("presenting: every new swapchain is out of date".into()))
}

fn semaphore(objects: &mut Objects) -> Result<vk::Semaphore, BackendError> {
    // SAFETY: the semaphore is new.
    unsafe {
        let raw = objects.device.raw.create_semaphore(&Default::default(), None);
        objects.own(raw, ash::Device::destroy_semaphore)
    }
}

impl<'a> Swapchain<'a> {
    fn new(
        device: &'a Device,
        info: &vk::SwapchainCreateInfoKHR,
        size: Size,
    ) -> Result<Self, BackendError> {
        let functions = khr::swapchain::Device::new(&device.instance.raw, &device.raw);
        // SAFETY: `info` is within what the surface offers, and the surface has no other swapchain.
        let raw =
            unsafe { functions.create_swapchain(info, None) }.during("creating a swapchain")?;
        let (extent, objects) = (info.image_extent, Objects::new(device));
        let mut this =
            Self { functions, raw, size, extent, images: Vec::new(), slots: Vec::new(), objects };
        // SAFETY: the swapchain is alive.
        for image in unsafe { this.functions.get_swapchain_images(raw) }.during("listing images")? {
            this.images.push((image, semaphore(&mut this.objects)?));
        }
        for _ in 0..FRAMES_IN_FLIGHT {
            let (recorder, acquired) = (this.objects.recorder()?, semaphore(&mut this.objects)?);
            this.slots.push(Slot { recorder, acquired, is_pending: false });
        }
        Ok(this)
    }

    /// Returns false if the swapchain is out of date.
    ///
    /// # Safety
    /// `source` is of `size`, has been drawn, and outlives the swapchain.
    unsafe fn show(&mut self, source: &Surface, size: Size) -> Result<bool, BackendError> {
        const OUT_OF_DATE: vk::Result = vk::Result::ERROR_OUT_OF_DATE_KHR;
        self.slots.rotate_left(1);
        let (device, slot) = (self.objects.device, &mut self.slots[FRAMES_IN_FLIGHT - 1]);
        // SAFETY: once its last copy is waited for, the slot's commands and semaphore are free.
        unsafe {
            if std::mem::take(&mut slot.is_pending) {
                slot.recorder.wait(device)?;
            }
            let no_fence = vk::Fence::null();
            let index = match self.functions.acquire_next_image(
                self.raw,
                u64::MAX,
                slot.acquired,
                no_fence,
            ) {
                Err(OUT_OF_DATE) => return Ok(false),
                acquired => acquired.during("acquiring an image")?.0,
            };
            let (image, copied) = self.images[index as usize];
            let (acquired, copied) = ([slot.acquired], [copied]);
            let order = vk::SubmitInfo::default()
                .wait_semaphores(&acquired)
                .wait_dst_stage_mask(&[Stages::TRANSFER])
                .signal_semaphores(&copied);
            slot.recorder.submit_with(device, order, |commands| {
                blit(&device.raw, commands, (source, conv::extent(size)), (image, self.extent));
            })?;
            slot.is_pending = true;
            let (swapchains, indices) = ([self.raw], [index]);
            let info = vk::PresentInfoKHR::default()
                .wait_semaphores(&copied)
                .swapchains(&swapchains)
                .image_indices(&indices);
            match self.functions.queue_present(device.queue, &info) {
                Err(OUT_OF_DATE) => Ok(false),
                presented => presented.during("presenting").map(|_| true),
            }
        }
    }
}

/// # Safety
/// `commands` is recording, a pass has drawn `source`, and `image` is acquired.
unsafe fn blit(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    (source, from): (&Surface, vk::Extent2D),
    (image, to): (vk::Image, vk::Extent2D),
) {
    let drawn = (source.layout, Stages::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_WRITE);
    let read = (Layout::TRANSFER_SRC_OPTIMAL, Stages::TRANSFER, Access::TRANSFER_READ);
    let acquired = (Layout::UNDEFINED, Stages::TRANSFER, Access::empty());
    let written = (Layout::TRANSFER_DST_OPTIMAL, Stages::TRANSFER, Access::TRANSFER_WRITE);
    let shown = (Layout::PRESENT_SRC_KHR, Stages::BOTTOM_OF_PIPE, Access::empty());
    let layer = vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .layer_count(1);
    let corners = |vk::Extent2D { width, height }| {
        [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }]
    };
    let region = vk::ImageBlit::default()
        .src_subresource(layer)
        .src_offsets(corners(from))
        .dst_subresource(layer)
        .dst_offsets(corners(to));
    let (output, window) = ((source.image, layer_range(0)), (image, layer_range(0)));
    // SAFETY: as the caller promises; Vulkan requires blits between these formats.
    unsafe {
        transition(device, commands, output, drawn, read);
        transition(device, commands, window, acquired, written);
        device.cmd_blit_image(
            commands,
            source.image,
            read.0,
            image,
            written.0,
            &[region],
            vk::Filter::NEAREST,
        );
        transition(device, commands, output, read, drawn);
        transition(device, commands, window, written, shown);
    }
}

impl Drop for Swapchain<'_> {
    fn drop(&mut self) {
        // SAFETY: once the device is idle, or lost, nothing uses the images.
        unsafe {
            let _ = self.objects.device.raw.device_wait_idle();
            self.functions.destroy_swapchain(self.raw, None);
        }
    }
}
