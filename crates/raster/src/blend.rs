//! What the depth test, the blend factors and the blend operations mean.

use std::cmp::Ordering;

use proofmark_scene::{Blend, BlendComponent, BlendFactor, BlendOperation, Compare};

use proofmark_simd::*;

/// Whether a comparison passes when the new value stands in `order` to the stored one.
#[inline(always)]
pub fn passes(compare: Compare, order: Ordering) -> bool {
    match compare {
        Compare::Never => false,
        Compare::Less => order.is_lt(),
        Compare::Equal => order.is_eq(),
        Compare::LessEqual => order.is_le(),
        Compare::Greater => order.is_gt(),
        Compare::NotEqual => order.is_ne(),
        Compare::GreaterEqual => order.is_ge(),
        Compare::Always => true,
    }
}

/// The lanes in which `new` passes a comparison with `stored`.
#[inline(always)]
pub fn passing<S: Simd>(compare: Compare, new: Floats<S>, stored: Floats<S>) -> Mask<S> {
    match [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| passes(compare, order)) {
        [true, false, false] => new.simd_lt(stored),
        [true, true, false] => new.simd_le(stored),
        [less, equal, greater] => {
            (new.simd_lt(stored) & Mask::splat(new.simd, less))
                | (new.simd_eq(stored) & Mask::splat(new.simd, equal))
                | (new.simd_gt(stored) & Mask::splat(new.simd, greater))
        }
    }
}

/// The rule for one channel.
pub fn component(blend: Blend, channel: usize) -> BlendComponent {
    if channel < 3 { blend.color } else { blend.alpha }
}

/// A factor as `offset + scale * value`, where the value is one of the fragment's channel, its
/// alpha, the pixel's channel and its alpha, in that order.
#[derive(Clone, Copy)]
pub struct Weight {
    pub offset: f32,
    pub scale: f32,
    pub value: usize,
}

impl From<BlendFactor> for Weight {
    fn from(factor: BlendFactor) -> Self {
        let (offset, scale, value) = match factor {
            BlendFactor::Zero => (0.0, 0.0, 0),
            BlendFactor::One => (1.0, 0.0, 0),
            BlendFactor::Src => (0.0, 1.0, 0),
            BlendFactor::OneMinusSrc => (1.0, -1.0, 0),
            BlendFactor::SrcAlpha => (0.0, 1.0, 1),
            BlendFactor::OneMinusSrcAlpha => (1.0, -1.0, 1),
            BlendFactor::Dst => (0.0, 1.0, 2),
            BlendFactor::OneMinusDst => (1.0, -1.0, 2),
            BlendFactor::DstAlpha => (0.0, 1.0, 3),
            BlendFactor::OneMinusDstAlpha => (1.0, -1.0, 3),
        };
        Self { offset, scale, value }
    }
}

impl Weight {
    #[inline(always)]
    pub fn of<S: Simd>(&self, value: Floats<S>) -> Floats<S> {
        fma(value, self.scale, self.offset)
    }
}

/// Combines the weighted fragment and the weighted pixel.
#[inline(always)]
pub fn combine<S: Simd>(
    operation: BlendOperation,
    source: Floats<S>,
    destination: Floats<S>,
) -> Floats<S> {
    match operation {
        BlendOperation::Add => source + destination,
        BlendOperation::Subtract => source - destination,
        BlendOperation::ReverseSubtract => destination - source,
        BlendOperation::Min => min(source, destination),
        BlendOperation::Max => max(source, destination),
    }
}
