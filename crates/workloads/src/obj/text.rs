//! The syntax that OBJ and MTL share: one statement a line, comments and continued lines.

use super::{MAX_FILE_BYTES, Message};

/// Calls `visit` with each statement's first line, keyword and the rest of its text. An error
/// from `visit` gets the file and the line put before it.
pub fn statements(
    file: &str,
    bytes: &[u8],
    mut visit: impl FnMut(u32, &str, &str) -> Result<(), String>,
) -> Result<(), Message> {
    if bytes.len() > MAX_FILE_BYTES {
        let text = format!("it is longer than the limit of {MAX_FILE_BYTES} bytes");
        return Err(Message::new(file, None, text));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut emit = |line: u32, statement: &str| match first_word(statement) {
        ("", _) => Ok(()),
        (keyword, _) if keyword.contains('\0') => {
            Err(Message::new(file, line, "this is binary, or UTF-16 without a byte-order mark"))
        }
        (keyword, rest) => visit(line, keyword, rest).map_err(|e| Message::new(file, line, e)),
    };
    let mut continued: Option<(u32, String)> = None;
    let lines = text.lines().flat_map(|line| line.split('\r'));
    // The empty line at the end closes a statement that the last line left open.
    for (number, line) in (1..).zip(lines.chain([""])) {
        let line = without_comment(line).trim_ascii();
        if let Some(start) = line.strip_suffix('\\') {
            let (_, joined) = continued.get_or_insert((number, String::new()));
            joined.extend([start.trim_ascii_end(), " "]);
        } else if let Some((first, joined)) = continued.take() {
            emit(first, (joined + line).trim_ascii())?;
        } else {
            emit(number, line)?;
        }
    }
    Ok(())
}

/// Exporters write names such as `Material #25` and `a#b.png`, so in a statement that takes a name
/// a `#` starts a comment only after a blank, and not before a digit.
fn without_comment(line: &str) -> &str {
    let Some(first) = line.find('#') else { return line };
    let keyword = first_word(line[..first].trim_ascii_start()).0;
    let named = matches!(keyword, "o" | "g" | "usemtl" | "newmtl" | "mtllib" | "bump")
        || keyword.starts_with("map_");
    if !named {
        return &line[..first];
    }
    let starts_comment = |&at: &usize| {
        let numbered = line[at + 1..].starts_with(|c: char| c.is_ascii_digit());
        line[..at].ends_with([' ', '\t']) && !numbered
    };
    line.match_indices('#').map(|(at, _)| at).find(starts_comment).map_or(line, |at| &line[..at])
}

/// The first word of `text`, and what follows the blanks after it.
pub fn first_word(text: &str) -> (&str, &str) {
    let end = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
    (&text[..end], text[end..].trim_ascii_start())
}

/// The start of `word`, quoted for a message.
pub fn quoted(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}

/// A number that an `f32` can hold.
pub fn number(word: &str) -> Result<f64, String> {
    let value = word.parse().ok().filter(|&value: &f64| (value as f32).is_finite());
    value.ok_or_else(|| format!("expected a finite number, found {}", quoted(word)))
}

/// Up to `N` numbers, padded with zeros, and how many there were.
pub fn numbers<const N: usize>(text: &str) -> Result<([f64; N], usize), String> {
    let (mut values, mut count) = ([0.0; N], 0);
    for word in text.split_ascii_whitespace() {
        *values.get_mut(count).ok_or_else(|| format!("expected at most {N} numbers"))? =
            number(word)?;
        count += 1;
    }
    Ok((values, count))
}

/// A file's path without quotes, and with `/` between folders.
pub fn path(text: &str) -> String {
    text.trim_matches('"').replace('\\', "/")
}
