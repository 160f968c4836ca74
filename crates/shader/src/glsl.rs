//! Translation to GLSL. Only storage buffers carry a `binding` qualifier, which GLSL 3.30 and
//! ES 3.00 lack: the caller binds the other resources by name.

use naga::back::glsl::{self, WriterFlags};
use naga::{
    AddressSpace, Binding, DerivativeControl, Expression, Handle, Module, Sampling, Type,
    TypeInner, VectorSize,
};
use serde::{Deserialize, Serialize};

use crate::emit::{Repairs, bounds_policies};
use crate::repair::last_level_loaded;
use crate::{Language, Shader, ShaderError, Slot, Stage, Variable};

/// The dialect of GLSL to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GlslOptions {
    /// The number after `#version`, such as 330.
    pub version: u16,
    /// Whether it is GLSL ES.
    pub es: bool,
    /// Flips Y and moves depth to -1..1, for a context without clip control. This swaps the
    /// winding of every triangle.
    pub remap_clip_space: bool,
    /// Takes the first instance from `GL_ARB_shader_draw_parameters`, not from the uniform
    /// [`Glsl::FIRST_INSTANCE`].
    pub draw_parameters: bool,
}

impl GlslOptions {
    /// Whether it has the functions of bits that came with GLSL 4.00 and ES 3.10.
    pub(crate) fn has_bit_functions(self) -> bool {
        self.version >= if self.es { 310 } else { 400 }
    }

    /// Whether it has `textureQueryLevels`.
    pub(crate) fn counts_levels(self) -> bool {
        !self.es && self.version >= 430
    }
}

/// An entry point as GLSL.
#[derive(Clone, Debug)]
pub struct Glsl {
    /// The text.
    pub source: String,
    /// The name of each uniform block, with its slot.
    pub blocks: Vec<(String, Slot)>,
    /// The sampler uniforms.
    pub textures: Vec<GlslTexture>,
}

impl Glsl {
    /// The `uint` uniform that the caller sets to a draw's first instance, if the shader has it.
    pub const FIRST_INSTANCE: &str = "naga_vs_first_instance";
}

/// A GLSL sampler uniform, which stands for a texture and a sampler together.
#[derive(Clone, Debug)]
pub struct GlslTexture {
    /// The uniform's name.
    pub name: String,
    /// The texture's slot.
    pub texture: Slot,
    /// The sampler's slot, unless the texture is only loaded from or measured.
    pub sampler: Option<Slot>,
    /// A dialect that cannot count a texture's levels clamps `textureLoad` to a full mip chain. A
    /// texture whose chain stops early must then have this level. It is 0 in other dialects.
    pub unchecked_level: u32,
}

impl Variable {
    /// Whether it is `flat` or `flat, first`, which GLES has no way to ask for.
    pub fn is_flat_from_first_vertex(&self) -> bool {
        matches!(
            self.interpolation,
            (Some(naga::Interpolation::Flat), None | Some(Sampling::First))
        )
    }

    /// Whether it is spelled `flat, first`, which naga does not turn into GLSL without help.
    pub fn names_first_vertex(&self) -> bool {
        self.interpolation.1 == Some(Sampling::First)
    }
}

impl Shader {
    /// An entry point as GLSL. Which vertex gives a flat value is left to the context.
    pub fn glsl(
        &self,
        stage: Stage,
        entry: &str,
        dialect: GlslOptions,
    ) -> Result<Glsl, ShaderError> {
        self.glsl_with_storage(stage, entry, dialect, &[])
    }

    /// [`Shader::glsl`], with the binding point of each storage buffer, which GLES cannot set later.
    pub fn glsl_with_storage(
        &self,
        stage: Stage,
        entry: &str,
        dialect: GlslOptions,
        storage: &[(Slot, u8)],
    ) -> Result<Glsl, ShaderError> {
        self.guarded().write_glsl(stage, entry, dialect, storage, Repairs::All)
    }

