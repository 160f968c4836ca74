//! How vertices, indices, instances and uniforms reach a shader.

use bytemuck::NoUninit;
use proofmark_scene::*;

use super::Probe;
use super::sketch::*;
use crate::scenes::parts::Uniforms;

pub const PROBES: &[Probe] = &[
    ("first-vertex", first_vertex),
    ("indices-16", |sketch| indexed(sketch, IndexFormat::Uint16, 40_000u16)),
    ("indices-32", |sketch| indexed(sketch, IndexFormat::Uint32, 70_000u32)),
    ("base-vertex", base_vertex),
    ("first-instance", first_instance),
    ("vertex-formats", vertex_formats),
    ("uniform-offsets", uniform_offsets),
    ("uniform-swizzle-index", uniform_swizzle_index),
    ("storage-buffers", |sketch| {
        let picked =
            "vec4f(list.colors[order[u32(in.position.x) / 3u % arrayLength(&order)]], list.alpha)";
        storage(sketch, &[picked, "vec4f(list.colors[6], 1.0)"]);
    }),
    ("storage-length", |sketch| {
        let lengths = "vec4f(f32(arrayLength(&list.colors)), f32(arrayLength(&order)), 0, 10) / 10";
        storage(sketch, &[lengths]);
    }),
];

const SHOW_VALUE: &str = "
    struct Varyings { @builtin(position) position: vec4f, @location(0) value: vec4f }
    @fragment fn fs_main(in: Varyings) -> @location(0) vec4f { return in.value; }";

/// Sixteen squares of six vertices each.
fn squares() -> Vec<Vertex> {
    (0..16).flat_map(|index| solid(cell(index, 16), color(index))).collect()
}

/// A pipeline whose blue shows the number of the square that `vertex_index` belongs to.
fn numbered(sketch: &mut Sketch) -> Pipeline {
    sketch.module(&format!(
        "{SHOW_VALUE}
        @vertex fn vs_main(
            @location(0) position: vec4f, @location(1) value: vec4f, @builtin(vertex_index) index: u32,
        ) -> Varyings {{
            return Varyings(position, vec4f(value.rg, f32(index / 6u % 16u) / 15.0, 1.0));
        }}"
    ))
}

fn first_vertex(sketch: &mut Sketch) {
    let pipeline = numbered(sketch);
    sketch.draw("squares 5 to 11", &pipeline, &squares()).elements = 30..72;
}

fn index_buffer<T: NoUninit>(sketch: &mut Sketch, format: IndexFormat, indices: &[T]) -> BufferId {
    sketch.resources.add_buffer(Buffer::fixed("indices", BufferUsage::Index(format), indices))
}

/// Indices from `first` up, which is too large for a narrower or a signed type. The draw starts
/// part of the way into them.
fn indexed<T>(sketch: &mut Sketch, format: IndexFormat, first: T)
where
    T: NoUninit + From<u8> + Into<u32> + std::ops::Add<Output = T>,
{
    let mut vertices = vec![Vertex::at([0.0; 2], [0.0; 4]); first.into() as usize];
    vertices.extend(squares());
    let indices: Vec<T> = (0..96u8).rev().map(|index| first + index.into()).collect();
    let buffer = index_buffer(sketch, format, &indices);
    let draw = sketch.paint("the squares", &vertices);
    (draw.indices, draw.elements) = (Some(Indices { buffer, base_vertex: 0 }), 9..90);
}

fn base_vertex(sketch: &mut Sketch) {
    let buffer = index_buffer(sketch, IndexFormat::Uint16, &Vec::from_iter(24..36u16));
    let pipeline = numbered(sketch);
    for base_vertex in [-18, 12, 54] {
        let draw = sketch.draw(&format!("base vertex {base_vertex}"), &pipeline, &squares());
        (draw.indices, draw.elements) = (Some(Indices { buffer, base_vertex }), 0..12);
    }
}

/// The first instance moves both the attributes, which give the colour, and `instance_index`,
/// which gives the place.
fn first_instance(sketch: &mut Sketch) {
    let mut pipeline = sketch.module(&format!(
        "{SHOW_VALUE}
        @vertex fn vs_main(
            @location(0) position: vec4f, @location(2) color: vec4f, @builtin(instance_index) index: u32,
        ) -> Varyings {{
            let offset = vec2f(f32(index % 4u), -f32(index / 4u)) * 0.5;
            return Varyings(position + vec4f(offset, 0.0, 0.0), color);
        }}"
    ));
    pipeline.vertex_buffers.push(VertexLayout::packed(
        StepMode::Instance,
        2,
        &[VertexFormat::Float32x4],
    ));
    let colors: Vec<_> = (0..16).map(color).collect();
    let colors =
        sketch.resources.add_buffer(Buffer::fixed("colours", BufferUsage::Vertex, &colors));
    for instances in [3..6, 9..15, 0..1] {
        let draw = sketch.draw(
            &format!("instances {instances:?}"),
            &pipeline,
            &solid(cell(0, 16), [0.0; 4]),
        );
        (draw.vertex_buffers[1], draw.instances) = (Some(colors), instances);
    }
}

