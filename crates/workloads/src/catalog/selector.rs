//! The syntax of a selector: a name or a path, then `:key=value` any number of times.

use std::path::Path;

use super::{Domain, SceneKind, SelectError, UnknownName};

/// A selector, split but not yet checked.
pub struct Selector<'a> {
    pub kind: &'a SceneKind,
    /// The kind's name, or the path of a file.
    pub head: &'a str,
    /// Each key with its value, as typed.
    pub settings: Vec<(&'a str, &'a str)>,
}

impl<'a> Selector<'a> {
    /// `formats` are the kinds that are named by a file's extension.
    pub fn parse(
        text: &'a str,
        kinds: &'a [SceneKind],
        formats: &'a [SceneKind],
    ) -> Result<Self, SelectError> {
        let name = text.split(':').next().unwrap_or_default();
        let named = kinds.iter().find(|kind| kind.name == name.trim()).map(|kind| (kind, name));
        // A path may hold colons, so it runs up to the first known extension.
        let mut heads = text.match_indices(':').map(|(end, _)| &text[..end]).chain([text]);
        let format =
            |head: &str| formats.iter().find(|kind| head.to_ascii_lowercase().ends_with(kind.name));
        let Some((kind, head)) =
            named.or_else(|| heads.find_map(|head| Some((format(head)?, head))))
        else {
            if Path::new(text).is_file() {
                return Err(SelectError::UnknownFormat(text.into()));
            }
            return Err(
                UnknownName::new("scene", name.trim(), kinds.iter().map(|kind| kind.name)).into()
            );
        };
        let mut selector = Self { kind, head, settings: Vec::new() };
        let mut rest = &text[head.len()..];
        while let Some(after) = rest.strip_prefix(':') {
            rest = selector.take_setting(after)?;
        }
        Ok(selector)
    }

    /// Takes one setting from the start of `text`, and gives what follows it.
    fn take_setting(&mut self, text: &'a str) -> Result<&'a str, SelectError> {
        let part = text.split(':').next().unwrap_or_default();
        if part.trim().is_empty() {
            return Ok(&text[part.len()..]);
        }
        let (key, _) =
            part.split_once('=').ok_or_else(|| SelectError::Malformed(part.trim().into()))?;
        let mut end = part.len();
        if self.takes_text(key.trim()) {
            // Text, such as `C:\maps\earth.png`, runs on over colons until the next setting.
            let more = text.split(':').skip(1).take_while(|part| !part.contains('='));
            end += more.map(|part| 1 + part.len()).sum::<usize>();
        }
        self.settings.push((key.trim(), text[key.len() + 1..end].trim()));
        Ok(&text[end..])
    }

    fn takes_text(&self, key: &str) -> bool {
        self.kind
            .parameters
            .iter()
            .any(|parameter| parameter.name == key && parameter.domain == Domain::Text)
    }

    /// Each key with the values that it sweeps over. Text is never a sweep.
    pub fn sweeps(&self) -> impl Iterator<Item = (&'a str, Vec<&'a str>)> {
        let values = |key, list| if self.takes_text(key) { vec![list] } else { split(list) };
        self.settings.iter().map(move |&(key, list)| (key, values(key, list)))
    }
}

/// The parts between commas. A comma in brackets belongs to a vector.
fn split(list: &str) -> Vec<&str> {
    let mut in_brackets = false;
    let separates = |c| {
        in_brackets = c == '[' || in_brackets && c != ']';
        c == ',' && !in_brackets
    };
    list.split(separates).map(str::trim).collect()
}
