//! Interleaved A/B runs: pairs of fresh workers that draw short bursts alternately.

mod interleave;
mod variant;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use proofmark_results::{
    Case, Experiment, MAX_REPETITIONS, Run, Settings, Side, Store, Verdict, Workload,
};
use proofmark_workloads::Catalog;

use self::interleave::{Interleaver, SideCase};
pub use self::variant::{Variant, recordable};
use crate::worker::Launcher;
use crate::{Event, Plan, RunError, expect, origin};

/// Each comparison's budget is cut so that about this many pairs fit if workers start at once.
const PAIRS: u32 = 40;
/// Past this, more time on one pair of processes is worth less than another pair.
const LONGEST_PAIR: Duration = Duration::from_secs(2);
/// The budget of each comparison, unless one is given for the whole.
const DEFAULT_SECONDS: f64 = 20.0;

/// What is asked of an A/B run.
#[derive(Clone, Debug)]
pub struct AbPlan {
    /// What both sides share.
    pub plan: Plan,
    /// The selector of side B, if it draws another scene than the plan's.
    pub against: Option<String>,
    /// Side A and side B.
    pub variants: [Variant; 2],
    /// The least change that counts, in percent.
    pub threshold_percent: f64,
    /// The time for the whole run.
    pub budget_seconds: Option<f64>,
}

impl AbPlan {
    /// What sides A and B draw. A sweep is paired in order with another, or with one scene.
    fn workloads(&self, catalog: &Catalog) -> Result<Vec<[Workload; 2]>, RunError> {
        let refuse = |reason: String| Err(RunError::Plan(reason));
        let old = self.plan.workloads(catalog)?;
        let new = match (&self.against, &self.plan.scenes[..]) {
            (None, _) => old.clone(),
            (Some(new), [_]) => {
                Plan { scenes: vec![new.clone()], ..self.plan.clone() }.workloads(catalog)?
            }
            (Some(_), _) => {
                return refuse(
                    "--against needs one scene before it: `ab OLD --against NEW`".into(),
                );
            }
        };
        let count = old.len().max(new.len());
        if [&old, &new].iter().any(|side| side.len() != 1 && side.len() != count) {
            return refuse(format!(
                "a sweep of {} scenes cannot be paired with one of {}",
                old.len(),
                new.len()
            ));
        }
        let [a, b] = &self.variants;
        Ok((0..count)
            .map(|at| [a.vary(&old[at % old.len()]), b.vary(&new[at % new.len()])])
            .collect())
    }

    /// Whoever names several scenes and no difference most likely meant to compare the scenes.
    fn check_difference(&self, cases: &[Case]) -> Result<(), RunError> {
        let ([a, b], (pairs, _)) = (&self.variants, cases.as_chunks());
        let is_same = (&a.program, &a.environment) == (&b.program, &b.environment)
            && pairs.iter().all(|[a, b]| (&a.workload, &a.backend) == (&b.workload, &b.backend));
        match &self.plan.scenes[..] {
            [old, new, ..] if is_same => {
                let arguments = [old.clone(), "--against".into(), new.clone()];
                Err(RunError::Plan(format!(
                    "the sides do not differ, so each scene would be timed against itself; to time \
                     one against another, use `{}`",
                    origin::with_arguments("ab", &arguments)
                )))
            }
            _ => Ok(()),
        }
    }

    /// Finds both sides' devices, and lists their cases in twos.
    pub fn to_run(&self, catalog: &Catalog, launcher: &Launcher) -> Result<Run, RunError> {
        let (plan, [a, b]) = (&self.plan, &self.variants);
        let workloads = self.workloads(catalog)?;
        let targets = [a.targets(plan, launcher)?, b.targets(plan, launcher)?];
        let count = targets[0].len().max(targets[1].len());
        if targets.iter().any(|targets| targets.len() != 1 && targets.len() != count) {
            return Err(RunError::Plan("the sides have different numbers of devices".into()));
        }
        let mut cases = Vec::new();
        for [old, new] in &workloads {
            for position in 0..count {
                for (side, variant, workload, targets) in
                    [(Side::A, a, old, &targets[0]), (Side::B, b, new, &targets[1])]
                {
                    let program =
                        origin::program_of(variant.program.as_deref(), variant.shown_environment());
                    let case = plan.case(workload, &targets[position % targets.len()], &program);
                    cases.push(Case { side: Some(side), ..case });
                }
            }
        }
        self.check_difference(&cases)?;
        let experiment = Experiment {
            threshold_percent: self.threshold_percent,
            budget_seconds: self
                .budget_seconds
                .unwrap_or(DEFAULT_SECONDS * (cases.len() / 2) as f64),
            sides: [a.describe(), b.describe()],
            accepts_unverified: self.against.is_some(),
        };
        let settings = Settings { experiment: Some(experiment), ..plan.settings.clone() };
        Ok(Run::new(origin::here(plan.command.clone(), settings, Vec::new()), cases))
    }

    /// Spends the budget on `run`, which [`AbPlan::to_run`] made. `observer` counts milliseconds.
    pub fn carry_out(
        &self,
        run: &mut Run,
        launcher: &Launcher,
        store: &Store,
        observer: &dyn Fn(Event),
    ) -> Result<(), RunError> {
        let settings = &run.origin.settings;
        let budget = Duration::from_secs_f64(
            settings.experiment.as_ref().map_or(0.0, |it| it.budget_seconds),
        );
        let mut sides: Vec<SideCase> = (run.cases.iter_mut().enumerate())
            .map(|(position, case)| SideCase {
                position,
                case,
                variant: &self.variants[position % 2],
                judged: None,
            })
            .collect();
        let (pairs, _) = sides.as_chunks_mut::<2>();
        let duration = (budget / (PAIRS * pairs.len() as u32)).min(LONGEST_PAIR);
        let (validate, accepts_unverified) = (settings.validate, self.against.is_some());
        let interleaver = Interleaver { launcher, store, validate, accepts_unverified, duration };
        observer(Event::Planned(budget.as_millis() as usize));

        let start = Instant::now();
        for _ in 0..MAX_REPETITIONS {
            let round_start = Instant::now();
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            for pair in
                pairs.iter_mut().filter(|pair| pair.iter().all(|side| side.case.verdict.is_none()))
            {
                let targets =
                    pair.each_ref().map(|side| (side.case.backend.clone(), side.case.device.index));
                groups.entry(targets).or_default().push(pair);
            }
            if groups.is_empty() {
                break;
            }
            for mut group in groups.into_values() {
                fastrand::shuffle(&mut group);
                let mut sessions = [None, None];
                for pair in group {
                    observer(Event::Began(pair[1].case));
                    interleaver.run_pair(pair, &mut sessions)?;
                }
            }
            observer(Event::Advanced(round_start.elapsed().as_millis() as usize));
            // Stops if another such round would end further from the budget than this one did.
            if start.elapsed() + round_start.elapsed() / 2 > budget {
                break;
            }
        }
        for side in sides.iter_mut().filter(|side| side.case.verdict.is_none()) {
            // A side that was never judged lost its partner first.
            let verdict =
                side.judged.as_ref().map_or(Verdict::Inconclusive, |&(_, verdict)| verdict);
            expect::conclude(side.case, verdict);
            store.record(side.position, side.case)?;
        }
        Ok(())
    }
}
