//! The answer to "which API is fastest?", over all of a run's scenes.
//!
//! A backend's score is the geometric mean of its median frame times, over the scenes that every
//! ranked backend passed. Each round of fresh processes gives one sample of that score. A slow
//! spell of the machine's raises all scores of a round and cancels in their ratios, so each sample
//! is taken relative to its round. Their spread gives Welch's interval for the ratio of two scores.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::f64::consts::FRAC_PI_2;

use serde::Serialize;

use crate::comparison::shared;
use crate::stats::{self, Interval};
use crate::{Case, Run, Standing};

const CONFIDENCE: f64 = 0.95;
/// As for the interval of one case.
const FEWEST_ROUNDS: usize = 5;

/// The graphics backends on one piece of hardware.
#[derive(Clone, Debug, Serialize)]
pub struct Ranking<'a> {
    /// The scenes that every ranked backend passed.
    pub scenes: usize,
    /// The scenes that any of the backends tried.
    pub scenes_tried: usize,
    /// The chance that all of the intervals hold at once.
    pub confidence: f64,
    /// The fastest first, and those that are not ranked last.
    pub places: Vec<Place<'a>>,
}

/// One backend in a [`Ranking`].
#[derive(Clone, Debug, Serialize)]
pub struct Place<'a> {
    /// The first of its cases.
    #[serde(skip)]
    pub case: &'a Case,
    /// The backend's name.
    pub backend: &'a str,
    /// The device's name.
    pub device: &'a str,
    /// Its score over the fastest's. A backend that passed no scene has none.
    pub ratio_to_fastest: Option<f64>,
    /// Where that ratio lies. The fastest has none, and nor has a run of too few repetitions.
    pub interval: Option<Interval>,
    /// Whether it is shown to be slower than the fastest or, if it is the fastest, faster than all.
    pub is_clear: bool,
}

/// The logarithm of a backend's score.
struct Score {
    centre: f64,
    /// The same for each round.
    rounds: Vec<f64>,
}

impl Score {
    fn of(cases: &[&Standing]) -> Option<Self> {
        let score =
            |times: &mut dyn Iterator<Item = f64>| stats::mean(&Vec::from_iter(times.map(f64::ln)));
        let medians: Vec<_> = cases.iter().map(|it| it.case.medians(|it| &it.frame_ms)).collect();
        let rounds = 0..medians.iter().map(Vec::len).min()?;
        Some(Self {
            centre: score(&mut cases.iter().filter_map(|it| it.figures.frame_ms_median))?,
            rounds: rounds.filter_map(|at| score(&mut medians.iter().map(|it| it[at]))).collect(),
        })
    }

    /// The square of its standard error among `all` scores, and the degrees of freedom of that.
    fn variance(&self, all: &[&Self]) -> Option<(f64, f64)> {
        let count = all.iter().map(|it| it.rounds.len()).min().filter(|&it| it >= FEWEST_ROUNDS)?;
        let of_round =
            |at: usize| all.iter().map(|it| it.rounds[at]).sum::<f64>() / all.len() as f64;
        let relative: Vec<f64> = (0..count).map(|at| self.rounds[at] - of_round(at)).collect();
        // The round's mean takes up one backend's worth of the spread.
        let (kept, count) = (1.0 - 1.0 / all.len() as f64, count as f64);
        // A median varies more than a mean does, by this factor.
        let variance = FRAC_PI_2 * stats::deviation(&relative)?.powi(2) / kept / count;
        Some((variance, kept * (count - 1.0)))
    }

    fn over(&self, other: &Self, all: &[&Self], confidence: f64) -> Option<Interval> {
        let ((ours, our_freedom), (theirs, their_freedom)) =
            (self.variance(all)?, other.variance(all)?);
        let weight = if ours + theirs > 0.0 { ours / (ours + theirs) } else { 0.5 };
        let freedom = 1.0 / (weight.powi(2) / our_freedom + (1.0 - weight).powi(2) / their_freedom);
        let centre = self.centre - other.centre;
        Some(stats::student(centre, (ours + theirs).sqrt(), freedom, confidence)?.map(f64::exp))
    }
}

/// The cases of one backend on one device.
type Entrant<'a, 'b> = Vec<&'b Standing<'a>>;

