//! Opens the backends, and builds and checks small scenes.

use std::sync::{Mutex, PoisonError};

use proofmark_backend_gl as gl;
use proofmark_backend_vulkan as vulkan;
use proofmark_backend_wgpu as wgpu;
use proofmark_scene::*;

pub const BACKENDS: [&str; 5] = ["vulkan", "gl", "gles", "wgpu-vulkan", "wgpu-gl"];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const WHITE: [u8; 4] = [255; 4];

/// `corner` gives a counter-clockwise triangle over the whole target.
const PRELUDE: &str = "
    fn corner(i: u32) -> vec2f { return vec2f(vec2u(i & 1u, (i >> 1u) & 1u)) * 4.0 - 1.0; }
    @vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(corner(i), 0.5, 1.0);
    }";

pub fn devices(name: &str) -> Result<Vec<DeviceInfo>, BackendError> {
    match name {
        "vulkan" => vulkan::devices(),
        "gl" => gl::devices(gl::Api::Gl),
        "gles" => gl::devices(gl::Api::Gles),
        "wgpu-vulkan" => wgpu::devices(wgpu::Api::Vulkan),
        _ => wgpu::devices(wgpu::Api::Gl),
    }
}

pub fn open(name: &str, device: usize) -> Result<Box<dyn Backend>, BackendError> {
    let validate = std::env::var_os("PROOFMARK_TEST_NO_VALIDATION").is_none();
    let options = &OpenOptions { device, validate };
    match name {
        "vulkan" => vulkan::open(options),
        "gl" => gl::open(gl::Api::Gl, options),
        "gles" => gl::open(gl::Api::Gles, options),
        "wgpu-vulkan" => wgpu::open(wgpu::Api::Vulkan, options),
        _ => wgpu::open(wgpu::Api::Gl, options),
    }
}

/// Runs `test` on each backend, and fails if it does or if validation says anything.
pub fn on_each(test: impl Fn(&str, &mut dyn Backend)) {
    // Loaders and drivers are not all safe to start and stop from several threads at once.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let failed = BACKENDS.iter().filter(|name| {
        let run = std::panic::AssertUnwindSafe(|| {
            let mut backend = open(name, 0).unwrap();
            test(name, &mut *backend);
            assert_eq!(backend.take_messages(), [""; 0]);
        });
        std::panic::catch_unwind(run).is_err()
    });
    assert_eq!(failed.collect::<Vec<_>>(), [&""; 0], "these backends failed");
}

pub fn resources(width: u32, height: u32) -> Resources {
    let mut resources = Resources::new(Output::new(Size::new(width, height)));
    resources.add_object("test".into());
    resources
}

/// A pipeline of `wgsl`, which covers the target unless it has a `vs_main`.
pub fn pipeline(resources: &mut Resources, wgsl: &str) -> Pipeline {
    let source = ShaderSource { name: "test.wgsl".into(), wgsl: format!("{wgsl}{PRELUDE}") };
    let mut pipeline = Pipeline::new("test", resources.add_shader(source));
    if !wgsl.contains("vs_main") {
        pipeline.vertex_entry = "cover".into();
    }
    pipeline
}

pub fn triangle(pipeline: PipelineId) -> Draw {
    Draw::new(ObjectId(0), pipeline, 0..3)
}

/// A pass that clears to [`BLACK`].
pub fn pass(target: Target, draws: Vec<Draw>) -> Pass {
    Pass { target, clear_color: [0.0, 0.0, 0.0, 1.0], clear_depth: None, draws }
}

pub struct Case {
    pub resources: ValidResources,
    pub frame: ValidFrame,
}

impl Case {
    pub fn new(resources: Resources, passes: Vec<Pass>) -> Self {
        let resources = ValidResources::new(resources).unwrap();
        let frame = ValidFrame::new(&resources, Frame { uploads: Vec::new(), passes }).unwrap();
        Self { resources, frame }
    }

    pub fn single(resources: Resources, draws: Vec<Draw>) -> Self {
        Self::new(resources, vec![pass(Target::Output, draws)])
    }

    /// Draws the frame twice, so that state left by the first would show in the second.
    pub fn draw(&self, backend: &mut dyn Backend, target: Target) -> Result<Image, BackendError> {
        let mut renderer = backend.load(&self.resources)?;
        renderer.submit(&self.frame)?;
        renderer.submit(&self.frame)?;
        renderer.wait()?;
        renderer.wait()?;
        renderer.read(target)
    }

    pub fn expect(&self, expected: impl Fn(u32, u32) -> [u8; 4]) {
        on_each(|name, backend| {
            assert_pixels(name, &self.draw(backend, Target::Output).unwrap(), &expected);
        });
    }
}

/// Allows one level, since a float may round to either neighbour.
pub fn assert_pixels(name: &str, image: &Image, expected: impl Fn(u32, u32) -> [u8; 4]) {
    for (x, y) in (0..image.size.height).flat_map(|y| (0..image.size.width).map(move |x| (x, y))) {
        let (actual, expected) = (image.at(x, y), expected(x, y));
        let near = actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1);
        assert!(near, "{name}: pixel ({x}, {y}) is {actual:?}, not {expected:?}");
    }
}
