//! One step of one case: draw, judge, try again if the pixels are wrong, and save.

use proofmark_judge::Judge;
use proofmark_results::{Case, Device, Settings, Verdict, Work};
use proofmark_scene::{DevicePrecision, Image};
use proofmark_shader::Language;

use super::{Event, Supervisor};
use crate::session::{Trial, WorkerSession};
use crate::worker::{CaseError, Launcher, Picture, Request};
use crate::{
    Examination, Pace, Prepared, RunError, artefacts, devices, expect, fingerprint, naga_faults,
};

const HEAVY_TRIANGLES: u64 = 1_000_000;
const HEAVY_PIXELS: u32 = 4_000_000;

/// An unfinished case.
pub struct Entry<'a> {
    position: usize,
    pub case: &'a mut Case,
    /// The hash of the images last judged, with their verdict. Most drivers repeat themselves
    /// exactly, and then a repetition needs no judging.
    judged: Option<(String, Verdict)>,
}

impl<'a> Entry<'a> {
    pub fn new(position: usize, case: &'a mut Case) -> Self {
        Self { position, case, judged: None }
    }

    /// Finishes and saves the case with no worker, since its scene could not be built for `reason`.
    pub fn give_up(
        &mut self,
        supervisor: &Supervisor,
        settings: &Settings,
        reason: &str,
    ) -> Result<(), RunError> {
        let steps = steps_left(self.case, settings);
        let verdict = CaseError::NoReference(reason.into()).record(self.case)?;
        expect::conclude(self.case, verdict);
        supervisor.store.record(self.position, self.case)?;
        (supervisor.observer)(Event::Advanced(steps));
        Ok(())
    }
}

pub fn steps_left(case: &Case, settings: &Settings) -> usize {
    let steps = settings.timing.map_or(1, |timing| timing.repetitions);
    if case.verdict.is_some() { 0 } else { steps.saturating_sub(case.repetitions.len()) }
}

/// A workload as the supervisor built it, with the judge that all backends share.
pub struct SharedScene<'a> {
    prepared: &'a Prepared,
    work: Work,
    /// Or why the reference cannot run the scene. It is not made to run a long loop again.
    judge: Result<Judge<'a>, String>,
    /// Whether the reference has been seen to finish the scene.
    is_finite: bool,
    /// How long each device's clock has taken to ramp up under the scene, in every process so far.
    ramps_ms: Vec<(Device, f64)>,
}

impl<'a> SharedScene<'a> {
    pub fn new(prepared: &'a Prepared, settings: &Settings) -> Result<Self, RunError> {
        let judge = match prepared.judge_for(settings) {
            Err(RunError::NoReference { reason, .. }) => Err(reason),
            judge => Ok(judge?),
        };
        Ok(Self { prepared, work: prepared.work(), judge, is_finite: false, ramps_ms: Vec::new() })
    }

    /// Whether a driver would keep more memory after drawing it than a fresh worker is worth.
    pub fn is_heavy(&self) -> bool {
        let Work { size: [width, height], triangles, .. } = self.work;
        triangles > HEAVY_TRIANGLES || width * height > HEAVY_PIXELS
    }

    /// Remembers a limit of the reference's, so that no other backend is given the scene.
    fn note(&mut self, mut error: CaseError) -> CaseError {
        if !self.is_finite {
            error = self.prepared.explain(error);
            self.is_finite = error.is_lost_worker();
        }
        if let CaseError::NoReference(reason) = &error {
            self.judge = Err(reason.clone());
        }
        error
    }

    fn judge(&mut self) -> Result<&mut Judge<'a>, CaseError> {
        self.judge.as_mut().map_err(|reason| CaseError::NoReference(reason.clone()))
    }

    fn examine(
        &mut self,
        precision: DevicePrecision,
        images: Vec<Image>,
    ) -> Result<Examination, CaseError> {
        let examination = Examination::of_passes(self.judge()?, precision, images)
            .map_err(|error| RunError::scene(self.prepared.name(), error))?;
        self.is_finite = true;
        Ok(examination)
    }

    /// Fails unless `work` is this very workload.
    fn confirm(&self, work: &Work) -> Result<(), RunError> {
        let reason = "it is not the same each time it is built; was one of its files edited?";
        let changed = || RunError::Changed(format!("{}: {reason}", self.prepared.name()));
        (*work == self.work).then_some(()).ok_or_else(changed)
    }
}

/// The place of one backend's worker. A worker that is lost is replaced at the next step.
pub struct WorkerSlot<'a> {
    supervisor: &'a Supervisor<'a>,
    launcher: &'a Launcher,
    settings: &'a Settings,
    /// The pace, and whether the launcher turns shader caches off.
    timing: Option<(Pace, bool)>,
    session: Option<WorkerSession>,
    language: Language,
}

impl<'a> WorkerSlot<'a> {
    pub fn new(
        supervisor: &'a Supervisor,
        launcher: &'a Launcher,
        settings: &'a Settings,
        timing: Option<(Pace, bool)>,
    ) -> Self {
        Self { supervisor, launcher, settings, timing, session: None, language: Language::Wgsl }
    }

