//! The rules for uploads, passes and draws.

use std::ops::Range;

use proofmark_scene::limits::*;
use proofmark_scene::*;

use crate::harness::{ACCEPTED, check_frames};
use crate::sound::*;

const LARGEST: u32 = i32::MAX as u32;

fn pass(still: &mut Still, index: usize) -> &mut Pass {
    &mut still.frame.passes[index]
}

fn draw(still: &mut Still) -> &mut Draw {
    &mut pass(still, LAST_PASS).draws[0]
}

/// Takes the vertex buffers away, so that their lengths set no limit.
fn unbuffered(still: &mut Still) -> &mut Draw {
    let resources = &mut still.resources;
    resources.shaders[0].wgsl += "@vertex fn bare() -> Varyings { return Varyings(); }";
    resources.pipelines[0].vertex_entry = "bare".into();
    resources.pipelines[0].vertex_buffers.clear();
    draw(still).vertex_buffers.fill(None);
    draw(still)
}

fn unindexed(draw: &mut Draw, elements: Range<u32>, instances: Range<u32>) {
    (draw.indices, draw.elements, draw.instances) = (None, elements, instances);
}

#[test]
fn uploads() {
    check_frames(&[
        ("buffer 5 does not exist", |s| s.frame.uploads[0].buffer = BufferId(5)),
        ("holds 288 bytes, not 287", |s| s.frame.uploads[0].bytes.truncate(287)),
        ("holds 288 bytes, not 289", |s| s.frame.uploads[0].bytes.push(0)),
        ("`uniforms` has 0 uploads, not 1", |s| s.frame.uploads.clear()),
        ("`uniforms` has 2 uploads, not 1", |s| s.frame.uploads.extend_from_within(..)),
        ("`indices` has 1 uploads, not 0", |s| {
            s.frame.uploads.push(Upload::of(INDICES, &[9u16; 6]))
        }),
    ]);
}

#[test]
fn passes() {
    const CLEAR: &str = "clear values run from 0 to 1";
    fn retarget(still: &mut Still, texture: TextureId, layer: u32) {
        pass(still, 1).target = Target::Texture { texture, layer };
    }
    check_frames(&[
        ("the last pass must draw the output", |s| s.frame.passes.clear()),
        ("the last pass must draw the output", |s| s.frame.passes.truncate(LAST_PASS)),
        ("pass 1: texture 4 does not exist", |s| retarget(s, TextureId(4), 0)),
        ("layer 0 of `flat` is not a render target", |s| retarget(s, FLAT, 0)),
        ("layer 1 of `shadow` is not a render target", |s| retarget(s, SHADOW, 1)),
        ("layer 6 of `cube` is not a render target", |s| retarget(s, CUBE, 6)),
        ("pass 1: an earlier pass has the same target", |s| retarget(s, SHADOW, 0)),
        ("pass 8: an earlier pass has the same", |s| {
            s.frame.passes.extend_from_within(LAST_PASS..)
        }),
        (ACCEPTED, |s| (pass(s, 0).clear_color, pass(s, 0).clear_depth) = ([1.0; 4], Some(0.0))),
        (CLEAR, |s| pass(s, 0).clear_color[0] = 0f32.next_down()),
        (CLEAR, |s| pass(s, 0).clear_color[3] = 1f32.next_up()),
        (CLEAR, |s| pass(s, 0).clear_color[1] = f32::NAN),
        (CLEAR, |s| pass(s, 0).clear_depth = Some(1f32.next_up())),
    ]);
}

#[test]
fn a_draws_pipeline() {
    const UNFIT: &str = "was made for another target, or differs from the pass in its use of depth";
    fn draw_on_a_face(still: &mut Still, format: Format) {
        still.resources.pipelines[0].target = PipelineTarget::Texture(format);
        pass(still, 6).draws = std::mem::take(&mut pass(still, LAST_PASS).draws);
    }
    check_frames(&[
        ("pass 7: draw 0: object 1 does not exist", |s| draw(s).object = ObjectId(1)),
        ("pipeline 1 does not exist", |s| draw(s).pipeline = PipelineId(1)),
        (UNFIT, |s| s.resources.pipelines[0].target = PipelineTarget::Texture(Format::Rgba8Unorm)),
        (UNFIT, |s| draw_on_a_face(s, Format::Rgba8UnormSrgb)),
        (UNFIT, |s| s.resources.pipelines[0].depth = Some(DepthState::LESS)),
        (UNFIT, |s| pass(s, LAST_PASS).clear_depth = Some(1.0)),
        // A pass may not read its own target.
        ("pass 6: draw 0: it reads `cube` before", |s| draw_on_a_face(s, Format::Rgba8Unorm)),
    ]);
}

#[test]
fn a_draws_bind_groups() {
    const NO_DEPTH: &str = "the depth of `shadow`, which no earlier pass has drawn with depth";
    fn bind(still: &mut Still, slot: usize, group: u32, offset: u32) {
        draw(still).bind_groups[slot] = Some(BoundGroup { group: BindGroupId(group), offset });
    }
    check_frames(&[
        ("whether there is a group 1", |s| draw(s).bind_groups[1] = None),
        ("whether there is a group 3", |s| bind(s, 3, 0, 0)),
        ("bind group 2 does not exist", |s| bind(s, 0, 2, 0)),
        ("bind group 1 has another layout", |s| bind(s, 0, 1, 0)),
        ("offset 128 is not a multiple of 256", |s| bind(s, 0, 0, 128)),
        ("an offset needs a dynamic range", |s| bind(s, 1, 1, 256)),
        (ACCEPTED, |s| bind(s, 0, 0, 256)),
        ("the range at offset 256 ends past `uniforms`", |s| {
            s.resources.layouts[0].entries[0] = uniform(48, true);
            bind(s, 0, 0, 256);
        }),
        ("ends past `uniforms`", |s| bind(s, 0, 0, u32::MAX - 255)),
        (NO_DEPTH, |s| pass(s, 0).clear_depth = None),
        (NO_DEPTH, |s| _ = s.frame.passes.remove(0)),
        ("reads `cube` before earlier passes have drawn all", |s| _ = s.frame.passes.remove(6)),
    ]);
}

