//! Batches of lanes, and the choice of instruction set.
//!
//! Arithmetic is written once, on scalars, and mapped over a batch inside [`Simd::run`], where the
//! compiler vectorises it for the processor at hand. It uses only correctly rounded operations and
//! never fuses them, so every instruction set gives the same bits.
//!
//! Only code that is inlined into [`Simd::run`] is compiled that way, hence the many
//! `#[inline(always)]`. A closure takes the attribute only as an argument, hence the `identity`
//! around some.

use std::ops::{Deref, DerefMut};

/// Invocations that one instruction of a program handles.
pub const LANES: usize = 64;
/// 2x2 quads in a batch. Within a quad the lanes are top left, top right, bottom left, bottom right.
pub const QUADS: usize = LANES / 4;

/// One 32-bit value per lane. Integers and booleans are held as the float with the same bits.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Lanes<T = f32>(pub [T; LANES]);

impl<T: Copy + Default> Lanes<T> {
    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn from_fn(f: impl FnMut(usize) -> T) -> Self {
        Self(array(f))
    }
}

impl Lanes {
    /// Whether any lane holds a true boolean.
    #[inline(always)]
    pub fn any(&self) -> bool {
        self.iter().fold(0, |any, lane| any | lane.to_bits()) != 0
    }
}

impl<T: Copy + Default> Default for Lanes<T> {
    fn default() -> Self {
        Self::splat(T::default())
    }
}

impl<T> Deref for Lanes<T> {
    type Target = [T; LANES];

    #[inline(always)]
    fn deref(&self) -> &[T; LANES] {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; LANES] {
        &mut self.0
    }
}

/// `std::array::from_fn`, but certain to be inlined, and so compiled for the caller's processor.
#[inline(always)]
pub fn array<T: Copy + Default, const N: usize>(mut f: impl FnMut(usize) -> T) -> [T; N] {
    let mut values = [T::default(); N];
    for (index, value) in values.iter_mut().enumerate() {
        *value = f(index);
    }
    values
}

/// An array or a batch from an expression of the index, inlined whatever its size.
macro_rules! each {
    (|$index:pat_param| $value:expr) => {
        $crate::simd::array(
            #[inline(always)]
            |$index| $value,
        )
    };
}
pub(crate) use each;

/// Runs a block compiled for the instruction set `$simd`.
macro_rules! vectorized {
    ($simd:expr, $body:expr) => {
        $simd.run(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorized;

/// A boolean as programs hold it: all bits set, or none.
#[inline(always)]
pub fn truth(value: bool) -> f32 {
    f32::from_bits(if value { !0 } else { 0 })
}

/// The inverse of [`truth`].
#[inline(always)]
pub fn is_true(value: f32) -> bool {
    value.to_bits() != 0
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Simd(pulp::Arch);

impl Simd {
    /// The widest one.
    pub fn best() -> Self {
        Self(pulp::Arch::new())
    }

    /// All of them, from the narrowest up.
    pub fn all() -> Vec<Self> {
        let mut all = vec![Self(pulp::Arch::Scalar)];
        #[cfg(target_arch = "x86_64")]
        if matches!(Self::best().0, pulp::Arch::V4(_)) {
            all.extend(pulp::x86::V3::try_new().map(|v3| Self(pulp::Arch::V3(v3))));
        }
        all.push(Self::best());
        all
    }

    #[inline(always)]
    pub(crate) fn run<R>(self, body: impl FnOnce() -> R) -> R {
        self.0.dispatch(body)
    }
}