    /// With no repairs it also writes what GLSL would misread, as wgpu does.
    pub(crate) fn write_glsl(
        &self,
        stage: Stage,
        entry: &str,
        dialect: GlslOptions,
        storage: &[(Slot, u8)],
        repairs: Repairs,
    ) -> Result<Glsl, ShaderError> {
        let (module, info) = self.specialize(Language::Glsl(dialect), stage, entry, repairs)?;
        let mut module = module.into_owned();
        if repairs == Repairs::All {
            self.refuse_newer_functions(&module, dialect)?;
        }
        forget_provoking_vertex(&mut module);
        let mut writer_flags = WriterFlags::empty();
        writer_flags.set(WriterFlags::ADJUST_COORDINATE_SPACE, dialect.remap_clip_space);
        writer_flags.set(WriterFlags::DRAW_PARAMETERS, dialect.draw_parameters);
        let version = match dialect.es {
            true => glsl::Version::new_gles(dialect.version),
            false => glsl::Version::Desktop(dialect.version),
        };
        let point =
            |&(Slot { group, binding }, point)| (naga::ResourceBinding { group, binding }, point);
        let binding_map = storage.iter().map(point).collect();
        let options = glsl::Options { version, writer_flags, binding_map, ..Default::default() };
        let pipeline = glsl::PipelineOptions {
            shader_stage: stage.into(),
            entry_point: entry.into(),
            multiview: None,
        };
        let mut source = String::new();
        let write = || {
            glsl::Writer::new(&mut source, &module, &info, &options, &pipeline, bounds_policies())
                .and_then(|mut writer| writer.write())
        };
        let reflection = self
            .translating(write)?
            .map_err(|e| self.untranslatable(format_args!("in GLSL {version}, \"{e}\"")))?;

        let slot = |global: Handle<_>| module.global_variables[global].binding.map(Slot::from);
        let mut blocks = Vec::new();
        for (handle, name) in reflection.uniforms {
            let global = &module.global_variables[handle];
            let is_uniform = global.space == AddressSpace::Uniform;
            let (what, least) = if is_uniform {
                ("a uniform not laid out as std140", 16)
            } else {
                ("a buffer not laid out as std430", 4)
            };
            if repairs == Repairs::All && standard_layout(&module, global.ty, least).is_none() {
                let span = module.global_variables.get_span(handle);
                return Err(self.unsupported(span, format!("in GLSL, {what}")));
            }
            blocks.extend(slot(handle).filter(|_| is_uniform).map(|slot| (name, slot)));
        }
        let textures = reflection.texture_mapping.into_iter().filter_map(|(name, pair)| {
            let sampler = pair.sampler.and_then(slot);
            let texture = slot(pair.texture)?;
            let unchecked_level =
                if dialect.counts_levels() { 0 } else { last_level_loaded(self.module(), texture) };
            Some(GlslTexture { name, texture, sampler, unchecked_level })
        });
        Ok(Glsl { source, blocks, textures: textures.collect() })
    }

    /// naga writes functions of bits in dialects that lack them. Where there is no fine derivative
    /// it writes one that may be coarse, and a fine one cannot be made from that.
    fn refuse_newer_functions(
        &self,
        module: &Module,
        dialect: GlslOptions,
    ) -> Result<(), ShaderError> {
        use naga::MathFunction::*;
        let entries = module.entry_points.iter().map(|entry| &entry.function);
        for function in module.functions.iter().map(|(_, function)| function).chain(entries) {
            for (handle, expression) in function.expressions.iter() {
                let construct = match expression {
                    Expression::Math {
                        fun:
                            fun @ (CountOneBits | CountTrailingZeros | FirstLeadingBit
                            | FirstTrailingBit | ReverseBits | ExtractBits | InsertBits | Frexp
                            | Ldexp | Dot4I8Packed | Dot4U8Packed | Unpack4xI8 | Unpack4xU8),
                        ..
                    } if !dialect.has_bit_functions() => format!("before GLSL 4.00, `{fun:?}`"),
                    Expression::Derivative { ctrl: DerivativeControl::Fine, .. }
                        if dialect.es || dialect.version < 450 =>
                    {
                        "in GLSL ES and before GLSL 4.50, a fine derivative".into()
                    }
                    _ => continue,
                };
                return Err(self.unsupported(function.expressions.get_span(handle), construct));
            }
        }
        Ok(())
    }
}

