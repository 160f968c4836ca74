//! Decal, metal and a live environment: render to texture and derivatives.

use bytemuck::NoUninit;
use glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4, vec2, vec3};
use proofmark_scene::*;

use super::parts::{self, Camera, Uniforms};
use crate::assets::noise::Random;
use crate::assets::seal;
use crate::assets::shapes::Mesh;
use crate::{Parameter, SceneKind, SelectError, Setup, Values};

const BACKGROUND: [f32; 4] = [26.0 / 255.0, 24.0 / 255.0, 34.0 / 255.0, 1.0];
/// What the camera takes in. The moons' orbits reach beyond it to the sides, but not in depth.
const EXTENT: Vec3 = vec3(1.25, 1.2, 1.8);
const SKY_RADIUS: f32 = 8.0;
const MOON_COLORS: [Vec3; 6] = [
    vec3(1.0, 0.36, 0.30),
    vec3(0.25, 0.62, 1.0),
    vec3(1.0, 0.82, 0.25),
    vec3(0.66, 0.45, 1.0),
    vec3(0.30, 0.90, 0.55),
    vec3(1.0, 0.55, 0.80),
];

pub fn kind() -> SceneKind {
    let mut parameters = vec![
        Parameter::flag("displace", "Move the vertices of a finer mesh by the noise"),
        Parameter::number("displacement", 0.07, 0.0..=0.2, "How far they move, in radii"),
        Parameter::number("decal-scale", 0.8, 0.05..=4.0, "Size of the sticker"),
        Parameter::number("clip", 0.05, 0.0..=1.0, "The decal's alpha above which it shows"),
        Parameter::number("bump", 0.012, 0.0..=0.2, "Height of the sticker, in radii"),
        Parameter::number("drift", 0.02, -10.0..=10.0, "Repeats of the noise that pass a second"),
        Parameter::integer("moons", 9, 0..=10_000, "Number of objects around the ball"),
        Parameter::integer("cube-size", 128, 1..=2048, "Side of the cube map, in texels"),
    ];
    parameters.extend(parts::light_parameters([-0.5, 0.6, 0.62], "Direction of the light: up"));
    let description =
        "A sticker on metal that reflects a live cube map: render to texture, derivatives";
    SceneKind { name: "sticker", description, parameters, build }
}

#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct Globals {
    light: Vec3,
    clip: f32,
    eye: Vec3,
    decal_scale: f32,
    drift: Vec2,
    bump: f32,
    displacement: f32,
    turn: Mat4,
}

/// The instance of a moon or of the sky.
#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct Prop {
    centre: Vec3,
    radius: f32,
    color: Vec4,
}

/// A moon at time 0, and how it goes round.
struct Orbit {
    start: Prop,
    axis: Vec3,
    turns_per_second: f64,
}

struct Sticker {
    resources: Resources,
    passes: Vec<Pass>,
    globals: Globals,
    globals_buffer: BufferId,
    props_buffer: BufferId,
    orbits: Vec<Orbit>,
    drift_per_second: f64,
}

