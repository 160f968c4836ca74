//! Sampling, and passes that draw into textures.

use proofmark_scene::*;

use crate::harness::*;

fn texture(side: u32, dimension: Dimension, format: Format, contents: TextureContents) -> Texture {
    Texture { label: "test".into(), size: Size::new(side, side), dimension, format, contents }
}

fn solid(side: u32, color: [u8; 4]) -> Image {
    Image::from_fn(Size::new(side, side), |_, _| color)
}

/// A draw of `expression`, in which `t` is the texture, `s` the sampler and `at` the position.
/// They lie in different groups, which GL has to pair up.
fn sampling(scene: &mut Resources, id: TextureId, sampler: Sampler, expression: &str) -> Draw {
    let dimension = scene[id].dimension;
    let kind = if dimension == Dimension::Cube { "texture_cube" } else { "texture_2d" };
    let wgsl = format!(
        "@group(0) @binding(1) var s: sampler;
         @group(1) @binding(0) var t: {kind}<f32>;
         @fragment fn fs_main(@builtin(position) at: vec4f) -> @location(0) vec4f {{
             return {expression};
         }}"
    );
    let samplers = [Sampler::default(), sampler].map(|s| Binding::Sampler(scene.add_sampler(s)));
    let layouts = [vec![BindingType::Sampler; 2], vec![BindingType::Texture(dimension)]]
        .map(|entries| scene.add_layout(BindGroupLayout { entries }));
    let groups = [(layouts[0], samplers.to_vec()), (layouts[1], vec![Binding::Texture(id)])]
        .map(|(layout, entries)| scene.add_bind_group(BindGroup { layout, entries }));
    let pipeline = Pipeline { layouts: layouts.to_vec(), ..pipeline(scene, &wgsl) };
    triangle(scene.add_pipeline(pipeline)).group(0, groups[0]).group(1, groups[1])
}

fn sample(width: u32, height: u32, texture: Texture, sampler: Sampler, expression: &str) -> Case {
    let mut scene = resources(width, height);
    let id = scene.add_texture(texture);
    let draw = sampling(&mut scene, id, sampler, expression);
    Case::single(scene, vec![draw])
}

#[test]
fn textures_wrap_on_each_axis_with_row_zero_at_the_top() {
    let texels = [[RED, GREEN], [BLUE, WHITE]];
    let image = Image::from_fn(Size::new(2, 2), |x, y| texels[y as usize][x as usize]);
    let contents = TextureContents::Fixed(vec![vec![image]]);
    let texture = texture(2, Dimension::D2, Format::Rgba8Unorm, contents);
    let clamp = (AddressMode::ClampToEdge, [0, 1, 1, 1]);
    let repeat = (AddressMode::Repeat, [0, 1, 0, 1]);
    let mirror = (AddressMode::MirrorRepeat, [0, 1, 1, 0]);
    for ((address_u, columns), (address_v, rows)) in [(repeat, mirror), (clamp, repeat)] {
        let sampler = Sampler { address_u, address_v, filter: Filter::Nearest, ..<_>::default() };
        sample(4, 4, texture.clone(), sampler, "textureSample(t, s, at.xy / 2.0)")
            .expect(|x, y| texels[rows[y as usize]][columns[x as usize]]);
    }
}

#[test]
fn a_mip_chain_that_stops_early_ends_at_its_last_level() {
    let contents = TextureContents::Fixed(vec![vec![solid(8, RED), solid(4, BLUE)]]);
    let texture = texture(8, Dimension::D2, Format::Rgba8Unorm, contents);
    let expression = "textureSampleLevel(t, s, vec2f(0.5), floor(at.x) * 0.75)";
    for (mip_filter, between) in [(Filter::Linear, [64, 0, 191, 255]), (Filter::Nearest, BLUE)] {
        sample(5, 1, texture.clone(), Sampler { mip_filter, ..<_>::default() }, expression)
            .expect(|x, _| [RED, between, BLUE, BLUE, BLUE][x as usize]);
    }
}

#[test]
fn an_srgb_texture_decodes_colour_but_not_alpha() {
    let contents = TextureContents::Fixed(vec![vec![solid(1, [124, 203, 255, 124])]]);
    let texture = texture(1, Dimension::D2, Format::Rgba8UnormSrgb, contents);
    sample(1, 1, texture, Sampler::default(), "textureLoad(t, vec2i(0), 0)")
        .expect(|_, _| [51, 152, 255, 124]);
}

