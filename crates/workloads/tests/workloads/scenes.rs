use std::collections::HashMap;

use glam::{Mat4, Vec3};
use proofmark_scene::*;
use proofmark_workloads::*;

use crate::harness::fixed;

fn build(selector: &str, size: Size, seed: u64) -> Box<dyn Scene> {
    Catalog::builtin().build(selector, &Setup { size, seed, samples: 4 }).unwrap()
}

#[test]
fn every_variant_is_valid_and_repeatable() {
    let sweeps = [
        "balls:count=300:draw=instanced,per-ball,rebind:filter=trilinear,nearest:skin=true,false",
        "balls:restitution=0,0.999",
        "planet:map-height=63:seam=grad,fract,naive",
        "torus:segments=9:specular-map=true",
        "sticker:displace=true:moons=0,3",
        "cups:copies=7:order=sorted,interleaved",
    ];
    let catalog = Catalog::builtin();
    let variants = sweeps.iter().flat_map(|sweep| catalog.expand(sweep).unwrap());
    for selector in variants.chain(catalog.default_selectors()) {
        for size in [Size::new(1, 1), Size::new(97, 333), Size::new(1280, 720)] {
            let (scene, twin) = (build(&selector, size, 5), build(&selector, size, 5));
            assert!(scene.resources() == twin.resources(), "{selector}");
            let resources = ValidResources::new(scene.resources()).unwrap();
            assert_eq!((resources.output.size, resources.output.samples), (size, 4));
            for moment in [0, 1, 777, u32::MAX].map(Moment::at) {
                let frame = scene.frame(&moment);
                assert!(frame == twin.frame(&moment), "{selector}");
                let floats: Vec<f32> = bytemuck::pod_collect_to_vec(&frame.uploads[0].bytes);
                assert!(floats.iter().all(|value| value.is_finite()), "{selector}");
                ValidFrame::new(&resources, frame).unwrap();
            }
            assert!(scene.frame(&Moment::at(0)) != scene.frame(&Moment::at(30)), "{selector}");
        }
    }
}

#[test]
fn balls_cover_the_picture_from_the_first_frame() {
    for (width, height, frame) in [(1280, 720, 0), (160, 90, 0), (500, 900, 100_000)] {
        let frame = build("balls", Size::new(width, height), 0).frame(&Moment::at(frame));
        let mut cells = [[0; 4]; 4];
        for [x, y, ..] in bytemuck::pod_collect_to_vec::<_, [f32; 8]>(&frame.uploads[0].bytes) {
            let [x, y] = [x / width as f32, y / height as f32];
            if (0.0..1.0).contains(&x) && (0.0..1.0).contains(&y) {
                cells[(y * 4.0) as usize][(x * 4.0) as usize] += 1;
            }
        }
        assert!(cells.as_flattened().iter().all(|&count| count > 60), "{cells:?}");
    }
}

#[test]
fn modes_differ_in_their_state_changes() {
    let count = |selector, wanted: fn(&Command) -> bool| {
        let scene = build(selector, Size::new(64, 64), 0);
        let resources = ValidResources::new(scene.resources()).unwrap();
        let frame = ValidFrame::new(&resources, scene.frame(&Moment::at(0))).unwrap();
        frame.encoded_passes().flat_map(|(_, commands)| commands).filter(|c| wanted(c)).count()
    };
    let rebind = |command: &Command| matches!(command, Command::SetBindGroup { slot: 1, .. });
    assert_eq!(count("balls:count=9:draw=per-ball", rebind), 1);
    assert_eq!(count("balls:count=9:draw=rebind", rebind), 9);
    let switch = |command: &Command| matches!(command, Command::SetPipeline(_));
    assert_eq!(count("cups:copies=2", switch), 3);
    assert_eq!(count("cups:copies=2:order=interleaved", switch), 18);
}

