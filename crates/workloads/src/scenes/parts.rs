//! The parts that scenes are assembled from: bind groups, the quad, the light and the camera.

use bytemuck::NoUninit;
use glam::{DVec3, Mat4, Vec2, Vec3};
use proofmark_scene::limits::UNIFORM_ALIGNMENT;
use proofmark_scene::*;

use crate::{Parameter, SelectError, Values};

/// A uniform buffer in a bind group of its own.
#[derive(Clone, Copy)]
pub struct Uniforms {
    pub buffer: BufferId,
    pub layout: LayoutId,
    pub group: BindGroupId,
}

impl Uniforms {
    /// One `T` that never changes.
    pub fn fixed<T: NoUninit>(resources: &mut Resources, label: &str, value: T) -> Self {
        Self::bind::<T>(resources, Buffer::fixed(label, BufferUsage::Uniform, &[value]), false)
    }

    /// One `T` that every frame gives.
    pub fn per_frame<T>(resources: &mut Resources, label: &str) -> Self {
        let buffer = Buffer::per_frame(label, BufferUsage::Uniform, size_of::<T>());
        Self::bind::<T>(resources, buffer, false)
    }

    /// Values that never change, of which each draw picks a [`Uniforms::slot`].
    pub fn fixed_slots<T: NoUninit>(resources: &mut Resources, label: &str, values: &[T]) -> Self {
        let buffer = Buffer::fixed(label, BufferUsage::Uniform, &slot_bytes(values));
        Self::bind::<T>(resources, buffer, true)
    }

    /// `count` values that every frame gives through [`Uniforms::fill_slots`].
    pub fn per_frame_slots<T>(resources: &mut Resources, label: &str, count: u32) -> Self {
        let bytes = count as usize * UNIFORM_ALIGNMENT as usize;
        Self::bind::<T>(resources, Buffer::per_frame(label, BufferUsage::Uniform, bytes), true)
    }

    pub fn slot(&self, index: u32) -> BoundGroup {
        BoundGroup { group: self.group, offset: index * UNIFORM_ALIGNMENT }
    }

    pub fn fill_slots<T: NoUninit>(&self, values: &[T]) -> Upload {
        Upload { buffer: self.buffer, bytes: slot_bytes(values) }
    }

    fn bind<T>(resources: &mut Resources, buffer: Buffer, dynamic: bool) -> Self {
        let buffer = resources.add_buffer(buffer);
        let entries = vec![BindingType::Uniform { bytes: size_of::<T>() as u32, dynamic }];
        let layout = resources.add_layout(BindGroupLayout { entries });
        let entries = vec![Binding::Uniform(buffer)];
        Self { buffer, layout, group: resources.add_bind_group(BindGroup { layout, entries }) }
    }
}

