//! Balls that collide with each other, simulated by Box2D, whose results are the same on every
//! machine. Lengths are in pixels from the bottom left corner, as in `bounce`.

use std::sync::{Mutex, PoisonError};

use box2d_rust::collision::Circle;
use box2d_rust::math_functions::ROT_IDENTITY;
use box2d_rust::types::{self, BodyDef, BodyType};
use box2d_rust::world::{World, world_step};
use box2d_rust::{BodyId, Vec2, body, geometry, shape};
use glam::{DVec2, dvec2};
use proofmark_scene::FRAME_RATE;

use super::bounce::Arena;
use crate::assets::noise::Random;

/// Reaching a frame takes a step for each one before it, so the count is bounded and the motion
/// starts again after [`PERIOD_FRAMES`].
pub const MAX_BALLS: u32 = 20_000;
const PERIOD_FRAMES: u32 = 600;
/// Box2D is tuned for bodies from a tenth of a metre to ten metres.
const PIXELS_PER_METRE: f64 = 20.0;
const SUB_STEPS: i32 = 4;

/// The motion of all balls.
pub struct Rigid {
    arena: Arena,
    radii: Vec<f64>,
    seed: u64,
    /// The last frame asked for, from which later ones are reached sooner.
    latest: Mutex<Option<Simulation>>,
}

struct Simulation {
    world: World,
    frame: u32,
    /// Each body, with how often it has left the image and been replaced.
    balls: Vec<(BodyId, u64)>,
    /// The height from which replacements drop.
    ceiling: f64,
    random: Random,
}

fn metres(pixels: DVec2) -> Vec2 {
    let metres = (pixels / PIXELS_PER_METRE).as_vec2();
    Vec2 { x: metres.x, y: metres.y }
}

impl Rigid {
    pub fn new(arena: Arena, radii: Vec<f64>, seed: u64) -> Self {
        Self { arena, radii, seed, latest: Mutex::new(None) }
    }

    /// For each ball, how many came before it and its centre.
    pub fn locate(&self, frame: u32) -> Vec<(u64, DVec2)> {
        let frame = frame % PERIOD_FRAMES;
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let reusable = latest.take().filter(|simulation| simulation.frame <= frame);
        let simulation = latest.insert(reusable.unwrap_or_else(|| self.start()));
        while simulation.frame < frame {
            self.step(simulation);
        }
        simulation.balls.iter().map(|&(body, gone)| (gone, simulation.centre(body))).collect()
    }

    /// The balls lie in loose rows, from the floor up to as far above the image as it takes.
    fn start(&self) -> Simulation {
        let Arena { size, margin, restitution } = self.arena;
        let gravity = metres(DVec2::NEG_Y * self.arena.gravity());
        let mut world = World::new(&types::WorldDef { gravity, ..types::default_world_def() });
        let mut surface = types::default_shape_def();
        surface.material.restitution = restitution as f32;

        let floor =
            BodyDef { position: metres(size * dvec2(0.5, -0.5)), ..types::default_body_def() };
        let floor = body::create_body(&mut world, &floor);
        let half = metres(size / 2.0 - DVec2::X * margin);
        shape::create_polygon_shape(
            &mut world,
            floor,
            &surface,
            &geometry::make_box(half.x, half.y),
        );

        let mut random = Random::new(self.seed, u64::MAX);
        let row_height = 2.0 * self.radii.iter().copied().fold(0.0, f64::max);
        let (mut corner, mut balls) = (dvec2(margin, 0.0), Vec::new());
        for &radius in &self.radii {
            if corner.x > margin && corner.x + 2.0 * radius > size.x - margin {
                corner = dvec2(margin, corner.y + row_height);
            }
            let centre = corner + dvec2(radius, random.between(radius, row_height - radius));
            corner.x += 2.0 * radius * random.between(1.05, 1.5);
            let ball = BodyDef {
                type_: BodyType::Dynamic,
                position: metres(centre),
                ..types::default_body_def()
            };
            let ball = body::create_body(&mut world, &ball);
            let circle =
                Circle { center: metres(DVec2::ZERO), radius: (radius / PIXELS_PER_METRE) as f32 };
            shape::create_circle_shape(&mut world, ball, &surface, &circle);
            balls.push((ball, 0));
        }
        Simulation { world, frame: 0, balls, ceiling: corner.y.max(size.y) + row_height, random }
    }

    fn step(&self, simulation: &mut Simulation) {
        world_step(&mut simulation.world, 1.0 / FRAME_RATE as f32, SUB_STEPS);
        simulation.frame += 1;
        for (index, radius) in self.radii.iter().enumerate() {
            let ball = simulation.balls[index].0;
            if simulation.centre(ball).y < -radius {
                let Arena { size, margin, .. } = self.arena;
                let start =
                    dvec2(simulation.random.between(margin, size.x - margin), simulation.ceiling);
                body::body_set_transform(&mut simulation.world, ball, metres(start), ROT_IDENTITY);
                body::body_set_linear_velocity(&mut simulation.world, ball, metres(DVec2::ZERO));
                simulation.balls[index].1 += 1;
            }
        }
    }
}

impl Simulation {
    fn centre(&self, ball: BodyId) -> DVec2 {
        let Vec2 { x, y } = body::body_get_position(&self.world, ball);
        dvec2(x.into(), y.into()) * PIXELS_PER_METRE
    }
}