impl<'a> Ranking<'a> {
    /// `None` unless two of `entrants` can be ranked.
    fn of(entrants: &[Entrant<'a, '_>]) -> Option<Self> {
        let is_ranked = |entrant: &&Entrant| entrant.iter().any(|it| it.is_ranked);
        let count = Some(entrants.iter().filter(is_ranked).count()).filter(|&count| count > 1)?;
        let mut passes = HashMap::<_, usize>::new();
        for standing in entrants.iter().flatten() {
            *passes.entry(&standing.case.workload).or_default() += usize::from(standing.is_ranked);
        }
        let is_shared = |it: &&Standing| it.is_ranked && passes[&it.case.workload] == count;
        let mut scores: Vec<_> = (entrants.iter())
            .map(|all| {
                (all[0].case, Score::of(&Vec::from_iter(all.iter().copied().filter(is_shared))))
            })
            .collect();
        let centre = |score: &Option<Score>| score.as_ref().map_or(f64::INFINITY, |it| it.centre);
        scores.sort_by(|(_, a), (_, b)| centre(a).total_cmp(&centre(b)));
        let all: Vec<&Score> = scores.iter().flat_map(|(_, score)| score).collect();
        // Any pair could have come to include the fastest, so all pairs share the confidence.
        let confidence = shared(CONFIDENCE, count * (count - 1) / 2);
        let place = |(position, (case, score)): (usize, &(&'a Case, Option<Score>))| {
            let both = score.as_ref().zip(scores[0].1.as_ref());
            let interval = both
                .filter(|_| position > 0)
                .and_then(|(own, best)| own.over(best, &all, confidence));
            Place {
                case,
                backend: &case.backend,
                device: &case.device.name,
                ratio_to_fastest: both.map(|(own, best)| (own.centre - best.centre).exp()),
                interval,
                is_clear: interval.is_some_and(|interval| interval.low > 1.0),
            }
        };
        let mut places: Vec<Place> = scores.iter().enumerate().map(place).collect();
        places[0].is_clear = places[1..count].iter().all(|place| place.is_clear);
        let scenes = passes.values().filter(|&&passes| passes == count).count();
        Some(Self { scenes, scenes_tried: passes.len(), confidence: CONFIDENCE, places })
    }
}

impl Run {
    /// A ranking for each piece of hardware on which two graphics backends passed and were timed.
    /// Of a machine's merged runs, the latest counts. `standings` are this run's.
    pub fn rankings<'a>(&'a self, standings: &[Standing<'a>]) -> Vec<Ranking<'a>> {
        let (is_sharded, mut runs) = (self.is_sharded(), BTreeMap::<usize, Vec<Entrant>>::new());
        for standing in
            standings.iter().filter(|it| !it.case.is_reference() && it.case.side.is_none())
        {
            let Case { origin, backend, device, .. } = standing.case;
            let entrants = runs.entry(if is_sharded { 0 } else { *origin }).or_default();
            match entrants
                .iter_mut()
                .find(|it| (&it[0].case.backend, &it[0].case.device) == (backend, device))
            {
                Some(entrant) => entrant.push(standing),
                None => entrants.push(vec![standing]),
            }
        }
        let mut rankings = Vec::<Ranking>::new();
        for mut rest in runs.into_values() {
            // A shard that was merged twice must not count twice.
            for entrant in &mut rest {
                let mut seen = HashSet::new();
                entrant.retain(|standing| seen.insert(&standing.case.workload));
            }
            while let Some(device) = rest.first().map(|entrant| &entrant[0].case.device) {
                let own: Vec<_> =
                    rest.extract_if(.., |it| it[0].case.device.is_same_hardware(device)).collect();
                let Some(new) = Ranking::of(&own) else { continue };
                let origin = |ranking: &Ranking| self.origin_of(ranking.places[0].case);
                let is_earlier_run = |old: &&mut Ranking| {
                    origin(old).machine == origin(&new).machine
                        && old.places[0].case.device.is_same_hardware(device)
                };
                match rankings.iter_mut().find(is_earlier_run) {
                    Some(old) if origin(old).started <= origin(&new).started => *old = new,
                    Some(_) => {}
                    None => rankings.push(new),
                }
            }
        }
        rankings
    }
}
