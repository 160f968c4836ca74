//! Ownership of Vulkan objects and their memory. Whatever is created is handed to an [`Objects`]
//! at once, so an early return leaks nothing.

use std::ptr::NonNull;

use ash::prelude::VkResult;
use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use proofmark_scene::BackendError;

use crate::conv::During;
use crate::device::Device;

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);
type Destructor = Box<dyn FnOnce(&ash::Device)>;

/// Objects that are destroyed together, newest first, once the device is idle.
pub struct Objects<'a> {
    pub device: &'a Device,
    destructors: Vec<Destructor>,
    allocations: Vec<Allocation>,
}

/// A buffer in coherent host memory, mapped for as long as its [`Objects`] live.
pub struct HostBuffer {
    pub raw: vk::Buffer,
    memory: NonNull<[u8]>,
}

impl HostBuffer {
    /// # Safety
    /// Its [`Objects`] are alive, and the device is not using the buffer.
    pub unsafe fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the mapping is alive and nothing else touches it, as the caller promises.
        unsafe { self.memory.as_mut() }
    }
}

impl<'a> Objects<'a> {
    pub fn new(device: &'a Device) -> Self {
        Self { device, destructors: Vec::new(), allocations: Vec::new() }
    }

    /// Takes over a new object.
    ///
    /// # Safety
    /// `created` comes from this device, has no other owner, and is of the kind that `destroy` takes.
    pub unsafe fn own<T: Copy + 'static>(
        &mut self,
        created: VkResult<T>,
        destroy: Destroy<T>,
    ) -> Result<T, BackendError> {
        let object = created.during(std::any::type_name::<T>())?;
        // SAFETY: this runs once, in `drop`, when the device is idle.
        self.destructors.push(Box::new(move |device| unsafe { destroy(device, object, None) }));
        Ok(object)
    }

    fn allocate(
        &mut self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<&Allocation, BackendError> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc {
            name: "scene",
            requirements,
            location,
            linear,
            allocation_scheme,
        };
        let allocation = self.device.allocator.borrow_mut().allocate(&desc);
        Ok(self.allocations.push_mut(allocation.during("allocating memory")?))
    }

    fn buffer(
        &mut self,
        bytes: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<(vk::Buffer, &Allocation), BackendError> {
        let device = &self.device.raw;
        let info = vk::BufferCreateInfo::default().size(bytes.max(1) as u64).usage(usage);
        // SAFETY: the buffer is new, and its memory is allocated to its own requirements.
        unsafe {
            let buffer =
                self.own(device.create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let memory =
                self.allocate(device.get_buffer_memory_requirements(buffer), location, true)?;
            device
                .bind_buffer_memory(buffer, memory.memory(), memory.offset())
                .during("binding memory")?;
            Ok((buffer, memory))
        }
    }

    /// A buffer in the device's own memory, to be filled by copies.
    pub fn device_buffer(
        &mut self,
        bytes: usize,
        usage: vk::BufferUsageFlags,
    ) -> Result<vk::Buffer, BackendError> {
        let usage = usage | vk::BufferUsageFlags::TRANSFER_DST;
        Ok(self.buffer(bytes, usage, MemoryLocation::GpuOnly)?.0)
    }

    /// A buffer in cached system memory, to copy from or to.
    pub fn host_buffer(&mut self, bytes: usize) -> Result<HostBuffer, BackendError> {
        self.mapped_buffer(bytes, MemoryLocation::GpuToCpu)
    }

    /// A buffer for a frame's uploads, which is slow to read. As wgpu's, it is in the device's
    /// memory if the processor can write there. Writes then leave the processor's cache to the
    /// recording that follows, and the device's copy does not cross the bus.
    pub fn upload_buffer(&mut self, bytes: usize) -> Result<HostBuffer, BackendError> {
        self.mapped_buffer(bytes, MemoryLocation::CpuToGpu)
    }

    fn mapped_buffer(
        &mut self,
        bytes: usize,
        location: MemoryLocation,
    ) -> Result<HostBuffer, BackendError> {
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let (raw, memory) = self.buffer(bytes, usage, location)?;
        let start = memory.mapped_ptr().ok_or("it is not mapped").during("using host memory")?;
        Ok(HostBuffer { raw, memory: NonNull::slice_from_raw_parts(start.cast(), bytes) })
    }

    /// # Safety
    /// `info` describes an image that the device supports.
    pub unsafe fn image(&mut self, info: &vk::ImageCreateInfo) -> Result<vk::Image, BackendError> {
        let device = &self.device.raw;
        // SAFETY: the image is new, and its memory is allocated to its own requirements.
        unsafe {
            let image = self.own(device.create_image(info, None), ash::Device::destroy_image)?;
            let requirements = device.get_image_memory_requirements(image);
            let memory = self.allocate(requirements, MemoryLocation::GpuOnly, false)?;
            device
                .bind_image_memory(image, memory.memory(), memory.offset())
                .during("binding memory")?;
            Ok(image)
        }
    }

    /// # Safety
    /// `image` is alive, and has this format and range.
    pub unsafe fn view(
        &mut self,
        image: vk::Image,
        kind: vk::ImageViewType,
        format: vk::Format,
        range: vk::ImageSubresourceRange,
    ) -> Result<vk::ImageView, BackendError> {
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(kind)
            .format(format)
            .subresource_range(range);
        // SAFETY: the caller vouches for `info`, and the view is new.
        unsafe {
            self.own(
                self.device.raw.create_image_view(&info, None),
                ash::Device::destroy_image_view,
            )
        }
    }

    /// A command buffer with a pool and a fence of its own.
    pub fn recorder(&mut self) -> Result<Recorder, BackendError> {
        let device = &self.device.raw;
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(self.device.family);
        // SAFETY: the objects are new; the pool frees its command buffer.
        unsafe {
            let pool = device.create_command_pool(&info, None);
            let pool = self.own(pool, ash::Device::destroy_command_pool)?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info).during("allocating commands")?[0];
            let fence = device.create_fence(&Default::default(), None);
            Ok(Recorder { pool, commands, fence: self.own(fence, ash::Device::destroy_fence)? })
        }
    }

    /// Runs the commands that `record` gives, and waits for them.
    ///
    /// # Safety
    /// They are valid, and use only objects that outlive `self`.
    pub unsafe fn run(
        &mut self,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<(), BackendError> {
        let recorder = self.recorder()?;
        // SAFETY: the recorder is new, and the caller vouches for the commands.
        unsafe {
            recorder.submit(self.device, record)?;
            recorder.wait(self.device)
        }
    }
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        // SAFETY: the device has one queue, used from one thread. If the wait fails the device is
        // lost, and its objects may be destroyed all the same.
        let _ = unsafe { self.device.raw.device_wait_idle() };
        self.destructors.drain(..).rev().for_each(|destroy| destroy(&self.device.raw));
        for allocation in self.allocations.drain(..) {
            // This fails only for memory of another allocator.
            let _ = self.device.allocator.borrow_mut().free(allocation);
        }
    }
}

