//! One repetition of one comparison on a pair of workers. Whatever both do, they do in random order.
//!
//! The sides may be different programs with different scenes, so each worker judges its own pixels
//! with its own reference, once both have stopped drawing.

use std::time::{Duration, Instant};

use proofmark_results::{Case, Samples, Store, Verdict, stats};

use super::Variant;
use crate::sensors::{self, Log, Span};
use crate::session::WorkerSession;
use crate::worker::{CaseError, Examined, Launcher, Loaded, Request};
use crate::{Examination, Pace, RunError, artefacts, expect, fingerprint};

/// Short, so that both sides see the same background load.
const BURST: Pace = Pace {
    warm_up: Duration::from_millis(1),
    steady_within: None,
    duration: Duration::from_millis(8),
    frames: 1,
};

/// One side of one comparison.
pub struct SideCase<'a> {
    pub position: usize,
    pub case: &'a mut Case,
    pub variant: &'a Variant,
    /// The hash of the images last judged, with their verdict.
    pub judged: Option<(String, Verdict)>,
}

pub struct Interleaver<'a> {
    pub launcher: &'a Launcher,
    pub store: &'a Store,
    pub validate: bool,
    /// Whether a scene that the reference cannot run is timed all the same.
    pub accepts_unverified: bool,
    /// How long a pair of workers draws one scene.
    pub duration: Duration,
}

impl Interleaver<'_> {
    /// Runs one comparison on a pair of workers, and saves what came of it.
    pub fn run_pair(
        &self,
        pair: &mut [SideCase; 2],
        sessions: &mut [Option<WorkerSession>; 2],
    ) -> Result<(), RunError> {
        if let Err((side, error)) = self.measure(pair, sessions) {
            *sessions = [None, None];
            let SideCase { case, variant, .. } = &mut pair[side];
            let verdict = error.record(case)?;
            variant.hide_values(&mut case.driver_output);
            variant.hide_values(&mut case.diagnosis);
            expect::conclude(case, verdict);
        }
        pair.iter_mut().try_for_each(|entry| Ok(self.store.record(entry.position, entry.case)?))
    }

    fn measure(
        &self,
        pair: &mut [SideCase; 2],
        sessions: &mut [Option<WorkerSession>; 2],
    ) -> Result<(), (usize, CaseError)> {
        let mut sides = Vec::new();
        let mut slots: Vec<_> = sessions.iter_mut().enumerate().collect();
        fastrand::shuffle(&mut slots);
        for (side, slot) in slots {
            sides.push(self.load(&pair[side], slot, side).map_err(|error| (side, error))?);
        }
        // Sides on two GPUs each have sensors of their own.
        let [a, b] = pair.each_ref().map(|entry| &entry.case.device);
        let mut alternate = || self.alternate(pair, &mut sides);
        let ((drawn, log_b), log_a) = sensors::watch(a, || match a.is_same_hardware(b) {
            true => (alternate(), None),
            false => {
                let (drawn, log) = sensors::watch(b, alternate);
                (drawn, Some(log))
            }
        });
        drawn?;
        sides.into_iter().try_for_each(|active| {
            let side = active.side;
            let log = log_b.as_ref().filter(|_| side == 1).unwrap_or(&log_a);
            self.judge(&mut pair[side], active, log).map_err(|error| (side, error))
        })
    }

    /// Waits until a GPU is steady under each side, and then has the sides draw bursts alternately.
    fn alternate(
        &self,
        pair: &[SideCase; 2],
        sides: &mut [LoadedSide],
    ) -> Result<(), (usize, CaseError)> {
        for active in sides.iter_mut() {
            let pace = Pace::frames(1).for_case(pair[active.side].case, None);
            if let Some(patience) = pace.steady_within {
                // Pairing copes with an unsteady clock, but only if the budget leaves enough pairs.
                let pace = Pace { steady_within: Some(patience.min(self.duration / 2)), ..pace };
                let (samples, _) = active.session.time(pace).map_err(|it| (active.side, it))?;
                active.samples.warm_up = samples.warm_up;
            }
        }
        let start = Instant::now();
        while sides[0].burst_ms.is_empty() || start.elapsed() < self.duration {
            fastrand::shuffle(sides);
            for active in sides.iter_mut() {
                let (samples, span) = active.session.time(BURST).map_err(|it| (active.side, it))?;
                active.burst_ms.extend(stats::mean(&samples.frame_ms));
                active.samples.extend(samples);
                active.spans.push(span);
            }
        }
        Ok(())
    }

    fn load<'a>(
        &self,
        entry: &SideCase,
        slot: &'a mut Option<WorkerSession>,
        side: usize,
    ) -> Result<LoadedSide<'a>, CaseError> {
        let session = match slot {
            Some(session) => session,
            none => none.insert(WorkerSession::open(
                &entry.variant.launcher(self.launcher),
                entry.case,
                self.validate,
            )?),
        };
        let loaded = session.load(&entry.case.workload, true)?;
        Ok(LoadedSide {
            side,
            session,
            loaded,
            samples: Samples::default(),
            spans: Vec::new(),
            burst_ms: Vec::new(),
        })
    }

    fn judge(&self, entry: &mut SideCase, active: LoadedSide, log: &Log) -> Result<(), CaseError> {
        let LoadedSide { session, loaded, samples, spans, burst_ms, .. } = active;
        let sensors = log.during(&samples.frame_ms, &spans);
        let (images, mut repetition) = session.read(&loaded, samples)?;
        let hash = fingerprint::of_images(&images);
        let is_new = entry.judged.as_ref().is_none_or(|(judged, _)| *judged != hash);
        let examined = match is_new.then(|| session.worker.ask::<Examined>(&Request::Judge)) {
            Some(Err(limit @ CaseError::NoReference(_))) if self.accepts_unverified => {
                entry.judged = Some((hash.clone(), limit.record(entry.case)?));
                None
            }
            answer => answer.transpose()?,
        };
        let messages = session.unload()?;
        if let Some(examined) = examined {
            let verdict =
                artefacts::attach(self.store, entry.case, Examination::from(examined), true)?;
            entry.judged = Some((hash, verdict));
        }
        (repetition.cold, repetition.burst_ms, repetition.sensors) = (false, burst_ms, sensors);
        entry.case.repetitions.push(repetition);
        entry.case.work = Some(loaded.work);
        let complaint = messages.first().map(|first| Examination::complaint(first));
        if complaint.is_some() || matches!(entry.judged, Some((_, Verdict::Fail))) {
            entry.case.diagnosis = complaint.unwrap_or(entry.case.diagnosis.clone());
            entry.case.messages = messages;
            expect::conclude(entry.case, Verdict::Fail);
        }
        Ok(())
    }
}

/// A worker with the scene loaded, and what it has measured.
struct LoadedSide<'a> {
    side: usize,
    session: &'a mut WorkerSession,
    loaded: Loaded,
    samples: Samples,
    spans: Vec<Span>,
    burst_ms: Vec<f64>,
}