fn slot_bytes<T: NoUninit>(values: &[T]) -> Vec<u8> {
    let mut bytes = vec![0; values.len() * UNIFORM_ALIGNMENT as usize];
    for (slot, value) in bytes.chunks_mut(UNIFORM_ALIGNMENT as usize).zip(values) {
        slot[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
    }
    bytes
}

/// A 2D texture of these mip levels.
pub fn texture(
    resources: &mut Resources,
    label: &str,
    format: Format,
    levels: Vec<Image>,
) -> TextureId {
    let (size, contents) = (levels[0].size, TextureContents::Fixed(vec![levels]));
    let (label, dimension) = (label.into(), Dimension::D2);
    resources.add_texture(Texture { label, size, dimension, format, contents })
}

/// A 2D texture of `image` and all its smaller levels.
pub fn mipped(resources: &mut Resources, label: &str, format: Format, image: Image) -> TextureId {
    texture(resources, label, format, crate::mip_chain(format, image))
}

/// A texture that passes draw.
pub fn target(
    resources: &mut Resources,
    label: &str,
    size: Size,
    dimension: Dimension,
    format: Format,
) -> TextureId {
    let (label, contents) = (label.into(), TextureContents::Rendered);
    resources.add_texture(Texture { label, size, dimension, format, contents })
}

/// A group of `sampler` followed by `textures`. Groups of one shape share their layout.
pub fn bind_maps(
    resources: &mut Resources,
    sampler: Sampler,
    textures: &[TextureId],
) -> (LayoutId, BindGroupId) {
    let kinds = textures.iter().map(|&id| BindingType::Texture(resources[id].dimension));
    let layout =
        BindGroupLayout { entries: [BindingType::Sampler].into_iter().chain(kinds).collect() };
    let layout = LayoutId(intern(&mut resources.layouts, layout));
    let mut entries = vec![Binding::Sampler(SamplerId(intern(&mut resources.samplers, sampler)))];
    entries.extend(textures.iter().copied().map(Binding::Texture));
    (layout, resources.add_bind_group(BindGroup { layout, entries }))
}

/// Trilinear, and repeating both ways.
pub const REPEATING: Sampler = Sampler {
    compare: None,
    address_u: AddressMode::Repeat,
    address_v: AddressMode::Repeat,
    filter: Filter::Linear,
    mip_filter: Filter::Linear,
};

/// A vertex buffer and an index buffer.
pub fn mesh<T: NoUninit>(
    resources: &mut Resources,
    vertices: &[T],
    indices: &[u32],
) -> (BufferId, BufferId) {
    let indices = Buffer::fixed("indices", BufferUsage::Index(IndexFormat::Uint32), indices);
    (
        resources.add_buffer(Buffer::fixed("vertices", BufferUsage::Vertex, vertices)),
        resources.add_buffer(indices),
    )
}

/// The position of `item` in `list`, to which it is added if it is new.
pub fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> u32 {
    let position = list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    });
    position as u32
}

pub fn shader(resources: &mut Resources, name: &str, wgsl: &str) -> ShaderId {
    resources.add_shader(ShaderSource { name: name.into(), wgsl: wgsl.into() })
}

/// The six vertices of the square from -1 to 1, for location 0.
pub fn quad(resources: &mut Resources) -> (BufferId, VertexLayout) {
    let corners: [[f32; 2]; 6] = [[-1., -1.], [1., -1.], [1., 1.], [-1., -1.], [1., 1.], [-1., 1.]];
    let buffer = resources.add_buffer(Buffer::fixed("quad", BufferUsage::Vertex, &corners));
    (buffer, VertexLayout::packed(StepMode::Vertex, 0, &[VertexFormat::Float32x2]))
}

/// The parameters that [`light`] reads.
pub fn light_parameters([x, y, z]: [f64; 3], y_help: &'static str) -> [Parameter; 3] {
    let range = || -100.0..=100.0;
    [
        Parameter::number("light-x", x, range(), "Direction of the light: to the right"),
        Parameter::number("light-y", y, range(), y_help),
        Parameter::number("light-z", z, range(), "Direction of the light: towards the eye"),
    ]
}

/// The unit vector towards the light.
pub fn light(values: &Values) -> Result<Vec3, SelectError> {
    let direction = DVec3::from(["light-x", "light-y", "light-z"].map(|key| values.number(key)));
    let unit = direction.try_normalize().map(|unit| unit.as_vec3());
    unit.ok_or_else(|| SelectError::Build("light-x, light-y and light-z cannot all be 0".into()))
}

/// The angle of `turns` whole turns, reduced before it loses precision as an `f32`.
pub fn radians(turns: f64) -> f32 {
    (turns.fract() * std::f64::consts::TAU) as f32
}

/// A camera at the origin that looks along -z, and the distance at which a subject fills its view.
pub struct Camera {
    pub projection: Mat4,
    pub distance: f32,
}

impl Camera {
    /// Fits a subject that reaches `extent` from its centre each way, whatever the aspect.
    pub fn framing(extent: Vec3, size: Size) -> Self {
        let shape = Vec2::new(size.width as f32, size.height as f32);
        let half_view = shape * (extent.truncate() / shape).max_element();
        let distance = 3.5 * extent.max_element();
        let (near, far) = (distance - 1.5 * extent.z, distance + 1.5 * extent.z);
        let window = half_view * near / distance;
        let projection = Mat4::frustum_rh(-window.x, window.x, -window.y, window.y, near, far);
        Self { projection, distance }
    }
}
