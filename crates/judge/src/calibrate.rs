//! Finds the legal implementation that draws most nearly what a device did.
//!
//! Where the bounds are loose, only a likeness to the reference's own image confirms a pixel. A
//! device that takes coarse derivatives, say, is far from the nominal image all along a silhouette,
//! yet close to one drawn with coarse derivatives. One set of choices holds for a whole pass: were
//! each pixel to pick its own, enough of them would explain any picture.

use std::sync::Arc;

use proofmark_raster::{Choices, Footprint, Precision, ReferenceError, Replay};
use proofmark_scene::Image;

use crate::classify::{Classes, NEAR_LEVELS, contrast, differences};
use crate::nominal::NominalPass;
use crate::regions;

/// What a device drew in one pass of a frame.
pub struct Rendering<'a> {
    pub precision: Precision,
    /// It holds the device's earlier targets.
    pub replay: &'a Replay<'a>,
    pub pass: usize,
    pub image: &'a Image,
}

/// A choice in words, whether it can matter, and how it is made.
type Change<'a> = (&'static str, bool, &'a dyn Fn(&mut Choices));

/// The image to compare with, and the choices in which it differs from the nominal one. Each is
/// tried in turn and kept if it brings more pixels near, until those that are left could pass.
pub fn closest(
    subject: &NominalPass,
    &Rendering { precision, replay, pass, image }: &Rendering,
) -> Result<(Arc<Image>, Vec<&'static str>), ReferenceError> {
    let far_from = |expected: &Image| {
        let mut pixels = differences(image, expected);
        pixels.retain(|&at| {
            contrast(image.pixels[at as usize], expected.pixels[at as usize]) > NEAR_LEVELS
        });
        pixels
    };
    let could_pass = |far: &[u32]| {
        let unchecked = far.iter().map(|&pixel| (pixel, Default::default())).collect();
        let classes =
            Classes { unchecked, drawn_pixels: subject.drawn_pixels(), ..Classes::default() };
        regions::gap(subject, &classes).is_none()
    };
    let (mut best, mut expected) = (Choices::default(), subject.survey.image.clone());
    let ([derivatives, mip_levels], bits) =
        (subject.survey.derivatives_and_mip_levels, precision.subpixel_bits());
    let changes: [Change; 8] = [
        ("the device's subpixel grid", bits < best.subpixel_bits, &|it| it.subpixel_bits = bits),
        ("coarse derivatives", derivatives, &|it| it.coarse_derivatives = true),
        ("mip levels from the major axis", mip_levels, &|it| it.footprint = Footprint::MajorAxis),
        ("one mip level for each quad", mip_levels, &|it| it.coarse_mip_levels = true),
        ("a linear logarithm in mip levels", mip_levels, &|it| it.linear_logarithm = true),
        ("mip levels from the largest component", mip_levels, &|it| {
            it.footprint = Footprint::LargestComponent;
        }),
        ("no fused multiply-add", true, &|it| it.fused = false),
        ("division by the reciprocal", true, &|it| it.reciprocal = true),
    ];
    let (mut far, mut kept) = (far_from(&expected), Vec::new());
    for (words, _, change) in changes.into_iter().filter(|change| change.1) {
        if could_pass(&far) {
            break;
        }
        let mut choices = best;
        change(&mut choices);
        // A loop that other roundings keep from ending only rules those out.
        let other = match replay.render_with(pass, choices) {
            Err(ReferenceError::EndlessLoop { .. } | ReferenceError::Shader(_)) => continue,
            other => other?,
        };
        let fewer = far_from(&other);
        if fewer.len() < far.len() {
            (best, expected, far) = (choices, other.into(), fewer);
            kept.push(words);
        }
    }
    Ok((expected, kept))
}
