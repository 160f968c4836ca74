//! The one timing loop.
//!
//! Each step submits a frame and then waits for the one before it, so two frames are in flight
//! and every interval holds exactly one submission. Warm-up runs into the timed steps without a
//! pause. The loop does whole turns of the ring, so it ends on the frame that is judged.

use std::time::{Duration, Instant};

use proofmark_results::{CpuClock, Samples, WarmUp};
use proofmark_scene::{BackendError, Renderer, ValidFrame};
use serde::{Deserialize, Serialize};

use crate::clock::thread_time;
use crate::warm_up::{Course, LONGEST_WAIT};

/// How long the loop runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    /// The least time to draw before timing.
    pub warm_up: Duration,
    /// If set, the warm-up goes on until the frame times are steady, for up to this much longer.
    #[serde(default)]
    pub steady_within: Option<Duration>,
    /// The least time to draw while timing.
    pub duration: Duration,
    /// The least frames to time.
    pub frames: usize,
}

impl Pace {
    /// At least `frames` timed frames, with the shortest warm-up.
    pub fn frames(frames: usize) -> Self {
        Self { warm_up: Duration::ZERO, steady_within: None, duration: Duration::ZERO, frames }
    }

    /// How long the loop may mean to run, but for the turn of the ring that it has begun.
    pub(crate) fn longest(self) -> Duration {
        let warm_up = self.steady_within.map(|more| (self.warm_up + more).max(LONGEST_WAIT));
        warm_up.unwrap_or(self.warm_up) + self.duration
    }
}

/// What the loop tells the time by.
#[derive(Clone, Copy)]
pub struct Clocks<'a> {
    /// The clock behind `cpu_ms`.
    pub cpu: CpuClock,
    /// The wall clock.
    pub now: &'a dyn Fn() -> Instant,
}

/// The timed span ends early at this many frames, which bounds the samples kept.
const ENOUGH_FRAMES: usize = 100_000;
/// The two clocks may differ in rate by this factor.
const CLOCK_SKEW: f64 = 1.02;
/// A wait this long is for the device's work, not for the latency of a fence.
const LONG_WAIT: Duration = Duration::from_millis(1);
/// Timestamps that enclose less than this share of a long wait have missed the work.
const LEAST_SHARE_OF_WAIT: f64 = 0.1;

/// A frame's time by the device's timestamps, if the wall clock bears it out. `lifetime` is from
/// its submission until it was seen to be complete, and `waited` is the blocked part of that.
fn audit(gpu_time: Duration, lifetime: Duration, waited: Duration) -> Option<Duration> {
    let too_long = gpu_time > lifetime.mul_f64(CLOCK_SKEW);
    let too_short = waited > LONG_WAIT && gpu_time < waited.mul_f64(LEAST_SHARE_OF_WAIT);
    (!too_long && !too_short).then_some(gpu_time)
}

/// Milliseconds, as the number nearest to the whole nanoseconds, which prints short.
pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

struct Submission {
    start: Instant,
    end: Instant,
    cpu_time: Duration,
}

impl Submission {
    fn of(
        renderer: &mut dyn Renderer,
        frame: &ValidFrame,
        clocks: Clocks,
    ) -> Result<Self, BackendError> {
        let used = || if clocks.cpu == CpuClock::Thread { thread_time() } else { None };
        let (start, used_before) = ((clocks.now)(), used());
        renderer.submit(frame)?;
        let (used, end) = (used().zip(used_before), (clocks.now)());
        Ok(Self {
            start,
            end,
            cpu_time: used.map_or(end - start, |(after, before)| after - before),
        })
    }
}

struct Step {
    interval: Duration,
    cpu_time: Duration,
    gpu_time: Option<Duration>,
}

/// A renderer with one frame outstanding.
struct Flight<'a> {
    renderer: &'a mut dyn Renderer,
    clocks: Clocks<'a>,
    outstanding: Submission,
    last_completion: Instant,
}

impl<'a> Flight<'a> {
    fn start(
        renderer: &'a mut dyn Renderer,
        frame: &ValidFrame,
        clocks: Clocks<'a>,
    ) -> Result<Self, BackendError> {
        let outstanding = Submission::of(renderer, frame, clocks)?;
        Ok(Self { renderer, clocks, last_completion: outstanding.end, outstanding })
    }

    /// Submits `frame`, and returns the times of the frame before it.
    fn step(&mut self, frame: &ValidFrame) -> Result<Step, BackendError> {
        let submission = Submission::of(self.renderer, frame, self.clocks)?;
        let completed = self.renderer.wait()?;
        let now = (self.clocks.now)();
        let waited = now - submission.end;
        let earlier = std::mem::replace(&mut self.outstanding, submission);
        Ok(Step {
            interval: now - std::mem::replace(&mut self.last_completion, now),
            cpu_time: earlier.cpu_time,
            gpu_time: completed.gpu_time.and_then(|gpu| audit(gpu, now - earlier.start, waited)),
        })
    }

