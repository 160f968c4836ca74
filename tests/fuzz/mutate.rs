//! Small changes to a text that often leave it well-formed, in any of the formats.

use std::collections::BTreeMap;

use fastrand::Rng;

/// Where counts, indices and floats tend to break.
const NUMBERS: &str = "0 1 2 3 4 5 7 16 31 32 33 255 256 257 1000 8193 65535 65536 1000000 \
    2147483647 2147483648 4294967295 4294967296 9223372036854775807 18446744073709551615 \
    -1 -2 -2147483648 -9223372036854775808 0.0 -0.0 0.5 1e-45 5e-324 1e-20 1e20 3e38 -3e38 1e308 \
    nan inf";

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_number(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_digit())
}

/// Numbers, words and single marks, each with the blanks that follow it.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let goes_on = |c| is_in_word(first) && is_in_word(c) || first.is_ascii_digit() && c == '.';
        let rest = text[first.len_utf8()..].trim_start_matches(goes_on).trim_start_matches(' ');
        tokens.push(&text[..text.len() - rest.len()]);
        text = rest;
    }
    tokens
}

/// What the samples are made of.
pub struct Mutator<'a> {
    lines: Vec<&'a str>,
    /// The tokens that stand between two others, where all words count as one, and all numbers.
    between: BTreeMap<[&'a str; 2], Vec<&'a str>>,
}

fn surroundings<'a>(three: &[&'a str]) -> [&'a str; 2] {
    [three[0], three[2]].map(|token| match token {
        _ if is_number(token) => "0",
        _ if token.starts_with(is_in_word) => "a",
        _ => token.trim_end_matches(' '),
    })
}

impl<'a> Mutator<'a> {
    pub fn new(samples: impl Iterator<Item = &'a str>) -> Self {
        let (mut lines, mut between) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for sample in samples {
            lines.extend(sample.split_inclusive('\n'));
            for three in tokens(sample).windows(3) {
                between.entry(surroundings(three)).or_default().push(three[1]);
            }
        }
        // A rare token is then as likely as a common one.
        for tokens in between.values_mut() {
            tokens.sort_unstable();
            tokens.dedup();
        }
        Self { lines, between }
    }

    /// `text` with one change.
    pub fn mutate(&self, text: &str, lot: &mut Rng) -> String {
        let kind = lot.u8(..20);
        let mut parts = if kind < 14 { tokens(text) } else { text.split_inclusive('\n').collect() };
        if parts.len() < 3 {
            return [text, lot.choice(&self.lines).unwrap()].concat();
        }
        let (at, other) = (lot.usize(..parts.len()), lot.usize(..parts.len()));
        let span = at..parts.len().min(at + lot.usize(1..8));
        let made;
        match kind {
            0..5 => {
                let at = (at..parts.len()).find(|&at| is_number(parts[at])).unwrap_or(at);
                let numbers: Vec<_> = NUMBERS.split_whitespace().collect();
                // The suffix of `1u` stays, and so do the blanks.
                let suffix = parts[at].trim_start_matches(|c: char| !matches!(c, 'u' | 'i' | ' '));
                made = [lot.choice(numbers).unwrap(), suffix].concat();
                parts[at] = &made;
            }
            5..10 => {
                let at = at.clamp(1, parts.len() - 2);
                let known = self.between.get(&surroundings(&parts[at - 1..]));
                parts[at] = known.and_then(|known| lot.choice(known)).unwrap_or(&parts[other]);
            }
            10 => {
                made = lot
                    .choice(['\0', '\r', '\\', '#', '"', '-', '\u{e9}', '\u{feff}'])
                    .unwrap()
                    .into();
                parts.insert(at, &made);
            }
            // Repeating makes long lists, long chains and deep nests.
            11 | 12 | 14 => {
                made = parts[span].concat().repeat(lot.choice([1, 1, 2, 30, 300, 3000]).unwrap());
                parts.insert(at, &made);
            }
            13 | 15 => drop(parts.drain(span)),
            16 => parts.swap(at, other),
            17 => parts.insert(at, parts[other]),
            _ => parts.insert(at, lot.choice(&self.lines).unwrap()),
        }
        parts.concat()
    }
}