fn build(values: &Values, setup: &Setup) -> Result<Box<dyn Scene>, SelectError> {
    let number = |key| values.number(key) as f32;
    let camera = Camera::framing(EXTENT, setup.size);
    let eye = Vec3::Z * camera.distance;
    let globals = Globals {
        light: parts::light(values)?,
        clip: number("clip"),
        eye,
        decal_scale: number("decal-scale"),
        drift: Vec2::ZERO,
        bump: number("bump"),
        displacement: number("displacement"),
        turn: Mat4::IDENTITY,
    };
    let moons = values.integer("moons");
    let mut resources = Resources::new(setup.output());
    let uniforms = Uniforms::per_frame::<Globals>(&mut resources, "globals");
    let mut views = cube_views().to_vec();
    views.push(camera.projection * Mat4::from_translation(-eye));
    let views = Uniforms::fixed_slots(&mut resources, "views", &views);
    let bytes = (1 + moons as usize) * size_of::<Prop>();
    let props_buffer = resources.add_buffer(Buffer::per_frame("props", BufferUsage::Vertex, bytes));
    let (side, format) = (values.integer("cube-size"), Format::Rgba8Unorm);
    let cube = parts::target(
        &mut resources,
        "environment",
        Size::new(side, side),
        Dimension::Cube,
        format,
    );

    let solid = Pipeline {
        layouts: vec![uniforms.layout, views.layout],
        vertex_buffers: vec![VertexLayout::packed(StepMode::Vertex, 0, &[VertexFormat::Float32x3])],
        cull: Some(Face::Back),
        depth: Some(DepthState::LESS),
        ..Pipeline::new(
            "",
            parts::shader(&mut resources, "sticker.wgsl", proofmark_shaders::STICKER),
        )
    };
    let [sky, reflected_moons, moons_in_view] =
        add_props(&mut resources, &solid, props_buffer, moons);
    let ball = add_ball(&mut resources, solid, cube, values.flag("displace"), setup.seed);
    let pass = |target, view: u32, draws: [&Draw; 2]| Pass {
        target,
        clear_color: BACKGROUND,
        clear_depth: Some(1.0),
        draws: draws
            .map(|draw| draw.clone().group(0, uniforms.group).group(1, views.slot(view)))
            .into(),
    };
    let face =
        |layer| pass(Target::Texture { texture: cube, layer }, layer, [&reflected_moons, &sky]);
    let passes =
        (0..6).map(face).chain([pass(Target::Output, 6, [&moons_in_view, &ball])]).collect();
    Ok(Box::new(Sticker {
        resources,
        passes,
        globals,
        globals_buffer: uniforms.buffer,
        props_buffer,
        orbits: (0..moons).map(|index| orbit(index, moons, setup.seed)).collect(),
        drift_per_second: values.number("drift"),
    }))
}

/// The views from the origin through the faces of a cube map. Each is a mirror image, since a cube
/// map is laid out as seen from outside.
fn cube_views() -> [Mat4; 6] {
    let lens = Mat4::frustum_rh(-0.5, 0.5, -0.5, 0.5, 0.5, 2.0 * SKY_RADIUS);
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    [[-z, y, x], [z, y, -x], [x, -z, y], [x, z, -y], [x, y, z], [-x, y, -z]].map(
        |[right, up, ahead]| lens * Mat4::from_mat3(Mat3::from_cols(right, up, -ahead).transpose()),
    )
}

/// A draw of the positions of `mesh`, which serve as directions from its centre too.
fn solid_draw(resources: &mut Resources, name: &str, pipeline: Pipeline, mesh: Mesh) -> Draw {
    let Mesh { vertices, indices } = mesh;
    let directions: Vec<_> = vertices.iter().map(|vertex| vertex.position).collect();
    let pipeline = resources.add_pipeline(Pipeline { label: name.into(), ..pipeline });
    let (vertices, index_buffer) = parts::mesh(resources, &directions, &indices);
    Draw::new(resources.add_object(name.into()), pipeline, 0..indices.len() as u32)
        .vertices(0, vertices)
        .indexed(index_buffer)
}

/// The sky and the moons for the cube map, and the moons for the output. Instance 0 is the sky.
fn add_props(
    resources: &mut Resources,
    solid: &Pipeline,
    props: BufferId,
    moons: u32,
) -> [Draw; 3] {
    let in_cube = PipelineTarget::Texture(Format::Rgba8Unorm);
    // The cube's mirroring turns the winding round, and seeing the sky from inside turns it back.
    let kinds = [
        ("sky", "fs_sky", in_cube, FrontFace::Ccw, Mesh::cube(), 0..1),
        ("reflected moons", "fs_moon", in_cube, FrontFace::Cw, Mesh::sphere(16), 1..1 + moons),
        (
            "moons",
            "fs_moon",
            PipelineTarget::Output,
            FrontFace::Ccw,
            Mesh::sphere(40),
            1..1 + moons,
        ),
    ];
    kinds.map(|(name, fragment_entry, target, front_face, mesh, instances)| {
        let (vertex_entry, fragment_entry) = ("vs_prop".into(), fragment_entry.into());
        let mut pipeline =
            Pipeline { vertex_entry, fragment_entry, target, front_face, ..solid.clone() };
        let formats = [VertexFormat::Float32x4; 2];
        pipeline.vertex_buffers.push(VertexLayout::packed(StepMode::Instance, 1, &formats));
        solid_draw(resources, name, pipeline, mesh).vertices(1, props).instanced(instances)
    })
}

