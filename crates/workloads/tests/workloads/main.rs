//! The scenes, the selectors and the model reader, tested without a GPU.

mod obj;
mod scenes;
mod selectors;