/// naga refuses `flat, first`, because in GL the provoking vertex is state and not shader text.
fn forget_provoking_vertex(module: &mut Module) {
    let forget = |binding: &mut Option<Binding>| {
        if let Some(Binding::Location { sampling: sampling @ Some(Sampling::First), .. }) = binding
        {
            *sampling = Some(Sampling::Either);
        }
    };
    for entry in &mut module.entry_points {
        entry.function.arguments.iter_mut().for_each(|argument| forget(&mut argument.binding));
    }
    let types: Vec<_> = module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect();
    for (handle, mut ty) in types {
        if let TypeInner::Struct { members, .. } = &mut ty.inner {
            members.iter_mut().for_each(|member| forget(&mut member.binding));
        }
        if ty != module.types[handle] {
            module.types.replace(handle, ty);
        }
    }
}

/// The alignment and size of a type in GLSL, if that puts every value where WGSL does. Arrays,
/// matrices and structs are aligned to at least `least`: 16 in std140, and 4 in std430. naga writes
/// no padding, so `@align`, `@size` and two-row matrices in uniforms would be read wrongly.
fn standard_layout(module: &Module, ty: Handle<Type>, least: u32) -> Option<(u32, u32)> {
    let inner = &module.types[ty].inner;
    let size = inner.size(module.to_ctx());
    match *inner {
        TypeInner::Matrix { rows: VectorSize::Bi, .. } => (least <= 8).then_some((8, size)),
        TypeInner::Matrix { .. } => Some((16, size)),
        TypeInner::Array { base, stride, .. } => {
            let (alignment, element) = standard_layout(module, base, least)?;
            let alignment = alignment.max(least);
            (element.next_multiple_of(alignment) == stride).then_some((alignment, size))
        }
        TypeInner::Struct { ref members, .. } => {
            let (widest, end) =
                members.iter().try_fold((least, 0u32), |(widest, end), member| {
                    let (alignment, size) = standard_layout(module, member.ty, least)?;
                    let is_in_place = end.next_multiple_of(alignment) == member.offset;
                    is_in_place.then_some((widest.max(alignment), member.offset + size))
                })?;
            Some((widest, end.next_multiple_of(widest)))
        }
        _ => Some((size.next_power_of_two(), size)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_members(members: &str) -> Result<Glsl, ShaderError> {
        let source = format!(
            "struct U {{ {members}, last: f32 }}
             @group(1) @binding(2) var<uniform> u: U;
             @fragment fn main() -> @location(0) vec4f {{ return vec4f(u.last); }}"
        );
        let dialect =
            GlslOptions { version: 330, es: false, remap_clip_space: true, draw_parameters: false };
        Shader::parse("u.wgsl", &source)?.glsl(Stage::Fragment, "main", dialect)
    }

    #[test]
    fn a_block_is_reported_by_its_name_in_the_text() {
        let glsl = with_members("a: f32, b: vec2f, m: mat3x3f, c: array<vec4f, 2>, d: vec3f");
        let Glsl { source, blocks, .. } = glsl.unwrap();
        assert_eq!(blocks[0].1, Slot { group: 1, binding: 2 });
        assert!(source.contains(&format!("uniform {}", blocks[0].0)), "{source}");
    }

    #[test]
    fn a_layout_that_std140_would_misread_is_refused_with_its_line() {
        for members in ["m: mat2x2f", "@size(8) a: f32", "a: f32, @align(16) b: f32"] {
            let message = with_members(members).unwrap_err().to_string();
            assert!(message.starts_with("u.wgsl:2") && message.contains("std140"), "{message}");
        }
    }
}
