//! Plays a sample's fragments through the depth test and blending, every way that they can go.

use std::cmp::Ordering;

use proofmark_scene::Pipeline;
use smallvec::SmallVec;

use super::color::{Boxes, blended};
use super::fragments::{Entry, Fragments, PathResult};
use super::interpolate::depth;
use super::rim::{Bond, Rim, bonds};
use super::span::LOOSE;
use super::{Blame, Bounder, Outcome, Reason};
use crate::blend::passes;
use crate::geometry::{Placed, SUBPIXELS, Tile};
use proofmark_simd::{LANES, dispatch};

/// When a sample may be in more states than this, they are merged into one.
const MAX_STATES: usize = 64;

/// What a sample may hold after some of its fragments.
#[derive(Clone, Copy)]
pub struct State {
    pub outcome: Outcome,
    pub depth: [f32; 2],
    /// The unfinished patches that have covered the sample.
    patches: u32,
}

impl State {
    /// Whether the two differ at most in what they blame.
    fn is_like(&self, other: &Self) -> bool {
        let key = |&Self { outcome, depth, patches }: &Self| {
            (outcome.color, outcome.loss == Blame::NONE, depth, patches)
        };
        key(self) == key(other)
    }

    /// The same after a fragment of `draw` is left out, with that `loss` and by that `decision`.
    fn missed(mut self, draw: u32, [loss, decision]: [Blame; 2]) -> Self {
        let outcome = &mut self.outcome;
        if outcome.loss == Blame::NONE && loss.or(decision) != Blame::NONE {
            (outcome.draw, outcome.loss, outcome.decision) = (draw, loss, decision);
        }
        self
    }
}

pub type States = SmallVec<[State; 4]>;

/// A triangle at one sample.
struct Fragment<'a> {
    draw: u32,
    /// Set if the triangle may miss the sample.
    rim: Option<Rim<'a>>,
    depth: [f32; 2],
    /// Whether a driver may drop it whatever its shader does.
    optional: bool,
    /// Its shader's runs, and its lane in them.
    runs: &'a [PathResult],
    lane: usize,
}

pub struct Merger<'a> {
    bounder: &'a Bounder<'a>,
    cleared: State,
}

impl<'a> Merger<'a> {
    pub fn new(bounder: &'a Bounder<'a>) -> Self {
        let depth = [bounder.context.pass.clear_depth.unwrap_or(0.0); 2];
        Self {
            bounder,
            cleared: State { outcome: Outcome::certain(bounder.clear), depth, patches: 0 },
        }
    }

    /// Every state that a sample of a block's lane may end in.
    pub fn states(
        &self,
        fragments: &Fragments,
        tile: &Tile,
        [block, lane, sample]: [usize; 3],
    ) -> States {
        let Bounder { context, precision, .. } = self.bounder;
        let (pixel, offset) = (Tile::offset(block, lane), context.samples[sample]);
        let point = [0, 1].map(|axis| (tile.origin[axis] + pixel[axis]) * SUBPIXELS + offset[axis]);
        let reaches = |entry: &&Entry| entry.samples >> sample & 1 != 0;
        let entries = fragments.at(LANES * block + lane).filter(reaches);
        let fragments: SmallVec<[Fragment; 3]> = entries
            .map(|entry| {
                let triangle = Placed::new(context, entry.triangle);
                let (plane, slack) = depth(&triangle, precision);
                let middle = plane.at_point(point.map(|at| at as f32 / SUBPIXELS as f32));
                let (near, far) = (middle - slack, middle + slack);
                Fragment {
                    draw: triangle.triangle.draw,
                    rim: Rim::new(context, &triangle, point)
                        .filter(|_| !triangle.setup.is_sliver()),
                    depth: [near.clamp(0.0, 1.0), far.clamp(0.0, 1.0)],
                    optional: near < 0.0 || far > 1.0,
                    runs: fragments.runs(entry),
                    lane: entry.lane,
                }
            })
            .collect();
        let rims: SmallVec<[_; 8]> =
            fragments.iter().filter_map(|fragment| fragment.rim.as_ref()).collect();
        let mut bonds = bonds(&rims).into_iter();
        fragments.iter().fold(States::from_slice(&[self.cleared]), |states, fragment| {
            self.after(&states, fragment, fragment.rim.as_ref().and_then(|_| bonds.next()))
        })
    }

