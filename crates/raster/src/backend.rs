//! The nominal image as the backend `cpu`.

use proofmark_scene::*;

use crate::context::STANDARD_SAMPLES;
use crate::geometry::SUBPIXELS;
use crate::{Reference, ReferenceError};

/// The one device of the backend `cpu`.
pub fn devices() -> Result<Vec<DeviceInfo>, BackendError> {
    Ok(vec![device()])
}

/// Opens the backend `cpu`.
pub fn open(_: &OpenOptions) -> Result<Box<dyn Backend>, BackendError> {
    Ok(Box::new(Cpu(device())))
}

fn device() -> DeviceInfo {
    let bits = Some(SUBPIXELS.ilog2());
    DeviceInfo {
        index: 0,
        name: "Proofmark reference".into(),
        driver: format!("Proofmark {}", env!("CARGO_PKG_VERSION")),
        api: format!("CPU, {} threads", rayon::current_num_threads()),
        uuid: None,
        software: true,
        precision: DevicePrecision {
            subpixel_bits: bits,
            subtexel_bits: bits,
            mipmap_bits: bits,
            sample_positions: Some(STANDARD_SAMPLES),
            depth_from_zero: true,
        },
    }
}

struct Cpu(DeviceInfo);

impl Backend for Cpu {
    fn device(&self) -> &DeviceInfo {
        &self.0
    }

    fn load<'a>(
        &'a mut self,
        resources: &'a ValidResources,
    ) -> Result<Box<dyn Renderer + 'a>, BackendError> {
        let reference = Reference::new(resources)?;
        Ok(Box::new(CpuRenderer {
            reference,
            resources,
            in_flight: InFlight::default(),
            targets: Vec::new(),
            images: Vec::new(),
        }))
    }

    fn take_messages(&mut self) -> Vec<String> {
        Vec::new()
    }
}

impl From<ReferenceError> for BackendError {
    fn from(error: ReferenceError) -> Self {
        match error {
            ReferenceError::Misuse(message) => Self::Misuse(message),
            other => Self::ReferenceLimit(other.to_string()),
        }
    }
}

/// Draws each frame within `submit`, so there is no device time to report.
struct CpuRenderer<'a> {
    reference: Reference<'a>,
    resources: &'a ValidResources,
    in_flight: InFlight,
    /// The target of each of `images`.
    targets: Vec<Target>,
    images: Vec<Image>,
}

impl Renderer for CpuRenderer<'_> {
    fn submit(&mut self, frame: &ValidFrame) -> Result<(), BackendError> {
        self.in_flight.admit(frame, self.resources)?;
        self.targets.clear();
        self.reference.render_into(frame, &mut self.images)?;
        self.targets.extend(frame.passes.iter().map(|pass| pass.target));
        self.in_flight.submitted(frame);
        Ok(())
    }

    fn wait(&mut self) -> Result<Completed, BackendError> {
        self.in_flight.retire(|_| Ok(Completed::default()))
    }

    fn read(&mut self, target: Target) -> Result<Image, BackendError> {
        self.in_flight.check_read(target)?;
        let pass = self.targets.iter().position(|&drawn| drawn == target);
        pass.map(|pass| self.images[pass].clone())
            .ok_or_else(|| BackendError::Misuse("the last frame failed".into()))
    }
}
