//! Tiny scenes that each isolate one rule of rendering, so that a failure names the feature.

mod answers;
mod blending;
mod builtins;
mod coverage;
mod depth;
mod inputs;
mod interpolation;
mod language;
mod optimizers;
pub mod sketch;
mod targets;
mod textures;

use std::sync::LazyLock;

use proofmark_scene::Scene;

use crate::{Parameter, SceneKind, SelectError, Setup, Values};
use sketch::Sketch;

/// The name of the kind, which alone stands for every probe.
pub const NAME: &str = "probes";
const ALL: &str = "all";

/// The name of a rule, and what draws its probe.
type Probe = (&'static str, fn(&mut Sketch));

fn probes() -> impl Iterator<Item = &'static Probe> {
    let groups = [
        coverage::PROBES,
        depth::PROBES,
        blending::PROBES,
        interpolation::PROBES,
        inputs::PROBES,
        textures::PROBES,
        targets::PROBES,
        builtins::PROBES,
        language::PROBES,
        optimizers::PROBES,
    ];
    groups.into_iter().flatten()
}

pub fn kind() -> SceneKind {
    static RULES: LazyLock<Vec<&str>> =
        LazyLock::new(|| [ALL].into_iter().chain(probes().map(|probe| probe.0)).collect());
    SceneKind {
        name: NAME,
        description: "Tiny scenes of one rule each, with a size and samples of their own",
        parameters: vec![Parameter::choice("rule", &RULES, "The rule to probe")],
        build,
    }
}

/// The selector of every probe, if `values` asks for all of them.
pub fn expand(values: &Values) -> Option<Vec<String>> {
    let selectors = probes().map(|(rule, _)| format!("{NAME}:rule={rule}"));
    (values.choice("rule") == ALL).then(|| selectors.collect())
}

fn build(values: &Values, _: &Setup) -> Result<Box<dyn Scene>, SelectError> {
    let several = "`probes` is many scenes; name one, such as probes:rule=shared-edges";
    let (_, draw) = probes()
        .find(|(rule, _)| *rule == values.choice("rule"))
        .ok_or_else(|| SelectError::Build(several.into()))?;
    let mut sketch = Sketch::new();
    draw(&mut sketch);
    Ok(Box::new(sketch.finish()))
}
