//! The nominal image of a pass, with what a judge needs to know of it beside its colours.

use std::sync::Arc;

use proofmark_scene::Image;

use crate::program::Site;
use crate::{Blame, ColorBox, Reason};

/// The nominal image of a pass, and where its pixels come from. They are numbered row by row.
pub struct Survey {
    /// The image.
    pub image: Arc<Image>,
    /// What the pass's clear colour may be stored as.
    pub clear: ColorBox,
    /// Those of [`Survey::flagged`] that change when their last draw's undefined operations have
    /// other results, in order.
    pub shown: Vec<(u32, Blame)>,
    pub(crate) draws: Image,
    pub(crate) undefined: Option<Image>,
}

impl Survey {
    /// The position in the pass of the draw that colours a pixel last, if any does.
    #[inline]
    pub fn draw(&self, pixel: usize) -> Option<usize> {
        (u32::from_le_bytes(self.draws.pixels[pixel]) as usize).checked_sub(1)
    }

    /// The undefined operation that has been [`shown`](Survey::shown) to reach a pixel, if any has.
    pub fn undefined(&self, pixel: u32) -> Option<Blame> {
        Some(self.shown[self.shown.binary_search_by_key(&pixel, |shown| shown.0).ok()?].1)
    }

    /// Each pixel in which an operation left its domain, with the last that did. The result need not
    /// reach the colour.
    pub fn flagged(&self) -> impl Iterator<Item = (u32, Blame)> {
        let sites = self.undefined.iter().flat_map(|sites| (0..).zip(&sites.pixels));
        let blame = |site| Blame::new(Reason::Undefined, Site(u32::from_le_bytes(site)));
        sites.filter(|(_, site)| **site != [0; 4]).map(move |(pixel, &site)| (pixel, blame(site)))
    }
}