#[test]
fn the_torus_is_watertight_and_faces_outwards() {
    let resources = build("torus:segments=21", Size::new(64, 64), 0).resources();
    let vertices: Vec<[f32; 11]> = fixed(&resources, "vertices");
    let mut edges = HashMap::new();
    for triangle in fixed::<[u32; 3]>(&resources, "indices") {
        let [a, b, c] = triangle.map(|index| Vec3::from_slice(&vertices[index as usize]));
        let normal = Vec3::from_slice(&vertices[triangle[0] as usize][3..]);
        assert!((b - a).cross(c - a).dot(normal) > 0.0);
        for edge in [[a, b], [b, c], [c, a]] {
            *edges.entry(edge.map(|end| end.to_array().map(f32::to_bits))).or_insert(0) += 1;
        }
    }
    assert!(edges.keys().all(|&[from, to]| edges.get(&[to, from]) == Some(&1)));
}

#[test]
fn the_cups_stay_in_view() {
    for size in [Size::new(1280, 720), Size::new(300, 900), Size::new(900, 100)] {
        let scene = build("cups", size, 0);
        let projection = Mat4::from_cols_slice(&fixed::<f32>(&scene.resources(), "globals"));
        let vertices: Vec<[Vec3; 2]> = fixed(&scene.resources(), "vertices");
        for frame in (0..400).step_by(20) {
            let upload = &scene.frame(&Moment::at(frame)).uploads[0];
            let matrix = projection * bytemuck::pod_read_unaligned::<Mat4>(&upload.bytes[..64]);
            let points = vertices.iter().map(|vertex| matrix.project_point3(vertex[0]));
            let reach = points.fold(Vec3::ZERO, |reach, point| reach.max(point.abs()));
            assert!(reach.max_element() < 1.0, "{size} {frame}: {reach}");
            assert!(reach.truncate().max_element() > 0.7, "{size} {frame}: {reach}");
        }
    }
}

#[test]
fn an_odd_mip_level_weighs_texels_by_area() {
    let row = [0, 50, 100, 150, 200];
    let levels = mip_chain(
        proofmark_scene::Format::Rgba8Unorm,
        Image::from_fn(Size::new(5, 1), |x, _| [row[x as usize]; 4]),
    );
    assert_eq!(levels[1].pixels, [[40; 4], [160; 4]]);
    assert_eq!(levels[2].pixels, [[100; 4]]);
    assert_eq!(levels.len(), 3);
}

#[test]
fn rigid_balls_keep_apart_and_any_order_of_frames_gives_the_same() {
    let (selector, size) = ("balls:motion=rigid:count=150:min-radius=6", Size::new(400, 300));
    let (scene, twin) = (build(selector, size, 2), build(selector, size, 2));
    let discs = |frame: u32| -> Vec<[f32; 8]> {
        bytemuck::pod_collect_to_vec(&scene.frame(&Moment::at(frame)).uploads[0].bytes)
    };
    let (late, early) = (discs(400), discs(0));
    assert!(scene.frame(&Moment::at(90)) == twin.frame(&Moment::at(90)));
    assert!(discs(400) == late && discs(600) == early);
    let in_view: Vec<_> = late.iter().filter(|disc| disc[1] < 300.0).collect();
    let (mut touching, mut overlapping) = (0, 0);
    for (index, a) in in_view.iter().enumerate() {
        for b in &in_view[..index] {
            let gap = (a[0] - b[0]).hypot(a[1] - b[1]) - a[2] - b[2];
            overlapping += u32::from(gap < -5.0);
            touching += u32::from(gap < 0.5);
        }
    }
    // A fast ball sinks into another for a step before it is pushed out.
    assert!(touching >= 10 && 5 * overlapping < touching, "{overlapping} of {touching}");
    // A replacement has a colour of its own.
    assert!(late.iter().zip(&early).any(|(late, early)| late[4..] != early[4..]));
}

#[test]
fn random_shaders_are_valid_and_differ() {
    let programs = (0..150).map(|seed| {
        let resources =
            ValidResources::new(build("random-shader", Size::new(1, 1), seed).resources());
        let resources = resources.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        proofmark_raster::Reference::new(&resources).unwrap();
        resources.shaders[0].wgsl.clone()
    });
    assert_eq!(programs.collect::<std::collections::HashSet<_>>().len(), 150);
}
