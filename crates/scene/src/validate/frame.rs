//! Rules for uploads, passes and draws.

use std::collections::HashMap;
use std::ops::{Deref, Range};

use super::{Command, InvalidScene, ValidResources, commands, lookup};
use crate::limits::{MAX_TRIANGLES, UNIFORM_ALIGNMENT};
use crate::*;

/// A [`Frame`] that keeps every rule, with its passes encoded as [`Command`]s.
#[derive(Debug)]
pub struct ValidFrame {
    frame: Frame,
    commands: Vec<Vec<Command>>,
    resources: u64,
}

impl ValidFrame {
    /// Checks `frame` against the resources that it refers to.
    pub fn new(resources: &ValidResources, frame: Frame) -> Result<Self, InvalidScene> {
        check_uploads(resources, &frame.uploads)?;
        let last = frame.passes.last().map(|pass| pass.target);
        ensure!(last == Some(Target::Output), "the last pass must draw the output");
        let draws = frame.passes.iter().flat_map(|pass| &pass.draws);
        let triangles = draws.fold(0u64, |sum, draw| sum.saturating_add(draw.triangles()));
        ensure!(
            triangles <= MAX_TRIANGLES,
            "{triangles} triangles is past the limit of {MAX_TRIANGLES}"
        );
        let mut checker =
            Checker { resources, drawn: HashMap::new(), index_bounds: HashMap::new() };
        for (index, pass) in frame.passes.iter().enumerate() {
            checker.pass(pass).map_err(|e| e.within(format_args!("pass {index}")))?;
        }
        let commands = frame.passes.iter().map(|pass| commands::encode(resources, pass)).collect();
        Ok(Self { frame, commands, resources: resources.identity })
    }

    /// Each pass with its commands.
    pub fn encoded_passes(&self) -> impl Iterator<Item = (&Pass, &[Command])> {
        self.frame.passes.iter().zip(self.commands.iter().map(Vec::as_slice))
    }

    /// Fails unless the frame was checked against `resources`. Every renderer asks this first.
    pub fn belongs_to(&self, resources: &ValidResources) -> Result<(), BackendError> {
        let misuse = || BackendError::Misuse("the frame belongs to another scene".into());
        (self.resources == resources.identity).then_some(()).ok_or_else(misuse)
    }
}

impl Deref for ValidFrame {
    type Target = Frame;

    fn deref(&self) -> &Frame {
        &self.frame
    }
}

fn check_uploads(resources: &Resources, uploads: &[Upload]) -> Result<(), InvalidScene> {
    let mut counts = vec![0; resources.buffers.len()];
    for upload in uploads {
        let buffer = lookup(&resources.buffers, upload.buffer.index(), "buffer")?;
        let (given, wanted) = (upload.bytes.len(), buffer.bytes());
        ensure!(given == wanted, "buffer `{}` holds {wanted} bytes, not {given}", buffer.label);
        counts[upload.buffer.index()] += 1;
    }
    for (buffer, count) in resources.buffers.iter().zip(counts) {
        let wanted = u32::from(matches!(buffer.contents, BufferContents::PerFrame { .. }));
        ensure!(count == wanted, "buffer `{}` has {count} uploads, not {wanted}", buffer.label);
    }
    Ok(())
}

struct Checker<'a> {
    resources: &'a Resources,
    /// The targets of the passes so far, and whether each had depth.
    drawn: HashMap<Target, bool>,
    /// The lowest and highest index of each range seen, since many draws repeat one.
    index_bounds: HashMap<(BufferId, Range<u32>), (u32, u32)>,
}

