//! `devices`.

use clap::Args;
use proofmark_report::{Block, Cell, Document, Table};
use proofmark_results::Status;
use proofmark_runner::{BackendKind, Discovery, discover};
use serde_json::json;

use crate::error::Error;
use crate::options::Patience;
use crate::output::Output;

#[derive(Args, Debug)]
pub struct Devices {
    /// The backends to ask, between commas [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    backend: Vec<BackendKind>,
    #[command(flatten)]
    patience: Patience,
}

impl Devices {
    pub fn execute(self, output: Output) -> Result<Status, Error> {
        let backends = if self.backend.is_empty() { BackendKind::ALL } else { &self.backend };
        let found = discover(&self.patience.launcher()?, backends, false)?;
        let mut table = Table::new(&["Backend", "Device", "Kind", "Driver", "API", "UUID"], &[]);
        let (mut absent, mut data) = (Vec::new(), Vec::new());
        for Discovery { backend, devices, .. } in &found {
            let (backend, reason) = (backend.name(), devices.as_ref().err());
            let devices = devices.as_deref().unwrap_or_default();
            table.rows.extend(devices.iter().map(|device| {
                let kind = if device.software { "software" } else { "hardware" };
                let uuid = device.uuid.as_deref().unwrap_or("-");
                [backend, &device.name, kind, &device.driver, &device.api, uuid]
                    .map(Cell::from)
                    .into()
            }));
            absent.extend(reason.map(|reason| format!("{backend}: {reason}")));
            data.push(json!({ "backend": backend, "devices": devices, "reason": reason }));
        }
        let lacks_named = !self.backend.is_empty() && !absent.is_empty();
        let mut document = Document::default();
        document.section("Can run", Block::Table(table));
        document.section("Cannot run", Block::List(absent));
        output.answer(&document, &data)?;
        Ok(if lacks_named { Status::NotRun } else { Status::Good })
    }
}
