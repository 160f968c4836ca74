//! A random fragment shader for each seed, which tests compilers and the reference against each
//! other.
//!
//! Every program stays within what WGSL defines on every device. Floats keep within 2 of zero,
//! divisors away from it, indices within bounds and loops short, so the envelope stays tight.

mod expressions;
mod statements;

use proofmark_scene::*;

use crate::assets::noise::Random;
use crate::probes::sketch::Sketch;
use crate::{Parameter, SceneKind, SelectError, Setup, Values};
use statements::Writer;

pub const NAME: &str = "random-shader";

pub fn kind() -> SceneKind {
    let parameters = vec![
        Parameter::integer("statements", 6, 0..=100, "Statements at the top of the entry point"),
        Parameter::integer("depth", 3, 0..=5, "Deepest nesting of an expression"),
    ];
    let description = "A random WGSL program for each seed, at 64x64";
    SceneKind { name: NAME, description, parameters, build }
}

fn build(values: &Values, setup: &Setup) -> Result<Box<dyn Scene>, SelectError> {
    let mut random = Random::new(setup.seed, 0);
    let floats = [(); 4].map(|()| random.between(-2.0, 2.0) as f32);
    let integers = [(); 4].map(|()| (random.bits() as u32) >> (random.bits() % 32));
    let program =
        Writer::new(random, values.integer("depth")).program(values.integer("statements"));

    let mut sketch = Sketch::new();
    sketch.program(&program, floats, integers);
    Ok(Box::new(sketch.finish()))
}
