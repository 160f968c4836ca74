//! The motion of the balls in closed form, so any frame costs the same. Lengths are in pixels from
//! the bottom left corner, and the floor lies along the bottom edge.

use glam::DVec2;

use crate::assets::noise::Random;

/// The acceleration, in image heights per second squared.
const GRAVITY: f64 = 1.1;

/// The place where balls fall.
#[derive(Clone, Copy)]
pub struct Arena {
    pub size: DVec2,
    /// The gap between each end of the floor and the side of the image.
    pub margin: f64,
    /// From 0 up to but not including 1.
    pub restitution: f64,
}

/// The path of a ball: it drops from above the image, bounces along the floor and falls off its
/// end. The ball that replaces it takes the same path or its mirror image.
pub struct Path {
    /// The time of the first fall.
    drop_seconds: f64,
    /// The time at which it passes the end of the floor.
    floor_seconds: f64,
    /// The time at which it is out of sight.
    life_seconds: f64,
    /// How much of its life the first ball has behind it at time 0.
    head_start_seconds: f64,
    speed: f64,
    radius: f64,
}

impl Arena {
    pub fn path(&self, radius: f64, random: &mut Random) -> Path {
        let gravity = self.gravity();
        let drop = self.size.y * random.between(1.0, 1.1) + radius;
        let drop_seconds = (2.0 * drop / gravity).sqrt();
        let floor_seconds = random.between(4.0, 16.0);
        // The square root favours long runs, which spreads the balls evenly over the floor.
        let run = (self.size.x - 2.0 * self.margin) * random.between(0.0, 1.0).sqrt();
        let (height, rise) = self.bouncing(drop_seconds, floor_seconds);
        let fall =
            (rise + (rise * rise + 2.0 * gravity * (height + 2.0 * radius)).sqrt()) / gravity;
        let life_seconds = floor_seconds + fall;
        let head_start_seconds = random.between(0.0, life_seconds);
        let speed = run / floor_seconds;
        Path { drop_seconds, floor_seconds, life_seconds, head_start_seconds, speed, radius }
    }

    /// How many balls have left `path` by `seconds`, and the centre of the one now on it.
    pub fn locate(&self, path: &Path, seconds: f64) -> (u64, DVec2) {
        let elapsed = seconds + path.head_start_seconds;
        let gone = (elapsed / path.life_seconds) as u64;
        let age = elapsed - gone as f64 * path.life_seconds;
        let (height, rise) = self.bouncing(path.drop_seconds, age.min(path.floor_seconds));
        let falling = (age - path.floor_seconds).max(0.0);
        let y = path.radius + height + falling * (rise - 0.5 * self.gravity() * falling);
        let x = self.size.x - self.margin + path.speed * (age - path.floor_seconds);
        (gone, DVec2::new(x, y))
    }

    /// The centre of a ball, `age` seconds after it was let go at `start` with a sideways `speed`;
    /// none once it is out of sight.
    pub fn poured(&self, start: DVec2, speed: f64, radius: f64, age: f64) -> Option<DVec2> {
        let (gravity, x) = (self.gravity(), start.x + speed * age);
        let drop_seconds = (2.0 * (start.y - radius).max(1.0) / gravity).sqrt();
        let floor = self.margin..=self.size.x - self.margin;
        let end = if speed < 0.0 { floor.start() } else { floor.end() };
        let lands = floor.contains(&(start.x + speed * drop_seconds));
        let floor_seconds = if lands { ((end - start.x) / speed).abs() } else { 0.0 };
        let (height, rise) = self.bouncing(drop_seconds, age.min(floor_seconds));
        let falling = (age - floor_seconds).max(0.0);
        let y = radius + height + falling * (rise - 0.5 * gravity * falling);
        (y > -radius).then_some(DVec2::new(x, y))
    }

    /// In pixels per second squared.
    pub fn gravity(&self) -> f64 {
        GRAVITY * self.size.y
    }

    /// Height and upward speed, `age` seconds after a drop on to an endless floor.
    fn bouncing(&self, drop_seconds: f64, age: f64) -> (f64, f64) {
        // The arcs' durations form a geometric series, whose first term is centred on the drop.
        let ratio = self.restitution;
        let series = 2.0 * drop_seconds / (1.0 - ratio);
        let remaining = 1.0 - (age + drop_seconds) / series;
        if remaining <= 0.0 {
            return (0.0, 0.0);
        }
        let bounces = (libm::log(remaining) / libm::log(ratio)) as u32;
        let scale = libm::pow(ratio, bounces.into());
        let in_arc = (scale - remaining) * series;
        let launch = self.gravity() * drop_seconds * scale;
        let height = in_arc * (launch - 0.5 * self.gravity() * in_arc);
        (height.max(0.0), launch - self.gravity() * in_arc)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closed_form_follows_a_stepped_simulation() {
        for restitution in [0.0, 0.5, 0.95] {
            let arena = Arena { size: DVec2::new(800.0, 600.0), margin: 100.0, restitution };
            let (gravity, step) = (arena.gravity(), 1e-5);
            let (mut height, mut rise) = (0.5 * gravity, 0.0);
            for tick in 0..1_000_000 {
                if tick % 10_000 == 0 {
                    let (closed, _) = arena.bouncing(1.0, f64::from(tick) * step);
                    assert!((closed - height).abs() < 0.5, "{restitution}: {closed} != {height}");
                }
                rise -= gravity * step;
                height += rise * step;
                if height < 0.0 {
                    (height, rise) = (0.0, -rise * restitution);
                }
            }
        }
    }
}
