//! The live view. Whatever changes a scene (a key, a resize, a saved file) builds it anew, and the
//! one before it is kept until the new one has drawn a frame.

use std::time::{Duration, Instant};

use proofmark_scene::*;
use proofmark_workloads::{Catalog, SelectError, Setup, Sources, Tuning};
use winit::keyboard::{Key, NamedKey};

use crate::playback::Playback;
use crate::title::{Times, title};
use crate::window::{Input, Window};

const FRAME_PERIOD: Duration = Duration::from_nanos(1_000_000_000 / FRAME_RATE as u64);
/// How often files are looked at, and the title of a moving picture is written.
const GLANCE: Duration = Duration::from_millis(200);

/// Why a scene cannot be shown.
#[derive(Debug, thiserror::Error)]
pub enum ViewError {
    /// It cannot be built.
    #[error(transparent)]
    Select(#[from] SelectError),
    /// What it builds is not valid.
    #[error(transparent)]
    Invalid(#[from] InvalidScene),
    /// The backend cannot draw it.
    #[error(transparent)]
    Backend(#[from] BackendError),
}

/// What to show in a window.
pub struct View<'a> {
    /// Where the scene comes from.
    pub catalog: &'a Catalog,
    /// The selector of one scene.
    pub selector: &'a str,
    /// Its seed and samples. The size is the window's.
    pub setup: Setup,
    /// The first frame.
    pub frame: u32,
    /// Whether it stays at that frame.
    pub paused: bool,
    /// The backend's name, for the title.
    pub backend_name: &'a str,
    /// Told of each error that the view outlives, and of each warning, with one of these two words.
    pub remark: &'a dyn Fn(&str, &str),
}

impl View<'_> {
    /// Shows the scene until the user leaves, and returns its selector as they left it. `backend`
    /// presents to `window`.
    pub fn show(self, window: &mut Window, backend: &mut dyn Backend) -> Result<String, ViewError> {
        let mut session = Session {
            tuning: self.catalog.tuning(self.selector)?,
            playback: Playback::new(self.frame, self.paused),
            size: window.size(),
            view: self,
            window,
            sources: Sources::default(),
            dial: 0,
            error: None,
            fallback: None,
        };
        let mut shown = session.build()?;
        loop {
            let outcome = session.play(backend, &shown);
            backend
                .take_messages()
                .iter()
                .for_each(|message| (session.view.remark)("warning", message));
            match outcome {
                Ok(None) => return Ok(shown.tuning.to_string()),
                Ok(Some(next)) => {
                    let last = std::mem::replace(&mut shown, next);
                    session.fallback.get_or_insert(last);
                }
                Err(error) => {
                    let Some(good) = session.fallback.take() else { return Err(error) };
                    shown = good;
                    session.reject(&error, &shown);
                }
            }
        }
    }
}

struct Built {
    tuning: Tuning,
    scene: Box<dyn Scene>,
    resources: ValidResources,
}

struct Session<'a> {
    view: View<'a>,
    window: &'a mut Window,
    playback: Playback,
    /// The parameters and the size of the last build that was tried.
    tuning: Tuning,
    size: Size,
    sources: Sources,
    /// Which of the tuning's dials the keys turn.
    dial: usize,
    /// Why that build failed.
    error: Option<String>,
    /// The last scene that drew, while a newer one has yet to.
    fallback: Option<Built>,
}

