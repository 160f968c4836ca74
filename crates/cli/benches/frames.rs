//! `cargo bench`: each scene on each backend through the one timing loop, then the reference and
//! the verdict. Name a part to run it alone, as in `cargo bench --bench frames -- torus/gl`.
//! `PROOFMARK_BENCH_SIZE` sets another size than 1280x720.

use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use proofmark::raster::Reference;
use proofmark::results::{Verdict, Workload};
use proofmark::scene::{DevicePrecision, OpenOptions, Size};
use proofmark::{BackendKind, Catalog, Executor, Prepared};

fn scenes(criterion: &mut Criterion) {
    let catalog = Catalog::builtin();
    let size = std::env::var("PROOFMARK_BENCH_SIZE").unwrap_or("1280x720".into());
    let Size { width, height } = size.parse().unwrap();
    for scene in catalog.default_selectors() {
        let workload = Workload { scene, width, height, samples: 1, ..Workload::default() };
        let prepared = Prepared::build(&catalog, &workload, true).unwrap();
        let mut group = criterion.benchmark_group(&workload.scene);
        group.sampling_mode(SamplingMode::Flat);

        // What the first backend draws.
        let mut drawn = None;
        for &backend in BackendKind::ALL {
            let mut executor = match Executor::open(backend, &OpenOptions::default()) {
                Ok(executor) => executor,
                Err(error) => {
                    eprintln!("{} is left out: {error}", backend.name());
                    continue;
                }
            };
            let precision = executor.device().precision;
            let (mut stage, mut was_timed) = (executor.load(&prepared).unwrap(), false);
            drawn.get_or_insert_with(|| (precision, stage.read().unwrap().0));
            group.bench_function(backend.name(), |bencher| {
                was_timed = true;
                bencher.iter_custom(|frames| stage.time_frames(frames).unwrap());
            });
            if was_timed {
                let found = stage.examine().unwrap();
                assert_eq!(found.verdict, Verdict::Pass, "{}", found.diagnosis);
            }
        }

        let (frame, precision) = (prepared.frame(), DevicePrecision::default());
        let reference = Reference::new(prepared.resources()).unwrap();
        let images = reference.render(frame).unwrap();
        // Of a scene with several passes, the image and the envelope are those of the last.
        let earlier = &images[..images.len() - 1];
        group.bench_function("reference image", |bencher| {
            bencher.iter(|| reference.render_pass(frame, earlier))
        });
        group.bench_function("reference envelope", |bencher| {
            bencher.iter(|| reference.envelope(frame, earlier, precision.into()));
        });
        if let Some((precision, images)) = drawn {
            // From nothing: the reference's shaders, its image, and the bounds where that differs.
            group.bench_function("verdict", |bencher| {
                bencher.iter(|| prepared.judge().unwrap().judge(precision, &images));
            });
        }
        group.finish();
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    scenes(&mut criterion);
    criterion.final_summary();
}
