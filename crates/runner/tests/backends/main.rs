//! Hand-built scenes with known pixels, drawn by all five backends with validation on.
//!
//! The drivers' own variables choose another driver, such as `GALLIUM_DRIVER=softpipe`. On a
//! machine without the Khronos layer, set `PROOFMARK_TEST_NO_VALIDATION`.
//!
//! On softpipe, wgpu-gl binds every uniform block to one place, and fails the tests that have two:
//! wgpu takes `GL_ARB_compute_shader` to mean that GLSL has `binding` qualifiers, which 3.30 lacks.
//! `MESA_EXTENSION_OVERRIDE=-GL_ARB_compute_shader` avoids that.

mod contract;
mod geometry;
mod harness;
mod state;
mod textures;
