//! Dot3 bump mapping: interpolation, two textures and depth.

use bytemuck::NoUninit;
use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use proofmark_scene::*;

use super::parts::{self, Camera, Uniforms};
use crate::assets::{NORMAL_FORMAT, bricks, sin_cos_turns};
use crate::{Parameter, SceneKind, SelectError, Setup, Values, mip_chain};

const BACKGROUND: [f32; 4] = [22.0 / 255.0, 27.0 / 255.0, 38.0 / 255.0, 1.0];
/// The radius of the tube, around a ring of radius 1.
const TUBE: f32 = 0.45;
/// The turns about each axis in frame 0, which give a three-quarter view from the lit side.
const FIRST_TURN: f64 = -0.09;

pub fn kind() -> SceneKind {
    let mut parameters = vec![
        Parameter::integer(
            "segments",
            64,
            8..=4096,
            "Steps around the ring; the torus has about the square of this in triangles",
        ),
        Parameter::flag("specular-map", "Mask the highlight, which removes the lacquered look"),
        Parameter::number("speed", 60.0, -3600.0..=3600.0, "Degrees per second about Y and X"),
        Parameter::number("scale-u", 3.0, 0.01..=64.0, "Repeats of the maps around the ring"),
        Parameter::number("scale-v", 1.0, 0.01..=64.0, "Repeats of the maps around the tube"),
        Parameter::number("specular", 0.35, 0.0..=4.0, "Strength of the highlight"),
        Parameter::number("exponent", 4.0, 1.0..=1000.0, "Tightness of the highlight"),
    ];
    parameters.extend(parts::light_parameters([0.0, 0.707, 0.707], "Direction of the light: up"));
    let description = "A bump-mapped brick torus: interpolation, two textures, depth";
    SceneKind { name: "torus", description, parameters, build }
}

#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct Globals {
    projection: Mat4,
    model_view: Mat4,
    light: Vec3,
    exponent: f32,
    uv_scale: Vec2,
    specular: f32,
    masking: f32,
}

#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    tangent: Vec3,
    uv: Vec2,
}

struct Torus {
    resources: Resources,
    draw: Draw,
    buffer: BufferId,
    /// With the torus in place but not turned.
    globals: Globals,
    turns_per_second: f64,
}

fn build(values: &Values, setup: &Setup) -> Result<Box<dyn Scene>, SelectError> {
    let number = |key| values.number(key) as f32;
    let camera = Camera::framing(Vec3::splat(1.08 * (1.0 + TUBE)), setup.size);
    let globals = Globals {
        projection: camera.projection,
        model_view: Mat4::from_translation(Vec3::NEG_Z * camera.distance),
        light: parts::light(values)?,
        exponent: number("exponent"),
        uv_scale: vec2(number("scale-u"), number("scale-v")),
        specular: number("specular"),
        masking: values.flag("specular-map").into(),
    };

    let mut resources = Resources::new(setup.output());
    let uniforms = Uniforms::per_frame::<Globals>(&mut resources, "globals");
    let repeat = AddressMode::Repeat;
    let sampler = Sampler { address_u: repeat, address_v: repeat, ..Sampler::default() };
    let [colors, normals] = bricks::maps(setup.seed);
    let maps =
        [("brick colours", Format::Rgba8Unorm, colors), ("brick normals", NORMAL_FORMAT, normals)];
    let maps = maps.map(|(label, format, image)| {
        parts::texture(&mut resources, label, format, mip_chain(format, image))
    });
    let (layout, maps) = parts::bind_maps(&mut resources, sampler, &maps);
    let shader = parts::shader(&mut resources, "torus.wgsl", proofmark_shaders::TORUS);
    let (three, two) = (VertexFormat::Float32x3, VertexFormat::Float32x2);
    let pipeline = resources.add_pipeline(Pipeline {
        layouts: vec![uniforms.layout, layout],
        vertex_buffers: vec![VertexLayout::packed(
            StepMode::Vertex,
            0,
            &[three, three, three, two],
        )],
        cull: Some(Face::Back),
        depth: Some(DepthState::LESS),
        ..Pipeline::new("torus", shader)
    });
    let (vertices, indices) = mesh(values.integer("segments"));
    let index_usage = BufferUsage::Index(IndexFormat::Uint32);
    let draw = Draw::new(resources.add_object("torus".into()), pipeline, 0..indices.len() as u32)
        .group(0, uniforms.group)
        .group(1, maps)
        .vertices(
            0,
            resources.add_buffer(Buffer::fixed("vertices", BufferUsage::Vertex, &vertices)),
        )
        .indexed(resources.add_buffer(Buffer::fixed("indices", index_usage, &indices)));
    let turns_per_second = values.number("speed") / 360.0;
    Ok(Box::new(Torus { resources, draw, buffer: uniforms.buffer, globals, turns_per_second }))
}

/// A torus about z. The tangent follows u, and cross(tangent, normal) follows v.
fn mesh(segments: u32) -> (Vec<Vertex>, Vec<u32>) {
    let sides = segments / 2;
    // The last step takes the angle of the first, so the seam's positions are the same bits.
    let steps = |count: u32| -> Vec<_> {
        let share = |step: u32| step as f32 / count as f32;
        (0..=count).map(|step| (share(step), sin_cos_turns(share(step % count)))).collect()
    };
    let tube = steps(sides);
    let mut vertices = Vec::new();
    for (u, (sin, cos)) in steps(segments) {
        let (outward, tangent) = (vec3(cos, sin, 0.0), vec3(-sin, cos, 0.0));
        vertices.extend(tube.iter().map(|&(v, (sin, cos))| {
            let normal = outward * cos - Vec3::Z * sin;
            Vertex { position: outward + normal * TUBE, normal, tangent, uv: vec2(u, v) }
        }));
    }
    let ring = sides + 1;
    let corners = (0..segments).flat_map(|u| (0..sides).map(move |v| u * ring + v));
    let indices = corners.flat_map(|i| [i, i + 1, i + ring, i + ring, i + 1, i + ring + 1]);
    (vertices, indices.collect())
}

impl Scene for Torus {
    fn resources(&self) -> Resources {
        self.resources.clone()
    }

    fn frame(&self, moment: &Moment) -> Frame {
        let angle = parts::radians(FIRST_TURN + self.turns_per_second * moment.seconds());
        let turn = Mat4::from_rotation_y(angle) * Mat4::from_rotation_x(angle);
        let globals = Globals { model_view: self.globals.model_view * turn, ..self.globals };
        let pass = Pass {
            target: Target::Output,
            clear_color: BACKGROUND,
            clear_depth: Some(1.0),
            draws: vec![self.draw.clone()],
        };
        Frame { uploads: vec![Upload::of(self.buffer, &[globals])], passes: vec![pass] }
    }
}
