//! The one place where users' files are opened, each within a stated limit.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use image::{ImageDecoder, ImageReader};
use proofmark_scene::limits::MAX_SIDE;
use proofmark_scene::{Image, Size};

use super::sources;
use crate::Message;

/// The most texels in all the image files of one scene, which is four of the largest size.
pub const MAX_TEXELS: usize = 1 << 28;
/// The longest image file.
pub const MAX_IMAGE_BYTES: usize = 1 << 29;

/// The path `named`, as written with either kind of slash in the file at `file`.
pub fn beside(file: &Path, named: &str) -> PathBuf {
    file.with_file_name("").join(named.replace('\\', "/"))
}

/// The bytes of a file. One that is too long is [`ErrorKind::FileTooLarge`].
pub fn bytes(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    sources::note(path);
    let metadata = path.metadata()?;
    // A pipe or a device may never end, and every worker must be able to read the same bytes.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > limit as u64 {
        return Err(too_large(format!("it is longer than the limit of {limit} bytes")));
    }
    std::fs::read(path)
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

/// Reads the images of one scene, and holds them to [`MAX_TEXELS`].
#[derive(Default)]
pub struct Images {
    texels: usize,
}

impl Images {
    /// A PNG, JPEG, BMP or TGA file. One past a limit is [`ErrorKind::FileTooLarge`].
    pub fn read(&mut self, path: &Path) -> io::Result<Image> {
        let mut reader = ImageReader::new(io::Cursor::new(bytes(path, MAX_IMAGE_BYTES)?));
        // TGA has no signature, so only its name tells it.
        if let Ok(format) = image::ImageFormat::from_path(path) {
            reader.set_format(format);
        }
        let decoder = reader.with_guessed_format()?.into_decoder().map_err(io::Error::other)?;
        let (width, height) = decoder.dimensions();
        let size = Size::new(width, height);
        if !size.is_within_limits() {
            return Err(too_large(format!("it is {size}, past the limit of {MAX_SIDE} a side")));
        }
        self.spend(size)?;
        let image = image::DynamicImage::from_decoder(decoder).map_err(io::Error::other)?;
        Ok(Image { size, pixels: bytemuck::pod_collect_to_vec(image.into_rgba8().as_raw()) })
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
