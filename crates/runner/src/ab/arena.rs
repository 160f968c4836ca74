//! One turn of one comparison on a pair of workers. Whatever both do, they do in random order.
//!
//! The sides may be different programs with different scenes, so each worker judges its own pixels
//! with its own reference, once both have stopped drawing.

use std::time::{Duration, Instant};

use proofmark_results::{Case, Samples, Store, Verdict, stats};

use super::Variant;
use crate::sensors::{self, Log, Span};
use crate::trial::Bench;
use crate::worker::{Examined, Launcher, Loaded, Mishap, Request};
use crate::{Examination, Pace, RunError, artefacts, expect, fingerprint};

/// Short, so that both sides see the same background load.
const BURST: Pace = Pace {
    warm_up: Duration::from_millis(1),
    steady_within: None,
    duration: Duration::from_millis(8),
    frames: 1,
};

/// One side of one comparison.
pub struct Lane<'a> {
    pub position: usize,
    pub case: &'a mut Case,
    pub variant: &'a Variant,
    /// The hash of the images last judged, with their verdict.
    pub judged: Option<(String, Verdict)>,
}

pub struct Arena<'a> {
    pub launcher: &'a Launcher,
    pub store: &'a Store,
    pub validate: bool,
    /// Whether a scene that the reference cannot run is timed all the same.
    pub accepts_unverified: bool,
    /// How long a pair of workers draws one scene.
    pub turn: Duration,
}

impl Arena<'_> {
    /// Gives one comparison its turn on a pair of workers, and saves what came of it.
    pub fn contest(
        &self,
        pair: &mut [Lane; 2],
        benches: &mut [Option<Bench>; 2],
    ) -> Result<(), RunError> {
        if let Err((side, mishap)) = self.take_turns(pair, benches) {
            *benches = [None, None];
            let Lane { case, variant, .. } = &mut pair[side];
            let verdict = mishap.record(case)?;
            variant.hide_values(&mut case.driver_output);
            variant.hide_values(&mut case.diagnosis);
            expect::conclude(case, verdict);
        }
        pair.iter_mut().try_for_each(|lane| Ok(self.store.record(lane.position, lane.case)?))
    }

    fn take_turns(
        &self,
        pair: &mut [Lane; 2],
        benches: &mut [Option<Bench>; 2],
    ) -> Result<(), (usize, Mishap)> {
        let mut players = Vec::new();
        let mut slots: Vec<_> = benches.iter_mut().enumerate().collect();
        fastrand::shuffle(&mut slots);
        for (side, slot) in slots {
            players.push(self.load(&pair[side], slot, side).map_err(|mishap| (side, mishap))?);
        }
        // Sides on two GPUs each have sensors of their own.
        let [a, b] = pair.each_ref().map(|lane| &lane.case.device);
        let mut alternate = || self.alternate(pair, &mut players);
        let ((drawn, log_b), log_a) = sensors::watch(a, || match a.is_same_hardware(b) {
            true => (alternate(), None),
            false => {
                let (drawn, log) = sensors::watch(b, alternate);
                (drawn, Some(log))
            }
        });
        drawn?;
        players.into_iter().try_for_each(|player| {
            let side = player.side;
            let log = log_b.as_ref().filter(|_| side == 1).unwrap_or(&log_a);
            self.judge(&mut pair[side], player, log).map_err(|mishap| (side, mishap))
        })
    }

    /// Waits until a GPU is steady under each side, and then has the sides take turns at bursts.
    fn alternate(&self, pair: &[Lane; 2], players: &mut [Player]) -> Result<(), (usize, Mishap)> {
        for player in players.iter_mut() {
            let pace = Pace::frames(1).for_case(pair[player.side].case, None);
            if let Some(patience) = pace.steady_within {
                // Pairing copes with an unsteady clock, but only if the budget leaves enough pairs.
                let pace = Pace { steady_within: Some(patience.min(self.turn / 2)), ..pace };
                let (samples, _) = player.bench.time(pace).map_err(|it| (player.side, it))?;
                player.samples.warm_up = samples.warm_up;
            }
        }
        let start = Instant::now();
        while players[0].burst_ms.is_empty() || start.elapsed() < self.turn {
            fastrand::shuffle(players);
            for player in players.iter_mut() {
                let (samples, span) = player.bench.time(BURST).map_err(|it| (player.side, it))?;
                player.burst_ms.extend(stats::mean(&samples.frame_ms));
                player.samples.extend(samples);
                player.spans.push(span);
            }
        }
        Ok(())
    }

    fn load<'a>(
        &self,
        lane: &Lane,
        slot: &'a mut Option<Bench>,
        side: usize,
    ) -> Result<Player<'a>, Mishap> {
        let bench = match slot {
            Some(bench) => bench,
            none => none.insert(Bench::open(
                &lane.variant.launcher(self.launcher),
                lane.case,
                self.validate,
            )?),
        };
        let loaded = bench.load(&lane.case.workload, true)?;
        Ok(Player {
            side,
            bench,
            loaded,
            samples: Samples::default(),
            spans: Vec::new(),
            burst_ms: Vec::new(),
        })
    }

    fn judge(&self, lane: &mut Lane, player: Player, log: &Log) -> Result<(), Mishap> {
        let Player { bench, loaded, samples, spans, burst_ms, .. } = player;
        let sensors = log.during(&samples.frame_ms, &spans);
        let (images, mut repetition) = bench.read(&loaded, samples)?;
        let hash = fingerprint::of_images(&images);
        let is_new = lane.judged.as_ref().is_none_or(|(judged, _)| *judged != hash);
        let examined = match is_new.then(|| bench.worker.ask::<Examined>(&Request::Judge)) {
            Some(Err(limit @ Mishap::NoReference(_))) if self.accepts_unverified => {
                lane.judged = Some((hash.clone(), limit.record(lane.case)?));
                None
            }
            answer => answer.transpose()?,
        };
        let messages = bench.unload()?;
        if let Some(examined) = examined {
            let verdict =
                artefacts::attach(self.store, lane.case, Examination::from(examined), true)?;
            lane.judged = Some((hash, verdict));
        }
        (repetition.cold, repetition.burst_ms, repetition.sensors) = (false, burst_ms, sensors);
        lane.case.repetitions.push(repetition);
        lane.case.work = Some(loaded.work);
        let complaint = messages.first().map(|first| Examination::complaint(first));
        if complaint.is_some() || matches!(lane.judged, Some((_, Verdict::Fail))) {
            lane.case.diagnosis = complaint.unwrap_or(lane.case.diagnosis.clone());
            lane.case.messages = messages;
            expect::conclude(lane.case, Verdict::Fail);
        }
        Ok(())
    }
}

/// A worker with the scene loaded, and what it has measured.
struct Player<'a> {
    side: usize,
    bench: &'a mut Bench,
    loaded: Loaded,
    samples: Samples,
    spans: Vec<Span>,
    burst_ms: Vec<f64>,
}
