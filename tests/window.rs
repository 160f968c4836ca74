//! `view` and `run --window`, under Xvfb and headless Weston.

use std::process::Command;

use proofmark::runner::png;
use proofmark::scene::{Image, Moment, Pointer, Size, Still};
use proofmark::{BackendKind, Catalog, Executor, Prepared, Setup};

use crate::desktop::{Desktop, Running, eventually};
use crate::harness::{Ran, Scratch};

const SIZE: Size = Size::new(256, 128);
const ON_CPU: &str = "--backend cpu --size 256x128 --paused";
const SHORT_RUN: &str =
    "run planet:map-height=16 --size 320x180 --device llvmpipe --repetitions 1 --window";

/// What the reference draws of a frame, with a pointer log of frames, pixels and buttons.
fn drawn(selector: &str, frame: u32, log: &[(u32, [u16; 2], bool)]) -> Image {
    let mut moment = Moment::at(frame);
    moment.pointer.extend(log.iter().map(|&(frame, [x, y], held)| {
        let position = [f32::from(x) / SIZE.width as f32, f32::from(y) / SIZE.height as f32];
        Pointer { frame, position, held }
    }));
    let scene = Catalog::builtin().build(selector, &Setup::new(SIZE)).unwrap();
    let prepared = Prepared::new(selector, &Still::of(&*scene, &moment), frame, false).unwrap();
    let mut executor = Executor::open(BackendKind::CPU, &Default::default()).unwrap();
    executor.load(&prepared).unwrap().read().unwrap().0.pop().unwrap()
}

#[test]
fn each_window_shows_its_backends_off_screen_image_before_and_after_a_resize() {
    let desktop = Desktop::new();
    for backend in BackendKind::ALL.iter().map(|kind| kind.name()) {
        let case = format!("cups --frame 40 --backend {backend} --device llvmpipe");
        let off_screen = |size| {
            desktop.scratch.run(&format!("render {case} --size {size} -o f.png")).exits(0);
            png::read(&desktop.scratch.path("f.png")).unwrap()
        };
        let mut viewer = desktop.view(&format!("{case} --size 200x120 --paused --validate"));
        viewer.shows(backend, &off_screen("200x120"));
        viewer.act("windowsize WINDOW 301 167");
        viewer.shows(&format!("{backend} resized"), &off_screen("301x167"));
        let stderr = viewer.leave().stderr;
        // X11 may resize a window before it tells the program, which no swapchain can foresee.
        let is_fault =
            |line: &str| line.starts_with("warning: ") && !line.contains("imageExtent-01274");
        assert!(!stderr.lines().any(is_fault), "{backend}: {stderr}");
    }
}

#[test]
fn the_pointer_moves_the_light_and_keys_step_and_change_parameters() {
    let (desktop, planet) = (Desktop::new(), "planet:map-height=16");
    let mut viewer = desktop.view(&format!("{planet} {ON_CPU}"));
    viewer.shows("the planet", &drawn(planet, 0, &[]));
    let log = [(0, [160, 96], false)];
    let lit = drawn(planet, 0, &log);
    let brightness = |image: &Image, x: usize, y: usize| -> u32 {
        image.pixels[y * SIZE.width as usize + x][..3].iter().map(|&level| u32::from(level)).sum()
    };
    assert!(brightness(&lit, 160, 96) > 2 * brightness(&drawn(planet, 0, &[]), 160, 96));
    viewer.act("mousemove 160 96");
    viewer.shows("the light under the pointer", &lit);

    viewer.act("key period period period comma Right Up Up");
    viewer.is_titled("frame.2,.paused");
    let faster = "planet:speed=0.3:map-height=16";
    viewer.shows("a faster planet", &drawn(faster, 2, &log));
    viewer.leave().says(faster);
}

