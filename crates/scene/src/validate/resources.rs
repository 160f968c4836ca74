//! Rules for buffers, textures and bind groups.

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use proofmark_shader::{Language, Repair, Shader, ShaderError};

use super::{InvalidScene, lookup, pipeline};
use crate::limits::*;
use crate::*;

/// [`Resources`] that keep every rule, with their shaders parsed.
#[derive(Debug)]
pub struct ValidResources {
    resources: Resources,
    parsed: Vec<Shader>,
    pub(super) identity: u64,
}

impl ValidResources {
    /// Checks `resources`.
    pub fn new(resources: Resources) -> Result<Self, InvalidScene> {
        static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(0);
        let Output { size, samples, .. } = resources.output;
        check_size(size).map_err(|e| e.within("the output"))?;
        ensure!(matches!(samples, 1 | 4), "the output has {samples} samples, not 1 or 4");
        check_target(resources.output.format).map_err(|e| e.within("the output"))?;
        for buffer in &resources.buffers {
            check_buffer(buffer)
                .map_err(|e| e.within(format_args!("buffer `{}`", buffer.label)))?;
        }
        for texture in &resources.textures {
            check_texture(texture)
                .map_err(|e| e.within(format_args!("texture `{}`", texture.label)))?;
        }
        for compare in resources.samplers.iter().filter_map(|sampler| sampler.compare) {
            use Compare::*;
            ensure!(
                matches!(compare, Less | LessEqual | Greater | GreaterEqual),
                "a sampler cannot compare by {compare:?}"
            );
        }
        for (index, layout) in resources.layouts.iter().enumerate() {
            check_layout(layout).map_err(|e| e.within(format_args!("layout {index}")))?;
        }
        for (index, group) in resources.bind_groups.iter().enumerate() {
            check_group(&resources, group)
                .map_err(|e| e.within(format_args!("bind group {index}")))?;
        }
        let parse = |shader: &ShaderSource| Shader::parse(&shader.name, &shader.wgsl);
        let parsed = resources.shaders.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        for pipeline in &resources.pipelines {
            pipeline::check(&resources, &parsed, pipeline)
                .map_err(|e| e.within(format_args!("pipeline `{}`", pipeline.label)))?;
        }
        Ok(Self { resources, parsed, identity: NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed) })
    }

    /// A parsed shader.
    pub fn shader(&self, id: ShaderId) -> &Shader {
        &self.parsed[id.index()]
    }

    /// Makes `repairs` in what wgpu gets of one shader; see [`Shader::repair_for_wgpu`].
    pub fn repair_for_wgpu(
        &mut self,
        id: ShaderId,
        language: Language,
        repairs: &[Repair],
    ) -> Result<(), ShaderError> {
        self.parsed[id.index()].repair_for_wgpu(language, repairs)
    }

    /// The size, format and samples of a pass's target.
    pub fn attachment(&self, target: Target) -> Output {
        match target {
            Target::Output => self.output,
            Target::Texture { texture, .. } => {
                Output { size: self[texture].size, format: self[texture].format, samples: 1 }
            }
        }
    }
}

impl Deref for ValidResources {
    type Target = Resources;

    fn deref(&self) -> &Resources {
        &self.resources
    }
}

fn check_size(size: Size) -> Result<(), InvalidScene> {
    ensure!(
        size.is_within_limits(),
        "its size is {size}, but each side must be from 1 to {MAX_SIDE}"
    );
    Ok(())
}

pub(super) fn check_target(format: Format) -> Result<(), InvalidScene> {
    ensure!(format != Format::Rgb10a2Unorm, "{format:?} cannot be drawn into");
    Ok(())
}

fn check_buffer(buffer: &Buffer) -> Result<(), InvalidScene> {
    let bytes = buffer.bytes();
    ensure!(bytes > 0 && bytes.is_multiple_of(4), "{bytes} bytes is not a positive multiple of 4");
    let limit =
        if buffer.usage == BufferUsage::Storage { MAX_STORAGE_BYTES } else { MAX_BUFFER_BYTES };
    ensure!(bytes <= limit, "{bytes} bytes is past the limit of {limit}");
    let per_frame = matches!(buffer.contents, BufferContents::PerFrame { .. });
    ensure!(!(per_frame && matches!(buffer.usage, BufferUsage::Index(_))), "indices must be fixed");
    Ok(())
}

