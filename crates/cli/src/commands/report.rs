//! `report`.

use std::path::{Path, PathBuf};

use clap::Args;
use proofmark_results::{Run, Status, Store};

use crate::error::Error;
use crate::options::Destination;
use crate::output::Output;

#[derive(Args, Debug)]
pub struct Report {
    /// Folders of runs. One has its reports rewritten; several are merged into a new folder
    #[arg(value_name = "DIR", required = true)]
    runs: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
}

impl Report {
    pub fn execute(self, output: Output) -> Result<Status, Error> {
        if let ([folder], None) = (self.runs.as_slice(), &self.destination.out)
            && folder.is_dir()
        {
            let (store, run) = Store::reopen(folder)?;
            return output.publish(store, &run);
        }
        let parts = self.runs.iter().map(|path| Run::load(path)).collect::<Result<Vec<_>, _>>()?;
        let mut merged = parts[0].clone();
        parts[1..].iter().for_each(|part| merged.merge(part.clone()));
        let store = self.destination.create(&merged)?;
        for (part, path) in parts.iter().zip(&self.runs) {
            store.copy_files(part, folder_of(path))?;
        }
        output.publish(store, &merged)
    }
}

/// Where the images of a run are, given its folder or its `run.json`.
pub fn folder_of(run: &Path) -> &Path {
    if run.is_dir() { run } else { run.parent().unwrap_or(Path::new("")) }
}
