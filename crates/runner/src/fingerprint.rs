//! Hashes that tell whether two frames, or two images, are the same.
//!
//! Stored runs are compared by these, so only what is drawn goes in: no labels and no file names.

use std::fmt::Debug;

use proofmark_scene::*;
use xxhash_rust::xxh3::Xxh3Default;

#[derive(Default)]
struct Hash(Xxh3Default);

impl Hash {
    fn bytes(&mut self, bytes: &[u8]) {
        self.0.update(&(bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
    }

    fn words(&mut self, words: &[u32]) {
        self.bytes(bytemuck::cast_slice(words));
    }

    fn state(&mut self, state: impl Debug) {
        self.bytes(format!("{state:?}").as_bytes());
    }

    fn image(&mut self, image: &Image) {
        self.words(&[image.size.width, image.size.height]);
        self.bytes(image.bytes());
    }

    fn finish(&self) -> String {
        format!("{:016x}", self.0.digest())
    }
}

pub fn of_images<'a>(images: impl IntoIterator<Item = &'a Image>) -> String {
    let mut hash = Hash::default();
    images.into_iter().for_each(|image| hash.image(image));
    hash.finish()
}

pub fn of_bytes(bytes: &[u8]) -> String {
    let mut hash = Hash::default();
    hash.bytes(bytes);
    hash.finish()
}

pub fn of_frame(resources: &Resources, frame: &Frame) -> String {
    let mut hash = Hash::default();
    let Output { size, format, samples } = resources.output;
    hash.state((size.width, size.height, format, samples));
    for buffer in &resources.buffers {
        if let BufferContents::Fixed(bytes) = &buffer.contents {
            hash.bytes(bytes);
        }
    }
    for texture in &resources.textures {
        hash.state((texture.size.width, texture.size.height, texture.format));
        if let TextureContents::Fixed(layers) = &texture.contents {
            layers.iter().flatten().for_each(|level| hash.image(level));
        }
    }
    for sampler in &resources.samplers {
        hash.state((sampler.address_u, sampler.address_v, sampler.filter, sampler.mip_filter));
        hash.state(sampler.compare);
    }
    resources.bind_groups.iter().for_each(|group| hash.state(&group.entries));
    for pipeline in &resources.pipelines {
        // A checkout with other line endings is the same workload.
        hash.bytes(resources[pipeline.shader].wgsl.replace("\r\n", "\n").as_bytes());
        hash.state((&pipeline.vertex_entry, &pipeline.fragment_entry, &pipeline.vertex_buffers));
        hash.state((pipeline.front_face, pipeline.cull, pipeline.depth, pipeline.blend));
    }
    frame.uploads.iter().for_each(|upload| hash.bytes(&upload.bytes));
    for pass in &frame.passes {
        hash.state((pass.target, pass.clear_color, pass.clear_depth));
        for draw in &pass.draws {
            let Draw { pipeline, elements, instances, .. } = draw;
            hash.words(&[pipeline.0, elements.start, elements.end, instances.start, instances.end]);
            draw.bind_groups.iter().flatten().for_each(|g| hash.words(&[g.group.0, g.offset]));
            draw.vertex_buffers.iter().flatten().for_each(|buffer| hash.words(&[buffer.0]));
            draw.indices.iter().for_each(|i| hash.words(&[i.buffer.0, i.base_vertex as u32]));
        }
    }
    hash.finish()
}
