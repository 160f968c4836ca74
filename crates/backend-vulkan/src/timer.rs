//! A pair of timestamps around a frame.

use ash::vk;
use proofmark_scene::{BackendError, Completed};

use crate::conv::During;
use crate::device::Device;
use crate::objects::Objects;

/// Both stamps wait for all earlier work, so a frame is not charged for the tail of the last one.
const STAGE: vk::PipelineStageFlags = vk::PipelineStageFlags::BOTTOM_OF_PIPE;

/// Holds no pool, and does nothing, if the queue has no timestamps.
pub struct Timer(Option<vk::QueryPool>);

impl Timer {
    pub fn new(objects: &mut Objects) -> Result<Self, BackendError> {
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        // SAFETY: the pool is new.
        let pool = (objects.device.timestamp_bits > 0).then(|| unsafe {
            let pool = objects.device.raw.create_query_pool(&info, None);
            objects.own(pool, ash::Device::destroy_query_pool)
        });
        pool.transpose().map(Self)
    }

    /// Times what `record` adds to `commands`.
    ///
    /// # Safety
    /// The timer's objects are alive and idle, and `commands` is recording, outside a render pass.
    pub unsafe fn around(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        record: impl FnOnce(),
    ) {
        let Some(pool) = self.0 else { return record() };
        // SAFETY: as the caller promises; both queries are reset before they are written.
        unsafe {
            device.cmd_reset_query_pool(commands, pool, 0, 2);
            device.cmd_write_timestamp(commands, STAGE, pool, 0);
            record();
            device.cmd_write_timestamp(commands, STAGE, pool, 1);
        }
    }

    /// # Safety
    /// The timer's objects are alive, and the commands that it timed have finished.
    pub unsafe fn read(&self, device: &Device) -> Result<Completed, BackendError> {
        let Some(pool) = self.0 else { return Ok(Completed::default()) };
        let mut stamps = [0u64; 2];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: both queries have been written, as the caller promises.
        unsafe { device.raw.get_query_pool_results(pool, 0, &mut stamps, flags) }
            .during("reading timestamps")?;
        let mask = u64::MAX >> 64u32.saturating_sub(device.timestamp_bits);
        Ok(Completed::between(stamps.map(|s| s & mask), device.limits.timestamp_period.into()))
    }
}
