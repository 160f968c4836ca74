//! Finds what kind of wrong an image is.
//!
//! A cause that says where the wrong pixels are, or what they hold, is named only if that is so of
//! every one. Each other candidate predicts the image from the nominal one, and the best is named if
//! it accounts for most of the difference in a picture too varied for that to be chance.

use std::collections::HashSet;
use std::fmt;

use proofmark_scene::Image;
use serde::{Deserialize, Serialize};

use crate::classify::{Classes, contrast};
use crate::nominal::NominalPass;

/// About this many pixels are enough to fit a candidate.
const SAMPLE: usize = 8000;
/// A candidate fits if it leaves under this share of the difference.
const UNEXPLAINED: f64 = 0.4;
/// Rounding leaves about this many levels, whatever is right.
const NOISE: f64 = 0.3;
/// No pixel counts for more than this many levels, so that edges do not drown the rest.
const OUTLIER: f64 = 24.0;
/// An object is missing if the image matches one without it in this share of the pixels.
const MOST: f64 = 0.9;
/// A step of more than this many levels to the next pixel is an edge.
const EDGE_LEVELS: u8 = 12;
/// Edges say where a fault is only if at most so much of the image is wrong, and so much on an edge.
const FEW_WRONG: f64 = 0.25;
const NOT_ALL_EDGES: f64 = 0.9;
/// Some curve fits any change to a picture of fewer levels than this, and some order of the channels
/// to one of fewer colours.
const MIN_LEVELS: usize = 16;
const MIN_COLORS: usize = 3;

/// A likely cause of a failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// The image is upside down.
    FlippedVertically,
    /// The image is mirrored left to right.
    FlippedHorizontally,
    /// The image is moved by this many pixels to the right and down.
    Shifted([f64; 2]),
    /// Red, green and blue hold the nominal image's channels with these indices.
    ChannelsSwapped([usize; 3]),
    /// Colours are multiplied by this.
    Gain(f64),
    /// This many levels are added to colours.
    Offset(f64),
    /// Colours from 0 to 1 are raised to this power.
    Gamma(f64),
    /// Only alpha is wrong.
    Alpha,
    /// The named object is not drawn.
    MissingObject(String),
    /// The failed pixels hold the clear colour.
    Undrawn,
    /// Only pixels next to an edge are wrong.
    EdgesOnly,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FlippedVertically => write!(f, "flipped vertically"),
            Self::FlippedHorizontally => write!(f, "flipped horizontally"),
            Self::Shifted([x, y]) => write!(f, "shifted by ({x:+}, {y:+}) pixels"),
            Self::ChannelsSwapped(order) => {
                write!(
                    f,
                    "channels swapped to {}",
                    order.map(|channel| ["R", "G", "B"][channel % 3]).concat()
                )
            }
            Self::Gain(gain) => write!(f, "gain of {:+.1}%", 100.0 * (gain - 1.0)),
            Self::Offset(levels) => write!(f, "offset of {levels:+.1} levels"),
            Self::Gamma(power) => write!(f, "gamma of {power:.2}"),
            Self::Alpha => write!(f, "only alpha is wrong"),
            Self::MissingObject(name) => write!(f, "{name} is missing"),
            Self::Undrawn => write!(f, "the wrong pixels hold the clear colour"),
            Self::EdgesOnly => write!(f, "only edges are wrong"),
        }
    }
}

/// An image with wrong pixels.
pub struct Symptoms<'a> {
    pub subject: &'a NominalPass<'a>,
    pub actual: &'a Image,
    pub classes: &'a Classes,
}

