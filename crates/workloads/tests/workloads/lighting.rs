//! Each scene's lighting, worked out in `f64` by casting rays, with no shader and no rasterizer.
//! The backends share naga's front end with the reference, so only this can show a fault in it.
//!
//! Textures are magnified here, so that no mip level has to be chosen.

use std::f64::consts::{PI, TAU};

use glam::{DMat4, DVec2, DVec3, DVec4, Mat4, Vec3, Vec4Swizzles, dvec2, dvec3};
use proofmark_scene::*;
use proofmark_workloads::Setup;

use crate::harness::{Shot, fixed};

const SIZE: Size = Size::new(400, 300);

fn shot(selector: &str, frame: u32) -> Shot {
    Shot::new(selector, Setup::new(SIZE), frame)
}

/// Compares a grid of pixels with `color`, which takes a pixel's centre and may decline it.
fn assert_lit(shot: &Shot, step: usize, mut color: impl FnMut(DVec2) -> Option<DVec3>) {
    let (image, mut compared) = (shot.image(), 0);
    for y in (1..SIZE.height).step_by(step) {
        for x in (2..SIZE.width).step_by(step) {
            let Some(color) = color(dvec2(x.into(), y.into()) + 0.5) else { continue };
            let expected = color.clamp(DVec3::ZERO, DVec3::ONE) * 255.0;
            let actual = DVec4::from(image.at(x, y).map(f64::from)).xyz();
            assert!(actual.abs_diff_eq(expected, 1.0), "({x}, {y}) is {actual}, not {expected}");
            compared += 1;
        }
    }
    assert!(compared >= 100, "only {compared} pixels were compared");
}

/// Level 0 of a repeating texture, filtered.
fn bilinear(resources: &Resources, label: &str, uv: DVec2) -> DVec4 {
    let texture = resources.textures.iter().find(|texture| texture.label == label).unwrap();
    let TextureContents::Fixed(layers) = &texture.contents else { panic!("{label} is rendered") };
    filter(&layers[0][0], texture.format, uv)
}

fn filter(image: &Image, format: Format, uv: DVec2) -> DVec4 {
    let size = dvec2(image.size.width.into(), image.size.height.into());
    let point = uv * size - 0.5;
    let texel = |dx: f64, dy: f64| {
        let at = (point.floor() + dvec2(dx, dy)).rem_euclid(size).as_uvec2();
        let levels = format.unpack(image.at(at.x, at.y));
        DVec4::from(levels.map(f64::from)) / DVec4::from(format.largest().map(f64::from))
    };
    let along = point - point.floor();
    let row = |dy| texel(0.0, dy).lerp(texel(1.0, dy), along.x);
    row(0.0).lerp(row(1.0), along.y)
}

/// The diffuse and the specular term of Phong's model.
fn phong(normal: DVec3, light: DVec3, to_eye: DVec3, exponent: f64) -> (f64, f64) {
    let (normal, light) = (normal.normalize(), light.normalize());
    let mirrored = 2.0 * normal.dot(light) * normal - light;
    (normal.dot(light).max(0.0), mirrored.dot(to_eye.normalize()).max(0.0).powf(exponent))
}

fn matrix(bytes: &[u8]) -> DMat4 {
    bytemuck::pod_read_unaligned::<Mat4>(&bytes[..64]).as_dmat4()
}

/// Where a ray from the eye first meets a mesh.
struct Hit {
    triangle: usize,
    corners: [usize; 3],
    weights: DVec3,
}

impl Hit {
    /// `points` are in view space. There is no hit near an edge, where rounding picks the triangle.
    fn of(pixel: DVec2, projection: DMat4, points: &[DVec3], indices: &[[u32; 3]]) -> Option<Self> {
        let clip = pixel / dvec2(SIZE.width.into(), SIZE.height.into()) * 2.0 - 1.0;
        let ray = projection.inverse().project_point3(dvec3(clip.x, -clip.y, 0.5));
        let hits = indices.iter().enumerate().filter_map(|(triangle, corners)| {
            let corners = corners.map(|index| index as usize);
            let [a, b, c] = corners.map(|index| points[index]);
            let volumes = dvec3(ray.dot(b.cross(c)), ray.dot(c.cross(a)), ray.dot(a.cross(b)));
            let weights = volumes / volumes.element_sum();
            (weights.min_element() > -0.02).then_some(Self { triangle, corners, weights })
        });
        let distance = |hit: &Self| hit.blend(|corner| points[corner]).length();
        let nearest = hits.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let [a, b, c] = nearest.corners.map(|index| points[index]);
        let facing = (b - a).cross(c - a).normalize().dot(-ray.normalize());
        (nearest.weights.min_element() > 0.02 && facing > 0.3).then_some(nearest)
    }

