//! One window, and what its user does.

use std::sync::Arc;
use std::time::Duration;

use proofmark_scene::{BackendError, PresentMode, Screen, Size};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::Key;
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::window::{WindowAttributes, WindowId};

/// What has happened to a window.
pub(crate) enum Input {
    Closed,
    /// Its picture was lost, or its size has changed.
    Exposed,
    Key(Key),
    /// The pointer's place, as shares of the window's sides.
    Moved([f32; 2]),
    Held(bool),
}

/// A window on the desktop. A process can open only one, and only on its main thread.
pub struct Window {
    raw: Arc<winit::window::Window>,
    listener: Listener,
    events: EventLoop<()>,
}

#[derive(Default)]
struct Listener {
    wanted: Option<WindowAttributes>,
    created: Option<Result<winit::window::Window, winit::error::OsError>>,
    size: PhysicalSize<u32>,
    inputs: Vec<Input>,
}

fn unavailable(error: impl ToString) -> BackendError {
    // winit puts the place in its own sources before the reason.
    let error = error.to_string();
    let reason = error.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    BackendError::Unavailable {
        reason: format!(
            "no window can be opened: {}",
            reason.map_or(&*error, |(_, reason)| reason)
        ),
        remedy: "use a desktop session, or xvfb-run; X11 needs libxcursor1, libxi6 and libxkbcommon-x11-0".into(),
    }
}

/// Fails if there is no display. The calling process can open no window afterwards.
pub fn check_display() -> Result<(), BackendError> {
    EventLoop::new().map(drop).map_err(unavailable)
}

impl Window {
    /// Asks for a window of `size` pixels. The desktop may give another.
    pub fn open(size: Size, resizable: bool) -> Result<Self, BackendError> {
        let mut events = EventLoop::new().map_err(unavailable)?;
        let wanted = WindowAttributes::default()
            .with_title("Proofmark")
            .with_inner_size(PhysicalSize::new(size.width, size.height))
            .with_resizable(resizable);
        let mut listener = Listener { wanted: Some(wanted), ..Listener::default() };
        let raw = loop {
            let status = events.pump_app_events(Some(Duration::ZERO), &mut listener);
            match (listener.created.take(), status) {
                (Some(created), _) => break created.map_err(unavailable)?,
                (None, PumpStatus::Exit(_)) => return Err(unavailable("the display hung up")),
                (None, PumpStatus::Continue) => {}
            }
        };
        Ok(Self { raw: Arc::new(raw), listener, events })
    }

    /// What a backend presents to.
    pub fn screen(&self, mode: PresentMode) -> Screen {
        Screen { window: self.raw.clone(), size: self.size(), mode }
    }

    /// Its size in pixels, as last heard; never empty.
    pub fn size(&self) -> Size {
        Size::new(self.listener.size.width.max(1), self.listener.size.height.max(1))
    }

    /// The refresh rate of its monitor, if the system tells.
    pub fn refresh_hz(&self) -> Option<f64> {
        let millihertz = self.raw.current_monitor()?.refresh_rate_millihertz()?;
        (millihertz > 0).then(|| f64::from(millihertz) / 1e3)
    }

    /// Answers the desktop without waiting, and ignores the user unless they close the window.
    pub fn keep_alive(&mut self) -> Result<(), BackendError> {
        if self.poll(Duration::ZERO).iter().any(|input| matches!(input, Input::Closed)) {
            return Err(BackendError::Driver("the window was closed".into()));
        }
        Ok(())
    }

    /// What has happened since the last call. Waits for something for at most `patience`.
    pub(crate) fn poll(&mut self, patience: Duration) -> Vec<Input> {
        if let PumpStatus::Exit(_) = self.events.pump_app_events(Some(patience), &mut self.listener)
        {
            return vec![Input::Closed];
        }
        std::mem::take(&mut self.listener.inputs)
    }

    pub(crate) fn set_title(&self, title: &str) {
        self.raw.set_title(title);
    }
}

impl ApplicationHandler for Listener {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(wanted) = self.wanted.take() {
            let created = events.create_window(wanted);
            self.created = Some(created.inspect(|window| self.size = window.inner_size()));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.inputs.push(match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => Input::Closed,
            WindowEvent::RedrawRequested => Input::Exposed,
            WindowEvent::Resized(size) => {
                self.size = size;
                Input::Exposed
            }
            // Synthetic presses are of keys that were already down when the window got the focus.
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state, .. },
                is_synthetic: false,
                ..
            } if state.is_pressed() => Input::Key(logical_key),
            WindowEvent::CursorMoved { position, .. } => Input::Moved([
                position.x as f32 / self.size.width.max(1) as f32,
                position.y as f32 / self.size.height.max(1) as f32,
            ]),
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                Input::Held(state.is_pressed())
            }
            _ => return,
        });
    }
}