#[test]
fn a_cube_is_filtered_across_its_edges() {
    let faces = [RED, BLACK, GREEN, BLACK, BLUE, BLACK].map(|color| vec![solid(4, color)]);
    let texture =
        texture(4, Dimension::Cube, Format::Rgba8Unorm, TextureContents::Fixed(faces.into()));
    let edge = "textureSampleLevel(t, s, vec3f(1.0, step(at.x, 1.0), step(1.0, at.x)), 0.0)";
    sample(2, 1, texture, Sampler::default(), edge)
        .expect(|x, _| [[128, 128, 0, 255], [128, 0, 128, 255]][x as usize]);
}

/// Draws each layer of a 2x2 texture with its column, row and layer in red, green and blue.
fn draw_layers(scene: &mut Resources, texture: TextureId) -> Vec<Pass> {
    let wgsl = "
        struct V { @builtin(position) at: vec4f, @location(0) value: vec3f }
        @vertex fn vs_main(@builtin(vertex_index) i: u32, @builtin(instance_index) n: u32) -> V {
            return V(vec4f(corner(i), 0.5, 1.0), vec3f(corner(i), f32(n) * 0.2));
        }
        @fragment fn fs_main(v: V) -> @location(0) vec4f {
            return vec4f(step(0.0, v.value.x), step(v.value.y, 0.0), v.value.z, 1.0);
        }";
    let pipeline = Pipeline {
        target: PipelineTarget::Texture(scene[texture].format),
        depth: Some(DepthState::LESS),
        cull: Some(Face::Back),
        ..pipeline(scene, wgsl)
    };
    let draw = triangle(scene.add_pipeline(pipeline));
    let passes = (0..scene[texture].layers()).map(|layer| Pass {
        clear_depth: Some(1.0),
        ..pass(Target::Texture { texture, layer }, vec![draw.clone().instanced(layer..layer + 1)])
    });
    passes.collect()
}

fn layer_texel(x: u32, y: u32, layer: u32) -> [u8; 4] {
    [255 * x as u8, 255 * y as u8, 51 * layer as u8, 255]
}

#[test]
fn a_rendered_texture_is_upright_when_sampled_and_read() {
    let mut scene = resources(2, 2);
    let texture = texture(2, Dimension::D2, Format::Rgba8UnormSrgb, TextureContents::Rendered);
    let texture = scene.add_texture(texture);
    let mut passes = draw_layers(&mut scene, texture);
    let draw =
        sampling(&mut scene, texture, Sampler::default(), "textureSample(t, s, at.xy / 2.0)");
    passes.push(pass(Target::Output, vec![draw]));
    let case = Case::new(scene, passes);
    on_each(|name, backend| {
        for target in [Target::Output, Target::Texture { texture, layer: 0 }] {
            assert_pixels(name, &case.draw(backend, target).unwrap(), |x, y| layer_texel(x, y, 0));
        }
    });
}

#[test]
fn rendered_cube_faces_are_in_order_when_sampled_and_read() {
    let mut scene = resources(6, 1);
    let texture = texture(2, Dimension::Cube, Format::Rgba8Unorm, TextureContents::Rendered);
    let texture = scene.add_texture(texture);
    let mut passes = draw_layers(&mut scene, texture);
    // Towards the top right texel of each face.
    let expression = "textureSampleLevel(t, s, array(vec3f(2, 1, -1), vec3f(-2, 1, 1), \
        vec3f(1, 2, -1), vec3f(1, -2, 1), vec3f(1, 1, 2), vec3f(-1, 1, -2))[u32(at.x) % 6u], 0.0)";
    let draw = sampling(&mut scene, texture, Sampler::default(), expression);
    passes.push(pass(Target::Output, vec![draw]));
    let case = Case::new(scene, passes);
    on_each(|name, backend| {
        let output = case.draw(backend, Target::Output).unwrap();
        assert_pixels(name, &output, |layer, _| layer_texel(1, 0, layer));
        for layer in [0, 3, 5] {
            let face = case.draw(backend, Target::Texture { texture, layer }).unwrap();
            assert_pixels(name, &face, |x, y| layer_texel(x, y, layer));
        }
    });
}
