//! Waiting until a GPU's frame times are steady.
//!
//! A GPU that was idle raises its clock over some tenths of a second, often in steps, and does so
//! again for every process. Times that are flat for a moment may be on such a step. So the first
//! process that draws a scene on a GPU is watched for long enough to see a ramp, and the later ones,
//! on any backend, wait out the longest that has been seen.

use std::time::Duration;

use proofmark_results::{Case, WarmUp, stats};

use crate::Pace;
use crate::timing::milliseconds;

/// Times within this share of each other count as the same.
const TOLERANCE: f64 = 0.02;
/// Frames are averaged over at least this long, so that there are few figures to look through.
const BLOCK: Duration = Duration::from_millis(2);
/// How long the first process draws at least.
const FIRST_WATCH: Duration = Duration::from_millis(350);
/// How long the later processes draw at least, beyond the longest ramp seen.
const LATER_WATCH: Duration = Duration::from_millis(40);
/// How much longer than that the wait may be.
const PATIENCE: Duration = Duration::from_secs(1);
/// The fewest blocks that can show steadiness.
const FEWEST_BLOCKS: usize = 3;
/// Slow frames may take this long to fill them.
pub const LONGEST_WAIT: Duration = Duration::from_secs(10);

impl Pace {
    /// The pace of the next process of `case`. On a GPU, its warm-up waits for steady times.
    /// `seen_ms` is the longest ramp that other backends have shown with its scene on that GPU.
    pub(crate) fn for_case(self, case: &Case, seen_ms: Option<f64>) -> Self {
        if case.device.software {
            return self;
        }
        let own = case.repetitions.iter().filter_map(|each| each.samples.warm_up?.ramp_ms);
        let ramps = own.chain(seen_ms);
        let longest =
            ramps.reduce(f64::max).and_then(|ms| Duration::try_from_secs_f64(ms / 1e3).ok());
        let watch = longest.map_or(FIRST_WATCH, |ramp| ramp.saturating_add(LATER_WATCH));
        Self { warm_up: self.warm_up.max(watch), steady_within: Some(PATIENCE), ..self }
    }
}

/// The course of a warm-up's frame times.
pub struct Course {
    /// When each block ended, and its mean time for a turn of the ring.
    ends: Vec<Duration>,
    turn_ms: Vec<f64>,
    /// When the open block began, and its turns so far.
    open: (Duration, u32),
}

/// A time, and the median distance of single blocks from it, as a share of it.
#[derive(Clone, Copy)]
struct Level {
    time: f64,
    scatter: f64,
}

impl Level {
    fn of(blocks: &[f64]) -> Option<Self> {
        let time = stats::median(blocks)?;
        let distances: Vec<f64> = blocks.iter().map(|it| (it / time - 1.0).abs()).collect();
        Some(Self { time, scatter: stats::median(&distances)? })
    }
}

/// Whether medians of so many `blocks` each are the same, but for what their `scatter` explains.
fn agree(times: &[f64], blocks: usize, scatter: f64) -> bool {
    // About one standard error of the difference of two medians.
    let noise = 2.6 * scatter / (blocks as f64).sqrt();
    times.iter().all(|a| times.iter().all(|b| *a <= b * (1.0 + TOLERANCE + noise)))
}

impl Course {
    /// All times count from the start of the warm-up, and the first turn begins at `start`.
    pub fn new(start: Duration) -> Self {
        Self { ends: Vec::new(), turn_ms: Vec::new(), open: (start, 0) }
    }

