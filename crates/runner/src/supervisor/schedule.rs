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

use super::slot::{Entry, SharedScene, WorkerSlot};
use super::{Event, Supervisor};
use crate::worker::Launcher;
use crate::{Pace, Prepared, RunError, origin};

/// The envelopes held at once cover about this many samples, which bounds memory.
const SAMPLES_AT_ONCE: usize = 10_000_000;
/// The most workloads that share a round's workers.
const WORKLOADS_PER_BATCH: usize = 8;
/// More jobs than this crowd a GPU with contexts.
const MOST_DEFAULT_JOBS: usize = 4;

/// A job translates shaders, which recurses, so it gets the stack of a main thread.
const JOB_STACK_BYTES: usize = 8 << 20;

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
fn worker_key(case: &Case) -> (String, usize) {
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
        let jobs = self.jobs.unwrap_or_else(default_jobs).min(rows.len());
        let queue = Mutex::new(rows.into_iter());
        let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next_row = || queue().next();
        let job = || {
            let mut slots = HashMap::new();
            while let Some(mut row) = next_row() {
                let Some(prepared) = self.prepare(&mut row, settings)? else { continue };
                let mut scene = SharedScene::new(&prepared, settings)?;
                for entry in &mut row {
                    let slot = || WorkerSlot::new(self, self.launcher, settings, None);
                    slots
                        .entry(worker_key(entry.case))
                        .or_insert_with(slot)
                        .step(entry, &mut scene)?;
                    if scene.is_heavy() {
                        slots.clear();
                    }
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            // One job's error empties the queue, so that the others stop too.
            let job = move || job().inspect_err(|_| *queue() = Default::default());
            let spawn = |_| Builder::new().stack_size(JOB_STACK_BYTES).spawn_scoped(scope, job);
            let jobs = (0..jobs).map(spawn).collect::<Result<Vec<_>, _>>();
            let jobs = jobs.map_err(|error| RunError::Spawn("a thread".into(), error))?;
            (jobs.into_iter()).try_for_each(|job| {
                job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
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
            let mut scenes = prepared
                .iter()
                .map(|it| SharedScene::new(it, settings))
                .collect::<Result<Vec<_>, _>>()?;
            for round in 0..timing.repetitions.max(1) {
                self.time_round(&mut ready, &mut scenes, settings, timing, round)?;
            }
        }
        Ok(())
    }

    /// The first of several rounds runs with the shader caches off, for the cold figures.
    fn time_round(
        &self,
        batch: &mut [Row],
        scenes: &mut [SharedScene],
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
                due.entry(worker_key(entry.case)).or_default().push((row, entry));
            }
        }
        let mut groups: Vec<_> = due.into_values().collect();
        fastrand::shuffle(&mut groups);
        for mut group in groups {
            fastrand::shuffle(&mut group);
            let mut slot = WorkerSlot::new(self, &launcher, settings, Some((pace, caches_off)));
            for (row, entry) in group {
                slot.step(entry, &mut scenes[row])?;
            }
        }
        Ok(())
    }
}
