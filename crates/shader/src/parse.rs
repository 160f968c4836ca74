//! From WGSL text to a validated naga module that means what the text says.

use naga::valid::ModuleInfo;

use crate::front::{self, Refusal, Rules};
use crate::tokens::tokens;
use crate::{bulk, constants};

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

/// A parsed and validated WGSL module.
#[derive(Debug)]
pub struct Shader {
    name: String,
    source: String,
    module: naga::Module,
    info: ModuleInfo,
    clamped: Option<Box<Shader>>,
    /// What wgpu gets, where that is not [`Shader::guarded`].
    pub(crate) for_wgpu: Option<Result<Box<Shader>, ShaderError>>,
}

impl Shader {
    /// Parses and validates `source`. `name` stands for the file in messages.
    pub fn parse(name: &str, source: &str) -> Result<Self, ShaderError> {
        Self::within_limits(name, source, |tokens| Self::parse_both_forms(name, source, tokens))
    }

    /// The same for a caller that only asks about entry points and bindings, with naga run once
    /// where it can be. Indices may be left unclamped, so the result must not be drawn.
    pub fn parse_for_reflection(name: &str, source: &str) -> Result<Self, ShaderError> {
        Self::within_limits(name, source, |tokens| {
            let text = constants::replace(source, &constants::compute(source, tokens, false));
            Self::compile(name, text, Rules::Wgsl)
                .or_else(|_| Self::parse_both_forms(name, source, tokens))
        })
    }

    /// Holds `source` to the limits, and calls `parse` with its tokens on a stack that is large enough.
    fn within_limits(
        name: &str,
        source: &str,
        parse: impl Fn(&[&str]) -> Result<Self, ShaderError> + Sync,
    ) -> Result<Self, ShaderError> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(ShaderError::TooLong(name.into()));
        }
        let parse = || {
            let tokens = tokens(source);
            bulk::check_text(source, &tokens).map_err(|(construct, line)| {
                ShaderError::PastLimit { place: format!("{name}:{line}"), construct }
            })?;
            parse(&tokens)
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

    fn parse_both_forms(name: &str, source: &str, tokens: &[&str]) -> Result<Self, ShaderError> {
        let written = Self::compile(name, source.into(), Rules::Naga);
        let computed = constants::compute(source, tokens, written.is_err());
        let written = match written {
            Ok(shader) if computed.is_empty() => return shader.with_clamps(Rules::Naga),
            written => written,
        };
        let text = constants::replace(source, &computed);
        let shader = match (Self::compile(name, text, Rules::Wgsl), &written) {
            (Ok(shader), _) => shader.with_clamps(Rules::Wgsl)?,
            // Of two reports of one mistake, take that which quotes the user's own text.
            (Err(refusal), Err(first)) if first.summary == refusal.summary => {
                return Err(first.error(name));
            }
            (Err(refusal), _) => return Err(refusal.error(name)),
        };
        let for_wgpu = match written {
            Ok(written) => Ok(written.clamp_indices(Rules::Naga)?.unwrap_or(written).into()),
            Err(refusal) => Err(refusal.locate_panic(source, &computed).of_valid_shader(name)),
        };
        Ok(Self { for_wgpu: Some(for_wgpu), ..shader })
    }

    pub(crate) fn compile(name: &str, source: String, rules: Rules) -> Result<Self, Refusal> {
        let (module, info) = front::compile(name, &source, rules)?;
        Ok(Self { name: name.into(), source, module, info, clamped: None, for_wgpu: None })
    }

    fn with_clamps(self, rules: Rules) -> Result<Self, ShaderError> {
        Ok(Self { clamped: self.clamp_indices(rules)?.map(Box::new), ..self })
    }

    /// The same text with another module, whose spans are those of this one's.
    pub(crate) fn with_module(&self, module: naga::Module, info: ModuleInfo) -> Self {
        let (name, source) = (self.name.clone(), self.source.clone());
        Self { name, source, module, info, clamped: None, for_wgpu: None }
    }

    /// The shader as the raw backends start from it: the same, with every index clamped to its range.
    pub fn guarded(&self) -> &Self {
        self.clamped.as_deref().unwrap_or(self)
    }

    /// What naga makes of the text on its own, as in any program that uses wgpu, with every index
    /// clamped. Fails if naga refuses the shader, which is valid, or panics on it.
    pub fn for_wgpu(&self) -> Result<&Self, ShaderError> {
        self.for_wgpu.as_ref().map_or(Ok(self.guarded()), |it| it.as_deref().map_err(Clone::clone))
    }

    /// The name given to [`Shader::parse`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that the module's spans index. It has the user's lines, but constant expressions are
    /// replaced by their values.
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
