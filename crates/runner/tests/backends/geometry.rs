//! Orientation, vertex fetch, interpolation and multisampling.

use proofmark_scene::*;

use crate::harness::*;

#[test]
fn row_zero_is_the_top_for_clip_space_position_and_derivatives() {
    let mut scene = resources(5, 4);
    let wgsl = "
        struct V { @builtin(position) at: vec4f, @location(0) up: f32 }
        @vertex fn vs_main(@builtin(vertex_index) i: u32) -> V {
            return V(vec4f(corner(i), 0.2, 1.0) * 2.0, corner(i).y);
        }
        @fragment fn fs_main(v: V) -> @location(0) vec4f {
            let pixel = (v.at.y * 40.0 + v.at.x * 2.0) / 255.0;
            return vec4f(pixel, step(0.0, v.up), dpdy(v.up) * -0.8, v.at.z + v.at.w * 0.8);
        }";
    let pipeline = pipeline(&mut scene, wgsl);
    let draw = triangle(scene.add_pipeline(pipeline));
    Case::single(scene, vec![draw])
        .expect(|x, y| [(40 * y + 2 * x + 21) as u8, if y < 2 { 255 } else { 0 }, 102, 153]);
}

/// Vertices `3n..3n + 3` of the buffer cover column `n`; instance `n` moves them to row `n`.
#[test]
fn draws_start_at_their_first_instance_index_and_base_vertex() {
    let mut scene = resources(4, 4);
    let wgsl = "
        struct V { @builtin(position) at: vec4f, @location(0) color: vec4f }
        @vertex fn vs_main(
            @builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32,
            @location(0) at: vec2f, @location(3) row: u32, @location(4) tint: vec4f,
        ) -> V {
            let clip = (at + vec2f(0.0, f32(row))) * vec2f(0.5, -0.5) + vec2f(-1.0, 1.0);
            let indices = vec2f(vec2u(vertex / 3u, instance)) * 0.2;
            return V(vec4f(clip, 0.0, 1.0), vec4f(indices, tint.z, 1.0));
        }
        @fragment fn fs_main(v: V) -> @location(0) vec4f { return v.color; }";
    let corners = [0.0f32, 1.0, 2.0, 3.0].map(|x| [[x, 0.0], [x + 1.25, 0.0], [x, 1.25]]);
    let rows = [0, 1, 2, 3].map(|row| [row, u32::from_ne_bytes([0, 0, 10 + 20 * row as u8, 0])]);
    let corners = scene.add_buffer(Buffer::fixed("corners", BufferUsage::Vertex, &corners));
    let rows = scene.add_buffer(Buffer::fixed("rows", BufferUsage::Vertex, &rows));
    let [short, long] = [IndexFormat::Uint16, IndexFormat::Uint32].map(BufferUsage::Index);
    let short = scene.add_buffer(Buffer::fixed("short", short, &[0u16, 0, 0, 3, 4, 5]));
    let long = scene.add_buffer(Buffer::fixed("long", long, &[70_000u32, 70_001, 70_002]));
    let mut pipeline = pipeline(&mut scene, wgsl);
    pipeline.vertex_buffers = vec![
        VertexLayout::packed(StepMode::Vertex, 0, &[VertexFormat::Float32x2]),
        VertexLayout::packed(
            StepMode::Instance,
            3,
            &[VertexFormat::Uint32, VertexFormat::Unorm8x4],
        ),
    ];
    let one = scene.add_pipeline(pipeline.clone());
    // Another layout, so that the index buffer has to outlive a change of vertex state.
    pipeline.vertex_buffers[1].attributes.reverse();
    let other = scene.add_pipeline(pipeline);
    let draw = |pipeline, elements, indices: Option<(BufferId, i32)>, instances| Draw {
        indices: indices.map(|(buffer, base_vertex)| Indices { buffer, base_vertex }),
        instances,
        ..Draw::new(ObjectId(0), pipeline, elements).vertices(0, corners).vertices(1, rows)
    };
    let draws = vec![
        draw(one, 3..6, Some((short, -3)), 1..3),
        draw(one, 3..6, Some((short, 0)), 0..1),
        draw(other, 3..6, Some((short, 3)), 0..2),
        draw(other, 0..3, Some((long, -69_991)), 3..4),
        draw(one, 3..6, None, 2..4),
        draw(one, 9..12, None, 0..1),
    ];
    let drawn = [(0, 1), (0, 2), (1, 0), (2, 0), (2, 1), (3, 3), (1, 2), (1, 3), (3, 0)];
    Case::single(scene, draws).expect(|x, y| match drawn.contains(&(x, y)) {
        true => [51 * x as u8, 51 * y as u8, 10 + 20 * y as u8, 255],
        false => BLACK,
    });
}

