//! An OBJ file as a scene: framed, two-sided and lit, with its materials.

use std::path::Path;

use bytemuck::NoUninit;
use glam::{Mat4, Vec3, Vec4};
use proofmark_scene::*;
use wildmatch::WildMatch;

use super::maps::{self, Maps};
use super::{read, tangents};
use crate::obj::{self, Model, TextureMap, census};
use crate::scenes::parts::{self, Camera, Uniforms};
use crate::{Message, Parameter, SceneKind, SelectError, Setup, UnknownName, Values};

const BACKGROUND: [f32; 4] = [52.0 / 255.0, 66.0 / 255.0, 92.0 / 255.0, 1.0];

pub fn kind() -> SceneKind {
    let parameters = vec![
        Parameter::number(
            "yaw",
            35.0,
            -360.0..=360.0,
            "Degrees to the right from which it is seen",
        ),
        Parameter::number("pitch", 25.0, -90.0..=90.0, "Degrees above it from which it is seen"),
        Parameter::number("speed", 20.0, -3600.0..=3600.0, "Degrees per second about Y"),
        Parameter::text("flat", "Objects to draw unlit: names with commas between, * for any text"),
        Parameter::text("per-vertex", "Objects to light per vertex, named likewise"),
    ];
    let description = "A Wavefront model with its materials and maps";
    SceneKind { name: ".obj", description, parameters, build }
}

#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct Constants {
    emissive: Vec4,
    ambient: Vec4,
    diffuse: Vec4,
    specular: Vec3,
    exponent: f32,
    places: [[f32; 4]; 3],
}

/// A material as the shader takes it.
struct Finish {
    constants: Constants,
    maps: Option<(LayoutId, BindGroupId)>,
    is_bumped: bool,
}

struct Viewer {
    resources: Resources,
    draws: Vec<Draw>,
    globals: BufferId,
    camera: Camera,
    /// In turns, as is the pitch.
    yaw: f64,
    pitch: f64,
    turns_per_second: f64,
    notes: Vec<String>,
}

/// Reads the model at `path` with its material libraries.
pub fn read(path: &Path) -> Result<Model, Message> {
    let counted = || {
        let file = read::open(path, obj::MAX_FILE_BYTES)?;
        if file.metadata()?.len() >= census::LEAST_BYTES {
            census::check(file)?;
        }
        read::bytes(path, obj::MAX_FILE_BYTES)
    };
    let bytes = counted().map_err(|error| read::failure(path, &error))?;
    let library = |name: &str| read::bytes(&read::beside(path, name), obj::MAX_LIBRARY_BYTES);
    obj::read(&path.to_string_lossy(), &bytes, library)
}

fn build(values: &Values, setup: &Setup) -> Result<Box<dyn Scene>, SelectError> {
    let mut model = read(values.file())?;
    prepare(&mut model);
    let mut resources = Resources::new(setup.output());
    let mut maps = Maps::new(values.file(), &model.materials)?;
    let finishes: Vec<_> = model
        .materials
        .iter()
        .map(|material| finish(&mut resources, &mut maps, material))
        .collect();
    let tangents = finishes.iter().any(|finish| finish.is_bumped).then(|| {
        let in_parts = tangents::is_crowded(&model);
        if in_parts {
            let text = "thousands of faces share a vertex, so its normal maps may show seams";
            model.warnings.push(Message::new(&values.file().to_string_lossy(), None, text));
        }
        let tangents = tangents::generate(&mut model, in_parts);
        resources.add_buffer(Buffer::fixed("tangents", BufferUsage::Vertex, &tangents))
    });
    let globals = Uniforms::per_frame::<[Mat4; 2]>(&mut resources, "globals");
    let constants: Vec<_> = finishes.iter().map(|finish| finish.constants).collect();
    let constants = Uniforms::fixed_slots(&mut resources, "materials", &constants);
    let (vertices, indices) = parts::mesh(&mut resources, &model.vertices, &model.indices);
    let common = Pipeline {
        layouts: vec![globals.layout, constants.layout],
        vertex_buffers: vec![obj::Vertex::layout()],
        depth: Some(DepthState::LESS),
        ..Pipeline::new(
            "model",
            parts::shader(&mut resources, "model.wgsl", proofmark_shaders::MODEL),
        )
    };

    let [flat, per_vertex] =
        [patterns(values, "flat", &model)?, patterns(values, "per-vertex", &model)?];
    let mut draws = Vec::new();
    for group in &model.groups {
        let is_among =
            |patterns: &[WildMatch]| patterns.iter().any(|pattern| pattern.matches(&group.name));
        let (finish, mut pipeline) = (&finishes[group.material], common.clone());
        let mut draw = Draw::new(
            resources.add_object(group.name.clone()),
            PipelineId(0),
            group.indices.clone(),
        );
        let entries = match (finish.maps, tangents) {
            _ if is_among(&flat) => ["vs_flat", "fs_colored"],
            _ if is_among(&per_vertex) => ["vs_lit", "fs_colored"],
            (None, _) => ["vs_surface", "fs_phong"],
            (Some((layout, maps)), Some(tangents)) if finish.is_bumped => {
                pipeline.layouts.push(layout);
                pipeline.vertex_buffers.push(VertexLayout::packed(
                    StepMode::Vertex,
                    4,
                    &[VertexFormat::Float32x4],
                ));
                draw = draw.group(2, maps).vertices(1, tangents);
                ["vs_tangent", "fs_bumped"]
            }
            (Some((layout, maps)), _) => {
                pipeline.layouts.push(layout);
                draw = draw.group(2, maps);
                ["vs_surface", "fs_mapped"]
            }
        };
        [pipeline.vertex_entry, pipeline.fragment_entry] = entries.map(String::from);
        draw.pipeline = PipelineId(parts::intern(&mut resources.pipelines, pipeline));
        let draw = draw.group(0, globals.group).group(1, constants.slot(group.material as u32));
        draws.push(draw.vertices(0, vertices).indexed(indices));
    }

    let messages = model.notes.iter().chain(&model.warnings).chain(&maps.warnings);
    let [yaw, pitch, turns_per_second] =
        ["yaw", "pitch", "speed"].map(|key| values.number(key) / 360.0);
    Ok(Box::new(Viewer {
        resources,
        draws,
        globals: globals.buffer,
        camera: Camera::framing(Vec3::splat(1.08), setup.size),
        yaw,
        pitch,
        turns_per_second,
        notes: abridged(messages),
    }))
}

