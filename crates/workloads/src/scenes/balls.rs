//! Thousands of impostors: draw calls, instancing and discard.

use bytemuck::NoUninit;
use glam::{DVec2, Vec2, Vec3, vec2};
use proofmark_scene::*;
use rayon::prelude::*;

use super::bounce::{Arena, Path};
use super::parts::{self, Uniforms};
use super::rigid::{self, Rigid};
use crate::assets::noise::Random;
use crate::assets::{NORMAL_FORMAT, normal_texel, smoothstep, texel};
use crate::{Parameter, SceneKind, SelectError, Setup, Values, mip_chain};

/// How many balls leave the pointer in each frame for which it is held.
const POURED_PER_FRAME: usize = 3;
/// Their greatest sideways speed, in image widths per second.
const SPRAY: f64 = 0.2;

pub fn kind() -> SceneKind {
    let mut parameters = vec![
        Parameter::integer("count", 5000, 1..=4_000_000, "Number of balls"),
        Parameter::choice(
            "draw",
            &["instanced", "per-ball", "rebind"],
            "One draw; a draw and a uniform offset per ball; or a texture rebind per ball as well",
        ),
        Parameter::choice("filter", &["trilinear", "nearest"], "How textures are sampled"),
        Parameter::flag("skin", "Bind a colour texture beside the normal texture"),
        Parameter::choice("motion", &["bounce", "rigid"], "Pass through each other, or collide"),
        Parameter::number("min-radius", 1.0, 0.5..=1000.0, "Smallest radius, in pixels"),
        Parameter::number("max-radius", 20.0, 0.5..=1000.0, "Largest radius, in pixels"),
        Parameter::integer("min-color", 30, 0..=255, "Lowest value of a colour channel"),
        Parameter::integer("max-color", 255, 0..=255, "Highest value of a colour channel"),
        Parameter::number("restitution", 0.95, 0.0..=0.999, "Share of speed kept in a bounce"),
        Parameter::number(
            "margin",
            100.0,
            0.0..=4096.0,
            "Gap at each end of the floor, in pixels; at most an eighth of the width is used",
        ),
        Parameter::integer("map-size", 150, 2..=2048, "Side of the textures, in texels"),
        Parameter::number("ambient", 0.1, 0.0..=4.0, "Strength of the ambient light"),
        Parameter::number("diffuse", 1.0, 0.0..=4.0, "Strength of the diffuse light"),
        Parameter::number("specular", 1.0, 0.0..=4.0, "Strength of the highlight"),
        Parameter::number("exponent", 32.0, 1.0..=1000.0, "Tightness of the highlight"),
    ];
    parameters.extend(parts::light_parameters([1.0, -1.0, 1.0], "Direction of the light: up"));
    let description = "Thousands of bouncing impostors: draw calls, instancing, discard";
    SceneKind { name: "balls", description, parameters, build }
}

#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct Globals {
    light: Vec3,
    exponent: f32,
    pixel: Vec2,
    ambient: f32,
    diffuse: f32,
    specular: f32,
    padding: [f32; 3],
}

/// Serves as instance attributes and as a uniform, so every draw mode computes from the same bits.
#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct Ball {
    disc: [f32; 4],
    color: [f32; 4],
}

/// How the balls reach the shader.
enum Feed {
    Instances(BufferId),
    Slots(Uniforms),
}

enum Motion {
    Bounce(Vec<Path>),
    Rigid(Box<Rigid>),
}

struct Balls {
    resources: Resources,
    /// The draw of the first ball, or of all of them.
    draw: Draw,
    feed: Feed,
    /// Identical groups of textures, which draws take in turn.
    maps: Vec<BindGroupId>,
    radii: Vec<f64>,
    arena: Arena,
    motion: Motion,
    colors: [f64; 2],
    seed: u64,
}

