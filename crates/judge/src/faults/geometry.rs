//! Faults in what the last pass draws.

use proofmark_scene::*;

use super::{Dose, Fault};

pub const FAULTS: &[Fault] = &[
    Fault::in_scene("missing-object", "One draw is left out", missing_object).local(),
    Fault::in_scene("missing-instance", "One instance of many is left out", missing_instance)
        .local(),
    Fault::in_scene("missing-triangle", "One triangle is left out", |still, dose| {
        shrink_triangle(still, Dose { strength: 100.0, ..dose });
    })
    .local(),
    Fault::in_scene("crack", "One triangle draws back from a shared edge", |still, dose| {
        shrink_triangle(still, dose);
    })
    .graded(&[4.0, 1.0, 0.25, 0.05], "%")
    .local(),
];

fn missing_object(still: &mut Still, dose: Dose) {
    let Some(Pass { draws, .. }) = still.frame.passes.last_mut() else { return };
    if !draws.is_empty() {
        draws.remove(dose.among(draws.len()));
    }
}

fn missing_instance(still: &mut Still, dose: Dose) {
    let Some(Pass { draws, .. }) = still.frame.passes.last_mut() else { return };
    let Some(index) = draws.iter().position(|draw| draw.instances.len() > 1) else { return };
    let all = draws[index].instances.clone();
    let missing = all.start + dose.among(all.len()) as u32;
    let parts =
        [all.start..missing, missing + 1..all.end].map(|part| draws[index].clone().instanced(part));
    draws.splice(index..=index, parts);
}

/// Slides a triangle's first corner towards its second by a percentage, with all its attributes.
/// What is left of the triangle is shaded as before, and a wedge opens along its third edge.
fn shrink_triangle(Still { resources, frame }: &mut Still, dose: Dose) -> Option<()> {
    let draws = &frame.passes.last()?.draws;
    let draw = draws.get(dose.among(draws.len()))?;
    let triangles = draw.elements.len() / 3;
    let first =
        (triangles > 0).then(|| draw.elements.start as usize + 3 * dose.among(triangles))?;
    let layout = resources[draw.pipeline].vertex_buffers.first()?.clone();
    let (buffer, stride) = (draw.vertex_buffers[0]?, layout.stride as usize);
    let [from, to] = match draw.indices {
        // Other triangles share the corner, so this one gets a copy.
        Some(indices) => own_corner(resources, indices, first, buffer, stride)?,
        None => [first, first + 1],
    };
    let bytes = fixed_bytes(resources, buffer)?;
    let floats = layout.attributes.iter().filter(|attribute| {
        !matches!(attribute.format, VertexFormat::Unorm8x4 | VertexFormat::Uint32)
    });
    for offset in floats.flat_map(|a| (a.offset..a.offset + a.format.bytes()).step_by(4)) {
        let words = bytes.as_chunks_mut::<4>().0;
        let [moved, goal] = [from, to].map(|vertex| (vertex * stride + offset as usize) / 4);
        let [start, end] = [*words.get(moved)?, *words.get(goal)?].map(f32::from_ne_bytes);
        let share = dose.strength as f32 / 100.0;
        words[moved] = (start * (1.0 - share) + end * share).to_ne_bytes();
    }
    Some(())
}

/// Points the index at `position` to a new copy of its vertex. Gives that vertex and the next
/// index's.
fn own_corner(
    resources: &mut Resources,
    Indices { buffer, base_vertex }: Indices,
    position: usize,
    vertices: BufferId,
    stride: usize,
) -> Option<[usize; 2]> {
    let BufferUsage::Index(format) = resources[buffer].usage else { return None };
    let indices = fixed_bytes(resources, buffer)?;
    let [shared, next] = [position, position + 1]
        .map(|at| format.read(indices, at).wrapping_add_signed(base_vertex) as usize);
    let bytes = fixed_bytes(resources, vertices)?;
    let copy = bytes.len() / stride;
    bytes.truncate(copy * stride);
    bytes.extend_from_within(shared * stride..(shared + 1) * stride);
    let index = u32::try_from(copy as i64 - i64::from(base_vertex)).ok()?;
    let slot = &mut fixed_bytes(resources, buffer)?[position * format.bytes()..][..format.bytes()];
    match format {
        IndexFormat::Uint16 => slot.copy_from_slice(&u16::try_from(index).ok()?.to_ne_bytes()),
        IndexFormat::Uint32 => slot.copy_from_slice(&index.to_ne_bytes()),
    }
    Some([copy, next])
}

fn fixed_bytes(resources: &mut Resources, buffer: BufferId) -> Option<&mut Vec<u8>> {
    match &mut resources.buffers[buffer.index()].contents {
        BufferContents::Fixed(bytes) => Some(bytes),
        BufferContents::PerFrame { .. } => None,
    }
}