/// `suspect` has the most failed pixels; `without` renders the pass with an object left out.
pub fn find(
    symptoms: &Symptoms,
    suspect: &str,
    without: &dyn Fn(&str) -> Option<Image>,
) -> Option<Cause> {
    let Symptoms { subject, actual, classes } = *symptoms;
    let all = |holds: &dyn Fn(usize) -> bool| {
        classes.unbounded.is_empty() && symptoms.failed().all(holds)
    };
    if classes.unbounded.is_empty() && classes.wrong.iter().all(|wrong| wrong.is_alpha_alone) {
        return Some(Cause::Alpha);
    }
    let shows = |image: &Image, pixels: Vec<usize>| {
        share(pixels, |pixel| contrast(image.pixels[pixel], actual.pixels[pixel]) <= 8) >= MOST
    };
    if let Some(image) = without(suspect).filter(|image| shows(image, symptoms.failed().collect()))
    {
        // An object can be missing only if no part of it is there.
        let changes = |pixel: &usize| image.pixels[*pixel] != subject.nominal().pixels[*pixel];
        if shows(&image, (0..actual.pixels.len()).filter(changes).collect()) {
            return Some(Cause::MissingObject(suspect.into()));
        }
    }
    let is_undrawn = || all(&|pixel| subject.is_clear(actual.pixels[pixel]));
    let is_edges_alone = || {
        all(&|pixel| symptoms.is_at_edge(pixel))
            && classes.wrong.len() as f64 <= FEW_WRONG * actual.pixels.len() as f64
            && share((0..actual.pixels.len()).collect(), |pixel| symptoms.is_at_edge(pixel))
                <= NOT_ALL_EDGES
    };
    (symptoms.whole_image())
        .or_else(|| is_undrawn().then_some(Cause::Undrawn))
        .or_else(|| is_edges_alone().then_some(Cause::EdgesOnly))
}

/// About what share of `pixels` something `holds` for; 0 if there are none.
fn share(pixels: Vec<usize>, holds: impl Fn(usize) -> bool) -> f64 {
    let sample = thinned(pixels);
    sample.iter().filter(|&&pixel| holds(pixel)).count() as f64 / sample.len().max(1) as f64
}

fn thinned(pixels: Vec<usize>) -> Vec<usize> {
    // An odd step does not fall into line with the columns of a quad.
    let step = (pixels.len() / SAMPLE) | 1;
    pixels.into_iter().step_by(step).collect()
}

