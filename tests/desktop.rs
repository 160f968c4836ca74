//! A display server of a test's own, with the program's window on it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use proofmark::scene::{Image, Size};

use crate::harness::{Ran, Scratch, spawn};

/// A process that ends with its test.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(Some(spawn(command)))
    }

    fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    /// Fails with what it printed, if it has ended.
    pub fn assert_alive(&mut self) {
        if self.child().try_wait().unwrap().is_some() {
            panic!("it has ended: {}", Ran::after(self.0.take().unwrap()).stderr);
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            // Xvfb removes its socket on this signal.
            let id = rustix::process::Pid::from_child(child);
            let _ = rustix::process::kill_process(id, rustix::process::Signal::TERM);
            let _ = child.wait();
        }
    }
}

/// Tries until `attempt` gives something. The limit is there only to end a test that has failed.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "never saw {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// An X server with no window manager, so a window lies at the top left, clear of the pointer.
pub struct Desktop {
    _server: Running,
    display: String,
    pub scratch: Scratch,
}

impl Desktop {
    pub fn new() -> Self {
        let scratch = Scratch::new();
        let options = "-displayfd 1 -screen 0 800x600x24 -nocursor -noreset -nolisten tcp -fbdir";
        let mut server =
            Running::start(Command::new("Xvfb").args(options.split(' ')).arg(scratch.path("")));
        let mut number = String::new();
        BufReader::new(server.child().stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        server.assert_alive();
        Self { _server: server, display: format!(":{}", number.trim()), scratch }
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.scratch.command(arguments);
        command
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("WAYLAND_SOCKET");
        command
    }

    fn xdotool(&self, line: &str) -> Ran {
        Ran::of(Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display))
    }

    /// Runs `view` until its first frame is shown.
    pub fn view(&self, arguments: &str) -> Viewer<'_> {
        let mut program = Running::start(&mut self.command(&format!("view {arguments}")));
        let window = eventually("a window", || {
            program.assert_alive();
            self.xdotool("search --name frame.*Proofmark").stdout.lines().next().map(String::from)
        });
        self.xdotool(&format!("windowfocus --sync {window}")).exits(0);
        Viewer { desktop: self, program, window }
    }

    /// The top left of the screen, from the XWD file in which Xvfb keeps it.
    fn capture(&self, size: Size) -> Image {
        let file = std::fs::read(self.scratch.path("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]);
        let (header_bytes, row_bytes, palette_entries) = (field(0), field(12), field(19));
        Image::from_fn(size, |x, y| {
            let at = (header_bytes + 12 * palette_entries + y * row_bytes + 4 * x) as usize;
            [file[at + 2], file[at + 1], file[at], 255]
        })
    }
}

pub struct Viewer<'a> {
    desktop: &'a Desktop,
    program: Running,
    window: String,
}

impl Viewer<'_> {
    /// Runs xdotool's commands, with `WINDOW` for the window.
    pub fn act(&self, line: &str) {
        self.desktop.xdotool(&line.replace("WINDOW", &self.window)).exits(0);
    }

    /// Waits until the window has exactly the colours of `image`.
    #[track_caller]
    pub fn shows(&mut self, what: &str, image: &Image) {
        let opaque: Vec<_> = image.pixels.iter().map(|&[r, g, b, _]| [r, g, b, 255]).collect();
        eventually(what, || {
            self.program.assert_alive();
            (self.desktop.capture(image.size).pixels == opaque).then_some(())
        });
    }

    /// Waits until the title matches a regular expression, which holds no space.
    #[track_caller]
    pub fn is_titled(&mut self, pattern: &str) {
        eventually(pattern, || {
            self.program.assert_alive();
            let found = self.desktop.xdotool(&format!("search --name {pattern}")).stdout;
            (found.trim() == self.window).then_some(())
        });
    }

    pub fn leave(mut self) -> Ran {
        self.act("key Escape");
        eventually("the program end", || self.program.child().try_wait().unwrap());
        Ran::after(self.program.0.take().unwrap()).exits(0)
    }
}
