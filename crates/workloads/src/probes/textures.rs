//! Reading textures: addressing, filters, mip levels, formats and cube maps.

use proofmark_scene::*;

use super::Probe;
use super::sketch::*;
use crate::assets::texel;
use crate::scenes::parts;

pub const PROBES: &[Probe] = &[
    ("filter-nearest", |sketch| tiles(sketch, NEAREST, 0.0)),
    ("filter-linear", |sketch| tiles(sketch, Sampler::default(), 0.0)),
    ("wrap-clamp", |sketch| wrapped(sketch, [AddressMode::ClampToEdge; 2])),
    ("wrap-repeat", |sketch| wrapped(sketch, [AddressMode::Repeat; 2])),
    ("wrap-mirror", |sketch| wrapped(sketch, [AddressMode::MirrorRepeat; 2])),
    ("wrap-per-axis", |sketch| wrapped(sketch, [AddressMode::Repeat, AddressMode::ClampToEdge])),
    ("wrap-large-texture", wrap_large_texture),
    ("mip-selection", mip_selection),
    ("mip-level-nearest", |sketch| explicit_levels(sketch, Filter::Nearest)),
    ("mip-level-linear", |sketch| explicit_levels(sketch, Filter::Linear)),
    ("brilinear-filtering", brilinear_filtering),
    ("mip-bias", mip_bias),
    ("mip-gradients", mip_gradients),
    ("mip-short-chain", short_chain),
    ("texture-load", texture_load),
    ("texture-size", texture_size),
    ("vertex-texture", vertex_texture),
    ("srgb-texture", srgb_texture),
    ("ten-bit-texture", ten_bit_texture),
    ("array-layers", array_layers),
    ("cube-faces", |sketch| cube(sketch, NEAREST)),
    ("cube-seams", |sketch| cube(sketch, Sampler::default())),
    ("cube-seams-large", large_cube_seams),
];

pub const NEAREST: Sampler = Sampler {
    address_u: AddressMode::ClampToEdge,
    address_v: AddressMode::ClampToEdge,
    filter: Filter::Nearest,
    mip_filter: Filter::Nearest,
    compare: None,
};
pub const SAMPLE: &str = "textureSample(map, map_sampler, in.value.xy)";

/// The whole output, with texture coordinates from 0 to 1 and `margin` beyond on each side.
pub fn sheet(margin: f32) -> [Vertex; 6] {
    let stretch = |share: f32| share * (1.0 + 2.0 * margin) - margin;
    gradient(WHOLE, |u, v| [stretch(u), stretch(v), 0.0, 0.0])
}

fn flat(sketch: &mut Sketch, format: Format, levels: Vec<Image>, sampler: Sampler) -> Map {
    let texture = parts::texture(&mut sketch.resources, "map", format, levels);
    sketch.bind(texture, sampler)
}

/// A pattern with no symmetry, in which neighbours differ.
fn pattern(size: Size, start: usize) -> Image {
    Image::from_fn(size, |x, y| texel(color(start + (x + 3 * y) as usize).into()))
}

fn tiles(sketch: &mut Sketch, sampler: Sampler, margin: f32) {
    let map = flat(sketch, Format::Rgba8Unorm, vec![pattern(Size::new(5, 3), 0)], sampler);
    sketch.sample("the tiles", &map, SAMPLE, &sheet(margin));
}

fn wrapped(sketch: &mut Sketch, [address_u, address_v]: [AddressMode; 2]) {
    tiles(sketch, Sampler { address_u, address_v, ..Sampler::default() }, 1.2);
}

/// Four texels that a filter mixes across the seam lie far apart in memory, and in a tiled texture
/// in four different tiles.
fn wrap_large_texture(sketch: &mut Sketch) {
    let sampler = Sampler { address_u: AddressMode::Repeat, ..Sampler::default() };
    let tiled = |x: u32, y: u32| texel(color((x + 3 * y + x / 32) as usize).into());
    let map =
        flat(sketch, Format::Rgba8Unorm, vec![Image::from_fn(Size::new(255, 64), tiled)], sampler);
    let seam =
        gradient(WHOLE, |u, v| [(u - 0.5) * 4.0 / 255.0, 0.5 + (v - 0.5) * 4.0 / 64.0, 0.0, 0.0]);
    sketch.sample("the seam", &map, SAMPLE, &seam);
}

