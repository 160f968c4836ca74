//! Builds scenes and draws them with the reference.

use proofmark_raster::Reference;
use proofmark_scene::*;
use proofmark_workloads::{Catalog, Setup};

/// One frame of a scene, validated.
pub struct Shot {
    pub resources: ValidResources,
    pub frame: ValidFrame,
}

impl Shot {
    pub fn new(selector: &str, setup: Setup, frame: u32) -> Self {
        let scene = Catalog::builtin().build(selector, &setup).unwrap();
        let resources = ValidResources::new(scene.resources()).unwrap();
        let frame = ValidFrame::new(&resources, scene.frame(&Moment::at(frame))).unwrap();
        Self { resources, frame }
    }

    pub fn reference(&self) -> Reference<'_> {
        Reference::new(&self.resources).unwrap()
    }

    pub fn image(&self) -> Image {
        self.reference().render(&self.frame).unwrap().pop().unwrap()
    }
}

/// The contents of the fixed buffer called `label`.
pub fn fixed<T: bytemuck::Pod>(resources: &Resources, label: &str) -> Vec<T> {
    match &resources.buffers.iter().find(|buffer| buffer.label == label).unwrap().contents {
        BufferContents::Fixed(bytes) => bytemuck::pod_collect_to_vec(bytes),
        BufferContents::PerFrame { .. } => panic!("{label} is not fixed"),
    }
}
