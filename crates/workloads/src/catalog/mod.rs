//! The kinds of scene, and the selectors that name them.

mod error;
mod parameter;
mod selector;
mod tuning;

use std::path::Path;

use proofmark_scene::{Output, Scene, Size};
use serde::{Deserialize, Serialize};

pub use error::{SelectError, UnknownName, nearest_name};
pub use parameter::{Domain, Parameter, Value, Values};
pub use tuning::Tuning;

use crate::{files, probes, random_shader, scenes};
use selector::Selector;

/// The most scenes that one selector's sweeps may stand for.
pub const MAX_SWEEP: usize = 1000;

/// What a run decides for all of its scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Setup {
    /// The size of the output.
    pub size: Size,
    /// The source of everything random in a scene.
    pub seed: u64,
    /// Samples per pixel of the output.
    pub samples: u32,
}

impl Setup {
    /// Seed 0 and one sample per pixel.
    pub fn new(size: Size) -> Self {
        Self { size, seed: 0, samples: 1 }
    }

    /// The output that a scene should declare.
    pub fn output(&self) -> Output {
        Output { samples: self.samples, ..Output::new(self.size) }
    }
}

/// Makes a scene from checked values.
pub type BuildScene = fn(&Values, &Setup) -> Result<Box<dyn Scene>, SelectError>;

/// A family of scenes.
#[derive(Clone, Debug)]
pub struct SceneKind {
    /// The first part of its selectors.
    pub name: &'static str,
    /// One line on what it draws and stresses.
    pub description: &'static str,
    /// What a selector may set.
    pub parameters: Vec<Parameter>,
    /// Makes one of the family.
    pub build: BuildScene,
}

/// The kinds that selectors can name.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    kinds: Vec<SceneKind>,
    formats: Vec<SceneKind>,
}

impl Catalog {
    /// Proofmark's own scenes, and its readers of scene files.
    pub fn builtin() -> Self {
        Self { kinds: scenes::kinds(), formats: files::kinds() }
            .with(probes::kind())
            .with(random_shader::kind())
    }

    /// Adds `kind`, in place of any other of its name.
    #[must_use]
    pub fn with(mut self, kind: SceneKind) -> Self {
        self.kinds.retain(|other| other.name != kind.name);
        self.kinds.push(kind);
        self
    }

    /// Every kind, in the order added.
    pub fn kinds(&self) -> &[SceneKind] {
        &self.kinds
    }

    /// The kinds that are read from files. Each is named by its extension, such as `.obj`.
    pub fn formats(&self) -> &[SceneKind] {
        &self.formats
    }

    /// What to run when no scene is named: each kind with its defaults, but for the probes and the
    /// random shader.
    pub fn default_selectors(&self) -> Vec<String> {
        let names = self.kinds.iter().map(|kind| kind.name);
        names
            .filter(|&name| ![probes::NAME, random_shader::NAME].contains(&name))
            .map(String::from)
            .collect()
    }

    /// The selectors of the single scenes that `selector` stands for, each checked but not built.
    /// A sweep such as `balls:count=10,20` gives one for each combination of values, and `probes`
    /// one for each rule.
    pub fn expand(&self, selector: &str) -> Result<Vec<String>, SelectError> {
        let parsed = self.parse(selector)?;
        if parsed.sweeps().all(|(_, values)| values.len() == 1) {
            let values = Values::parse(&parsed)?;
            let suite =
                if parsed.kind.name == probes::NAME { probes::expand(&values) } else { None };
            return Ok(suite.unwrap_or_else(|| vec![selector.into()]));
        }
        let mut selectors = vec![parsed.head.to_owned()];
        for (key, values) in parsed.sweeps() {
            if selectors.len() * values.len() > MAX_SWEEP {
                return Err(SelectError::SweepTooLarge);
            }
            let longer = |start| values.iter().map(move |value| format!("{start}:{key}={value}"));
            selectors = selectors.iter().flat_map(longer).collect();
        }
        for selector in &selectors {
            Values::parse(&self.parse(selector)?)?;
        }
        Ok(selectors)
    }

    /// The file that `selector` names, if it names one.
    pub fn file<'a>(&'a self, selector: &'a str) -> Option<&'a Path> {
        let Selector { kind, head, .. } = self.parse(selector).ok()?;
        self.formats.iter().any(|format| format.name == kind.name).then(|| Path::new(head))
    }

    /// Builds the one scene that `selector` names.
    pub fn build(&self, selector: &str, setup: &Setup) -> Result<Box<dyn Scene>, SelectError> {
        let parsed = self.parse(selector)?;
        (parsed.kind.build)(&Values::parse(&parsed)?, setup)
    }

    fn parse<'a>(&'a self, selector: &'a str) -> Result<Selector<'a>, SelectError> {
        Selector::parse(selector, &self.kinds, &self.formats)
    }
}
