//! A short report in no particular format. None of its text is markup.

use proofmark_results::{Status, Verdict};
use serde::Serialize;

/// Blocks of text and tables, and the conclusion that they lead to.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Document {
    /// The body.
    pub blocks: Vec<Block>,
    /// The conclusion. A terminal shows it last, and a page first.
    pub headline: Option<Cell>,
}

/// One part of a document.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", content = "value", rename_all = "lowercase")]
pub enum Block {
    /// The title of what follows.
    Heading(String),
    /// A paragraph.
    Text(String),
    /// Short items.
    List(Vec<String>),
    /// Lines to be shown as they are, such as a command.
    Code(String),
    /// A table.
    Table(Table),
}

/// Rows under a header.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Table {
    /// The columns' names.
    pub header: Vec<String>,
    /// The columns from this one on hold numbers.
    pub first_number: usize,
    /// The rows, each as long as the header.
    pub rows: Vec<Vec<Cell>>,
}

/// A piece of text, and whether it is good news.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Cell {
    /// The text.
    pub text: String,
    /// Its colour.
    pub tone: Tone,
}

/// What a colour says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    /// Nothing.
    #[default]
    Plain,
    /// All is well.
    Good,
    /// Something is undecided.
    Doubtful,
    /// Something is wrong.
    Bad,
}

impl Document {
    /// Appends a titled block, unless it is an empty table or list.
    pub fn section(&mut self, heading: &str, block: Block) {
        match &block {
            Block::Table(table) if table.rows.is_empty() => {}
            Block::List(items) if items.is_empty() => {}
            _ => self.blocks.extend([Block::Heading(heading.into()), block]),
        }
    }
}

impl Table {
    /// No rows yet, under columns of text and then columns of numbers.
    pub fn new(text: &[&str], numbers: &[&str]) -> Self {
        let header = text.iter().chain(numbers).map(|&name| name.into()).collect();
        Self { header, first_number: text.len(), rows: Vec::new() }
    }
}

impl Cell {
    /// `text` in `tone`.
    pub fn new(text: impl Into<String>, tone: impl Into<Tone>) -> Self {
        Self { text: text.into(), tone: tone.into() }
    }
}

impl<Text: Into<String>> From<Text> for Cell {
    fn from(text: Text) -> Self {
        Self::new(text, Tone::Plain)
    }
}

impl From<Status> for Tone {
    fn from(status: Status) -> Self {
        match status {
            Status::Good => Self::Good,
            Status::Inconclusive => Self::Doubtful,
            Status::Failed | Status::NotRun => Self::Bad,
        }
    }
}

impl From<Option<Verdict>> for Tone {
    fn from(verdict: Option<Verdict>) -> Self {
        match verdict {
            Some(Verdict::Unsupported | Verdict::ExpectedFail) => Self::Plain,
            Some(verdict) => verdict.status().into(),
            None => Self::Doubtful,
        }
    }
}
