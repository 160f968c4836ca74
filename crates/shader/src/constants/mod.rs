//! Computes a shader's constant expressions without naga.
//!
//! naga folds constants as it parses, cannot be told not to, and gets some wrong: it loses count of
//! a vector's components when one argument is itself a vector. So the text is evaluated first, by
//! WGSL's rules and in WGSL's types, abstract ones included, and each largest constant expression is
//! replaced by its value. naga is left with literals and flat constructors.

mod builtins;
mod expression;
mod operators;
mod reader;
#[cfg(test)]
mod tests;
mod types;
mod value;

use std::ops::Range;

use reader::Reader;

use crate::tokens::offset;

/// A constant expression, and the WGSL for its value.
pub(crate) struct Computed {
    /// Its bytes in the source.
    pub range: Range<usize>,
    text: String,
}

/// The largest constant expressions among `tokens`, in order, but for those that are flat already.
///
/// Outside `const` declarations, naga leaves some functions of constants to the driver, and so does
/// this. If naga refuses the shader as it stands there is nothing to match, and all are computed.
pub(crate) fn compute(source: &str, tokens: &[&str], is_refused: bool) -> Vec<Computed> {
    let mut reader = Reader::new(tokens, is_refused);
    reader.read();
    let computed = reader.computed.into_iter().map(|(span, (constructor, arguments))| {
        let last = tokens[span.end - 1];
        let range = offset(source, tokens[span.start])..offset(source, last) + last.len();
        let breaks = "\n".repeat(source[range.clone()].matches('\n').count());
        // The blank keeps a keyword before it apart from a constructor's name.
        Computed { range, text: format!(" {constructor}({arguments}{breaks})") }
    });
    computed.collect()
}

/// `source` with each of `computed` replaced by its value. Everything stays on its line.
pub(crate) fn replace(source: &str, computed: &[Computed]) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for Computed { range, text: value } in computed {
        text.extend([&source[copied..range.start], value]);
        copied = range.end;
    }
    text + &source[copied..]
}
