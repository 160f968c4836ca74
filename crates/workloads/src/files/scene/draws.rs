//! Turns the passes and draws of a scene file into pipelines, bind groups and draws.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use glam::Vec3;
use proofmark_scene::limits::MAX_BIND_GROUPS;
use proofmark_scene::*;
use proofmark_shader::{Resource, ResourceKind, Shader, Stage};
use toml::Spanned;

use super::assets::Assets;
use super::values::{self, AUTOMATIC, FilledBlock, Placement, Value};
use super::{Source, format};
use crate::files::shader::entry;
use crate::files::uniforms::{Block, Member};
use crate::obj::Vertex;
use crate::scenes::parts;
use crate::{Message, SelectError, UnknownName};

/// Every `@binding` is below this.
const MAX_BINDING: u32 = 16;
/// Instance data follows the four attributes of a mesh.
const FIRST_INSTANCE_LOCATION: u32 = 4;
const MAX_INSTANCE_NUMBERS: usize = 32;
/// The most bytes in the uniforms of all draws.
const MAX_UPLOAD_BYTES: usize = 16 << 20;

pub struct Builder<'a> {
    pub source: &'a Source<'a>,
    pub file: &'a format::File,
    /// The uniforms that the selector sets.
    pub overrides: &'a BTreeMap<String, Vec<f64>>,
    pub assets: &'a Assets,
    pub resources: &'a mut Resources,
    pub blocks: &'a mut Vec<FilledBlock>,
    /// The size of all `blocks`.
    pub upload_bytes: usize,
}

/// One draw, with what it takes from its pass.
struct Context<'a> {
    draw: &'a format::Draw,
    span: Range<usize>,
    pass: &'a format::Pass,
    shader: &'a Shader,
}

