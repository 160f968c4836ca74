//! Sets the `cpu_ms` of `gl` and `wgpu-vulkan` at 10,000 draws beside that of a bare loop that makes
//! the same calls by hand. The two take turns in one process, on the first GPU if there is one.

#![allow(unsafe_code, reason = "every GL call is unsafe")]

mod gl;
mod wgpu_vulkan;

use std::time::{Duration, Instant};

use proofmark_results::{CpuClock, Verdict, stats};
use proofmark_runner::{BackendKind, Executor, Pace, Prepared, thread_time};
use proofmark_scene::limits::UNIFORM_ALIGNMENT;
use proofmark_scene::*;

const DRAWS: u32 = 10_000;
const SIZE: Size = Size::new(1920, 1080);
/// Each contest goes on for this long, and for enough turns to give an interval.
const DURATION: Duration = Duration::from_secs(10);
const FEWEST_TURNS: usize = 6;
const FRAMES_PER_TURN: usize = 6;

const WGSL: &str = "
    @group(0) @binding(0) var<uniform> place: vec4f;
    @vertex fn vs_main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(place.xy + vec2f(vec2u(i & 1u, i >> 1u)) * 0.008, 0.0, 1.0);
    }
    @fragment fn fs_main() -> @location(0) vec4f { return vec4f(place.zw, 1.0, 1.0); }";

/// A loop written by hand, with two frames in flight.
trait Bare {
    fn submit(&mut self);
    /// Waits for the oldest frame.
    fn wait(&mut self);
}

/// The position and colour of each triangle of a grid, one to a uniform slot.
fn uniforms() -> Vec<u8> {
    let slots = (0..DRAWS).flat_map(|draw| {
        let (column, row) = ((draw % 100) as f32 / 100.0, (draw / 100) as f32 / 100.0);
        let mut slot = [0.0; UNIFORM_ALIGNMENT as usize / 4];
        slot[..4].copy_from_slice(&[2.0 * column - 1.0, 2.0 * row - 1.0, column, row]);
        slot
    });
    slots.flat_map(f32::to_ne_bytes).collect()
}

struct Grid;

impl Scene for Grid {
    fn resources(&self) -> Resources {
        let mut resources = Resources::new(Output::new(SIZE));
        let buffer =
            resources.add_buffer(Buffer::fixed("places", BufferUsage::Uniform, &uniforms()));
        let entries = vec![BindingType::Uniform { bytes: 16, dynamic: true }];
        let layout = resources.add_layout(BindGroupLayout { entries });
        resources.add_bind_group(BindGroup { layout, entries: vec![Binding::Uniform(buffer)] });
        let shader = resources.add_shader(ShaderSource { name: "grid".into(), wgsl: WGSL.into() });
        resources.add_pipeline(Pipeline { layouts: vec![layout], ..Pipeline::new("grid", shader) });
        resources.add_object("grid".into());
        resources
    }

    fn frame(&self, _: &Moment) -> Frame {
        let draws = (0..DRAWS).map(|draw| {
            let slot = BoundGroup { group: BindGroupId(0), offset: draw * UNIFORM_ALIGNMENT };
            Draw::new(ObjectId(0), PipelineId(0), 0..3).group(0, slot)
        });
        let (target, clear_color, draws) = (Target::Output, [0.0; 4], draws.collect());
        Frame {
            uploads: Vec::new(),
            passes: vec![Pass { target, clear_color, clear_depth: None, draws }],
        }
    }
}

/// The median time of a submission, by the same clock as `cpu_ms`.
fn time_bare(bare: &mut dyn Bare, clock: CpuClock) -> f64 {
    let start = Instant::now();
    let now =
        || thread_time().filter(|_| clock == CpuClock::Thread).unwrap_or_else(|| start.elapsed());
    bare.submit();
    let frame = |_| {
        let before = now();
        bare.submit();
        let milliseconds = (now() - before).as_secs_f64() * 1e3;
        bare.wait();
        milliseconds
    };
    let times: Vec<f64> = (0..=FRAMES_PER_TURN).map(frame).collect();
    bare.wait();
    stats::median(&times[1..]).unwrap()
}

fn contest(name: &str, open_bare: fn(&DeviceInfo) -> Box<dyn Bare>) {
    let backend: BackendKind = name.parse().unwrap();
    let device =
        backend.devices().unwrap().into_iter().min_by_key(|device| device.software).unwrap();
    let prepared = Prepared::new("grid", &Grid, 0, true).unwrap();
    let mut executor =
        Executor::open(backend, &OpenOptions { device: device.index, validate: false }).unwrap();
    let clock = executor.cpu_clock();
    let (mut stage, mut bare) = (executor.load(&prepared).unwrap(), open_bare(&device));
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    let start = Instant::now();
    while ours.len() < FEWEST_TURNS || start.elapsed() < DURATION {
        ours.extend(stats::median(&stage.time(Pace::frames(FRAMES_PER_TURN)).unwrap().cpu_ms));
        theirs.push(time_bare(&mut *bare, clock));
    }
    assert_ne!(stage.examine().unwrap().verdict, Verdict::Fail);
    let ratios: Vec<f64> = ours.iter().zip(&theirs).map(|(ours, theirs)| ours / theirs).collect();
    let [ours, theirs, ratio] = [&ours, &theirs, &ratios].map(|list| stats::median(list).unwrap());
    let stats::Interval { low, high, .. } = stats::median_interval(&ratios).unwrap();
    println!(
        "{name} on {}: {ours:.3} ms, bare {theirs:.3} ms, ratio {ratio:.3} ({low:.3} to {high:.3})",
        device.name
    );
}

fn main() {
    contest("gl", gl::open);
    contest("wgpu-vulkan", wgpu_vulkan::open);
}
