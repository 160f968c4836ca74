//! Seeded fuzzing of every reader. `cargo test` runs a sample, and `scripts/fuzz` runs for longer.
//!
//! This is a program of its own because it caps its memory, and ends if an input hangs.

mod harness;
mod mutate;
mod results;
mod scenes;
mod shaders;
