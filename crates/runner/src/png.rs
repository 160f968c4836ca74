//! Images as files.

use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageReader, Limits};
use proofmark_scene::limits::MAX_SIDE;
use proofmark_scene::{Image, Size};

use crate::RunError;

/// The bytes of a PNG file of `image`.
pub fn encode(image: &Image) -> Vec<u8> {
    let (Size { width, height }, mut bytes) = (image.size, Vec::new());
    PngEncoder::new(&mut bytes)
        .write_image(image.bytes(), width, height, ExtendedColorType::Rgba8)
        .expect("the pixels match the size, and memory takes every write");
    bytes
}

/// Reads an image of any depth and colour type as 8-bit RGBA. With no alpha it is opaque.
pub fn read(path: &Path) -> Result<Image, RunError> {
    let decode = || -> image::ImageResult<_> {
        let mut reader = ImageReader::open(path)?.with_guessed_format()?;
        let mut limits = Limits::default();
        (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
        reader.limits(limits);
        Ok(reader.decode()?.into_rgba8())
    };
    let image = decode().map_err(|error| match error {
        image::ImageError::Limits(_) => {
            RunError::File(path.into(), format!("it is past the limit of {MAX_SIDE} pixels a side"))
        }
        error => RunError::File(path.into(), error.to_string()),
    })?;
    let size = Size::new(image.width(), image.height());
    Ok(Image { size, pixels: image.as_chunks().0.to_vec() })
}
