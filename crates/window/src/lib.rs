//! Proofmark's window, and the live view of a scene.
//!
//! A [`Window`] is polled, and calls nothing back, so the timing loop and the [`View`] each keep
//! their own loop. Backends present to it through its [`Screen`](proofmark_scene::Screen).

mod playback;
mod software;
mod title;
mod view;
mod window;

pub use software::present_from_memory;
pub use view::{View, ViewError};
pub use window::{Window, check_display};
