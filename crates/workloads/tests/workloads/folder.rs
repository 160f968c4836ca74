//! A folder of a user's files.

use std::path::PathBuf;

use proofmark_scene::{Image, Scene, Size};
use proofmark_workloads::{Catalog, SelectError, Setup};

use crate::harness::Shot;

pub const SIZE: Size = Size::new(96, 64);

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Saves an image in the format that its name asks for.
    pub fn paint(
        &self,
        name: &str,
        [width, height]: [u32; 2],
        color: impl Fn(u32, u32) -> [u8; 3],
    ) {
        let image = image::RgbImage::from_fn(width, height, |x, y| color(x, y).into());
        image.save(self.path(name)).unwrap();
    }

    /// A file of `bytes` zeros that takes no room on the disk.
    pub fn hollow(&self, name: &str, bytes: u64) {
        std::fs::File::create(self.path(name)).unwrap().set_len(bytes).unwrap();
    }

    /// `selector` starts with the name of a file in the folder.
    pub fn build(&self, selector: &str) -> Result<Box<dyn Scene>, SelectError> {
        Catalog::builtin().build(&self.selector(selector), &Setup::new(SIZE))
    }

    pub fn error(&self, selector: &str) -> String {
        self.build(selector).err().expect("it should be refused").to_string()
    }

    pub fn draw(&self, selector: &str, frame: u32) -> Image {
        Shot::new(&self.selector(selector), Setup::new(SIZE), frame).image()
    }

    pub fn selector(&self, selector: &str) -> String {
        format!("{}/{selector}", self.0.path().display())
    }
}

/// `text` as editors on other systems save it.
pub fn encodings(text: &str) -> [Vec<u8>; 4] {
    let utf16 = || [0xfeff].into_iter().chain(text.encode_utf16());
    [
        text.replace('\n', "\r\n").into(),
        format!("\u{feff}{text}").into(),
        utf16().flat_map(u16::to_le_bytes).collect(),
        utf16().flat_map(u16::to_be_bytes).collect(),
    ]
}

#[track_caller]
pub fn assert_says(message: &str, expected: &str) {
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}
