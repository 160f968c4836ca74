//! Jobs on a single image: rendering one, and judging one that was made elsewhere.

use std::path::Path;

use proofmark_results::{Case, Device, Run, Store, Workload};
use proofmark_scene::{DevicePrecision, Image};
use proofmark_workloads::Catalog;

use crate::session::WorkerSession;
use crate::worker::{CaseError, Launcher};
use crate::{BackendKind, Examination, Plan, Prepared, RunError, artefacts, expect, origin, png};

impl Plan {
    /// The plan's workload. Fails if it has several.
    pub fn only_workload(&self, catalog: &Catalog) -> Result<Workload, RunError> {
        let [workload] = self.workloads(catalog)?.try_into().map_err(|all: Vec<_>| {
            RunError::Plan(format!("this command takes one scene, and that names {}", all.len()))
        })?;
        Ok(workload)
    }

    /// The first backend that can run, with its chosen device.
    pub fn first_device(&self, launcher: &Launcher) -> Result<(BackendKind, Device), RunError> {
        let target = self.targets(launcher)?.0.swap_remove(0);
        Ok((target.backend, target.device))
    }

    /// Has a worker draw the plan's one workload on its first device. Returns the output, or the
    /// case with a verdict that says why there is none.
    pub fn render(
        &self,
        catalog: &Catalog,
        launcher: &Launcher,
    ) -> Result<(Case, Option<Image>), RunError> {
        let workload = self.only_workload(catalog)?;
        let mut case = self.case(&workload, &self.targets(launcher)?.0[0], &origin::program());
        let draw = || -> Result<_, CaseError> {
            WorkerSession::open(launcher, &case, self.settings.validate)?.run_once(&workload, None)
        };
        let image = match draw() {
            Ok(mut trial) => trial.images.pop(),
            Err(error) => {
                case.verdict = Some(error.record(&mut case)?);
                None
            }
        };
        Ok((case, image))
    }

    /// Judges the image in `file` as the plan's one workload, at the image's size. The result is a
    /// run of one case, with the backend `image`, in the store that `create` makes for it.
    pub fn judge_file(
        self,
        catalog: &Catalog,
        file: &Path,
        precision: DevicePrecision,
        create: impl FnOnce(&Run) -> Result<Store, RunError>,
    ) -> Result<(Store, Run), RunError> {
        let (template, image) = (self.only_workload(catalog)?, png::read(file)?);
        let workload = Workload { width: image.size.width, height: image.size.height, ..template };
        let mut work = None;
        let examination = Prepared::build(catalog, &workload, false).and_then(|prepared| {
            work = Some(prepared.work());
            Examination::of_output(&mut prepared.judge_for(&self.settings)?, precision, image)
                .map_err(|error| RunError::scene(&workload.scene, error))
        });
        let examination = match examination.map_err(CaseError::from) {
            Err(CaseError::Fatal(error)) => return Err(error),
            examination => examination,
        };
        let case = Case {
            workload,
            backend: "image".into(),
            device: Device { name: file.display().to_string(), ..Device::default() },
            reproduce: self.command.clone(),
            work,
            ..Case::default()
        };
        let mut run = Run::new(origin::here(self.command, self.settings, Vec::new()), vec![case]);
        let store = create(&run)?;
        let verdict = match examination {
            Ok(examination) => artefacts::attach(&store, &mut run.cases[0], examination, true)?,
            Err(error) => error.record(&mut run.cases[0])?,
        };
        expect::conclude(&mut run.cases[0], verdict);
        store.record(0, &mut run.cases[0])?;
        Ok((store, run))
    }
}
