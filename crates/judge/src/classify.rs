//! Sorts the pixels of one image into confirmed, wrong and unchecked.
//!
//! A pixel that equals the nominal one is confirmed, and only the others are bounded. They go first
//! down the likeliest path through their shader, and down the rest only if that does not give them.

use proofmark_raster::{Allowed, Blame, Bounder, Explore, Outcome, Reason, ReferenceError};
use proofmark_scene::Image;
use rayon::prelude::*;

use crate::nominal::{CHUNK, NominalPass, Origin};
use crate::queue::Queue;
use crate::sample::Sample;

/// A box is tight if it is no wider than this many 8-bit levels.
pub const TIGHT_LEVELS: u8 = 16;
/// Where the bounds are loose, a pixel is confirmed within this many levels of the nominal one.
pub const NEAR_LEVELS: u8 = 4;
/// The greatest share of a pass's drawn pixels that may be unchecked in a frame that passes.
pub const MAX_UNCHECKED_SHARE: f64 = 0.005;

/// Once a pass is out of reach, bounding stops at so many operations, and so many more for each
/// pixel. That is enough for all of an ordinary scene, and a sample of a costly shader.
const BUDGET: [u64; 2] = [2_000_000, 24];
/// A round of fewer pixels would leave most of its lanes idle.
const SMALLEST_ROUND: usize = 16;
/// While a pass is in reach, each round has at least this many times the pixels of the last.
const GROWTH: usize = 4;

/// How far to go with an image that cannot pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Effort {
    /// A seeded sample of the remaining pixels is bounded, within a fixed number of operations.
    #[default]
    Sample,
    /// Every pixel that differs from the nominal image is.
    Everything,
}

/// A pixel that lies in none of its boxes.
#[derive(Clone, Copy)]
pub struct Wrong {
    pub pixel: u32,
    /// By how many levels it misses the nearest.
    pub miss_levels: u8,
    /// Whether it would lie in one but for its alpha.
    pub is_alpha_alone: bool,
}

/// A pixel, with what leaves room for its colour.
pub type Doubted = (u32, Origin);

/// Every pixel that is not plainly confirmed.
#[derive(Default)]
pub struct Classes {
    pub wrong: Vec<Wrong>,
    /// Near the nominal colour, in a loose box.
    pub loose: Vec<Doubted>,
    /// Far from it, where a close decision has moved an edge.
    pub edges: Vec<Doubted>,
    /// Far from it, where the bounds cannot say who is right.
    pub unchecked: Vec<Doubted>,
    /// Different from it, and left without a full answer.
    pub unbounded: Vec<u32>,
    /// The pixels that differ from the clear colour, in the nominal image or in this one.
    pub drawn_pixels: u64,
}

enum Class {
    Wrong(Wrong),
    Loose(Doubted),
    Edge(Doubted),
    Unchecked(Doubted),
    /// Outside its boxes so far, with paths left to follow; and whether those could confirm it.
    Pending(u32, Option<Origin>),
}

/// The largest difference in any channel.
#[inline]
pub fn contrast(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4).map(|channel| a[channel].abs_diff(b[channel])).fold(0, u8::max)
}

/// The pixels in which two images differ.
pub fn differences(a: &Image, b: &Image) -> Vec<u32> {
    let chunks = a.pixels.par_chunks(CHUNK).zip(b.pixels.par_chunks(CHUNK)).enumerate();
    let within = chunks.map(|(chunk, (a, b))| {
        let runs = a.chunks(16).zip(b.chunks(16)).zip(((chunk * CHUNK) as u32..).step_by(16));
        let pixels = runs.filter(|((a, b), _)| a != b).flat_map(|((a, b), first)| {
            (first..).zip(a.iter().zip(b)).filter(|(_, (a, b))| a != b).map(|(pixel, _)| pixel)
        });
        pixels.collect::<Vec<_>>()
    });
    within.collect::<Vec<_>>().concat()
}

/// `None` if the pixel is confirmed.
fn classify(classifier: &Classifier, allowed: Allowed) -> Option<Class> {
    let (&Classifier { subject, actual, expected, .. }, pixel) = (classifier, allowed.pixel);
    let (color, nominal) = (actual.pixels[pixel as usize], expected.pixels[pixel as usize]);
    let is_near = contrast(color, nominal) <= NEAR_LEVELS;
    let is_tight = |outcome: &Outcome| outcome.color.width() <= TIGHT_LEVELS;
    let holding = allowed.outcomes.iter().filter(|outcome| outcome.color.holds(color));
    let Some(best) = holding
        .min_by_key(|one| (!is_tight(one), !one.color.holds(nominal), one.loss != Blame::NONE))
    else {
        if !allowed.is_complete {
            let lost = allowed.outcomes.iter().find(|one| one.loss != Blame::NONE && !is_near);
            return Some(Class::Pending(pixel, lost.map(|one| subject.origin(one, one.loss))));
        }
        let [r, g, b, _] = color;
        let is_alpha_alone = allowed.boxes().any(|one| one.holds([r, g, b, one.low[3]]));
        let miss_levels = allowed.distance(color);
        return Some(Class::Wrong(Wrong { pixel, miss_levels, is_alpha_alone }));
    };
    let is_close = best.decision != Blame::NONE;
    let is_on_an_edge =
        best.decision.reason() == Reason::Edge && is_tight(best) && best.loss == Blame::NONE;
    // Each image has the other's colour right beside the pixel.
    let has_moved = || {
        [(expected, color), (actual, nominal)].into_iter().all(|(image, color)| {
            (subject.around(pixel, 1))
                .any(|at| contrast(image.pixels[at as usize], color) <= NEAR_LEVELS)
        })
    };
    if color == nominal || is_tight(best) && (is_near || best.color.holds(nominal)) {
        None
    } else if is_near {
        Some(Class::Loose((pixel, subject.origin(best, best.loss))))
    } else if is_close && (is_on_an_edge || has_moved()) {
        Some(Class::Edge((pixel, subject.origin(best, best.decision))))
    } else {
        let blame = if is_tight(best) { best.decision.or(best.loss) } else { best.loss };
        Some(Class::Unchecked((pixel, subject.origin(best, blame))))
    }
}

