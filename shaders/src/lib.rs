//! The WGSL sources of Proofmark's built-in scenes.
