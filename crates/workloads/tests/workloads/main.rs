//! The scenes, the selectors and the model reader, tested without a GPU.

mod answers;
mod harness;
mod lighting;
mod obj;
mod pinned;
mod scenes;
mod selectors;
