//! `compare`.

use std::path::PathBuf;

use clap::Args;
use proofmark_results::{Rules, Run, Status, write_atomically};
use serde_json::json;

use super::report::folder_of;
use crate::error::Error;
use crate::options::Threshold;
use crate::output::Output;

#[derive(Args, Debug)]
pub struct Compare {
    /// The folders or run.json files of the baselines; three or more show how runs vary
    #[arg(value_name = "BASE", required = true)]
    baselines: Vec<PathBuf>,
    /// The run to rate
    new: PathBuf,
    #[command(flatten)]
    threshold: Threshold,
    /// Rate a scene even if its shaders or other files were edited since the baseline
    #[arg(long)]
    edited: bool,
    /// Rate a case even if its size, its other settings or its device is another
    #[arg(long)]
    force: bool,
    /// Also write the answer as Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Also write the new run's report, with the answer in it
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Compare {
    pub fn execute(self, output: Output) -> Result<Status, Error> {
        let is_run = |file: &&PathBuf| file.is_file() && Run::load(file).is_ok();
        if let Some(run) = self.markdown.iter().chain(&self.html).find(is_run) {
            return Err(Error::Usage(format!(
                "the answer would replace the run {}",
                run.display()
            )));
        }
        let baselines =
            self.baselines.iter().map(|path| Run::load(path)).collect::<Result<Vec<_>, _>>()?;
        let rules = Rules {
            threshold_percent: self.threshold.percent,
            edited: self.edited,
            force: self.force,
        };
        let new = Run::load(&self.new)?;
        let comparison = rules.compare(&baselines, &new);
        let (document, status) = (proofmark_report::comparison(&comparison), comparison.status());
        if let Some(file) = &self.markdown {
            write_atomically(file, document.to_markdown().as_bytes())?;
        }
        if let Some(file) = &self.html {
            let page = proofmark_report::page(&new, folder_of(&self.new), Some(&comparison));
            write_atomically(file, page.as_bytes())?;
        }
        output.answer(&document, &json!({ "status": status, "comparison": comparison }))?;
        Ok(status)
    }
}
