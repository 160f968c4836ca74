//! Sizes and 8-bit images.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::limits::MAX_SIDE;

/// A width and a height in pixels, written `1280x720`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl Size {
    /// `width` columns of `height` rows.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    pub fn pixels(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The size of mip level `level`.
    pub fn mip(self, level: u32) -> Self {
        let shrink = |side: u32| side.checked_shr(level).unwrap_or(0).max(1);
        Self::new(shrink(self.width), shrink(self.height))
    }

    /// The number of levels in a full mip chain.
    pub fn mip_levels(self) -> u32 {
        self.width.max(self.height).max(1).ilog2() + 1
    }

    /// Whether both sides are between 1 and [`MAX_SIDE`].
    pub fn is_within_limits(self) -> bool {
        [self.width, self.height].iter().all(|side| (1..=MAX_SIDE).contains(side))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// Text that is not a [`Size`] within the limits.
#[derive(Clone, Debug, thiserror::Error)]
#[error("expected WIDTHxHEIGHT, such as 1280x720, with each side from 1 to {MAX_SIDE}")]
pub struct ParseSizeError;

impl FromStr for Size {
    type Err = ParseSizeError;

    fn from_str(text: &str) -> Result<Self, ParseSizeError> {
        let side = |side: &str| side.trim().parse().ok();
        text.split_once(['x', 'X', '×'])
            .and_then(|(width, height)| Some(Self::new(side(width)?, side(height)?)))
            .filter(|size| size.is_within_limits())
            .ok_or(ParseSizeError)
    }
}

/// The stored values of a colour target or of one mip level.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    /// Its size.
    pub size: Size,
    /// RGBA, row by row from the top, with no padding.
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    /// The image whose pixel in column `x` of row `y` is `pixel(x, y)`.
    pub fn from_fn(size: Size, mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let mut pixels = Vec::with_capacity(size.pixels());
        for y in 0..size.height {
            pixels.extend((0..size.width).map(|x| pixel(x, y)));
        }
        Self { size, pixels }
    }

    /// The pixel in column `x` of row `y`.
    pub fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[y as usize * self.size.width as usize + x as usize]
    }

    /// The pixels as bytes.
    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({})", self.size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_parse_as_people_type_them() {
        for text in ["640x360", "640X360", "640 x 360", "640×360"] {
            assert_eq!(text.parse::<Size>().unwrap(), Size::new(640, 360));
        }
        for text in ["640", "0x10", "9000x10", "-1x4", "4x4x4"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_mip_chain_ends_at_one_pixel() {
        let size = Size::new(150, 20);
        assert_eq!(size.mip_levels(), 8);
        assert_eq!(size.mip(2), Size::new(37, 5));
        assert_eq!(size.mip(7), Size::new(1, 1));
    }
}
