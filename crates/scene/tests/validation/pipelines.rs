//! The rules that tie a pipeline to its shader.

use proofmark_scene::limits::*;
use proofmark_scene::*;

use crate::harness::{ACCEPTED, check_resources};
use crate::sound::*;

fn pipeline(still: &mut Still) -> &mut Pipeline {
    &mut still.resources.pipelines[0]
}

fn edit(still: &mut Still, old: &str, new: &str) {
    let wgsl = &mut still.resources.shaders[0].wgsl;
    assert!(wgsl.contains(old), "{old}");
    *wgsl = wgsl.replace(old, new);
}

#[test]
fn shaders_and_entry_points() {
    fn pad(still: &mut Still, bytes: usize) {
        let wgsl = &mut still.resources.shaders[0].wgsl;
        *wgsl += &" ".repeat(bytes - wgsl.len());
    }
    check_resources(&[
        ("naga refuses the shader", |s| edit(s, "return color", "return colour")),
        (ACCEPTED, |s| pad(s, proofmark_shader::MAX_SOURCE_BYTES)),
        ("longer than the limit", |s| pad(s, proofmark_shader::MAX_SOURCE_BYTES + 1)),
        ("pipeline `p`: shader 1 does not exist", |s| pipeline(s).shader = ShaderId(1)),
        ("no Vertex entry point named `fs_main`", |s| pipeline(s).vertex_entry = "fs_main".into()),
        ("no Fragment entry point named `main`", |s| pipeline(s).fragment_entry = "main".into()),
    ]);
}

#[test]
fn vertex_layouts() {
    const UNFED: &str = "no attribute of the right type feeds the vertex input at location";
    const MISPLACED: &str = "location 2 is misaligned or ends past the stride";
    fn layout(still: &mut Still, slot: usize) -> &mut VertexLayout {
        &mut pipeline(still).vertex_buffers[slot]
    }
    fn add(still: &mut Still, location: u32, offset: u32) {
        let attribute = Attribute { location, offset, format: VertexFormat::Float32 };
        layout(still, 0).attributes.push(attribute);
    }
    check_resources(&[
        ("over 2 vertex buffers", |s| {
            let third = VertexLayout::packed(StepMode::Vertex, 2, &[VertexFormat::Float32]);
            pipeline(s).vertex_buffers.push(third);
        }),
        (ACCEPTED, |s| layout(s, 0).stride = MAX_VERTEX_STRIDE),
        ("stride 256 is not", |s| layout(s, 0).stride = MAX_VERTEX_STRIDE + 4),
        ("stride 0 is not", |s| layout(s, 0).stride = 0),
        ("stride 10 is not", |s| layout(s, 0).stride = 10),
        (ACCEPTED, |s| add(s, MAX_LOCATIONS - 1, 4)),
        ("location 15 is not below 15", |s| add(s, MAX_LOCATIONS, 4)),
        ("two attributes have location 0", |s| add(s, 0, 4)),
        ("two attributes have location 1", |s| add(s, 1, 4)),
        (MISPLACED, |s| add(s, 2, 2)),
        (MISPLACED, |s| add(s, 2, 8)),
        (MISPLACED, |s| add(s, 2, u32::MAX - 3)),
        (UNFED, |s| layout(s, 0).attributes[0].location = 2),
        (UNFED, |s| layout(s, 0).attributes[0].format = VertexFormat::Uint32),
        (UNFED, |s| layout(s, 1).attributes[0].format = VertexFormat::Float32),
        (UNFED, |s| edit(s, "n: u32", "n: i32")),
    ]);
}

