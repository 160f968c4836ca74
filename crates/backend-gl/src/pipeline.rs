//! Programs and vertex arrays.

use glow::{Context as Gl, HasContext};
use proofmark_scene::*;
use proofmark_shader::{Glsl, GlslTexture, Slot, Stage};

use crate::conv;
use crate::device::Features;
use crate::objects::Objects;

pub struct Compiled {
    pub program: glow::Program,
    /// Shared by all pipelines with equal vertex layouts, so buffers stay bound across them.
    pub vertex_array: glow::VertexArray,
    /// By group and binding: the binding point of a buffer, texture unit or sampler number.
    pub places: Vec<Vec<u32>>,
    /// Each texture unit that is sampled, with the number of its sampler.
    pub sampled_units: Vec<(u32, u32)>,
    pub first_instance: Option<glow::UniformLocation>,
}

/// Compiles every pipeline of `scene`.
///
/// # Safety
/// The context is current, and has `features`.
pub unsafe fn compile_all(
    objects: &mut Objects,
    features: Features,
    scene: &ValidResources,
) -> Result<Vec<Compiled>, BackendError> {
    let mut all: Vec<Compiled> = Vec::new();
    for pipeline in &scene.pipelines {
        let mut earlier = scene.pipelines.iter().zip(&all);
        let alike = earlier.find(|(other, _)| other.vertex_buffers == pipeline.vertex_buffers);
        // SAFETY: as the caller promises.
        all.push(unsafe {
            let vertex_array = match alike {
                Some((_, compiled)) => compiled.vertex_array,
                None => create_vertex_array(objects, features, &pipeline.vertex_buffers)?,
            };
            compile(objects, features, scene, pipeline, vertex_array)?
        });
    }
    Ok(all)
}

/// Numbers the bindings of each kind from 0, across all groups.
fn places(scene: &Resources, pipeline: &Pipeline) -> Vec<Vec<u32>> {
    let mut counts = [0; 4];
    let mut place = |entry: &BindingType| {
        let next = &mut counts[entry.kind() as usize];
        *next += 1;
        *next - 1
    };
    pipeline.layouts.iter().map(|&id| scene[id].entries.iter().map(&mut place).collect()).collect()
}

/// Refuses a `textureLoad` that its clamp may leave past the last level of a texture.
fn check_levels(
    scene: &ValidResources,
    pipeline: &Pipeline,
    used: &GlslTexture,
) -> Result<(), BackendError> {
    let layout = pipeline.layouts[used.texture.group as usize];
    for group in scene.bind_groups.iter().filter(|group| group.layout == layout) {
        let Binding::Texture(id) = group.entries[used.texture.binding as usize] else { continue };
        let texture = &scene[id];
        let last_read = used.unchecked_level.min(texture.size.mip_levels() - 1);
        if last_read >= texture.levels() && texture.dimension != Dimension::Cube {
            return Err(BackendError::Unsupported(format!(
                "{}: in GLSL ES and before GLSL 4.30, `textureLoad` cannot be kept within the \
                 levels of `{}`; give it a constant level, or the texture a full mip chain",
                scene.shader(pipeline.shader).name(),
                texture.label
            )));
        }
    }
    Ok(())
}

