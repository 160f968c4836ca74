//! Translation to SPIR-V, and what it shares with the translation to GLSL. Neither needs a GPU.

use std::borrow::Cow;

use naga::back::{pipeline_constants, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::ModuleInfo;
use serde::{Deserialize, Serialize};

use crate::{GlslOptions, Shader, ShaderError, Stage, catch_panic};

/// The form in which a driver gets shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    /// As they were written.
    Wgsl,
    /// SPIR-V.
    SpirV,
    /// A dialect of GLSL.
    Glsl(GlslOptions),
}

/// Which of naga's faults a translation repairs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repairs {
    All,
    None,
}

/// The code that naga may add to guard a shader at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuntimeChecks {
    /// Clamps indices and texel addresses.
    pub bounds: bool,
    /// Counts iterations, so that a driver cannot assume that a loop ends.
    pub loop_bounding: bool,
    /// Gives integer division by zero the result that WGSL defines.
    pub integer_division: bool,
}

/// The checks of every backend. naga's GLSL has neither index clamping nor loop bounding, so work
/// is equal only with both off; [`Shader::guarded`] clamps indices for all alike. Division stays
/// guarded because its result is part of the language, though naga guards it in SPIR-V only.
///
/// The raw backends get `textureLoad` clamped by a repair. wgpu-gl cannot be told to drop its own
/// guard on it, which it adds from GL 4.3 up.
pub const RUNTIME_CHECKS: RuntimeChecks =
    RuntimeChecks { bounds: false, loop_bounding: false, integer_division: true };

/// Those that need no feature of the device's, and sample shading. Given a free choice, naga packs
/// bytes with 8-bit integers and dot-product instructions, which the device was not opened with.
const SPIRV_CAPABILITIES: [spv::Capability; 7] = {
    use spv::Capability::*;
    [Matrix, Shader, Sampled1D, Image1D, ImageQuery, DerivativeControl, SampleRateShading]
};

pub(crate) fn bounds_policies() -> BoundsCheckPolicies {
    let policy = match RUNTIME_CHECKS.bounds {
        true => BoundsCheckPolicy::Restrict,
        false => BoundsCheckPolicy::Unchecked,
    };
    BoundsCheckPolicies { index: policy, buffer: policy, image_load: policy, binding_array: policy }
}

impl Shader {
    /// An entry point in `language` as the raw backends give it to drivers, as the contents and the
    /// usual extension of a file.
    pub fn file(
        &self,
        language: Language,
        stage: Stage,
        entry: &str,
    ) -> Result<(Vec<u8>, &'static str), ShaderError> {
        self.guarded().write_file(language, stage, entry, Repairs::All)
    }

    /// The same as wgpu translates it, with no fault of naga's repaired. wgpu's own translation
    /// differs in its bindings.
    pub fn wgpu_file(
        &self,
        language: Language,
        stage: Stage,
        entry: &str,
    ) -> Result<(Vec<u8>, &'static str), ShaderError> {
        self.for_wgpu()?.write_file(language, stage, entry, Repairs::None)
    }

    fn write_file(
        &self,
        language: Language,
        stage: Stage,
        entry: &str,
        repairs: Repairs,
    ) -> Result<(Vec<u8>, &'static str), ShaderError> {
        Ok(match language {
            Language::Wgsl => (self.source().into(), "wgsl"),
            Language::SpirV => {
                let words = self.write_spirv(stage, entry, repairs)?;
                (words.into_iter().flat_map(u32::to_le_bytes).collect(), "spv")
            }
            Language::Glsl(dialect) => {
                let extension = if stage == Stage::Vertex { "vert" } else { "frag" };
                (self.write_glsl(stage, entry, dialect, &[], repairs)?.source.into(), extension)
            }
        })
    }

    /// An entry point as SPIR-V 1.3, under its own name, with `@group` as the descriptor set.
    /// Y is left pointing up, for a viewport of negative height.
    pub fn spirv(&self, stage: Stage, entry: &str) -> Result<Vec<u32>, ShaderError> {
        self.guarded().write_spirv(stage, entry, Repairs::All)
    }

    fn write_spirv(
        &self,
        stage: Stage,
        entry: &str,
        repairs: Repairs,
    ) -> Result<Vec<u32>, ShaderError> {
        let (module, info) = self.specialize(Language::SpirV, stage, entry, repairs)?;
        let options = spv::Options {
            lang_version: (1, 3),
            flags: spv::WriterFlags::LABEL_VARYINGS | spv::WriterFlags::CLAMP_FRAG_DEPTH,
            capabilities: Some(SPIRV_CAPABILITIES.into_iter().collect()),
            bounds_check_policies: bounds_policies(),
            force_loop_bounding: RUNTIME_CHECKS.loop_bounding,
            emit_int_div_checks: RUNTIME_CHECKS.integer_division,
            ..Default::default()
        };
        let pipeline =
            spv::PipelineOptions { shader_stage: stage.into(), entry_point: entry.into() };
        self.translating(|| spv::write_vec(&module, &info, &options, Some(&pipeline)))?
            .map_err(|error| self.untranslatable(format_args!("in SPIR-V, \"{error}\"")))
    }

    /// The module as a writer gets it for one entry point, with each `override` at its default.
    pub(crate) fn specialize(
        &self,
        language: Language,
        stage: Stage,
        entry: &str,
        repairs: Repairs,
    ) -> Result<(Cow<'_, naga::Module>, Cow<'_, ModuleInfo>), ShaderError> {
        self.entry_index(stage, entry)?;
        let (module, info, entry) = (self.module(), self.info(), Some((stage.into(), entry)));
        let plain = self
            .translating(|| {
                pipeline_constants::process_overrides(module, info, entry, &<_>::default())
            })?
            .map_err(|error| ShaderError::Invalid(format!("{}: {error}", self.name())))?;
        let repaired =
            self.repaired(&plain.0, &plain.1, language, &|_, _| repairs == Repairs::All)?;
        Ok(repaired.map_or(plain, |(module, info)| (Cow::Owned(module), Cow::Owned(info))))
    }

    /// Calls one of naga's writers, or a step on the way to one.
    pub(crate) fn translating<T>(&self, step: impl FnOnce() -> T) -> Result<T, ShaderError> {
        catch_panic(step).map_err(|message| ShaderError::Naga {
            place: self.name().into(),
            problem: format!("naga panics as it translates the shader: {message}"),
        })
    }

    /// The refusal of something for which naga gives no line.
    pub(crate) fn untranslatable(&self, construct: impl ToString) -> ShaderError {
        ShaderError::Unsupported { place: self.name().into(), construct: construct.to_string() }
    }
}
