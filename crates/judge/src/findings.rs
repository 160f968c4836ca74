//! What the judge found, as data and as one line of text.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Cause;

/// The figures and the diagnosis for one rendering of a frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    /// Pixels of the described pass that are known to lie in none of their boxes.
    pub failed_pixels: u64,
    /// Its pixels that differ from the clear colour, in the image or in the nominal one.
    pub drawn_pixels: u64,
    /// Pixels of all passes that are neither confirmed nor wrong.
    pub unchecked_pixels: u64,
    /// Their share of the drawn pixels of all passes.
    pub unchecked_share: f64,
    /// Those of them that were not bounded, since a pass was out of reach.
    pub unbounded_pixels: u64,
    /// Set if the unchecked pixels of the described pass are too many, or lie together.
    pub gap: Option<Gap>,
    /// What left most pixels unchecked, among those that were bounded.
    pub unchecked_sources: Vec<Source>,
    /// The undefined operations that reach most pixels, whatever this device made of them.
    pub undefined: Vec<Source>,
    /// The share of the drawn pixels of all passes whose boxes are at most
    /// [`TIGHT_LEVELS`](crate::TIGHT_LEVELS) wide, estimated from a seeded sample.
    pub tight_share: f64,
    /// The median of their widest boxes in 8-bit levels, from the same sample.
    pub median_box_levels: u8,
    /// What left most of the others loose.
    pub imprecise_lines: Vec<Source>,
    /// The legal choices in which the described pass was found to differ from the `cpu` image, and
    /// under which it was compared.
    pub choices: Vec<String>,
    /// Set if any pixel failed.
    pub failure: Option<Failure>,
    /// In an image that passes, the objects that lean to one side of the nominal image.
    pub biases: Vec<Bias>,
}

/// Unchecked pixels that could hide a fault. `bounds` are left, top, right and bottom.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Gap {
    /// There are more than [`MAX_UNCHECKED_SHARE`](crate::MAX_UNCHECKED_SHARE).
    Share {
        /// The rectangle around them.
        bounds: [u32; 4],
    },
    /// Some form a patch or a line.
    Patch {
        /// How many.
        pixels: u64,
        /// The rectangle around those.
        bounds: [u32; 4],
    },
    /// They are most of an object.
    Object {
        /// Its name.
        name: String,
    },
}

/// Something that lets correct drivers draw different pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    /// The name of the shader that draws them.
    pub shader: String,
    /// Its line, from 1, unless the cause lies in the geometry.
    pub line: Option<u32>,
    /// What happens there.
    pub cause: String,
    /// What to try.
    pub advice: String,
    /// The pixels that it affects, or an estimate of them.
    pub pixels: u64,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { shader, cause, advice, .. } = self;
        match self.line {
            Some(line) => write!(f, "{cause} at {shader}:{line}")?,
            None if shader.is_empty() => write!(f, "{cause}")?,
            None => write!(f, "{cause}, drawn by {shader}")?,
        }
        write!(f, ": each GPU may draw this differently; {advice}")
    }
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
        let unbounded = (self.unbounded_pixels > 0).then(|| {
            let count = self.unbounded_pixels;
            format!("{count} differing pixels were not bounded, as a pass was out of reach")
        });
        let parts = match (&self.failure, &self.gap) {
            (Some(failure), _) => [Some(failure.summary(self.failed_pixels)), None, unbounded],
            (None, Some(gap)) => {
                let source = self.unchecked_sources.first().map(Source::to_string);
                [Some(self.extent(gap)), source, unbounded]
            }
            (None, None) => {
                let blank = (self.drawn_pixels == 0).then(|| "nothing is drawn".into());
                let warning = self
                    .undefined
                    .first()
                    .map(|source| format!("warning: in about {} pixels, {source}", source.pixels));
                [blank, warning, self.bias()]
            }
        };
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    fn extent(&self, gap: &Gap) -> String {
        match gap {
            Gap::Share { bounds } => {
                let percent = 100.0 * self.unchecked_share;
                let decimals = if percent < 0.1 { 3 } else { usize::from(percent < 10.0) };
                format!("{percent:.decimals$}% of the pixels are unchecked, {}", rectangle(*bounds))
            }
            Gap::Patch { pixels, bounds } => {
                format!("{pixels} adjoining pixels are unchecked, {}", rectangle(*bounds))
            }
            Gap::Object { name } => format!("most of {name} is unchecked"),
        }
    }

    fn bias(&self) -> Option<String> {
        let describe = |Bias { object, levels: [r, g, b, a], .. }: &Bias| {
            format!(
                "within its boxes, {object} is biased by {r:+.1} {g:+.1} {b:+.1} {a:+.1} levels (RGBA)"
            )
        };
        self.biases.first().map(describe)
    }
}

fn rectangle([left, top, right, bottom]: [u32; 4]) -> String {
    format!("from ({left}, {top}) to ({right}, {bottom})")
}

impl Failure {
    fn summary(&self, failed_pixels: u64) -> String {
        let mut parts = Vec::from_iter(self.cause.as_ref().map(Cause::to_string));
        let names: Vec<&str> = self.objects.iter().take(3).map(|object| &*object.name).collect();
        let more = if self.objects.len() > names.len() { " and more" } else { "" };
        let noun = if failed_pixels == 1 { "pixel" } else { "pixels" };
        let (names, bounds) = (names.join(", "), rectangle(self.bounds));
        parts.push(format!("{failed_pixels} wrong {noun} on {names}{more}, {bounds}"));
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
