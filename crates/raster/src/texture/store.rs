//! Lays each texture out when it is first sampled.

use std::sync::OnceLock;

use proofmark_scene::*;

use super::Texels;

/// A place for one texture under every pair of address modes.
#[derive(Default)]
struct Layouts([[OnceLock<Texels>; 3]; 3]);

impl Layouts {
    fn get<'a>(
        &self,
        texture: &Texture,
        sampler: Sampler,
        planes: usize,
        image: impl Fn(usize, u32, u32) -> &'a Image,
    ) -> &Texels {
        let address = [sampler.address_u, sampler.address_v];
        self.0[address[0] as usize][address[1] as usize]
            .get_or_init(|| Texels::new(texture, address, planes, image))
    }
}

/// The layouts of every texture of a scene.
pub struct TextureStore(Vec<Layouts>);

impl TextureStore {
    pub fn new(resources: &Resources) -> Self {
        Self(resources.textures.iter().map(|_| Layouts::default()).collect())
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
        self.0[id.index()].get(&resources[id], sampler, planes, image)
    }
}

/// A depth buffer as a texture.
pub struct Depths {
    planes: Vec<Image>,
    layouts: Layouts,
}

impl Depths {
    /// `planes` hold the bits of the depths, or of the least and the greatest that each may be.
    pub fn new(planes: Vec<Image>) -> Self {
        Self { planes, layouts: Layouts::default() }
    }

    pub fn texels(&self, sampler: Sampler) -> &Texels {
        // The results of comparisons are filtered as eight-bit texels would be.
        let shape = Texture {
            label: String::new(),
            size: self.planes[0].size,
            dimension: Dimension::D2,
            format: Format::Rgba8Unorm,
            contents: TextureContents::Rendered,
        };
        self.layouts.get(&shape, sampler, self.planes.len(), |plane, _, _| &self.planes[plane])
    }
}
