//! Textures laid out for sampling.
//!
//! Every level has a border one texel wide that holds what the address mode, or the next face of a
//! cube, puts there. The four texels of a bilinear filter are then always two adjacent pairs.

mod cube;
mod read;
mod store;

use proofmark_scene::{AddressMode, Dimension, Format, Image, Size, Texture};
pub use read::{Cells, Level, wrap_coordinate};
pub use store::{Depths, TextureStore};

/// One texture under one pair of address modes.
pub struct Texels {
    /// Packed texels: layer follows layer, and within one, level follows level. There is one plane
    /// if the texels are known, or else one of the least and one of the greatest that each may be.
    pub planes: Vec<Vec<u32>>,
    pub size: Size,
    pub levels: u32,
    pub format: Format,
    pub cube: bool,
    pub address: [AddressMode; 2],
    /// Each channel's lowest bit, and its greatest level.
    fields: [[u32; 2]; 4],
    layers: u32,
    layer_length: u32,
    /// Where each level's top left border texel lies within a layer.
    level_starts: [u32; 16],
}

impl Texels {
    /// `image(plane, layer, level)` gives the contents.
    fn new<'a>(
        texture: &Texture,
        address: [AddressMode; 2],
        planes: usize,
        image: impl Fn(usize, u32, u32) -> &'a Image,
    ) -> Self {
        let &Texture { size, format, .. } = texture;
        let cube = texture.dimension == Dimension::Cube;
        let (mut level_starts, mut layer_length) = ([0; 16], 0);
        for level in 0..texture.levels() {
            level_starts[level as usize] = layer_length;
            layer_length += (size.mip(level).width + 2) * (size.mip(level).height + 2);
        }
        let mut texels = Self {
            planes: Vec::new(),
            size,
            levels: texture.levels(),
            format,
            cube,
            address: if cube { [AddressMode::ClampToEdge; 2] } else { address },
            fields: std::array::from_fn(|c| [c as u32 * format.bits()[0], format.largest()[c]]),
            layers: texture.layers(),
            layer_length,
            level_starts,
        };
        texels.planes = (0..planes)
            .map(|plane| texels.lay_out(&|layer, level| image(plane, layer, level)))
            .collect();
        texels
    }

    fn lay_out<'a>(&self, image: &dyn Fn(u32, u32) -> &'a Image) -> Vec<u32> {
        let mut plane = Vec::with_capacity((self.layers * self.layer_length) as usize);
        for layer in 0..self.layers {
            for level in 0..self.levels {
                let Image { size, pixels } = image(layer, level);
                let (width, height) = (size.width as i32, size.height as i32);
                let faces = self.cube.then(|| [0, 1, 2, 3, 4, 5].map(|face| image(face, level)));
                let beyond = |x, y| {
                    u32::from_le_bytes(if let Some(faces) = &faces {
                        cube::beyond_edge(self.format, faces, layer as usize, x, y)
                    } else {
                        let [across, down] = self.address;
                        pixels[(wrap(down, y, height) * width + wrap(across, x, width)) as usize]
                    })
                };
                plane.extend((-1..=width).map(|x| beyond(x, -1)));
                for (y, row) in (0..).zip(pixels.chunks(width as usize)) {
                    plane.push(beyond(-1, y));
                    plane.extend(row.iter().map(|&texel| u32::from_le_bytes(texel)));
                    plane.push(beyond(width, y));
                }
                plane.extend((-1..=width).map(|x| beyond(x, height)));
            }
        }
        plane
    }

    #[inline(always)]
    pub fn is_srgb(&self, channel: usize) -> bool {
        self.format == Format::Rgba8UnormSrgb && channel < 3
    }

    /// The level of a channel that stands for 1.
    #[inline(always)]
    pub fn largest(&self, channel: usize) -> f32 {
        self.fields[channel][1] as f32
    }
}

/// The texel of a row of `side` that `index`, from -1 to `side`, addresses.
fn wrap(mode: AddressMode, index: i32, side: i32) -> i32 {
    match mode {
        AddressMode::ClampToEdge | AddressMode::MirrorRepeat => index.clamp(0, side - 1),
        AddressMode::Repeat => index.rem_euclid(side),
    }
}
