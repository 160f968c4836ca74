//! One frame as data: uploads, then passes of draws.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::limits::{MAX_BIND_GROUPS, MAX_VERTEX_BUFFERS};
use crate::{
    BindGroupId, Binding, BufferId, ObjectId, PipelineId, Resources, TextureContents, TextureId,
};

/// Everything that a backend does for one frame. A frame depends on no other: it fills every
/// per-frame buffer and draws every texture that it reads.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The contents of the per-frame buffers, one upload each.
    pub uploads: Vec<Upload>,
    /// Passes in order. Each has a target of its own, and the last draws the output.
    pub passes: Vec<Pass>,
}

/// The whole contents of a per-frame buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Upload {
    /// The buffer.
    pub buffer: BufferId,
    /// Exactly as many bytes as it holds.
    pub bytes: Vec<u8>,
}

impl Upload {
    /// Fills `buffer` with `data`.
    pub fn of<T: bytemuck::NoUninit>(buffer: BufferId, data: &[T]) -> Self {
        Self { buffer, bytes: bytemuck::cast_slice(data).to_vec() }
    }
}

/// What a pass draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    /// The frame's output.
    Output,
    /// One layer of a rendered texture.
    Texture {
        /// The texture.
        texture: TextureId,
        /// 0, or the face of a cube.
        layer: u32,
    },
}

/// Clears a target, then draws over the whole of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Pass {
    /// What it draws into.
    pub target: Target,
    /// Linear RGBA from 0 to 1.
    pub clear_color: [f32; 4],
    /// If set, the pass has a depth buffer, cleared to this. It is dropped at the pass's end, unless
    /// a [`Binding::Depth`] names the target.
    pub clear_depth: Option<f32>,
    /// Draws in order.
    pub draws: Vec<Draw>,
}

impl Pass {
    /// Whether any draw binds a texture or a depth buffer that an earlier pass drew. Panics on an
    /// unknown id.
    pub fn reads_rendered_textures(&self, resources: &Resources) -> bool {
        self.bindings(resources).any(|binding| match binding {
            Binding::Texture(id) => resources[id].contents == TextureContents::Rendered,
            other => matches!(other, Binding::Depth(_)),
        })
    }

    /// Every entry of every draw's groups. Panics on an unknown id.
    pub fn bindings(&self, resources: &Resources) -> impl Iterator<Item = Binding> {
        let groups = self.draws.iter().flat_map(|draw| draw.bind_groups.iter().flatten());
        groups.flat_map(|bound| &resources[bound.group].entries).copied()
    }
}

/// A bind group as one draw sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoundGroup {
    /// The group.
    pub group: BindGroupId,
    /// Where its dynamic uniform range starts; 0 if it has none.
    pub offset: u32,
}

impl From<BindGroupId> for BoundGroup {
    fn from(group: BindGroupId) -> Self {
        Self { group, offset: 0 }
    }
}

/// The indices of an indexed draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indices {
    /// The index buffer.
    pub buffer: BufferId,
    /// Added to each index.
    pub base_vertex: i32,
}

/// A list of triangles with all the state that it needs; nothing carries over from the last draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    /// What to call it in a diagnosis.
    pub object: ObjectId,
    /// How it is drawn.
    pub pipeline: PipelineId,
    /// One group for each of the pipeline's layouts.
    pub bind_groups: [Option<BoundGroup>; MAX_BIND_GROUPS],
    /// One buffer for each of the pipeline's vertex layouts.
    pub vertex_buffers: [Option<BufferId>; MAX_VERTEX_BUFFERS],
    /// If set, `elements` counts indices and not vertices.
    pub indices: Option<Indices>,
    /// Three vertices or indices per triangle.
    pub elements: Range<u32>,
    /// The instances.
    pub instances: Range<u32>,
}

impl Draw {
    /// One instance of the vertices `elements`, with nothing bound.
    pub fn new(object: ObjectId, pipeline: PipelineId, elements: Range<u32>) -> Self {
        Self {
            object,
            pipeline,
            bind_groups: [None; MAX_BIND_GROUPS],
            vertex_buffers: [None; MAX_VERTEX_BUFFERS],
            indices: None,
            elements,
            instances: 0..1,
        }
    }

    /// Binds `group` as `@group(slot)`. Panics if `slot` is not below [`MAX_BIND_GROUPS`].
    pub fn group(mut self, slot: usize, group: impl Into<BoundGroup>) -> Self {
        self.bind_groups[slot] = Some(group.into());
        self
    }

    /// Binds a vertex buffer. Panics if `slot` is not below [`MAX_VERTEX_BUFFERS`].
    pub fn vertices(mut self, slot: usize, buffer: BufferId) -> Self {
        self.vertex_buffers[slot] = Some(buffer);
        self
    }

    /// Takes `elements` from an index buffer.
    pub fn indexed(mut self, buffer: BufferId) -> Self {
        self.indices = Some(Indices { buffer, base_vertex: 0 });
        self
    }

    /// Sets the instances.
    pub fn instanced(mut self, instances: Range<u32>) -> Self {
        self.instances = instances;
        self
    }

    /// The number of triangles, instances included.
    pub fn triangles(&self) -> u64 {
        (self.elements.len() / 3) as u64 * self.instances.len() as u64
    }
}
