//! A document for a terminal, with ANSI colours for the caller's stream to keep or strip.

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, presets};

use crate::{Block, Cell, Document, Table, Tone};

/// The time to lay out a table grows with the square of a cell's length.
const LONGEST_CELL: usize = 4000;

/// `text` with the characters that would steer a terminal spelled out. Line breaks stay.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        match c {
            '\n' | '\t' => shown.push(c),
            _ if c.is_control() || reorders(c) => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

/// The same on one line, so that a name cannot pose as a line of the report.
pub(crate) fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

fn styled(text: &str, style: Style) -> String {
    format!("{style}{}{style:#}", one_line(text))
}

fn coloured(cell: &Cell) -> String {
    let colour = match cell.tone {
        Tone::Plain => None,
        Tone::Good => Some(AnsiColor::Green),
        Tone::Doubtful => Some(AnsiColor::Yellow),
        Tone::Bad => Some(AnsiColor::Red),
    };
    styled(&cell.text, Style::new().fg_color(colour.map(Into::into)))
}

fn abridged(cell: &Cell) -> Cell {
    match cell.text.char_indices().nth(LONGEST_CELL) {
        Some((end, _)) => Cell::new(format!("{}...", &cell.text[..end]), cell.tone),
        None => cell.clone(),
    }
}

fn grid(table: &Table) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_preset(presets::NOTHING);
    grid.set_header(
        table
            .header
            .iter()
            .map(|name| styled(&abridged(&name.into()).text, Style::new().underline())),
    );
    grid.add_rows(table.rows.iter().map(|row| row.iter().map(|cell| coloured(&abridged(cell)))));
    for (position, column) in grid.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        if position >= table.first_number {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    grid.trim_fmt()
}

impl Document {
    /// The text to print.
    pub fn to_terminal(&self) -> String {
        let mut lines = Vec::new();
        for block in &self.blocks {
            match block {
                Block::Heading(text) => {
                    lines.push(format!("\n{}", styled(text, Style::new().bold())))
                }
                Block::Text(text) => lines.push(format!("  {}", one_line(text))),
                Block::List(items) => {
                    lines.extend(items.iter().map(|item| format!("  - {}", one_line(item))))
                }
                Block::Code(text) => {
                    lines.extend(printable(text).lines().map(|line| format!("      {line}")))
                }
                Block::Table(table) => lines.push(grid(table)),
            }
        }
        lines.extend(self.headline.iter().map(|headline| format!("\n{}", coloured(headline))));
        lines.join("\n").trim_start_matches('\n').to_owned() + "\n"
    }
}
