//! Scenes from users' files: a model, a shader or a scene description.

mod maps;
mod model;
pub mod read;
mod scene;
mod shader;
pub mod sources;
mod tangents;
mod uniforms;

use crate::SceneKind;

/// A kind for each format, named by its extension.
pub fn kinds() -> Vec<SceneKind> {
    vec![model::kind(), shader::kind(), scene::kind()]
}
