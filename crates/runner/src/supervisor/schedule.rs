//! The order of work.
//!
//! Checks time nothing, so they run side by side, and each worker serves scene after scene. Timed
//! runs go in rounds: in each, every backend gets a fresh worker, and backends and scenes come in
//! shuffled order, so that a slow minute of the machine's is spread over all of them.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::thread::Builder;
use std::time::Duration;

use proofmark_results::{Case, Settings, Timing};

use super::station::{Entry, Station, Subject};
use super::{Event, Supervisor};
use crate::worker::Launcher;
use crate::{Pace, Prepared, RunError, origin};

/// The envelopes held at once cover about this many samples, which bounds memory.
const SAMPLES_AT_ONCE: usize = 10_000_000;
/// The most workloads that share a round's workers.
const WORKLOADS_PER_BATCH: usize = 8;
/// More lanes than this crowd a GPU with contexts.
const MOST_DEFAULT_JOBS: usize = 4;

/// A lane translates shaders, which recurses, so it gets the stack of a main thread.
const LANE_STACK_BYTES: usize = 8 << 20;

/// What turns the drivers' shader caches off.
const NO_SHADER_CACHE: [(&str, &str); 2] =
    [("MESA_SHADER_CACHE_DISABLE", "true"), ("__GL_SHADER_DISK_CACHE", "0")];

/// The unfinished cases of one workload; never empty.
type Row<'a> = Vec<Entry<'a>>;

pub fn rows(cases: &mut [Case]) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    for (position, case) in cases.iter_mut().enumerate().filter(|(_, case)| case.verdict.is_none())
    {
        match rows.last_mut().filter(|row| row[0].case.workload == case.workload) {
            Some(row) => row.push(Entry::new(position, case)),
            None => rows.push(vec![Entry::new(position, case)]),
        }
    }
    rows
}

/// How many of `rows` may be held at once, up to `most`.
fn at_once(rows: &[Row], most: usize) -> usize {
    let samples = rows.iter().map(|row| {
        let workload = &row[0].case.workload;
        [workload.width, workload.height, workload.samples].map(|n| n as usize).iter().product()
    });
    (SAMPLES_AT_ONCE / samples.fold(1, usize::max)).min(most).max(1)
}

/// What a worker is opened on.
fn seat(case: &Case) -> (String, usize) {
    (case.backend.clone(), case.device.index)
}

impl Supervisor<'_> {
    /// Builds a row's scene. If naga or the reference stands in the way, it finishes the row instead.
    fn prepare(&self, row: &mut Row, settings: &Settings) -> Result<Option<Prepared>, RunError> {
        let prepared = match Prepared::build(self.catalog, &row[0].case.workload, false) {
            Err(RunError::NoReference { reason, .. }) => {
                row.iter_mut().try_for_each(|entry| entry.give_up(self, settings, &reason))?;
                return Ok(None);
            }
            prepared => prepared?,
        };
        prepared.notes().iter().for_each(|note| (self.observer)(Event::Note(note)));
        Ok(Some(prepared))
    }

    pub(super) fn check_all(&self, rows: Vec<Row>, settings: &Settings) -> Result<(), RunError> {
        let default_jobs = || at_once(&rows, origin::threads().min(MOST_DEFAULT_JOBS));
        let lanes = self.jobs.unwrap_or_else(default_jobs).min(rows.len());
        let queue = Mutex::new(rows.into_iter());
        let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next_row = || queue().next();
        let lane = || {
            let mut stations = HashMap::new();
            while let Some(mut row) = next_row() {
                let Some(prepared) = self.prepare(&mut row, settings)? else { continue };
                let mut subject = Subject::new(&prepared, settings)?;
                for entry in &mut row {
                    let station = || Station::new(self, self.launcher, settings, None);
                    stations
                        .entry(seat(entry.case))
                        .or_insert_with(station)
                        .step(entry, &mut subject)?;
                    if subject.is_heavy() {
                        stations.clear();
                    }
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            // One lane's error empties the queue, so that the others stop too.
            let lane = move || lane().inspect_err(|_| *queue() = Default::default());
            let spawn = |_| Builder::new().stack_size(LANE_STACK_BYTES).spawn_scoped(scope, lane);
            let lanes = (0..lanes).map(spawn).collect::<Result<Vec<_>, _>>();
            let lanes = lanes.map_err(|error| RunError::Spawn("a thread".into(), error))?;
            (lanes.into_iter()).try_for_each(|lane| {
                lane.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }

    pub(super) fn time_all(
        &self,
        mut rows: Vec<Row>,
        settings: &Settings,
        timing: Timing,
    ) -> Result<(), RunError> {
        let batch_size = at_once(&rows, WORKLOADS_PER_BATCH);
        for batch in rows.chunks_mut(batch_size) {
            let (mut ready, mut prepared) = (Vec::new(), Vec::new());
            for row in batch {
                if let Some(scene) = self.prepare(row, settings)? {
                    ready.push(std::mem::take(row));
                    prepared.push(scene);
                }
            }
            let mut subjects = prepared
                .iter()
                .map(|it| Subject::new(it, settings))
                .collect::<Result<Vec<_>, _>>()?;
            for round in 0..timing.repetitions.max(1) {
                self.time_round(&mut ready, &mut subjects, settings, timing, round)?;
            }
        }
        Ok(())
    }

    /// The first of several rounds runs with the shader caches off, for the cold figures.
    fn time_round(
        &self,
        batch: &mut [Row],
        subjects: &mut [Subject],
        settings: &Settings,
        timing: Timing,
        round: usize,
    ) -> Result<(), RunError> {
        let caches_off = round == 0 && timing.repetitions > 1;
        let mut launcher = Launcher::clone(self.launcher);
        if caches_off {
            launcher
                .environment
                .extend(NO_SHADER_CACHE.map(|(name, value)| (name.into(), value.into())));
        }
        let seconds = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default();
        let (warm_up, duration) = (seconds(timing.warm_up_seconds), seconds(timing.seconds));
        let pace = Pace { warm_up, duration, ..Pace::frames(1) };

        let mut due = HashMap::<_, Vec<_>>::new();
        for (row, entries) in batch.iter_mut().enumerate() {
            let is_due = |case: &Case| case.verdict.is_none() && case.repetitions.len() <= round;
            for entry in entries.iter_mut().filter(|entry| is_due(entry.case)) {
                due.entry(seat(entry.case)).or_default().push((row, entry));
            }
        }
        let mut turns: Vec<_> = due.into_values().collect();
        fastrand::shuffle(&mut turns);
        for mut turn in turns {
            fastrand::shuffle(&mut turn);
            let mut station = Station::new(self, &launcher, settings, Some((pace, caches_off)));
            for (row, entry) in turn {
                station.step(entry, &mut subjects[row])?;
            }
        }
        Ok(())
    }
}
