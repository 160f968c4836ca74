//! Proofmark's raw Vulkan backend.