#[test]
fn holding_the_pointer_pours_balls() {
    let (desktop, balls) = (Desktop::new(), "balls:count=20:min-radius=5:max-radius=8");
    let mut viewer = desktop.view(&format!("{balls} {ON_CPU}"));
    let log = [0, 1, 2].map(|frame| (frame, [128, 20], true));
    let (poured, spout) = (drawn(balls, 2, &log), 20 * SIZE.width as usize + 128);
    assert_ne!(poured.pixels[spout], drawn(balls, 2, &[]).pixels[spout]);
    viewer.act("mousemove 128 20 mousedown 1 key period period");
    viewer.shows("poured balls", &poured);
    viewer.act("mouseup 1 key space");
    // Only a title with no ", paused" has a digit before the bar that follows the frame.
    viewer.is_titled(r"frame.[0-9]+.\|");
    viewer.leave();
}

#[test]
fn a_saved_shader_is_reloaded_and_a_broken_one_leaves_the_last_running() {
    let desktop = Desktop::new();
    let save = |color: &str| {
        let shader = format!("@fragment fn main() -> @location(0) vec4f {{ return {color}; }}");
        desktop.scratch.write("flat.wgsl", shader);
    };
    let flat = |width, color| Image::from_fn(Size::new(width, 64), |_, _| color);
    save("vec4f(1, 0, 0, 1)");
    let mut viewer = desktop.view("flat.wgsl --backend vulkan --device llvmpipe --size 64x64");
    viewer.shows("red", &flat(64, [255, 0, 0, 255]));
    save("purple");
    viewer.is_titled("^error:");
    viewer.act("windowsize WINDOW 96 64");
    viewer.shows("red still", &flat(96, [255, 0, 0, 255]));
    save("vec4f(0, 1, 0, 1)");
    viewer.shows("green", &flat(96, [0, 255, 0, 255]));
    viewer.leave().says("flat.wgsl:1").says("purple");
}

#[test]
fn presented_frames_are_timed_and_a_mode_that_is_missing_is_unsupported() {
    let desktop = Desktop::new();
    let run = |options| Ran::of(&mut desktop.command(&format!("{SHORT_RUN} {options}")));
    run("--backend vulkan,gl,cpu --out free").exits(0).says("presented to a window (immediate)");
    for case in desktop.scratch.load("free").cases {
        assert!(!case.timed()[0].samples.frame_ms.is_empty());
        assert!(case.reproduce.contains("--window --present-mode immediate"));
    }
    run("--backend vulkan,cpu --present-mode fifo --out held")
        .exits(2)
        .says("no case ran on cpu")
        .says("capped by the display's refresh");
    assert_eq!(desktop.scratch.column("held/summary.csv", "verdict"), ["pass", "unsupported"]);
    desktop.scratch.run("compare free held").says("another workload");
}

#[test]
fn every_backend_presents_under_weston() {
    let scratch = Scratch::new();
    let options = "--backend=headless-backend.so --use-pixman --no-config --socket=test";
    let mut weston = Running::start(
        Command::new("weston").args(options.split(' ')).env("XDG_RUNTIME_DIR", scratch.path("")),
    );
    eventually("Weston's socket", || {
        weston.assert_alive();
        scratch.path("test").exists().then_some(())
    });
    let graphics = "wgpu-vulkan,wgpu-gl,gl,gles,vulkan";
    for (mode, backends) in [("fifo", graphics), ("immediate", "cpu")] {
        let mut command = scratch.command(&format!(
            "{SHORT_RUN} --backend {backends} --present-mode {mode} --out {mode}"
        ));
        Ran::of(command.env("WAYLAND_DISPLAY", scratch.path("test")).env_remove("DISPLAY"))
            .exits(0);
        let verdicts = scratch.column(&format!("{mode}/summary.csv"), "verdict");
        assert_eq!(verdicts, vec!["pass"; backends.split(',').count()]);
    }
    let held = scratch.load("fifo");
    assert!(held.standings().iter().all(|standing| standing.ratio_to_fastest.is_none()));
}

#[test]
fn with_no_display_a_window_is_refused() {
    let scratch = Scratch::new();
    for arguments in ["view planet", SHORT_RUN] {
        let mut command = scratch.command(arguments);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        Ran::of(&mut command).exits(2).says("no window can be opened");
    }
}
