//! Vectors of sixteen lanes, and the choice of instruction set.
//!
//! Arithmetic is written once, generic over [`Simd`]. It uses only correctly rounded operations, so
//! every instruction set gives the same bits. A function that works on vectors is either `#[simd]`
//! or inlined into one that is; otherwise it would be compiled for the oldest processor.

#![forbid(unsafe_code)]

pub mod math;
mod word;

pub use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, i32x4, i32x16, mask32x4, mask32x16, u8x64, u32x16};
pub use fearless_simd_macros::simd;
pub use word::{Lanes, Operand, Primitive, SIGN, Word};

/// Lanes in a vector. In a fragment program they are four 2x2 quads, each in the order top left,
/// top right, bottom left, bottom right.
pub const LANES: usize = 16;
/// Quads in a vector.
pub const QUADS: usize = LANES / 4;

/// Floats. Programs also hold integers and booleans in these, as the floats with the same bits.
pub type Floats<S> = f32x16<S>;
/// Signed integers.
pub type Ints<S> = i32x16<S>;
/// Unsigned integers.
pub type Uints<S> = u32x16<S>;
/// A set of lanes.
pub type Mask<S> = mask32x16<S>;

/// `value` in every lane.
#[inline(always)]
pub fn floats<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

/// `value` in every lane.
#[inline(always)]
pub fn ints<S: Simd>(simd: S, value: i32) -> Ints<S> {
    Ints::splat(simd, value)
}

/// The mask with a lane for each bit of `bits`.
#[inline(always)]
pub fn mask<S: Simd>(simd: S, bits: u16) -> Mask<S> {
    Mask::from_bitmask(simd, bits.into())
}

/// The inverse of [`mask`].
#[inline(always)]
pub fn lanes_of<S: Simd>(mask: Mask<S>) -> u16 {
    mask.to_bitmask() as u16
}

