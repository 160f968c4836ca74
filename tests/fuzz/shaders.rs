//! WGSL in the place of a scene's own: parsed, translated for drivers, lowered and run.

use proofmark::raster::{Precision, Reference};
use proofmark::scene::{Frame, Moment, Resources, Size, ValidFrame, ValidResources};
use proofmark::{Catalog, Setup};
use proofmark_shader::{GlslOptions, Language, Stage};

use crate::harness::{Folder, Sample};
use crate::scenes::EXAMPLES;

/// One quad, since a changed loop may take every turn that it is allowed in each pixel.
const SIZE: Size = Size::new(2, 2);
/// Frames with more triangles are lowered but not drawn.
const FEW_TRIANGLES: u64 = 16;
const GLSL: GlslOptions =
    GlslOptions { version: 430, es: false, remap_clip_space: true, draw_parameters: false };

/// Whether the shaders reach the lowering.
fn lowers(resources: Resources, frame: Frame) -> bool {
    let Ok(resources) = ValidResources::new(resources) else { return false };
    for pipeline in resources.pipelines.iter().take(1) {
        let shader = resources.shader(pipeline.shader);
        for language in [Language::SpirV, Language::Glsl(GLSL)] {
            let _ = shader.file(language, Stage::Vertex, &pipeline.vertex_entry);
            let _ = shader.file(language, Stage::Fragment, &pipeline.fragment_entry);
        }
    }
    let triangles = frame.passes.iter().flat_map(|pass| &pass.draws).map(|draw| draw.triangles());
    let is_small = frame.passes.len() == 1 && triangles.sum::<u64>() <= FEW_TRIANGLES;
    let frame = ValidFrame::new(&resources, frame).unwrap();
    if let Ok(reference) = Reference::new(&resources)
        && is_small
        && reference.render(&frame).is_ok()
    {
        let _ = reference.envelope(&frame, &[], Precision::default());
    }
    true
}

#[test]
fn wgsl() {
    let (catalog, folder) = (Catalog::builtin(), Folder::new("wgsl"));
    let files = std::fs::read_dir(format!("{EXAMPLES}/shaders")).unwrap();
    let mut selectors: Vec<_> =
        files.map(|file| file.unwrap().path().display().to_string()).collect();
    selectors.sort();
    selectors.extend(catalog.expand("probes").unwrap());
    selectors.extend(["random-shader".into(), format!("{EXAMPLES}/shadow-map/scene.toml")]);

    let (mut samples, mut scenes) = (Vec::new(), Vec::new());
    for selector in selectors {
        let scene = catalog.build(&selector, &Setup::new(SIZE)).unwrap();
        let mut resources = scene.resources();
        resources.output.size = SIZE;
        let text = &resources.shaders.last().unwrap().wgsl;
        if samples.iter().all(|sample: &Sample| sample.text != *text) {
            samples.push(folder.sample(&format!("shader-{}.wgsl", samples.len()), text));
            scenes.push((resources, scene.frame(&Moment::at(1))));
        }
    }
    folder.fuzz(&samples, |position| {
        let (mut resources, frame) = scenes[position].clone();
        let bytes = std::fs::read(&samples[position].path).unwrap();
        resources.shaders.last_mut().unwrap().wgsl = String::from_utf8_lossy(&bytes).into();
        lowers(resources, frame)
    });
}
