//! Which pixels a triangle covers: edges, clipping, culling and multisampling.

use proofmark_scene::*;

use super::Probe;
use super::sketch::*;
use crate::assets::sin_cos_turns;

pub const PROBES: &[Probe] = &[
    ("pixel-centres", pixel_centres),
    ("shared-edges", shared_edges),
    ("single-owner", single_owner),
    ("edges-through-centres", edges_through_centres),
    ("thin-triangles", thin_triangles),
    ("tiny-triangles", tiny_triangles),
    ("degenerate-triangles", degenerate_triangles),
    ("triangle-order", triangle_order),
    ("side-clipping", side_clipping),
    ("near-clipping", |sketch| sloping_past(sketch, -0.6)),
    ("far-clipping", |sketch| sloping_past(sketch, 1.6)),
    ("behind-the-eye", |sketch| floor_from(sketch, -2.0)),
    ("level-with-the-eye", |sketch| floor_from(sketch, 0.0)),
    ("beside-the-eye", beside_the_eye),
    ("cull-back", |sketch| culling(sketch, Face::Back, FrontFace::Ccw)),
    ("cull-front", |sketch| culling(sketch, Face::Front, FrontFace::Ccw)),
    ("clockwise-front", |sketch| culling(sketch, Face::Back, FrontFace::Cw)),
    ("front-facing", front_facing),
    ("discard", discard),
    ("msaa-edges", |sketch| multisampled(sketch, thin_triangles)),
    ("msaa-sample-positions", |sketch| multisampled(sketch, pixel_centres)),
    ("msaa-shared-edges", |sketch| multisampled(sketch, shared_edges)),
    ("msaa-discard", |sketch| multisampled(sketch, discard)),
];

pub fn multisampled(sketch: &mut Sketch, draw: fn(&mut Sketch)) {
    sketch.resources.output.samples = 4;
    draw(sketch);
}

/// Squares whose edges fall a quarter of a pixel to either side of the centres.
fn pixel_centres(sketch: &mut Sketch) {
    for index in 0..16 {
        let [left, top, ..] = cell(index, 16);
        let [x, y] = [index % 4, index / 4].map(|step| [0.0, 0.25, 0.75, 1.25][step]);
        let square = [left + x, top + y, left + x + 11.0, top + y + 11.0];
        sketch.paint(&format!("the square moved by ({x}, {y})"), &solid(square, color(index)));
    }
}

/// A fan about a pixel's centre. Its level, upright and diagonal spokes pass through more centres.
fn fan(value: impl Fn(usize) -> [f32; 4]) -> Vec<Vertex> {
    let along = [-28.0, -17.3, 0.0, 9.7];
    let sides = (0..4).flat_map(|side| {
        along.map(|t| [[t, -28.0], [28.0, t], [-t, 28.0], [-28.0, -t]][side].map(|x| x + 31.5))
    });
    let rim: Vec<_> = sides.collect();
    let sector = |k: usize| triangle([[31.5; 2], rim[k], rim[(k + 1) % rim.len()]], value(k));
    (0..rim.len()).flat_map(sector).collect()
}

/// Neither the background nor a mixture may show between two triangles.
fn shared_edges(sketch: &mut Sketch) {
    sketch.paint("the fan", &fan(color));
}

/// With additive blending, a pixel that two triangles both take comes out twice as bright.
fn single_owner(sketch: &mut Sketch) {
    add_up(sketch, "the fan", &fan(|_| DIM));
}

const DIM: [f32; 4] = [0.4, 0.3, 0.2, 0.0];

fn add_up(sketch: &mut Sketch, name: &str, vertices: &[Vertex]) {
    let sum = BlendComponent::add(BlendFactor::One, BlendFactor::One);
    let pipeline = Pipeline { blend: Some(Blend { color: sum, alpha: sum }), ..sketch.plain() };
    sketch.draw(name, &pipeline, vertices);
}

/// Shared edges that run exactly through pixel centres, at slopes that no float holds. A rasterizer
/// that steps along an edge differently for its two triangles leaves holes, or draws twice.
fn edges_through_centres(sketch: &mut Sketch) {
    let corner = |column: usize, row: usize| {
        let (x, y) = (5 * column + (row + column) % 2, 7 * row + (3 * column + row) % 4);
        [x, y].map(|steps| 3.0 * steps as f32 - 5.5)
    };
    let quad = |(x, y): (usize, usize)| {
        [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)]
            .map(|(u, v)| Vertex::at(corner(x + u, y + v), DIM))
    };
    let mesh: Vec<_> = (0..20).map(|index| (index % 5, index / 5)).flat_map(quad).collect();
    add_up(sketch, "the mesh", &mesh);
}

fn thin_triangles(sketch: &mut Sketch) {
    for index in 0..16 {
        let point = |turns: f32, radius: f32| {
            let (sin, cos) = sin_cos_turns(index as f32 / 16.0 + turns);
            [32.0 + radius * cos, 32.0 + radius * sin]
        };
        let corners =
            [point(0.01, 3.0), point(0.01, 31.0), point(0.012 + 0.001 * index as f32, 30.0)];
        sketch.paint(&format!("sliver {index}"), &triangle(corners, color(index)));
    }
}