    /// Takes a case one step on, and saves it.
    pub fn step(&mut self, entry: &mut Entry, scene: &mut SharedScene) -> Result<(), RunError> {
        let Supervisor { store, observer, .. } = *self.supervisor;
        observer(Event::Began(entry.case));
        let steps_before = steps_left(entry.case, self.settings);
        scene.confirm(entry.case.work.get_or_insert_with(|| scene.work.clone()))?;
        let drawn = self.draw_and_judge(entry, scene);
        let is_last = drawn.is_err() || self.timing.is_none();
        let mut verdict = match drawn {
            Ok(verdict) => verdict,
            Err(error) => {
                if !matches!(error, CaseError::Unsupported(_) | CaseError::NoReference(_)) {
                    self.session = None;
                }
                entry.case.repetitions.clear();
                scene.note(error).record(entry.case)?
            }
        };
        let case = &mut *entry.case;
        if let Some(cause) = self.naga_fault(case, scene, verdict) {
            (verdict, case.diagnosis) = (Verdict::Fail, format!("{cause}; {}", case.diagnosis));
        }
        if matches!(verdict, Verdict::Fail | Verdict::Flaky | Verdict::Crash | Verdict::Timeout) {
            let resources = scene.prepared.resources();
            case.shaders = artefacts::save_shaders(store, case, resources, self.language)?;
        }
        if is_last || !verdict.is_timed() || steps_left(case, self.settings) == 0 {
            expect::conclude(case, verdict);
        }
        store.record(entry.position, case)?;
        observer(Event::Advanced(steps_before - steps_left(case, self.settings)));
        Ok(())
    }

    /// The fault of naga's that is shown to be behind `verdict`, if one is.
    fn naga_fault(&self, case: &Case, scene: &mut SharedScene, verdict: Verdict) -> Option<String> {
        let (resources, mut session) = (scene.prepared.resources(), None);
        naga_faults::explain(case, verdict, resources, self.language, &mut |repairs| {
            let mut live = match session.take() {
                Some(live) => live,
                None => WorkerSession::open(self.launcher, case, self.settings.validate).ok()?,
            };
            let (workload, repairs) = (case.workload.clone(), repairs.to_vec());
            let pictures: Vec<Picture> =
                match live.worker.ask(&Request::DrawRepaired { workload, repairs }) {
                    Ok(pictures) => pictures,
                    Err(CaseError::Translation(_)) => return Some(false),
                    Err(error) => return error.is_lost_worker().then_some(false),
                };
            let precision = session.insert(live).opened.device.precision;
            let images = pictures.into_iter().map(Image::from).collect();
            Some(scene.examine(precision, images).ok()?.verdict != Verdict::Fail)
        })
    }

    fn run_once(
        &mut self,
        case: &mut Case,
        scene: &mut SharedScene,
    ) -> Result<(Trial, DevicePrecision), CaseError> {
        let session = match &mut self.session {
            Some(session) => session,
            none => {
                let Settings { validate, present_mode, .. } = self.settings;
                let mode = present_mode.as_deref().map(str::parse).transpose();
                let mode =
                    mode.map_err(|error| RunError::Plan(format!("the present mode: {error}")))?;
                none.insert(WorkerSession::open_presenting(self.launcher, case, *validate, mode)?)
            }
        };
        case.device = devices::record(&session.opened.device);
        self.language = session.opened.language;
        let ramps =
            scene.ramps_ms.iter().filter(|(device, _)| device.is_same_hardware(&case.device));
        let seen_ms = ramps.map(|&(_, ms)| ms).reduce(f64::max);
        let trial = session
            .run_once(&case.workload, self.timing.map(|(pace, _)| pace.for_case(case, seen_ms)))?;
        let ramp_ms = trial.repetition.samples.warm_up.and_then(|warm_up| warm_up.ramp_ms);
        scene.ramps_ms.extend(ramp_ms.map(|ms| (case.device.clone(), ms)));
        scene.confirm(&trial.work)?;
        Ok((trial, session.opened.device.precision))
    }

    fn draw_and_judge(
        &mut self,
        entry: &mut Entry,
        scene: &mut SharedScene,
    ) -> Result<Verdict, CaseError> {
        // A loop that the reference gave up on would only hang one worker after another.
        scene.judge()?;
        let (trial, precision) = self.run_once(entry.case, scene)?;
        let Trial { images, messages, mut repetition, .. } = trial;
        let hash = fingerprint::of_images(&images);
        let verdict = match &entry.judged {
            Some((judged, verdict)) if *judged == hash && messages.is_empty() => *verdict,
            _ => {
                let examination = scene.examine(precision, images)?.with_messages(&messages);
                entry.case.messages = messages;
                let keep_images = self.settings.all_images || entry.case.expected.is_some();
                artefacts::attach(self.supervisor.store, entry.case, examination, keep_images)?
            }
        };
        entry.judged = Some((hash, verdict));
        if verdict == Verdict::Fail {
            return self.try_again(entry.case, scene);
        }
        if let Some((_, caches_off)) = self.timing {
            repetition.cold &= caches_off;
            entry.case.repetitions.push(repetition);
        }
        Ok(verdict)
    }

    /// A second try in a fresh worker. The first try's evidence is what stays on record.
    fn try_again(
        &mut self,
        case: &mut Case,
        scene: &mut SharedScene,
    ) -> Result<Verdict, CaseError> {
        self.session = None;
        let (Trial { images, messages, .. }, precision) = self.run_once(case, scene)?;
        if scene.examine(precision, images)?.with_messages(&messages).verdict == Verdict::Fail {
            return Ok(Verdict::Fail);
        }
        case.diagnosis.insert_str(0, "a second try passed; the first: ");
        Ok(Verdict::Flaky)
    }
}
