//! Notes the exact versions of the graphics libraries, which every run records.

use std::path::PathBuf;
use std::{env, fs};

const LIBRARIES: [&str; 5] = ["ash", "glow", "glutin", "naga", "wgpu"];

fn main() {
    // The lock file is above the build's output or, under `cargo install`, above the sources.
    let starts =
        ["OUT_DIR", "CARGO_MANIFEST_DIR"].map(|name| PathBuf::from(env::var_os(name).unwrap()));
    let folders = starts.iter().flat_map(|start| start.ancestors());
    let lock = folders.map(|folder| folder.join("Cargo.lock")).find(|lock| lock.exists());
    println!(
        "cargo::rerun-if-changed={}",
        lock.as_deref().unwrap_or("build.rs".as_ref()).display()
    );

    let text = lock.and_then(|lock| fs::read_to_string(lock).ok()).unwrap_or_default();
    let packages = text.split("[[package]]").filter_map(|package| {
        let mut values = package.split('"').skip(1).step_by(2);
        let (name, version) = (values.next()?, values.next()?);
        LIBRARIES.contains(&name).then(|| format!("{name}={version}"))
    });
    println!("cargo::rustc-env=LIBRARY_VERSIONS={}", packages.collect::<Vec<_>>().join(" "));
}
