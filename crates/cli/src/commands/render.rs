//! `render`.

use std::path::PathBuf;

use clap::Args;
use proofmark_report::{Block, Document};
use proofmark_results::{Status, Verdict, write_atomically};
use proofmark_runner::{BackendKind, Prepared, RunError, png};
use proofmark_workloads::Catalog;
use serde_json::json;

use crate::error::Error;
use crate::options::Drawing;
use crate::output::{Output, remark};

#[derive(Args, Debug)]
pub struct Render {
    /// name:key=value:key=value, or a file. The backend is cpu unless another is named
    scene: String,
    /// The PNG file to write
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    drawing: Drawing,
}

impl Render {
    pub fn execute(self, catalog: &Catalog, output: Output) -> Result<Status, Error> {
        let mut plan = self.drawing.plan(&[self.scene]);
        match plan.backends.len() {
            0 => plan.backends.push(BackendKind::CPU),
            1 => {}
            _ => return Err(Error::Usage("render takes one backend".into())),
        }
        let file = self.output.display().to_string();
        // This also keeps a slip of the hand from replacing the scene's own file.
        if !self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            return Err(Error::Usage(format!("{file} must end in .png, the only format written")));
        }
        match Prepared::build(catalog, &plan.only_workload(catalog)?, false) {
            // Drawing it gives the verdict for this.
            Err(RunError::NoReference { .. }) => {}
            prepared => prepared?.notes().iter().for_each(|note| remark("warning", note)),
        }
        let (case, image) = plan.render(catalog, &self.drawing.patience.launcher()?)?;
        let Some(image) = image else {
            remark(
                &case.verdict_name(),
                format!("{}\n{}", case.diagnosis, case.driver_output).trim_end(),
            );
            return Ok(match case.verdict {
                Some(Verdict::Unsupported) => Status::NotRun,
                Some(Verdict::Inconclusive) => Status::Inconclusive,
                _ => Status::Failed,
            });
        };
        write_atomically(&self.output, &png::encode(&image))?;
        let text = format!("{file}: {}, by {} on {}", image.size, case.backend, case.device.name);
        let data = json!({ "file": file, "size": image.size, "backend": case.backend, "device": case.device });
        output.answer(&Document { blocks: vec![Block::Text(text)], headline: None }, &data)?;
        Ok(Status::Good)
    }
}
