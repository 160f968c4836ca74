//! A scene that keeps every rule, and uses every kind of resource.

use proofmark_scene::*;

pub const VERTICES: BufferId = BufferId(0);
pub const INSTANCES: BufferId = BufferId(1);
pub const INDICES: BufferId = BufferId(2);
pub const UNIFORMS: BufferId = BufferId(3);
pub const STORAGE: BufferId = BufferId(4);
pub const FLAT: TextureId = TextureId(0);
pub const ARRAY: TextureId = TextureId(1);
pub const SHADOW: TextureId = TextureId(2);
pub const CUBE: TextureId = TextureId(3);
/// The passes that draw [`SHADOW`] and the six faces of [`CUBE`] come before it.
pub const LAST_PASS: usize = 7;

const WGSL: &str = "
    @group(0) @binding(0) var<uniform> tint: array<vec4f, 2>;
    @group(0) @binding(1) var<storage> list: array<vec4f>;
    @group(1) @binding(0) var flat: texture_2d<f32>;
    @group(1) @binding(1) var layers: texture_2d_array<f32>;
    @group(1) @binding(2) var shadow: texture_depth_2d;
    @group(1) @binding(3) var cube: texture_cube<f32>;
    @group(1) @binding(4) var plain: sampler;
    @group(1) @binding(5) var comparing: sampler_comparison;
    struct Varyings { @builtin(position) at: vec4f, @location(3) uv: vec2f }
    @vertex fn vs_main(@location(0) at: vec2f, @location(1) n: u32) -> Varyings {
        return Varyings(list[n], at);
    }
    @fragment fn fs_main(@location(3) uv: vec2f) -> @location(0) vec4f {
        let color = tint[1] * textureSample(flat, plain, uv) * textureSample(layers, plain, uv, 1)
            * textureSample(cube, plain, uv.xyy) * textureSampleCompare(shadow, comparing, uv, 0.5);
        return color;
    }";

pub fn uniform(bytes: u32, dynamic: bool) -> BindingType {
    BindingType::Uniform { bytes, dynamic }
}

pub fn index_buffer<T: bytemuck::NoUninit>(format: IndexFormat, indices: &[T]) -> Buffer {
    Buffer::fixed("indices", BufferUsage::Index(format), indices)
}

/// Zeroed memory is not touched, so the largest textures cost nothing.
pub fn texels(size: Size, layers: u32, levels: u32) -> TextureContents {
    let image = |size: Size| Image { size, pixels: vec![[0; 4]; size.pixels()] };
    let chain = |_| (0..levels).map(|level| image(size.mip(level))).collect();
    TextureContents::Fixed((0..layers).map(chain).collect())
}

pub fn sound() -> Still {
    let mut resources = Resources::new(Output::new(Size::new(8, 8)));
    resources.buffers = vec![
        Buffer::fixed("vertices", BufferUsage::Vertex, &[[0f32; 2]; 6]),
        Buffer::fixed("instances", BufferUsage::Vertex, &[0u32; 2]),
        index_buffer(IndexFormat::Uint16, &[1u16, 2, 3, 3, 2, 4]),
        Buffer::per_frame("uniforms", BufferUsage::Uniform, 288),
        Buffer::fixed("storage", BufferUsage::Storage, &[0f32; 4]),
    ];
    let (size, format) = (Size::new(4, 4), Format::Rgba8Unorm);
    for (label, dimension, contents) in [
        ("flat", Dimension::D2, texels(size, 1, 3)),
        ("array", Dimension::D2Array, texels(size, 2, 2)),
        ("shadow", Dimension::D2, TextureContents::Rendered),
        ("cube", Dimension::Cube, TextureContents::Rendered),
    ] {
        resources.add_texture(Texture { label: label.into(), size, dimension, format, contents });
    }
    let [plain, comparing] = [None, Some(Compare::Less)]
        .map(|compare| resources.add_sampler(Sampler { compare, ..Sampler::default() }));
    let buffers = vec![
        (uniform(32, true), Binding::Uniform(UNIFORMS)),
        (BindingType::Storage, Binding::Storage(STORAGE)),
    ];
    let textures = vec![
        (BindingType::Texture(Dimension::D2), Binding::Texture(FLAT)),
        (BindingType::Texture(Dimension::D2Array), Binding::Texture(ARRAY)),
        (BindingType::Depth, Binding::Depth(SHADOW)),
        (BindingType::Texture(Dimension::Cube), Binding::Texture(CUBE)),
        (BindingType::Sampler, Binding::Sampler(plain)),
        (BindingType::ComparisonSampler, Binding::Sampler(comparing)),
    ];
    let groups = [buffers, textures].map(|pairs| {
        let (types, entries) = pairs.into_iter().unzip();
        let layout = resources.add_layout(BindGroupLayout { entries: types });
        resources.add_bind_group(BindGroup { layout, entries })
    });
    let shader = resources.add_shader(ShaderSource { name: "s.wgsl".into(), wgsl: WGSL.into() });
    let pipeline = resources.add_pipeline(Pipeline {
        layouts: vec![LayoutId(0), LayoutId(1)],
        vertex_buffers: vec![
            VertexLayout::packed(StepMode::Vertex, 0, &[VertexFormat::Float32x2]),
            VertexLayout::packed(StepMode::Instance, 1, &[VertexFormat::Uint32]),
        ],
        ..Pipeline::new("p", shader)
    });
    let draw = Draw::new(resources.add_object("quad".into()), pipeline, 0..6)
        .group(0, groups[0])
        .group(1, groups[1])
        .vertices(0, VERTICES)
        .vertices(1, INSTANCES)
        .indexed(INDICES);

    let pass =
        |target, clear_depth, draws| Pass { target, clear_color: [0.0; 4], clear_depth, draws };
    let mut passes = vec![pass(Target::Texture { texture: SHADOW, layer: 0 }, Some(1.0), vec![])];
    passes.extend((0..6).map(|layer| pass(Target::Texture { texture: CUBE, layer }, None, vec![])));
    passes.push(pass(Target::Output, None, vec![draw]));
    Still { resources, frame: Frame { uploads: vec![Upload::of(UNIFORMS, &[0f32; 72])], passes } }
}