impl Builder<'_> {
    pub fn pass(&mut self, described: &Spanned<format::Pass>) -> Result<Pass, SelectError> {
        let pass = described.get_ref();
        let target = match self.target(pass)? {
            Some(texture) => Target::Texture { texture, layer: pass.layer },
            None => Target::Output,
        };
        let mut clear_color = [0.0, 0.0, 0.0, 1.0];
        if let Some(clear) = &pass.clear {
            let color = clear.get_ref();
            if !matches!(color.len(), 3 | 4)
                || !color.iter().all(|value| (0.0..=1.0).contains(value))
            {
                return Err(self
                    .source
                    .error(clear.span(), "a colour is 3 or 4 numbers from 0 to 1")
                    .into());
            }
            clear_color[..color.len()].copy_from_slice(color);
        }
        let draws =
            pass.draws.iter().map(|draw| self.draw(pass, draw)).collect::<Result<_, _>>()?;
        Ok(Pass { target, clear_color, clear_depth: pass.clear_depth, draws })
    }

    fn target(&self, pass: &format::Pass) -> Result<Option<TextureId>, Message> {
        let find = |name| self.source.find("texture", &self.assets.textures, name).copied();
        pass.target.as_ref().map(find).transpose()
    }

    fn target_size(&self, pass: &format::Pass) -> Result<Size, Message> {
        Ok(self
            .target(pass)?
            .map_or(self.resources.output.size, |texture| self.resources[texture].size))
    }

    fn draw(
        &mut self,
        pass: &format::Pass,
        described: &Spanned<format::Draw>,
    ) -> Result<Draw, SelectError> {
        let (source, assets, draw) = (self.source, self.assets, described.get_ref());
        let (shader_id, shader) = source.find("shader", &assets.shaders, &draw.shader)?;
        let context = Context { draw, span: described.span(), pass, shader };
        let mesh = source.find("mesh", &assets.meshes, &draw.mesh)?;
        let name = draw.name.as_ref().unwrap_or(draw.mesh.get_ref());
        let mut pipeline = self.pipeline(&context, *shader_id)?;
        let mut built =
            Draw::new(self.resources.add_object(name.clone()), PipelineId(0), 0..mesh.count)
                .vertices(0, mesh.vertices)
                .indexed(mesh.indices)
                .instanced(0..draw.instances.unwrap_or(1));
        if let Some(rows) = &draw.instance_data {
            let (layout, buffer) = self.instance_data(rows)?;
            pipeline.vertex_buffers.push(layout);
            built = built
                .vertices(1, buffer)
                .instanced(0..draw.instances.unwrap_or(rows.get_ref().len() as u32));
        }
        let mut bound = shader.interface(Stage::Vertex, &pipeline.vertex_entry)?.resources;
        bound.extend(shader.interface(Stage::Fragment, &pipeline.fragment_entry)?.resources);
        for (slot, group) in self.groups(&context, bound)?.into_iter().enumerate() {
            pipeline.layouts.push(self.resources[group].layout);
            built = built.group(slot, group);
        }
        built.pipeline = PipelineId(parts::intern(&mut self.resources.pipelines, pipeline));
        Ok(built)
    }

    /// All but its layouts and its instance data.
    fn pipeline(
        &self,
        Context { draw, span, pass, shader }: &Context,
        id: ShaderId,
    ) -> Result<Pipeline, Message> {
        let refuse = |text: String| self.source.error(span.clone(), text);
        if pass.clear_depth.is_none()
            && (draw.depth_compare.is_some() || draw.depth_write.is_some())
        {
            return Err(refuse("the draw sets depth, but its pass has no `clear-depth`".into()));
        }
        let depth = DepthState {
            compare: draw.depth_compare.unwrap_or_default().into(),
            write: draw.depth_write != Some(false),
        };
        let both = |dst| {
            let component = BlendComponent::add(BlendFactor::One, dst);
            Blend { color: component, alpha: component }
        };
        Ok(Pipeline {
            vertex_entry: entry(shader, Stage::Vertex, draw.vertex.as_deref()).map_err(refuse)?,
            fragment_entry: entry(shader, Stage::Fragment, draw.fragment.as_deref())
                .map_err(refuse)?,
            vertex_buffers: vec![Vertex::layout()],
            cull: draw.cull.map(Face::from),
            depth: pass.clear_depth.map(|_| depth),
            blend: draw.blend.map(|blend| match blend {
                format::Blend::Alpha => Blend::ALPHA,
                format::Blend::Premultiplied => both(BlendFactor::OneMinusSrcAlpha),
                format::Blend::Add => both(BlendFactor::One),
            }),
            target: self.target(pass)?.map_or(PipelineTarget::Output, |id| {
                PipelineTarget::Texture(self.resources[id].format)
            }),
            ..Pipeline::new(draw.shader.get_ref(), id)
        })
    }

    /// Each four numbers of a row are one attribute, and so are the rest.
    fn instance_data(
        &mut self,
        described: &Spanned<Vec<Vec<f32>>>,
    ) -> Result<(VertexLayout, BufferId), Message> {
        use VertexFormat::*;
        let rows = described.get_ref();
        let width = rows.first().map_or(0, Vec::len);
        if !(1..=MAX_INSTANCE_NUMBERS).contains(&width) || rows.iter().any(|row| row.len() != width)
        {
            let text = format!(
                "`instance-data` needs rows of one length, from 1 to {MAX_INSTANCE_NUMBERS} numbers"
            );
            return Err(self.source.error(described.span(), text));
        }
        let format =
            |numbers: &[f32]| [Float32, Float32x2, Float32x3, Float32x4][numbers.len() - 1];
        let formats: Vec<_> = rows[0].chunks(4).map(format).collect();
        let buffer = self.resources.add_buffer(Buffer::fixed(
            "instance-data",
            BufferUsage::Vertex,
            &rows.concat(),
        ));
        Ok((VertexLayout::packed(StepMode::Instance, FIRST_INSTANCE_LOCATION, &formats), buffer))
    }

    /// A bind group for each `@group` up to the last that the shader uses.
    fn groups(
        &mut self,
        context: &Context,
        mut bound: Vec<Resource>,
    ) -> Result<Vec<BindGroupId>, Message> {
        bound.sort_by_key(|resource| resource.slot);
        bound.dedup();
        // Groups and bindings may have no gaps, so a sampler stands in those that a shader leaves.
        let filler = SamplerId(parts::intern(&mut self.resources.samplers, Sampler::default()));
        let filler = (BindingType::Sampler, Binding::Sampler(filler));
        let (mut groups, mut members) = (Vec::new(), BTreeSet::new());
        for resource in &bound {
            let (group, binding) = (resource.slot.group as usize, resource.slot.binding as usize);
            if group >= MAX_BIND_GROUPS || resource.slot.binding >= MAX_BINDING {
                let text = format!(
                    "`{}` is past the limit of {MAX_BIND_GROUPS} groups of {MAX_BINDING} bindings",
                    resource.name
                );
                return Err(self.source.error(context.span.clone(), text));
            }
            groups.resize(group + 1, vec![filler]);
            groups[group].resize(binding + 1, filler);
            groups[group][binding] = self.entry(context, resource, &mut members)?;
        }
        self.check_keys("uniform", &context.draw.uniforms, members.iter().map(String::as_str))?;
        self.check_keys(
            "binding",
            &context.draw.bindings,
            bound.iter().map(|resource| resource.name.as_str()),
        )?;
        let groups = groups.into_iter().map(|group| {
            let (types, entries) = group.into_iter().unzip();
            let layout = LayoutId(parts::intern(
                &mut self.resources.layouts,
                BindGroupLayout { entries: types },
            ));
            self.resources.add_bind_group(BindGroup { layout, entries })
        });
        Ok(groups.collect())
    }

    /// A key that the shader has no use for is most likely mistyped.
    fn check_keys<'n, T>(
        &self,
        what: &str,
        table: &format::Named<T>,
        used: impl Iterator<Item = &'n str> + Clone,
    ) -> Result<(), Message> {
        match table.iter().find(|(key, _)| !used.clone().any(|name| name == *key)) {
            Some((key, value)) => {
                Err(self.source.error(value.span(), UnknownName::new(what, key, used)))
            }
            None => Ok(()),
        }
    }

    /// Binds one variable of the shader, and adds a uniform's members to `members`.
    fn entry(
        &mut self,
        context: &Context,
        resource: &Resource,
        members: &mut BTreeSet<String>,
    ) -> Result<(BindingType, Binding), Message> {
        let own_name = Spanned::new(context.span.clone(), resource.name.clone());
        let name = context.draw.bindings.get(&resource.name).unwrap_or(&own_name);
        Ok(match resource.kind {
            ResourceKind::Uniform { .. } => {
                let block = Block::of(context.shader, resource.slot, &resource.name);
                let block = block.map_err(|text| self.source.error(context.span.clone(), text))?;
                self.upload_bytes += block.bytes as usize;
                if self.upload_bytes > MAX_UPLOAD_BYTES {
                    let text = format!(
                        "the draws' uniforms are past the limit of {MAX_UPLOAD_BYTES} bytes"
                    );
                    return Err(self.source.error(context.span.clone(), text));
                }
                members.extend(block.members.iter().map(|member| member.name.clone()));
                let filled = block
                    .members
                    .iter()
                    .map(|member| Ok((member.clone(), self.member(context, member)?)));
                let members = filled.collect::<Result<_, Message>>()?;
                let buffer = self.resources.add_buffer(block.buffer());
                self.blocks.push(FilledBlock { buffer, bytes: block.bytes as usize, members });
                (block.binding_type(), Binding::Uniform(buffer))
            }
            ResourceKind::Storage { .. } => {
                let buffer = *self.source.find("buffer", &self.assets.buffers, name)?;
                (BindingType::Storage, Binding::Storage(buffer))
            }
            ResourceKind::Sampler | ResourceKind::ComparisonSampler => {
                let sampler = *self.source.find("sampler", &self.assets.samplers, name)?;
                let compares = self.resources[sampler].compare.is_some();
                (
                    if compares { BindingType::ComparisonSampler } else { BindingType::Sampler },
                    Binding::Sampler(sampler),
                )
            }
            ResourceKind::TextureDepth2d => {
                let texture = *self.source.find("texture", &self.assets.textures, name)?;
                (BindingType::Depth, Binding::Depth(texture))
            }
            ResourceKind::Texture2d | ResourceKind::Texture2dArray | ResourceKind::TextureCube => {
                let texture = *self.source.find("texture", &self.assets.textures, name)?;
                (BindingType::Texture(self.resources[texture].dimension), Binding::Texture(texture))
            }
        })
    }

    /// A member takes the selector's value of its name, else the draw's, else the file's, else the
    /// automatic one.
    fn member(&self, context: &Context, member: &Member) -> Result<Value, Message> {
        if let Some(numbers) = self.overrides.get(&member.name) {
            let refuse = |text| self.source.error(None, format!("in the selector, {text}"));
            return member.check(numbers).map(|()| Value::Fixed(numbers.clone())).map_err(refuse);
        }
        let given =
            context.draw.uniforms.get(&member.name).or(self.file.uniforms.get(&member.name));
        let span = given.map_or(context.span.clone(), Spanned::span);
        let refuse = |text: String| self.source.error(span.clone(), text);
        let value = match given.map(Spanned::get_ref) {
            None => self
                .automatic(context, &Spanned::new(span.clone(), member.name.clone()))?
                .ok_or_else(|| {
                    refuse(format!("the shader's `{}` needs a value in `uniforms`", member.name))
                })?,
            Some(toml::Value::String(name)) => {
                self.automatic(context, &Spanned::new(span.clone(), name.clone()))?.ok_or_else(
                    || refuse(UnknownName::new("automatic value", name, AUTOMATIC).to_string()),
                )?
            }
            Some(other) => Value::Fixed(values::flatten(other).ok_or_else(|| {
                refuse("a uniform is numbers, or the name of an automatic value".into())
            })?),
        };
        member.check(&value.at(&Moment::at(1))).map_err(refuse)?;
        Ok(value)
    }

    /// One of [`AUTOMATIC`], or a property of a camera as `camera.property`.
    fn automatic(
        &self,
        context: &Context,
        name: &Spanned<String>,
    ) -> Result<Option<Value>, Message> {
        if let Some((camera, property)) = name.get_ref().rsplit_once('.') {
            // Its shape is that of the first target that it draws, so both passes get one matrix.
            let mut passes = self.file.passes.iter().map(Spanned::get_ref);
            let own = passes
                .find(|pass| pass.camera.as_ref().is_some_and(|name| name.get_ref() == camera));
            let camera = self.camera(Some(&Spanned::new(name.span(), camera.into())))?;
            return Ok(camera.value(property, self.target_size(own.unwrap_or(context.pass))?));
        }
        let size = self.target_size(context.pass)?;
        Ok(match name.get_ref().as_str() {
            "model" => Some(Value::Model(self.placement(context.draw)?)),
            name @ ("resolution" | "time" | "frame") => Some(Value::Automatic(name.into(), size)),
            name => self.camera(context.pass.camera.as_ref())?.value(name, size),
        })
    }

    /// The camera that is named, else the one called `main`, else the default.
    fn camera(&self, name: Option<&Spanned<String>>) -> Result<format::Camera, Message> {
        let named =
            name.map(|name| self.source.find("camera", &self.file.cameras, name)).transpose()?;
        let Some(camera) = named.or(self.file.cameras.get("main")) else {
            return Ok(format::Camera::default());
        };
        camera.get_ref().check().map_err(|text| self.source.error(camera.span(), text))?;
        Ok(*camera.get_ref())
    }

    fn placement(&self, draw: &format::Draw) -> Result<Placement, Message> {
        let scale = |given: &Spanned<toml::Value>| match values::flatten(given.get_ref()).as_deref()
        {
            Some(&[all]) => Ok(Vec3::splat(all as f32)),
            Some(&[x, y, z]) => Ok(Vec3::new(x as f32, y as f32, z as f32)),
            _ => Err(self.source.error(given.span(), "`scale` is 1 or 3 numbers")),
        };
        let scale = draw.scale.as_ref().map_or(Ok(Vec3::ONE), scale)?;
        Ok(Placement {
            translate: draw.translate.into(),
            rotate: draw.rotate,
            spin: draw.spin,
            scale,
        })
    }
}
