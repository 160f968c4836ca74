//! Proofmark's wgpu backends.