    /// Notes a turn of the ring that ended at `now`. Gives the outcome once the wait is over, which
    /// is at `least` at the earliest and, but for slow frames, at `most` at the latest.
    pub fn add_turn(&mut self, now: Duration, [least, most]: [Duration; 2]) -> Option<WarmUp> {
        let (start, turns) = (self.open.0, self.open.1 + 1);
        self.open = if now - start < BLOCK { (start, turns) } else { (now, 0) };
        if self.open.1 > 0 {
            return None;
        }
        self.ends.push(now);
        self.turn_ms.push(milliseconds(now - start) / f64::from(turns));
        if now < least {
            return None;
        }
        let ramp_ms = self.steady_level().map(|level| milliseconds(self.time_to_reach(level)));
        let has_had_its_chance = self.ends.len() >= FEWEST_BLOCKS || now >= LONGEST_WAIT;
        (ramp_ms.is_some() || now >= most && has_had_its_chance)
            .then(|| WarmUp { total_ms: milliseconds(now), ramp_ms })
    }

    /// The latest time, if the three parts of the later half agree. They grow with the warm-up, so
    /// that ever slower ramps show and ever more noise averages out.
    fn steady_level(&self) -> Option<Level> {
        let part = (self.turn_ms.len() / (2 * FEWEST_BLOCKS)).max(1);
        let parts = self.turn_ms.rchunks_exact(part).take(FEWEST_BLOCKS);
        let levels: [Level; FEWEST_BLOCKS] =
            Vec::from_iter(parts.filter_map(Level::of)).try_into().ok()?;
        // A step of the clock within one part must not pass for scatter.
        let scatter = levels.iter().map(|it| it.scatter).fold(f64::INFINITY, f64::min);
        agree(&levels.map(|it| it.time), part, scatter).then_some(Level { scatter, ..levels[0] })
    }

    /// When the times first came to `level`. Noise can then not pass for a long ramp.
    fn time_to_reach(&self, level: Level) -> Duration {
        let is_there = |blocks: &[f64]| {
            stats::median(blocks)
                .is_some_and(|it| agree(&[it, level.time], blocks.len(), level.scatter))
        };
        let first = self.turn_ms.windows(FEWEST_BLOCKS).position(is_there);
        let before = first.unwrap_or(self.ends.len() / 2).checked_sub(1);
        before.map_or(Duration::ZERO, |block| self.ends[block])
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::time::Instant;

    use proofmark_results::{CpuClock, Repetition, Verdict, Workload};
    use proofmark_scene::{BackendError, Completed, Image, Renderer, Target, ValidFrame};
    use proofmark_workloads::Catalog;

    use super::*;
    use crate::{Prepared, timing};

    /// The defaults of `run`.
    const PACE: Pace = Pace {
        warm_up: Duration::from_millis(20),
        steady_within: None,
        duration: Duration::from_millis(60),
        frames: 1,
    };

    /// How many times its steady time a frame takes, by the seconds since the device was idle.
    type Slowness = fn(f64) -> f64;

    /// A GPU in whose world time passes only while it draws.
    struct Device<'a> {
        elapsed: &'a Cell<Duration>,
        frame_ms: f64,
        slowness: Slowness,
        noise: fastrand::Rng,
    }

    impl Renderer for Device<'_> {
        fn submit(&mut self, _: &ValidFrame) -> Result<(), BackendError> {
            Ok(())
        }

        fn wait(&mut self) -> Result<Completed, BackendError> {
            let (now, jitter) = (self.elapsed.get(), 0.99 + 0.02 * self.noise.f64());
            let frame_ms = self.frame_ms * (self.slowness)(now.as_secs_f64()) * jitter;
            self.elapsed.set(now + Duration::from_secs_f64(frame_ms / 1e3));
            Ok(Completed::default())
        }

