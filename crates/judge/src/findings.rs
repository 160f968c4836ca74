//! What the judge found, as data and as one line of text.

use serde::{Deserialize, Serialize};

use crate::{Cause, MIN_TIGHT_SHARE};

/// The figures and the diagnosis for one image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// Pixels that lie in none of their boxes.
    pub failed_pixels: u64,
    /// Pixels that may differ from the clear colour.
    pub drawn_pixels: u64,
    /// The share of those whose boxes are all at most [`TIGHT_LEVELS`](crate::TIGHT_LEVELS) wide.
    pub tight_share: f64,
    /// The median of their widest boxes, in 8-bit levels.
    pub median_box_levels: u8,
    /// The shader lines that left the most pixels loose.
    pub imprecise_lines: Vec<ImpreciseLine>,
    /// Set if any pixel failed.
    pub failure: Option<Failure>,
    /// In an image with no failed pixel, the objects that lean to one side of the nominal image.
    pub biases: Vec<Bias>,
}

/// A line of WGSL at which values lost their precision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImpreciseLine {
    /// The shader's name.
    pub shader: String,
    /// The line, from 1.
    pub line: u32,
    /// The pixels that are not tight because of it.
    pub pixels: u64,
}

/// Where and how an image is wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// The left, top, right and bottom pixel of the rectangle around all failed pixels.
    pub bounds: [u32; 4],
    /// What the reference draws there, with the most failed pixels first.
    pub objects: Vec<FailedObject>,
    /// The pixels that miss by the most, the worst first.
    pub worst_pixels: Vec<WorstPixel>,
    /// The explanation that fits, if one does.
    pub cause: Option<Cause>,
}

/// A named object with failed pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedObject {
    /// Its name, or "the background".
    pub name: String,
    /// Its first few draws with failed pixels, by position in the pass.
    pub draws: Vec<usize>,
    /// How many of its pixels failed.
    pub failed_pixels: u64,
}

/// One failed pixel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorstPixel {
    /// Its column.
    pub x: u32,
    /// Its row, from the top.
    pub y: u32,
    /// What the reference draws there.
    pub object: String,
    /// Its RGBA.
    pub actual: [u8; 4],
    /// The least and greatest RGBA of each of its boxes, the nearest first.
    pub allowed: Vec<[[u8; 4]; 2]>,
    /// By how many levels it misses the nearest.
    pub miss_levels: u8,
}

/// An object whose pixels all pass, but lie to one side on average.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bias {
    /// Its name.
    pub object: String,
    /// The mean of its RGBA less the nominal image's.
    pub levels: [f64; 4],
    /// The pixels averaged.
    pub pixels: u64,
}

impl Findings {
    /// One line for people. It is empty if there is nothing to say.
    pub fn summary(&self) -> String {
        if let Some(failure) = &self.failure {
            return failure.summary(self.failed_pixels);
        }
        if self.drawn_pixels == 0 {
            return "nothing is drawn".into();
        }
        if self.tight_share < MIN_TIGHT_SHARE {
            let loose = format!(
                "{:.0}% of the drawn pixels are barely constrained",
                100.0 * (1.0 - self.tight_share)
            );
            return match self.imprecise_lines.first() {
                Some(ImpreciseLine { shader, line, .. }) => {
                    format!("{loose}; precision is lost at {shader}:{line}")
                }
                None => loose,
            };
        }
        let describe = |Bias { object, levels: [r, g, b, a], .. }: &Bias| {
            format!(
                "within its boxes, {object} is biased by {r:+.1} {g:+.1} {b:+.1} {a:+.1} levels (RGBA)"
            )
        };
        self.biases.first().map(describe).unwrap_or_default()
    }
}

impl Failure {
    fn summary(&self, failed_pixels: u64) -> String {
        let mut parts = Vec::from_iter(self.cause.as_ref().map(Cause::to_string));
        let names: Vec<&str> = self.objects.iter().take(3).map(|object| &*object.name).collect();
        let more = if self.objects.len() > names.len() { " and more" } else { "" };
        let (noun, [left, top, right, bottom]) =
            (if failed_pixels == 1 { "pixel" } else { "pixels" }, self.bounds);
        parts.push(format!(
            "{failed_pixels} wrong {noun} on {}{more}, from ({left}, {top}) to ({right}, {bottom})",
            names.join(", ")
        ));
        if let Some(WorstPixel { x, y, actual, allowed, .. }) = self.worst_pixels.first()
            && let Some([low, high]) = allowed.first()
        {
            let range = |c: usize| {
                if low[c] == high[c] {
                    low[c].to_string()
                } else {
                    format!("{}-{}", low[c], high[c])
                }
            };
            let (actual, allowed) = (
                actual.map(|level| level.to_string()).join(" "),
                [0, 1, 2, 3].map(range).join(" "),
            );
            parts.push(format!("worst ({x}, {y}) is {actual}, allowed {allowed}"));
        }
        parts.join("; ")
    }
}
