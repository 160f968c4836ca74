//! A GPU's clocks, temperature, throttling and energy, where NVML or sysfs gives them.
//!
//! The supervisor reads them while it waits for a worker, so the timing loop makes no such call,
//! and NVML is loaded once for the whole run.

mod nvml;
mod sysfs;

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use proofmark_results::{Device, Reading, Sensors};

/// About as often as the quickest sensors change.
const PERIOD: Duration = Duration::from_millis(25);
/// An energy counter's steps are placed only to within a period, so a shorter span is too rough.
const SHORTEST_FOR_ENERGY: Duration = Duration::from_millis(500);
/// A power sensor may average over this long, so earlier readings include what came before.
const POWER_AVERAGE: Duration = Duration::from_secs(1);
/// Set to `off`, this variable keeps the sensors from being read.
const SWITCH: &str = "PROOFMARK_SENSORS";

/// What all sensors say at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Sample {
    reading: Reading,
    /// The energy used since some moment in the past.
    joules: Option<f64>,
    watts: Option<f64>,
}

/// The sensors of one GPU.
trait Source: Send + Sync {
    fn read(&self) -> Sample;
}

fn source(device: &Device) -> Option<Arc<dyn Source>> {
    type Known = Vec<(Device, Option<Arc<dyn Source>>)>;
    static KNOWN: Mutex<Known> = Mutex::new(Vec::new());
    if device.software || std::env::var_os(SWITCH).is_some_and(|value| value == "off") {
        return None;
    }
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, source)) = known.iter().find(|(other, _)| other == device) {
        return source.clone();
    }
    let source: Option<Arc<dyn Source>> = match nvml::Gpu::find(nvml::LIBRARY, device) {
        Some(gpu) => Some(Arc::new(gpu)),
        None => sysfs::Gpu::find(sysfs::DRM.as_ref(), device).map(|gpu| Arc::new(gpu) as _),
    };
    known.push((device.clone(), source.clone()));
    source
}

/// The samples taken during some work, in order.
#[derive(Default)]
pub struct Log(Vec<(Instant, Sample)>);

/// Does `work`, and meanwhile reads the sensors of `device`, if it has any.
pub fn watch<T>(device: &Device, work: impl FnOnce() -> T) -> (T, Log) {
    match source(device) {
        Some(source) => poll(&*source, work),
        None => (work(), Log::default()),
    }
}