/// The first `count` levels of a map of 64 texels a side. Each is one grey, and 7 levels lighter
/// than the last, so that the legal range of mip levels still makes a tight box.
fn grey_levels(sketch: &mut Sketch, count: u32, mip_filter: Filter) -> Map {
    let level = |level: u32| {
        let grey = 100 + 7 * level as u8;
        Image::from_fn(Size::new(64, 64).mip(level), |_, _| [grey, grey, grey, 255])
    };
    let sampler = Sampler { mip_filter, ..Sampler::default() };
    flat(sketch, Format::Rgba8Unorm, (0..count).map(level).collect(), sampler)
}

/// A square whose pixels each span `texels` of a map of 64 a side.
fn minified(area: Rectangle, [across, down]: [f32; 2]) -> [Vertex; 6] {
    let span = (area[2] - area[0]) / 64.0;
    gradient(area, |u, v| [u * span * across, v * span * down, 0.0, 0.0])
}

/// The level follows the longer side of a pixel's footprint.
fn mip_selection(sketch: &mut Sketch) {
    let map = grey_levels(sketch, 7, Filter::Linear);
    for index in 0..16 {
        let texels = [index % 4, index / 4].map(|step| [0.5, 2.0, 6.0, 24.0][step]);
        let name = format!("{} by {} texels a pixel", texels[0], texels[1]);
        sketch.sample(&name, &map, SAMPLE, &minified(cell(index, 16), texels));
    }
}

fn explicit_levels(sketch: &mut Sketch, mip_filter: Filter) {
    let levels = (0..4).map(|level| pattern(Size::new(11, 6).mip(level), level as usize)).collect();
    let map = flat(sketch, Format::Rgba8Unorm, levels, Sampler { mip_filter, ..NEAREST });
    let levels = [-1.0, 0.0, 0.25, 0.75, 1.0, 1.75, 2.0, 3.0, 5.0];
    for (index, level) in levels.into_iter().enumerate() {
        let square = gradient(cell(index, levels.len()), |u, v| [u, v, level, 0.0]);
        let sample = "textureSampleLevel(map, map_sampler, in.value.xy, in.value.z)";
        sketch.sample(&format!("level {level}"), &map, sample, &square);
    }
}

/// Brilinear filtering reads only one level wherever the mip level is near a whole one. Here the
/// first level is black and the second white, and any legal share of the second saturates.
fn brilinear_filtering(sketch: &mut Sketch) {
    let level = |level: u32| {
        let grey = if level == 0 { 0 } else { 255 };
        Image::from_fn(Size::new(64, 64).mip(level), |_, _| [grey, grey, grey, 255])
    };
    let sampler = Sampler { mip_filter: Filter::Linear, ..Sampler::default() };
    let map = flat(sketch, Format::Rgba8Unorm, (0..2).map(level).collect(), sampler);
    let sample = format!("vec4f(min({SAMPLE}.r * 20.0, 0.8), 0.4, 0.2, 1.0)");
    let name = "the blend at mip level 0.22, which brilinear filtering leaves out";
    sketch.sample(name, &map, &sample, &minified(WHOLE, [libm::exp2f(0.22); 2]));
}

fn mip_bias(sketch: &mut Sketch) {
    let map = grey_levels(sketch, 7, Filter::Linear);
    for (index, bias) in [-2.0, 0.0, 1.0, 2.0].into_iter().enumerate() {
        let sample = format!("textureSampleBias(map, map_sampler, in.value.xy, {bias:?})");
        sketch.sample(
            &format!("bias {bias}"),
            &map,
            &sample,
            &minified(cell(index, 4), [8.0, 0.0]),
        );
    }
}

