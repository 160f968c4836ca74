//! Reads a run's saved images, and writes images as `data:` addresses.

use std::io::Cursor;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{PngDecoder, PngEncoder};
use image::{ColorType, ExtendedColorType, ImageDecoder, ImageEncoder, Limits};
use proofmark_scene::limits::MAX_SIDE;
use proofmark_scene::{Image, Size};

/// A thumbnail is at most this many pixels wide and high.
const THUMBNAIL_SIDE: u32 = 320;
const THUMBNAIL_QUALITY: u8 = 85;
/// The most that decoding may take besides the pixels. A colour profile could take any amount.
const DECODER_BYTES: u64 = 1 << 20;

/// The bytes of a saved image. The page does without one that cannot be read.
pub fn read(folder: &Path, name: &str) -> Option<Vec<u8>> {
    proofmark_results::read_saved(folder, name).ok()?
}

/// `None` unless `file` is whole, and an 8-bit RGBA PNG as Proofmark saves them.
pub fn decode(file: &[u8]) -> Option<Image> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(DECODER_BYTES);
    let decoder = PngDecoder::with_limits(Cursor::new(file), limits).ok()?;
    let (width, height) = decoder.dimensions();
    if decoder.color_type() != ColorType::Rgba8 || width.max(height) > MAX_SIDE {
        return None;
    }
    let size = Size::new(width, height);
    let mut pixels = vec![[0; 4]; size.pixels()];
    decoder.read_image(pixels.as_flattened_mut()).ok()?;
    Some(Image { size, pixels })
}

/// Exactly these opaque pixels.
pub fn lossless(size: Size, pixels: impl Iterator<Item = [u8; 3]>) -> String {
    let mut file = Vec::new();
    write(PngEncoder::new(&mut file), size, &pixels.collect::<Vec<_>>());
    format!("data:image/png;base64,{}", STANDARD.encode(file))
}

/// A small likeness of `image`, without its alpha.
pub fn thumbnail(image: &Image) -> String {
    let Size { width, height } = image.size;
    let step = width.max(height).div_ceil(THUMBNAIL_SIDE) as usize;
    let size = Size::new(width.div_ceil(step as u32), height.div_ceil(step as u32));
    let mut pixels = Vec::with_capacity(size.pixels());
    for band in image.pixels.chunks(width as usize * step) {
        // The fourth sum counts the pixels, since a block at an edge has fewer.
        let mut sums = vec![[0_u32; 4]; size.width as usize];
        for row in band.chunks(width as usize) {
            for (sum, block) in sums.iter_mut().zip(row.chunks(step)) {
                for &[r, g, b, _] in block {
                    let added = [r, g, b, 1].map(u32::from);
                    *sum = std::array::from_fn(|channel| sum[channel] + added[channel]);
                }
            }
        }
        pixels
            .extend(sums.iter().map(|&[r, g, b, count]| [r, g, b].map(|sum| (sum / count) as u8)));
    }
    let mut file = Vec::new();
    write(JpegEncoder::new_with_quality(&mut file, THUMBNAIL_QUALITY), size, &pixels);
    format!("data:image/jpeg;base64,{}", STANDARD.encode(file))
}

fn write(encoder: impl ImageEncoder, size: Size, pixels: &[[u8; 3]]) {
    (encoder.write_image(pixels.as_flattened(), size.width, size.height, ExtendedColorType::Rgb8))
        .expect("the pixels match the size, and memory takes every write");
}
