//! The OBJ and MTL text of a tea cup and a coffee cup, with y up.
//!
//! Parts that touch sink into each other at a steep angle, so no two surfaces fight over a pixel.

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::sin_cos_turns;

/// The one library that [`obj`] names.
pub const MTL: &str = include_str!("tableware.mtl");

/// Vertices around a cup, and around its handle.
const AROUND: usize = 48;
const AROUND_HANDLE: usize = 12;

/// The shapes of one place setting, in the plane of (distance from the axis, height).
struct Setting {
    name: &'static str,
    centre: Vec3,
    /// The direction of the handle, in turns about y.
    heading: f32,
    /// From the axis below, out and over the rim, and back to the axis inside.
    cup: &'static [[f32; 2]],
    /// The middle of the handle, which starts and ends within the cup's wall.
    handle: &'static [[f32; 2]],
    /// Where the liquid's edge lies within the wall.
    liquid: [f32; 2],
    saucer_radius: f32,
    /// The direction of each sugar cube, in turns about y.
    sugars: [f32; 2],
}

#[rustfmt::skip]
const SETTINGS: [Setting; 2] = [
    Setting {
        name: "tea",
        centre: vec3(-1.5, 0.0, -0.1),
        heading: 0.52,
        cup: &[
            [0.0, 0.04], [0.44, 0.04], [0.44, 0.18], [0.36, 0.24], [0.74, 0.40], [0.95, 0.80],
            [1.00, 1.16], [1.08, 1.30], [1.00, 1.32], [0.91, 1.16], [0.85, 0.82], [0.66, 0.48],
            [0.30, 0.34], [0.0, 0.34],
        ],
        handle: &[[0.94, 1.03], [1.22, 1.20], [1.54, 1.12], [1.52, 0.74], [1.12, 0.52], [0.79, 0.58]],
        liquid: [0.94, 1.03],
        saucer_radius: 1.62,
        sugars: [0.70, 0.785],
    },
    Setting {
        name: "coffee",
        centre: vec3(1.7, 0.0, 0.1),
        heading: 0.98,
        cup: &[
            [0.0, 0.04], [0.46, 0.04], [0.46, 0.16], [0.62, 0.26], [0.72, 0.60], [0.77, 1.20],
            [0.79, 1.52], [0.77, 1.57], [0.69, 1.57], [0.68, 1.50], [0.66, 1.20], [0.61, 0.62],
            [0.50, 0.34], [0.0, 0.32],
        ],
        handle: &[[0.72, 1.26], [1.02, 1.34], [1.32, 1.22], [1.30, 0.78], [0.98, 0.58], [0.66, 0.62]],
        liquid: [0.73, 1.33],
        saucer_radius: 1.42,
        sugars: [0.66, 0.76],
    },
];

/// A saucer of radius 1, traced like a cup.
#[rustfmt::skip]
const SAUCER: &[[f32; 2]] = &[
    [0.0, 0.0], [0.45, 0.0], [0.78, 0.04], [1.0, 0.22], [1.0, 0.29], [0.95, 0.27], [0.78, 0.13],
    [0.50, 0.09], [0.36, 0.12], [0.32, 0.08], [0.0, 0.08],
];

/// The model. It has no normals: the reader derives them from its smoothing groups.
pub fn obj() -> String {
    let mut writer = Writer { text: "mtllib tableware.mtl\n".into(), vertices: 0 };
    for setting in &SETTINGS {
        let Setting { name, centre, .. } = *setting;
        let heading = |turns: f32| Quat::from_rotation_y(turns * std::f32::consts::TAU);
        let sugar = |writer: &mut Writer, index: usize| {
            writer.begin(&format!("{name} sugar {}", index + 1), &format!("{name} sugar"), false);
            let place = vec3(setting.saucer_radius * 0.7, 0.235, 0.0);
            let twist = heading(0.09 + 0.07 * index as f32);
            let turn = heading(setting.sugars[index]);
            writer.cube(|corner| centre + turn * (place + twist * (corner * 0.15)));
        };

        writer.begin(&format!("{name} saucer"), &format!("{name} saucer"), true);
        let saucer = rounded(SAUCER).into_iter().map(|p| p * vec2(setting.saucer_radius, 1.0));
        writer.lathe(centre, &saucer.collect::<Vec<_>>());
        sugar(&mut writer, 0);

        writer.begin(&format!("{name} cup"), &format!("{name} cup"), true);
        writer.lathe(centre, &rounded(setting.cup));
        writer.tube(&rounded(setting.handle), |point| centre + heading(setting.heading) * point);
        sugar(&mut writer, 1);

        writer.begin(name, name, true);
        let [radius, level] = setting.liquid;
        // The rise towards the wall is the meniscus, which catches the light.
        let surface = [(1.0, 0.0), (0.88, -0.025), (0.7, -0.035), (0.35, -0.035), (0.0, -0.035)];
        writer.lathe(centre, &surface.map(|(share, dip)| vec2(radius * share, level + dip)));
    }
    writer.text
}