/// Each is smaller than a pixel, and only some hold a centre.
fn tiny_triangles(sketch: &mut Sketch) {
    let speck = |index: usize| {
        let [x, y] = [index % 24, index / 24].map(|step| 1.0 + 2.57 * step as f32);
        triangle([[x, y], [x + 0.1, y + 0.9], [x + 0.9, y + 0.2]], color(index))
    };
    sketch.paint("the specks", &(0..24 * 24).flat_map(speck).collect::<Vec<_>>());
}

/// Triangles with no area draw nothing, even through centres.
fn degenerate_triangles(sketch: &mut Sketch) {
    sketch.paint("the ground", &solid(WHOLE, color(2)));
    sketch.paint("the point", &triangle([[8.5, 20.5]; 3], color(0)));
    sketch.paint("the row", &triangle([[4.5, 8.5], [60.5, 8.5], [60.5, 8.5]], color(0)));
    sketch.paint("the diagonal", &triangle([[12.5, 12.5], [52.5, 52.5], [12.5, 12.5]], color(0)));
}

/// Within one draw, a later triangle covers an earlier one.
fn triangle_order(sketch: &mut Sketch) {
    let card = |index: usize| {
        let start = 2.0 + 2.0 * index as f32;
        solid([start, start, start + 22.0, start + 22.0], color(index))
    };
    sketch.paint("the cards", &(0..20).flat_map(card).collect::<Vec<_>>());
}

/// Corners far outside the image, beyond any guard band.
fn side_clipping(sketch: &mut Sketch) {
    let corners = [[-3000.0, -2000.0], [40.0, 9000.0], [5000.0, 3330.0]];
    sketch.paint("the huge triangle", &[0, 1, 2].map(|k| Vertex::at(corners[k], color(k))));
    sketch.paint("the spike", &triangle([[20.0, 30.0], [30.0, 50.0], [900.0, -400.0]], color(3)));
}

/// A triangle whose tip lies at `depth`, outside 0 to 1.
fn sloping_past(sketch: &mut Sketch, depth: f32) {
    let corners = [
        Vertex::at([4.0, 58.0], color(0)).depth(0.4),
        Vertex::at([60.0, 61.0], color(1)).depth(0.6).distant(2.0),
        Vertex::at([30.0, 2.0], color(2)).depth(depth),
    ];
    sketch.paint("the slope", &corners);
}

/// A floor that runs under the eye, so that one corner has a `w` that is not positive.
fn floor_from(sketch: &mut Sketch, w: f32) {
    let corner = |x: f32, distance: f32, index| Vertex {
        position: [x, -0.6, (distance - 0.5) * 1.05, distance],
        value: color(index),
    };
    sketch.paint("the floor", &[corner(-3.0, 5.0, 0), corner(0.3, w, 1), corner(3.5, 6.0, 2)]);
}

/// Which way a triangle faces is still defined when two corners' w is all but zero.
fn beside_the_eye(sketch: &mut Sketch) {
    let pipeline = Pipeline { cull: Some(Face::Back), ..sketch.plain() };
    for (index, w) in [1e-7, -1e-7, 0.0, 1e-3].into_iter().enumerate() {
        let (sin, cos) = sin_cos_turns(index as f32 / 4.0);
        let corner = |x: f32, y: f32, w: f32| Vertex {
            position: [x * cos - y * sin, x * sin + y * cos, 0.9 * w - 0.1, w],
            value: color(index),
        };
        let corners = [corner(0.3, 0.3, 1.0), corner(1.0, -0.1, w), corner(1.0, 0.9, w)];
        sketch.draw(&format!("the triangle with w = {w}"), &pipeline, &corners);
    }
}

fn both_windings(sketch: &mut Sketch, pipeline: &Pipeline) {
    let counter_clockwise = triangle([[4.0, 4.0], [6.0, 58.0], [30.0, 40.0]], color(0));
    let clockwise = triangle([[34.0, 8.0], [60.0, 20.0], [40.0, 60.0]], color(1));
    sketch.draw("the counter-clockwise triangle", pipeline, &counter_clockwise);
    sketch.draw("the clockwise triangle", pipeline, &clockwise);
}

fn culling(sketch: &mut Sketch, cull: Face, front_face: FrontFace) {
    let pipeline = Pipeline { cull: Some(cull), front_face, ..sketch.plain() };
    both_windings(sketch, &pipeline);
}

fn front_facing(sketch: &mut Sketch) {
    let pipeline = sketch.fragment(
        "@fragment fn fs_main(@builtin(front_facing) front: bool) -> @location(0) vec4f {
            return select(vec4f(0.9, 0.2, 0.2, 1.0), vec4f(0.2, 0.8, 0.4, 1.0), front);
        }",
    );
    both_windings(sketch, &pipeline);
}

/// A discarded fragment leaves both colour and depth alone.
fn discard(sketch: &mut Sketch) {
    sketch.pass.clear_depth = Some(1.0);
    let pipeline = sketch.fragment(
        "@fragment fn fs_main(in: Varyings) -> @location(0) vec4f {
            if distance(in.position.xy, vec2f(30.0, 34.0)) < 20.0 {
                discard;
            }
            return in.value;
        }",
    );
    sketch.draw("the pierced sheet", &pipeline, &solid(WHOLE, color(3)).map(|v| v.depth(0.25)));
    sketch.paint("the sheet behind it", &solid([0.0, 0.0, 32.0, SIDE], color(2)));
}
