//! A pair of timestamps around each frame in flight.

use glow::{Context as Gl, HasContext};
use proofmark_scene::{BackendError, Completed, FRAMES_IN_FLIGHT};

use crate::Api;
use crate::context::Context;
use crate::objects::Objects;

const GPU_DISJOINT: u32 = 0x8FBB;

/// Times frames by their slots. It gives no times if the context has no timestamps.
pub struct Timer<'a> {
    pairs: Vec<[glow::Query; 2]>,
    /// Whether the clock was disturbed while the frame in each slot was outstanding.
    disjoint: [bool; FRAMES_IN_FLIGHT],
    objects: Objects<'a>,
}

impl<'a> Timer<'a> {
    /// Creates the queries.
    pub fn new(context: &'a Context) -> Result<Self, BackendError> {
        context.activate()?;
        let (mut objects, mut pairs) = (Objects::new(context), Vec::new());
        if context.api == Api::Gl || context.offers("GL_EXT_disjoint_timer_query") {
            // SAFETY: the context is current.
            let mut query = || unsafe { objects.create(Gl::create_query, Gl::delete_query) };
            for _ in 0..FRAMES_IN_FLIGHT {
                pairs.push([query()?, query()?]);
            }
        }
        Ok(Self { pairs, disjoint: Default::default(), objects })
    }

    /// Times the GL calls that `draw` makes, and sends them on their way.
    ///
    /// # Safety
    /// The context is current, and `draw` leaves it so.
    pub unsafe fn around<T>(&mut self, slot: usize, draw: impl FnOnce() -> T) -> T {
        let (context, pair) = (self.objects.context, self.pairs.get(slot));
        self.disjoint[slot] = false;
        // SAFETY: as the caller promises; there are queries only where there are timestamps.
        unsafe {
            if let Some(&[start, _]) = pair {
                context.gl.query_counter(start, glow::TIMESTAMP);
                // llvmpipe stamps tile by tile, so within one batch the two stamps enclose only
                // the last tile's work.
                if context.info().software {
                    context.gl.flush();
                }
            }
            let result = draw();
            if let Some(&[_, end]) = pair {
                context.gl.query_counter(end, glow::TIMESTAMP);
            }
            context.gl.flush();
            result
        }
    }

    /// The time of the frame in `slot`, which it waits for.
    ///
    /// # Safety
    /// The context is current, and [`Timer::around`] has been called for `slot`.
    pub unsafe fn read(&mut self, slot: usize) -> Completed {
        let Some(pair) = self.pairs.get(slot) else { return Completed::default() };
        let context = self.objects.context;
        // SAFETY: as the caller promises.
        unsafe {
            let stamps = pair.map(|q| context.gl.get_query_parameter_u64(q, glow::QUERY_RESULT));
            // Reading the flag clears it, and it does not say which frame was hit.
            if context.api == Api::Gles && context.gl.get_parameter_i32(GPU_DISJOINT) != 0 {
                self.disjoint.fill(true);
            }
            if self.disjoint[slot] { Completed::default() } else { Completed::between(stamps, 1.0) }
        }
    }
}