/// # Safety
/// The context is current.
unsafe fn compile(
    objects: &mut Objects,
    features: Features,
    scene: &ValidResources,
    pipeline: &Pipeline,
    vertex_array: glow::VertexArray,
) -> Result<Compiled, BackendError> {
    let (gl, shader) = (&objects.context.gl, scene.shader(pipeline.shader));
    let places = places(scene, pipeline);
    let place = |slot: Slot| places[slot.group as usize][slot.binding as usize];
    let mut storage = Vec::new();
    for (group, &layout) in (0..).zip(&pipeline.layouts) {
        let entries =
            (0..).zip(&scene[layout].entries).filter(|(_, kind)| **kind == BindingType::Storage);
        let slots = entries.map(|(binding, _)| Slot { group, binding });
        storage.extend(slots.map(|slot| (slot, place(slot) as u8)));
    }
    let glsl = |stage, entry| shader.glsl_with_storage(stage, entry, features.dialect, &storage);
    let vertex = glsl(Stage::Vertex, &pipeline.vertex_entry)?;
    let fragment = glsl(Stage::Fragment, &pipeline.fragment_entry)?;
    let textures = || vertex.textures.iter().chain(&fragment.textures);
    let mut sampled_units: Vec<_> =
        textures().filter_map(|used| Some((place(used.texture), place(used.sampler?)))).collect();
    sampled_units.sort_unstable();
    sampled_units.dedup();
    if sampled_units.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        let name = shader.name();
        return Err(BackendError::Unsupported(format!("{name}: GL gives a texture one sampler")));
    }
    textures().try_for_each(|used| check_levels(scene, pipeline, used))?;
    let failure = |log| BackendError::Driver(format!("pipeline `{}`: {log}", pipeline.label));
    // SAFETY: as the caller promises.
    unsafe {
        let program = objects.create(Gl::create_program, Gl::delete_program)?;
        for (kind, glsl) in [(glow::VERTEX_SHADER, &vertex), (glow::FRAGMENT_SHADER, &fragment)] {
            let stage = gl.create_shader(kind).map_err(failure)?;
            gl.shader_source(stage, &glsl.source);
            gl.compile_shader(stage);
            gl.attach_shader(program, stage);
            // Being attached, it lives as long as the program.
            gl.delete_shader(stage);
            if !gl.get_shader_compile_status(stage) {
                return Err(failure(gl.get_shader_info_log(stage)));
            }
        }
        gl.link_program(program);
        if !gl.get_program_link_status(program) {
            return Err(failure(gl.get_program_info_log(program)));
        }
        // A name that the driver optimised away needs no binding.
        for (name, slot) in vertex.blocks.iter().chain(&fragment.blocks) {
            if let Some(block) = gl.get_uniform_block_index(program, name) {
                gl.uniform_block_binding(program, block, place(*slot));
            }
        }
        gl.use_program(Some(program));
        for used in textures() {
            let location = gl.get_uniform_location(program, &used.name);
            gl.uniform_1_i32(location.as_ref(), place(used.texture) as i32);
        }
        gl.use_program(None);
        let first_instance = gl.get_uniform_location(program, Glsl::FIRST_INSTANCE);
        Ok(Compiled { program, vertex_array, places, sampled_units, first_instance })
    }
}

/// # Safety
/// The context is current, and has `features`.
unsafe fn create_vertex_array(
    objects: &mut Objects,
    features: Features,
    layouts: &[VertexLayout],
) -> Result<glow::VertexArray, BackendError> {
    let gl = &objects.context.gl;
    // SAFETY: as the caller promises.
    unsafe {
        let array = objects.create(Gl::create_vertex_array, Gl::delete_vertex_array)?;
        gl.bind_vertex_array(Some(array));
        for (slot, layout) in (0..).zip(layouts) {
            let divisor = u32::from(layout.step == StepMode::Instance);
            for &Attribute { location, offset, format } in &layout.attributes {
                gl.enable_vertex_attrib_array(location);
                if !features.vertex_bindings {
                    gl.vertex_attrib_divisor(location, divisor);
                    continue;
                }
                let (count, kind) = (format.components() as i32, conv::component_type(format));
                if format == VertexFormat::Uint32 {
                    gl.vertex_attrib_format_i32(location, count, kind, offset);
                } else {
                    gl.vertex_attrib_format_f32(location, count, kind, kind != glow::FLOAT, offset);
                }
                gl.vertex_attrib_binding(location, slot);
                gl.vertex_binding_divisor(slot, divisor);
            }
        }
        Ok(array)
    }
}
