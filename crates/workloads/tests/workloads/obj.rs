use std::io;

use glam::{Vec2, Vec3};
use proofmark_workloads::Message;
use proofmark_workloads::obj::{self, Model};

const CLEAN: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red clay\nf 1 2 3\n";
const MTL: &str = "newmtl red clay\nKd 0.5 0.5 0.5\n";
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

fn read_with(bytes: impl AsRef<[u8]>, mtl: &str) -> Result<Model, Message> {
    obj::read("m.obj", bytes.as_ref(), |path| match path {
        "a.mtl" | "my dir/a b.mtl" => Ok(mtl.into()),
        "empty.mtl" => Ok(Vec::new()),
        _ => Err(io::ErrorKind::NotFound.into()),
    })
}

fn read(bytes: impl AsRef<[u8]>) -> Model {
    read_with(bytes, MTL).unwrap()
}

#[test]
fn files_as_people_save_them_equal_the_clean_one() {
    let edits = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " # remark\n \t"),
        ("v ", "v\t "),
        ("mtllib", "\u{feff}mtllib"),
        ("f 1 2", "f 1 \\\r\n 2"),
        ("3\n", "3"),
        ("3\n", "3\\"),
        ("f 1 2 3", "f -3 -2 -1\nv 9 9 9"),
        ("v 1 0 0", "v +1.0E+0 0e-3 .0 1"),
        ("a.mtl", "empty.mtl my dir\\a b.mtl"),
        ("a.mtl", "\"my dir/a b.mtl\""),
    ];
    let mut files: Vec<Vec<u8>> = edits.map(|(from, to)| CLEAN.replace(from, to).into()).into();
    let utf16 = || [0xfeff].into_iter().chain(CLEAN.encode_utf16());
    files.push(utf16().flat_map(u16::to_le_bytes).collect());
    files.push(utf16().flat_map(u16::to_be_bytes).collect());
    files.push([b"# caf\xe9\n", CLEAN.as_bytes()].concat());
    files.push((CLEAN.replace("mtllib a.mtl", "") + "mtllib a.mtl").into());
    let clean = read(CLEAN);
    assert_eq!((clean.indices.len(), clean.materials[0].diffuse), (3, Vec3::splat(0.5)));
    for file in files {
        assert_eq!(read(&file), clean, "{:?}", String::from_utf8_lossy(&file));
    }
    assert_eq!(read_with(CLEAN, "newmtl red clay\r\n\tKd .5").unwrap(), clean);
}

#[test]
fn errors_give_the_line() {
    for (end, expected) in [
        ("", "m.obj: it has no faces"),
        ("f 1 2 4", "m.obj:4: vertex 4 does not exist"),
        ("f 0 1 2", "m.obj:4: vertex 0 does not exist"),
        ("f 1 2 \\\n-4", "m.obj:4: vertex -4 does not exist"),
        ("f 1//1 2 3", "m.obj:4: normal 1 does not exist"),
        ("\nv 1,5 0 0", "m.obj:5: expected a finite number, found \"1,5\""),
        ("v 1e99 0 0", "m.obj:4: expected a finite number"),
        ("v 1 2", "m.obj:4: a vertex needs 3 numbers"),
        ("v\0 \0", "m.obj:4: this is binary"),
    ] {
        let message = read_with(format!("{TRIANGLE}{end}"), MTL).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
    let libraries: String = (0..101).map(|number| format!("mtllib {number}.mtl\n")).collect();
    let error = read_with(libraries, MTL).unwrap_err().to_string();
    assert_eq!(error, "m.obj:101: the model is past the limit of 100 material libraries");
    let error = read_with(CLEAN, "newmtl a\nKd 1 2").unwrap_err();
    assert_eq!(error.to_string(), "a.mtl:2: a colour needs 1 or 3 numbers, not 2");
}

#[test]
fn concave_polygons_keep_their_area_and_winding() {
    let dart = "v 0 0 0\nv 2 0 1\nv 4 0 0\nv 2 0 3\n";
    let ell = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\n";
    for (points, face, normal, area) in [
        (dart, "1 2 3 4", Vec3::NEG_Y, 4.0),
        (ell, "1 2 3 4 5 6", Vec3::Z, 3.0),
        (ell, "6 5 4 3 2 1", Vec3::NEG_Z, 3.0),
    ] {
        let model = read(format!("{points}f {face}"));
        let mut total = 0.0;
        for triangle in model.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| model.vertices[index as usize].position);
            let part = (b - a).cross(c - a).dot(normal) / 2.0;
            assert!(part >= 0.0, "{face}");
            total += part;
        }
        assert_eq!((total, model.vertices[0].normal), (area, normal));
    }
}