fn add_ball(
    resources: &mut Resources,
    solid: Pipeline,
    cube: TextureId,
    displace: bool,
    seed: u64,
) -> Draw {
    let [decal, mask, relief] = seal::decal_mask_and_relief();
    let [noise, decal, mask] = [("noise", seal::patina(seed)), ("decal", decal), ("mask", mask)]
        .map(|(label, image)| parts::mipped(resources, label, Format::Rgba8Unorm, image));
    let [waves, relief] = [("waves", seal::waves(seed)), ("relief", relief)]
        .map(|(label, image)| parts::texture(resources, label, Format::Rgb10a2Unorm, vec![image]));
    let repeating = parts::bind_maps(resources, parts::REPEATING, &[noise, waves]);
    let clamping = parts::bind_maps(resources, Sampler::default(), &[decal, mask, cube, relief]);
    let (vertex_entry, segments) = if displace { ("vs_displaced", 192) } else { ("vs_ball", 96) };
    let mut pipeline =
        Pipeline { vertex_entry: vertex_entry.into(), fragment_entry: "fs_ball".into(), ..solid };
    pipeline.layouts.extend([repeating.0, clamping.0]);
    solid_draw(resources, "ball", pipeline, Mesh::sphere(segments))
        .group(2, repeating.1)
        .group(3, clamping.1)
}

/// The moons start evenly spread, on orbits that lean so that few of them pass before the sticker.
fn orbit(index: u32, count: u32, seed: u64) -> Orbit {
    let mut random = Random::new(seed, index.into());
    let mut between = |low, high| random.between(low, high) as f32;
    let lean =
        Quat::from_rotation_z(between(-0.1, 0.3)) * Quat::from_rotation_x(between(0.36, 0.46));
    let phase = parts::radians((f64::from(index) + 0.5) / f64::from(count));
    let start = Prop {
        centre: lean * Quat::from_rotation_y(phase) * Vec3::Z * between(1.5, 1.9),
        radius: between(0.13, 0.24),
        color: MOON_COLORS[index as usize % MOON_COLORS.len()].extend(1.0),
    };
    Orbit { start, axis: lean * Vec3::Y, turns_per_second: between(0.06, 0.12).into() }
}

impl Scene for Sticker {
    fn resources(&self) -> Resources {
        self.resources.clone()
    }

    fn frame(&self, moment: &Moment) -> Frame {
        let seconds = moment.seconds();
        let sway = 0.3 * libm::sinf(parts::radians(0.1 * seconds - 0.08));
        let globals = Globals {
            drift: vec2((self.drift_per_second * seconds).rem_euclid(1.0) as f32, 0.0),
            turn: Mat4::from_rotation_y(sway) * Mat4::from_rotation_x(-0.1),
            ..self.globals
        };
        let moons = self.orbits.iter().map(|orbit| {
            let turn =
                Quat::from_axis_angle(orbit.axis, parts::radians(orbit.turns_per_second * seconds));
            Prop { centre: turn * orbit.start.centre, ..orbit.start }
        });
        let sky = Prop { centre: Vec3::ZERO, radius: SKY_RADIUS, color: Vec4::ONE };
        let props: Vec<_> = [sky].into_iter().chain(moons).collect();
        Frame {
            uploads: vec![
                Upload::of(self.globals_buffer, &[globals]),
                Upload::of(self.props_buffer, &props),
            ],
            passes: self.passes.clone(),
        }
    }
}
