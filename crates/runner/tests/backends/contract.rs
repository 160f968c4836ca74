//! The rules of `Backend` and `Renderer`: devices, frames in flight, timestamps and misuse.

use std::time::Instant;

use proofmark_scene::*;
use proofmark_shader::Language;

use crate::harness::*;

/// A scene whose colour is the sum of two per-frame uniforms, and a way to make its frames.
fn uploading(side: u32) -> (ValidResources, impl Fn(&ValidResources, u8) -> ValidFrame) {
    let mut scene = resources(side, side);
    let wgsl = "
        @group(0) @binding(0) var<uniform> a: vec4f;
        @group(0) @binding(1) var<uniform> b: vec4f;
        @fragment fn fs_main() -> @location(0) vec4f { return (a + b) / 255.0; }";
    let [a, b] =
        [16, 272].map(|n| scene.add_buffer(Buffer::per_frame("u", BufferUsage::Uniform, n)));
    let entries = [false, true].map(|dynamic| BindingType::Uniform { bytes: 16, dynamic }).into();
    let layout = scene.add_layout(BindGroupLayout { entries });
    let group =
        scene.add_bind_group(BindGroup { layout, entries: [a, b].map(Binding::Uniform).into() });
    let pipeline = Pipeline { layouts: vec![layout], ..pipeline(&mut scene, wgsl) };
    let draw = triangle(scene.add_pipeline(pipeline)).group(0, BoundGroup { group, offset: 256 });
    let frame = move |scene: &ValidResources, level: u8| {
        let mut far = [[0.0f32; 4]; 17];
        far[16][1] = f32::from(level) * 2.0;
        let uploads = vec![Upload::of(b, &far), Upload::of(a, &[level.into(), 0.0f32, 0.0, 255.0])];
        let passes = vec![pass(Target::Output, vec![draw.clone()])];
        ValidFrame::new(scene, Frame { uploads, passes }).unwrap()
    };
    (ValidResources::new(scene).unwrap(), frame)
}

#[test]
fn frames_in_flight_use_their_own_uploads_and_are_timed() {
    let (scene, frame) = uploading(128);
    on_each(|name, backend| {
        let mut renderer = backend.load(&scene).unwrap();
        for levels in [&[10, 20][..], &[30], &[40, 50], &[60]] {
            let start = Instant::now();
            levels.iter().for_each(|&level| renderer.submit(&frame(&scene, level)).unwrap());
            for _ in levels {
                let time = renderer.wait().unwrap().gpu_time.expect(name);
                assert!(time <= start.elapsed(), "{name}: {time:?} is longer than the wall time");
            }
            let (image, last) = (renderer.read(Target::Output).unwrap(), levels[levels.len() - 1]);
            assert_pixels(name, &image, |_, _| [last, 2 * last, 0, 255]);
        }
    });
}

#[test]
fn misuse_is_refused_and_dropping_with_frames_in_flight_is_safe() {
    fn is_misuse<T>(result: Result<T, BackendError>) -> bool {
        matches!(result, Err(BackendError::Misuse(_)))
    }
    let ((scene, frame), (other, _)) = (uploading(64), uploading(64));
    on_each(|name, backend| {
        for _ in 0..2 {
            let mut renderer = backend.load(&scene).unwrap();
            assert!(is_misuse(renderer.wait()) && is_misuse(renderer.read(Target::Output)));
            assert!(is_misuse(renderer.submit(&frame(&other, 1))));
            renderer.submit(&frame(&scene, 7)).unwrap();
            assert!(is_misuse(renderer.read(Target::Output)));
            renderer.wait().unwrap();
            assert!(is_misuse(renderer.read(Target::Texture { texture: TextureId(0), layer: 0 })));
            assert_pixels(name, &renderer.read(Target::Output).unwrap(), |_, _| [7, 14, 0, 255]);
            renderer.submit(&frame(&scene, 1)).unwrap();
            renderer.submit(&frame(&scene, 2)).unwrap();
            assert!(is_misuse(renderer.submit(&frame(&scene, 3))));
        }
    });
}

#[test]
fn backends_share_a_thread() {
    let (scene, frame) = uploading(4);
    on_each(|name, backend| {
        let mut renderer = backend.load(&scene).unwrap();
        let mut other = open("gl", 0).unwrap();
        let mut rival = other.load(&scene).unwrap();
        renderer.submit(&frame(&scene, 10)).unwrap();
        rival.submit(&frame(&scene, 90)).unwrap();
        renderer.wait().unwrap();
        rival.wait().unwrap();
        assert_pixels(name, &renderer.read(Target::Output).unwrap(), |_, _| [10, 20, 0, 255]);
        drop(renderer);
        assert_pixels(name, &rival.read(Target::Output).unwrap(), |_, _| [90, 180, 0, 255]);
    });
}

#[test]
fn a_pass_without_draws_clears_even_if_no_pipeline_has_depth() {
    let pass = Pass { clear_depth: Some(1.0), ..pass(Target::Output, Vec::new()) };
    Case::new(resources(67, 3), vec![pass]).expect(|_, _| BLACK);
}

#[test]
fn devices_are_listed_as_they_open_and_alike_through_wgpu() {
    on_each(|name, backend| {
        let (listed, device) = (devices(name).unwrap(), backend.device());
        assert_eq!(device, &listed[0]);
        let mut raw = devices(name.trim_start_matches("wgpu-")).unwrap();
        if name == "wgpu-gl" {
            raw.iter_mut().for_each(|device| device.precision.depth_from_zero = false);
        }
        assert!(raw.contains(device));
        if let Language::Glsl(dialect) = backend.language() {
            assert_eq!(device.precision.depth_from_zero, !dialect.remap_clip_space);
        }
        assert!(device.precision.subpixel_bits >= Some(4), "{device:?}");
        let software =
            ["llvmpipe", "softpipe", "SwiftShader"].iter().any(|n| device.name.contains(n));
        assert_eq!(device.software, software, "{device:?}");
        assert!(matches!(open(name, listed.len()), Err(BackendError::Unavailable { .. })));
    });
}
