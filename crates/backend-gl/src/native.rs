//! A context of the system's own kind, with or without a window.

use std::ffi::{CString, c_void};
use std::num::NonZeroU32;

use glutin::config::{self, ColorBufferType, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, Robustness, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{SurfaceAttributesBuilder, SwapInterval, WindowSurface};
use proofmark_scene::{BackendError, PresentMode, Screen, Size};

use crate::Api;
use crate::platform::system::{context::PossiblyCurrentContext, display::Display, surface};
use crate::platform::{self, unavailable};

type Surface = surface::Surface<WindowSurface>;

const EIGHT_BIT_RGB: ColorBufferType = ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 };

/// A context. Fields drop in order, so the window goes last.
pub struct Native {
    context: PossiblyCurrentContext,
    surface: Option<Surface>,
    _screen: Option<Screen>,
}

fn sides(Size { width, height }: Size) -> [NonZeroU32; 2] {
    [width, height].map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN))
}

fn during(action: &str) -> impl Fn(glutin::error::Error) -> BackendError {
    move |error| BackendError::Driver(format!("{action}: {error}"))
}

impl Native {
    /// For each device in turn, a new and current context or the reason that there is none. Mesa
    /// lists devices that it cannot drive, NVIDIA's among them, so failures are ordinary.
    pub fn each(
        api: Api,
        debug: bool,
    ) -> Result<impl Iterator<Item = Result<Self, String>>, BackendError> {
        Ok(platform::devices()?.map(move |device| {
            let (display, hidden) = device?;
            Self::new(&display, hidden, api, debug)
        }))
    }

    /// A new and current context on the device that drives the window.
    pub fn on_screen(api: Api, debug: bool, screen: &Screen) -> Result<Self, BackendError> {
        screen.check_mode(|mode| mode != PresentMode::Mailbox)?;
        let display = platform::display_of(screen)?;
        let native = Self::new(&display, Some(screen.clone()), api, debug).map_err(unavailable)?;
        let interval = match screen.mode {
            PresentMode::Fifo => SwapInterval::Wait(NonZeroU32::MIN),
            _ => SwapInterval::DontWait,
        };
        let set = native.surface()?.set_swap_interval(&native.context, interval);
        set.map_err(during("setting the swap interval"))?;
        Ok(native)
    }

    fn new(
        display: &Display,
        screen: Option<Screen>,
        api: Api,
        debug: bool,
    ) -> Result<Self, String> {
        let (bit, floor, versions): (_, _, &[_]) = match api {
            Api::Gl => (
                config::Api::OPENGL,
                "OpenGL 3.3",
                &[(4, 6), (4, 5), (4, 4), (4, 3), (4, 2), (4, 1), (4, 0), (3, 3)],
            ),
            Api::Gles => (config::Api::GLES3, "OpenGL ES 3.0", &[(3, 2), (3, 1), (3, 0)]),
        };
        let handles =
            screen.as_ref().map(Screen::handles).transpose().map_err(|e| e.to_string())?;
        let window = handles.map(|(_, window)| window);
        let template =
            ConfigTemplateBuilder::new().with_api(bit).with_depth_size(0).with_stencil_size(0);
        let template = match window {
            Some(window) => template.compatible_with_native_window(window).with_alpha_size(0),
            None => template.with_surface_type(ConfigSurfaceTypes::empty()),
        };
        // SAFETY: `screen` keeps the window alive.
        let configs = unsafe { display.find_configs(template.build()) };
        let mut configs = configs.into_iter().flatten();
        // A compositor would blend a window that has alpha with the desktop.
        let config = match window {
            Some(_) => configs
                .filter(|config| config.color_buffer_type() == Some(EIGHT_BIT_RGB))
                .min_by_key(|config| (config.num_samples(), config.alpha_size())),
            None => configs.next(),
        };
        let config = config.ok_or_else(|| format!("no configuration for {floor}"))?;
        // NVIDIA gives exactly the version asked for, so the highest is tried first.
        // Access is robust wherever it can be, as it is in both Vulkan backends.
        let tries = [Robustness::RobustLoseContextOnReset, Robustness::NotRobust];
        let mut tries = versions.iter().flat_map(|version| tries.map(|access| (version, access)));
        let context = tries.find_map(|(&(major, minor), access)| {
            let version = Some(Version::new(major, minor));
            let api = if api == Api::Gl {
                ContextApi::OpenGl(version)
            } else {
                ContextApi::Gles(version)
            };
            let attributes = ContextAttributesBuilder::new()
                .with_context_api(api)
                .with_robustness(access)
                .with_debug(debug);
            // SAFETY: the window, if there is one, outlives the context.
            unsafe { display.create_context(&config, &attributes.build(window)) }.ok()
        });
        let context = context.ok_or_else(|| format!("no context for {floor} or later"))?;
        let surface = window.zip(screen.as_ref()).map(|(window, screen)| {
            let [width, height] = sides(screen.size);
            let attributes = SurfaceAttributesBuilder::<WindowSurface>::new();
            // SAFETY: `screen` keeps the window alive for as long as the surface.
            unsafe {
                display.create_window_surface(&config, &attributes.build(window, width, height))
            }
        });
        let surface = surface.transpose().map_err(|error| error.to_string())?;
        let native =
            Self { context: context.treat_as_possibly_current(), surface, _screen: screen };
        native.activate().map_err(|error| error.to_string())?;
        Ok(native)
    }

    pub fn activate(&self) -> Result<(), BackendError> {
        if self.context.is_current() {
            return Ok(());
        }
        let made = match &self.surface {
            Some(surface) => self.context.make_current(surface),
            None => self.context.make_current_surfaceless(),
        };
        made.map_err(during("making the context current"))
    }

    fn surface(&self) -> Result<&Surface, BackendError> {
        self.surface.as_ref().ok_or_else(BackendError::no_screen)
    }

    /// Shows what `draw` puts into the window's framebuffer, which is of `size`.
    pub fn present(&self, size: Size, draw: impl FnOnce()) -> Result<(), BackendError> {
        let (surface, [width, height]) = (self.surface()?, sides(size));
        self.activate()?;
        surface.resize(&self.context, width, height);
        draw();
        surface.swap_buffers(&self.context).map_err(during("presenting"))
    }

    /// The address of a function. It may be non-null even if the context lacks the function.
    pub fn address(&self, name: &str) -> *const c_void {
        let display = self.context.display();
        CString::new(name).map_or(std::ptr::null(), |name| display.get_proc_address(&name))
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        // A context is not freed while it is current. Nothing can be done about a failure.
        if self.context.is_current() {
            let _ = self.context.make_not_current_in_place();
        }
    }
}