fn mip_gradients(sketch: &mut Sketch) {
    let map = grey_levels(sketch, 7, Filter::Linear);
    let sample = "textureSampleGrad(map, map_sampler, vec2f(0.5), in.value.xy, in.value.zw)";
    for index in 0..16 {
        let (component, texels) = (index % 4, [1.0, -4.0, 12.0, -40.0][index / 4]);
        let mut gradients = [0.0; 4];
        gradients[component] = texels / 64.0;
        let name =
            format!("{texels} texels in {}", ["du/dx", "dv/dx", "du/dy", "dv/dy"][component]);
        sketch.sample(&name, &map, sample, &solid(cell(index, 16), gradients));
    }
}

/// Past the end of a chain that stops early, its last level is used.
fn short_chain(sketch: &mut Sketch) {
    let map = grey_levels(sketch, 3, Filter::Linear);
    sketch.sample("the distant sheet", &map, SAMPLE, &minified(WHOLE, [32.0, 32.0]));
}

fn odd_chain(sketch: &mut Sketch) -> Map {
    let levels = (0..3).map(|level| pattern(Size::new(19, 9).mip(level), level as usize)).collect();
    flat(sketch, Format::Rgba8Unorm, levels, NEAREST)
}

fn texture_load(sketch: &mut Sketch) {
    let map = odd_chain(sketch);
    for (level, size) in ["19, 9", "9, 4", "4, 2"].into_iter().enumerate() {
        let load = format!("textureLoad(map, vec2u(in.position.xy) % vec2u({size}), {level})");
        sketch.sample(&format!("level {level}"), &map, &load, &solid(cell(level, 3), [0.0; 4]));
    }
}

fn texture_size(sketch: &mut Sketch) {
    let map = odd_chain(sketch);
    for level in 0..3 {
        let size = format!("vec4f(vec2f(textureDimensions(map, {level})) / 20.0, 0.5, 1.0)");
        sketch.sample(&format!("level {level}"), &map, &size, &solid(cell(level, 3), [0.0; 4]));
    }
}

fn vertex_texture(sketch: &mut Sketch) {
    let map = flat(sketch, Format::Rgba8Unorm, vec![pattern(Size::new(4, 4), 0)], NEAREST);
    let pipeline = sketch.module(&format!(
        "{}
        struct Varyings {{ @builtin(position) position: vec4f, @location(0) color: vec4f }}
        @vertex fn vs_main(@location(0) position: vec4f, @location(1) value: vec4f) -> Varyings {{
            return Varyings(position, textureSampleLevel(map, map_sampler, value.xy, 0.0));
        }}
        @fragment fn fs_main(in: Varyings) -> @location(0) vec4f {{ return in.color; }}",
        map.declarations
    ));
    let pipeline = Pipeline { layouts: vec![map.layout], ..pipeline };
    sketch.draw("the sheet", &pipeline, &sheet(-0.125)).bind_groups[0] = Some(map.group.into());
}

/// All 256 greys are decoded, and alpha is not.
fn srgb_texture(sketch: &mut Sketch) {
    let greys = Image::from_fn(Size::new(16, 16), |x, y| [(16 * y + x) as u8; 4]);
    let map = flat(sketch, Format::Rgba8UnormSrgb, vec![greys], NEAREST);
    sketch.sample("the greys", &map, SAMPLE, &sheet(0.0));
}

/// Sixteen neighbouring levels of each channel, stretched so that a lost bit shows.
fn ten_bit_texture(sketch: &mut Sketch) {
    let format = Format::Rgb10a2Unorm;
    let steps =
        Image::from_fn(Size::new(16, 16), |x, y| format.pack([x, 500 + y, 1023 - x, y % 4]));
    let map = flat(sketch, format, vec![steps], NEAREST);
    let stretch = format!(
        "({SAMPLE} * vec4f(1023, 1023, 1023, 3) - vec4f(0, 500, 1008, 0)) / vec4f(32, 32, 32, 3)"
    );
    sketch.sample("the steps", &map, &stretch, &sheet(0.0));
}