    fn blend(&self, value: impl Fn(usize) -> DVec3) -> DVec3 {
        (0..3).map(|corner| value(self.corners[corner]) * self.weights[corner]).sum()
    }
}

fn triple(floats: &[f32]) -> DVec3 {
    Vec3::from_slice(floats).as_dvec3()
}

#[test]
fn a_ball_is_lit_by_phong() {
    let shot = shot("balls:count=1:min-radius=140:max-radius=140", 0);
    let ball: Vec<f32> = bytemuck::pod_collect_to_vec(&shot.frame.uploads[0].bytes);
    let (disc, color) = (triple(&ball), triple(&ball[4..]));
    assert_lit(&shot, 5, |pixel| {
        let offset = (dvec2(pixel.x, f64::from(SIZE.height) - pixel.y) - disc.truncate()) / disc.z;
        if offset.length() > 0.9 {
            return None;
        }
        let uv = offset * dvec2(0.5, -0.5) + 0.5;
        let normal = bilinear(&shot.resources, "ball normals", uv).xyz() * 2.0 - 1.0;
        assert!(normal.abs_diff_eq(offset.extend((1.0 - offset.length_squared()).sqrt()), 0.01));
        let (diffuse, specular) = phong(normal, dvec3(1.0, -1.0, 1.0), DVec3::Z, 32.0);
        Some(color * (0.1 + diffuse) + specular)
    });
}

#[test]
fn the_planet_is_lit_by_lambert() {
    // A second in, the map has turned back by 0.1 from 0.05.
    let (shot, turn) = (shot("planet:map-height=100", 60), -0.05);
    assert_lit(&shot, 7, |pixel| {
        let offset = (pixel - dvec2(200.0, 150.0)) / (0.94 * 150.0);
        if offset.length() > 0.8 {
            return None;
        }
        let normal = offset.extend((1.0 - offset.length_squared()).sqrt());
        let uv = dvec2(normal.x.atan2(normal.z) / TAU + turn, normal.y.asin() / PI + 0.5);
        let (diffuse, _) = phong(normal, dvec3(-0.4, -0.3, 0.5), DVec3::Z, 1.0);
        Some(bilinear(&shot.resources, "planet map", uv).xyz() * diffuse)
    });
}

#[test]
fn the_torus_is_lit_through_its_normal_map() {
    let shot = shot("torus:segments=24:scale-u=0.2:scale-v=0.1:specular=0.5", 0);
    let globals = &shot.frame.uploads[0].bytes;
    let (projection, model_view) = (matrix(globals), matrix(&globals[64..]));
    let vertices: Vec<[f32; 11]> = fixed(&shot.resources, "vertices");
    let indices = fixed(&shot.resources, "indices");
    let points: Vec<_> = vertices.iter().map(|v| model_view.transform_point3(triple(v))).collect();
    assert_lit(&shot, 7, |pixel| {
        let hit = Hit::of(pixel, projection, &points, &indices)?;
        let [normal, tangent] = [3, 6].map(|start| {
            hit.blend(|v| model_view.transform_vector3(triple(&vertices[v][start..])))
        });
        let uv = hit.blend(|v| dvec3(vertices[v][9].into(), vertices[v][10].into(), 0.0));
        let uv = uv.truncate() * dvec2(0.2, 0.1);
        let bump = bilinear(&shot.resources, "brick normals", uv).xyz() * 2.0 - 1.0;
        let bent = tangent * bump.x + tangent.cross(normal) * bump.y + normal * bump.z;
        let (diffuse, specular) = phong(bent, dvec3(0.0, 1.0, 1.0), -hit.blend(|v| points[v]), 4.0);
        Some(bilinear(&shot.resources, "brick colours", uv).xyz() * diffuse + 0.5 * specular)
    });
}

#[test]
fn each_part_of_the_cups_is_lit_as_its_name_says() {
    let shot = shot("cups", 0);
    let resources = &shot.resources;
    let projection = matrix(&fixed(resources, "globals"));
    let model_view = matrix(&shot.frame.uploads[0].bytes);
    let vertices: Vec<[f32; 6]> = fixed(resources, "vertices");
    let (indices, materials) = (fixed(resources, "indices"), fixed::<f32>(resources, "materials"));
    let points: Vec<_> = vertices.iter().map(|v| model_view.transform_point3(triple(v))).collect();
    let normal = |vertex: usize| model_view.transform_vector3(triple(&vertices[vertex][3..]));
    let mut seen = std::collections::HashSet::new();
    assert_lit(&shot, 7, |pixel| {
        let hit = Hit::of(pixel, projection, &points, &indices)?;
        let mut draws = shot.frame.passes[0].draws.iter();
        let draw = draws.find(|draw| draw.elements.contains(&(3 * hit.triangle as u32))).unwrap();
        let material = &materials[draw.bind_groups[2].unwrap().offset as usize / 4..];
        let [ambient, diffuse, specular] = [0, 4, 8].map(|start| triple(&material[start..]));
        let lit = |point: DVec3, normal| {
            let terms = phong(normal, dvec3(-0.45, 0.3, 0.85), -point, material[11].into());
            ambient + diffuse * terms.0 + specular * terms.1
        };
        let name = resources[draw.object].as_str();
        seen.insert(name);
        Some(if name.starts_with("coffee sugar") {
            ambient
        } else if name.starts_with("tea sugar") || !name.contains(' ') {
            hit.blend(|v| lit(points[v], normal(v)))
        } else {
            lit(hit.blend(|v| points[v]), hit.blend(normal))
        })
    });
    assert_eq!(seen.len(), resources.objects.len(), "{seen:?}");
}

