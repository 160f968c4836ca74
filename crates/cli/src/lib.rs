//! A GPU benchmark and conformance harness for wgpu, OpenGL and Vulkan.
