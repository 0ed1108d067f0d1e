//! Finds credentials by their format. Only ASCII decides, so a text gives the same answer in every encoding that
//! extends it, and none of what is found spans a line.

mod keys;
mod passwords;
mod tokens;

pub use tokens::OWN_TOKEN_PREFIX;

use std::ops::Range;

use memchr::{memchr, memrchr};

use tokens::TOKENS;

pub const PASSWORD: &str = "password";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    pub range: Range<usize>,
    pub kind: &'static str,
}

/// The credentials on the lines that `within` touches, in order. Where two overlap they become one.
pub fn find(text: &[u8], within: Range<usize>) -> Vec<Secret> {
    let start = memrchr(b'\n', &text[..within.start]).map_or(0, |at| at + 1);
    let end = memchr(b'\n', &text[within.end..]).map_or(text.len(), |at| within.end + at);
    let mut found = vec![];
    // A value can be named on the line above it.
    let from = memrchr(b'\n', &text[..start.saturating_sub(1)]).map_or(0, |at| at + 1);
    tokens::find(&text[from..end], &mut found);
    passwords::find(&text[from..end], &mut found);
    found.retain_mut(|Secret { range, .. }| {
        *range = range.start + from..range.end + from;
        range.start >= start
    });
    keys::find(text, start..end, &mut found);
    found.sort_by_key(|secret| (secret.range.start, usize::MAX - secret.range.end));
    found.dedup_by(|next, last| {
        let overlaps = next.range.start < last.range.end;
        if overlaps {
            last.range.end = last.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}

pub fn find_all(text: &[u8]) -> Vec<Secret> {
    find(text, 0..text.len())
}

/// The credentials that bytes hold as ASCII or as UTF-16 of either order.
pub fn find_in_any_width(bytes: &[u8]) -> Vec<Vec<u8>> {
    let narrow: Vec<u8> = bytes.iter().copied().filter(|byte| *byte != 0).collect();
    find_all(&narrow).into_iter().map(|secret| narrow[secret.range].to_vec()).collect()
}

/// Every kind that a placeholder can name.
pub fn kinds() -> impl Iterator<Item = &'static str> {
    TOKENS.iter().map(|(kind, _)| *kind).chain([PASSWORD, keys::KIND, tokens::JWT, passwords::ACCESS_KEY])
}

/// Whether a value is there to show the format, as in `ghp_xxxx…` or `…EXAMPLE`.
fn is_example(value: &[u8]) -> bool {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "example", "xxxxxx", "placeholder", "redacted", "changeme", "your_", "your-", "_here", "-here", "000000000000",
    ];
    let lower = value[..value.len().min(256)].to_ascii_lowercase();
    let is_one_character = lower.len() > 2 && lower.iter().all(|byte| *byte == lower[0]);
    is_one_character || WORDS.iter().any(|word| memchr::memmem::find(&lower, word.as_bytes()).is_some())
}

/// How many bytes from the start satisfy `belongs`.
fn run(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !belongs(byte)).unwrap_or(text.len())
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// At most `most` bytes of the line before `at`.
fn line_before(text: &[u8], at: usize, most: usize) -> &[u8] {
    let before = &text[at.saturating_sub(most)..at];
    &before[memrchr(b'\n', before).map_or(0, |newline| newline + 1)..]
}

/// At most `most` bytes of the line from `at`.
fn line_after(text: &[u8], at: usize, most: usize) -> &[u8] {
    let after = &text[at..text.len().min(at + most)];
    &after[..memchr(b'\n', after).unwrap_or(after.len())]
}
