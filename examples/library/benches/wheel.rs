//! The scene's frame time under criterion, through Proofmark's own timing loop.

use criterion::Criterion;
use proofmark::results::Verdict;
use proofmark::scene::{OpenOptions, Output, Size};
use proofmark::{Executor, Prepared};
use proofmark_example::Wheel;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let wheel = Wheel::new(Output::new(Size::new(1280, 720)), 12);
    let prepared = Prepared::new("wheel", &wheel, 0, true).unwrap();
    let backend = "wgpu-vulkan".parse().unwrap();
    let mut executor = Executor::open(backend, &OpenOptions::default()).unwrap();
    let mut stage = executor.load(&prepared).unwrap();
    criterion.bench_function("wheel", |bencher| {
        bencher.iter_custom(|frames| stage.time_frames(frames).unwrap());
    });
    // A time means nothing unless the frames were right.
    assert_eq!(stage.examine().unwrap().verdict, Verdict::Pass);
}