/// The positions of the bits that are set.
#[inline(always)]
pub fn bits(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// Each distinct value among the `lanes` of `values`, with the lanes that have it.
#[inline(always)]
pub fn distinct<S: Simd>(values: Ints<S>, lanes: u16) -> Distinct<S> {
    Distinct { values, lanes }
}

/// The iterator of [`distinct`].
pub struct Distinct<S: Simd> {
    values: Ints<S>,
    lanes: u16,
}

impl<S: Simd> Iterator for Distinct<S> {
    type Item = (i32, u16);

    #[inline(always)]
    fn next(&mut self) -> Option<(i32, u16)> {
        let value = self.values[bits(self.lanes.into()).next()?];
        let lanes = self.lanes & lanes_of(self.values.simd_eq(value));
        self.lanes &= !lanes;
        Some((value, lanes))
    }
}

/// Booleans as programs hold them: all bits set, or none.
#[inline(always)]
pub fn truth<S: Simd>(mask: Mask<S>) -> Floats<S> {
    mask.to_vector().bitcast()
}

/// The inverse of [`truth`].
#[inline(always)]
pub fn is_true<S: Simd>(value: Floats<S>) -> Mask<S> {
    value.bitcast::<Ints<S>>().simd_lt(0)
}

/// The smaller value; `b` if either is NaN.
#[inline(always)]
pub fn min<S: Simd>(a: Floats<S>, b: impl SimdInto<Floats<S>, S>) -> Floats<S> {
    let b = b.simd_into(a.simd);
    if cfg!(target_arch = "x86_64") { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

/// The larger value; `b` if either is NaN.
#[inline(always)]
pub fn max<S: Simd>(a: Floats<S>, b: impl SimdInto<Floats<S>, S>) -> Floats<S> {
    let b = b.simd_into(a.simd);
    if cfg!(target_arch = "x86_64") { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

/// `x` brought within `low..=high`; `low` if it is NaN.
#[inline(always)]
pub fn clamp<S: Simd>(
    x: Floats<S>,
    low: impl SimdInto<Floats<S>, S>,
    high: impl SimdInto<Floats<S>, S>,
) -> Floats<S> {
    min(max(x, low), high)
}

/// `accept` in the lanes of `mask`, else `reject`.
#[inline(always)]
pub fn pick<S: Simd>(
    mask: Mask<S>,
    accept: impl SimdInto<Floats<S>, S>,
    reject: impl SimdInto<Floats<S>, S>,
) -> Floats<S> {
    mask.select(accept.simd_into(mask.token()), reject.simd_into(mask.token()))
}

/// `a * b + c`, rounded once.
#[inline(always)]
pub fn fma<S: Simd>(
    a: Floats<S>,
    b: impl SimdInto<Floats<S>, S>,
    c: impl SimdInto<Floats<S>, S>,
) -> Floats<S> {
    /// Without the instruction it takes hundreds, which are not worth a copy at every use.
    #[inline(never)]
    fn emulated<S: Simd>(a: Floats<S>, b: Floats<S>, c: Floats<S>) -> Floats<S> {
        a.mul_add_precise(b, c)
    }
    let (b, c) = (b.simd_into(a.simd), c.simd_into(a.simd));
    match a.simd.level() {
        #[cfg(target_arch = "x86_64")]
        Level::Sse2(_) => emulated(a, b, c),
        _ => a.mul_add(b, c),
    }
}

/// The point `along` the way from `from` to `to`.
#[inline(always)]
pub fn mix<S: Simd>(from: Floats<S>, to: Floats<S>, along: Floats<S>) -> Floats<S> {
    fma(to - from, along, from)
}

/// Gives lane `i` of each quad the value of that quad's lane `order[i]`.
#[inline(always)]
pub fn within_quads<S: Simd>(value: Floats<S>, order: [u8; 4]) -> Floats<S> {
    let word = |lane: usize| i32::from(order[lane]) * 0x0404_0404 + 0x0302_0100;
    let words = i32x4::simd_from(value.simd, [word(0), word(1), word(2), word(3)]);
    value.swizzle_dyn_within_blocks(Ints::block_splat(words).bitcast::<u8x64<S>>())
}

/// The entry of `table` that each lane of `indices`, all below [`LANES`], names.
#[inline(always)]
pub fn look_up<S: Simd>(table: [u32; LANES], indices: Uints<S>) -> Uints<S> {
    let bytes = (indices * 0x0404_0404 + 0x0302_0100).bitcast::<u8x64<S>>();
    Uints::simd_from(indices.simd, table).swizzle_dyn(bytes)
}

/// Each of four values in all the lanes of one quad.
#[inline(always)]
pub fn per_quad<S: Simd>(simd: S, [a, b, c, d]: [i32; QUADS]) -> Ints<S> {
    let first = i32x4::splat(simd, a).combine(i32x4::splat(simd, b));
    first.combine(i32x4::splat(simd, c).combine(i32x4::splat(simd, d)))
}

/// The quads at `places` in `plane`.
#[inline(always)]
pub fn gather_quads<S: Simd>(simd: S, plane: &[[i32; 4]], places: [usize; QUADS]) -> Ints<S> {
    let [a, b, c, d] = places;
    let first = i32x4::simd_from(simd, plane[a]).combine(i32x4::simd_from(simd, plane[b]));
    first.combine(i32x4::simd_from(simd, plane[c]).combine(i32x4::simd_from(simd, plane[d])))
}

/// Stores the `lanes` of each quad of `value` at its place in `plane`, the first quad first.
#[inline(always)]
pub fn scatter_quads<S: Simd>(
    value: Ints<S>,
    lanes: u16,
    plane: &mut [[i32; 4]],
    places: [usize; QUADS],
) {
    let (simd, (first, second)) = (value.simd, value.split());
    let ((a, b), (c, d)) = (first.split(), second.split());
    for (quad, new) in [a, b, c, d].into_iter().enumerate() {
        let stored = &mut plane[places[quad]];
        let taken = mask32x4::from_bitmask(simd, u64::from(lanes >> (4 * quad) & 15));
        *stored = taken.select(new, i32x4::simd_from(simd, *stored)).into();
    }
}

/// Runs `$body` for each `$index` from 0 to 3, with no loop for the compiler to leave rolled.
#[macro_export]
macro_rules! four_times {
    ($index:ident => $body:expr) => {
        $crate::four_times!($index => $body, 0 1 2 3)
    };
    ($index:ident => $body:expr, $($each:literal)*) => {{
        $({
            let $index: usize = $each;
            $body
        })*
    }};
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(Level);

impl InstructionSet {
    /// The widest one.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// For [`dispatch`].
    pub fn level(self) -> Level {
        self.0
    }

    /// All of them, from the narrowest up.
    pub fn all() -> Vec<Self> {
        let mut all = vec![Self(Level::baseline())];
        #[cfg(target_arch = "x86_64")]
        {
            all.extend(Level::new().as_avx2().map(|avx2| Self(avx2.level())));
            all.extend(Level::new().as_avx512().map(|avx512| Self(avx512.level())));
        }
        all
    }
}

/// Evaluates `$body` with `$simd` as the token of the instruction set `$set`. SSE4.2 has no copy of
/// its own: it would lengthen every build for processors that lack the fused multiply anyway.
#[macro_export]
macro_rules! dispatch {
    ($set:expr, $simd:ident => $body:expr) => {{
        let level = $set.level();
        #[cfg(target_arch = "x86_64")]
        let result = if let Some($simd) = level.as_avx512() {
            $body
        } else if let Some($simd) = level.as_avx2() {
            $body
        } else {
            let $simd = level.as_sse2().expect("every x86-64 processor has SSE2");
            $body
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, $simd => $body);
        result
    }};
}
