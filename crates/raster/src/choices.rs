//! The ways in which one correct implementation may differ from another, as far as the reference can
//! draw them.

use crate::geometry::SUBPIXELS;

/// How the mip level follows from a pixel's footprint in a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Footprint {
    /// The longer of its two sides.
    #[default]
    LongerSide,
    /// The major axis of its ellipse, as Direct3D specifies.
    MajorAxis,
    /// The largest component of either side.
    LargestComponent,
}

/// One implementation that the precision model allows. The default gives the nominal image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choices {
    /// Whether a product and a sum are rounded once.
    pub fused: bool,
    /// Whether a quotient is a product with the reciprocal.
    pub reciprocal: bool,
    /// Whether `dpdx`, `dpdy` and `fwidth` are taken once for each quad.
    pub coarse_derivatives: bool,
    /// Whether the derivatives behind a mip level are.
    pub coarse_mip_levels: bool,
    /// How they give that level.
    pub footprint: Footprint,
    /// Whether the logarithm in that is linear between powers of two.
    pub linear_logarithm: bool,
    /// The fractional bits to which vertices are snapped, at most 8.
    pub subpixel_bits: u32,
    /// Whether an undefined operation has another result than the nominal one.
    pub(crate) other_undefined_results: bool,
}

impl Default for Choices {
    fn default() -> Self {
        Self {
            fused: true,
            reciprocal: false,
            coarse_derivatives: false,
            coarse_mip_levels: false,
            footprint: Footprint::default(),
            subpixel_bits: SUBPIXELS.ilog2(),
            linear_logarithm: false,
            other_undefined_results: false,
        }
    }
}
