//! `scenes`.

use clap::Args;
use proofmark_report::{Block, Cell, Document, Table};
use proofmark_results::Status;
use proofmark_workloads::{Catalog, Domain, SceneKind, UnknownName};
use serde_json::json;

use crate::error::Error;
use crate::output::Output;

/// A parameter with more choices than this has them listed below its table.
const CHOICES_IN_A_CELL: usize = 6;

#[derive(Args, Debug)]
pub struct Scenes {
    /// The scenes to describe [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

impl Scenes {
    pub fn execute(self, catalog: &Catalog, output: Output) -> Result<Status, Error> {
        let kinds = || catalog.kinds().iter().chain(catalog.formats());
        let known = || kinds().map(|kind| kind.name);
        if let Some(name) = self.names.iter().find(|name| known().all(|known| known != *name)) {
            return Err(Error::Usage(UnknownName::new("scene", name, known()).to_string()));
        }
        let is_named =
            |kind: &&SceneKind| self.names.is_empty() || self.names.iter().any(|n| n == kind.name);
        let (mut document, mut data) = (Document::default(), Vec::new());
        for kind in kinds().filter(is_named) {
            describe(&mut document, kind);
            let SceneKind { name, description, parameters, .. } = kind;
            data.push(
                json!({ "name": name, "description": description, "parameters": parameters }),
            );
        }
        document.headline =
            Some("Set parameters as name:key=value:key=value. key=1,2,3 is a sweep.".into());
        output.answer(&document, &data)?;
        Ok(Status::Good)
    }
}

fn describe(document: &mut Document, kind: &SceneKind) {
    document.blocks.push(Block::Heading(format!("{}: {}", kind.name, kind.description)));
    let (mut table, mut long_lists) =
        (Table::new(&["Parameter", "Default", "Values", "Meaning"], &[]), Vec::new());
    for parameter in &kind.parameters {
        let values = match &parameter.domain {
            Domain::Choice(choices) if choices.len() > CHOICES_IN_A_CELL => {
                long_lists.push(Block::Text(format!("{} is {}", parameter.name, parameter.domain)));
                "see below".into()
            }
            Domain::Choice(choices) => choices.join(", "),
            Domain::Integer(range) => format!("{} to {}", range.start(), range.end()),
            Domain::Number(range) => format!("{:?} to {:?}", range.start(), range.end()),
            other => other.to_string(),
        };
        let row = [parameter.name, &parameter.default.to_string(), &values, parameter.help];
        table.rows.push(row.map(Cell::from).into());
    }
    document.blocks.extend((!table.rows.is_empty()).then_some(Block::Table(table)));
    document.blocks.extend(long_lists);
}