/// The work on one image.
pub struct Classifier<'a> {
    pub subject: &'a NominalPass<'a>,
    pub sample: &'a Sample,
    pub bounder: &'a Bounder<'a>,
    pub actual: &'a Image,
    /// The nominal image, under the choices that [`calibrate`](crate::calibrate) has found.
    pub expected: &'a Image,
    pub effort: Effort,
    /// Whether one wrong pixel is all that the caller wants to know of.
    pub stops_at_first: bool,
}

impl Classifier<'_> {
    /// `differing` are the image's [`differences`] from the expected one.
    pub fn run(&self, differing: &[u32]) -> Result<Classes, ReferenceError> {
        let &Self { subject, sample, actual, expected, .. } = self;
        let nominal = |pixel: u32| expected.pixels[pixel as usize];
        let color = |pixel: u32| actual.pixels[pixel as usize];
        let extra = differing
            .iter()
            .filter(|&&pixel| subject.is_clear(nominal(pixel)) && !subject.is_clear(color(pixel)));
        let drawn_pixels = subject.drawn_pixels() + extra.count() as u64;
        let mut classes = Classes { drawn_pixels, ..Classes::default() };

        // Only the far ones can put a pass out of reach without being wrong, so they go first.
        let (mut later, far): (Vec<u32>, _) = differing
            .iter()
            .partition(|&&pixel| contrast(color(pixel), nominal(pixel)) <= NEAR_LEVELS);
        let mut fresh = Queue::new(far, Explore::Likeliest, sample.cost);
        let stray = sample.stray.iter().copied().filter(|&pixel| color(pixel) == nominal(pixel));
        let mut pending =
            Queue::new(stray.collect(), Explore::All, sample.cost * Explore::MAX_PATHS as f64);
        let mut beyond_help = std::collections::BTreeMap::new();
        let mut left = match self.effort {
            Effort::Sample => BUDGET[0] + BUDGET[1] * actual.pixels.len() as u64,
            Effort::Everything => u64::MAX,
        };
        while !self.stops_at_first || classes.wrong.is_empty() {
            let doubts = (classes.unchecked.len() + beyond_help.len()) as f64;
            let may_pass =
                classes.wrong.is_empty() && doubts <= MAX_UNCHECKED_SHARE * drawn_pixels as f64;
            if fresh.pixels.is_empty() || !may_pass {
                fresh.pixels.append(&mut later);
            }
            // Once it cannot pass, the pending pixels are the likeliest to tell more.
            let queues =
                if may_pass { [&mut fresh, &mut pending] } else { [&mut pending, &mut fresh] };
            let rounds = queues.into_iter().map(|queue| (round(queue, left, may_pass), queue));
            let Some((count, queue)) = rounds.into_iter().find(|(count, _)| *count > 0) else {
                break;
            };
            let envelope = queue.bound(self.bounder, actual.size.width, count)?;
            left = left.saturating_sub(envelope.operations());
            if queue.explore == Explore::All {
                envelope.iter().for_each(|allowed| _ = beyond_help.remove(&allowed.pixel));
            }
            let found = envelope.par_iter().filter_map(|allowed| classify(self, allowed));
            for class in found.collect::<Vec<_>>() {
                match class {
                    Class::Wrong(wrong) => classes.wrong.push(wrong),
                    Class::Loose(pixel) => classes.loose.push(pixel),
                    Class::Edge(pixel) => classes.edges.push(pixel),
                    Class::Unchecked(pixel) => classes.unchecked.push(pixel),
                    Class::Pending(pixel, origin) => {
                        pending.pixels.push(pixel);
                        beyond_help.extend(origin.map(|origin| (pixel, origin)));
                    }
                }
            }
        }
        pending.pixels.retain(|pixel| !beyond_help.contains_key(pixel));
        classes.unchecked.extend(beyond_help);
        classes.unbounded = [fresh.pixels, later, pending.pixels].concat();
        classes.wrong.sort_unstable_by_key(|wrong| wrong.pixel);
        Ok(classes)
    }
}

/// How many of a queue's pixels to bound next, with `left` of the budget. No round that leaves any
/// takes over half, since what it finds may call for more.
fn round(queue: &Queue, left: u64, may_pass: bool) -> usize {
    let waiting = queue.pixels.len();
    let count =
        if queue.affordable(left) >= waiting { waiting } else { queue.affordable(left / 2) };
    if may_pass {
        count.max(SMALLEST_ROUND).max(GROWTH * queue.last_round).min(waiting)
    } else if count < waiting.min(SMALLEST_ROUND) {
        0
    } else {
        count
    }
}