/// What one submission needs.
pub struct Recorder {
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
}

impl Recorder {
    /// # Safety
    /// Its [`Objects`] are alive, its last submission was waited for, and the commands are valid.
    pub unsafe fn submit(
        &self,
        device: &Device,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<(), BackendError> {
        // SAFETY: as the caller promises.
        unsafe { self.submit_with(device, vk::SubmitInfo::default(), record) }
    }

    /// # Safety
    /// As for [`Recorder::submit`], and the semaphores of `order` may be waited for and signalled.
    pub unsafe fn submit_with(
        &self,
        device: &Device,
        order: vk::SubmitInfo,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<(), BackendError> {
        let raw = &device.raw;
        let begin = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        let submit = order.command_buffers(std::slice::from_ref(&self.commands));
        // SAFETY: the pool is idle and the fence unsignalled, as the caller promises.
        unsafe {
            raw.reset_command_pool(self.pool, Default::default()).during("resetting commands")?;
            raw.begin_command_buffer(self.commands, &begin).during("beginning commands")?;
            record(self.commands);
            raw.end_command_buffer(self.commands).during("ending commands")?;
            raw.queue_submit(device.queue, &[submit], self.fence).during("submitting")
        }
    }

    /// # Safety
    /// Its [`Objects`] are alive, and it has been submitted since the last wait.
    pub unsafe fn wait(&self, device: &Device) -> Result<(), BackendError> {
        // SAFETY: the fence is pending or signalled, as the caller promises.
        unsafe {
            device.raw.wait_for_fences(&[self.fence], true, u64::MAX).during("waiting")?;
            device.raw.reset_fences(&[self.fence]).during("resetting a fence")
        }
    }
}
