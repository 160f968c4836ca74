//! How much an envelope can tell.

use std::collections::BTreeMap;

use crate::ImpreciseLine;
use crate::judge::Subject;

/// A pixel is tight if none of its boxes is wider than this.
pub const TIGHT_LEVELS: u8 = 16;
/// With a smaller share of tight pixels, an image that does not fail is inconclusive.
pub const MIN_TIGHT_SHARE: f64 = 0.5;
const LINES_TO_NAME: usize = 3;

/// Figures over the pixels that may differ from the clear colour.
pub struct Tightness {
    pub drawn_pixels: u64,
    /// 0 if nothing is drawn.
    pub share: f64,
    pub median_levels: u8,
    pub imprecise_lines: Vec<ImpreciseLine>,
}

impl Tightness {
    pub fn of(subject: &Subject) -> Self {
        let Subject { resources, pass, envelope } = subject;
        let (mut by_width, mut by_line) = ([0u64; 256], BTreeMap::new());
        for (pixel, widest) in envelope.widest_boxes().enumerate() {
            let Some(origin) = envelope.origin(pixel) else { continue };
            let is_clear = |allowed| envelope.clear().encloses(allowed);
            if is_clear(widest) && envelope.allowed(pixel).boxes().all(is_clear) {
                continue;
            }
            by_width[usize::from(widest.width())] += 1;
            if let Some(line) = origin.imprecise_line.filter(|_| widest.width() > TIGHT_LEVELS) {
                *by_line
                    .entry((resources[pass.draws[origin.draw].pipeline].shader, line))
                    .or_default() += 1;
            }
        }
        let drawn_pixels: u64 = by_width.iter().sum();
        let up_to = |levels: u8| by_width[..=usize::from(levels)].iter().sum::<u64>();
        let line = |((shader, line), pixels)| ImpreciseLine {
            shader: resources.shader(shader).name().into(),
            line,
            pixels,
        };
        let mut imprecise_lines: Vec<_> = by_line.into_iter().map(line).collect();
        imprecise_lines.sort_by_key(|line| std::cmp::Reverse(line.pixels));
        imprecise_lines.truncate(LINES_TO_NAME);
        Self {
            drawn_pixels,
            share: up_to(TIGHT_LEVELS) as f64 / drawn_pixels.max(1) as f64,
            median_levels: (0..=u8::MAX)
                .find(|&levels| 2 * up_to(levels) >= drawn_pixels)
                .unwrap_or(u8::MAX),
            imprecise_lines,
        }
    }
}
