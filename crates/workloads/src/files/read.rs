//! The one place where users' files are opened, each within a stated limit.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use image::{ImageDecoder, ImageReader, Limits};
use proofmark_scene::limits::MAX_SIDE;
use proofmark_scene::{Image, Size};

use super::sources;
use crate::Message;

/// The most texels in all the image files of one scene, which is four of the largest size.
pub const MAX_TEXELS: usize = 1 << 28;
/// The longest image file.
pub const MAX_IMAGE_BYTES: usize = 1 << 29;
/// The most that a decoder may allocate besides the pixels, as for a compressed colour profile.
const MAX_DECODER_BYTES: u64 = 64 << 20;

/// The path `named`, as written with either kind of slash in the file at `file`.
pub fn beside(file: &Path, named: &str) -> PathBuf {
    file.with_file_name("").join(named.replace('\\', "/"))
}

/// Opens a file. One that is too long is [`ErrorKind::FileTooLarge`].
pub fn open(path: &Path, limit: usize) -> io::Result<File> {
    sources::note(path);
    let metadata = path.metadata()?;
    // A pipe or a device may never end, and every worker must be able to read the same bytes.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > limit as u64 {
        return Err(too_large(format!("it is longer than the limit of {limit} bytes")));
    }
    File::open(path)
}

/// The bytes of a file.
pub fn bytes(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path, limit)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark.
pub fn text(path: &Path, limit: usize) -> io::Result<String> {
    let text = encoding_rs::UTF_8.decode(&bytes(path, limit)?).0.into_owned();
    if text.contains('\0') {
        return Err(io::Error::other("it is binary, or UTF-16 without a byte-order mark"));
    }
    Ok(text)
}

/// An error in reading the file that a selector names.
pub fn failure(path: &Path, error: &io::Error) -> Message {
    Message::new(&path.to_string_lossy(), None, error.to_string())
}

fn too_large(text: String) -> io::Error {
    io::Error::new(ErrorKind::FileTooLarge, text)
}

/// Reads an image file's header.
fn decoder(path: &Path) -> io::Result<(Size, impl ImageDecoder)> {
    let mut reader = ImageReader::new(BufReader::new(open(path, MAX_IMAGE_BYTES)?));
    // TGA has no signature, so only its name tells it.
    if let Ok(format) = image::ImageFormat::from_path(path) {
        reader.set_format(format);
    }
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_DECODER_BYTES);
    reader.limits(limits);
    let decoder = reader.with_guessed_format()?.into_decoder().map_err(io::Error::other)?;
    let (width, height) = decoder.dimensions();
    let size = Size::new(width, height);
    if !size.is_within_limits() {
        return Err(too_large(format!("it is {size}, past the limit of {MAX_SIDE} pixels a side")));
    }
    Ok((size, decoder))
}

/// A PNG, JPEG, BMP or TGA file of any depth and colour type, as 8-bit RGBA. With no alpha it is
/// opaque. One past a limit is [`ErrorKind::FileTooLarge`].
pub fn image(path: &Path) -> io::Result<Image> {
    let (size, decoder) = decoder(path)?;
    let image = image::DynamicImage::from_decoder(decoder).map_err(io::Error::other)?;
    Ok(Image { size, pixels: bytemuck::pod_collect_to_vec(image.into_rgba8().as_raw()) })
}

/// Holds the textures of one scene to [`MAX_TEXELS`]. All are counted before any is decoded, since
/// a small file can hold a vast image.
#[derive(Default)]
pub struct Budget {
    texels: usize,
}

impl Budget {
    /// Counts the image in a file against the limit.
    pub fn spend_on(&mut self, path: &Path) -> io::Result<()> {
        self.spend(decoder(path)?.0)
    }

    /// Counts a texture of `size` against the limit.
    pub fn spend(&mut self, size: Size) -> io::Result<()> {
        self.texels += size.pixels();
        if self.texels > MAX_TEXELS {
            return Err(too_large(format!(
                "the scene's textures are past the limit of {MAX_TEXELS} texels"
            )));
        }
        Ok(())
    }
}
