//! Plays a sample's fragments through the depth test and blending, every way that they can go.

use std::cmp::Ordering;

use proofmark_scene::Pipeline;
use smallvec::SmallVec;

use super::fragments::{Fragment, Lists, NONE, Outcome};
use super::rim::{Bond, bonds};
use super::{ColorBox, color};
use crate::blend::passes;
use crate::context::Context;

/// When a sample may be in more states than this, they are merged into one.
const MAX_STATES: usize = 64;

/// What a sample may hold after some of its fragments.
#[derive(Clone, Copy, PartialEq)]
pub struct State {
    pub color: ColorBox,
    depth: [f32; 2],
    /// The unfinished patches that have covered the sample.
    patches: u32,
    /// The draw that coloured it last, or [`NONE`].
    pub draw: u32,
    pub blame: u32,
}

pub type States = SmallVec<[State; 4]>;

pub struct Merger<'a> {
    context: &'a Context<'a>,
    pub cleared: State,
}

impl<'a> Merger<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let color = color::stored(context.target.format, [context.pass.clear_color; 2]);
        let depth = [context.pass.clear_depth.unwrap_or(0.0); 2];
        Self { context, cleared: State { color, depth, patches: 0, draw: NONE, blame: 0 } }
    }

    /// The one state that the sample whose first fragment is `head` ends in, if nothing is open.
    #[inline(always)]
    pub fn only_state(&self, lists: &Lists, head: u32) -> Option<State> {
        let (mut state, mut next) = (self.cleared, head);
        while let Some(fragment) = lists.fragments.get(next as usize) {
            let outcome =
                &lists.outcomes[lists.first_outcomes[fragment.invocation as usize] as usize];
            if fragment.rim != NONE || fragment.optional || outcome.next != NONE {
                return None;
            }
            match self.apply(state, fragment, outcome) {
                (Some(_), true) => return None,
                (drawn, _) => state = drawn.unwrap_or(state),
            }
            next = fragment.next;
        }
        Some(state)
    }

    /// Every state that the sample whose first fragment is `head` may end in.
    pub fn states(&self, lists: &Lists, head: u32) -> States {
        let fragments = || {
            std::iter::successors(lists.fragments.get(head as usize), |f| {
                lists.fragments.get(f.next as usize)
            })
        };
        let rims: SmallVec<[_; 8]> =
            fragments().filter_map(|fragment| lists.rims.get(fragment.rim as usize)).collect();
        let mut bonds = bonds(&rims).into_iter();
        let mut states = States::from_slice(&[self.cleared]);
        for fragment in fragments() {
            let bond = (fragment.rim != NONE).then(|| bonds.next()).flatten();
            let first =
                lists.outcomes.get(lists.first_outcomes[fragment.invocation as usize] as usize);
            let Bond { patch, exclusive, last_resort, last } = bond.unwrap_or_default();
            let mut after = States::new();
            let mut add = |mut state: State| {
                state.patches &= !(if last { patch } else { 0 });
                if !after.contains(&state) {
                    after.push(state);
                }
            };
            for &state in &states {
                let taken = state.patches & patch != 0;
                if bond.is_some() && (taken || !last_resort) {
                    add(state);
                }
                if taken && exclusive {
                    continue;
                }
                let covered = State { patches: state.patches | patch, ..state };
                for outcome in std::iter::successors(first, |outcome| {
                    lists.outcomes.get(outcome.next as usize)
                }) {
                    let (drawn, may_be_dropped) = self.apply(covered, fragment, outcome);
                    drawn.into_iter().for_each(&mut add);
                    if may_be_dropped || fragment.optional {
                        add(covered);
                    }
                }
            }
            states = if after.len() > MAX_STATES { merged(&after) } else { after };
        }
        states
    }

    /// The state if the fragment is drawn, if it can be, and whether it can be dropped.
    #[inline(always)]
    fn apply(&self, state: State, fragment: &Fragment, outcome: &Outcome) -> (Option<State>, bool) {
        let Some(source) = outcome.color else { return (None, true) };
        let Pipeline { depth: test, blend, .. } =
            *self.context.pipeline(&self.context.pass.draws[fragment.draw as usize]);
        let (mut drawn, mut may_fail) =
            (State { draw: fragment.draw, blame: outcome.blame, ..state }, false);
        if let Some(test) = test {
            let (new, old) = (outcome.depth.unwrap_or(fragment.depth), state.depth);
            let orders = [
                (Ordering::Less, new[0] < old[1]),
                (Ordering::Equal, new[0] <= old[1] && old[0] <= new[1]),
                (Ordering::Greater, new[1] > old[0]),
            ];
            let may = |pass: bool| {
                orders
                    .iter()
                    .any(|&(order, possible)| possible && passes(test.compare, order) == pass)
            };
            if !may(true) {
                return (None, true);
            }
            may_fail = may(false);
            drawn.depth = if test.write { new } else { old };
        }
        let format = self.context.target.format;
        drawn.color = match blend {
            None => color::stored(format, source),
            Some(blend) => color::blended(format, blend, source, state.color),
        };
        if blend.is_some() && drawn.blame == 0 {
            drawn.blame = state.blame;
        }
        (Some(drawn), may_fail)
    }
}

/// One state around all of `states` for each set of patches among them.
fn merged(states: &[State]) -> States {
    let mut merged = States::new();
    for state in states {
        match merged.iter_mut().find(|other| other.patches == state.patches) {
            Some(other) => {
                other.color = other.color.hull(state.color);
                other.depth =
                    [other.depth[0].min(state.depth[0]), other.depth[1].max(state.depth[1])];
            }
            None => merged.push(*state),
        }
    }
    merged
}
