//! From the output to the window.

use proofmark_backend_gl::interop::TexturePresenter;
use proofmark_scene::{BackendError, FRAMES_IN_FLIGHT, Output, Screen, Size};
use wgpu::hal::{api::Gles, gles::TextureInner};
use wgpu::{CurrentSurfaceTexture as Current, TextureFormat};

use crate::blit::Blit;
use crate::conv;
use crate::device::Device;

/// A window that is being dragged larger can outdate several configurations in a row.
const MOST_TRIES: usize = 16;

/// A window's surface. Fields drop in order, so the window goes last.
pub struct WindowSurface {
    raw: wgpu::Surface<'static>,
    formats: Vec<TextureFormat>,
    screen: Screen,
}

impl WindowSurface {
    pub fn new(
        instance: &wgpu::Instance,
        adapter: &wgpu::Adapter,
        screen: &Screen,
    ) -> Result<Self, BackendError> {
        let (display, raw_window_handle) = screen.handles()?;
        let target = wgpu::SurfaceTargetUnsafe::RawHandle {
            raw_display_handle: Some(display),
            raw_window_handle,
        };
        // SAFETY: the clone of `screen` keeps the handles valid for as long as the surface.
        let raw = unsafe { instance.create_surface_unsafe(target) }
            .map_err(|error| BackendError::Driver(format!("creating a surface: {error}")))?;
        let wgpu::SurfaceCapabilities { formats, present_modes, .. } =
            raw.get_capabilities(adapter);
        if formats.is_empty() {
            return Err(BackendError::Unsupported(
                "the device cannot present to this display".into(),
            ));
        }
        screen.check_mode(|mode| present_modes.contains(&conv::present_mode(mode)))?;
        Ok(Self { raw, formats, screen: screen.clone() })
    }
}

pub enum Presenter<'a> {
    Surface(Box<SurfacePresenter<'a>>),
    /// wgpu has no surface for a context that it is handed, so the context's own is used.
    Gl(TexturePresenter<'a>),
}

impl<'a> Presenter<'a> {
    pub fn new(device: &'a Device, output: &wgpu::Texture) -> Result<Self, BackendError> {
        if let Some(context) = &device.adapter.context
            // SAFETY: the texture is only read.
            && let Some(hal) = unsafe { output.as_hal::<Gles>() }
            && let TextureInner::Texture { raw, .. } = hal.inner
        {
            return TexturePresenter::new(context, raw).map(Self::Gl);
        }
        Ok(Self::Surface(Box::new(SurfacePresenter::new(device, output)?)))
    }

    pub fn present(&mut self, output: Output, size: Size) -> Result<(), BackendError> {
        match self {
            Self::Surface(presenter) => presenter.present(size),
            Self::Gl(presenter) => presenter.present(output, size),
        }
    }
}

pub struct SurfacePresenter<'a> {
    device: &'a Device,
    surface: &'a WindowSurface,
    /// The one that takes the output's bytes unchanged.
    format: TextureFormat,
    blit: Blit,
    configured: Option<Size>,
}

impl<'a> SurfacePresenter<'a> {
    fn new(device: &'a Device, output: &wgpu::Texture) -> Result<Self, BackendError> {
        let surface = device.adapter.surface.as_ref().ok_or_else(BackendError::no_screen)?;
        let own = output.format();
        let swapped = if own == TextureFormat::Rgba8UnormSrgb {
            TextureFormat::Bgra8UnormSrgb
        } else {
            TextureFormat::Bgra8Unorm
        };
        let format = ([swapped, own].into_iter().find(|format| surface.formats.contains(format)))
            .ok_or_else(|| {
            BackendError::Unsupported(format!("the window takes no copy of {own:?}"))
        })?;
        let blit = Blit::new(&device.raw, output, format)?;
        Ok(Self { device, surface, format, blit, configured: None })
    }

    fn configure(&mut self, size: Size) -> Result<(), BackendError> {
        let configuration = wgpu::SurfaceConfiguration {
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            format: self.format,
            color_space: wgpu::SurfaceColorSpace::Auto,
            width: size.width,
            height: size.height,
            present_mode: conv::present_mode(self.surface.screen.mode),
            desired_maximum_frame_latency: FRAMES_IN_FLIGHT as u32,
            alpha_mode: wgpu::CompositeAlphaMode::Auto,
            view_formats: Vec::new(),
        };
        self.surface.raw.configure(&self.device.raw, &configuration);
        self.device.check().inspect(|()| self.configured = Some(size))
    }

    fn present(&mut self, size: Size) -> Result<(), BackendError> {
        let Device { raw, queue, .. } = self.device;
        for _ in 0..MOST_TRIES {
            if self.configured != Some(size) {
                self.configure(size)?;
            }
            match self.surface.raw.get_current_texture() {
                Current::Success(image) | Current::Suboptimal(image) => {
                    let mut encoder = raw.create_command_encoder(&Default::default());
                    self.blit.record(&mut encoder, &image.texture);
                    queue.submit([encoder.finish()]);
                    queue.present(image);
                    return self.device.check();
                }
                Current::Occluded => return Ok(()),
                Current::Timeout => {}
                Current::Outdated => self.configured = None,
                Current::Lost | Current::Validation => break,
            }
        }
        self.device.check()?;
        Err(BackendError::Driver("presenting: the window gives no image".into()))
    }
}
