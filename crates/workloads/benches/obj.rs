//! Reading an OBJ file from memory, beside tobj. Both give indexed triangles, with one index for a
//! position, its texture coordinates and its normal.

use std::fmt::Write;

use criterion::{Criterion, Throughput};
use proofmark_workloads::obj;

/// A wavy sheet of `side` by `side` quads. With `full`, as an editor exports it; otherwise as a
/// scanner does, in smooth triangles with positions only.
fn sheet(side: usize, full: bool) -> String {
    let mut text = String::from("o sheet\ns 1\n");
    for point in 0..(side + 1) * (side + 1) {
        let [u, v] = [point % (side + 1), point / (side + 1)].map(|n| n as f64 / side as f64);
        let (sin, cos) = (20.0 * u * v).sin_cos();
        writeln!(text, "v {u:.6} {v:.6} {:.6}", sin / 10.0).unwrap();
        if full {
            writeln!(text, "vt {u:.6} {v:.6}\nvn {sin:.4} 0.0000 {cos:.4}").unwrap();
        }
    }
    for quad in 0..side * side {
        let first = 1 + quad + quad / side;
        let [a, b, c, d] = [first, first + 1, first + side + 2, first + side + 1];
        match full {
            true => writeln!(text, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c} {d}/{d}/{d}").unwrap(),
            false => writeln!(text, "f {a} {b} {c}\nf {a} {c} {d}").unwrap(),
        }
    }
    text
}

/// The numbers of vertices and of indices.
fn ours(text: &str) -> [usize; 2] {
    let model = obj::read("sheet.obj", text.as_bytes(), |_| Ok(Vec::new())).unwrap();
    [model.vertices.len(), model.indices.len()]
}

fn theirs(text: &str) -> [usize; 2] {
    let no_materials = |_: &_| Ok(Default::default());
    let loaded = tobj::load_obj_buf(&mut text.as_bytes(), &tobj::GPU_LOAD_OPTIONS, no_materials);
    let mesh = &loaded.unwrap().0[0].mesh;
    [mesh.positions.len() / 3, mesh.indices.len()]
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for (kind, full) in [("full", true), ("positions", false)] {
        for side in [30, 700] {
            let text = sheet(side, full);
            assert_eq!(ours(&text), theirs(&text));
            let mut group =
                criterion.benchmark_group(format!("{kind}, {} triangles", 2 * side * side));
            group.throughput(Throughput::Bytes(text.len() as u64)).sample_size(10);
            group.bench_function("proofmark", |bencher| bencher.iter(|| ours(&text)));
            group.bench_function("tobj", |bencher| bencher.iter(|| theirs(&text)));
        }
    }
    criterion.final_summary();
}