#[test]
fn flat_values_come_from_the_first_vertex_or_are_refused() {
    for (sampling, refusing) in
        [("", &["gles"][..]), (", first", &["gles", "wgpu-gl"]), (", either", &[])]
    {
        let mut scene = resources(2, 2);
        let wgsl = format!(
            "struct V {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat{sampling}) n: u32 }}
             @vertex fn vs_main(@builtin(vertex_index) i: u32) -> V {{
                 return V(vec4f(corner(i), 0.0, 1.0), i + 1u);
             }}
             @fragment fn fs_main(v: V) -> @location(0) vec4f {{ return vec4f(f32(v.n) * 0.2); }}"
        );
        let pipeline = pipeline(&mut scene, &wgsl);
        let draw = triangle(scene.add_pipeline(pipeline));
        let case = Case::single(scene, vec![draw]);
        on_each(|name, backend| match case.draw(backend, Target::Output) {
            Err(BackendError::Unsupported(_)) => assert!(refusing.contains(&name), "{name}"),
            image => {
                let last = sampling == ", either" && name == "gles";
                assert_pixels(name, &image.unwrap(), |_, _| [if last { 153 } else { 51 }; 4]);
            }
        });
    }
}

/// Pixel `(x, y)` has the rectangle from its top left corner to `(x + 1, y + 1)` quarters drawn.
#[test]
fn four_samples_lie_where_the_device_says_and_are_averaged() {
    let mut scene = resources(4, 4);
    scene.output.samples = 4;
    let wgsl = "
        @vertex fn vs_main(@builtin(vertex_index) i: u32, @builtin(instance_index) n: u32)
            -> @builtin(position) vec4f {
            let pixel = vec2f(vec2u(n % 4u, n / 4u));
            let corner = i % 3u + i / 3u;
            let at = pixel + vec2f(vec2u(corner & 1u, corner >> 1u)) * (pixel + 1.0) / 4.0;
            return vec4f(at * vec2f(0.5, -0.5) + vec2f(-1.0, 1.0), 0.5, 1.0);
        }
        @fragment fn fs_main() -> @location(0) vec4f { return vec4f(1.0); }";
    let pipeline = Pipeline { depth: Some(DepthState::LESS), ..pipeline(&mut scene, wgsl) };
    let draw = Draw::new(ObjectId(0), scene.add_pipeline(pipeline), 0..6).instanced(0..16);
    let pass = Pass { clear_depth: Some(1.0), ..pass(Target::Output, vec![draw]) };
    let case = Case::new(scene, vec![pass]);
    on_each(|name, backend| {
        let device = backend.device().clone();
        let image = case.draw(backend, Target::Output);
        if device.name == "softpipe" {
            return assert!(
                matches!(image, Err(BackendError::Unsupported(_))),
                "{name}: {image:?}"
            );
        }
        let image = image.unwrap();
        let Some(samples) = device.precision.sample_positions else {
            // GLES 3.0 cannot say where they are, but the upper half of a pixel holds two.
            assert_eq!(device.api, "OpenGL ES 3.0");
            return assert!(image.at(3, 1)[0].abs_diff(128) <= 1);
        };
        assert_pixels(name, &image, |x, y| {
            let inside = |[a, b]: &&[u8; 2]| *a < 4 * (x as u8 + 1) && *b < 4 * (y as u8 + 1);
            let grey = [0, 64, 128, 191, 255][samples.iter().filter(inside).count()];
            [grey, grey, grey, 255]
        });
    });
}