impl Session<'_> {
    fn build(&mut self) -> Result<Built, ViewError> {
        self.size = self.window.size();
        let (selector, setup) =
            (self.tuning.to_string(), Setup { size: self.size, ..self.view.setup });
        let scene = self.sources.record(|| self.view.catalog.build(&selector, &setup))?;
        let resources = ValidResources::new(scene.resources())?;
        scene.notes().iter().for_each(|note| (self.view.remark)("warning", note));
        self.error = None;
        Ok(Built { tuning: self.tuning.clone(), scene, resources })
    }

    fn reject(&mut self, error: &ViewError, shown: &Built) {
        self.tuning = shown.tuning.clone();
        (self.view.remark)("error", self.error.insert(error.to_string()));
    }

    /// Plays `shown` until the user leaves, or there is another scene to return.
    fn play(
        &mut self,
        backend: &mut dyn Backend,
        shown: &Built,
    ) -> Result<Option<Built>, ViewError> {
        let mut renderer = backend.load(&shown.resources)?;
        let (mut times, mut is_stale) = (Times::default(), true);
        let (mut next_frame, mut next_glance) = (Instant::now(), Instant::now());
        loop {
            let now = Instant::now();
            let is_glance = now >= next_glance;
            if now >= next_frame && (is_stale || !self.playback.is_paused) {
                if !self.playback.is_paused {
                    self.playback.forward();
                }
                self.draw(&mut *renderer, shown, &mut times)?;
                (self.fallback, is_stale) = (None, false);
                next_frame = (next_frame + FRAME_PERIOD).max(now);
                if is_glance || self.playback.is_paused {
                    self.write_title(&std::mem::take(&mut times));
                    next_glance = now + GLANCE;
                }
            }

            let is_idle = self.playback.is_paused && !is_stale;
            let patience =
                if is_idle { GLANCE } else { next_frame.saturating_duration_since(Instant::now()) };
            for input in self.window.poll(patience) {
                is_stale = true;
                if !self.obey(input) {
                    return Ok(None);
                }
            }
            let is_saved = (is_glance || is_idle) && self.sources.take_change();
            if is_saved || self.tuning != shown.tuning || self.size != self.window.size() {
                match self.build() {
                    Ok(next) => return Ok(Some(next)),
                    Err(error) => self.reject(&error, shown),
                }
                is_stale = true;
            }
        }
    }

    fn draw(
        &self,
        renderer: &mut dyn Renderer,
        shown: &Built,
        times: &mut Times,
    ) -> Result<(), ViewError> {
        let frame = ValidFrame::new(&shown.resources, shown.scene.frame(&self.playback.moment))?;
        let start = Instant::now();
        renderer.submit(&frame)?;
        let submitting = start.elapsed();
        renderer.present(self.window.size())?;
        let completed = renderer.wait()?;
        times.add(start.elapsed(), submitting, completed.gpu_time);
        Ok(())
    }

    /// Returns false if the user is leaving.
    fn obey(&mut self, input: Input) -> bool {
        match input {
            Input::Closed | Input::Key(Key::Named(NamedKey::Escape)) => return false,
            Input::Exposed => {}
            // Gaining the focus reports the pointer wherever on the desktop it is.
            Input::Moved(position) if position.iter().any(|share| !(0.0..1.0).contains(share)) => {}
            Input::Moved(position) => self.playback.move_pointer(position),
            Input::Held(is_held) => self.playback.hold_pointer(is_held),
            Input::Key(key) => self.press(key.as_ref()),
        }
        true
    }

    fn press(&mut self, key: Key<&str>) {
        let dials = self.tuning.dials().count().max(1);
        match key {
            Key::Named(NamedKey::Space) => self.playback.is_paused ^= true,
            Key::Character(".") => {
                self.playback.is_paused = true;
                self.playback.forward();
            }
            Key::Character(",") => {
                self.playback.is_paused = true;
                self.playback.back();
            }
            Key::Named(NamedKey::ArrowRight) => self.dial = (self.dial + 1) % dials,
            Key::Named(NamedKey::ArrowLeft) => self.dial = (self.dial + dials - 1) % dials,
            Key::Named(arrow @ (NamedKey::ArrowUp | NamedKey::ArrowDown)) => {
                let name = self.tuning.dials().nth(self.dial).map(|(parameter, _)| parameter.name);
                self.tuning.step(name.unwrap_or_default(), arrow == NamedKey::ArrowUp);
            }
            _ => {}
        }
    }

    fn write_title(&self, times: &Times) {
        let Playback { moment, is_paused, .. } = &self.playback;
        let dial = self.tuning.dials().nth(self.dial);
        self.window.set_title(&title(&[
            self.error.as_ref().map(|error| format!("error: {error}")).unwrap_or_default(),
            format!("{} on {}", self.tuning, self.view.backend_name),
            format!("frame {}{}", moment.frame, if *is_paused { ", paused" } else { "" }),
            times.to_string(),
            dial.map(|(parameter, value)| format!("{}={value}", parameter.name))
                .unwrap_or_default(),
            "Proofmark".into(),
        ]));
    }
}
