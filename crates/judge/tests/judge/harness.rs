//! Builds scenes, draws them on real drivers and judges the images.

use proofmark_judge::{Dose, Fault, Judge, Judgement, Trials};
use proofmark_scene::*;
use proofmark_workloads::{Catalog, Setup};

pub const SIZE: Size = Size::new(320, 180);

pub fn build(selector: &str) -> Box<dyn Scene> {
    Catalog::builtin().build(selector, &Setup::new(SIZE)).unwrap()
}

/// One frame of a scene, validated.
pub struct Shot {
    pub resources: ValidResources,
    pub frame: ValidFrame,
}

impl Shot {
    pub fn of(scene: &dyn Scene) -> Self {
        Self::new(scene.resources(), scene.frame(&Moment::at(0)))
    }

    /// The first of `files`, which are written to a folder of their own.
    pub fn of_files(files: &[(&str, &str)], size: Size) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let selector = folder.path().join(files[0].0).display().to_string();
        Self::of(&*Catalog::builtin().build(&selector, &Setup::new(size)).unwrap())
    }

    /// `s.wgsl`, whose third line is `body`. It has the pixel's position as `p`, and the uniform `size`.
    pub fn of_shader(body: &str, size: Size) -> Self {
        let source = format!(
            "struct U {{ resolution: vec2f }} @group(0) @binding(0) var<uniform> u: U;
            @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{ let size = u.resolution;
            {body} }}"
        );
        Self::of_files(&[("s.wgsl", &source)], size)
    }

    /// The judgement on what the backend called `name` draws.
    pub fn check(&self, name: &str) -> Judgement {
        let (precision, images) = self.draw_on(name);
        self.judge().judge(precision, &images).unwrap()
    }

    pub fn draw_on(&self, name: &str) -> (DevicePrecision, Vec<Image>) {
        on(name, |backend| (backend.device().precision, self.draw(backend).unwrap()))
    }

    /// The judgement on an output in which each pixel is `color` of its centre.
    pub fn judge_fn(&self, color: impl Fn(f32, f32) -> [f32; 3]) -> Judgement {
        let image = Image::from_fn(self.resources.output.size, |x, y| {
            let [r, g, b] =
                color(x as f32 + 0.5, y as f32 + 0.5).map(|c| (255.0 * c).round() as u8);
            [r, g, b, 255]
        });
        self.judge().judge_output(DevicePrecision::default(), &image).unwrap()
    }

    pub fn new(resources: Resources, frame: Frame) -> Self {
        let resources = ValidResources::new(resources).unwrap();
        let frame = ValidFrame::new(&resources, frame).unwrap();
        Self { resources, frame }
    }

    pub fn judge(&self) -> Judge<'_> {
        Judge::new(&self.resources, &self.frame).unwrap()
    }

    /// The target of each pass.
    pub fn draw(&self, backend: &mut dyn Backend) -> Result<Vec<Image>, BackendError> {
        let mut renderer = backend.load(&self.resources)?;
        renderer.submit(&self.frame)?;
        renderer.wait()?;
        self.frame.passes.iter().map(|pass| renderer.read(pass.target)).collect()
    }
}

/// Runs `test` on the backend called `name`.
pub fn on<T>(name: &str, test: impl FnOnce(&mut dyn Backend) -> T) -> T {
    use {proofmark_backend_gl as gl, proofmark_backend_wgpu as wgpu};
    // Loaders and drivers are not all safe to start and stop from several threads at once.
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let options = &OpenOptions::default();
    let backend = match name {
        "cpu" => proofmark_raster::open(options),
        "vulkan" => proofmark_backend_vulkan::open(options),
        "gl" => gl::open(gl::Api::Gl, options),
        "gles" => gl::open(gl::Api::Gles, options),
        "wgpu-vulkan" => wgpu::open(wgpu::Api::Vulkan, options),
        "wgpu-gl" => wgpu::open(wgpu::Api::Gl, options),
        _ => panic!("no backend is called {name}"),
    };
    test(&mut *backend.unwrap())
}

/// Runs `test` with a scene that `backend` has drawn rightly.
pub fn with_trials<T>(
    backend: &mut dyn Backend,
    selector: &str,
    test: impl FnOnce(&mut Trials<BackendError>) -> T,
) -> T {
    let (scene, moment) = (&*build(selector), Moment::at(0));
    let (shot, precision) = (Shot::of(scene), backend.device().precision);
    let (judge, healthy) = (&mut shot.judge(), &shot.draw(backend).unwrap());
    assert_eq!(judge.judge(precision, healthy).unwrap().findings.failure, None, "{selector}");
    let draw =
        &mut |fault: &Fault, dose: Dose| Shot::of(&fault.plant(scene, &moment, dose)).draw(backend);
    test(&mut Trials { scene, moment: moment.clone(), judge, precision, healthy, draw })
}