impl Symptoms<'_> {
    fn failed(&self) -> impl Iterator<Item = usize> {
        self.classes.wrong.iter().map(|wrong| wrong.pixel as usize)
    }

    fn nominal_at(&self, x: f64, y: f64, channel: usize) -> f64 {
        let size = self.subject.nominal().size;
        let at = |x: f64, y: f64| {
            f64::from(
                self.subject
                    .nominal()
                    .at((x as u32).min(size.width - 1), (y as u32).min(size.height - 1))[channel],
            )
        };
        let mix = |from: f64, to: f64, along: f64| from + (to - from) * (along - along.floor());
        let row = |y: f64| mix(at(x.floor(), y), at(x.floor() + 1.0, y), x);
        mix(row(y.floor()), row(y.floor() + 1.0), y)
    }

    fn place(&self, pixel: usize) -> [f64; 2] {
        self.subject.place(pixel as u32).map(f64::from)
    }

    fn is_at_edge(&self, pixel: usize) -> bool {
        let [x, y] = self.place(pixel);
        let steps = [[-1.0, 0.0], [1.0, 0.0], [0.0, -1.0], [0.0, 1.0]];
        let contrast = |[dx, dy]: [f64; 2], c| {
            (self.nominal_at(x + dx, y + dy, c) - self.nominal_at(x, y, c)).abs()
        };
        steps
            .into_iter()
            .any(|step| (0..3).any(|channel| contrast(step, channel) > f64::from(EDGE_LEVELS)))
    }

    /// What `cause` makes of a channel of the nominal image.
    fn predict(&self, cause: &Cause, pixel: usize, channel: usize) -> f64 {
        let ([x, y], size) = (self.place(pixel), self.subject.nominal().size);
        let level = f64::from(self.subject.nominal().pixels[pixel][channel]);
        match *cause {
            Cause::FlippedVertically => self.nominal_at(x, f64::from(size.height - 1) - y, channel),
            Cause::FlippedHorizontally => {
                self.nominal_at(f64::from(size.width - 1) - x, y, channel)
            }
            Cause::Shifted([dx, dy]) => self.nominal_at(x - dx, y - dy, channel),
            Cause::ChannelsSwapped(order) => {
                self.subject.nominal().pixels[pixel][order[channel]].into()
            }
            Cause::Gain(gain) => (level * gain).min(255.0),
            Cause::Offset(levels) => (level + levels).clamp(0.0, 255.0),
            Cause::Gamma(power) => 255.0 * (level / 255.0).powf(power),
            _ => level,
        }
    }

    /// The best of the causes that change the whole image alike.
    fn whole_image(&self) -> Option<Cause> {
        let drawn = (0..self.actual.pixels.len()).filter(|&pixel| self.subject.is_drawn(pixel));
        let sample = [thinned(drawn.collect()), thinned(self.failed().collect())];
        let colors: HashSet<_> =
            sample[0].iter().map(|&at| self.subject.nominal().pixels[at]).collect();
        let values = |pixels: &[usize]| -> Vec<_> {
            pixels.iter().flat_map(|&pixel| [0, 1, 2].map(|c| (pixel, c))).collect()
        };
        let [drawn, failed] = sample.map(|pixels| values(&pixels));
        let level = |image: &Image, (pixel, channel): (usize, usize)| {
            f64::from(image.pixels[pixel][channel])
        };
        let unexplained = |cause: &Cause, values: &[(usize, usize)]| {
            let error = |&value: &(usize, usize)| {
                (level(self.actual, value) - self.predict(cause, value.0, value.1)).abs()
            };
            values.iter().map(|value| error(value).min(OUTLIER)).sum::<f64>()
                / values.len().max(1) as f64
        };

        // Least squares, away from black and white, where colours clip.
        let pairs = drawn
            .iter()
            .map(|&value| (level(self.subject.nominal(), value), level(self.actual, value)));
        let pairs: Vec<_> = pairs.filter(|&(n, a)| n.min(a) >= 8.0 && n.max(a) <= 250.0).collect();
        let sum =
            |term: &dyn Fn(f64, f64) -> f64| pairs.iter().map(|&(n, a)| term(n, a)).sum::<f64>();
        let log = |level: f64| (level / 255.0).ln();
        let mut candidates = vec![Cause::FlippedVertically, Cause::FlippedHorizontally];
        let levels: HashSet<_> = pairs.iter().map(|&(nominal, _)| nominal as u8).collect();
        if levels.len() >= MIN_LEVELS {
            candidates.extend([
                Cause::Gain(sum(&|n, a| n * a) / sum(&|n, _| n * n)),
                Cause::Offset(sum(&|n, a| a - n) / pairs.len() as f64),
                Cause::Gamma(sum(&|n, a| n * log(n) * log(a)) / sum(&|n, _| n * log(n) * log(n))),
            ]);
        }
        if colors.len() >= MIN_COLORS {
            let orders = [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
            candidates.extend(orders.map(Cause::ChannelsSwapped));
        }
        let steps = [-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0];
        candidates.extend(steps.iter().flat_map(|&x| steps.map(|y| Cause::Shifted([x, y]))));

        let scored = candidates.into_iter().map(|cause| (unexplained(&cause, &drawn), cause));
        let (left, best) = scored.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let nothing = Cause::Gain(1.0);
        let fits = |left: f64, before: f64| left < before && left < UNEXPLAINED * before + NOISE;
        // A fraction of a pixel is predicted by blurring, which no hard edge follows.
        let lenient = if matches!(best, Cause::Shifted(by) if by.iter().any(|d| d.fract() != 0.0)) {
            0.55
        } else {
            1.0
        };
        (fits(lenient * left, unexplained(&nothing, &drawn))
            && fits(lenient * unexplained(&best, &failed), unexplained(&nothing, &failed)))
        .then_some(best)
    }
}
