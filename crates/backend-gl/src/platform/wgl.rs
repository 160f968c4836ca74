//! WGL, which has one device, and gives a modern context only through a window.

use std::num::NonZeroIsize;
use std::ptr::null;
use std::sync::Arc;

pub use glutin::api::wgl as system;
use proofmark_scene::{BackendError, PresentMode, Screen, Size};
use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, Win32WindowHandle, WindowHandle,
};
use system::display::Display;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CreateWindowExW, DestroyWindow, GWLP_HINSTANCE, GetWindowLongPtrW, WS_POPUP,
};

use super::{Opened, unavailable};

pub const NAME: &str = "WGL";
pub const REMEDY: &str = "install the GPU's driver";

/// A window that is never shown.
struct Hidden(Win32WindowHandle);

impl Hidden {
    fn new() -> Result<Self, BackendError> {
        let class = windows_sys::w!("STATIC");
        // SAFETY: the class is one of the system's, and every other pointer may be null.
        let raw =
            unsafe { CreateWindowExW(0, class, null(), WS_POPUP, 0, 0, 1, 1, 0, 0, 0, null()) };
        let failed = || unavailable(format!("no window: {}", std::io::Error::last_os_error()));
        let mut handle = Win32WindowHandle::new(NonZeroIsize::new(raw).ok_or_else(failed)?);
        // SAFETY: the window exists.
        handle.hinstance = NonZeroIsize::new(unsafe { GetWindowLongPtrW(raw, GWLP_HINSTANCE) });
        Ok(Self(handle))
    }
}

impl HasDisplayHandle for Hidden {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        Ok(DisplayHandle::windows())
    }
}

impl HasWindowHandle for Hidden {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: the window lives as long as `self`.
        Ok(unsafe { WindowHandle::borrow_raw(self.0.into()) })
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        // SAFETY: the window is this value's own, and a context never leaves its thread.
        unsafe { DestroyWindow(self.0.hwnd.get()) };
    }
}

pub fn devices() -> Result<impl Iterator<Item = Opened>, BackendError> {
    let (window, size) = (Arc::new(Hidden::new()?), Size::new(1, 1));
    let screen = Screen { window, size, mode: PresentMode::Immediate };
    Ok(std::iter::once(Ok((display_of(&screen)?, Some(screen)))))
}

pub fn display_of(screen: &Screen) -> Result<Display, BackendError> {
    let (display, window) = screen.handles()?;
    // SAFETY: a context keeps its screen, and so the window, alive.
    unsafe { Display::new(display, Some(window)) }
        .map_err(|error| unavailable(format!("{NAME} cannot use the window: {error}")))
}
