//! Faults to plant in a real backend's draw, which show what the judge can and cannot catch.
//!
//! Most alter the scene that the backend is given: its shaders, state, geometry or textures. The
//! rest alter the image that comes back. None knows any scene, so all work on users' scenes too.

mod geometry;
mod output;
mod shading;
mod state;
mod textures;
mod trial;
mod wgsl;

use proofmark_scene::{Image, Moment, Scene, Still};
use serde::{Deserialize, Serialize};

pub use trial::{Detection, Trials};

/// How many places a local fault is tried in, until one is in view.
const SITES: u32 = 24;

/// One kind of fault.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    /// Its name in tables.
    pub name: &'static str,
    /// One line on what goes wrong.
    pub description: &'static str,
    /// The strengths of a graded fault, from the standard one down; empty for any other.
    pub strengths: &'static [f64],
    /// What a strength measures, as written after the number.
    pub unit: &'static str,
    sites: u32,
    action: Action,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Scene(fn(&mut Still, Dose)),
    PreviousFrame,
    Output(fn(&Image, Dose) -> Image),
}

/// How strongly and where a fault is planted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dose {
    /// In the fault's unit; 0 if it is not graded.
    pub strength: f64,
    /// Which of the places that a local fault could be in.
    pub site: u32,
}

impl Dose {
    /// One of `count` positions, or 0. Successive sites lie far apart.
    fn among(self, count: usize) -> usize {
        const GOLDEN_SECTION: f64 = 0.381_966_011_250_105;
        ((f64::from(self.site + 1) * GOLDEN_SECTION).fract() * count as f64) as usize
    }
}

impl Fault {
    /// Every kind.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        [shading::FAULTS, state::FAULTS, geometry::FAULTS, textures::FAULTS, output::FAULTS]
            .into_iter()
            .flatten()
    }

    /// The kind called `name`.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|fault| fault.name == name)
    }

    /// The frame of `scene` at `moment`, with the fault in it if it is one that a draw can have.
    pub fn plant(&self, scene: &dyn Scene, moment: &Moment, dose: Dose) -> Still {
        let mut still = Still::of(scene, moment);
        match self.action {
            Action::Scene(alter) => alter(&mut still, dose),
            Action::PreviousFrame => {
                still.frame = scene.frame(&Moment::at(moment.frame.checked_sub(1).unwrap_or(1)));
            }
            Action::Output(_) => {}
        }
        still
    }

    const fn new(name: &'static str, description: &'static str, action: Action) -> Self {
        Self { name, description, strengths: &[], unit: "", sites: 1, action }
    }

    const fn in_scene(
        name: &'static str,
        description: &'static str,
        alter: fn(&mut Still, Dose),
    ) -> Self {
        Self::new(name, description, Action::Scene(alter))
    }

    const fn in_output(
        name: &'static str,
        description: &'static str,
        alter: fn(&Image, Dose) -> Image,
    ) -> Self {
        Self::new(name, description, Action::Output(alter))
    }

    const fn graded(self, strengths: &'static [f64], unit: &'static str) -> Self {
        Self { strengths, unit, ..self }
    }

    const fn local(self) -> Self {
        Self { sites: SITES, ..self }
    }
}
