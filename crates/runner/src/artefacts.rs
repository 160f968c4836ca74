//! The files that show a case: its images and, for a failure, its shaders as the driver got them.
//!
//! A file's name ends in a hash of its contents. So equal images are saved once, and no two runs
//! that are merged disagree about a name.

use std::collections::BTreeSet;

use proofmark_results::{Case, Images, Store, StoreError, Verdict};
use proofmark_scene::{Image, ValidResources};
use proofmark_shader::Language;

use crate::{Examination, RunError, fingerprint, naga_faults, png};

/// Text that is safe in a file's name and in a URL.
fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").chars().take(48).collect()
}

fn save(
    store: &Store,
    name: String,
    bytes: impl FnOnce() -> Vec<u8>,
) -> Result<String, StoreError> {
    let name = format!("images/{name}");
    if !store.folder().join(&name).exists() {
        store.write(&name, &bytes())?;
    }
    Ok(name)
}

/// Records `examination` in `case`, and returns its verdict. Its images are saved unless it passed
/// and `keep_images` is off.
pub fn attach(
    store: &Store,
    case: &mut Case,
    examination: Examination,
    keep_images: bool,
) -> Result<Verdict, RunError> {
    let Examination { verdict, diagnosis, mut pixels, actual, reference, mask } = examination;
    let (scene, backend) = (slug(&case.workload.scene), slug(&case.backend));
    let image = |role: &str, image: &Image| {
        let name = format!("{scene}-{role}-{}.png", fingerprint::of_images([image]));
        save(store, name, || png::encode(image))
    };
    if keep_images || verdict != Verdict::Pass {
        pixels.images = Images {
            actual: Some(image(&format!("{backend}-actual"), &actual)?),
            reference: Some(image("reference", &reference)?),
            mask: mask.map(|mask| image(&format!("{backend}-mask"), &mask)).transpose()?,
        };
    }
    (case.diagnosis, case.pixels) = (diagnosis, Some(pixels));
    Ok(verdict)
}

/// Saves each entry point of the scene in `language`.
pub fn save_shaders(
    store: &Store,
    case: &Case,
    resources: &ValidResources,
    language: Language,
) -> Result<Vec<String>, StoreError> {
    let mut names = BTreeSet::new();
    for pipeline in &resources.pipelines {
        let shader = resources.shader(pipeline.shader);
        for (stage, entry) in pipeline.entries() {
            let file = match naga_faults::reach(case) {
                true => shader.wgpu_file(language, stage, entry),
                false => shader.file(language, stage, entry),
            };
            // A shader that does not translate never reached the driver.
            let Ok((bytes, extension)) = file else { continue };
            let (scene, hash) = (slug(&case.workload.scene), fingerprint::of_bytes(&bytes));
            let name = format!("{scene}-{}-{hash}.{extension}", slug(entry));
            names.insert(save(store, name, || bytes)?);
        }
    }
    Ok(names.into_iter().collect())
}
