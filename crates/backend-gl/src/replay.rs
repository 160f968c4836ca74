//! Turns a pass's commands into GL calls, leaving out those that would change nothing.

use std::ops::Range;

use glow::{HasContext, TRIANGLES, UNIFORM_BUFFER};
use proofmark_scene::limits::{MAX_BINDINGS_OF_A_KIND, MAX_VERTEX_BUFFERS};
use proofmark_scene::*;

use crate::conv;
use crate::device::Features;
use crate::pipeline::Compiled;
use crate::resources::{Bindings, Entry};

/// What a replay reads and never changes.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub gl: &'a glow::Context,
    pub features: Features,
    pub scene: &'a Resources,
    pub bindings: &'a Bindings,
    pub pipelines: &'a [Compiled],
    /// Which copy of the per-frame buffers to draw from.
    pub copy: usize,
}

/// Indices with a base vertex added, for GLES 3.0 and 3.1. Moving the attributes in its place
/// would leave `vertex_index` wrong, and could not go backwards.
pub struct Rebased {
    pub buffer: glow::Buffer,
    pub bytes: Vec<u8>,
}

/// The state of the context during one pass.
pub struct Replay<'a> {
    inputs: Inputs<'a>,
    rebased: &'a mut Rebased,
    pipeline: &'a Pipeline,
    compiled: &'a Compiled,
    uniforms: [Option<(glow::Buffer, i32, i32)>; MAX_BINDINGS_OF_A_KIND],
    textures: [Option<glow::Texture>; MAX_BINDINGS_OF_A_KIND],
    /// By sampler number, as the groups have them.
    samplers: [Option<glow::Sampler>; MAX_BINDINGS_OF_A_KIND],
    /// By texture unit, as GL has them.
    unit_samplers: [Option<glow::Sampler>; MAX_BINDINGS_OF_A_KIND],
    samplers_changed: bool,
    vertex_buffers: [Option<glow::Buffer>; MAX_VERTEX_BUFFERS],
    indices: Option<(BufferId, IndexFormat)>,
    /// The instance at which per-instance attributes start, where draws have no base instance.
    attribute_instance: u32,
    /// The value of the current program's first-instance uniform, if it is known.
    uniform_instance: Option<u32>,
}

impl<'a> Replay<'a> {
    /// # Safety
    /// The context is current with the pass's framebuffer bound, and the commands were validated
    /// against the scene of `inputs`. Every private method relies on this.
    pub unsafe fn run(inputs: Inputs<'a>, rebased: &'a mut Rebased, commands: &[Command]) {
        let [Command::SetPipeline(first), rest @ ..] = commands else { return };
        let mut replay = Self {
            inputs,
            rebased,
            pipeline: &inputs.scene[*first],
            compiled: &inputs.pipelines[first.index()],
            uniforms: Default::default(),
            textures: Default::default(),
            samplers: Default::default(),
            unit_samplers: Default::default(),
            samplers_changed: true,
            vertex_buffers: Default::default(),
            indices: None,
            attribute_instance: 0,
            uniform_instance: None,
        };
        replay.apply_pipeline(None);
        let mut rest = rest;
        while let Some(command) = rest.split_off_first() {
            match *command {
                Command::SetPipeline(id) => {
                    let old = (replay.pipeline, replay.compiled);
                    replay.pipeline = &inputs.scene[id];
                    replay.compiled = &inputs.pipelines[id.index()];
                    replay.apply_pipeline(Some(old));
                }
                Command::SetBindGroup { slot, group, offset } => {
                    replay.bind_group(slot as usize, group, offset.unwrap_or(0) as i32);
                }
                Command::SetVertexBuffer { slot, buffer } => {
                    replay.vertex_buffers[slot as usize] = Some(replay.buffer(buffer));
                    replay.point_attributes(slot as usize);
                }
                Command::SetIndexBuffer(buffer, format) => {
                    replay.indices = Some((buffer, format));
                    replay.bind_indices();
                }
                Command::Draw { ref vertices, ref instances } => replay.draw(vertices, instances),
                Command::DrawIndexed { ref indices, base_vertex, ref instances } => {
                    replay.draw_indexed(indices, base_vertex, instances);
                }
            }
            if let Command::Draw { instances: Range { start: 0, .. }, .. }
            | Command::DrawIndexed { instances: Range { start: 0, .. }, .. } = command
            {
                rest = replay.draw_at_offsets(rest);
            }
        }
    }

