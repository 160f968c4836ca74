//! A window for a backend to present to.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use serde::{Deserialize, Serialize};

use crate::{BackendError, Size};

/// A window of any toolkit.
pub trait NativeWindow: HasDisplayHandle + HasWindowHandle + Send + Sync {}

impl<T: HasDisplayHandle + HasWindowHandle + Send + Sync> NativeWindow for T {}

/// Where and how a backend presents.
#[derive(Clone)]
pub struct Screen {
    /// The window.
    pub window: Arc<dyn NativeWindow>,
    /// Its size when the backend is opened.
    pub size: Size,
    /// When frames reach it.
    pub mode: PresentMode,
}

impl Screen {
    /// The system's handles, which are valid while any clone of the screen lives.
    pub fn handles(&self) -> Result<(RawDisplayHandle, RawWindowHandle), BackendError> {
        let lost = |error| BackendError::Driver(format!("the window has no handle: {error}"));
        let display = self.window.display_handle().map_err(lost)?;
        Ok((display.as_raw(), self.window.window_handle().map_err(lost)?.as_raw()))
    }

    /// Refuses a mode that is not offered, since times in another mode would mean something else.
    pub fn check_mode(&self, is_offered: impl Fn(PresentMode) -> bool) -> Result<(), BackendError> {
        if is_offered(self.mode) {
            return Ok(());
        }
        let offered = PresentMode::ALL.into_iter().filter(|&mode| is_offered(mode));
        let offered: Vec<_> = offered.map(PresentMode::name).collect();
        Err(BackendError::Unsupported(format!(
            "the backend has no present mode {} on this display, only {}",
            self.mode,
            offered.join(" and ")
        )))
    }
}

/// When a presented frame reaches the display. The names are Vulkan's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PresentMode {
    /// At once, which may tear.
    Immediate,
    /// At the next refresh, unless a newer frame has replaced it.
    Mailbox,
    /// One frame at each refresh, so drawing waits for the display.
    Fifo,
}

impl PresentMode {
    /// Every mode.
    pub const ALL: [Self; 3] = [Self::Immediate, Self::Mailbox, Self::Fifo];

    /// The name that users type.
    pub fn name(self) -> &'static str {
        match self {
            Self::Immediate => "immediate",
            Self::Mailbox => "mailbox",
            Self::Fifo => "fifo",
        }
    }
}

impl fmt::Display for PresentMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for PresentMode {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_named = |mode: &Self| mode.name().eq_ignore_ascii_case(name.trim());
        Self::ALL.into_iter().find(is_named).ok_or("expected immediate, mailbox or fifo")
    }
}
