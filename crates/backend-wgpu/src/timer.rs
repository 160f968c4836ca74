//! A pair of timestamps around each frame in flight.

use proofmark_backend_gl::interop::Timer as GlTimer;
use proofmark_scene::{BackendError, Completed, FRAMES_IN_FLIGHT};
use wgpu::{BufferUsages as Usage, CommandEncoder, Features};

use crate::device::Device;
use crate::readback::{map_on_submit, take_mapped};
use crate::resources::buffer;

pub const FEATURES: Features =
    Features::TIMESTAMP_QUERY.union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

const PAIR_BYTES: u64 = 16;

pub struct Pair {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    mapped: wgpu::Buffer,
}

pub enum Timer<'a> {
    /// wgpu's queries; none if the device has no timestamps.
    Queries(Vec<Pair>),
    /// Over OpenGL, wgpu makes all of a frame's calls inside `submit`, so the raw backend's timer
    /// can enclose them. wgpu's own queries miss the frame on llvmpipe, and block where there are
    /// no query buffers.
    Gl(GlTimer<'a>),
}

impl<'a> Timer<'a> {
    pub fn new(device: &'a Device) -> Result<Self, BackendError> {
        if let Some(context) = &device.adapter.context {
            return GlTimer::new(context).map(Self::Gl);
        }
        let queries =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let pair = |_| Pair {
            queries: device.raw.create_query_set(&queries),
            resolved: buffer(device, "stamps", PAIR_BYTES, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            mapped: buffer(device, "stamps", PAIR_BYTES, Usage::MAP_READ | Usage::COPY_DST),
        };
        let slots = if device.raw.features().contains(FEATURES) { FRAMES_IN_FLIGHT } else { 0 };
        Ok(Self::Queries((0..slots).map(pair).collect()))
    }

    /// Submits what `record` encodes, between the timestamps of `slot`.
    pub fn submit(
        &mut self,
        device: &Device,
        slot: usize,
        record: impl FnOnce(&mut CommandEncoder),
    ) -> Result<wgpu::SubmissionIndex, BackendError> {
        device.adapter.activate()?;
        let mut encoder = device.raw.create_command_encoder(&Default::default());
        if let Self::Queries(pairs) = self
            && let Some(Pair { queries, resolved, mapped }) = pairs.get(slot)
        {
            encoder.write_timestamp(queries, 0);
            record(&mut encoder);
            encoder.write_timestamp(queries, 1);
            encoder.resolve_query_set(queries, 0..2, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, mapped, 0, PAIR_BYTES);
            map_on_submit(&encoder, mapped);
        } else {
            record(&mut encoder);
        }
        let commands = [encoder.finish()];
        let submission = match self {
            Self::Queries(_) => device.queue.submit(commands),
            // SAFETY: the context was made current above, and wgpu never changes that.
            Self::Gl(timer) => unsafe { timer.around(slot, || device.queue.submit(commands)) },
        };
        device.check()?;
        submission.ok_or_else(|| BackendError::Driver("wgpu did not submit the frame".into()))
    }

    /// # Safety
    /// The device is active, and the frame submitted in `slot` has been waited for.
    pub unsafe fn read(&mut self, device: &Device, slot: usize) -> Result<Completed, BackendError> {
        let pair = match self {
            // SAFETY: as the caller promises.
            Self::Gl(timer) => return Ok(unsafe { timer.read(slot) }),
            Self::Queries(pairs) => pairs.get(slot),
        };
        let Some(pair) = pair else { return Ok(Completed::default()) };
        let stamps = take_mapped(&pair.mapped, |bytes| {
            [0, 1].map(|index| u64::from_ne_bytes(bytes.as_chunks().0[index]))
        })?;
        Ok(Completed::between(stamps, device.queue.get_timestamp_period().into()))
    }
}