#[test]
fn a_draws_ranges() {
    const TRIANGLES: u32 = MAX_TRIANGLES as u32;
    check_frames(&[
        (ACCEPTED, |s| draw(s).elements = 6..6),
        (ACCEPTED, |s| draw(s).instances = 0..0),
        ("6..3 is not a usable range", |s| draw(s).elements = Range { start: 6, end: 3 }),
        ("1..0 is not a usable range", |s| draw(s).instances = Range { start: 1, end: 0 }),
        (ACCEPTED, |s| unindexed(unbuffered(s), LARGEST - 3..LARGEST, LARGEST - 1..LARGEST)),
        ("not a usable range", |s| unindexed(unbuffered(s), LARGEST - 2..LARGEST + 1, 0..1)),
        ("not a usable range", |s| unindexed(unbuffered(s), 0..3, LARGEST..LARGEST + 1)),
        ("1..6 is not whole triangles", |s| draw(s).elements = 1..6),
        (ACCEPTED, |s| unindexed(unbuffered(s), 0..3, 0..TRIANGLES)),
        ("50000001 triangles is past", |s| unindexed(unbuffered(s), 0..3, 0..TRIANGLES + 1)),
        ("18446744073709551615 triangles is past", |s| {
            unindexed(unbuffered(s), 0..u32::MAX, 0..u32::MAX);
            pass(s, LAST_PASS).draws = vec![draw(s).clone(); 4];
        }),
    ]);
}

#[test]
fn a_draws_vertex_buffers() {
    check_frames(&[
        ("whether there is a vertex buffer 1", |s| draw(s).vertex_buffers[1] = None),
        ("whether there is a vertex buffer 0", |s| {
            unbuffered(s).vertex_buffers[0] = Some(VERTICES)
        }),
        ("buffer 5 does not exist", |s| draw(s).vertex_buffers[0] = Some(BufferId(5))),
        ("`uniforms` is not a vertex buffer", |s| draw(s).vertex_buffers[0] = Some(UNIFORMS)),
        (ACCEPTED, |s| unindexed(draw(s), 3..6, 1..2)),
        ("needs 7 elements, but `vertices` holds 6", |s| unindexed(draw(s), 4..7, 0..1)),
        ("needs 3 elements, but `instances` holds 2", |s| draw(s).instances = 2..3),
        // An element that is cut short does not count.
        ("needs 5 elements, but `vertices` holds 4", |s| {
            s.resources.buffers[VERTICES.index()].contents = BufferContents::Fixed(vec![0; 36]);
        }),
    ]);
}

#[test]
fn a_draws_indices() {
    fn base(draw: &mut Draw, base_vertex: i32) {
        draw.indices = Some(Indices { buffer: INDICES, base_vertex });
    }
    fn highest<T: bytemuck::NoUninit>(still: &mut Still, index: T, base_vertex: i32) {
        let format = if size_of::<T>() == 2 { IndexFormat::Uint16 } else { IndexFormat::Uint32 };
        still.resources.buffers[INDICES.index()] = index_buffer(format, &[index; 6]);
        base(unbuffered(still), base_vertex);
    }
    check_frames(&[
        ("buffer 5 does not exist", |s| *draw(s) = draw(s).clone().indexed(BufferId(5))),
        ("`vertices` is not an index buffer", |s| *draw(s) = draw(s).clone().indexed(VERTICES)),
        ("it reads indices 4..7, but `indices` holds 6", |s| draw(s).elements = 4..7),
        (ACCEPTED, |s| highest(s, u16::MAX - 1, 0)),
        ("index 65535 is reserved", |s| highest(s, u16::MAX, 0)),
        (ACCEPTED, |s| highest(s, u32::MAX - 1, i32::MIN)),
        ("index 4294967295 is reserved", |s| highest(s, u32::MAX, i32::MIN)),
        (ACCEPTED, |s| base(draw(s), -1)),
        ("vertices -1 to 2 are out of range", |s| base(draw(s), -2)),
        (ACCEPTED, |s| base(unbuffered(s), i32::MAX - 5)),
        ("to 2147483647 are out of range", |s| base(unbuffered(s), i32::MAX - 4)),
        ("to 4294967296 are out of range", |s| highest(s, u32::MAX - 1, 2)),
        (ACCEPTED, |s| base(draw(s), 1)),
        ("needs 7 elements, but `vertices` holds 6", |s| base(draw(s), 2)),
        // The bounds of one range of indices must not stand for another's.
        ("draw 1: it needs 7 elements", |s| {
            base(draw(s), 2);
            let first = Draw { elements: 0..3, ..draw(s).clone() };
            pass(s, LAST_PASS).draws.insert(0, first);
        }),
    ]);
}

#[test]
fn a_frame_belongs_only_to_the_resources_that_it_was_checked_against() {
    let [own, alike] = [(); 2].map(|()| ValidResources::new(sound().resources).unwrap());
    let frame = ValidFrame::new(&own, sound().frame).unwrap();
    frame.belongs_to(&own).unwrap();
    assert!(matches!(frame.belongs_to(&alike), Err(BackendError::Misuse(_))));
}
