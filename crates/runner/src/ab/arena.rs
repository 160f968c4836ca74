//! One turn of one comparison on a pair of workers. Whatever both do, they do in random order.
//!
//! The sides may be different programs with different scenes, so each worker judges its own pixels
//! with its own reference, once both have stopped drawing.

use std::time::{Duration, Instant};

use proofmark_results::{Case, Samples, Store, Verdict, stats};

use super::Variant;
use crate::trial::Bench;
use crate::worker::{Examined, Launcher, Loaded, Mishap, Request};
use crate::{Examination, Pace, RunError, artefacts, expect, fingerprint};

/// Short enough that both sides meet the same moods of the machine.
const BURST: Pace =
    Pace { warm_up: Duration::from_millis(1), duration: Duration::from_millis(8), frames: 1 };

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
        let start = Instant::now();
        while players[0].burst_ms.is_empty() || start.elapsed() < self.turn {
            fastrand::shuffle(&mut players);
            for player in &mut players {
                let burst = player.bench.worker.ask(&Request::Time(BURST));
                let samples: Samples = burst.map_err(|mishap| (player.side, mishap))?;
                player.burst_ms.extend(stats::mean(&samples.frame_ms));
                player.samples.extend(samples);
            }
        }
        players.into_iter().try_for_each(|player| {
            let side = player.side;
            self.judge(&mut pair[side], player).map_err(|mishap| (side, mishap))
        })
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
        Ok(Player { side, bench, loaded, samples: Samples::default(), burst_ms: Vec::new() })
    }

    fn judge(&self, lane: &mut Lane, player: Player) -> Result<(), Mishap> {
        let Player { bench, loaded, samples, burst_ms, .. } = player;
        let (images, mut repetition) = bench.read(&loaded, samples)?;
        let hash = fingerprint::of_images(&images);
        let is_new = lane.judged.as_ref().is_none_or(|(judged, _)| *judged != hash);
        let examined = is_new.then(|| bench.worker.ask::<Examined>(&Request::Judge)).transpose()?;
        let messages = bench.unload()?;
        if let Some(examined) = examined {
            let verdict =
                artefacts::attach(self.store, lane.case, Examination::from(examined), true)?;
            lane.judged = Some((hash, verdict));
        }
        (repetition.cold, repetition.burst_ms) = (false, burst_ms);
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
    burst_ms: Vec<f64>,
}
