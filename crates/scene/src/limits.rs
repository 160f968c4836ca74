//! Limits that every scene must keep. Each is within what WebGPU, GL 3.3 and GLES 3.0 devices
//! offer, except the sizes, which a backend also holds against its own device.

/// The longest side of a texture or of the output, in pixels.
pub const MAX_SIDE: u32 = 8192;
/// The largest buffer.
pub const MAX_BUFFER_BYTES: usize = 1 << 30;
/// The largest range of a uniform buffer that one binding shows.
pub const MAX_UNIFORM_BYTES: u32 = 16 << 10;
/// The largest storage buffer.
pub const MAX_STORAGE_BYTES: usize = 16 << 20;
/// The most layers in an array texture.
pub const MAX_LAYERS: u32 = 256;
/// The most texels in the largest levels of all of a texture's layers.
pub const MAX_TEXELS: usize = 1 << 29;
/// Uniform offsets are multiples of this, the strictest alignment that a device may ask for.
pub const UNIFORM_ALIGNMENT: u32 = 256;
/// Bind groups per pipeline.
pub const MAX_BIND_GROUPS: usize = 4;
/// Uniform buffers, storage buffers, textures or samplers per pipeline, each counted apart.
pub const MAX_BINDINGS_OF_A_KIND: usize = 8;
/// Vertex buffers per pipeline.
pub const MAX_VERTEX_BUFFERS: usize = 2;
/// The longest vertex stride, in bytes.
pub const MAX_VERTEX_STRIDE: u32 = 252;
/// Every `@location` is below this.
pub const MAX_LOCATIONS: u32 = 15;
/// Triangles per frame, instances included.
pub const MAX_TRIANGLES: u64 = 50_000_000;