fn check_texture(texture: &Texture) -> Result<(), InvalidScene> {
    let size = texture.size;
    check_size(size)?;
    ensure!(
        texture.dimension != Dimension::Cube || size.width == size.height,
        "a cube must be square"
    );
    let TextureContents::Fixed(layers) = &texture.contents else {
        ensure!(texture.dimension != Dimension::D2Array, "an array cannot be drawn into");
        return check_target(texture.format);
    };
    let (wanted, levels) = (texture.layers() as usize, texture.levels());
    ensure!(
        (1..=MAX_LAYERS).contains(&texture.layers()) && wanted * size.pixels() <= MAX_TEXELS,
        "it must have 1 to {MAX_LAYERS} layers, of at most {MAX_TEXELS} texels in all"
    );
    ensure!(layers.len() == wanted, "it has {} layers, not {wanted}", layers.len());
    ensure!((1..=size.mip_levels()).contains(&levels), "{size} cannot have {levels} mip levels");
    for layer in layers {
        ensure!(layer.len() == levels as usize, "its layers differ in their number of levels");
        for (level, image) in (0..).zip(layer) {
            let wanted = size.mip(level);
            let fits = image.size == wanted && image.pixels.len() == wanted.pixels();
            ensure!(fits, "level {level} does not hold {wanted} texels");
        }
    }
    Ok(())
}

fn check_layout(layout: &BindGroupLayout) -> Result<(), InvalidScene> {
    ensure!(!layout.entries.is_empty(), "it has no entries");
    let mut dynamic_ranges = 0;
    for entry in &layout.entries {
        if let BindingType::Uniform { bytes, dynamic } = *entry {
            ensure!(
                (1..=MAX_UNIFORM_BYTES).contains(&bytes) && bytes.is_multiple_of(16),
                "a uniform range of {bytes} bytes is not a multiple of 16 up to {MAX_UNIFORM_BYTES}"
            );
            dynamic_ranges += u32::from(dynamic);
        }
    }
    ensure!(dynamic_ranges <= 1, "more than one uniform range is dynamic");
    Ok(())
}

fn check_group(resources: &Resources, group: &BindGroup) -> Result<(), InvalidScene> {
    let layout = lookup(&resources.layouts, group.layout.index(), "layout")?;
    ensure!(group.entries.len() == layout.entries.len(), "it and its layout differ in length");
    for (index, (&binding, &wanted)) in group.entries.iter().zip(&layout.entries).enumerate() {
        let fits = match (binding, wanted) {
            (Binding::Uniform(id), BindingType::Uniform { bytes, .. }) => {
                let buffer = lookup(&resources.buffers, id.index(), "buffer")?;
                buffer.usage == BufferUsage::Uniform && buffer.bytes() >= bytes as usize
            }
            (Binding::Texture(id), BindingType::Texture(dimension)) => {
                lookup(&resources.textures, id.index(), "texture")?.dimension == dimension
            }
            (Binding::Storage(id), BindingType::Storage) => {
                lookup(&resources.buffers, id.index(), "buffer")?.usage == BufferUsage::Storage
            }
            (Binding::Depth(id), BindingType::Depth) => {
                let texture = lookup(&resources.textures, id.index(), "texture")?;
                texture.dimension == Dimension::D2 && texture.contents == TextureContents::Rendered
            }
            (Binding::Sampler(id), BindingType::Sampler | BindingType::ComparisonSampler) => {
                let sampler = lookup(&resources.samplers, id.index(), "sampler")?;
                sampler.compare.is_some() == (wanted == BindingType::ComparisonSampler)
            }
            _ => false,
        };
        ensure!(fits, "entry {index} does not fit its layout, which asks for {wanted:?}");
    }
    Ok(())
}
