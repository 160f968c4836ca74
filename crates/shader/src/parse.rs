//! From WGSL text to a validated naga module.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::bulk;

/// The longest shader accepted.
pub const MAX_SOURCE_BYTES: usize = 1 << 20;
/// Enough for naga to recurse through any shader that [`bulk`] lets by, in a debug build too.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 512 << 20 } else { 64 << 20 };

/// A programmable stage of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Runs once per vertex.
    Vertex,
    /// Runs once per covered pixel.
    Fragment,
}

impl From<Stage> for naga::ShaderStage {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Vertex => Self::Vertex,
            Stage::Fragment => Self::Fragment,
        }
    }
}

/// Why a shader cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ShaderError {
    /// The text is not valid WGSL. Holds naga's diagnostic, with file and line.
    #[error("{0}")]
    Invalid(String),
    /// The text is longer than [`MAX_SOURCE_BYTES`].
    #[error("{0} is longer than the limit of {MAX_SOURCE_BYTES} bytes")]
    TooLong(String),
    /// No entry point has the name and stage asked for.
    #[error("{shader} has no {stage:?} entry point named `{entry}`")]
    NoEntryPoint {
        /// The shader's name.
        shader: String,
        /// The stage asked for.
        stage: Stage,
        /// The name asked for.
        entry: String,
    },
    /// Valid WGSL that Proofmark does not run.
    #[error("{place}: {construct} is not supported")]
    Unsupported {
        /// `file:line`, or the file alone.
        place: String,
        /// What was found there.
        construct: String,
    },
    /// The shader is larger or more deeply nested than a documented limit allows.
    #[error("{place}: {construct} is not supported")]
    PastLimit {
        /// `file:line`, or the file alone.
        place: String,
        /// What was found there.
        construct: String,
    },
    /// naga panics on the shader, or refuses it through no fault of its author's.
    #[error("{place}: {problem}")]
    Naga {
        /// `file:line`, or the file alone.
        place: String,
        /// What naga does, with naga named.
        problem: String,
    },
}

impl ShaderError {
    /// Whether the shader may be sound, and it is Proofmark or naga that falls short.
    pub fn is_shortcoming(&self) -> bool {
        matches!(self, Self::Unsupported { .. } | Self::Naga { .. })
    }
}

fn too_bulky(place: &str, construct: String) -> ShaderError {
    ShaderError::PastLimit { place: place.into(), construct }
}

/// A parsed and validated WGSL module.
#[derive(Debug)]
pub struct Shader {
    name: String,
    source: String,
    module: naga::Module,
    info: ModuleInfo,
    clamped: Option<Box<Shader>>,
}

impl Shader {
    /// Parses and validates `source`. `name` stands for the file in messages.
    pub fn parse(name: &str, source: &str) -> Result<Self, ShaderError> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(ShaderError::TooLong(name.into()));
        }
        let parse = || {
            bulk::check_text(source)
                .map_err(|(construct, line)| too_bulky(&format!("{name}:{line}"), construct))?;
            let shader = Self::validate(name, source.into())?;
            Ok(Self { clamped: shader.clamp_indices()?.map(Box::new), ..shader })
        };
        std::thread::scope(|scope| {
            match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, parse) {
                Ok(thread) => {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                // Where there is no room for that stack, the caller's does for most shaders.
                Err(_) => parse(),
            }
        })
    }

    pub(crate) fn validate(name: &str, source: String) -> Result<Self, ShaderError> {
        let module = naga::front::wgsl::parse_str(&source)
            .map_err(|error| ShaderError::Invalid(error.emit_to_string_with_path(&source, name)))?;
        bulk::check_types(&module).map_err(|construct| too_bulky(name, construct))?;
        // naga counts this as optional, though it is core WGSL.
        let info = Validator::new(ValidationFlags::all(), Capabilities::LINEAR_INTERPOLATION)
            .validate(&module)
            .map_err(|error| ShaderError::Invalid(error.emit_to_string_with_path(&source, name)))?;
        Ok(Self { name: name.into(), source, module, info, clamped: None })
    }

    /// The shader as drivers get it: the same, with every index clamped to its range.
    pub fn guarded(&self) -> &Self {
        self.clamped.as_deref().unwrap_or(self)
    }

    /// The name given to [`Shader::parse`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The WGSL text.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// naga's IR.
    pub fn module(&self) -> &naga::Module {
        &self.module
    }

    /// What naga's validator learned: expression types and the use of globals.
    pub fn info(&self) -> &ModuleInfo {
        &self.info
    }

    /// The position of an entry point in [`naga::Module::entry_points`].
    pub fn entry_index(&self, stage: Stage, entry: &str) -> Result<usize, ShaderError> {
        let entries = &self.module.entry_points;
        entries.iter().position(|e| e.stage == stage.into() && e.name == entry).ok_or_else(|| {
            ShaderError::NoEntryPoint { shader: self.name.clone(), stage, entry: entry.into() }
        })
    }

    /// The line, counted from 1, on which `span` starts.
    pub fn line(&self, span: naga::Span) -> u32 {
        span.location(&self.source).line_number
    }

    /// The refusal of `construct`, found at `span`.
    pub fn unsupported(&self, span: naga::Span, construct: impl Into<String>) -> ShaderError {
        let place = format!("{}:{}", self.name, self.line(span));
        ShaderError::Unsupported { place, construct: construct.into() }
    }
}
