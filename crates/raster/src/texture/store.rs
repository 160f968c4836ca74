//! Lays each texture out when it is first sampled.

use std::sync::OnceLock;

use proofmark_scene::{Image, Resources, Sampler, TextureId};

use super::Texels;

/// A place for every texture under every pair of address modes.
pub struct TextureStore(Vec<[[OnceLock<Texels>; 3]; 3]>);

impl TextureStore {
    pub fn new(resources: &Resources) -> Self {
        Self(resources.textures.iter().map(|_| Default::default()).collect())
    }

    /// `image(plane, layer, level)` gives the contents, if they are needed.
    pub fn get<'a>(
        &self,
        resources: &Resources,
        id: TextureId,
        sampler: Sampler,
        planes: usize,
        image: impl Fn(usize, u32, u32) -> &'a Image,
    ) -> &Texels {
        let address = [sampler.address_u, sampler.address_v];
        let place = &self.0[id.index()][address[0] as usize][address[1] as usize];
        place.get_or_init(|| Texels::new(&resources[id], address, planes, image))
    }
}
