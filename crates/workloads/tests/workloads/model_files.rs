//! OBJ files as scenes.

use proofmark_scene::{Image, Size};
use proofmark_workloads::{Catalog, Setup};

use crate::folder::{Folder, SIZE, assert_says};
use crate::harness::Shot;

const CORNERS: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
const FACE_ON: &str = "m.obj:yaw=0:pitch=0";

/// A square that faces +z, with the material `lines`.
fn square(lines: &str) -> Folder {
    let obj = format!("mtllib art\\m.mtl\n{CORNERS}usemtl m\nf 1/1 2/2 3/3 4/4");
    Folder::with(&[("m.obj", &obj), ("art/m.mtl", &format!("newmtl m\n{lines}"))])
}

fn middle(image: &Image) -> [u8; 4] {
    image.at(SIZE.width / 2, SIZE.height / 2)
}

#[test]
fn a_surface_is_lit_from_either_side_however_it_is_wound() {
    let expected = (0.8 * (0.25 + 0.1 * 0.2 + 0.75 * 0.829) * 255.0f64).round() as u8;
    for face in [
        "f 1 2 3 4",
        "f 4 3 2 1",
        "vn 0 0 1\nf 4//1 3//1 2//1 1//1",
        "vn 0 0 -1\nf 1//1 2//1 3//1 4//1",
    ] {
        let folder = Folder::with(&[("m.obj", &format!("{CORNERS}{face}"))]);
        for shading in ["", ":per-vertex=*"] {
            let pixel = middle(&folder.draw(&format!("{FACE_ON}{shading}"), 0));
            assert_eq!(pixel, [expected, expected, expected, 255], "{face}{shading}");
        }
    }
}

#[test]
fn any_size_and_place_gives_the_same_picture() {
    let picture = |scale: f64, offset: f64| {
        let corners = [[0, 0, 0], [4, 0, 0], [0, 2, 0], [0, 0, 1]].map(|corner| {
            let [x, y, z] = corner.map(|value| f64::from(value) * scale + offset);
            format!("v {x:e} {y:e} {z:e}\n")
        });
        Folder::with(&[("m.obj", &(corners.concat() + "f 1 2 3\nf 1 2 4\nf 2 3 4"))])
            .draw("m.obj", 0)
    };
    let plain = picture(1.0, 0.0);
    assert!(plain.pixels.iter().filter(|&&pixel| pixel != plain.pixels[0]).count() > 400);
    for (scale, offset) in [(1.0, 6e6), (2f64.powi(-60), 0.0), (2f64.powi(100), 0.0)] {
        assert!(picture(scale, offset) == plain, "{scale} {offset}");
    }
}

#[test]
fn a_colour_map_is_upright_in_every_image_format() {
    for name in ["a b.png", "a.JPG", "a.bmp", "a.tga"] {
        let folder = square(&format!("Kd 0\nmap_Kd maps\\{name}"));
        let color = |x, y| if x < 16 && y < 16 { [255, 0, 0] } else { [0, 0, 255] };
        folder.paint(&format!("art/maps/{name}"), [32, 32], color);
        let image = folder.draw(FACE_ON, 0);
        let is_red = |x, y| image.at(x, y)[0] > 200;
        assert_eq!(
            [is_red(38, 22), is_red(58, 22), is_red(38, 42)],
            [true, false, false],
            "{name}"
        );
    }
}

#[test]
fn height_maps_and_normal_maps_tilt_the_surface_alike() {
    let brightness = |line: &str, color: fn(u32, u32) -> [u8; 3]| {
        let folder = square(line);
        folder.paint("art/b.png", [64, 64], color);
        middle(&folder.draw(FACE_ON, 0))[0]
    };
    let flat = brightness("", |_, _| [0; 3]);
    // The light is above, so ground that rises down the image faces it.
    let facing_up = [
        brightness("bump -bm 40 b.png", |_, y| [4 * y as u8; 3]),
        brightness("map_Bump b.png", |_, _| [128, 175, 246]),
        brightness("norm b.png", |_, _| [128, 175, 246]),
    ];
    assert!(
        facing_up.iter().all(|&level| level > flat + 15 && level.abs_diff(facing_up[0]) <= 2),
        "{facing_up:?}"
    );
    assert!(brightness("bump -bm 40 b.png", |_, y| [255 - 4 * y as u8; 3]) < flat - 15);
}

