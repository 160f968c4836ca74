//! Each case among its rivals: the graphics backends that passed the same workload on the same
//! hardware in the same run.

use std::collections::HashMap;

use crate::{Case, Figures, Run};

/// A case among its rivals.
#[derive(Clone, Debug)]
pub struct Standing<'a> {
    /// The case.
    pub case: &'a Case,
    /// Its figures.
    pub figures: Figures,
    /// Whether it may be ranked: a graphics backend passed it, and was timed at its own pace.
    pub is_ranked: bool,
    /// Its median frame time over that of its fastest rival, if it is ranked and has any.
    pub ratio_to_fastest: Option<f64>,
    /// Whether its interval is clear of that of the fastest other rival.
    pub is_clear: bool,
}

/// The positions of those `cases` that `takes_part`, in groups of rivals.
pub(crate) fn rivals(cases: &[Case], takes_part: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let (mut groups, mut by_workload) = (Vec::<Vec<usize>>::new(), HashMap::<_, Vec<usize>>::new());
    for (position, case) in cases.iter().enumerate().filter(|&(position, _)| takes_part(position)) {
        let known = by_workload.entry((case.origin, case.side, &case.workload)).or_default();
        let is_own =
            |&&group: &&usize| cases[groups[group][0]].device.is_same_hardware(&case.device);
        match known.iter().find(is_own) {
            Some(&group) => groups[group].push(position),
            None => {
                known.push(groups.len());
                groups.push(vec![position]);
            }
        }
    }
    groups
}

impl Run {
    /// Every case with its figures, in order.
    pub fn standings(&self) -> Vec<Standing<'_>> {
        let alone = |case| {
            let figures = Case::figures(case);
            let is_ranked = figures.frames > 0
                && case.is_verified()
                && !case.is_reference()
                && !self.is_capped(case);
            Standing { case, figures, is_ranked, ratio_to_fastest: None, is_clear: false }
        };
        let mut all: Vec<Standing> = self.cases.iter().map(alone).collect();
        let time = |it: &Standing| it.figures.frame_ms_median.unwrap_or(f64::INFINITY);
        for mut group in rivals(&self.cases, |position| all[position].is_ranked) {
            group.sort_by(|&a, &b| time(&all[a]).total_cmp(&time(&all[b])));
            let [first, second, ..] = group[..] else { continue };
            for position in group {
                let (own, other) =
                    (&all[position], &all[if position == first { second } else { first }]);
                let ranges = own.figures.frame_ms_interval.zip(other.figures.frame_ms_interval);
                let is_clear = ranges.is_some_and(|(a, b)| a.high < b.low || b.high < a.low);
                let ratio = time(own) / time(&all[first]);
                (all[position].ratio_to_fastest, all[position].is_clear) = (Some(ratio), is_clear);
            }
        }
        all
    }
}
