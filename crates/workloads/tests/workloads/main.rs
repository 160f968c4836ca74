//! The scenes, the selectors and the readers of files, tested without a GPU.

mod answers;
mod compiled;
mod folder;
mod harness;
mod lighting;
mod model_files;
mod obj;
mod pinned;
mod scene_files;
mod scenes;
mod selectors;
mod shader_files;
