//! Recording, submitting and waiting for frames.

use std::ops::Range;
use std::time::{Duration, Instant};

use ash::vk;
use proofmark_scene::*;

use crate::device::Device;
use crate::objects::{HostBuffer, Objects, Recorder};
use crate::pipeline::{self, Compiled};
use crate::present::{Swapchain, present};
use crate::resources::{BUFFER_READERS, Bindings, publish_buffers};
use crate::targets::Targets;
use crate::timer::Timer;
use crate::{conv, readback};

/// What one frame in flight has to itself.
struct Slot {
    recorder: Recorder,
    timer: Timer,
    /// The frame's uploads, end to end.
    staging: HostBuffer,
}

/// A scene on the device.
pub struct Loaded<'a> {
    scene: &'a ValidResources,
    bindings: Bindings,
    targets: Targets,
    pipelines: Vec<Compiled>,
    slots: Vec<Slot>,
    in_flight: InFlight,
    pipeline_time: Duration,
    /// Made by the first frame that is presented.
    swapchain: Option<Swapchain<'a>>,
    objects: Objects<'a>,
}

impl<'a> Loaded<'a> {
    pub fn new(device: &'a Device, scene: &'a ValidResources) -> Result<Self, BackendError> {
        let mut objects = Objects::new(device);
        let bindings = Bindings::new(&mut objects, scene)?;
        let targets = Targets::new(&mut objects, scene, &bindings)?;
        let start = Instant::now();
        let pipelines = (scene.pipelines.iter())
            .map(|pipeline| pipeline::compile(&mut objects, scene, &bindings.layouts, pipeline))
            .collect::<Result<_, _>>()?;
        let pipeline_time = start.elapsed();
        let slots = (0..FRAMES_IN_FLIGHT).map(|_| {
            Ok(Slot {
                recorder: objects.recorder()?,
                timer: Timer::new(&mut objects)?,
                staging: objects.upload_buffer(scene.upload_bytes())?,
            })
        });
        let slots = slots.collect::<Result<_, BackendError>>()?;
        let in_flight = InFlight::default();
        Ok(Self {
            scene,
            bindings,
            targets,
            pipelines,
            slots,
            in_flight,
            pipeline_time,
            swapchain: None,
            objects,
        })
    }

    /// # Safety
    /// `commands` is recording, and `staging` holds `uploads`, which are this scene's, end to end.
    unsafe fn copy(&self, commands: vk::CommandBuffer, staging: vk::Buffer, uploads: &[Upload]) {
        if uploads.is_empty() {
            return;
        }
        let device = &self.objects.device.raw;
        let (to, flags) = (vk::PipelineStageFlags::TRANSFER, vk::DependencyFlags::empty());
        // SAFETY: validation has made each upload as long as its buffer.
        unsafe {
            // The last frame's draws only read the buffers, so waiting for them is enough.
            device.cmd_pipeline_barrier(commands, BUFFER_READERS, to, flags, &[], &[], &[]);
            let mut region = vk::BufferCopy::default();
            for upload in uploads {
                region.src_offset += region.size;
                region.size = upload.bytes.len() as u64;
                let buffer = self.bindings.buffers[upload.buffer.index()];
                device.cmd_copy_buffer(commands, staging, buffer, &[region]);
            }
            publish_buffers(device, commands);
        }
    }

