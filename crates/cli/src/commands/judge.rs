//! `judge`.

use std::path::PathBuf;

use clap::{Args, value_parser};
use proofmark_results::Status;
use proofmark_scene::DevicePrecision;
use proofmark_workloads::Catalog;

use crate::error::Error;
use crate::options::{Destination, Judging, Picture};
use crate::output::Output;

#[derive(Args, Debug)]
pub struct Judge {
    /// name:key=value:key=value, or a file
    scene: String,
    /// The image. The scene is drawn at its size
    image: PathBuf,
    /// The fractional bits to which the image's renderer places vertices
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(4..=8))]
    subpixel_bits: u32,
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    destination: Destination,
}

impl Judge {
    pub fn execute(self, catalog: &Catalog, output: Output) -> Result<Status, Error> {
        let precision =
            DevicePrecision { subpixel_bits: Some(self.subpixel_bits), ..Default::default() };
        let mut plan = self.picture.plan(&[self.scene], None);
        plan.settings.bound_all = self.judging.bound_all;
        let create = |run: &_| self.destination.create(run);
        let (store, run) = plan.judge_file(catalog, &self.image, precision, create)?;
        output.publish(store, &run)
    }
}
