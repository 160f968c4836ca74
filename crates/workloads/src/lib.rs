//! Proofmark's built-in scenes and scene-file loaders.