    /// # Safety
    /// `commands` is recording, and the pass was validated against this scene.
    unsafe fn pass(&self, commands: vk::CommandBuffer, pass: &Pass, mut steps: &[Command]) {
        const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;
        let device = &self.objects.device.raw;
        let (surface, size) =
            (self.targets.get(pass.target), self.scene.attachment(pass.target).size);
        let framebuffer = pass.clear_depth.and(surface.with_depth).unwrap_or(surface.plain);
        let depth = pass.clear_depth.unwrap_or_default();
        let clears = [
            vk::ClearValue { color: vk::ClearColorValue { float32: pass.clear_color } },
            vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } },
        ];
        let area = vk::Rect2D::from(conv::extent(size));
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(framebuffer.pass)
            .framebuffer(framebuffer.raw)
            .render_area(area)
            .clear_values(&clears);
        let (width, height) = (size.width as f32, size.height as f32);
        let viewport =
            vk::Viewport::default().y(height).width(width).height(-height).max_depth(1.0);
        let Bindings { buffers, sets, .. } = &self.bindings;
        let mut layout = vk::PipelineLayout::null();
        // SAFETY: validation has kept every range within its buffer, matched each pipeline to the
        // pass, and put a pipeline and all its bindings before each draw.
        unsafe {
            device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[area]);
            let bind = |layout, slot, group: &BindGroupId, offset: &[u32]| {
                let set = std::slice::from_ref(&sets[group.index()]);
                device.cmd_bind_descriptor_sets(commands, GRAPHICS, layout, slot, set, offset);
            };
            let draw = |vertices: &Range<u32>, instances: &Range<u32>| {
                let (count, copies) =
                    (vertices.end - vertices.start, instances.end - instances.start);
                device.cmd_draw(commands, count, copies, vertices.start, instances.start);
            };
            while let Some(step) = steps.split_off_first() {
                match step {
                    Command::SetPipeline(id) => {
                        let pipeline = &self.pipelines[id.index()];
                        layout = pipeline.layout;
                        device.cmd_bind_pipeline(commands, GRAPHICS, pipeline.raw);
                    }
                    Command::SetBindGroup { slot, group, offset } => {
                        bind(layout, *slot, group, offset.as_slice());
                    }
                    Command::SetVertexBuffer { slot, buffer } => {
                        device.cmd_bind_vertex_buffers(
                            commands,
                            *slot,
                            &[buffers[buffer.index()]],
                            &[0],
                        );
                    }
                    Command::SetIndexBuffer(buffer, format) => {
                        let (buffer, kind) = (buffers[buffer.index()], conv::index_type(*format));
                        device.cmd_bind_index_buffer(commands, buffer, 0, kind);
                    }
                    Command::Draw { vertices, instances } => draw(vertices, instances),
                    Command::DrawIndexed { indices, base_vertex, instances } => device
                        .cmd_draw_indexed(
                            commands,
                            indices.end - indices.start,
                            instances.end - instances.start,
                            indices.start,
                            *base_vertex,
                            instances.start,
                        ),
                }
                // These pairs come in thousands, and cost a tenth more by way of the `match`.
                while let [
                    Command::SetBindGroup { slot, group, offset: Some(offset) },
                    Command::Draw { vertices, instances },
                    rest @ ..,
                ] = steps
                {
                    bind(layout, *slot, group, std::slice::from_ref(offset));
                    draw(vertices, instances);
                    steps = rest;
                }
            }
            device.cmd_end_render_pass(commands);
        }
    }
}

impl Renderer for Loaded<'_> {
    fn submit(&mut self, frame: &ValidFrame) -> Result<(), BackendError> {
        let index = self.in_flight.admit(frame, self.scene)?;
        let device = self.objects.device;
        // SAFETY: `admit` gives an idle slot, and only for a frame validated against this scene.
        unsafe {
            let mut free = self.slots[index].staging.bytes();
            for upload in &frame.uploads {
                let (part, rest) = free.split_at_mut(upload.bytes.len());
                part.copy_from_slice(&upload.bytes);
                free = rest;
            }
            let Slot { recorder, timer, staging } = &self.slots[index];
            recorder.submit(device, |commands| {
                timer.around(&device.raw, commands, || {
                    self.copy(commands, staging.raw, &frame.uploads);
                    for (pass, steps) in frame.encoded_passes() {
                        self.pass(commands, pass, steps);
                    }
                });
            })?;
        }
        self.in_flight.submitted(frame);
        Ok(())
    }

    fn wait(&mut self) -> Result<Completed, BackendError> {
        // SAFETY: `retire` gives a slot that has been submitted.
        self.in_flight.retire(|index| unsafe {
            self.slots[index].recorder.wait(self.objects.device)?;
            self.slots[index].timer.read(self.objects.device)
        })
    }

    fn present(&mut self, size: Size) -> Result<(), BackendError> {
        self.in_flight.check_present()?;
        let source = (self.targets.get(Target::Output), self.scene.output);
        // SAFETY: every frame draws the output, whose objects are dropped after the swapchain.
        unsafe { present(self.objects.device, &mut self.swapchain, source, size) }
    }

    fn pipeline_time(&self) -> Option<Duration> {
        Some(self.pipeline_time)
    }

    fn read(&mut self, target: Target) -> Result<Image, BackendError> {
        self.in_flight.check_read(target)?;
        let size = self.scene.attachment(target).size;
        // SAFETY: the last frame drew the target.
        unsafe { readback::read(self.objects.device, self.targets.get(target), size) }
    }
}
