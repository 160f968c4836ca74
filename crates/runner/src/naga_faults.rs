//! Names naga as the cause of a failure on a wgpu backend, when a drawing shows that it is.
//!
//! The same backend draws the scene again, with repairs in its shaders. If that cures it, a search
//! finds the repairs without which it still goes wrong.

use proofmark_results::{Case, Verdict};
use proofmark_scene::{ShaderId, ValidResources};
use proofmark_shader::{Construct, Language};

use crate::BackendKind;
use crate::worker::ShaderRepair;

/// The most repairs that a diagnosis names. Each costs a search.
const MOST_NAMED: usize = 3;

/// Draws with some repairs, and tells whether nothing was wrong; `None` if that cannot be told.
type Draw<'a, T> = dyn FnMut(&[T]) -> Option<bool> + 'a;

/// Whether naga's faults reach the backend of `case`. The others repair them.
pub fn reach(case: &Case) -> bool {
    case.backend.parse().is_ok_and(|backend: BackendKind| !backend.repairs_naga())
}

/// What to say of naga, before the diagnosis of a case that ended in `verdict`.
pub fn explain(
    case: &Case,
    verdict: Verdict,
    resources: &ValidResources,
    language: Language,
    draw: &mut Draw<ShaderRepair>,
) -> Option<String> {
    if !reach(case) || !matches!(verdict, Verdict::Fail | Verdict::Crash | Verdict::Timeout) {
        return None;
    }
    let mut possible = Vec::new();
    for shader in 0..resources.shaders.len() as u32 {
        let repairs = resources.shader(ShaderId(shader)).possible_repairs(language);
        possible.extend(repairs.into_iter().map(|repair| ShaderRepair { shader, repair }));
    }
    // A try that hangs costs the whole time limit, so it is made only where a loop could be the cause.
    let may_hang = |it: &ShaderRepair| {
        matches!(it.repair.construct, Construct::Constant | Construct::Continuing)
    };
    if verdict == Verdict::Timeout && !possible.iter().any(may_hang) {
        return None;
    }
    let Some((needed, is_all)) = needed(&possible, draw) else {
        let has_wrong_image = case.pixels.as_ref().is_some_and(|pixels| pixels.failed_pixels > 0);
        return has_wrong_image.then(|| beyond_repair(resources, language))?;
    };
    let describe = |ShaderRepair { shader, repair }: ShaderRepair| {
        let name = resources.shader(ShaderId(shader)).name();
        format!("{} at {name}:{}", repair.construct, repair.line)
    };
    let faults = needed.into_iter().rev().map(describe).collect::<Vec<_>>().join(", and ");
    let more = if is_all { "" } else { ", and more" };
    Some(format!("naga {faults}{more} (with that repaired, {} draws no wrong pixel)", case.backend))
}

/// Those of `possible` that a cure needs, the last first, and whether they are all that it needs.
/// `None` if they are no cure, or none is needed.
fn needed<T: Copy>(mut possible: &[T], draw: &mut Draw<T>) -> Option<(Vec<T>, bool)> {
    if possible.is_empty() || !draw(possible)? {
        return None;
    }
    let mut needed = Vec::new();
    // The first try has no repair, so a crash that does not come again is not laid to naga.
    while !draw(&needed)? {
        if needed.len() == MOST_NAMED || possible.is_empty() {
            return Some((needed, false));
        }
        let (mut too_few, mut enough) = (0, possible.len());
        while enough - too_few > 1 {
            let count = too_few.midpoint(enough);
            let is_cure = draw(&[&possible[..count], &needed].concat())?;
            *(if is_cure { &mut enough } else { &mut too_few }) = count;
        }
        needed.push(possible[too_few]);
        possible = &possible[..too_few];
    }
    (!needed.is_empty()).then_some((needed, true))
}

/// What naga writes wrongly in a way that has no repair, so that the raw backend refuses it.
fn beyond_repair(resources: &ValidResources, language: Language) -> Option<String> {
    let refusal = resources.pipelines.iter().find_map(|pipeline| {
        let shader = resources.shader(pipeline.shader);
        pipeline
            .entries()
            .into_iter()
            .find_map(|(stage, it)| shader.file(language, stage, it).err())
    })?;
    Some(format!("naga's translation of this shader cannot be relied on ({refusal})"))
}

#[cfg(test)]
mod tests {
    use super::needed;

    #[test]
    fn only_what_a_cure_needs_is_named() {
        let possible: Vec<u32> = (0..20).collect();
        let search = |faults: &[u32]| {
            needed(&possible, &mut |made| Some(faults.iter().all(|fault| made.contains(fault))))
        };
        assert_eq!(search(&[7]), Some((vec![7], true)));
        assert_eq!(search(&[0, 19]), Some((vec![19, 0], true)));
        assert_eq!(search(&[1, 2, 3, 4]), Some((vec![4, 3, 2], false)));
        assert_eq!(search(&[7, 99]), None, "something else is wrong too");
        assert_eq!(search(&[]), None, "the failure did not come again");
    }
}
