//! One model and three shaders: pipeline and material switches.

use bytemuck::NoUninit;
use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use proofmark_scene::*;

use super::parts::{self, Camera, Uniforms};
use crate::assets::tableware;
use crate::{Parameter, SceneKind, SelectError, Setup, Values, obj};

const BACKGROUND: [f32; 4] = [30.0 / 255.0, 28.0 / 255.0, 36.0 / 255.0, 1.0];
/// How far one set reaches from its centre, as the camera sees it, in any pose.
const EXTENT: Vec3 = vec3(3.45, 1.75, 3.4);
/// The set leans towards the camera and swings about its vertical, by these radians.
const LEAN: f32 = 0.55;
const SWING: f32 = 0.4;

pub fn kind() -> SceneKind {
    let mut parameters = vec![
        Parameter::integer("copies", 1, 1..=1024, "Number of sets, laid out in a grid"),
        Parameter::choice(
            "order",
            &["sorted", "interleaved"],
            "Draw shader by shader, or set by set with a pipeline switch at nearly every draw",
        ),
        Parameter::number("speed", 0.15, 0.0..=30.0, "Swings per second"),
    ];
    parameters.extend(parts::light_parameters([-0.45, 0.3, 0.85], "Direction of the light: up"));
    let description = "An OBJ model with three shaders: pipeline and material switches";
    SceneKind { name: "cups", description, parameters, build }
}

#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct Globals {
    projection: Mat4,
    light: [f32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct Material {
    ambient: [f32; 4],
    diffuse: [f32; 4],
    specular: Vec3,
    exponent: f32,
}

struct Cups {
    resources: Resources,
    draws: Vec<Draw>,
    placements: Uniforms,
    /// The centre of each set in view space.
    centres: Vec<Vec3>,
    speed: f64,
}

fn build(values: &Values, setup: &Setup) -> Result<Box<dyn Scene>, SelectError> {
    let model =
        obj::read("tableware.obj", tableware::obj().as_bytes(), |_| Ok(tableware::MTL.into()))?;
    let copies = values.integer("copies");
    let (camera, centres) = lay_out(copies, setup.size);

    let mut resources = Resources::new(setup.output());
    let light = parts::light(values)?.extend(0.0).into();
    let globals = Globals { projection: camera.projection, light };
    let globals = Uniforms::fixed(&mut resources, "globals", globals);
    let placements = Uniforms::per_frame_slots::<Mat4>(&mut resources, "placements", copies);
    let materials: Vec<_> =
        model.groups.iter().map(|group| constants(&model.materials[group.material])).collect();
    let materials = Uniforms::fixed_slots(&mut resources, "materials", &materials);
    let vertices: Vec<_> = model.vertices.iter().map(|v| [v.position, v.normal]).collect();
    let (vertices, indices) = parts::mesh(&mut resources, &vertices, &model.indices);
    let layouts = [globals.layout, placements.layout, materials.layout];
    let [flat, per_vertex, per_pixel] = add_pipelines(&mut resources, &layouts);

    let mut draws = Vec::new();
    for copy in 0..copies {
        for (slot, group) in (0..).zip(&model.groups) {
            let name = group.name.as_str();
            let pipeline = match name {
                "coffee sugar 1" | "coffee sugar 2" => flat,
                "tea sugar 1" | "tea sugar 2" | "tea" | "coffee" => per_vertex,
                _ => per_pixel,
            };
            let name = if copies > 1 { format!("{name} of set {}", copy + 1) } else { name.into() };
            let draw = Draw::new(resources.add_object(name), pipeline, group.indices.clone())
                .group(0, globals.group)
                .group(1, placements.slot(copy))
                .group(2, materials.slot(slot));
            draws.push(draw.vertices(0, vertices).indexed(indices));
        }
    }
    if values.choice("order") == "sorted" {
        draws.sort_by_key(|draw| draw.pipeline);
    }
    Ok(Box::new(Cups { resources, draws, placements, centres, speed: values.number("speed") }))
}

fn constants(material: &obj::Material) -> Material {
    Material {
        ambient: material.ambient.extend(0.0).into(),
        diffuse: material.diffuse.extend(0.0).into(),
        specular: material.specular,
        exponent: material.exponent,
    }
}

fn add_pipelines(resources: &mut Resources, layouts: &[LayoutId]) -> [PipelineId; 3] {
    let shader = parts::shader(resources, "cups.wgsl", proofmark_shaders::CUPS);
    let vertex_layout = VertexLayout::packed(StepMode::Vertex, 0, &[VertexFormat::Float32x3; 2]);
    let stages = [
        ("flat", "vs_flat", "fs_colored"),
        ("per-vertex", "vs_lit", "fs_colored"),
        ("per-pixel", "vs_surface", "fs_phong"),
    ];
    stages.map(|(label, vertex_entry, fragment_entry)| {
        resources.add_pipeline(Pipeline {
            vertex_entry: vertex_entry.into(),
            fragment_entry: fragment_entry.into(),
            layouts: layouts.to_vec(),
            vertex_buffers: vec![vertex_layout.clone()],
            cull: Some(Face::Back),
            depth: Some(DepthState::LESS),
            ..Pipeline::new(label, shader)
        })
    })
}

/// The grid that shows `copies` sets largest in an image of `size`.
fn lay_out(copies: u32, size: Size) -> (Camera, Vec<Vec3>) {
    let cell = EXTENT.truncate();
    let grid = |columns: u32| vec2(columns as f32, copies.div_ceil(columns) as f32);
    let shape = vec2(size.width as f32, size.height as f32);
    let zoom_out = |columns| (grid(columns) * cell / shape).max_element();
    let columns = (1..=copies).min_by(|&a, &b| zoom_out(a).total_cmp(&zoom_out(b))).unwrap_or(1);
    let camera = Camera::framing((grid(columns) * cell).extend(EXTENT.z), size);
    let centre = |copy: u32| {
        let place = vec2((copy % columns) as f32, (copy / columns) as f32);
        let offset = (2.0 * place + 1.0 - grid(columns)) * cell * Vec2::new(1.0, -1.0);
        offset.extend(-camera.distance)
    };
    let centres = (0..copies).map(centre).collect();
    (camera, centres)
}

impl Scene for Cups {
    fn resources(&self) -> Resources {
        self.resources.clone()
    }

    fn frame(&self, moment: &Moment) -> Frame {
        let place = |(copy, &centre): (u32, &Vec3)| {
            let phase = parts::radians(self.speed * moment.seconds() + 0.13 * f64::from(copy));
            // The saucers hang lower in the picture than the cups rise, so the set is lifted.
            Mat4::from_translation(centre + Vec3::Y * 0.3)
                * Mat4::from_rotation_x(LEAN)
                * Mat4::from_rotation_y(SWING * libm::sinf(phase))
        };
        let placements: Vec<_> = (0..).zip(&self.centres).map(place).collect();
        let pass = Pass {
            target: Target::Output,
            clear_color: BACKGROUND,
            clear_depth: Some(1.0),
            draws: self.draws.clone(),
        };
        Frame { uploads: vec![self.placements.fill_slots(&placements)], passes: vec![pass] }
    }
}
