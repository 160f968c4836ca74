//! Faults in textures.

use proofmark_scene::*;

use super::{Dose, Fault, output};

pub const FAULTS: &[Fault] = &[
    Fault::in_scene("flipped-green", "A normal map's green points the other way", flipped_green),
    Fault::in_scene("flipped-texture", "Textures are uploaded upside down", |still, _| {
        let levels = still.resources.textures.iter_mut().flat_map(layers).flatten();
        levels.for_each(|level| *level = output::upside_down(level));
    }),
    Fault::in_scene("no-mip-levels", "Only the largest mip level is uploaded", |still, _| {
        still.resources.textures.iter_mut().flat_map(layers).for_each(|levels| levels.truncate(1));
    }),
    Fault::in_scene("srgb-not-decoded", "An sRGB texture is read as linear", |still, _| {
        for texture in &mut still.resources.textures {
            if texture.format == Format::Rgba8UnormSrgb && !layers(texture).is_empty() {
                texture.format = Format::Rgba8Unorm;
            }
        }
    }),
    Fault::in_scene("swapped-cube-faces", "A cube map's +X and -X change places", swapped_faces),
];

/// The uploaded layers, each with its mip levels.
fn layers(texture: &mut Texture) -> &mut [Vec<Image>] {
    match &mut texture.contents {
        TextureContents::Fixed(layers) => layers,
        TextureContents::Rendered => &mut [],
    }
}

/// A normal map is known by its label.
fn flipped_green(still: &mut Still, _: Dose) {
    let textures = still.resources.textures.iter_mut();
    for texture in textures.filter(|texture| texture.label.contains("normal")) {
        let format = texture.format;
        for texel in layers(texture).iter_mut().flatten().flat_map(|level| &mut level.pixels) {
            let mut levels = format.unpack(*texel);
            levels[1] = format.largest()[1] - levels[1];
            *texel = format.pack(levels);
        }
    }
}

fn swapped_faces(Still { resources, frame }: &mut Still, _: Dose) {
    for (id, texture) in (0..).map(TextureId).zip(&mut resources.textures) {
        if texture.dimension == Dimension::Cube
            && let [first, second, ..] = layers(texture)
        {
            std::mem::swap(first, second);
        }
        let mut faces = frame.passes.iter_mut().filter(|pass| {
            matches!(pass.target, Target::Texture { texture, layer: 0 | 1 } if texture == id)
        });
        if let (Some(first), Some(second)) = (faces.next(), faces.next()) {
            std::mem::swap(&mut first.draws, &mut second.draws);
        }
    }
}