/// Chaikin's corner cutting, twice over. The ends stay where they are.
fn rounded(corners: &[[f32; 2]]) -> Vec<Vec2> {
    let cut = |points: Vec<Vec2>| {
        let cuts = points.windows(2).flat_map(|p| [p[0].lerp(p[1], 0.25), p[0].lerp(p[1], 0.75)]);
        [points[0]].into_iter().chain(cuts).chain([points[points.len() - 1]]).collect()
    };
    cut(cut(corners.iter().copied().map(Vec2::from).collect()))
}

struct Writer {
    text: String,
    vertices: usize,
}

impl Writer {
    fn begin(&mut self, object: &str, material: &str, smooth: bool) {
        self.text += &format!("o {object}\nusemtl {material}\ns {}\n", u8::from(smooth));
    }

    fn vertex(&mut self, Vec3 { x, y, z }: Vec3) -> usize {
        self.text += &format!("v {x} {y} {z}\n");
        self.vertices += 1;
        self.vertices
    }

    /// A quad, or a triangle if two neighbouring corners are the same.
    fn face(&mut self, corners: [usize; 4]) {
        let distinct = (0..4).filter(|&i| corners[i] != corners[(i + 1) % 4]);
        self.text.push('f');
        self.text.extend(distinct.map(|i| format!(" {}", corners[i])));
        self.text.push('\n');
    }

    /// Joins each ring of vertices to the next.
    fn skin(&mut self, rings: &[Vec<usize>]) {
        for (low, high) in rings.iter().zip(&rings[1..]) {
            for here in 0..low.len() {
                let next = (here + 1) % low.len();
                self.face([low[here], low[next], high[next], high[here]]);
            }
        }
    }

    /// Turns a profile about the vertical through `centre`.
    fn lathe(&mut self, centre: Vec3, profile: &[Vec2]) {
        let ring = |&Vec2 { x: radius, y }| {
            if radius == 0.0 {
                return vec![self.vertex(centre + Vec3::Y * y); AROUND];
            }
            circle(AROUND)
                .map(|(sin, cos)| self.vertex(centre + vec3(radius * sin, y, radius * cos)))
                .collect()
        };
        let rings: Vec<_> = profile.iter().map(ring).collect();
        self.skin(&rings);
    }

    /// Sweeps an oval along a path in the xy plane.
    fn tube(&mut self, path: &[Vec2], place: impl Fn(Vec3) -> Vec3) {
        let ring = |index: usize| {
            let along = path[(index + 1).min(path.len() - 1)] - path[index.saturating_sub(1)];
            let across = along.normalize().perp();
            circle(AROUND_HANDLE)
                .map(|(sin, cos)| (path[index] + across * 0.06 * cos).extend(0.09 * sin))
                .map(|point| self.vertex(place(point)))
                .collect()
        };
        let rings: Vec<_> = (0..path.len()).map(ring).collect();
        self.skin(&rings);
    }

    /// The cube from -1 to 1.
    fn cube(&mut self, place: impl Fn(Vec3) -> Vec3) {
        let square = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)];
        let [mut bottom, top] =
            [-1.0, 1.0].map(|y| square.map(|(x, z)| self.vertex(place(vec3(x, y, z)))));
        self.skin(&[bottom.to_vec(), top.to_vec()]);
        self.face(top);
        bottom.reverse();
        self.face(bottom);
    }
}

fn circle(steps: usize) -> impl Iterator<Item = (f32, f32)> {
    (0..steps).map(move |step| sin_cos_turns(step as f32 / steps as f32))
}