#[test]
fn a_specular_map_masks_the_highlight() {
    let [masked, glossy] = [0, 255].map(|level| {
        let folder = square("Kd 0.2\nKs 1\nNs 2\nmap_Ks s.png");
        folder.paint("art/s.png", [1, 1], |_, _| [level; 3]);
        middle(&folder.draw(FACE_ON, 0))[0]
    });
    assert_eq!(masked, middle(&square("Kd 0.2").draw(FACE_ON, 0))[0]);
    assert!(glossy > masked + 50);
}

#[test]
fn a_missing_or_broken_map_is_named_and_left_out() {
    let folder = square("Kd 0.5\nmap_Kd lost.png\nbump broken.png");
    folder.write("art/broken.png", "no image");
    let notes = folder.build("m.obj").unwrap().notes();
    assert_says(&notes[0], "art/m.mtl:3: cannot read the texture \"lost.png\"");
    assert_says(&notes[1], "art/m.mtl:4: cannot read the texture \"broken.png\"");
    assert!(folder.draw("m.obj", 0) == square("Kd 0.5").draw("m.obj", 0));
}

#[test]
fn shaders_are_assigned_by_object_name() {
    let folder =
        Folder::with(&[("m.obj", &format!("{CORNERS}o sugar 1\nf 1 2 3\no cup\nf 1 3 4"))]);
    let image = folder.draw(&format!("{FACE_ON}:flat=sugar*"), 0);
    assert_eq!([image.at(58, 42)[0], image.at(38, 22)[0]], [204, 182]);
    assert_says(&folder.error("m.obj:flat=cup, suger 1"), "did you mean `sugar 1`?");
}

#[test]
fn paths_may_hold_what_selectors_use() {
    let name = "a,b=c: d.OBJ";
    let (folder, catalog) =
        (Folder::with(&[(name, &format!("{CORNERS}f 1 2 3"))]), Catalog::builtin());
    assert_eq!(catalog.expand(&folder.selector(name)).unwrap(), [folder.selector(name)]);
    let sweep =
        catalog.expand(&folder.selector(&format!("{name}:yaw=1,2:flat=default,*"))).unwrap();
    assert_eq!(sweep.len(), 2);
    assert!(sweep.iter().all(|selector| catalog.build(selector, &Setup::new(SIZE)).is_ok()));
}

#[test]
fn the_planet_takes_a_map_from_a_file() {
    let folder = Folder::with(&[]);
    folder.paint("c:maps,old/red.png", [3, 2], |_, _| [255, 0, 0]);
    let selector =
        format!("planet:texture={}:light-x=0:light-y=0", folder.selector("c:maps,old/red.png"));
    assert_eq!(Catalog::builtin().expand(&selector).unwrap(), [selector.as_str()]);
    assert_eq!(
        Shot::new(&selector, Setup::new(Size::new(99, 99)), 0).image().at(49, 49),
        [255, 0, 0, 255]
    );
}

#[test]
fn what_cannot_be_read_or_is_past_a_limit_is_refused() {
    let folder = square("map_Kd wide.png");
    folder.paint("art/wide.png", [8193, 1], |_, _| [0; 3]);
    assert_says(
        &folder.error("m.obj"),
        "m.mtl:2: cannot read the texture \"wide.png\": it is 8193x1, past the limit",
    );
    folder.hollow("art/m.mtl", 17 << 20);
    assert_says(&folder.error("m.obj"), "longer than the limit of 16777216 bytes");
    for name in ["huge.obj", "huge.wgsl", "huge.toml"] {
        folder.hollow(name, 2 << 30);
        assert_says(&folder.error(name), &format!("{name}: it is longer than the limit"));
    }
    folder.write("folder.obj/file.gltf", "");
    assert_says(&folder.error("folder.obj"), "folder.obj: it is not a regular file");
    assert_says(&folder.error("folder.obj/file.gltf"), "is not an .obj, .wgsl or .toml file");
    assert_says(&folder.error("lost.obj"), "lost.obj: ");
}

#[test]
fn a_crowd_of_faces_at_one_vertex_gets_the_same_tangents_with_a_warning() {
    let folder = square("norm b.png");
    folder.paint("art/b.png", [4, 4], |_, _| [128, 175, 246]);
    let picture_of = |copies| {
        let (start, face) = ("mtllib art/m.mtl\nusemtl m\nvn 0 0 1", "f 1/1/1 2/2/1 3/3/1 4/4/1\n");
        folder.write("m.obj", format!("{start}\n{CORNERS}{}", face.repeat(copies)));
        folder.draw(FACE_ON, 0)
    };
    let single = picture_of(1);
    assert_eq!(folder.build("m.obj").unwrap().notes(), [""; 0]);
    assert!(picture_of(4000) == single);
    assert_says(&folder.build("m.obj").unwrap().notes()[0], "faces share a vertex");
}
