//! Recording, submitting and waiting for frames.

use std::time::{Duration, Instant};

use proofmark_scene::*;
use wgpu::util::StagingBelt;

use crate::device::Device;
use crate::present::Presenter;
use crate::resources::Bindings;
use crate::targets::Targets;
use crate::timer::Timer;
use crate::{conv, pipeline, readback};

/// A scene on the device.
pub struct Loaded<'a> {
    device: &'a Device,
    scene: &'a ValidResources,
    /// Made by the first frame that is presented.
    presenter: Option<Presenter<'a>>,
    bindings: Bindings,
    targets: Targets,
    pipelines: Vec<wgpu::RenderPipeline>,
    /// Reuses its staging buffers, where `Queue::write_buffer` makes one for every upload.
    belt: StagingBelt,
    timer: Timer<'a>,
    submissions: [Option<wgpu::SubmissionIndex>; FRAMES_IN_FLIGHT],
    in_flight: InFlight,
    pipeline_time: Duration,
}

impl<'a> Loaded<'a> {
    /// `device` is active.
    pub fn new(device: &'a Device, scene: &'a ValidResources) -> Result<Self, BackendError> {
        let bindings = Bindings::new(device, scene);
        // One chunk holds a frame's uploads, each padded to the mapping alignment.
        let chunk = scene.upload_bytes() as u64 + scene.buffers.len() as u64 * wgpu::MAP_ALIGNMENT;
        let start = Instant::now();
        let pipelines = pipeline::compile_all(&device.raw, scene, &bindings.layouts)?;
        let loaded = Self {
            pipeline_time: start.elapsed(),
            device,
            scene,
            presenter: None,
            targets: Targets::new(device, scene, &bindings),
            pipelines,
            bindings,
            belt: StagingBelt::new(
                device.raw.clone(),
                chunk.min(device.raw.limits().max_buffer_size),
            ),
            timer: Timer::new(device)?,
            submissions: Default::default(),
            in_flight: InFlight::default(),
        };
        // Finish the uploads now, or the first frame would be charged for them.
        device.queue.submit([]);
        device.wait(None)?;
        Ok(loaded)
    }
}

fn replay(
    pass: &mut wgpu::RenderPass,
    Bindings { buffers, groups, .. }: &Bindings,
    pipelines: &[wgpu::RenderPipeline],
    commands: &[Command],
) {
    for command in commands {
        match command {
            Command::SetPipeline(id) => pass.set_pipeline(&pipelines[id.index()]),
            Command::SetBindGroup { slot, group, offset } => {
                pass.set_bind_group(*slot, &groups[group.index()], offset.as_slice());
            }
            Command::SetVertexBuffer { slot, buffer } => {
                pass.set_vertex_buffer(*slot, buffers[buffer.index()].slice(..));
            }
            Command::SetIndexBuffer(buffer, format) => {
                pass.set_index_buffer(
                    buffers[buffer.index()].slice(..),
                    conv::index_format(*format),
                );
            }
            Command::Draw { vertices, instances } => pass.draw(vertices.clone(), instances.clone()),
            Command::DrawIndexed { indices, base_vertex, instances } => {
                pass.draw_indexed(indices.clone(), *base_vertex, instances.clone());
            }
        }
    }
}

impl Renderer for Loaded<'_> {
    fn submit(&mut self, frame: &ValidFrame) -> Result<(), BackendError> {
        let slot = self.in_flight.admit(frame, self.scene)?;
        let submission = self.timer.submit(self.device, slot, |encoder| {
            for Upload { buffer, bytes } in &frame.uploads {
                let Some(size) = wgpu::BufferSize::new(bytes.len() as u64) else { continue };
                let buffer = &self.bindings.buffers[buffer.index()];
                self.belt.write_buffer(encoder, buffer, 0, size).copy_from_slice(bytes);
            }
            self.belt.finish_and_recall_on_submit(encoder);
            for (pass, commands) in frame.encoded_passes() {
                let mut pass = self.targets.get(pass.target).begin(encoder, pass);
                replay(&mut pass, &self.bindings, &self.pipelines, commands);
            }
        })?;
        self.submissions[slot] = Some(submission);
        self.in_flight.submitted(frame);
        Ok(())
    }

    fn wait(&mut self) -> Result<Completed, BackendError> {
        self.device.adapter.activate()?;
        self.in_flight.retire(|slot| {
            self.device.wait(self.submissions[slot].take())?;
            // SAFETY: the device is active, and `retire` gives a slot that has been submitted.
            unsafe { self.timer.read(self.device, slot) }
        })
    }

    fn present(&mut self, size: Size) -> Result<(), BackendError> {
        self.in_flight.check_present()?;
        let presenter = match &mut self.presenter {
            Some(presenter) => presenter,
            none => {
                none.insert(Presenter::new(self.device, &self.targets.get(Target::Output).texture)?)
            }
        };
        presenter.present(self.scene.output, size)
    }

    fn pipeline_time(&self) -> Option<Duration> {
        Some(self.pipeline_time)
    }

    fn read(&mut self, target: Target) -> Result<Image, BackendError> {
        self.in_flight.check_read(target)?;
        readback::read(self.device, self.targets.get(target), self.scene.attachment(target).size)
    }
}

impl Drop for Loaded<'_> {
    fn drop(&mut self) {
        // Once no frame holds them, the fields are freed as they drop, with the context current.
        // Nothing can be done here about a lost device.
        let _ = self.device.adapter.activate().and_then(|()| self.device.wait(None));
    }
}