/// Each format, at an offset within a wider stride. Missing components read as 0, 0, 0, 1.
fn vertex_formats(sketch: &mut Sketch) {
    use VertexFormat::*;
    let floats = [0.8f32, 0.6, 0.4, 0.2].map(f32::to_bits);
    let formats = [
        (Float32, floats),
        (Float32x2, floats),
        (Float32x3, floats),
        (Float32x4, floats),
        (Unorm8x4, [u32::from_ne_bytes([40, 130, 250, 90]); 4]),
        (Uint32, [0xe0c0_5081; 4]),
    ];
    for (index, (format, words)) in formats.into_iter().enumerate() {
        let (kind, value) = match format {
            Uint32 => ("u32", "vec4f((vec4u(given) >> vec4u(0, 8, 16, 24)) & vec4u(255)) / 255.0"),
            _ => ("vec4f", "given"),
        };
        let mut pipeline = sketch.module(&format!(
            "{SHOW_VALUE}
            @vertex fn vs_main(@location(0) position: vec4f, @location(4) given: {kind}) -> Varyings {{
                return Varyings(position, {value});
            }}"
        ));
        let attributes = vec![Attribute { location: 4, offset: 4, format }];
        pipeline.vertex_buffers.push(VertexLayout {
            stride: 20,
            step: StepMode::Vertex,
            attributes,
        });
        let [a, b, c, d] = words;
        let buffer = Buffer::fixed("attributes", BufferUsage::Vertex, &[[0, a, b, c, d]; 6]);
        let buffer = sketch.resources.add_buffer(buffer);
        let square = solid(cell(index, formats.len()), [0.0; 4]);
        sketch.draw(&format!("{format:?}"), &pipeline, &square).vertex_buffers[1] = Some(buffer);
    }
}

/// Two groups whose offsets change at different draws.
fn uniform_offsets(sketch: &mut Sketch) {
    let colors = Uniforms::fixed_slots(&mut sketch.resources, "colours", &[0, 1, 2, 3].map(color));
    let shades = [1.0f32, 0.8, 0.6, 0.4].map(|shade| [shade, shade, shade, 1.0]);
    let shades = Uniforms::fixed_slots(&mut sketch.resources, "shades", &shades);
    let pipeline = sketch.fragment(
        "@group(0) @binding(0) var<uniform> color: vec4f;
        @group(1) @binding(0) var<uniform> shade: vec4f;
        @fragment fn fs_main() -> @location(0) vec4f { return color * shade; }",
    );
    let pipeline = Pipeline { layouts: vec![colors.layout, shades.layout], ..pipeline };
    for index in 0..16 {
        let square = solid(cell(index as usize, 16), [0.0; 4]);
        let draw = sketch.draw(&format!("square {index}"), &pipeline, &square);
        draw.bind_groups[..2]
            .copy_from_slice(&[Some(colors.slot(index % 4)), Some(shades.slot(index / 4))]);
    }
}

/// Two buffers, one of which ends in an array of no fixed length whose elements are padded.
fn storage(sketch: &mut Sketch, reads: &[&str]) {
    let list: Vec<_> = [[0.75, 0.0, 0.0, 0.0]].into_iter().chain((0..7).map(color)).collect();
    let list = Buffer::fixed("list", BufferUsage::Storage, &list);
    let order = Buffer::fixed("order", BufferUsage::Storage, &[4u32, 0, 6, 2, 5]);
    let entries = [list, order].map(|buffer| {
        (BindingType::Storage, Binding::Storage(sketch.resources.add_buffer(buffer)))
    });
    let map = sketch.bind_entries(
        entries,
        "struct List { alpha: f32, colors: array<vec3f> }
         @group(0) @binding(0) var<storage> list: List;
         @group(0) @binding(1) var<storage> order: array<u32>;\n",
    );
    for (index, read) in reads.iter().enumerate() {
        sketch.sample(read, &map, read, &solid(cell(index, reads.len()), [0.0; 4]));
    }
}

/// An index that is known only at run time picks from the swizzle, not from the uniform behind it.
fn uniform_swizzle_index(sketch: &mut Sketch) {
    let Uniforms { layout, group, .. } =
        Uniforms::fixed(&mut sketch.resources, "greys", [0.2f32, 0.4, 0.6, 0.8]);
    let map = Map {
        layout,
        group,
        declarations: "@group(0) @binding(0) var<uniform> greys: vec4f;\n".into(),
    };
    let read = "vec4f(greys.wzxy[u32(in.position.x) / 16u % 4u])";
    sketch.sample("the greys", &map, read, &solid(WHOLE, [0.0; 4]));
}