/// Six square layers are still no cube, and a layer past either end is the nearest that exists.
fn array_layers(sketch: &mut Sketch) {
    let size = Size::new(4, 4);
    let levels =
        |layer| (0..2).map(|level| pattern(size.mip(level), layer + level as usize)).collect();
    let contents = TextureContents::Fixed((0..6).map(levels).collect());
    let (label, dimension, format) = ("layers".into(), Dimension::D2Array, Format::Rgba8Unorm);
    let texture =
        sketch.resources.add_texture(Texture { label, size, dimension, format, contents });
    let map = sketch.bind(texture, NEAREST);
    let samples = [-3, 0, 2, 5, 9].map(|layer| {
        format!("textureSample(map, map_sampler, in.value.xy, {layer} + i32(in.value.z + 0.5))")
    });
    let others = [
        "textureSampleLevel(map, map_sampler, in.value.xy, 3u, 1.0)",
        "textureLoad(map, vec2u(in.position.xy) % 2u, u32(in.position.x) / 3u % 6u, 1)",
        "vec4f(f32(textureNumLayers(map)) / 10.0)",
    ];
    for (index, read) in samples.iter().map(String::as_str).chain(others).enumerate() {
        sketch.sample(read, &map, read, &gradient(cell(index, 8), |u, v| [u, v, 0.0, 0.0]));
    }
}

/// Looks at each face of `map` in turn, and a little past its edges.
pub fn show_cube(sketch: &mut Sketch, map: &Map) {
    for (face, name) in ["+X", "-X", "+Y", "-Y", "+Z", "-Z"].into_iter().enumerate() {
        let direction = |u: f32, v: f32| {
            let mut direction = [[1.0, -1.0][face % 2], 2.6 * u - 1.3, 2.6 * v - 1.3];
            direction.rotate_right(face / 2);
            [direction[0], direction[1], direction[2], 0.0]
        };
        let sample = "textureSampleLevel(map, map_sampler, in.value.xyz, 0.0)";
        sketch.sample(&format!("face {name}"), map, sample, &gradient(cell(face, 6), direction));
    }
}

fn cube_map(sketch: &mut Sketch, sampler: Sampler, face: impl Fn(usize) -> Image) -> Map {
    let faces: Vec<_> = (0..6).map(|index| vec![face(index)]).collect();
    let texture = sketch.resources.add_texture(Texture {
        label: "cube".into(),
        size: faces[0][0].size,
        dimension: Dimension::Cube,
        format: Format::Rgba8Unorm,
        contents: TextureContents::Fixed(faces),
    });
    sketch.bind(texture, sampler)
}

fn cube(sketch: &mut Sketch, sampler: Sampler) {
    let map = cube_map(sketch, sampler, |face| pattern(Size::new(3, 3), face));
    show_cube(sketch, &map);
}

/// A texel to each side of all twelve edges, where a filter mixes faces that lie far apart in memory.
fn large_cube_seams(sketch: &mut Sketch) {
    let plain = |face| Image::from_fn(Size::new(128, 128), |_, _| texel(color(face).into()));
    let map = cube_map(sketch, Sampler::default(), plain);
    for edge in 0..12 {
        let direction = |u: f32, v: f32| {
            let [first, second] = [edge % 2, edge / 2 % 2].map(|side| [1.0, -1.0][side]);
            let mut direction = [first, second * (1.0 + (u - 0.5) / 32.0), 1.9 * v - 0.95];
            direction.rotate_right(edge / 4);
            [direction[0], direction[1], direction[2], 0.0]
        };
        let sample = "textureSampleLevel(map, map_sampler, in.value.xyz, 0.0)";
        sketch.sample(&format!("edge {edge}"), &map, sample, &gradient(cell(edge, 12), direction));
    }
}
