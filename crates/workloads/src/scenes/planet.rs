//! A textured sphere that is really a quad: fragment arithmetic and sampling.

use std::path::Path;

use bytemuck::NoUninit;
use glam::{Vec2, Vec3};
use proofmark_scene::*;

use super::parts::{self, Uniforms};
use crate::assets::earth;
use crate::files::read;
use crate::{Parameter, SceneKind, SelectError, Setup, Values, mip_chain};

const SPACE: [f32; 4] = [4.0 / 255.0, 6.0 / 255.0, 16.0 / 255.0, 1.0];
/// The share of the image's shorter side that the disc spans.
const FILL: f32 = 0.94;
/// The map's u at the centre in frame 0, chosen so that the wrap is in view and in the light.
const FIRST_TURN: f64 = 0.05;

pub fn kind() -> SceneKind {
    let mut parameters = vec![
        Parameter::choice(
            "seam",
            &["grad", "fract", "naive"],
            "Where longitude wraps: analytic gradients, a map without mip levels, or a visible seam",
        ),
        Parameter::number("speed", 0.1, -60.0..=60.0, "Turns per second"),
        Parameter::integer("map-height", 511, 2..=4096, "Rows of the map, which is twice as wide"),
        Parameter::text(
            "texture",
            "An image file to use as the map, in place of the generated one",
        ),
    ];
    parameters.extend(parts::light_parameters([-0.4, -0.3, 0.5], "Direction of the light: down"));
    let description = "A textured sphere that is really a quad: fragment arithmetic, sampling";
    SceneKind { name: "planet", description, parameters, build }
}

#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct Globals {
    light: Vec3,
    turn: f32,
    extent: Vec2,
    radius: f32,
    padding: f32,
}

struct Planet {
    resources: Resources,
    draw: Draw,
    buffer: BufferId,
    globals: Globals,
    speed: f64,
}

fn build(values: &Values, setup: &Setup) -> Result<Box<dyn Scene>, SelectError> {
    let size = Vec2::new(setup.size.width as f32, setup.size.height as f32);
    let radius = FILL * size.min_element() / 2.0;
    let (light, extent) = (parts::light(values)?, 2.0 * radius / size);
    let globals = Globals { light, turn: 0.0, extent, radius, padding: 0.0 };

    let rows = values.integer("map-height");
    let map = match values.text("texture").map(Path::new) {
        Some(path) => read::image(path).map_err(|error| read::failure(path, &error))?,
        None => earth::map(Size::new(2 * rows, rows), setup.seed),
    };
    let format = Format::Rgba8Unorm;
    let (fragment_entry, levels, address_u) = match values.choice("seam") {
        "grad" => ("fs_grad", mip_chain(format, map), AddressMode::Repeat),
        "fract" => ("fs_fract", vec![map], AddressMode::ClampToEdge),
        _ => ("fs_fract", mip_chain(format, map), AddressMode::Repeat),
    };

    let mut resources = Resources::new(setup.output());
    let uniforms = Uniforms::per_frame::<Globals>(&mut resources, "globals");
    let sampler = Sampler { address_u, ..Sampler::default() };
    let map = parts::texture(&mut resources, "planet map", format, levels);
    let (layout, maps) = parts::bind_maps(&mut resources, sampler, &[map]);
    let (quad, quad_layout) = parts::quad(&mut resources);
    let shader = parts::shader(&mut resources, "planet.wgsl", proofmark_shaders::PLANET);
    let pipeline = resources.add_pipeline(Pipeline {
        fragment_entry: fragment_entry.into(),
        layouts: vec![uniforms.layout, layout],
        vertex_buffers: vec![quad_layout],
        blend: Some(Blend::ALPHA),
        ..Pipeline::new("planet", shader)
    });
    let draw = Draw::new(resources.add_object("planet".into()), pipeline, 0..6)
        .group(0, uniforms.group)
        .group(1, maps)
        .vertices(0, quad);
    let speed = values.number("speed");
    Ok(Box::new(Planet { resources, draw, buffer: uniforms.buffer, globals, speed }))
}

impl Planet {
    /// The light that stands straight above the pointer. Off the disc it sinks behind the planet.
    fn light_under(&self, pointer: &Pointer) -> Vec3 {
        let offset = (Vec2::from(pointer.position) * 2.0 - 1.0) / self.globals.extent;
        let inside = 1.0 - offset.length_squared();
        let height = if inside > 0.0 { inside.sqrt() } else { 1.0 - offset.length() };
        offset.extend(height).normalize()
    }
}

impl Scene for Planet {
    fn resources(&self) -> Resources {
        self.resources.clone()
    }

    fn frame(&self, moment: &Moment) -> Frame {
        // The ground moves to the right, as the Earth's does.
        let turn = (FIRST_TURN - self.speed * moment.seconds()).rem_euclid(1.0) as f32;
        let light = moment.pointer.last().map_or(self.globals.light, |it| self.light_under(it));
        let draws = vec![self.draw.clone()];
        Frame {
            uploads: vec![Upload::of(self.buffer, &[Globals { light, turn, ..self.globals }])],
            passes: vec![Pass {
                target: Target::Output,
                clear_color: SPACE,
                clear_depth: None,
                draws,
            }],
        }
    }
}
