//! Has a worker draw scenes with faults planted in them, and notes which the judge catches.

use std::path::Path;

use proofmark_judge::{Detection, Fault, ReferenceError, Trials};
use proofmark_results::selftest::{Outcome, SceneTrials, Selftest, Trial};
use proofmark_results::{Case, Verdict, Workload, write_atomically};
use proofmark_scene::{Image, Moment};
use proofmark_workloads::Catalog;

use crate::error::SceneError;
use crate::session::WorkerSession;
use crate::worker::{CaseError, Launcher, Picture, Request};
use crate::{Event, Examination, Plan, Prepared, RunError, origin, png, prepared};

/// What a self-test is to do, beyond its [`Plan`].
pub struct SelftestRunner<'a> {
    /// The scenes.
    pub catalog: &'a Catalog,
    /// How to start workers.
    pub launcher: &'a Launcher,
    /// The faults to plant.
    pub faults: Vec<&'static Fault>,
    /// A folder for the output of each fault at its standard strength.
    pub images: Option<&'a Path>,
    /// Is told of progress.
    pub observe: &'a dyn Fn(Event),
}

impl From<ReferenceError> for CaseError {
    fn from(error: ReferenceError) -> Self {
        match error.is_shortcoming() {
            true => Self::NoReference(error.to_string()),
            false => Self::Fatal(RunError::Plan(error.to_string())),
        }
    }
}

impl SelftestRunner<'_> {
    /// A self-test on each backend that `plan` names, or else on the first graphics backend. If it
    /// names no scene, the probes are searched for each fault that no scene catches.
    pub fn run(&self, plan: &Plan) -> Result<Vec<Selftest>, RunError> {
        let workloads = plan.workloads(self.catalog)?;
        let targets = plan.targets_of_one(self.launcher)?;
        (self.observe)(Event::Planned(targets.len() * workloads.len() * self.faults.len()));
        let mut selftests = Vec::new();
        for (number, target) in targets.iter().enumerate() {
            let case = |workload: &Workload| plan.case(workload, target, &origin::program());
            let mut session = None;
            let mut selftest = Selftest::new(target.backend.name(), target.device.clone());
            for (position, workload) in workloads.iter().enumerate() {
                let label = format!("{number}-{position}");
                selftest.scenes.push(self.scene(
                    &mut session,
                    case(workload),
                    &self.faults,
                    Some(&label),
                )?);
            }
            if plan.scenes.is_empty() {
                let mut probes = Vec::new();
                // A catalog of the user's own may have none.
                for scene in self.catalog.expand("probes").unwrap_or_default() {
                    let mut uncaught = self.faults.clone();
                    uncaught.retain(|fault| {
                        !selftest
                            .scenes
                            .iter()
                            .chain(&probes)
                            .any(|tried| tried.catches(fault.name))
                    });
                    if !uncaught.is_empty() {
                        let case = case(&Workload { scene, ..plan.template.clone() });
                        probes.push(self.scene(&mut session, case, &uncaught, None)?);
                    }
                }
                probes.retain(|probe| self.faults.iter().any(|fault| probe.catches(fault.name)));
                selftest.probes = Some(probes);
            }
            selftests.push(selftest);
        }
        Ok(selftests)
    }

    /// Plants `faults` in one scene. `label` starts the names of its images; a probe has none.
    fn scene(
        &self,
        session: &mut Option<WorkerSession>,
        mut case: Case,
        faults: &[&Fault],
        label: Option<&str>,
    ) -> Result<SceneTrials, RunError> {
        (self.observe)(Event::Began(&case));
        let mut trials = Vec::new();
        let verdict = match self.plant(session, &mut case, faults, label, &mut trials) {
            Ok(verdict) => verdict,
            Err(error) => {
                *session = None;
                error.record(&mut case)?
            }
        };
        Ok(SceneTrials { workload: case.workload, verdict, diagnosis: case.diagnosis, trials })
    }

    /// Gives the verdict on the scene with no fault. Nothing is planted in one that fails already.
    fn plant(
        &self,
        session: &mut Option<WorkerSession>,
        case: &mut Case,
        faults: &[&Fault],
        label: Option<&str>,
        results: &mut Vec<Trial>,
    ) -> Result<Verdict, CaseError> {
        let workload = &case.workload.clone();
        let scene = &*prepared::scene(self.catalog, workload)?;
        let prepared = Prepared::new(&workload.scene, scene, workload.frame, false)?;
        prepared.notes().iter().for_each(|note| (self.observe)(Event::Note(note)));
        let judge = &mut prepared.judge()?;
        let session = match session {
            Some(session) => session,
            None => session.insert(WorkerSession::open(self.launcher, case, false)?),
        };
        let trial = session.run_once(workload, None).map_err(|error| prepared.explain(error))?;
        let (healthy, precision) = (&trial.images, session.opened.device.precision);
        let examination = Examination::of_passes(judge, precision, healthy.clone())?;
        case.diagnosis = examination.diagnosis;
        if examination.verdict == Verdict::Fail {
            return Ok(examination.verdict);
        }
        let draw = &mut |fault: &Fault, dose| {
            let request =
                Request::DrawFaulty { workload: workload.clone(), fault: fault.name.into(), dose };
            Ok(session.worker.ask::<Vec<Picture>>(&request)?.into_iter().map(Image::from).collect())
        };
        let moment = Moment::at(workload.frame);
        let mut trials = Trials::<CaseError> { scene, moment, judge, precision, healthy, draw };
        for fault in faults {
            let (mut detection, mut image) = (Detection::NotApplicable, None);
            if let Some((dose, images)) = trials.first_visible(fault)? {
                detection = trials.assess(fault, dose, &images)?;
                if let (Some(folder), Some(label), Some(output)) =
                    (self.images, label, images.last())
                {
                    let name = image.insert(format!("{label}-{}.png", fault.name));
                    write_atomically(&folder.join(name), &png::encode(output))
                        .map_err(RunError::from)?;
                }
            }
            results.push(Trial {
                fault: fault.name.into(),
                outcome: outcome(fault, detection),
                image,
            });
            (self.observe)(Event::Advanced(label.is_some().into()));
        }
        Ok(examination.verdict)
    }
}

fn outcome(fault: &Fault, detection: Detection) -> Outcome {
    match detection {
        Detection::NotApplicable => Outcome::NotApplicable,
        Detection::Caught { weakest } => Outcome::Caught { weakest, unit: fault.unit.into() },
        Detection::Missed { changed_pixels, largest_difference } => {
            Outcome::Missed { changed_pixels, largest_difference }
        }
    }
}
