//! Says why drivers may differ, in the words of a shader's author.

use std::collections::BTreeMap;

use proofmark_raster::{Blame, Construct, Reason};
use proofmark_scene::ValidResources;

use crate::Source;
use crate::sample::Tally;

const SOURCES_TO_NAME: usize = 3;

/// The greatest sources in some tallies, the greatest first.
pub fn sources<'t>(
    resources: &ValidResources,
    tallies: impl IntoIterator<Item = &'t Tally>,
) -> Vec<Source> {
    let mut all = BTreeMap::<_, f64>::new();
    for (&(shader, blame), pixels) in tallies.into_iter().flatten() {
        let shader = shader.map_or("", |shader| resources.shader(shader).name());
        *all.entry((shader, blame.line(), words(blame))).or_default() += pixels;
    }
    let source = |((shader, line, [cause, advice]), pixels): ((&str, _, [&str; 2]), f64)| Source {
        shader: shader.into(),
        line,
        cause: cause.into(),
        advice: advice.into(),
        pixels: pixels.round() as u64,
    };
    let mut sources: Vec<_> = all.into_iter().map(source).collect();
    sources.sort_by_key(|source| std::cmp::Reverse(source.pixels));
    sources.truncate(SOURCES_TO_NAME);
    sources
}

const FEWER_STEPS: &str = "try smaller values or fewer steps";
const INTEGER_HASH: &str = "try a hash of integers";
const AWAY_FROM_THRESHOLD: &str = "move the values away from the threshold";

/// What happens, and what to try.
fn words(blame: Blame) -> [&'static str; 2] {
    use Construct::*;
    match (blame.reason(), blame.construct()) {
        (Reason::Undefined, construct) => undefined(construct),
        (Reason::NearlyUndefined, construct) => nearly_undefined(construct),
        (Reason::Error, SineHash) => ["a hash that magnifies the error of `sin`", INTEGER_HASH],
        (Reason::Error, Sine) => ["`sin` or `cos` of an imprecise angle", "keep the angle small"],
        (Reason::Error, Fract | Rounding | Remainder | Conversion) => {
            ["the fraction or the whole part of a large, imprecise number", "keep the number small"]
        }
        (Reason::Error, Division | Normalize | InverseSqrt | SmoothStep | Tan) => {
            ["a division that magnifies rounding errors", "keep the divisor away from zero"]
        }
        (Reason::Error, Pow | Exponential) => {
            ["a power that magnifies rounding errors", "try a smaller exponent"]
        }
        (Reason::Error, Atan2) => ["`atan2` at its seam or near the origin", "move the seam"],
        (Reason::Error, Derivative) => {
            ["a derivative that may be coarse or fine", "try `dpdxFine` and `dpdyFine`"]
        }
        (Reason::Error, TextureSample) => [
            "fine detail in a texture, at an uncertain mip level or position",
            "try one whole mip level",
        ],
        (Reason::Error, _) => ["rounding errors that grow large", FEWER_STEPS],
        (Reason::Decision, Clamp) => {
            ["`clamp` with its limits reversed", "put the lower one first"]
        }
        (Reason::Decision, Half) => {
            ["a 16-bit float that may be rounded either way or flushed", "keep it in 32 bits"]
        }
        (Reason::Decision, Bitcast) => ["the sign bit of a zero", "mask the sign off"],
        (Reason::Decision, TextureSample) => {
            ["a lookup between two texels, mip levels or cube faces", "sample at texel centres"]
        }
        (Reason::Decision, Comparison) => {
            ["a comparison that is too close to call", AWAY_FROM_THRESHOLD]
        }
        (Reason::Decision, _) => ["a rounding that is too close to call", AWAY_FROM_THRESHOLD],
        (Reason::Subnormal, _) => [
            "a decision on a subnormal number, which may be flushed to zero",
            "compare with a larger threshold",
        ],
        (Reason::TooManyDecisions, _) => ["many decisions that are too close to call", FEWER_STEPS],
        (Reason::Bits, _) => ["the bits of a rounded float", "derive them from integers"],
        (Reason::EarlierPass, _) => [
            "a read of an earlier pass that is known only within bounds",
            "make that pass more precise",
        ],
        (Reason::DepthTie, _) => {
            ["two surfaces that the depth test cannot tell apart", "move them apart in depth"]
        }
        (Reason::Edge | Reason::Sliver, _) => {
            ["triangles thinner than a pixel", "try a larger image or a coarser mesh"]
        }
        (Reason::Interpolation, _) => {
            ["an input that changes steeply across its triangle", "try a larger image"]
        }
        _ => ["a vertex that may lie almost anywhere", "look at the vertex shader's position"],
    }
}

fn undefined(construct: Construct) -> [&'static str; 2] {
    use Construct::*;
    match construct {
        Pow => ["`pow` of a negative base", "clamp the base, or multiply it out"],
        Sqrt => ["`sqrt` of a negative number", "try `sqrt(max(x, 0.0))`"],
        InverseSqrt => ["`inverseSqrt` of a number that is not positive", "clamp the argument"],
        Logarithm => ["a logarithm of a number that is not positive", "clamp the argument"],
        Normalize => ["`normalize` of a zero vector", "test its length first"],
        Division | Remainder => ["a division by zero", "keep the divisor away from zero"],
        SmoothStep => ["`smoothstep` with equal edges", "move them apart, or use `step`"],
        InverseFunction => ["`asin`, `acos` or the like outside its domain", "clamp the argument"],
        Atan2 => ["`atan2` of two zeros", "test for the origin first"],
        Exponential | Tanh => ["an exponential that overflows", "clamp the argument"],
        Half => ["a number too large for a 16-bit float", "clamp it to 65504"],
        Frexp => ["`frexp` of a subnormal number", "treat tiny numbers as zero"],
        Index => ["an index out of bounds", "clamp the index"],
        TextureLoad => ["`textureLoad` outside the texture", "clamp the coordinates"],
        Derivative | TextureSample => [
            "a derivative after `discard` or in non-uniform control flow",
            "take it before the branch",
        ],
        _ => ["an operation outside its domain", "check its operands"],
    }
}

fn nearly_undefined(construct: Construct) -> [&'static str; 2] {
    use Construct::*;
    let cause = match construct {
        Pow => "`pow` of a base that may be negative, or a power that may overflow",
        Sqrt => "`sqrt` of a number that may be negative",
        InverseSqrt | Logarithm => "a logarithm or an inverse root of a number that may be zero",
        Normalize => "`normalize` of a vector that may be zero",
        Division | Remainder | SmoothStep | Tan => {
            return ["a division by a number that may be zero", "keep the divisor away from zero"];
        }
        InverseFunction => "`asin`, `acos` or the like at the edge of its domain",
        Atan2 => "`atan2` of two numbers that may be zero",
        Exponential | Tanh => "an exponential that may overflow",
        Derivative | TextureSample => {
            return ["a derivative across a decision that is too close to call", "take it earlier"];
        }
        _ => return ["a number that may overflow or is not finite", FEWER_STEPS],
    };
    [cause, undefined(construct)[1]]
}
