//! Splits WGSL into tokens, for what has to be done before naga sees the text.

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}')
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && !is_blank(c)
}

/// Whether a token is a name or a number.
pub(crate) fn is_word(token: &str) -> bool {
    token.trim_start_matches('.').starts_with(is_in_word)
}

/// The length of the number that `text` starts with.
fn number_length(text: &[u8]) -> usize {
    let exponent = if matches!(text, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let mut points = usize::from(text[0] == b'.');
    let goes_on = |pair: &&[u8]| match pair[1] {
        b'+' | b'-' => pair[0].to_ascii_lowercase() == exponent,
        b'.' => std::mem::replace(&mut points, 1) == 0,
        other => other.is_ascii_alphanumeric(),
    };
    1 + text.windows(2).take_while(goes_on).count()
}

/// Names, numbers and marks, without blanks and comments.
pub(crate) fn tokens(mut text: &str) -> Vec<&str> {
    let ends_line = |c| matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let (mut tokens, mut open_comments) = (Vec::new(), 0);
    while let Some(first) = text.chars().next() {
        let length = match text.as_bytes() {
            [b'/', b'*', ..] | [b'<', b'<' | b'=', ..] => 2,
            [b'*', b'/', ..] if open_comments > 0 => 2,
            [b'/', b'/', ..] if open_comments == 0 => text.find(ends_line).unwrap_or(text.len()),
            number @ ([b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) => number_length(number),
            _ if is_in_word(first) => text.find(|c| !is_in_word(c)).unwrap_or(text.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, text) = text.split_at(length);
        match token {
            "/*" => open_comments += 1,
            "*/" => open_comments -= 1,
            _ if open_comments > 0 || is_blank(first) || token.starts_with("//") => {}
            _ => tokens.push(token),
        }
    }
    tokens
}

/// Where one of the tokens of `text` starts in it.
pub(crate) fn offset(text: &str, token: &str) -> usize {
    token.as_ptr().addr() - text.as_ptr().addr()
}
