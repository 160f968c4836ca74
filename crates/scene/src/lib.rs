//! Proofmark's vocabulary: scenes, frames, backends and their validation.
//!
//! A [`Scene`] returns plain data: [`Resources`] once, then a [`Frame`] for any frame index.
//! [`ValidResources`] and [`ValidFrame`] are that data after the one validation pass, and are all
//! that a [`Backend`] accepts, so no backend checks an index or an offset itself.
//!
//! Names and conventions are WebGPU's: depth runs from 0 to 1 and row 0 is the top row.

mod backend;
mod frame;
mod image;
pub mod limits;
mod pipeline;
mod resources;
mod screen;
mod validate;

pub use backend::*;
pub use frame::*;
pub use image::*;
pub use pipeline::*;
pub use resources::*;
pub use screen::*;
pub use validate::{Command, InvalidScene, ValidFrame, ValidResources};

/// Frames per second of scene time. Animation never depends on the wall clock.
pub const FRAME_RATE: u32 = 60;

/// Which frame of a scene is wanted.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Moment {
    /// The frame's index, from 0.
    pub frame: u32,
    /// The pointer log, oldest first: an entry for each frame up to this one in which the pointer
    /// moved or was held down. It is empty outside the window.
    pub pointer: Vec<Pointer>,
}

/// The pointer during one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pointer {
    /// The frame's index.
    pub frame: u32,
    /// Its place from the top left corner, as shares of the image's width and height.
    pub position: [f32; 2],
    /// Whether its first button is down.
    pub held: bool,
}

impl Moment {
    /// The moment of frame `frame`.
    pub fn at(frame: u32) -> Self {
        Self { frame, pointer: Vec::new() }
    }

    /// Scene time, at a fixed step of 1/[`FRAME_RATE`] s.
    pub fn seconds(&self) -> f64 {
        f64::from(self.frame) / f64::from(FRAME_RATE)
    }
}

/// Something to draw. Both methods must be pure: every worker process builds the scene for itself,
/// and all must arrive at the same bytes.
pub trait Scene: Send + Sync {
    /// What is created once, before the first frame.
    fn resources(&self) -> Resources;

    /// The uploads and passes of one frame.
    fn frame(&self, moment: &Moment) -> Frame;

    /// What its user should be told, such as a missing file that got a default. One line each.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A scene whose frames are all the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Still {
    /// What the frame refers to.
    pub resources: Resources,
    /// The frame.
    pub frame: Frame,
}

impl Still {
    /// One frame of `scene`.
    pub fn of(scene: &dyn Scene, moment: &Moment) -> Self {
        Self { resources: scene.resources(), frame: scene.frame(moment) }
    }
}

impl Scene for Still {
    fn resources(&self) -> Resources {
        self.resources.clone()
    }

    fn frame(&self, _: &Moment) -> Frame {
        self.frame.clone()
    }
}
