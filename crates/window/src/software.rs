//! Presenting for a backend whose images are in memory.

use std::num::NonZeroU32;
use std::sync::Arc;

use proofmark_scene::*;
use proofmark_shader::Language;

type Surface = softbuffer::Surface<Arc<dyn NativeWindow>, Arc<dyn NativeWindow>>;

fn failed(error: softbuffer::SoftBufferError) -> BackendError {
    BackendError::Driver(format!("presenting: {error}"))
}

/// Lets `backend`, which draws within `submit`, present to `screen`. It cannot wait for a refresh.
pub fn present_from_memory(
    backend: Box<dyn Backend>,
    screen: &Screen,
) -> Result<Box<dyn Backend>, BackendError> {
    screen.check_mode(|mode| mode == PresentMode::Immediate)?;
    let context = softbuffer::Context::new(screen.window.clone()).map_err(failed)?;
    let surface = Surface::new(&context, screen.window.clone()).map_err(failed)?;
    Ok(Box::new(Software { backend, surface }))
}

struct Software {
    backend: Box<dyn Backend>,
    surface: Surface,
}

impl Backend for Software {
    fn device(&self) -> &DeviceInfo {
        self.backend.device()
    }

    fn language(&self) -> Language {
        self.backend.language()
    }

    fn load<'a>(
        &'a mut self,
        resources: &'a ValidResources,
    ) -> Result<Box<dyn Renderer + 'a>, BackendError> {
        let (renderer, in_flight) = (self.backend.load(resources)?, InFlight::default());
        Ok(Box::new(Loaded { renderer, resources, in_flight, surface: &mut self.surface }))
    }

    fn take_messages(&mut self) -> Vec<String> {
        self.backend.take_messages()
    }
}

struct Loaded<'a> {
    /// It is waited for at once, so that its output can be read at any time.
    renderer: Box<dyn Renderer + 'a>,
    resources: &'a ValidResources,
    in_flight: InFlight,
    surface: &'a mut Surface,
}

impl Renderer for Loaded<'_> {
    fn submit(&mut self, frame: &ValidFrame) -> Result<(), BackendError> {
        self.in_flight.admit(frame, self.resources)?;
        self.renderer.submit(frame)?;
        self.renderer.wait()?;
        self.in_flight.submitted(frame);
        Ok(())
    }

    fn wait(&mut self) -> Result<Completed, BackendError> {
        self.in_flight.retire(|_| Ok(Completed::default()))
    }

    fn read(&mut self, target: Target) -> Result<Image, BackendError> {
        self.in_flight.check_read(target)?;
        self.renderer.read(target)
    }

    fn present(&mut self, size: Size) -> Result<(), BackendError> {
        let image = self.renderer.read(Target::Output)?;
        let [Some(width), Some(height)] = [size.width, size.height].map(NonZeroU32::new) else {
            return Ok(());
        };
        self.surface.resize(width, height).map_err(failed)?;
        let mut buffer = self.surface.buffer_mut().map_err(failed)?;
        let nearest = |index: u32, to: u32, from: u32| ((2 * index + 1) * from / (2 * to)) as usize;
        let columns: Vec<_> =
            (0..size.width).map(|x| nearest(x, size.width, image.size.width)).collect();
        for (y, row) in (0..).zip(buffer.chunks_exact_mut(columns.len())) {
            let source = &image.pixels
                [nearest(y, size.height, image.size.height) * image.size.width as usize..];
            for (pixel, &x) in row.iter_mut().zip(&columns) {
                let [red, green, blue, _] = source[x];
                *pixel = u32::from_be_bytes([0, red, green, blue]);
            }
        }
        buffer.present().map_err(failed)
    }
}