/// The first few messages, since a lost library leaves every material undefined.
fn abridged<'a>(mut messages: impl Iterator<Item = &'a Message>) -> Vec<String> {
    const LISTED: usize = 30;
    let mut lines: Vec<_> = messages.by_ref().take(LISTED).map(Message::to_string).collect();
    lines.extend(messages.next().map(|next| format!("{next} (and {} more)", messages.count())));
    lines
}

/// Scales the model into the unit sphere, and winds each triangle to agree with its normals, so
/// that the shader can tell which side it sees.
fn prepare(Model { vertices, indices, .. }: &mut Model) {
    let radius = vertices
        .iter()
        .map(|vertex| vertex.position.as_dvec3().length())
        .fold(f64::MIN_POSITIVE, f64::max);
    for vertex in vertices.iter_mut() {
        vertex.position = (vertex.position.as_dvec3() / radius).as_vec3();
    }
    for triangle in indices.as_chunks_mut::<3>().0 {
        let [a, b, c] = triangle.map(|index| &vertices[index as usize]);
        let winding = (b.position - a.position).cross(c.position - a.position);
        if winding.dot(a.normal + b.normal + c.normal) < 0.0 {
            triangle.reverse();
        }
    }
}

fn finish(resources: &mut Resources, maps: &mut Maps, material: &obj::Material) -> Finish {
    let named = maps::of(material);
    let [color, gloss, normals] = named.map(|(map, role)| maps.load(resources, map?, role));
    let named = named.map(|(map, _)| map);
    // Exporters write black where a map stands for the colour.
    let under = |color: Vec3, map: Option<_>| {
        if map.is_some() && color == Vec3::ZERO { Vec3::ONE } else { color }
    };
    // The v of an OBJ file points up the image, and a shader's points down.
    let place = |map: Option<&TextureMap>| {
        map.map_or([0.0; 4], |map| [map.scale.x, -map.scale.y, map.offset.x, 1.0 - map.offset.y])
    };
    let constants = Constants {
        emissive: material.emissive.extend(0.0),
        ambient: material.ambient.extend(0.0),
        diffuse: under(material.diffuse, color).extend(0.0),
        specular: under(material.specular, gloss),
        exponent: material.exponent.clamp(1.0, 1000.0),
        places: named.map(place),
    };
    let maps = color.or(gloss).or(normals).map(|_| {
        let mut white = || {
            let texel = Image { size: Size::new(1, 1), pixels: vec![[255; 4]] };
            parts::texture(resources, "white", Format::Rgba8Unorm, vec![texel])
        };
        let textures = [color, gloss, normals].map(|texture| texture.unwrap_or_else(&mut white));
        let clamps = named.iter().flatten().any(|map| map.clamp);
        parts::bind_maps(
            resources,
            if clamps { Sampler::default() } else { parts::REPEATING },
            &textures,
        )
    });
    Finish { constants, maps, is_bumped: normals.is_some() }
}

/// The patterns of the parameter `key`, each of which must name something.
fn patterns(values: &Values, key: &str, model: &Model) -> Result<Vec<WildMatch>, UnknownName> {
    /// An error lists no more names than this.
    const LISTED: usize = 50;
    let names = || model.groups.iter().map(|group| group.name.as_str());
    let compile = |text| {
        let pattern = WildMatch::new(text);
        let is_used = names().any(|name| pattern.matches(name));
        is_used
            .then_some(pattern)
            .ok_or_else(|| UnknownName::new("object", text, names().take(LISTED)))
    };
    values
        .text(key)
        .into_iter()
        .flat_map(|list| list.split(','))
        .map(str::trim)
        .map(compile)
        .collect()
}

impl Scene for Viewer {
    fn resources(&self) -> Resources {
        self.resources.clone()
    }

    fn frame(&self, moment: &Moment) -> Frame {
        let model_view = Mat4::from_translation(Vec3::NEG_Z * self.camera.distance)
            * Mat4::from_rotation_x(parts::radians(self.pitch))
            * Mat4::from_rotation_y(-parts::radians(
                self.yaw + self.turns_per_second * moment.seconds(),
            ));
        let draws = self.draws.clone();
        Frame {
            uploads: vec![Upload::of(self.globals, &[self.camera.projection, model_view])],
            passes: vec![Pass {
                target: Target::Output,
                clear_color: BACKGROUND,
                clear_depth: Some(1.0),
                draws,
            }],
        }
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}
