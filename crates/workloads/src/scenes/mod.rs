//! The built-in scenes, one file each.

mod balls;
mod bounce;
mod cups;
pub mod parts;
mod planet;
mod rigid;
mod sticker;
mod torus;

use crate::SceneKind;

pub fn kinds() -> Vec<SceneKind> {
    vec![balls::kind(), planet::kind(), torus::kind(), cups::kind(), sticker::kind()]
}
