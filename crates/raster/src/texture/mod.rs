//! Textures laid out for sampling.
//!
//! Every level has a border one texel wide that holds what the address mode, or the next face of a
//! cube, puts there. The four texels of a bilinear filter are then always two adjacent pairs.

mod cube;
mod store;

use std::sync::LazyLock;

use proofmark_scene::{AddressMode, Dimension, Format, Image, Size, Texture};
pub use store::TextureStore;

use crate::math;

/// The linear value of each sRGB level, from 0 to 255.
pub static SRGB_TO_LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| 255.0 * math::decode_srgb(level as f32 / 255.0)));

/// One texture under one pair of address modes.
pub struct Texels {
    /// RGBA with red in the low byte. Layer follows layer; within one, level follows level.
    pub data: Vec<u32>,
    pub size: Size,
    pub levels: u32,
    /// Where each level's top left border texel lies within a layer.
    pub level_starts: [u32; 16],
    pub layer_length: u32,
    pub cube: bool,
    pub srgb: bool,
    pub address: [AddressMode; 2],
}

impl Texels {
    /// `image(layer, level)` gives the contents.
    fn new<'a>(
        texture: &Texture,
        address: [AddressMode; 2],
        image: impl Fn(u32, u32) -> &'a Image,
    ) -> Self {
        let cube = texture.dimension == Dimension::Cube;
        let address = if cube { [AddressMode::ClampToEdge; 2] } else { address };
        let (mut data, mut level_starts) = (Vec::new(), [0; 16]);
        for layer in 0..texture.dimension.layers() {
            let layer_start = data.len();
            for level in 0..texture.levels() {
                level_starts[level as usize] = (data.len() - layer_start) as u32;
                let Image { size, pixels } = image(layer, level);
                let (width, height) = (size.width as i32, size.height as i32);
                let beyond = |x, y| {
                    u32::from_le_bytes(if cube {
                        cube::beyond_edge(&|face| image(face, level), layer, x, y)
                    } else {
                        pixels[(wrap(address[1], y, height) * width + wrap(address[0], x, width))
                            as usize]
                    })
                };
                data.extend((-1..=width).map(|x| beyond(x, -1)));
                for (y, row) in (0..).zip(pixels.chunks(width as usize)) {
                    data.push(beyond(-1, y));
                    data.extend(row.iter().map(|&texel| u32::from_le_bytes(texel)));
                    data.push(beyond(width, y));
                }
                data.extend((-1..=width).map(|x| beyond(x, height)));
            }
        }
        let layer_length = data.len() as u32 / texture.dimension.layers();
        let (size, levels, srgb) =
            (texture.size, texture.levels(), texture.format == Format::Rgba8UnormSrgb);
        Self { data, size, levels, level_starts, layer_length, cube, srgb, address }
    }

    /// The sides of a level that exists.
    #[inline(always)]
    pub fn sides(&self, level: u32) -> [i32; 2] {
        [
            (self.size.width >> (level & 15)).max(1) as i32,
            (self.size.height >> (level & 15)).max(1) as i32,
        ]
    }

    /// The position in `data` of a texel from -1 to the level's side.
    #[inline(always)]
    pub fn position(&self, layer: u32, level: u32, x: i32, y: i32) -> u32 {
        let layer = layer.min(if self.cube { 5 } else { 0 });
        let within = (y + 1) * (self.sides(level)[0] + 2) + x + 1;
        layer * self.layer_length + self.level_starts[level as usize & 15] + within as u32
    }

    /// One channel of a texel, linear, from 0 to 255.
    pub fn decode(&self, texel: u32, channel: usize) -> f32 {
        let level = texel.to_le_bytes()[channel];
        if self.srgb && channel < 3 { SRGB_TO_LINEAR[level as usize] } else { level.into() }
    }

    /// What `textureLoad` reads, from 0 to 1; `None` out of bounds.
    pub fn fetch(&self, x: u32, y: u32, level: u32) -> Option<[f32; 4]> {
        let size = self.size.mip(level);
        (level < self.levels && x < size.width && y < size.height).then(|| {
            let texel = self.data[self.position(0, level, x as i32, y as i32) as usize];
            std::array::from_fn(|channel| self.decode(texel, channel) / 255.0)
        })
    }

    /// What `textureDimensions` gives at `level`, then the number of levels.
    pub fn dimensions(&self, level: u32) -> [u32; 3] {
        let size = self.size.mip(level);
        [size.width, size.height, self.levels]
    }
}

/// The texel of a row of `side` that `index` addresses.
pub fn wrap(mode: AddressMode, index: i32, side: i32) -> i32 {
    match mode {
        AddressMode::ClampToEdge => index.clamp(0, side - 1),
        AddressMode::Repeat => index.rem_euclid(side),
        AddressMode::MirrorRepeat => {
            let index = index.rem_euclid(2 * side);
            index.min(2 * side - 1 - index)
        }
    }
}

/// The coordinate from 0 to 1 that `u` addresses.
#[inline(always)]
pub fn wrap_coordinate(mode: AddressMode, u: f32) -> f32 {
    let wrapped = match mode {
        AddressMode::ClampToEdge => u,
        AddressMode::Repeat => u - u.floor(),
        AddressMode::MirrorRepeat => (u - 2.0 * (0.5 * u).round_ties_even()).abs(),
    };
    math::clamp(wrapped, 0.0, 1.0)
}
