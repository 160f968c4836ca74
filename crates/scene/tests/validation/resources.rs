//! The rules for the output, buffers, textures, samplers, layouts and bind groups.

use proofmark_scene::limits::*;
use proofmark_scene::{BufferUsage::*, Dimension::*, *};

use crate::harness::{ACCEPTED, check_resources};
use crate::sound::*;

#[test]
fn the_output() {
    const SIDES: &str = "each side must be from 1 to 8192";
    check_resources(&[
        (ACCEPTED, |s| s.resources.output.size = Size::new(1, MAX_SIDE)),
        (ACCEPTED, |s| s.resources.output.size = Size::new(MAX_SIDE, 1)),
        ("the output: its size is 0x8", |s| s.resources.output.size.width = 0),
        (SIDES, |s| s.resources.output.size.height = 0),
        (SIDES, |s| s.resources.output.size.width = MAX_SIDE + 1),
        (SIDES, |s| s.resources.output.size.height = MAX_SIDE + 1),
        (ACCEPTED, |s| s.resources.output.samples = 4),
        ("0 samples, not 1 or 4", |s| s.resources.output.samples = 0),
        ("2 samples, not 1 or 4", |s| s.resources.output.samples = 2),
        ("8 samples, not 1 or 4", |s| s.resources.output.samples = 8),
        ("the output: Rgb10a2Unorm cannot", |s| s.resources.output.format = Format::Rgb10a2Unorm),
    ]);
}

#[test]
fn buffers() {
    fn add(still: &mut Still, usage: BufferUsage, bytes: usize) {
        still.resources.add_buffer(Buffer::per_frame("b", usage, bytes));
    }
    check_resources(&[
        (ACCEPTED, |s| add(s, Vertex, 4)),
        ("buffer `b`: 0 bytes is not a positive multiple of 4", |s| add(s, Vertex, 0)),
        ("6 bytes is not a positive multiple of 4", |s| add(s, Vertex, 6)),
        (ACCEPTED, |s| add(s, Vertex, MAX_BUFFER_BYTES)),
        ("past the limit of 1073741824", |s| add(s, Vertex, MAX_BUFFER_BYTES + 4)),
        (ACCEPTED, |s| add(s, Storage, MAX_STORAGE_BYTES)),
        ("past the limit of 16777216", |s| add(s, Storage, MAX_STORAGE_BYTES + 4)),
        ("indices must be fixed", |s| add(s, Index(IndexFormat::Uint32), 12)),
    ]);
}

#[test]
fn textures() {
    fn add(still: &mut Still, dimension: Dimension, sides: [u32; 2], layers: u32, levels: u32) {
        let (size, format) = (Size::new(sides[0], sides[1]), Format::Rgb10a2Unorm);
        let contents = texels(size, layers, levels);
        still.resources.add_texture(Texture {
            label: "t".into(),
            size,
            dimension,
            format,
            contents,
        });
    }
    fn texture(still: &mut Still, id: TextureId) -> &mut Texture {
        &mut still.resources.textures[id.index()]
    }
    fn second_layer(still: &mut Still) -> &mut Vec<Image> {
        let TextureContents::Fixed(layers) = &mut texture(still, ARRAY).contents else { panic!() };
        &mut layers[1]
    }
    check_resources(&[
        (ACCEPTED, |s| add(s, D2, [MAX_SIDE, 1], 1, 14)),
        ("texture `t`: its size is 8193x1", |s| add(s, D2, [MAX_SIDE + 1, 1], 1, 1)),
        ("texture `shadow`: its size is 4x0", |s| texture(s, SHADOW).size.height = 0),
        (ACCEPTED, |s| add(s, Cube, [2, 2], 6, 2)),
        ("a cube must be square", |s| add(s, Cube, [2, 1], 6, 1)),
        ("a cube must be square", |s| texture(s, CUBE).size.width = 5),
        ("an array cannot be drawn", |s| texture(s, ARRAY).contents = TextureContents::Rendered),
        ("Rgb10a2Unorm cannot be drawn", |s| texture(s, SHADOW).format = Format::Rgb10a2Unorm),
        (ACCEPTED, |s| add(s, D2Array, [1, 1], 1, 1)),
        (ACCEPTED, |s| add(s, D2Array, [1, 1], MAX_LAYERS, 1)),
        ("1 to 256 layers", |s| add(s, D2Array, [1, 1], 0, 1)),
        ("1 to 256 layers", |s| add(s, D2Array, [1, 1], MAX_LAYERS + 1, 1)),
        (ACCEPTED, |s| add(s, D2Array, [MAX_SIDE; 2], 8, 1)),
        ("at most 536870912 texels", |s| add(s, D2Array, [MAX_SIDE; 2], 9, 1)),
        ("it has 0 layers, not 1", |s| add(s, D2, [1, 1], 0, 1)),
        ("it has 2 layers, not 1", |s| add(s, D2, [1, 1], 2, 1)),
        ("it has 5 layers, not 6", |s| add(s, Cube, [1, 1], 5, 1)),
        (ACCEPTED, |s| add(s, D2, [7, 2], 1, 3)),
        ("7x2 cannot have 4 mip levels", |s| add(s, D2, [7, 2], 1, 4)),
        ("7x2 cannot have 0 mip levels", |s| add(s, D2, [7, 2], 1, 0)),
        ("differ in their number of levels", |s| second_layer(s).truncate(1)),
        ("level 1 does not hold 2x2 texels", |s| second_layer(s)[1].pixels.truncate(3)),
        ("level 1 does not hold 2x2 texels", |s| second_layer(s)[1].pixels.push([0; 4])),
        ("level 1 does not hold 2x2 texels", |s| second_layer(s)[1].size = Size::new(4, 1)),
    ]);
}

