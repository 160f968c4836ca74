//! A document as GitHub-flavoured Markdown, for a pull request or a job summary.

use itertools::Itertools;

use crate::terminal::{one_line, printable};
use crate::{Block, Cell, Document, Table, Tone};

/// `text` with no markup, link or mention left in it.
fn escaped(text: &str) -> String {
    // Links, mentions and references are found after escapes are undone, so word joiners break them.
    let unlinked = one_line(text).replace("www.", "www\u{2060}.").replace("://", ":\u{2060}//");
    let mut plain = String::new();
    for c in unlinked.chars() {
        match c {
            '@' | '#' => plain.extend(['\\', c, '\u{2060}']),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' => {
                plain.extend(['\\', c])
            }
            _ => plain.push(c),
        }
    }
    plain
}

fn cell(cell: &Cell) -> String {
    let emphasis = if cell.tone == Tone::Bad { "**" } else { "" };
    format!("{emphasis}{}{emphasis}", escaped(&cell.text))
}

fn grid(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let rule = |column| if column < table.first_number { "---" } else { "--:" }.to_owned();
    let header = table.header.iter().map(|name| escaped(name)).collect();
    let rules = (0..table.header.len()).map(rule).collect();
    let rows = table.rows.iter().map(|row| row.iter().map(cell).collect());
    [header, rules].into_iter().chain(rows).map(line).join("\n")
}

fn fenced(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}\n{}\n{fence}", printable(text))
}

impl Document {
    /// The Markdown text.
    pub fn to_markdown(&self) -> String {
        let headline =
            self.headline.iter().map(|headline| format!("## {}", escaped(&headline.text)));
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Heading(text) => format!("### {}", escaped(text)),
            Block::Text(text) => escaped(text),
            Block::List(items) => {
                items.iter().map(|item| format!("- {}", escaped(item))).join("\n")
            }
            Block::Code(text) => fenced(text),
            Block::Table(table) => grid(table),
        });
        headline.chain(blocks).join("\n\n") + "\n"
    }
}
