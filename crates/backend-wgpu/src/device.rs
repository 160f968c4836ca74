//! The open device, and the errors that wgpu reports on the side.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use proofmark_scene::*;
use proofmark_shader::{Language, Stage};

use crate::adapter::Adapter;
use crate::frame::Loaded;
use crate::{Api, conv, timer};

pub struct Device {
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    errors: Receiver<String>,
    /// Errors kept for `take_messages`, when validating.
    messages: Option<RefCell<Vec<String>>>,
    /// Last, because it holds the OpenGL context.
    pub adapter: Adapter,
}

impl Device {
    pub fn open(
        api: Api,
        options: &OpenOptions,
        screen: Option<&Screen>,
    ) -> Result<Self, BackendError> {
        let adapter = Adapter::open(api, options, screen)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.raw.features() & timer::FEATURES,
            required_limits: adapter.raw.limits(),
            ..Default::default()
        };
        let (raw, queue) = pollster::block_on(adapter.raw.request_device(&descriptor))
            .map_err(|error| BackendError::Driver(format!("opening the device: {error}")))?;
        // wgpu's own handler panics. A send fails only once the device is being dropped.
        let (sender, errors) = channel();
        let lost = sender.clone();
        raw.on_uncaptured_error(Arc::new(move |error| _ = sender.send(error.to_string())));
        raw.set_device_lost_callback(move |_, why| {
            // wgpu says this of any error that it did not expect, even one that invalid SPIR-V caused.
            let why = why.replace(" (driver implementation is at fault)", "");
            _ = lost.send(format!("device lost: {why}"));
        });
        let messages = options.validate.then(RefCell::default);
        Ok(Self { raw, queue, errors, messages, adapter })
    }

    /// Fails with the first error since the last check; the later ones follow from it.
    pub fn check(&self) -> Result<(), BackendError> {
        let errors: Vec<_> = self.errors.try_iter().collect();
        let Some(first) = errors.first().cloned() else { return Ok(()) };
        if let Some(messages) = &self.messages {
            messages.borrow_mut().extend(errors);
        }
        Err(BackendError::Driver(first))
    }

    /// Waits for a submission, or for all, and runs the callbacks that this makes due.
    pub fn wait(
        &self,
        submission_index: Option<wgpu::SubmissionIndex>,
    ) -> Result<(), BackendError> {
        let polled = self.raw.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        self.check()?;
        polled.map_err(|error| BackendError::Driver(format!("waiting: {error}")))?;
        self.adapter.context.as_ref().map_or(Ok(()), |context| context.check("in wgpu"))
    }

    fn check_limits(&self, scene: &ValidResources) -> Result<(), BackendError> {
        let limits = self.raw.limits();
        scene.check_sides(limits.max_texture_dimension_2d, limits.max_texture_dimension_2d)?;
        if let Some(buffer) =
            scene.buffers.iter().find(|b| b.bytes() as u64 > limits.max_buffer_size)
        {
            return Err(BackendError::Unsupported(format!(
                "`{}` is past the device's limit of {} bytes",
                buffer.label, limits.max_buffer_size
            )));
        }
        let output =
            self.adapter.raw.get_texture_format_features(conv::format(scene.output.format));
        if !output.flags.sample_count_supported(scene.output.samples) {
            return Err(BackendError::Unsupported("the device has no 4x multisampling".into()));
        }
        let Some(context) = &self.adapter.context else { return Ok(()) };
        context.check_limits(scene)?;
        for pipeline in &scene.pipelines {
            let shader = scene.shader(pipeline.shader);
            let outputs = shader.interface(Stage::Vertex, &pipeline.vertex_entry)?.outputs;
            if outputs.iter().any(|output| output.names_first_vertex()) {
                return Err(BackendError::Unsupported(format!(
                    "{}: wgpu refuses @interpolate(flat, first) on OpenGL; `flat` means the same",
                    shader.name()
                )));
            }
        }
        Ok(())
    }

    /// wgpu reports a shader that naga cannot translate as an internal error, like a driver's fault.
    /// Translating it here tells the two apart.
    fn check_translation(&self, scene: &ValidResources) -> Result<(), BackendError> {
        for pipeline in &scene.pipelines {
            let shader = scene.shader(pipeline.shader);
            for (stage, entry) in pipeline.entries() {
                shader.wgpu_file(self.language(), stage, entry)?;
                shader.file(self.language(), stage, entry)?;
            }
        }
        Ok(())
    }
}

impl Backend for Device {
    fn device(&self) -> &DeviceInfo {
        &self.adapter.info
    }

    fn language(&self) -> Language {
        match &self.adapter.context {
            Some(gl) => Language::Glsl(gl.dialect()),
            None if self.adapter.raw.get_info().backend == wgpu::Backend::Vulkan => Language::SpirV,
            None => Language::Wgsl,
        }
    }

    fn load<'a>(
        &'a mut self,
        resources: &'a ValidResources,
    ) -> Result<Box<dyn Renderer + 'a>, BackendError> {
        self.adapter.activate()?;
        self.check_limits(resources)?;
        match Loaded::new(self, resources) {
            Ok(loaded) => Ok(Box::new(loaded)),
            Err(error) => self.check_translation(resources).and(Err(error)),
        }
    }

    fn take_messages(&mut self) -> Vec<String> {
        let mut all = self.adapter.take_messages();
        if let Some(messages) = &mut self.messages {
            all.extend(messages.get_mut().drain(..).chain(self.errors.try_iter()));
        }
        all
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // Dropping the fields deletes GL objects. Nothing can be done about a lost context.
        let _ = self.adapter.activate();
    }
}
