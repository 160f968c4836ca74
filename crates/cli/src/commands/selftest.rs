//! `selftest`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};
use proofmark_judge::Fault;
use proofmark_results::{Status, write_atomically};
use proofmark_runner::{RunError, SelftestRunner};
use proofmark_workloads::Catalog;
use serde_json::json;

use crate::error::Error;
use crate::options::Drawing;
use crate::output::{Output, Progress};

const FILE: &str = "selftest.json";
const FORMAT_VERSION: u32 = 1;

#[derive(Args, Debug)]
pub struct Selftest {
    /// name:key=value:key=value, or a file [default: the built-in scenes, then the probes]
    #[arg(value_name = "SCENE")]
    scenes: Vec<String>,
    /// The faults to plant, between commas [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = fault_names())]
    fault: Vec<String>,
    /// A new folder for selftest.json and the faulty images
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    drawing: Drawing,
}

fn fault_names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        Fault::all().map(|fault| PossibleValue::new(fault.name).help(fault.description)),
    )
}

impl Selftest {
    pub fn execute(self, catalog: &Catalog, output: Output) -> Result<Status, Error> {
        if self.drawing.validate {
            return Err(Error::Usage("selftest judges pixels only; use `check --validate`".into()));
        }
        if let Some(folder) = &self.out {
            if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
                return Err(Error::Usage(format!("{} is not empty", folder.display())));
            }
            std::fs::create_dir_all(folder)
                .map_err(|error| RunError::File(folder.clone(), error.to_string()))?;
        }
        let is_named = |fault: &&Fault| {
            self.fault.is_empty() || self.fault.iter().any(|name| name == fault.name)
        };
        let progress = Progress::new();
        let runner = SelftestRunner {
            catalog,
            launcher: &self.drawing.patience.launcher()?,
            faults: Fault::all().filter(is_named).collect(),
            images: self.out.as_deref(),
            observe: &|event| progress.observe(event),
        };
        let selftests = runner.run(&self.drawing.plan(&self.scenes))?;
        drop(progress);
        let status =
            selftests.iter().map(|selftest| selftest.status()).max().unwrap_or(Status::NotRun);
        let data = json!({ "version": FORMAT_VERSION, "status": status, "selftests": selftests });
        if let Some(folder) = &self.out {
            write_atomically(&folder.join(FILE), format!("{data:#}\n").as_bytes())?;
        }
        output.answer(&proofmark_report::selftest(&selftests), &data)?;
        Ok(status)
    }
}
