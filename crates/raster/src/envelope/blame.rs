//! Why the bounds on a pixel leave room.

use bytemuck::Contiguous;
use proofmark_simd::*;

use crate::program::{Construct, Site};

/// The kinds of room that the precision model leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Contiguous)]
#[repr(u32)]
#[non_exhaustive]
pub enum Reason {
    /// Errors that are small at each step have grown large.
    #[default]
    Error,
    /// An operand lies outside the domain of its operation.
    Undefined,
    /// An operand lies within its error of the edge of that domain.
    NearlyUndefined,
    /// A comparison or a rounding may go either way.
    Decision,
    /// It may, because a subnormal number is kept or flushed to zero.
    Subnormal,
    /// More of them may than the reference follows.
    TooManyDecisions,
    /// The bits of a float matter, and the float has an error.
    Bits,
    /// A texture holds the result of an earlier pass, which is known only within bounds.
    EarlierPass,
    /// A depth test may go either way.
    DepthTie,
    /// A sample may lie on either side of a triangle's edge.
    Edge,
    /// A triangle is so thin that moving its corners could turn it over.
    Sliver,
    /// A value changes steeply across a triangle whose corners may move.
    Interpolation,
    /// A vertex could be almost anywhere.
    Vertex,
}

/// A reason, and the place in a shader where it applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Blame(pub(crate) u32);

impl Blame {
    /// Nothing is to blame.
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub(crate) fn new(reason: Reason, site: Site) -> Self {
        Self(reason.into_integer() << Site::BITS | site.0)
    }

    /// It in every lane.
    #[inline(always)]
    pub(crate) fn splat<S: Simd>(self, simd: S) -> Ints<S> {
        ints(simd, self.0 as i32)
    }

    /// It, or else `other` if it is [`Blame::NONE`].
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self == Self::NONE { other } else { self }
    }

    /// What kind of room is left.
    pub fn reason(self) -> Reason {
        Reason::from_integer(self.0 >> Site::BITS).unwrap_or_default()
    }

    /// The line of the shader, from 1, if the reason lies in one.
    pub fn line(self) -> Option<u32> {
        Some(self.site().line()).filter(|&line| line != 0)
    }

    /// What is written there.
    pub fn construct(self) -> Construct {
        self.site().construct()
    }

    fn site(self) -> Site {
        Site(self.0 % (1 << Site::BITS))
    }
}

impl From<Reason> for Blame {
    fn from(reason: Reason) -> Self {
        Self::new(reason, Site::default())
    }
}
