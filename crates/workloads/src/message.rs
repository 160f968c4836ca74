//! What a reader has to say about a place in a file.

use std::fmt;

/// An error, a warning or a note about a file. It displays as `file:line: text`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Message {
    /// The file's name.
    pub file: String,
    /// Counted from 1; `None` if it concerns the whole file.
    pub line: Option<u32>,
    /// What was found, with the file's own words quoted and escaped.
    pub text: String,
}

impl Message {
    pub(crate) fn new(file: &str, line: impl Into<Option<u32>>, text: impl Into<String>) -> Self {
        Self { file: file.into(), line: line.into(), text: text.into() }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        // A file's own words must not steer a terminal.
        format!("{}{line}: {}", self.file, self.text).chars().try_for_each(|c| {
            if c.is_control() { write!(f, "{}", c.escape_default()) } else { write!(f, "{c}") }
        })
    }
}
