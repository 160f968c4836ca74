//! Which frame is shown, and the pointer log up to it.

use proofmark_scene::{Moment, Pointer};

pub struct Playback {
    pub moment: Moment,
    pub is_paused: bool,
    position: Option<[f32; 2]>,
    is_held: bool,
}

impl Playback {
    pub fn new(frame: u32, is_paused: bool) -> Self {
        Self { moment: Moment::at(frame), is_paused, position: None, is_held: false }
    }

    pub fn forward(&mut self) {
        self.moment.frame = self.moment.frame.saturating_add(1);
        if self.is_held {
            self.log();
        }
    }

    /// What the pointer did in the frame that is left is undone.
    pub fn back(&mut self) {
        let frame = self.moment.frame.saturating_sub(1);
        self.moment.frame = frame;
        self.moment.pointer.retain(|pointer| pointer.frame <= frame);
    }

    pub fn move_pointer(&mut self, position: [f32; 2]) {
        self.position = Some(position);
        self.log();
    }

    pub fn hold_pointer(&mut self, is_held: bool) {
        self.is_held = is_held;
        self.log();
    }

    /// A frame has one entry. It counts as held even if a click began and ended within the frame.
    fn log(&mut self) {
        let (Some(position), frame) = (self.position, self.moment.frame) else { return };
        let earlier = self.moment.pointer.pop_if(|pointer| pointer.frame == frame);
        let held = self.is_held || earlier.is_some_and(|pointer| pointer.held);
        self.moment.pointer.push(Pointer { frame, position, held });
    }
}