#[test]
fn normals_come_from_the_file_the_smoothing_group_or_the_face() {
    let shared = Vec3::new(0.0, 1.0, 1.0).normalize();
    for (faces, expected) in [
        ("f 1 2 3\nf 1 4 2", [Vec3::Z, Vec3::Y]),
        ("s 1\nf 1 2 3\nf 1/1 4/1 2/1", [shared, shared]),
        ("s 1\nf 1 2 3\ns 2\nf 1 4 2", [Vec3::Z, Vec3::Y]),
        ("f 1//1 2//1 3//1\nf 1 4 2", [Vec3::X, Vec3::Y]),
        ("vn 0 0 0\nf 1//2 2//2 3//2\nf 1/1/1 4 2", [Vec3::Z, Vec3::X]),
    ] {
        let model = read(format!("{TRIANGLE}v 0 0 1\nvt 1\nvn 5 0 0\n{faces}"));
        for (corner, expected) in [0, 3].into_iter().zip(expected) {
            let normal = model.vertices[model.indices[corner] as usize].normal;
            assert!(normal.abs_diff_eq(expected, 1e-6), "{faces}: {normal}");
        }
    }
}

#[test]
fn colours_and_distant_positions_survive() {
    for color in ["1 0 0", "255 0 0"] {
        let model = read(format!("v 1e9 0 0\nv 1000000001 0 0 {color}\nv 1e9 1 0\nf 1 2 3"));
        let colors: Vec<_> = model.vertices.iter().map(|vertex| vertex.color).collect();
        assert_eq!(colors, [Vec3::ONE, Vec3::X, Vec3::ONE]);
        assert_eq!(model.vertices[1].position, Vec3::new(0.5, -0.5, 0.0));
    }
}

#[test]
fn what_is_skipped_or_missing_is_reported() {
    let model = read(format!(
        "{TRIANGLE}l 1 2\nl 2 3\nmtllib lost.mtl\no pot\nf 1 2 3\ng lid\nusemtl Tin #2\nf 3 2 1"
    ));
    assert_eq!(model.notes[0].to_string(), "m.obj:4: lines are skipped (2)");
    assert!(model.warnings[0].text.contains("\"lost.mtl\""));
    assert!(model.warnings[1].text.contains("\"Tin #2\""));
    let groups: Vec<_> = model.groups.iter().map(|g| (&*g.name, g.material)).collect();
    assert_eq!(groups, [("pot", 0), ("pot/lid", 1)]);
}

#[test]
fn maps_take_options_and_paths_with_blanks() {
    let mtl = "newmtl red clay\nmap_Kd -s 2 3 -o .5 -clamp on art\\my clay.png\nbump -bm 4 1.png";
    let material = read_with(CLEAN, mtl).unwrap().materials.remove(0);
    let (color, bump) = (material.color_map.unwrap(), material.bump_map.unwrap());
    assert_eq!((&*color.path, color.clamp), ("art/my clay.png", true));
    assert_eq!((color.scale, color.offset), (Vec2::new(2.0, 3.0), Vec2::new(0.5, 0.0)));
    assert_eq!((&*bump.path, bump.bump_scale, bump.line), ("1.png", 4.0, 3));
}

#[test]
fn a_long_name_is_not_copied_without_end() {
    let switches = "usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\n".repeat(100_000);
    let error = read_with(format!("{TRIANGLE}g {}\n{switches}", "a".repeat(1 << 20)), MTL);
    assert!(error.unwrap_err().text.ends_with("bytes in the names of its groups"));
}

#[test]
fn a_library_warns_once_and_its_last_definition_holds() {
    let mtl = format!("{MTL}Ka xyz 1\nKs xyz 1\nnewmtl red clay\nKd 1\nnewmtl unused\nKd 0");
    let model = read_with(CLEAN, &mtl).unwrap();
    assert_eq!(model.materials[0].diffuse, Vec3::ONE);
    assert_eq!(Vec::from_iter(model.warnings.iter().map(|warning| warning.line)), [Some(3)]);
}