    /// What one fragment may make of any of `states`.
    fn after(&self, states: &[State], fragment: &Fragment, bond: Option<Bond>) -> States {
        let Bond { patch, exclusive, last_resort, last } = bond.unwrap_or_default();
        let mut after = States::new();
        let mut add = |mut state: State| {
            state.patches &= !(if last { patch } else { 0 });
            if !after.iter().any(|other| other.is_like(&state)) {
                after.push(state);
            }
        };
        let has_lane = |lanes: u16| lanes >> fragment.lane & 1 != 0;
        let by_edge = [Blame::NONE, Reason::Edge.into()];
        for &state in states {
            let taken = state.patches & patch != 0;
            if bond.is_some() && (taken || !last_resort) {
                add(state.missed(fragment.draw, by_edge));
            }
            if taken && exclusive {
                continue;
            }
            let mut covered = State { patches: state.patches | patch, ..state };
            if bond.is_some() || fragment.optional {
                covered = covered.missed(fragment.draw, by_edge);
            }
            for run in fragment.runs {
                if has_lane(run.colored) {
                    let (drawn, may_fail) = self.draw(covered, fragment, run);
                    drawn.into_iter().for_each(&mut add);
                    if may_fail {
                        add(drawn.map_or(covered, |State { outcome, .. }| {
                            covered.missed(outcome.draw, [outcome.loss, outcome.decision])
                        }));
                    }
                }
                if has_lane(run.discarded) {
                    add(covered.missed(fragment.draw, run.blames(fragment.lane)));
                }
            }
            if fragment.optional {
                add(covered);
            }
        }
        if after.len() > MAX_STATES { merged(&after) } else { after }
    }

    /// The state if the fragment passes the depth test, if it can, and whether it can fail.
    fn draw(&self, state: State, fragment: &Fragment, run: &PathResult) -> (Option<State>, bool) {
        let (context, lane) = (self.bounder.context, fragment.lane);
        let Pipeline { depth: test, blend, .. } =
            *context.pipeline(&context.pass.draws[fragment.draw as usize]);
        let (color, [loss, decision]) = (PathResult::color_box(&run.color, lane), run.blames(lane));
        let mut outcome = Outcome { color, draw: fragment.draw, loss, decision };
        if loss.or(decision) == Blame::NONE && state.outcome.decision != Blame::NONE {
            (outcome.draw, outcome.decision) = (state.outcome.draw, state.outcome.decision);
        }
        let mut drawn = State { outcome, ..state };
        let mut may_fail = false;
        if let Some(test) = test {
            let written = run.depth.as_ref().map(|depth| depth.each_ref().map(|side| side[lane]));
            let (new, old) = (written.unwrap_or(fragment.depth), state.depth);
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
            if may_fail {
                // A depth that has lost its precision is no close call.
                let is_close = (new[1] - new[0]).max(old[1] - old[0]) <= LOOSE[0];
                drawn.outcome.decision =
                    if is_close { Reason::DepthTie.into() } else { Blame::NONE };
                if !is_close && loss == Blame::NONE {
                    let earlier = state.outcome;
                    (drawn.outcome.draw, drawn.outcome.loss) = match earlier.loss {
                        Blame::NONE => (fragment.draw, Reason::DepthTie.into()),
                        loss => (earlier.draw, loss),
                    };
                }
            }
            drawn.depth = if test.write { new } else { old };
        }
        if let Some(blend) = blend {
            drawn.outcome.color = dispatch!(context.instruction_set, simd => {
                let (source, under) = (Boxes::splat(simd, color), Boxes::splat(simd, state.outcome.color));
                blended(simd, context.target.format, blend, source, under).lane(0)
            });
            if loss == Blame::NONE && state.outcome.loss != Blame::NONE {
                (drawn.outcome.draw, drawn.outcome.loss) = (state.outcome.draw, state.outcome.loss);
            }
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
                other.outcome = other.outcome.hull(state.outcome);
                other.depth =
                    [other.depth[0].min(state.depth[0]), other.depth[1].max(state.depth[1])];
            }
            None => merged.push(*state),
        }
    }
    merged
}
