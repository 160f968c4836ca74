//! Turns self-contained draws into the shortest list of state changes. Every backend replays the
//! same list, so they do equal work, and none pays for the comparison while it is timed.

use std::ops::Range;

use crate::limits::{MAX_BIND_GROUPS, MAX_VERTEX_BUFFERS};
use crate::*;

/// One step of a pass. No state is set when a pass starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    /// Switches the pipeline. If its layouts differ from the last one's, all its groups are set
    /// again before the next draw; the same holds for its vertex layouts and vertex buffers.
    SetPipeline(PipelineId),
    /// Binds a group.
    SetBindGroup {
        /// The `@group`.
        slot: u32,
        /// The group.
        group: BindGroupId,
        /// The dynamic offset, exactly when the group's layout has a dynamic range.
        offset: Option<u32>,
    },
    /// Binds the whole of a vertex buffer.
    SetVertexBuffer {
        /// Its position in the pipeline's vertex layouts.
        slot: u32,
        /// The buffer.
        buffer: BufferId,
    },
    /// Binds the whole of an index buffer.
    SetIndexBuffer(BufferId, IndexFormat),
    /// Draws vertices in order.
    Draw {
        /// The vertices; never empty.
        vertices: Range<u32>,
        /// The instances; never empty.
        instances: Range<u32>,
    },
    /// Draws indexed vertices.
    DrawIndexed {
        /// Positions in the index buffer; never empty.
        indices: Range<u32>,
        /// Added to each index.
        base_vertex: i32,
        /// The instances; never empty.
        instances: Range<u32>,
    },
}

pub(super) fn encode(resources: &Resources, pass: &Pass) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut pipeline: Option<PipelineId> = None;
    let mut groups = [None; MAX_BIND_GROUPS];
    let mut vertex_buffers = [None; MAX_VERTEX_BUFFERS];
    let mut index_buffer = None;
    for draw in pass.draws.iter().filter(|draw| draw.triangles() > 0) {
        if pipeline != Some(draw.pipeline) {
            commands.push(Command::SetPipeline(draw.pipeline));
            let (old, new) = (pipeline.map(|id| &resources[id]), &resources[draw.pipeline]);
            if old.is_some_and(|old| old.layouts != new.layouts) {
                groups.fill(None);
            }
            if old.is_some_and(|old| old.vertex_buffers != new.vertex_buffers) {
                vertex_buffers.fill(None);
            }
            pipeline = Some(draw.pipeline);
        }
        for (slot, BoundGroup { group, offset }) in changes(&mut groups, &draw.bind_groups) {
            let offset = resources[resources[group].layout].is_dynamic().then_some(offset);
            commands.push(Command::SetBindGroup { slot, group, offset });
        }
        for (slot, buffer) in changes(&mut vertex_buffers, &draw.vertex_buffers) {
            commands.push(Command::SetVertexBuffer { slot, buffer });
        }
        let (elements, instances) = (draw.elements.clone(), draw.instances.clone());
        let Some(Indices { buffer, base_vertex }) = draw.indices else {
            commands.push(Command::Draw { vertices: elements, instances });
            continue;
        };
        if let BufferUsage::Index(format) = resources[buffer].usage
            && index_buffer.replace(buffer) != Some(buffer)
        {
            commands.push(Command::SetIndexBuffer(buffer, format));
        }
        commands.push(Command::DrawIndexed { indices: elements, base_vertex, instances });
    }
    commands
}

/// Brings `current` up to `wanted`, and yields the slots that this changes.
fn changes<'a, T: Copy + PartialEq>(
    current: &'a mut [Option<T>],
    wanted: &'a [Option<T>],
) -> impl Iterator<Item = (u32, T)> + 'a {
    (0..).zip(current.iter_mut().zip(wanted)).filter_map(|(slot, (current, wanted))| {
        let wanted = (*wanted)?;
        (current.replace(wanted) != Some(wanted)).then_some((slot, wanted))
    })
}
