//! Loads the textures of a scene file.

use std::collections::BTreeMap;

use proofmark_scene::limits::{MAX_LAYERS, MAX_SIDE};
use proofmark_scene::*;
use toml::Spanned;

use super::{Source, format};
use crate::files::read::{self, Budget};
use crate::{Message, mip_chain};

/// Checks every texture, and only then decodes their images.
pub fn load(
    source: &Source,
    file: &format::File,
    resources: &mut Resources,
) -> Result<BTreeMap<String, TextureId>, Message> {
    let (mut budget, output) = (Budget::default(), resources.output.size);
    file.textures.values().try_for_each(|texture| check(source, texture, output, &mut budget))?;
    let add = |(name, described): (&String, &Spanned<format::Texture>)| {
        let texture = texture(source, name, described.get_ref(), output)?;
        Ok((name.clone(), resources.add_texture(texture)))
    };
    file.textures.iter().map(add).collect()
}

impl format::Texture {
    /// The image of each layer; none if passes draw it.
    fn images(&self) -> impl Iterator<Item = &Spanned<String>> {
        self.file.iter().chain(&self.files)
    }

    fn drawn_size(&self, output: Size) -> Size {
        self.size.map_or(output, |[width, height]| Size::new(width, height))
    }
}

fn check(
    source: &Source,
    described: &Spanned<format::Texture>,
    output: Size,
    budget: &mut Budget,
) -> Result<(), Message> {
    let refuse = |text: String| source.error(described.span(), text);
    let texture = described.get_ref();
    let files = texture.images().count();
    let layers = match texture.dimension.into() {
        Dimension::D2 => 1,
        Dimension::D2Array => files,
        Dimension::Cube => 6,
    };
    if files == 0 {
        let size = texture.drawn_size(output);
        if !size.is_within_limits() || texture.mips == Some(true) {
            let text = format!("a drawn texture has one level, of 1 to {MAX_SIDE} texels a side");
            return Err(refuse(text));
        }
        (0..layers).try_for_each(|_| budget.spend(size)).map_err(|error| refuse(error.to_string()))
    } else if files != layers || texture.size.is_some() {
        let text =
            format!("this texture takes {layers} image files and no `size`, or only a `size`");
        Err(refuse(text))
    } else if layers > MAX_LAYERS as usize {
        Err(refuse(format!("the array is past the limit of {MAX_LAYERS} layers")))
    } else {
        texture.images().try_for_each(|named| source.read(named, |path| budget.spend_on(path)))
    }
}

fn texture(
    source: &Source,
    name: &str,
    described: &format::Texture,
    output: Size,
) -> Result<Texture, Message> {
    let (dimension, format) = (described.dimension.into(), described.format.into());
    let levels = |named| {
        let image = source.read(named, read::image)?;
        Ok(if described.mips == Some(false) { vec![image] } else { mip_chain(format, image) })
    };
    let layers = described.images().map(levels).collect::<Result<Vec<_>, Message>>()?;
    let (size, contents) = match layers.first() {
        Some(levels) => (levels[0].size, TextureContents::Fixed(layers)),
        None => (described.drawn_size(output), TextureContents::Rendered),
    };
    Ok(Texture { label: name.into(), size, dimension, format, contents })
}