    /// Runs the leading draws that only move one uniform's offset, and returns what is left. Such
    /// draws come in thousands, and checking the other state for each would add a fifth to their
    /// cost. It follows a draw from instance 0, which has set that state.
    #[inline(never)]
    fn draw_at_offsets<'c>(&mut self, mut commands: &'c [Command]) -> &'c [Command] {
        const ONE: Range<u32> = 0..1;
        let Inputs { gl, bindings, copy, .. } = self.inputs;
        let [Command::SetBindGroup { slot, group, offset: Some(_) }, ..] = *commands else {
            return commands;
        };
        let [Entry::Uniform { buffer, bytes, .. }] = bindings.groups[group.index()][..] else {
            return commands;
        };
        let (place, buffer) = (self.compiled.places[slot as usize][0], Some(buffer[copy]));
        self.uniforms[place as usize] = None;
        while let [Command::SetBindGroup { slot: s, group: g, offset: Some(offset) }, draw, ..] =
            commands
            && (*s, *g) == (slot, group)
        {
            // SAFETY: see `run`.
            unsafe {
                let bind =
                    || gl.bind_buffer_range(UNIFORM_BUFFER, place, buffer, *offset as i32, bytes);
                match (draw, self.indices) {
                    (Command::Draw { vertices, instances: ONE }, _) => {
                        bind();
                        gl.draw_arrays(TRIANGLES, vertices.start as i32, vertices.len() as i32);
                    }
                    (
                        Command::DrawIndexed { indices, base_vertex: 0, instances: ONE },
                        Some((_, format)),
                    ) => {
                        let start = (indices.start as usize * format.bytes()) as i32;
                        bind();
                        gl.draw_elements(
                            TRIANGLES,
                            indices.len() as i32,
                            conv::index_type(format),
                            start,
                        );
                    }
                    _ => break,
                }
            }
            commands = &commands[2..];
        }
        commands
    }

    fn buffer(&self, id: BufferId) -> glow::Buffer {
        self.inputs.bindings.buffers[id.index()][self.inputs.copy]
    }

    fn apply_pipeline(&mut self, old: Option<(&Pipeline, &Compiled)>) {
        let (gl, new) = (self.inputs.gl, self.pipeline);
        (self.samplers_changed, self.uniform_instance) = (true, None);
        // SAFETY: see `run`.
        unsafe {
            let switch = |state, on| if on { gl.enable(state) } else { gl.disable(state) };
            gl.use_program(Some(self.compiled.program));
            if old.is_none_or(|(_, old)| old.vertex_array != self.compiled.vertex_array) {
                // The commands set the vertex buffers again, but not the index buffer.
                gl.bind_vertex_array(Some(self.compiled.vertex_array));
                self.attribute_instance = 0;
                self.bind_indices();
            }
            let old = old.map(|(old, _)| old);
            if old.is_none_or(|old| old.front_face != new.front_face) {
                let flipped = self.inputs.features.dialect.remap_clip_space;
                gl.front_face(conv::front_face(new.front_face, flipped));
            }
            if old.is_none_or(|old| old.cull != new.cull) {
                switch(glow::CULL_FACE, new.cull.is_some());
                if let Some(face) = new.cull {
                    gl.cull_face(conv::face(face));
                }
            }
            if old.is_none_or(|old| old.depth != new.depth) {
                switch(glow::DEPTH_TEST, new.depth.is_some());
                if let Some(depth) = new.depth {
                    gl.depth_func(conv::compare(depth.compare));
                    gl.depth_mask(depth.write);
                }
            }
            if old.is_none_or(|old| old.blend != new.blend) {
                switch(glow::BLEND, new.blend.is_some());
                if let Some(Blend { color, alpha }) = new.blend {
                    let [a, b, c, d] =
                        [color.src, color.dst, alpha.src, alpha.dst].map(conv::blend_factor);
                    gl.blend_func_separate(a, b, c, d);
                    let [color, alpha] =
                        [color.operation, alpha.operation].map(conv::blend_equation);
                    gl.blend_equation_separate(color, alpha);
                }
            }
        }
    }

    #[inline]
    fn bind_group(&mut self, slot: usize, group: BindGroupId, offset: i32) {
        let Inputs { gl, bindings, copy, .. } = self.inputs;
        for (entry, &place) in
            bindings.groups[group.index()].iter().zip(&self.compiled.places[slot])
        {
            match *entry {
                Entry::Uniform { buffer, bytes, dynamic } => {
                    let range = (buffer[copy], if dynamic { offset } else { 0 }, bytes);
                    if self.uniforms[place as usize].replace(range) != Some(range) {
                        let buffer = Some(range.0);
                        // SAFETY: see `run`.
                        unsafe {
                            gl.bind_buffer_range(UNIFORM_BUFFER, place, buffer, range.1, bytes)
                        };
                    }
                }
                // SAFETY: see `run`.
                Entry::Storage(buffer) => unsafe {
                    gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, place, Some(buffer[copy]));
                },
                Entry::Texture { target, texture } => {
                    if self.textures[place as usize].replace(texture) != Some(texture) {
                        // SAFETY: see `run`.
                        unsafe {
                            gl.active_texture(glow::TEXTURE0 + place);
                            gl.bind_texture(target, Some(texture));
                        }
                    }
                }
                Entry::Sampler(sampler) => {
                    let old = self.samplers[place as usize].replace(sampler);
                    self.samplers_changed |= old != Some(sampler);
                }
            }
        }
    }

    fn bind_indices(&self) {
        if let Some((id, _)) = self.indices {
            // SAFETY: see `run`.
            unsafe {
                self.inputs.gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(self.buffer(id)))
            };
        }
    }

    fn point_attributes(&self, slot: usize) {
        let (gl, layout) = (self.inputs.gl, &self.pipeline.vertex_buffers[slot]);
        let first = if layout.step == StepMode::Instance { self.attribute_instance } else { 0 };
        // A first instance left by the last draw may lie past this buffer, and past an `i32`. The
        // next draw then has another, and points the attributes again.
        let start = first.saturating_mul(layout.stride).min(limits::MAX_BUFFER_BYTES as u32) as i32;
        let (buffer, stride) = (self.vertex_buffers[slot], layout.stride as i32);
        // SAFETY: see `run`.
        unsafe {
            if self.inputs.features.vertex_bindings {
                return gl.bind_vertex_buffer(slot as u32, buffer, start, stride);
            }
            gl.bind_buffer(glow::ARRAY_BUFFER, buffer);
            for &Attribute { location, offset, format } in &layout.attributes {
                let (count, kind) = (format.components() as i32, conv::component_type(format));
                let (start, normalized) = (start + offset as i32, kind != glow::FLOAT);
                if format == VertexFormat::Uint32 {
                    gl.vertex_attrib_pointer_i32(location, count, kind, stride, start);
                } else {
                    gl.vertex_attrib_pointer_f32(location, count, kind, normalized, stride, start);
                }
            }
        }
    }

    /// Sets the state that is known only at the draw, and returns the base instance to pass to it.
    #[inline]
    fn prepare(&mut self, first_instance: u32) -> u32 {
        let gl = self.inputs.gl;
        if std::mem::take(&mut self.samplers_changed) {
            for &(unit, number) in &self.compiled.sampled_units {
                let sampler = self.samplers[number as usize];
                if std::mem::replace(&mut self.unit_samplers[unit as usize], sampler) != sampler {
                    // SAFETY: see `run`.
                    unsafe { gl.bind_sampler(unit, sampler) };
                }
            }
        }
        if let Some(location) = &self.compiled.first_instance
            && self.uniform_instance.replace(first_instance) != Some(first_instance)
        {
            // SAFETY: see `run`.
            unsafe { gl.uniform_1_u32(Some(location), first_instance) };
        }
        if self.inputs.features.base_instance {
            return first_instance;
        }
        if std::mem::replace(&mut self.attribute_instance, first_instance) != first_instance {
            for (slot, layout) in self.pipeline.vertex_buffers.iter().enumerate() {
                if layout.step == StepMode::Instance {
                    self.point_attributes(slot);
                }
            }
        }
        0
    }

    #[inline]
    fn draw(&mut self, vertices: &Range<u32>, instances: &Range<u32>) {
        let (gl, first, count) = (self.inputs.gl, vertices.start as i32, vertices.len() as i32);
        // SAFETY: see `run`; `prepare` returns a base instance only where the call exists.
        unsafe {
            match (instances.len() as i32, self.prepare(instances.start)) {
                (1, 0) => gl.draw_arrays(TRIANGLES, first, count),
                (copies, 0) => gl.draw_arrays_instanced(TRIANGLES, first, count, copies),
                (copies, base) => {
                    gl.draw_arrays_instanced_base_instance(TRIANGLES, first, count, copies, base);
                }
            }
        }
    }

    #[inline]
    fn draw_indexed(&mut self, indices: &Range<u32>, base_vertex: i32, instances: &Range<u32>) {
        let Some((id, format)) = self.indices else { return };
        let (gl, kind, count) = (self.inputs.gl, conv::index_type(format), indices.len() as i32);
        let start = (indices.start as usize * format.bytes()) as i32;
        // SAFETY: see `run`; each call is made only where it exists.
        unsafe {
            match (instances.len() as i32, base_vertex, self.prepare(instances.start)) {
                (1, 0, 0) => gl.draw_elements(TRIANGLES, count, kind, start),
                (copies, 0, 0) => gl.draw_elements_instanced(TRIANGLES, count, kind, start, copies),
                (copies, _, 0) if !self.inputs.features.base_vertex => {
                    self.bind_rebased(id, format, indices, base_vertex);
                    gl.draw_elements_instanced(TRIANGLES, count, glow::UNSIGNED_INT, 0, copies);
                    self.bind_indices();
                }
                (copies, _, 0) => gl.draw_elements_instanced_base_vertex(
                    TRIANGLES,
                    count,
                    kind,
                    start,
                    copies,
                    base_vertex,
                ),
                (copies, _, base) => gl.draw_elements_instanced_base_vertex_base_instance(
                    TRIANGLES,
                    count,
                    kind,
                    start,
                    copies,
                    base_vertex,
                    base,
                ),
            }
        }
    }

    #[cold]
    fn bind_rebased(&mut self, id: BufferId, format: IndexFormat, range: &Range<u32>, base: i32) {
        let BufferContents::Fixed(source) = &self.inputs.scene[id].contents else {
            unreachable!("validation keeps indices fixed");
        };
        let (gl, Rebased { buffer, bytes }) = (self.inputs.gl, &mut *self.rebased);
        bytes.clear();
        bytes.extend(range.clone().flat_map(|position| {
            format.read(source, position as usize).wrapping_add_signed(base).to_ne_bytes()
        }));
        // SAFETY: see `run`. Giving the buffer new storage leaves earlier draws theirs.
        unsafe {
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(*buffer));
            gl.buffer_data_u8_slice(glow::ELEMENT_ARRAY_BUFFER, bytes, glow::STREAM_DRAW);
        }
    }
}