        fn read(&mut self, _: Target) -> Result<Image, BackendError> {
            panic!("the loop reads nothing back")
        }
    }

    /// A case of five processes, each of which finds the device idle.
    fn run(frame_ms: f64, slowness: Slowness, is_software: bool) -> Case {
        let scene = "balls:count=1".into();
        let workload = Workload { scene, width: 8, height: 8, samples: 1, ..Workload::default() };
        let prepared = Prepared::build(&Catalog::builtin(), &workload, true).unwrap();
        let mut case = Case { verdict: Some(Verdict::Pass), ..Case::default() };
        case.device.software = is_software;
        for seed in 0..5 {
            let (start, elapsed) = (Instant::now(), &Cell::default());
            let mut device =
                Device { elapsed, frame_ms, slowness, noise: fastrand::Rng::with_seed(seed) };
            let clocks = timing::Clocks { cpu: CpuClock::Wall, now: &|| start + elapsed.get() };
            let samples =
                timing::time(&mut device, prepared.ring(), PACE.for_case(&case, None), clocks);
            case.repetitions.push(Repetition { samples: samples.unwrap(), ..Default::default() });
        }
        case
    }

    fn warm_ups(case: &Case) -> Vec<WarmUp> {
        case.repetitions.iter().map(|each| each.samples.warm_up.unwrap()).collect()
    }

    #[test]
    fn a_clock_that_ramps_gets_its_steady_time_in_every_process() {
        let ramps: [(&str, Slowness); 6] = [
            ("linear", |t| 1.0 / (0.3 + 0.7 * (t / 0.3).min(1.0))),
            ("slight", |t| 1.1 - 0.1 * (t / 0.3).min(1.0)),
            ("in three steps", |t| 4.0 - (t / 0.1).floor().min(3.0)),
            ("in one step", |t| if t < 0.3 { 2.0 } else { 1.0 }),
            ("exponential", |t| 1.0 + 2.0 * (-t / 0.06).exp()),
            ("a boost that ends", |t| if t < 0.3 { 0.8 } else { 1.0 }),
        ];
        for (name, slowness) in ramps {
            for frame_ms in [0.05, 1.0, 16.0] {
                let error = |median: &f64| (median / frame_ms - 1.0).abs();
                let case = run(frame_ms, slowness, false);
                let medians = case.medians(|samples| &samples.frame_ms);
                assert!(medians.iter().all(|it| error(it) < 0.02), "{name}: {medians:?}");
                assert!(!case.repetitions.iter().any(Repetition::is_unsteady), "{name}");
            }
            let hasty = run(1.0, slowness, true).figures().frame_ms_median.unwrap();
            assert!((hasty - 1.0).abs() > 0.05, "{name} would not show with no wait");
        }
    }

    #[test]
    fn a_steady_clock_is_watched_at_length_only_once() {
        let lengths =
            Vec::from_iter(warm_ups(&run(0.3, |_| 1.0, false)).iter().map(|it| it.total_ms));
        assert!((350.0..355.0).contains(&lengths[0]), "{lengths:?}");
        assert!(lengths[1..].iter().all(|ms| (40.0..45.0).contains(ms)), "{lengths:?}");
    }

    #[test]
    fn another_backend_waits_out_the_ramp_that_the_first_has_seen() {
        let wait = |seen_ms| PACE.for_case(&Case::default(), seen_ms).warm_up.as_millis();
        assert_eq!([None, Some(0.0), Some(500.0)].map(wait), [350, 40, 540]);
    }

    #[test]
    fn scatter_does_not_prolong_the_wait() {
        let scattered: Slowness = |t| 1.0 + 0.5 * fastrand::Rng::with_seed(t.to_bits()).f64();
        let waits = [0.5, 0.7, 1.0, 1.5].map(|frame_ms| warm_ups(&run(frame_ms, scattered, false)));
        let total_ms: f64 = waits.iter().flatten().map(|it| it.total_ms).sum();
        let least_ms = 4.0 * milliseconds(FIRST_WATCH + 4 * LATER_WATCH);
        assert!(total_ms < 1.5 * least_ms, "{total_ms} ms against {least_ms}");
    }

    #[test]
    fn times_that_never_settle_end_the_wait_and_are_marked() {
        for warm_up in warm_ups(&run(1.0, |t| 1.0 + t, false)) {
            assert!(warm_up.ramp_ms.is_none() && warm_up.total_ms < 1400.0, "{warm_up:?}");
        }
    }

    #[test]
    fn slow_frames_get_the_time_to_show_that_they_are_steady() {
        assert!(warm_ups(&run(400.0, |_| 1.0, false)).iter().all(|it| it.ramp_ms == Some(0.0)));
    }
}