fn poll<T>(source: &dyn Source, work: impl FnOnce() -> T) -> (T, Log) {
    std::thread::scope(|scope| {
        let (working, done) = channel::<()>();
        let poller = scope.spawn(move || {
            let mut samples = vec![(Instant::now(), source.read())];
            while done.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
                samples.push((Instant::now(), source.read()));
            }
            Log(samples)
        });
        let result = work();
        drop(working);
        (result, poller.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// The frames that one run of the timing loop timed.
#[derive(Clone, Copy)]
pub struct Span {
    pub frames: usize,
    /// When the worker answered.
    pub answered: Instant,
}

impl Log {
    /// What held for each frame: the last reading before it was complete. `frame_ms` has the
    /// frames of all `spans`, in order.
    pub fn during(&self, frame_ms: &[f64], spans: &[Span]) -> Option<Sensors> {
        let (mut sensors, mut first) = (Sensors::default(), 0);
        let seconds = |ms: f64| Duration::try_from_secs_f64(ms / 1e3).unwrap_or_default();
        for span in spans.iter().filter(|_| !self.0.is_empty()) {
            let frames = &frame_ms[first..][..span.frames];
            // The loop waits for one more frame than it times.
            let end = span.answered.checked_sub(seconds(*frames.last()?))?;
            let start = end.checked_sub(seconds(frames.iter().sum()))?;
            let mut complete = start;
            for (frame, &ms) in (first..).zip(frames) {
                complete += seconds(ms);
                let earlier = &self.0[..self.0.partition_point(|&(at, _)| at <= complete)];
                let held = sensors.readings.last().map(|&(_, reading)| reading);
                let new = earlier.last().map(|(_, it)| it.reading).filter(|&it| Some(it) != held);
                sensors.readings.extend(new.map(|reading| (frame, reading)));
            }
            // Between bursts, another worker has the GPU.
            sensors.watts = self.watts(start, end).filter(|_| spans.len() == 1);
            first += span.frames;
        }
        (!sensors.readings.is_empty()).then_some(sensors)
    }

    /// The mean power, from the steps of the energy counter or else from the power sensor.
    fn watts(&self, start: Instant, end: Instant) -> Option<f64> {
        let within = || self.0.iter().filter(|(at, _)| (start..=end).contains(at));
        let counts: Vec<_> = within().filter_map(|(at, it)| Some((*at, it.joules?))).collect();
        let mut steps = counts.windows(2).filter(|it| it[1].1 != it[0].1).map(|it| it[1]);
        let counted =
            steps.next().zip(steps.next_back()).and_then(|((from, before), (to, after))| {
                (to - from >= SHORTEST_FOR_ENERGY && after > before)
                    .then(|| (after - before) / (to - from).as_secs_f64())
            });
        counted.or_else(|| {
            let late = within().filter(|&&(at, _)| at - start >= POWER_AVERAGE);
            proofmark_results::stats::mean(&Vec::from_iter(late.filter_map(|(_, it)| it.watts)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A GPU that draws 200 W, counts its energy every 100 ms, and halves its clock at 1.5 s.
    fn log(start: Instant, counts_energy: bool) -> Log {
        let sample = |ms: u64| Sample {
            reading: Reading {
                gpu_mhz: Some(if ms < 1500 { 2000.0 } else { 1000.0 }),
                ..Reading::default()
            },
            joules: counts_energy.then(|| (ms / 100 * 20) as f64),
            watts: Some(if ms < 1500 { 0.0 } else { 200.0 }),
        };
        Log((0..3000)
            .step_by(25)
            .map(|ms| (start + Duration::from_millis(ms), sample(ms)))
            .collect())
    }

    #[test]
    fn each_frame_gets_the_reading_of_its_moment() {
        let start = Instant::now();
        let span = |frames, ms| Span { frames, answered: start + Duration::from_millis(ms) };
        let during = |counts_energy, spans: &[Span]| {
            let frames = vec![10.0; spans.iter().map(|it| it.frames).sum()];
            log(start, counts_energy).during(&frames, spans).unwrap()
        };
        let clocks = |it: &Sensors| {
            Vec::from_iter(it.readings.iter().map(|(at, it)| (*at, it.gpu_mhz.unwrap())))
        };

        // These are timed from 1.005 s to 2.005 s.
        let second = during(true, &[span(100, 2015)]);
        assert_eq!((clocks(&second), second.watts), (vec![(0, 2000.0), (49, 1000.0)], Some(200.0)));
        assert_eq!(during(true, &[span(6, 2015)]).watts, None, "too short for the counter");
        assert_eq!(during(false, &[span(200, 2515)]).watts, Some(200.0));
        assert_eq!(during(false, &[span(90, 2515)]).watts, None, "too short for the sensor");
        let bursts = during(true, &[span(3, 1000), span(100, 2900)]);
        assert_eq!((clocks(&bursts), bursts.watts), (vec![(0, 2000.0), (3, 1000.0)], None));
        assert_eq!(Log::default().during(&[10.0], &[span(1, 100)]), None);
    }

    #[test]
    fn the_sensors_are_read_for_as_long_as_the_work_lasts() {
        struct Counted(std::sync::mpsc::Sender<()>);
        impl Source for Counted {
            fn read(&self) -> Sample {
                let _ = self.0.send(());
                Sample::default()
            }
        }
        let (source, reads) = channel();
        let (seen, log) = poll(&Counted(source), || reads.iter().take(3).count());
        assert_eq!((seen, log.0.len()), (3, 3 + reads.try_iter().count()));
    }
}