#[test]
fn samplers() {
    fn compare(still: &mut Still, compare: Compare) {
        still.resources.samplers[1].compare = Some(compare);
    }
    check_resources(&[
        (ACCEPTED, |s| compare(s, Compare::LessEqual)),
        (ACCEPTED, |s| compare(s, Compare::Greater)),
        (ACCEPTED, |s| compare(s, Compare::GreaterEqual)),
        ("cannot compare by Never", |s| compare(s, Compare::Never)),
        ("cannot compare by Equal", |s| compare(s, Compare::Equal)),
        ("cannot compare by NotEqual", |s| compare(s, Compare::NotEqual)),
        ("cannot compare by Always", |s| compare(s, Compare::Always)),
    ]);
}

#[test]
fn layouts() {
    fn add(still: &mut Still, entries: &[BindingType]) {
        still.resources.add_layout(BindGroupLayout { entries: entries.into() });
    }
    check_resources(&[
        ("layout 2: it has no entries", |s| add(s, &[])),
        (ACCEPTED, |s| add(s, &[uniform(16, true), uniform(MAX_UNIFORM_BYTES, false)])),
        ("a uniform range of 0 bytes", |s| add(s, &[uniform(0, false)])),
        ("a uniform range of 24 bytes", |s| add(s, &[uniform(24, false)])),
        ("a uniform range of 16400 bytes", |s| add(s, &[uniform(MAX_UNIFORM_BYTES + 16, false)])),
        ("more than one uniform range is dynamic", |s| add(s, &[uniform(16, true); 2])),
    ]);
}

#[test]
fn bind_groups() {
    const UNFIT: &str = "bind group 2: entry 0 does not fit its layout";
    fn add(still: &mut Still, wanted: BindingType, binding: Binding) {
        let layout = still.resources.add_layout(BindGroupLayout { entries: vec![wanted] });
        still.resources.add_bind_group(BindGroup { layout, entries: vec![binding] });
    }
    use {Binding as B, BindingType as T};
    check_resources(&[
        ("layout 2 does not exist", |s| s.resources.bind_groups[0].layout = LayoutId(2)),
        ("differ in length", |s| s.resources.bind_groups[0].entries.truncate(1)),
        ("differ in length", |s| s.resources.bind_groups[0].entries.push(B::Texture(FLAT))),
        ("buffer 5 does not exist", |s| add(s, uniform(16, false), B::Uniform(BufferId(5)))),
        ("buffer 5 does not exist", |s| add(s, T::Storage, B::Storage(BufferId(5)))),
        ("texture 4 does not exist", |s| add(s, T::Texture(D2), B::Texture(TextureId(4)))),
        ("texture 4 does not exist", |s| add(s, T::Depth, B::Depth(TextureId(4)))),
        ("sampler 2 does not exist", |s| add(s, T::Sampler, B::Sampler(SamplerId(2)))),
        (ACCEPTED, |s| add(s, uniform(288, false), B::Uniform(UNIFORMS))),
        (UNFIT, |s| add(s, uniform(304, false), B::Uniform(UNIFORMS))),
        (UNFIT, |s| add(s, uniform(16, false), B::Uniform(STORAGE))),
        (UNFIT, |s| add(s, T::Storage, B::Storage(UNIFORMS))),
        (UNFIT, |s| add(s, T::Storage, B::Uniform(STORAGE))),
        (UNFIT, |s| add(s, T::Texture(D2), B::Texture(ARRAY))),
        (UNFIT, |s| add(s, T::Texture(D2), B::Depth(SHADOW))),
        (UNFIT, |s| add(s, T::Depth, B::Depth(FLAT))),
        (UNFIT, |s| add(s, T::Depth, B::Depth(CUBE))),
        (UNFIT, |s| add(s, T::Sampler, B::Sampler(SamplerId(1)))),
        (UNFIT, |s| add(s, T::ComparisonSampler, B::Sampler(SamplerId(0)))),
    ]);
}
