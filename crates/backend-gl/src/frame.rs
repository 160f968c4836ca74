//! Submitting and waiting for frames.

use std::time::{Duration, Instant};

use glow::{Context as Gl, HasContext};
use proofmark_scene::*;

use crate::context::Context;
use crate::device::Features;
use crate::objects::Objects;
use crate::pipeline::{Compiled, compile_all};
use crate::present::present;
use crate::readback;
use crate::replay::{Inputs, Rebased, Replay};
use crate::resources::Bindings;
use crate::targets::{Surface, Targets};
use crate::timer::Timer;

/// A scene in the context.
pub struct Loaded<'a> {
    scene: &'a ValidResources,
    features: Features,
    bindings: Bindings,
    targets: Targets,
    pipelines: Vec<Compiled>,
    rebased: Rebased,
    fences: [Option<glow::Fence>; FRAMES_IN_FLIGHT],
    timer: Timer<'a>,
    in_flight: InFlight,
    pipeline_time: Duration,
    objects: Objects<'a>,
}

impl<'a> Loaded<'a> {
    pub fn new(
        context: &'a Context,
        features: Features,
        scene: &'a ValidResources,
    ) -> Result<Self, BackendError> {
        context.activate()?;
        let mut objects = Objects::new(context);
        // SAFETY: the context is current, and `features` were read from it.
        unsafe {
            let bindings = Bindings::new(&mut objects, scene)?;
            let buffer = objects.create(Gl::create_buffer, Gl::delete_buffer)?;
            let start = Instant::now();
            let pipelines = compile_all(&mut objects, features, scene)?;
            Ok(Self {
                pipeline_time: start.elapsed(),
                scene,
                features,
                targets: Targets::new(&mut objects, scene, &bindings)?,
                bindings,
                pipelines,
                rebased: Rebased { buffer, bytes: Vec::new() },
                fences: Default::default(),
                timer: Timer::new(context)?,
                in_flight: InFlight::default(),
                objects,
            })
        }
    }
}

/// Clears a surface, calls `draw`, then resolves it and drops what is not kept.
///
/// # Safety
/// The context is current, and has `features`.
unsafe fn within_pass(
    gl: &Gl,
    features: Features,
    (surface, size): (&Surface, Size),
    pass: &Pass,
    draw: impl FnOnce(),
) {
    let (width, height) = (size.width as i32, size.height as i32);
    let depth = pass.clear_depth.zip(surface.with_depth);
    // SAFETY: as the caller promises.
    unsafe {
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(depth.map_or(surface.plain, |(_, raw)| raw)));
        gl.viewport(0, 0, width, height);
        gl.clear_buffer_f32_slice(glow::COLOR, 0, &pass.clear_color);
        if let Some((value, _)) = depth {
            // The mask that the last pipeline left would apply to the clear.
            gl.depth_mask(true);
            gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[value]);
        }
        draw();
        if surface.resolved.is_some() {
            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, surface.resolved);
            let (mask, filter) = (glow::COLOR_BUFFER_BIT, glow::NEAREST);
            gl.blit_framebuffer(0, 0, width, height, 0, 0, width, height, mask, filter);
        }
        let spent: &[u32] = match (surface.resolved, depth.filter(|_| !surface.keeps_depth)) {
            (None, None) => &[],
            (None, Some(_)) => &[glow::DEPTH_ATTACHMENT],
            (Some(_), None) => &[glow::COLOR_ATTACHMENT0],
            (Some(_), Some(_)) => &[glow::COLOR_ATTACHMENT0, glow::DEPTH_ATTACHMENT],
        };
        if features.invalidate && !spent.is_empty() {
            gl.invalidate_framebuffer(glow::READ_FRAMEBUFFER, spent);
        }
    }
}

impl Renderer for Loaded<'_> {
    fn submit(&mut self, frame: &ValidFrame) -> Result<(), BackendError> {
        let copy = self.in_flight.admit(frame, self.scene)?;
        self.objects.context.activate()?;
        let Self { scene, features, ref bindings, ref pipelines, .. } = *self;
        let gl = &self.objects.context.gl;
        let inputs = Inputs { gl, features, scene, bindings, pipelines, copy };
        // SAFETY: the context is current, and the frame was validated against this scene.
        let fence = unsafe {
            self.timer.around(copy, || {
                for upload in &frame.uploads {
                    let buffer = bindings.buffers[upload.buffer.index()][copy];
                    gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(buffer));
                    gl.buffer_sub_data_u8_slice(glow::COPY_WRITE_BUFFER, 0, &upload.bytes);
                }
                for (pass, commands) in frame.encoded_passes() {
                    let target =
                        (self.targets.get(pass.target), scene.attachment(pass.target).size);
                    let draw = || Replay::run(inputs, &mut self.rebased, commands);
                    within_pass(gl, features, target, pass, draw);
                }
                gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0)
            })
        };
        self.fences[copy] = Some(fence.map_err(BackendError::Driver)?);
        self.in_flight.submitted(frame);
        Ok(())
    }

    fn wait(&mut self) -> Result<Completed, BackendError> {
        let context = self.objects.context;
        context.activate()?;
        // SAFETY: the context is current, and `retire` gives a slot that has been submitted.
        self.in_flight.retire(|slot| unsafe {
            if let Some(fence) = self.fences[slot].take() {
                // A wait that fails sets an error, which `check` reports.
                while context.gl.client_wait_sync(fence, 0, i32::MAX) == glow::TIMEOUT_EXPIRED {}
                context.gl.delete_sync(fence);
            }
            let completed = self.timer.read(slot);
            // Asking for errors stalls a threaded driver, so it is done here and not in `submit`.
            context.check("drawing a frame").map(|()| completed)
        })
    }

    fn present(&mut self, size: Size) -> Result<(), BackendError> {
        self.in_flight.check_present()?;
        present(
            self.objects.context,
            self.targets.get(Target::Output).stored(),
            self.scene.output,
            size,
        )
    }

    fn pipeline_time(&self) -> Option<Duration> {
        Some(self.pipeline_time)
    }

    fn read(&mut self, target: Target) -> Result<Image, BackendError> {
        self.in_flight.check_read(target)?;
        let size = self.scene.attachment(target).size;
        readback::read(self.objects.context, self.targets.get(target).stored(), size)
    }
}

impl Drop for Loaded<'_> {
    fn drop(&mut self) {
        let gl = &self.objects.context.gl;
        if self.objects.context.activate().is_ok() {
            // SAFETY: the context is current. GL deletes nothing that is still in use, so the
            // bindings that would keep this scene's objects alive are undone.
            unsafe {
                gl.finish();
                gl.use_program(None);
                self.fences.iter().flatten().for_each(|&fence| gl.delete_sync(fence));
            }
        }
    }
}
