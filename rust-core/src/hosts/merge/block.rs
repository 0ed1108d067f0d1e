//! Cordon's lines in an ignore file. They come first, so that the user's own lines outrank them.

use crate::workspace::built_in::COPIED_RULES;

pub fn with(text: &str, lines: &str) -> String {
    let [start, end] = COPIED_RULES;
    let (before, after) = around_block(text).unwrap_or(("", text));
    format!("{before}{start}\n{lines}\n{end}\n{after}")
}

pub fn without(text: &str) -> String {
    around_block(text).map_or(text.to_owned(), |(before, after)| [before, after].concat())
}

fn around_block(text: &str) -> Option<(&str, &str)> {
    let [start, end] = COPIED_RULES;
    let (before, rest) = text.split_once(start)?;
    let (_, after) = rest.split_once(end)?;
    Some((before, after.strip_prefix('\n').unwrap_or(after)))
}
