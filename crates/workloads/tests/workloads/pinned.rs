//! The nominal images, which must be the same bits on every machine.

use std::path::Path;

use proofmark_raster::InstructionSet;
use proofmark_scene::Size;
use proofmark_workloads::{Catalog, Setup};

use crate::harness::Shot;

const PINNED_SIZE: Size = Size::new(480, 270);
const REWRITE: &str = "PROOFMARK_REWRITE_REFERENCE";

#[test]
fn each_scene_equals_its_pinned_image() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../reference");
    for name in Catalog::builtin().default_selectors() {
        let image = Shot::new(&name, Setup::new(PINNED_SIZE), 0).image();
        let path = folder.join(format!("{name}.png"));
        if std::env::var_os(REWRITE).is_some() {
            let Size { width, height } = image.size;
            image::save_buffer(&path, image.bytes(), width, height, image::ColorType::Rgba8)
                .unwrap();
        }
        let pinned = image::open(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
        assert!(
            pinned.into_rgba8().as_raw() == image.bytes(),
            "{name} differs from its pinned image; if that is meant, see reference/README.md"
        );
    }
}

#[test]
fn images_depend_on_neither_threads_nor_simd() {
    let pools = [1, 3, 8].map(|n| rayon::ThreadPoolBuilder::new().num_threads(n).build().unwrap());
    for name in Catalog::builtin().default_selectors() {
        for samples in [1, 4] {
            let setup = Setup { size: Size::new(203, 131), seed: 3, samples };
            let shot = Shot::new(&name, setup, 17);
            let expected = shot.reference().render(&shot.frame).unwrap();
            for (level, simd) in InstructionSet::all().into_iter().enumerate() {
                let reference = shot.reference().with_simd(simd);
                let images = reference.render(&shot.frame).unwrap();
                assert!(images == expected, "{name}, {samples} samples, SIMD level {level}");
            }
            for pool in &pools {
                // The scene is built in the pool too, since its textures are made in parallel.
                let image = pool.install(|| Shot::new(&name, setup, 17).image());
                let threads = pool.current_num_threads();
                assert!(Some(&image) == expected.last(), "{name}, {threads} threads");
            }
        }
    }
}

#[test]
fn variants_that_should_give_one_image_do() {
    for sweep in [
        "balls:count=400:draw=instanced,per-ball,rebind",
        "balls:count=400:skin=true:filter=nearest:draw=instanced,rebind",
        "cups:copies=3:order=sorted,interleaved",
    ] {
        let variants = Catalog::builtin().expand(sweep).unwrap();
        let draw = |variant: &String| Shot::new(variant, Setup::new(PINNED_SIZE), 40).image();
        let images: Vec<_> = variants.iter().map(draw).collect();
        assert!(images.iter().all(|image| *image == images[0]), "{sweep}");
    }
}