#[test]
fn layouts_and_bindings() {
    use BindingType as T;
    const TOO_MANY: &str = "over 8 bindings of a kind";
    fn add(still: &mut Still, entry: BindingType, count: usize) {
        let layout = still.resources.add_layout(BindGroupLayout { entries: vec![entry; count] });
        pipeline(still).layouts.push(layout);
    }
    /// Binds the shader's variable at `@group(1) @binding(binding)` to an `entry` instead.
    fn rebind(still: &mut Still, binding: u32, entry: BindingType) {
        add(still, entry, 1);
        edit(still, &format!("@group(1) @binding({binding})"), "@group(2) @binding(0)");
    }
    check_resources(&[
        (ACCEPTED, |s| (0..2).for_each(|_| add(s, T::Sampler, 1))),
        ("over 4 bind groups", |s| (0..3).for_each(|_| add(s, T::Sampler, 1))),
        ("layout 2 does not exist", |s| pipeline(s).layouts.push(LayoutId(2))),
        (ACCEPTED, |s| add(s, uniform(16, false), 7)),
        (TOO_MANY, |s| add(s, uniform(16, false), 8)),
        (ACCEPTED, |s| add(s, T::Storage, 7)),
        (TOO_MANY, |s| add(s, T::Storage, 8)),
        (ACCEPTED, |s| add(s, T::Depth, 4)),
        (TOO_MANY, |s| add(s, T::Depth, 5)),
        (ACCEPTED, |s| add(s, T::Sampler, 6)),
        (TOO_MANY, |s| add(s, T::Sampler, 7)),
        ("`flat` needs Texture2d, but its layout has None", |s| pipeline(s).layouts.truncate(1)),
        ("`cube` needs TextureCube, but its layout has None", |s| edit(s, "ing(3)", "ing(6)")),
        ("`tint` needs Uniform { bytes: 48 }", |s| edit(s, "vec4f, 2>", "vec4f, 3>")),
        ("`tint` needs Storage", |s| edit(s, "<uniform>", "<storage>")),
        (ACCEPTED, |s| rebind(s, 0, T::Texture(Dimension::D2))),
        ("`flat` needs Texture2d", |s| rebind(s, 0, T::Depth)),
        ("`layers` needs Texture2dArray", |s| rebind(s, 1, T::Texture(Dimension::D2))),
        ("`shadow` needs TextureDepth2d", |s| rebind(s, 2, T::Texture(Dimension::D2))),
        ("`cube` needs TextureCube", |s| rebind(s, 3, T::Texture(Dimension::D2Array))),
        ("`plain` needs Sampler", |s| rebind(s, 4, T::ComparisonSampler)),
        ("`comparing` needs ComparisonSampler", |s| rebind(s, 5, T::Sampler)),
        ("`list` needs 32 bytes, but `storage` holds 16", |s| edit(s, "<vec4f>", "<vec4f, 2>")),
        ("`list` needs 16 bytes, but `short` holds 12", |s| {
            let short = Buffer::fixed("short", BufferUsage::Storage, &[0f32; 3]);
            let short = Binding::Storage(s.resources.add_buffer(short));
            let entries = vec![Binding::Uniform(UNIFORMS), short];
            s.resources.add_bind_group(BindGroup { layout: LayoutId(0), entries });
        }),
        ("the type or address space of `tint`", |s| edit(s, "<uniform>", "<storage, read_write>")),
        ("the type or address space of `cube`", |s| edit(s, "texture_cube<", "texture_3d<")),
    ]);
}

#[test]
fn values_between_the_stages() {
    const UNMATCHED: &str = "no vertex output matches the fragment input";
    check_resources(&[
        (ACCEPTED, |s| edit(s, "@location(3)", "@location(14)")),
        ("a location is not below 15", |s| edit(s, "@location(3)", "@location(15)")),
        (UNMATCHED, |s| edit(s, "(@location(3)", "(@location(4)")),
        (UNMATCHED, |s| edit(s, "(@location(3)", "(@location(3) @interpolate(flat)")),
        (UNMATCHED, |s| {
            edit(s, "uv: vec2f }", "uv: f32 }");
            edit(s, "list[n], at", "list[n], at.x");
        }),
        (UNMATCHED, |s| {
            edit(s, "@location(3)", "@location(3) @interpolate(flat)");
            edit(s, "uv: vec2f }", "uv: vec2u }");
            edit(s, "list[n], at", "list[n], vec2u(at)");
        }),
    ]);
}

#[test]
fn targets_and_blending() {
    use {BlendFactor::*, BlendOperation::*};
    const ONE_COLOR: &str = "must write one vec4f, at location 0";
    const ONES: &str = "min and max blending take factors of one";
    fn returns(still: &mut Still, declaration: &str, value: &str) {
        edit(still, "-> @location(0) vec4f", declaration);
        edit(still, "return color", &format!("return {value}"));
    }
    fn blend(still: &mut Still, [color, alpha]: [(BlendFactor, BlendFactor, BlendOperation); 2]) {
        let of = |(src, dst, operation)| BlendComponent { src, dst, operation };
        pipeline(still).blend = Some(Blend { color: of(color), alpha: of(alpha) });
    }
    check_resources(&[
        ("pipeline `p`: Rgb10a2Unorm cannot be drawn into", |s| {
            pipeline(s).target = PipelineTarget::Texture(Format::Rgb10a2Unorm);
        }),
        (ONE_COLOR, |s| returns(s, "", "")),
        (ONE_COLOR, |s| returns(s, "-> @location(1) vec4f", "color")),
        (ONE_COLOR, |s| returns(s, "-> @location(0) vec3f", "color.rgb")),
        (ONE_COLOR, |s| returns(s, "-> @location(0) vec4u", "vec4u(color)")),
        (ONE_COLOR, |s| {
            returns(s, "-> Two", "Two(color, color)");
            edit(
                s,
                "@fragment",
                "struct Two { @location(0) a: vec4f, @location(1) b: vec4f } @fragment",
            );
        }),
        (ACCEPTED, |s| blend(s, [(One, One, Min), (One, One, Max)])),
        (ONES, |s| blend(s, [(Src, One, Min), (One, One, Add)])),
        (ONES, |s| blend(s, [(One, One, Add), (One, Zero, Max)])),
    ]);
}
