//! A lone WGSL file as a scene.

use std::path::Path;

use proofmark_scene::*;
use proofmark_shader::{MAX_SOURCE_BYTES, Resource, ResourceKind, Shader, Slot, Stage};

use super::read;
use super::uniforms::Block;
use crate::{Message, Parameter, SceneKind, SelectError, Setup, Values};

/// It follows the user's text, so that line numbers stay the file's.
const COVER: &str = "
@vertex
fn proofmark_cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4<f32>(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
";

pub fn kind() -> SceneKind {
    let parameters = vec![
        Parameter::text("entry", "The fragment entry point, if there are several"),
        Parameter::integer(
            "vertices",
            3,
            3..=3_000_000,
            "How many its own vertex entry point draws",
        ),
    ];
    let description = "A fragment shader, drawn over the whole target";
    SceneKind { name: ".wgsl", description, parameters, build }
}

struct LoneShader {
    resources: Resources,
    draw: Draw,
    uniform: Option<(BufferId, Block)>,
}

fn build(values: &Values, setup: &Setup) -> Result<Box<dyn Scene>, SelectError> {
    let path = values.file();
    let mut wgsl =
        read::text(path, MAX_SOURCE_BYTES - COVER.len()).map_err(|e| read::failure(path, &e))?;
    let name = path.to_string_lossy();
    let refuse = |text: String| Message::new(&name, None, text);
    let shader = Shader::parse_for_reflection(&name, &wgsl)?;
    let fragment_entry = entry(&shader, Stage::Fragment, values.text("entry")).map_err(refuse)?;
    let mut bound = shader.interface(Stage::Fragment, &fragment_entry)?.resources;
    let (vertex_entry, vertices) = if entries(&shader, Stage::Vertex).is_empty() {
        wgsl += COVER;
        ("proofmark_cover".into(), 3)
    } else {
        let entry = entry(&shader, Stage::Vertex, None).map_err(refuse)?;
        bound.extend(shader.interface(Stage::Vertex, &entry)?.resources);
        (entry, values.integer("vertices"))
    };

    let mut resources = Resources::new(setup.output());
    let source = resources.add_shader(ShaderSource { name: name.to_string(), wgsl });
    let mut pipeline = Pipeline { vertex_entry, fragment_entry, ..Pipeline::new(&name, source) };
    let mut draw = Draw::new(resources.add_object(file_name(path)), PipelineId(0), 0..vertices);
    let uniform = only_uniform(&shader, &bound, setup.size).map_err(refuse)?.map(|block| {
        let buffer = resources.add_buffer(block.buffer());
        let layout = resources.add_layout(BindGroupLayout { entries: vec![block.binding_type()] });
        let group =
            resources.add_bind_group(BindGroup { layout, entries: vec![Binding::Uniform(buffer)] });
        (pipeline.layouts, draw.bind_groups[0]) = (vec![layout], Some(group.into()));
        (buffer, block)
    });
    resources.add_pipeline(pipeline);
    Ok(Box::new(LoneShader { resources, draw, uniform }))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn entries(shader: &Shader, stage: Stage) -> Vec<&str> {
    let all = shader.module().entry_points.iter();
    all.filter(|entry| entry.stage == stage.into()).map(|entry| entry.name.as_str()).collect()
}

/// The entry point that is `wanted`, or else the only one of its stage.
pub fn entry(shader: &Shader, stage: Stage, wanted: Option<&str>) -> Result<String, String> {
    let (names, stage) = (entries(shader, stage), format!("{stage:?}").to_lowercase());
    match (wanted, &names[..]) {
        (Some(name), _) if names.contains(&name) => Ok(name.into()),
        (Some(name), _) => {
            Err(crate::UnknownName::new(&format!("{stage} entry point"), name, names).to_string())
        }
        (None, &[only]) => Ok(only.into()),
        (None, []) => Err(format!("the shader has no @{stage} entry point")),
        (None, _) => Err(format!("name one of the {stage} entry points: {}", names.join(", "))),
    }
}

/// The value of a uniform that any shader may ask for by name.
pub fn automatic(name: &str, size: Size, moment: &Moment) -> Option<Vec<f64>> {
    match name {
        "resolution" => Some(vec![size.width.into(), size.height.into()]),
        "time" => Some(vec![moment.seconds()]),
        "frame" => Some(vec![moment.frame.into()]),
        _ => None,
    }
}

/// The block at group 0, binding 0, which is all that a lone shader is given.
fn only_uniform(shader: &Shader, bound: &[Resource], size: Size) -> Result<Option<Block>, String> {
    const MORE: &str = "a .toml scene can give it one";
    let is_given = |resource: &&Resource| {
        matches!(resource.kind, ResourceKind::Uniform { .. })
            && resource.slot == Slot { group: 0, binding: 0 }
    };
    if let Some(Resource { name, .. }) = bound.iter().find(|resource| !is_given(resource)) {
        return Err(format!(
            "`{name}` has no value, since it is not the uniform at group 0, binding 0; {MORE}"
        ));
    }
    let Some(resource) = bound.first() else { return Ok(None) };
    let block = Block::of(shader, resource.slot, &resource.name)?;
    for member in &block.members {
        let name = &member.name;
        let unknown =
            || format!("`{name}` has no value, since it is not resolution, time or frame; {MORE}");
        // In frame 1 the time is not whole, so an integer is found unfit for it.
        member.check(&automatic(name, size, &Moment::at(1)).ok_or_else(unknown)?)?;
    }
    Ok(Some(block))
}

impl Scene for LoneShader {
    fn resources(&self) -> Resources {
        self.resources.clone()
    }

    fn frame(&self, moment: &Moment) -> Frame {
        let uploads = self.uniform.iter().map(|(buffer, block)| {
            let mut bytes = vec![0; block.bytes as usize];
            for member in &block.members {
                let numbers = automatic(&member.name, self.resources.output.size, moment);
                member.write(&mut bytes, &numbers.unwrap_or_default());
            }
            Upload { buffer: *buffer, bytes }
        });
        let (clear_color, draws) = ([0.0, 0.0, 0.0, 1.0], vec![self.draw.clone()]);
        let pass = Pass { target: Target::Output, clear_color, clear_depth: None, draws };
        Frame { uploads: uploads.collect(), passes: vec![pass] }
    }
}