/// The colour that a cube map's faces show in `direction`, by the table in the Vulkan specification.
/// There is none next to a seam.
fn look_up(faces: &[Image], direction: DVec3) -> Option<DVec3> {
    let DVec3 { x, y, z } = direction / direction.abs().max_element();
    let places = [(x, -z, -y), (-x, z, -y), (y, x, z), (-y, x, -z), (z, x, -y), (-z, -x, -y)];
    let (face, &(_, s, t)) = faces.iter().zip(&places).find(|(_, place)| place.0 > 0.999_999)?;
    (s.abs().max(t.abs()) < 0.95)
        .then(|| filter(face, Format::Rgba8Unorm, dvec2(s, t) * 0.5 + 0.5).xyz())
}

#[test]
fn the_stickers_cube_map_shows_each_moon_where_it_is() {
    let (light, mut seen) = (dvec3(-0.5, 0.6, 0.62).normalize(), 0);
    for frame in [0, 100, 200] {
        let shot = shot("sticker:moons=3", frame);
        let faces = shot.reference().render(&shot.frame).unwrap();
        for moon in &bytemuck::pod_collect_to_vec::<_, [f32; 8]>(&shot.frame.uploads[1].bytes)[1..]
        {
            let Some(actual) = look_up(&faces[..6], triple(moon)) else { continue };
            let facing = 0.5 - 0.5 * triple(moon).normalize().dot(light);
            let expected = (triple(&moon[4..]) * (0.22 + 0.85 * facing * facing)).min(DVec3::ONE);
            assert!(actual.abs_diff_eq(expected, 0.02), "{actual} is not {expected}");
            seen += 1;
        }
    }
    assert!(seen >= 6);
}

#[test]
fn the_sticker_mixes_lacquer_and_metal_by_its_mask() {
    let shot = shot("sticker:moons=0:bump=0:decal-scale=4", 0);
    let faces = shot.reference().render(&shot.frame).unwrap();
    let (globals, resources) = (&shot.frame.uploads[0].bytes, &shot.resources);
    let eye = triple(&bytemuck::pod_collect_to_vec(&globals[16..28]));
    let turn = matrix(&globals[48..]);
    let projection = matrix(&fixed(resources, "views")[6 * 256..]) * DMat4::from_translation(eye);
    let ball = shot.frame.passes[6].draws.last().unwrap();
    let contents = |id: BufferId| match &resources[id].contents {
        BufferContents::Fixed(bytes) => bytes.as_slice(),
        BufferContents::PerFrame { .. } => panic!("the mesh is not fixed"),
    };
    let directions: Vec<Vec3> =
        bytemuck::pod_collect_to_vec(contents(ball.vertex_buffers[0].unwrap()));
    let indices = bytemuck::pod_collect_to_vec(contents(ball.indices.unwrap().buffer));
    let points: Vec<_> =
        directions.iter().map(|d| turn.transform_point3(d.as_dvec3()) - eye).collect();
    assert_lit(&shot, 11, |pixel| {
        let hit = Hit::of(pixel, projection, &points, &indices)?;
        let flattened = |v: usize| {
            directions[v].as_dvec3() * dvec3(1.0, -1.0, 0.0) / f64::from(1.0 + directions[v].z)
        };
        let uv = hit.blend(flattened).truncate() / 4.0 + 0.5;
        let (color, metal) =
            (bilinear(resources, "decal", uv).xyz(), bilinear(resources, "mask", uv).x);
        let from_eye = hit.blend(|v| points[v]);
        let normal = (from_eye + eye).normalize();
        let mirrored = look_up(&faces[..6], from_eye.normalize().reflect(normal))?;
        let (diffuse, _) = phong(normal, dvec3(-0.5, 0.6, 0.62), DVec3::Z, 1.0);
        let lacquered = 0.85 * color * (0.35 + 0.65 * diffuse) + 0.35 * mirrored * mirrored;
        // Towards the rim the maps are minified.
        (normal.z > 0.6).then(|| lacquered.lerp(color * (0.15 + mirrored), metal))
    });
}
