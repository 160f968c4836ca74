//! Random numbers and gradient noise with fixed algorithms, since pinned images depend on them.

use glam::Vec3;

/// The SplitMix64 generator.
#[derive(Clone, Copy)]
pub struct Random(u64);

impl Random {
    /// The stream of `seed` that `key` names.
    pub fn new(seed: u64, key: u64) -> Self {
        Self(Self(Self(seed).bits() ^ key).bits())
    }

    /// The next 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    /// A number from `low` up to but not including `high`.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * ((self.bits() >> 11) as f64 / (1u64 << 53) as f64)
    }
}

/// Perlin's gradient noise in three dimensions.
pub struct Noise {
    gradients: [Vec3; 256],
}

impl Noise {
    /// The noise of `seed` that `key` names.
    pub fn new(seed: u64, key: u64) -> Self {
        let mut random = Random::new(seed, key);
        let mut direction = || Vec3::from([(); 3].map(|()| random.between(-1.0, 1.0) as f32));
        Self { gradients: std::array::from_fn(|_| direction().normalize_or(Vec3::X) * 1.6) }
    }

    /// A value from about -1 to 1, for a point within 512 of the origin.
    pub fn at(&self, point: Vec3) -> f32 {
        // Truncating a positive number is a cheap floor.
        let point = point + 512.0;
        let cell = point.as_uvec3();
        let inside = point - cell.as_vec3();
        let corner = |x: u32, y: u32, z: u32| {
            let hash = (cell.x + x).wrapping_mul(0x8da6_b343)
                ^ (cell.y + y).wrapping_mul(0xd816_3841)
                ^ (cell.z + z).wrapping_mul(0xcb1a_b31f);
            let gradient = self.gradients[(hash.wrapping_mul(0x9e37_79b1) >> 24) as usize];
            gradient.dot(inside - Vec3::new(x as f32, y as f32, z as f32))
        };
        let ease = inside * inside * (3.0 - 2.0 * inside);
        let mix = |a: f32, b: f32, t: f32| a + (b - a) * t;
        let edge = |y, z| mix(corner(0, y, z), corner(1, y, z), ease.x);
        let face = |z| mix(edge(0, z), edge(1, z), ease.y);
        mix(face(0), face(1), ease.z)
    }

    /// A sum of `octaves` layers, each about twice as fine and half as strong as the last.
    pub fn fractal(&self, mut point: Vec3, octaves: u32) -> f32 {
        let (mut sum, mut weight) = (0.0, 1.0);
        for _ in 0..octaves {
            sum += weight * self.at(point);
            point = Vec3::new(point.y, point.z, point.x) * 2.03 + 0.37;
            weight *= 0.55;
        }
        sum
    }
}