impl Checker<'_> {
    fn pass(&mut self, pass: &Pass) -> Result<(), InvalidScene> {
        let kind = match pass.target {
            Target::Output => PipelineTarget::Output,
            Target::Texture { texture, layer } => {
                let texture = lookup(&self.resources.textures, texture.index(), "texture")?;
                ensure!(
                    texture.contents == TextureContents::Rendered && layer < texture.layers(),
                    "layer {layer} of `{}` is not a render target",
                    texture.label
                );
                PipelineTarget::Texture(texture.format)
            }
        };
        let mut clears = pass.clear_color.iter().chain(&pass.clear_depth);
        ensure!(clears.all(|value| (0.0..=1.0).contains(value)), "clear values run from 0 to 1");
        for (index, draw) in pass.draws.iter().enumerate() {
            self.draw(pass, kind, draw).map_err(|e| e.within(format_args!("draw {index}")))?;
        }
        let earlier = self.drawn.insert(pass.target, pass.clear_depth.is_some());
        ensure!(earlier.is_none(), "an earlier pass has the same target");
        Ok(())
    }

    fn draw(&mut self, pass: &Pass, kind: PipelineTarget, draw: &Draw) -> Result<(), InvalidScene> {
        lookup(&self.resources.objects, draw.object.index(), "object")?;
        let pipeline = lookup(&self.resources.pipelines, draw.pipeline.index(), "pipeline")?;
        ensure!(
            pipeline.target == kind && pipeline.depth.is_some() == pass.clear_depth.is_some(),
            "pipeline `{}` was made for another target, or differs from the pass in its use of depth",
            pipeline.label
        );
        for (slot, bound) in draw.bind_groups.iter().enumerate() {
            match (pipeline.layouts.get(slot), bound) {
                (Some(&layout), Some(bound)) => self.group(layout, bound)?,
                (layout, _) => ensure!(
                    layout.is_none() && bound.is_none(),
                    "it and its pipeline disagree on whether there is a group {slot}"
                ),
            }
        }
        for range in [&draw.elements, &draw.instances] {
            // GL takes these as signed integers.
            ensure!(
                range.start <= range.end && i32::try_from(range.end).is_ok(),
                "{range:?} is not a usable range"
            );
        }
        ensure!(
            draw.elements.len().is_multiple_of(3),
            "{:?} is not whole triangles",
            draw.elements
        );
        let vertices = self.vertex_end(draw)?;
        for (slot, bound) in draw.vertex_buffers.iter().enumerate() {
            let layout = pipeline.vertex_buffers.get(slot);
            ensure!(
                layout.is_some() == bound.is_some(),
                "it and its pipeline disagree on whether there is a vertex buffer {slot}"
            );
            let Some((layout, id)) = layout.zip(*bound) else { continue };
            let buffer = lookup(&self.resources.buffers, id.index(), "buffer")?;
            ensure!(
                buffer.usage == BufferUsage::Vertex,
                "`{}` is not a vertex buffer",
                buffer.label
            );
            let needed =
                if layout.step == StepMode::Vertex { vertices } else { draw.instances.end };
            let held = buffer.bytes() / layout.stride as usize;
            ensure!(
                needed as usize <= held,
                "it needs {needed} elements, but `{}` holds {held}",
                buffer.label
            );
        }
        Ok(())
    }

    fn group(&self, layout: LayoutId, bound: &BoundGroup) -> Result<(), InvalidScene> {
        let (resources, offset) = (self.resources, bound.offset);
        let group = lookup(&resources.bind_groups, bound.group.index(), "bind group")?;
        ensure!(
            group.layout == layout,
            "bind group {} has another layout than the pipeline",
            bound.group.0
        );
        ensure!(
            offset.is_multiple_of(UNIFORM_ALIGNMENT),
            "offset {offset} is not a multiple of {UNIFORM_ALIGNMENT}"
        );
        ensure!(offset == 0 || resources[layout].is_dynamic(), "an offset needs a dynamic range");
        for (&binding, &kind) in group.entries.iter().zip(&resources[layout].entries) {
            match (binding, kind) {
                (Binding::Uniform(id), BindingType::Uniform { bytes, dynamic: true }) => ensure!(
                    offset as usize + bytes as usize <= resources[id].bytes(),
                    "the range at offset {offset} ends past `{}`",
                    resources[id].label
                ),
                (Binding::Depth(texture), _) => ensure!(
                    self.drawn.get(&Target::Texture { texture, layer: 0 }) == Some(&true),
                    "it reads the depth of `{}`, which no earlier pass has drawn with depth",
                    resources[texture].label
                ),
                (Binding::Texture(texture), _) => ensure!(
                    resources[texture].contents != TextureContents::Rendered
                        || (0..resources[texture].layers()).all(|layer| self
                            .drawn
                            .contains_key(&Target::Texture { texture, layer })),
                    "it reads `{}` before earlier passes have drawn all of it",
                    resources[texture].label
                ),
                _ => {}
            }
        }
        Ok(())
    }

    /// One past the highest vertex that `draw` reads.
    fn vertex_end(&mut self, draw: &Draw) -> Result<u32, InvalidScene> {
        let Some(Indices { buffer: id, base_vertex }) = draw.indices else {
            return Ok(draw.elements.end);
        };
        let buffer = lookup(&self.resources.buffers, id.index(), "buffer")?;
        let (BufferUsage::Index(format), BufferContents::Fixed(bytes)) =
            (buffer.usage, &buffer.contents)
        else {
            return Err(InvalidScene::Rule(format!("`{}` is not an index buffer", buffer.label)));
        };
        let (range, held) = (&draw.elements, bytes.len() / format.bytes());
        ensure!(
            range.end as usize <= held,
            "it reads indices {range:?}, but `{}` holds {held}",
            buffer.label
        );
        if range.is_empty() {
            return Ok(0);
        }
        let &mut (lowest, highest) =
            self.index_bounds.entry((id, range.clone())).or_insert_with(|| {
                let indices = range.clone().map(|position| format.read(bytes, position as usize));
                indices.fold((u32::MAX, 0), |(lowest, highest), index| {
                    (lowest.min(index), highest.max(index))
                })
            });
        ensure!(highest < u32::MAX >> (32 - 8 * format.bytes()), "index {highest} is reserved");
        let [first, last] =
            [lowest, highest].map(|index| i64::from(index) + i64::from(base_vertex));
        ensure!(
            first >= 0 && last < i32::MAX.into(),
            "vertices {first} to {last} are out of range"
        );
        Ok(last as u32 + 1)
    }
}
