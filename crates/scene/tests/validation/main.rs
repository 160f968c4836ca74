//! Each rule of validation, broken alone in a sound scene. The backends' `unsafe` rests on these.

mod frames;
mod harness;
mod pipelines;
mod resources;
mod sound;