fn build(values: &Values, setup: &Setup) -> Result<Box<dyn Scene>, SelectError> {
    let count = values.integer("count");
    let radii = ordered("radius", |key| values.number(key))?;
    let colors = ordered("color", |key| values.integer(key).into())?;
    let size = DVec2::new(setup.size.width.into(), setup.size.height.into());
    let margin = values.number("margin").min(size.x / 8.0);
    let arena = Arena { size, margin, restitution: values.number("restitution") };
    let path = |index: u32| {
        let mut random = Random::new(setup.seed, index.into());
        let radius = snap(random.between(radii[0], radii[1]));
        (radius, arena.path(radius, &mut random))
    };
    let is_rigid = values.choice("motion") == "rigid";
    if is_rigid && count > rigid::MAX_BALLS {
        let limit = format!("motion=rigid takes at most {} balls", rigid::MAX_BALLS);
        return Err(SelectError::Build(limit.into()));
    }
    let (radii, paths): (Vec<_>, _) = (0..count).into_par_iter().map(path).unzip();
    let motion = if is_rigid {
        Motion::Rigid(Box::new(Rigid::new(arena, radii.clone(), setup.seed)))
    } else {
        Motion::Bounce(paths)
    };

    let mut resources = Resources::new(setup.output());
    let [ambient, diffuse, specular, exponent] =
        ["ambient", "diffuse", "specular", "exponent"].map(|key| values.number(key) as f32);
    let (light, pixel) = (parts::light(values)?, (2.0 / size).as_vec2());
    let globals = Globals { light, exponent, pixel, ambient, diffuse, specular, padding: [0.0; 3] };
    let globals = Uniforms::fixed(&mut resources, "globals", globals);
    let (maps_layout, maps) = add_maps(&mut resources, values);
    let (quad, quad_layout) = parts::quad(&mut resources);
    let shader = parts::shader(&mut resources, "balls.wgsl", proofmark_shaders::BALLS);
    let mut pipeline = Pipeline {
        fragment_entry: if values.flag("skin") { "fs_skin" } else { "fs_main" }.into(),
        layouts: vec![globals.layout, maps_layout],
        vertex_buffers: vec![quad_layout],
        ..Pipeline::new("balls", shader)
    };
    let feed = if values.choice("draw") == "instanced" {
        resources.objects = vec!["balls".into()];
        pipeline.vertex_entry = "vs_instanced".into();
        let formats = [VertexFormat::Float32x4; 2];
        pipeline.vertex_buffers.push(VertexLayout::packed(StepMode::Instance, 1, &formats));
        let bytes = count as usize * size_of::<Ball>();
        let buffer = Buffer::per_frame("balls", BufferUsage::Vertex, bytes);
        Feed::Instances(resources.add_buffer(buffer))
    } else {
        resources.objects = (0..count).map(|index| format!("ball {index}")).collect();
        pipeline.vertex_entry = "vs_single".into();
        let slots = Uniforms::per_frame_slots::<Ball>(&mut resources, "balls", count);
        pipeline.layouts.push(slots.layout);
        Feed::Slots(slots)
    };
    let draw = Draw::new(ObjectId(0), resources.add_pipeline(pipeline), 0..6)
        .group(0, globals.group)
        .group(1, maps[0])
        .vertices(0, quad);
    Ok(Box::new(Balls {
        resources,
        draw,
        feed,
        maps,
        radii,
        arena,
        motion,
        colors,
        seed: setup.seed,
    }))
}

/// The values of `min-NAME` and `max-NAME`.
fn ordered(name: &str, value: impl Fn(&str) -> f64) -> Result<[f64; 2], SelectError> {
    let [min, max] = ["min", "max"].map(|end| value(&format!("{end}-{name}")));
    let error = || SelectError::Build(format!("min-{name}={min} is above max-{name}={max}").into());
    (min <= max).then_some([min, max]).ok_or_else(error)
}

/// Rounds to sixteenths of a pixel, which every rasterizer holds exactly.
fn snap(pixels: f64) -> f64 {
    (pixels * 16.0).round() / 16.0
}

fn add_maps(resources: &mut Resources, values: &Values) -> (LayoutId, Vec<BindGroupId>) {
    let side = values.integer("map-size");
    let nearest = values.choice("filter") == "nearest";
    // Outside the disc x and y keep rising, so filtering does not bend the normals at the rim.
    let hemisphere = |label, format, color: fn(Vec3) -> [u8; 4]| {
        let image = Image::from_fn(Size::new(side, side), |x, y| {
            let offset = (vec2(x as f32, y as f32) + 0.5) / side as f32 * 2.0 - 1.0;
            let z = (1.0 - offset.length_squared()).max(0.0).sqrt();
            color(Vec3::new(offset.x, -offset.y, z))
        });
        (label, format, if nearest { vec![image] } else { mip_chain(format, image) })
    };
    let mut maps = vec![hemisphere("ball normals", NORMAL_FORMAT, normal_texel)];
    if values.flag("skin") {
        maps.push(hemisphere("ball skin", Format::Rgba8Unorm, stripe));
    }
    let filter = if nearest { Filter::Nearest } else { Filter::Linear };
    let sampler = Sampler { filter, mip_filter: filter, ..Sampler::default() };
    // Binding the same texture again would be no change of state, so `rebind` needs two.
    let copies = if values.choice("draw") == "rebind" { 2 } else { 1 };
    let copy = |_| {
        let add = |(label, format, levels)| parts::texture(resources, label, format, levels);
        let textures: Vec<_> = maps.iter().cloned().map(add).collect();
        parts::bind_maps(resources, sampler, &textures)
    };
    let (layouts, groups): (Vec<_>, _) = (0..copies).map(copy).unzip();
    (layouts[0], groups)
}

