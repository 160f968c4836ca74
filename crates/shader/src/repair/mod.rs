//! Repairs a module, so that what naga writes for it means what WGSL says.
//!
//! The raw backends get every repair. wgpu gets none, unless a failure is being explained.

mod find;
mod ir;
mod misfolds;
mod operations;
mod range;
mod rewrite;
mod texture_load;

use std::fmt;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, Span};
use serde::{Deserialize, Serialize};

pub(crate) use self::texture_load::last_level_loaded;
use crate::{Language, Shader, ShaderError};

/// Something in WGSL that naga gets wrong. It displays as what naga does with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Construct {
    /// A constant expression that naga has folded to another value than WGSL's.
    Constant,
    /// A constant vector with a zero vector or a named one among its arguments.
    NestedConstant,
    /// A value of a loop's body that its `continuing` uses.
    Continuing,
    /// `/` or `%` of integers.
    Division,
    /// A conversion of a float to an integer.
    FloatToInteger,
    /// `<<` or `>>`.
    Shift,
    /// `pack4x8snorm`, `pack4x8unorm`, `pack2x16snorm` or `pack2x16unorm`.
    PackNormalized,
    /// `pack4xU8` or `pack4xU8Clamp`.
    PackBytes,
    /// `unpack4x8snorm` or `unpack2x16snorm`, in a GLSL that lacks it.
    UnpackSigned,
    /// `abs` of a `u32`.
    UnsignedAbs,
    /// `countLeadingZeros`, in a GLSL that has no functions of bits.
    LeadingZeros,
    /// A function whose result is `lowp` or `mediump` in GLSL ES.
    LowPrecision,
    /// `textureLoad`.
    TextureLoad,
}

impl fmt::Display for Construct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Constant => "folds a constant expression to a wrong value",
            Self::NestedConstant => "writes invalid SPIR-V for a constant vector within a vector",
            Self::Continuing => "loses the value of a `let` that `continuing` uses, in the loop",
            Self::Division => "leaves an integer division by zero, or its overflow, undefined",
            Self::FloatToInteger => "does not clamp a float that is converted to an integer",
            Self::Shift => "leaves a shift by 32 or more undefined",
            Self::PackNormalized => "leaves the rounding of a `pack` function's tie to the driver",
            Self::PackBytes => "leaves out the brackets around `pack4xU8`",
            Self::UnpackSigned => "lets an `unpack` function give less than -1",
            Self::UnsignedAbs => "takes `abs` of a `u32` as if it were signed",
            Self::LeadingZeros => "computes `countLeadingZeros` with an inexact logarithm",
            Self::LowPrecision => "computes on with the low precision of a function of GLSL ES",
            Self::TextureLoad => "leaves a `textureLoad` outside its texture to the driver",
        })
    }
}

/// The repair of one construct, wherever it is on one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Repair {
    /// What is repaired.
    pub construct: Construct,
    /// Its line, from 1.
    pub line: u32,
}

impl Shader {
    /// Where [`Shader::for_wgpu`] may not mean what WGSL says, once it is in `language`. Most of
    /// these matter only for some values, so it takes a drawing to show that one does.
    pub fn possible_repairs(&self, language: Language) -> Vec<Repair> {
        let (Ok(plain), right) = (self.for_wgpu(), self.guarded()) else { return Vec::new() };
        let (module, line) = (plain.module(), plain.lines());
        let misfold = misfolds::first(right.module(), module);
        let misfold = misfold.map(|span| (Construct::Constant, right.line(span)));
        let globals = &module.global_expressions;
        let nested = (globals.iter().map(|(id, _)| id))
            .filter(|&id| {
                language == Language::SpirV && find::is_nested_constant(module, globals, id)
            })
            .map(|id| (Construct::NestedConstant, line(globals.get_span(id))));
        let sites = (ir::functions(module).zip(find::infos(module, plain.info())))
            .flat_map(|(function, info)| find::sites(module, function, info, language))
            .map(|site| (site.construct, line(site.span)));
        let all = misfold.into_iter().chain(nested).chain(sites);
        let mut all: Vec<_> = all.map(|(construct, line)| Repair { construct, line }).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Makes some of [`Shader::possible_repairs`] in [`Shader::for_wgpu`], to see whether they matter.
    pub fn repair_for_wgpu(
        &mut self,
        language: Language,
        repairs: &[Repair],
    ) -> Result<(), ShaderError> {
        let of_constants = [Construct::Constant, Construct::NestedConstant];
        if repairs.iter().any(|repair| of_constants.contains(&repair.construct)) {
            self.for_wgpu = None;
        }
        let plain = self.for_wgpu()?;
        let line = plain.lines();
        let is_chosen = |construct, span| repairs.contains(&Repair { construct, line: line(span) });
        if let Some((module, info)) =
            plain.repaired(plain.module(), plain.info(), language, &is_chosen)?
        {
            self.for_wgpu = Some(Ok(Box::new(plain.with_module(module, info))));
        }
        Ok(())
    }

    /// [`Shader::line`], for many spans.
    fn lines(&self) -> impl Fn(Span) -> u32 + use<> {
        let breaks: Vec<_> = self.source().match_indices('\n').map(|(offset, _)| offset).collect();
        move |span| {
            let start = span.to_range().unwrap_or_default().start;
            1 + breaks.partition_point(|&offset| offset < start) as u32
        }
    }

    /// `module` with the chosen sites repaired; `None` if it has none.
    pub(crate) fn repaired(
        &self,
        module: &Module,
        info: &ModuleInfo,
        language: Language,
        is_chosen: &dyn Fn(Construct, Span) -> bool,
    ) -> Result<Option<(Module, ModuleInfo)>, ShaderError> {
        let mut repaired = None;
        let all = ir::functions(module).zip(find::infos(module, info));
        let mut handles = module.functions.iter().map(|(handle, _)| handle);
        for (position, (function, info)) in all.enumerate() {
            let (handle, mut sites) =
                (handles.next(), find::sites(module, function, info, language));
            sites.retain(|site| is_chosen(site.construct, site.span));
            if sites.is_empty() {
                continue;
            }
            let new: &mut Module = repaired.get_or_insert_with(|| module.clone());
            let function =
                rewrite::rewrite(module, function, info, sites, language, &mut new.types);
            match handle {
                Some(handle) => new.functions[handle] = function,
                None => new.entry_points[position - module.functions.len()].function = function,
            }
        }
        let Some(module) = repaired else { return Ok(None) };
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
        let info = info.map_err(|error| {
            self.untranslatable(format_args!("the repair of naga's output ({error})"))
        })?;
        Ok(Some((module, info)))
    }
}
