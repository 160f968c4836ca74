//! What the bounds say of the nominal image itself, from a seeded sample of its pixels: how tight
//! they are, which undefined operations reach a colour, and whether it lies within them.

use std::collections::{BTreeMap, HashSet};

use proofmark_raster::{Allowed, Blame, Bounder, Explore, Reason, ReferenceError};

use crate::classify::TIGHT_LEVELS;
use crate::nominal::{NominalPass, Origin};
use crate::queue::{Queue, rank};

/// The sample has up to about this many pixels. It has the least number whatever they cost.
const PIXELS: [usize; 2] = [32, 16384];
/// What it may cost beyond that, in operations.
const BUDGET: u64 = 400_000;
/// For so many of the places at which the nominal run flags most pixels, so many are bounded.
const FLAGGED_SITES: usize = 8;
const PIXELS_PER_SITE: usize = 8;

/// Pixels by what is to blame for them. Those from a sample are estimates of the whole pass.
pub type Tally = BTreeMap<Origin, f64>;

/// The findings on one pass at one precision.
pub struct Sample {
    /// The pixels that may differ from the clear colour, by the width of their widest box. One whose decisions rest on a loose value has
    /// the greatest.
    pub by_width: [f64; 256],
    pub imprecise: Tally,
    pub undefined: Tally,
    /// The pixels whose nominal colour the likeliest path does not give. Even an image that equals
    /// the nominal one must show that they are allowed.
    pub stray: Vec<u32>,
    /// The operations that a pixel takes.
    pub cost: f64,
}

impl Sample {
    pub fn take(subject: &NominalPass, bounder: &Bounder) -> Result<Self, ReferenceError> {
        let size = subject.nominal().size;
        let mut sample = Self {
            by_width: [0.0; 256],
            imprecise: Tally::new(),
            undefined: Tally::new(),
            stray: Vec::new(),
            cost: 0.0,
        };
        let mut queue = Queue::new(candidates(subject), Explore::Likeliest, 0.0);
        let (mut envelopes, mut left, mut count) = (Vec::new(), BUDGET, PIXELS[0]);
        while count >= PIXELS[0] && !queue.pixels.is_empty() {
            let envelope = queue.bound(bounder, size.width, count)?;
            left = left.saturating_sub(envelope.operations());
            count = queue.affordable(left);
            envelopes.push(envelope);
        }
        sample.cost = queue.cost;

        let all = || envelopes.iter().flat_map(|envelope| envelope.iter());
        let may_show = |allowed: &Allowed| {
            allowed.boxes().any(|one| !subject.is_clear(one.low) || !subject.is_clear(one.high))
        };
        let weight = subject.covered_pixels as f64 / all().count().max(1) as f64;
        for allowed in all() {
            if allowed.distance(subject.nominal().pixels[allowed.pixel as usize]) > 0 {
                sample.stray.push(allowed.pixel);
            }
            if may_show(&allowed) {
                sample.measure(subject, allowed, weight);
            }
        }
        let named = sample.follow_flags(subject, bounder)?;
        // The nominal run does not flag what happens in a vertex shader.
        for allowed in all() {
            let origin = undefined(subject, allowed).filter(|_| allowed.is_complete);
            if let Some(origin) = origin.filter(|origin| !named.contains(origin)) {
                *sample.undefined.entry(origin).or_default() += weight;
            }
        }
        Ok(sample)
    }

    fn measure(&mut self, subject: &NominalPass, allowed: Allowed, weight: f64) {
        let widest = allowed.outcomes.iter().max_by_key(|outcome| outcome.color.width());
        let widest = widest.expect("a pixel has an outcome");
        let may_be_wider = !allowed.is_complete && widest.loss != Blame::NONE;
        let width = if may_be_wider { u8::MAX } else { widest.color.width() };
        self.by_width[usize::from(width)] += weight;
        if width > TIGHT_LEVELS {
            *self.imprecise.entry(subject.origin(widest, widest.loss)).or_default() += weight;
        }
    }

    /// Counts the pixels that undefined operations are shown to reach. A flag is set even where the
    /// result goes unused, so the rest count only as far as the bounds on a few of them bear it out.
    /// Returns all that is found.
    fn follow_flags(
        &mut self,
        subject: &NominalPass,
        bounder: &Bounder,
    ) -> Result<HashSet<Origin>, ReferenceError> {
        let mut by_site = BTreeMap::<_, Vec<u32>>::new();
        for (pixel, site) in subject.survey.flagged() {
            match subject.undefined(pixel) {
                Some(origin) => *self.undefined.entry(origin).or_default() += 1.0,
                None => by_site.entry(site).or_default().push(pixel),
            }
        }
        let mut sites: Vec<_> = by_site.into_values().collect();
        sites.sort_by_key(|pixels| std::cmp::Reverse(pixels.len()));
        let mut weights = BTreeMap::new();
        for mut pixels in sites.into_iter().take(FLAGGED_SITES) {
            let (flagged, count) = (pixels.len(), pixels.len().min(PIXELS_PER_SITE));
            pixels.select_nth_unstable_by_key(count - 1, |&pixel| rank([2 * pixel, 0]));
            weights.extend(
                pixels[..count].iter().map(|&pixel| (pixel, flagged as f64 / count as f64)),
            );
        }
        if !weights.is_empty() {
            for allowed in bounder.bound(weights.keys().copied(), Explore::Likeliest)?.iter() {
                if let Some(origin) = undefined(subject, allowed) {
                    *self.undefined.entry(origin).or_default() += weights[&allowed.pixel];
                }
            }
        }
        Ok(self.undefined.keys().copied().collect())
    }
}

/// The undefined operation that reaches a pixel, if one does.
fn undefined(subject: &NominalPass, allowed: Allowed) -> Option<Origin> {
    let outcome = allowed.outcomes.iter().find(|one| one.loss.reason() == Reason::Undefined)?;
    Some(subject.origin(outcome, outcome.loss))
}

/// The pixels that a draw reaches in a random share of the quads.
fn candidates(subject: &NominalPass) -> Vec<u32> {
    let size = subject.nominal().size;
    let share = PIXELS[1] as f64 / subject.covered_pixels.max(1) as f64;
    let last_rank = (share * f64::from(u32::MAX)) as u32;
    let mut pixels = Vec::new();
    for top in (0..size.height).step_by(2) {
        for left in (0..size.width).step_by(2).filter(|&left| rank([left, top]) <= last_rank) {
            let quad = [[left, top], [left + 1, top], [left, top + 1], [left + 1, top + 1]];
            let quad = quad.into_iter().filter(|&[x, y]| x < size.width && y < size.height);
            let quad = quad.map(|[x, y]| y * size.width + x);
            pixels.extend(quad.filter(|&pixel| subject.survey.draw(pixel as usize).is_some()));
        }
    }
    pixels
}
