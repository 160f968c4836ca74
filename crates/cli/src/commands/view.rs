//! `view`.

use clap::Args;
use proofmark_report::{Block, Document};
use proofmark_results::Status;
use proofmark_runner::{BackendKind, RunError};
use proofmark_scene::{OpenOptions, PresentMode, Size};
use proofmark_window::Window;
use proofmark_workloads::{Catalog, Setup};
use serde_json::json;

use crate::error::Error;
use crate::options::Drawing;
use crate::output::{Output, remark};

const KEYS: &str = "\
Keys:
  Space        Pause or go on
  , and .      One frame back or forward
  Left, Right  Choose a parameter
  Up, Down     Change it
  Escape       Leave

The pointer moves the planet's light, and pours balls while it is held. A scene's files are read
again when they are saved.";

#[derive(Args, Debug)]
#[command(after_help = KEYS)]
pub struct View {
    /// name:key=value:key=value, or a file. The backend is the first found unless one is named
    scene: String,
    /// Stay at the first frame until a key is pressed
    #[arg(long)]
    paused: bool,
    /// When frames reach the display: immediate, mailbox or fifo [default: fifo; immediate for cpu]
    #[arg(long, value_name = "MODE")]
    present_mode: Option<PresentMode>,
    #[command(flatten)]
    drawing: Drawing,
}

impl View {
    pub fn execute(self, catalog: &Catalog, output: Output) -> Result<Status, Error> {
        let plan = self.drawing.plan(&[self.scene]);
        if plan.backends.len() > 1 {
            return Err(Error::Usage("view takes one backend".into()));
        }
        let workload = plan.only_workload(catalog)?;
        let size = Size::new(workload.width, workload.height);
        let mut window = Window::open(size, true).map_err(RunError::from)?;
        let (kind, device) = plan.first_device(&self.drawing.patience.launcher()?)?;
        let usual =
            if kind == BackendKind::CPU { PresentMode::Immediate } else { PresentMode::Fifo };
        let screen = window.screen(self.present_mode.unwrap_or(usual));
        let options = OpenOptions { device: device.index, validate: self.drawing.validate };
        let mut backend = kind.open_on(&options, &screen).map_err(RunError::from)?;
        let drawn_by = backend.device().name.clone();
        if drawn_by != device.name {
            remark(
                "warning",
                &format!("the window is drawn by {drawn_by}, and not by {}", device.name),
            );
        }
        let view = proofmark_window::View {
            catalog,
            selector: &workload.scene,
            setup: Setup { size, seed: workload.seed, samples: workload.samples },
            frame: workload.frame,
            paused: self.paused,
            backend_name: kind.name(),
            remark: &remark,
        };
        let scene = view.show(&mut window, &mut *backend)?;
        let text = format!("{scene}, by {} on {drawn_by}", kind.name());
        let data = json!({ "scene": scene, "backend": kind.name(), "device": drawn_by });
        output.answer(&Document { blocks: vec![Block::Text(text)], headline: None }, &data)?;
        Ok(Status::Good)
    }
}
