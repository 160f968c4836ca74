//! Proofmark's raw OpenGL and OpenGL ES backends.
