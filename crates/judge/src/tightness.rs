//! How much an envelope can tell.

use std::collections::BTreeMap;

use proofmark_raster::Region;
use proofmark_scene::ShaderId;
use proofmark_simd::*;
use rayon::prelude::*;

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

/// Drawn pixels by the width of their widest box, and loose ones by the line to blame.
struct Counts {
    by_width: [u64; 256],
    by_line: BTreeMap<(ShaderId, u32), u64>,
}

impl Counts {
    fn new() -> Self {
        Self { by_width: [0; 256], by_line: BTreeMap::new() }
    }

    #[simd]
    fn with<S: Simd>(mut self, simd: S, subject: &Subject, region: Region) -> Self {
        let Subject { resources, pass, envelope } = subject;
        let clear = envelope.clear();
        region.for_each_strip(
            simd,
            #[inline(always)]
            |strip| {
                let mut blank = strip.lies_within(clear);
                for lane in bits((blank & strip.several).into()) {
                    let allowed = envelope.allowed(strip.first + lane);
                    blank ^= u16::from(!allowed.boxes().all(|one| clear.encloses(one))) << lane;
                }
                let (drawn, widths) =
                    (strip.lanes & lanes_of(strip.draws.simd_ge(0)) & !blank, strip.widths());
                for (width, lanes) in distinct(widths, drawn) {
                    self.by_width[width as usize] += u64::from(lanes.count_ones());
                }
                let loose = drawn & lanes_of(widths.simd_gt(i32::from(TIGHT_LEVELS)));
                for origin in
                    bits(loose.into()).flat_map(|lane| envelope.origin(strip.first + lane))
                {
                    if let Some(line) = origin.imprecise_line {
                        let shader = resources[pass.draws[origin.draw].pipeline].shader;
                        *self.by_line.entry((shader, line)).or_default() += 1;
                    }
                }
            },
        );
        self
    }

    fn plus(mut self, more: Self) -> Self {
        self.by_width.iter_mut().zip(more.by_width).for_each(|(count, more)| *count += more);
        for (line, more) in more.by_line {
            *self.by_line.entry(line).or_default() += more;
        }
        self
    }
}

impl Tightness {
    pub fn of(subject: &Subject) -> Self {
        let (resources, set) = (subject.resources, InstructionSet::best());
        let Counts { by_width, by_line } = (subject.envelope.regions())
            .filter(|region| !region.is_blank())
            .fold(
                Counts::new,
                |counts, region| dispatch!(set, simd => counts.with(simd, subject, region)),
            )
            .reduce(Counts::new, Counts::plus);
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