    /// Draws whole turns of `ring` for the warm-up that began at `begun`.
    fn warm_up(
        &mut self,
        ring: &[ValidFrame],
        pace: Pace,
        begun: Instant,
    ) -> Result<Option<WarmUp>, BackendError> {
        let mut elapsed = self.last_completion - begun;
        let mut turn = || {
            ring.iter().try_for_each(|frame| self.step(frame).map(drop))?;
            Ok::<_, BackendError>(self.last_completion - begun)
        };
        let Some(more) = pace.steady_within else {
            while elapsed < pace.warm_up {
                elapsed = turn()?;
            }
            return Ok(None);
        };
        let mut course = Course::new(elapsed);
        loop {
            if let Some(outcome) = course.add_turn(turn()?, [pace.warm_up, pace.warm_up + more]) {
                // The time that this decision took must not fall into a timed interval.
                return turn().map(|_| Some(outcome));
            }
        }
    }
}

/// Times whole turns of `ring`, which is not empty. No frame is outstanding before or after.
pub fn time(
    renderer: &mut dyn Renderer,
    ring: &[ValidFrame],
    pace: Pace,
    clocks: Clocks,
) -> Result<Samples, BackendError> {
    let begun = (clocks.now)();
    // The ring's last two frames fill the pipeline; their intervals are not those of a steady flow.
    let mut flight = Flight::start(renderer, &ring[ring.len().saturating_sub(2)], clocks)?;
    flight.step(&ring[ring.len() - 1])?;
    let mut samples = Samples { warm_up: flight.warm_up(ring, pace, begun)?, ..Samples::default() };

    let timed_from = flight.last_completion;
    while samples.frame_ms.len() < pace.frames.max(1)
        || flight.last_completion - timed_from < pace.duration
            && samples.frame_ms.len() < ENOUGH_FRAMES
    {
        for frame in ring {
            let step = flight.step(frame)?;
            samples.frame_ms.push(milliseconds(step.interval));
            samples.cpu_ms.push(milliseconds(step.cpu_time));
            samples.gpu_ms.push(step.gpu_time.map(milliseconds));
        }
    }
    flight.renderer.wait()?;
    Ok(samples)
}

#[cfg(test)]
mod tests {
    use proofmark_results::Workload;
    use proofmark_scene::{Completed, Image, Target};
    use proofmark_workloads::Catalog;

    use super::*;
    use crate::Prepared;

    /// Notes each submission as its position in the ring, and each wait as a dot.
    struct Log<'a>(&'a [ValidFrame], String);

    impl Renderer for Log<'_> {
        fn submit(&mut self, frame: &ValidFrame) -> Result<(), BackendError> {
            self.1 += &self.0.iter().position(|it| std::ptr::eq(it, frame)).unwrap().to_string();
            Ok(())
        }

        fn wait(&mut self) -> Result<Completed, BackendError> {
            self.1.push('.');
            Ok(Completed::default())
        }

        fn read(&mut self, _: Target) -> Result<Image, BackendError> {
            panic!("the loop reads nothing back")
        }
    }

    #[test]
    fn the_loop_keeps_two_frames_in_flight_and_ends_on_the_judged_one() {
        let scene = "balls:count=1".into();
        let workload = Workload { scene, width: 8, height: 8, samples: 1, ..Workload::default() };
        let prepared = Prepared::build(&Catalog::builtin(), &workload, true).unwrap();
        let mut log = Log(prepared.ring(), String::new());
        let clocks = Clocks { cpu: CpuClock::Wall, now: &Instant::now };
        let samples = time(&mut log, prepared.ring(), Pace::frames(4), clocks).unwrap();
        assert_eq!(log.1, "12.0.1.2.0.1.2..");
        assert_eq!(samples.gpu_ms, [None; 6]);
    }

    #[test]
    fn the_audit_rejects_times_that_the_wall_clock_rules_out() {
        let accepts = |[gpu, lifetime, waited]: [u64; 3]| {
            let [gpu, lifetime, waited] = [gpu, lifetime, waited].map(Duration::from_micros);
            audit(gpu, lifetime, waited) == Some(gpu)
        };
        assert!(accepts([3500, 7200, 3400]), "bound by the device");
        assert!(accepts([20, 9000, 5]), "bound by the CPU");
        assert!(accepts([2, 90, 60]), "bound by latency");
        assert!(!accepts([36, 7200, 3400]), "a hundredth of the real time");
        assert!(!accepts([8000, 7200, 3400]), "longer than the frame existed");
    }
}
