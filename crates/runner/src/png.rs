//! Images as files.

use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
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
    proofmark_workloads::read_image(path).map_err(|e| RunError::File(path.into(), e.to_string()))
}
