//! The backend: a context, and the choice among the ways to draw that its version leaves.

use proofmark_scene::*;
use proofmark_shader::{GlslOptions, Language};

use crate::context::Context;
use crate::frame::Loaded;

/// What is newer than GL 3.3 or GLES 3.0, and is used where it exists.
#[derive(Clone, Copy)]
pub struct Features {
    pub dialect: GlslOptions,
    pub base_instance: bool,
    pub base_vertex: bool,
    /// Whether a vertex array keeps attribute formats apart from buffers.
    pub vertex_bindings: bool,
    pub invalidate: bool,
}

pub struct Device {
    context: Context,
    features: Features,
}

impl Device {
    /// `context` is current.
    pub fn new(context: Context) -> Result<Self, BackendError> {
        let remap_clip_space = !context.set_clip_control();
        let features = Features {
            dialect: GlslOptions { remap_clip_space, ..context.dialect() },
            base_instance: context.has_base_instance(),
            base_vertex: context.is_at_least((3, 2), (3, 2)),
            vertex_bindings: context.is_at_least((4, 3), (3, 1)),
            invalidate: context.is_at_least((4, 3), (3, 0)),
        };
        context.check("opening the device")?;
        Ok(Self { context, features })
    }
}

impl Backend for Device {
    fn device(&self) -> &DeviceInfo {
        self.context.info()
    }

    fn language(&self) -> Language {
        Language::Glsl(self.features.dialect)
    }

    fn load<'a>(
        &'a mut self,
        resources: &'a ValidResources,
    ) -> Result<Box<dyn Renderer + 'a>, BackendError> {
        self.context.check_limits(resources)?;
        let loaded = Loaded::new(&self.context, self.features, resources);
        self.context.check("loading the scene")?;
        Ok(Box::new(loaded?))
    }

    fn take_messages(&mut self) -> Vec<String> {
        self.context.take_messages()
    }
}