/// A dark band around a tilted equator.
fn stripe(normal: Vec3) -> [u8; 4] {
    let latitude = normal.dot(Vec3::new(0.5, 0.8, 0.33)).abs();
    texel(Vec3::new(0.55, 0.45, 0.4).lerp(Vec3::ONE, smoothstep(0.1, 0.45, latitude)).extend(1.0))
}

impl Balls {
    fn balls(&self, moment: &Moment) -> Vec<Ball> {
        match &self.motion {
            Motion::Bounce(paths) => {
                let arena = &self.arena;
                let bouncing = |(index, path)| {
                    let (gone, mut centre) = arena.locate(path, moment.seconds());
                    let mut random = self.random(index, gone);
                    if random.bits() & 1 == 1 {
                        centre.x = arena.size.x - centre.x;
                    }
                    self.ball(index, centre, random)
                };
                paths.par_iter().enumerate().map(bouncing).collect()
            }
            Motion::Rigid(rigid) => {
                let places = rigid.locate(moment.frame).into_iter().enumerate();
                places
                    .map(|(index, (gone, centre))| {
                        self.ball(index, centre, self.random(index, gone))
                    })
                    .collect()
            }
        }
    }

    /// The number of balls is fixed, so poured ones take the places of others. They begin with the
    /// last, which are drawn on top.
    fn pour(&self, balls: &mut [Ball], moment: &Moment) {
        let held = moment.pointer.iter().filter(|pointer| pointer.held);
        let spouts = held.flat_map(|pointer| [pointer; POURED_PER_FRAME]);
        let replaced = spouts.clone().count().saturating_sub(balls.len());
        for (number, pointer) in spouts.enumerate().skip(replaced) {
            let index = balls.len() - 1 - number % balls.len();
            let mut random = Random::new(!self.seed, number as u64);
            let [x, y] = pointer.position.map(f64::from);
            let start = DVec2::new(x, 1.0 - y) * self.arena.size;
            let speed = random.between(-SPRAY, SPRAY) * self.arena.size.x;
            let age = moment.seconds() - Moment::at(pointer.frame).seconds();
            if let Some(centre) = self.arena.poured(start, speed, self.radii[index], age) {
                balls[index] = self.ball(index, centre, random);
            }
        }
    }

    /// The stream of the ball that follows `gone` others in place `index`.
    fn random(&self, index: usize, gone: u64) -> Random {
        Random::new(self.seed, (gone + 1) << 32 | index as u64)
    }

    fn ball(&self, index: usize, centre: DVec2, mut random: Random) -> Ball {
        let [red, green, blue] = [(); 3].map(|()| {
            f32::from(random.between(self.colors[0], self.colors[1] + 1.0) as u8) / 255.0
        });
        let disc =
            [snap(centre.x), snap(centre.y), self.radii[index], 0.0].map(|value| value as f32);
        Ball { disc, color: [red, green, blue, 1.0] }
    }
}

impl Scene for Balls {
    fn resources(&self) -> Resources {
        self.resources.clone()
    }

    fn frame(&self, moment: &Moment) -> Frame {
        let mut balls = self.balls(moment);
        self.pour(&mut balls, moment);
        let all = 0..balls.len() as u32;
        let (upload, draws) = match self.feed {
            Feed::Instances(buffer) => {
                let draw = self.draw.clone().vertices(1, buffer).instanced(all);
                (Upload::of(buffer, &balls), vec![draw])
            }
            Feed::Slots(slots) => {
                let draws = all.zip(self.maps.iter().cycle()).map(|(index, &maps)| {
                    let draw = Draw { object: ObjectId(index), ..self.draw.clone() };
                    draw.group(1, maps).group(2, slots.slot(index))
                });
                (slots.fill_slots(&balls), draws.collect())
            }
        };
        let clear_color = [0.0, 0.0, 0.0, 1.0];
        let pass = Pass { target: Target::Output, clear_color, clear_depth: None, draws };
        Frame { uploads: vec![upload], passes: vec![pass] }
    }
}
