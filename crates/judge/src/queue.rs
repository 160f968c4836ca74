//! Pixels that wait for their bounds, in a seeded order, and what bounding them costs.

use proofmark_raster::{Bounder, Envelope, Explore, ReferenceError};

/// The most pixels whose outcomes are held at once.
const LARGEST_ROUND: usize = 1 << 20;

/// A pixel's place in a fixed, random order. The pixels of a quad share it, since a shader that takes
/// derivatives runs on all four anyway.
pub fn rank([x, y]: [u32; 2]) -> u32 {
    let mut hash = (x / 2).wrapping_mul(0x9e37_79b1) ^ (y / 2).wrapping_mul(0x85eb_ca77);
    for multiplier in [0x7feb_352d, 0x846c_a68b] {
        hash = (hash ^ hash >> 16).wrapping_mul(multiplier);
    }
    hash ^ hash >> 16
}

/// Any first part of it is a random sample of the whole.
pub struct Queue {
    pub pixels: Vec<u32>,
    pub explore: Explore,
    /// The operations that one pixel is expected to take.
    pub cost: f64,
    /// How many pixels the last round took.
    pub last_round: usize,
}

impl Queue {
    pub fn new(pixels: Vec<u32>, explore: Explore, cost: f64) -> Self {
        Self { pixels, explore, cost, last_round: 0 }
    }

    /// How many pixels `operations` are expected to pay for.
    pub fn affordable(&self, operations: u64) -> usize {
        (operations as f64 / self.cost.max(1.0)) as usize
    }

    /// Bounds the next `count` pixels, or all that are left, in an image of `width`.
    pub fn bound(
        &mut self,
        bounder: &Bounder,
        width: u32,
        count: usize,
    ) -> Result<Envelope, ReferenceError> {
        let left = self.pixels.len().saturating_sub(count.min(LARGEST_ROUND));
        if left > 0 {
            let key = |&pixel: &u32| (!rank([pixel % width, pixel / width]), pixel);
            self.pixels.select_nth_unstable_by_key(left, key);
        }
        self.last_round = self.pixels.len() - left;
        let envelope = bounder.bound(self.pixels.drain(left..), self.explore)?;
        self.cost = envelope.operations() as f64 / self.last_round.max(1) as f64;
        Ok(envelope)
    }
}
