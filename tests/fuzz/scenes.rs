//! Models, materials and scene files, from their text to a validated frame.

use std::path::Path;

use proofmark::scene::Size;
use proofmark::{Catalog, Prepared, Setup};

use crate::harness::{Folder, Sample};

pub const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
const MODEL: &str = include_str!("samples/model.obj");
const MATERIALS: &str = include_str!("samples/model.mtl");

/// A folder with everything that the samples name.
fn folder(name: &str) -> Folder {
    let folder = Folder::new(name);
    let texels =
        proofmark::scene::Image::from_fn(Size::new(3, 3), |x, y| [x as u8, y as u8, 9, 255]);
    for image in ["picture.png", "maps/old wood.png"] {
        folder.write(image, proofmark::runner::png::encode(&texels));
    }
    for file in
        ["blur/blur.wgsl", "instances/gem.obj", "instances/gem.wgsl", "shadow-map/shadow.wgsl"]
    {
        folder.write(file.split_once('/').unwrap().1, example(file));
    }
    folder.write("model.obj", MODEL);
    folder.write("model.mtl", MATERIALS);
    folder.write("all.wgsl", include_str!("samples/all.wgsl"));
    folder
}

fn example(file: &str) -> String {
    std::fs::read_to_string(Path::new(EXAMPLES).join(file)).unwrap()
}

fn loads(path: &Path) -> bool {
    let scene = Catalog::builtin().build(path.to_str().unwrap(), &Setup::new(Size::new(16, 9)));
    scene.is_ok_and(|scene| Prepared::new("it", &*scene, 1, false).is_ok())
}

fn fuzz(folder: &Folder, samples: &[Sample]) {
    folder.fuzz(samples, |position| loads(&samples[position].path));
}

#[test]
fn obj() {
    let folder = folder("obj");
    let gem = folder.sample("gem.obj", &example("instances/gem.obj"));
    fuzz(&folder, &[folder.sample("model.obj", MODEL), gem]);
}

#[test]
fn mtl() {
    let folder = folder("mtl");
    let sample = folder.sample("model.mtl", MATERIALS);
    let model = sample.path.with_extension("obj");
    folder.fuzz(&[sample], |_| loads(&model));
}

#[test]
fn toml() {
    let folder = folder("toml");
    let of = |name| folder.sample(&format!("{name}.toml"), &example(&format!("{name}/scene.toml")));
    let all = folder.sample("all.toml", include_str!("samples/all.toml"));
    fuzz(&folder, &[all, of("blur"), of("instances"), of("shadow-map")]);
}
