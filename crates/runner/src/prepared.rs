//! A scene made ready to draw: validated, with its frames built beforehand.

use proofmark_judge::{Effort, Judge};
use proofmark_raster::{Reference, ReferenceError};
use proofmark_results::{Settings, Work, Workload};
use proofmark_scene::{
    BackendError, InvalidScene, Moment, Scene, ShaderId, Size, ValidFrame, ValidResources,
};
use proofmark_shader::Language;
use proofmark_workloads::{Catalog, SelectError, Setup};

use crate::worker::{CaseError, ShaderRepair};
use crate::{RunError, fingerprint};

/// Frames in the ring of a timed scene. It shares no factor with the two frames in flight, so each
/// frame passes through each slot, and a backend that keeps a stale upload draws a wrong image.
const RING: u32 = 3;

/// A scene's resources, and a ring of its frames that ends with the one to be judged.
#[derive(Debug)]
pub struct Prepared {
    name: String,
    resources: ValidResources,
    ring: Vec<ValidFrame>,
    notes: Vec<String>,
}

/// Builds the scene of `workload`.
pub(crate) fn scene(catalog: &Catalog, workload: &Workload) -> Result<Box<dyn Scene>, RunError> {
    let Workload { ref scene, width, height, samples, seed, .. } = *workload;
    let setup = Setup { size: Size::new(width, height), seed, samples };
    catalog.build(scene, &setup).map_err(|error| match error {
        SelectError::Shader(error) if error.is_shortcoming() => {
            RunError::scene(scene, InvalidScene::Shader(error))
        }
        other => other.into(),
    })
}

impl Prepared {
    /// Validates `scene` and its frame `frame`; if `timed`, also the frames that follow it.
    /// `name` stands for the scene in messages.
    pub fn new(name: &str, scene: &dyn Scene, frame: u32, timed: bool) -> Result<Self, RunError> {
        let invalid = |error: InvalidScene| RunError::scene(name, error);
        let resources = ValidResources::new(scene.resources()).map_err(invalid)?;
        let later = (1..if timed { RING } else { 1 }).map(|step| frame.saturating_add(step));
        let ring = (later.chain([frame]))
            .map(|frame| ValidFrame::new(&resources, scene.frame(&Moment::at(frame))))
            .collect::<Result<_, _>>()
            .map_err(invalid)?;
        Ok(Self { name: name.into(), resources, ring, notes: scene.notes() })
    }

    /// Builds the scene of `workload`, and prepares it as [`Prepared::new`] does.
    pub fn build(catalog: &Catalog, workload: &Workload, timed: bool) -> Result<Self, RunError> {
        Self::new(&workload.scene, &*scene(catalog, workload)?, workload.frame, timed)
    }

    /// The name given for the scene.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The resources.
    pub fn resources(&self) -> &ValidResources {
        &self.resources
    }

    /// The frames that the timing loop cycles.
    pub fn ring(&self) -> &[ValidFrame] {
        &self.ring
    }

    /// The frame that is judged.
    pub fn frame(&self) -> &ValidFrame {
        &self.ring[self.ring.len() - 1]
    }

    /// What the scene has to tell its user, such as that a texture was not found.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A judge of that frame. Fails if the reference cannot run the scene's shaders.
    pub fn judge(&self) -> Result<Judge<'_>, RunError> {
        Judge::new(&self.resources, self.frame())
            .map_err(|error| RunError::scene(&self.name, error))
    }

    /// Makes `repairs` in what wgpu gets of the shaders.
    pub(crate) fn repair_for_wgpu(
        &mut self,
        language: Language,
        repairs: &[ShaderRepair],
    ) -> Result<(), BackendError> {
        for shader in 0..self.resources.shaders.len() as u32 {
            let own = repairs.iter().filter(|it| it.shader == shader).map(|it| it.repair);
            self.resources.repair_for_wgpu(ShaderId(shader), language, &own.collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// The same, with the effort that a run's `settings` ask for.
    pub(crate) fn judge_for(&self, settings: &Settings) -> Result<Judge<'_>, RunError> {
        let effort = if settings.bound_all { Effort::Everything } else { Effort::Sample };
        Ok(self.judge()?.with_effort(effort))
    }

    /// A worker that hung or died may have met an endless loop. If the reference gives up on the
    /// scene too, that is the answer, and no driver is blamed.
    pub(crate) fn explain(&self, error: CaseError) -> CaseError {
        if !error.is_lost_worker() {
            return error;
        }
        let reference = Reference::new(&self.resources);
        match reference.and_then(|reference| reference.render(self.frame())) {
            Err(limit @ ReferenceError::EndlessLoop { .. }) => CaseError::NoReference(format!(
                "{limit}, and the first backend that was given it did not finish either: {error}"
            )),
            _ => error,
        }
    }

    /// The size and the identity of that frame.
    pub fn work(&self) -> Work {
        let draws = || self.frame().passes.iter().flat_map(|pass| &pass.draws);
        let size = self.resources.output.size;
        Work {
            hash: fingerprint::of_frame(&self.resources, self.frame()),
            size: [size.width, size.height],
            draws: draws().count() as u64,
            triangles: draws().map(|draw| draw.triangles()).sum(),
        }
    }
}
