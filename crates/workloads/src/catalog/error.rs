//! What can be wrong with a selector, and suggestions for mistyped names.

use std::fmt;

use super::MAX_SWEEP;

/// Why a selector gives no scene. Messages quote what was typed with control characters escaped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SelectError {
    /// A scene, a parameter or a choice does not exist.
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    /// The selector is the path of a file that no reader takes.
    #[error("{0:?} is not an .obj, .wgsl or .toml file")]
    UnknownFormat(String),
    /// A file cannot be read, or is wrong.
    #[error(transparent)]
    File(#[from] crate::Message),
    /// A user's shader is wrong.
    #[error(transparent)]
    Shader(#[from] proofmark_shader::ShaderError),
    /// A part after the scene's name has no `=`.
    #[error("expected key=value, found {0:?}")]
    Malformed(String),
    /// A parameter is given twice.
    #[error("`{0}` is set twice")]
    Repeated(String),
    /// A value is of the wrong type or out of range.
    #[error("`{parameter}` must be {expected}, not {given:?}")]
    BadValue {
        /// The parameter's name.
        parameter: String,
        /// What it accepts.
        expected: String,
        /// What was typed.
        given: String,
    },
    /// Sweeps multiply to more than [`MAX_SWEEP`] scenes.
    #[error("the sweep is past the limit of {MAX_SWEEP} scenes")]
    SweepTooLarge,
    /// The values are each allowed, but the scene could not be made from them.
    #[error(transparent)]
    Build(Box<dyn std::error::Error + Send + Sync>),
}

/// A name that is not among the known ones. Its message suggests the nearest and lists them all.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct UnknownName {
    /// What sort of thing was to be named, such as `scene`.
    pub what: String,
    /// What was typed.
    pub given: String,
    /// The names that exist.
    pub known: Vec<String>,
}

impl UnknownName {
    /// `given` is not the name of any `what`.
    pub fn new<'a>(what: &str, given: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known = known.into_iter().map(String::from).collect();
        Self { what: what.into(), given: given.into(), known }
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown {} {:?}", self.what, self.given)?;
        if let Some(name) = nearest_name(&self.given, self.known.iter().map(String::as_str)) {
            write!(f, "; did you mean `{name}`?")?;
        }
        match self.known.as_slice() {
            [] => write!(f, " (there are none)"),
            known => write!(f, " (choose from {})", known.join(", ")),
        }
    }
}

/// The known name most like `given`, whatever its case, unless none is like it at all.
pub fn nearest_name<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LEAST_SIMILARITY: f64 = 0.7;
    let given = given.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&given, &name.to_lowercase()), name))
        .filter(|&(similarity, _)| similarity >= LEAST_SIMILARITY)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, name)| name)
}
