//! `diff`.

use std::path::PathBuf;

use clap::Args;
use proofmark_judge::Flip;
use proofmark_report::{Block, Document};
use proofmark_results::{Status, write_atomically};
use proofmark_runner::png;
use serde_json::json;

use crate::error::Error;
use crate::output::Output;

#[derive(Args, Debug)]
pub struct Diff {
    /// One image
    a: PathBuf,
    /// The other, of the same size
    b: PathBuf,
    /// Save the error of each pixel as a PNG file: black is none, and pale yellow the most
    #[arg(short, long, alias = "out", value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Diff {
    pub fn execute(self, output: Output) -> Result<Status, Error> {
        let is_an_input = |file: &PathBuf| {
            let map = file.canonicalize().ok();
            [&self.a, &self.b].iter().any(|input| map.is_some() && input.canonicalize().ok() == map)
        };
        if self.output.as_ref().is_some_and(is_an_input) {
            return Err(Error::Usage("the map would replace one of the two images".into()));
        }
        let (a, b) = rayon::join(|| png::read(&self.a), || png::read(&self.b));
        let (a, b) = (a?, b?);
        let flip = Flip::between(&a, &b).ok_or_else(|| {
            let (first, second) = (self.a.display(), self.b.display());
            Error::Usage(format!("{first} is {}, but {second} is {}", a.size, b.size))
        })?;
        if let Some(file) = &self.output {
            write_atomically(file, &png::encode(&flip.map()))?;
        }
        let different = a.pixels.iter().zip(&b.pixels).filter(|(a, b)| a != b).count();
        let levels = a.bytes().iter().zip(b.bytes()).map(|(a, &b)| a.abs_diff(b)).fold(0, u8::max);
        let (mean, max) = (flip.mean(), flip.max());
        let text = format!(
            "FLIP: mean {mean:.6}, greatest {max:.4}. {different} of {} pixels differ, by up to {levels} levels.",
            a.size.pixels()
        );
        let data = json!({
            "mean": mean,
            "max": max,
            "size": a.size,
            "different_pixels": different,
            "largest_difference": levels,
        });
        output.answer(&Document { blocks: vec![Block::Text(text)], headline: None }, &data)?;
        Ok(Status::Good)
    }
}
