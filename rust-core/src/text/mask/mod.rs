//! Finds credentials by their format, their name or their value. Only ASCII makes one, so it is found
//! in every encoding that extends ASCII. None of what is found spans a line.

mod colours;
mod connection_strings;
pub mod encoded;
mod env_files;
mod keys;
mod known;
mod named;
mod passwords;
mod providers;
mod randomness;
mod tokens;

pub use env_files::{MOST_ENV_FILE_BYTES, credentials_in_env_file, values_in_env_files};
pub use known::{Known, Values, counts};
pub use providers::OWN_TOKEN_PREFIX;

use std::ops::Range;

use memchr::{memchr, memrchr};

use providers::PROVIDERS;

/// Goes up with each release that masks more, so that no stored index shows what is masked now.
pub const REVISION: u64 = 3;

/// How far from a credential the text can lie that makes it one.
pub const REACH_BYTES: usize = keys::MOST_BYTES;

const PASSWORD: &str = "password";
const CREDENTIAL: &str = "credential";
const KNOWN: &str = "known";

/// Only so much of a value is searched for signs of an example.
const MOST_EXAMPLE_BYTES: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    pub range: Range<usize>,
    pub kind: &'static str,
}

impl Secret {
    /// Whether an agent could hit on the value, by trying likely ones.
    pub fn is_guessable(&self, text: &[u8]) -> bool {
        let has_no_format = [PASSWORD, CREDENTIAL].contains(&self.kind);
        has_no_format && !known::counts(&text[self.range.clone()])
    }
}

/// The credentials in a text, in order. Where two overlap they become one.
pub fn find(text: &[u8], known: &Known) -> Vec<Secret> {
    let mut found = find_as_it_stands(text, known);
    colours::find(text, known, &mut found);
    joined(found)
}

fn find_as_it_stands(text: &[u8], known: &Known) -> Vec<Secret> {
    let mut found = find_by_format(text);
    named::find(text, &mut found);
    let mut found = joined(found);
    known::add(text, known, &mut found);
    found
}

/// As [`find`], and also the base64 that holds one.
pub fn find_also_encoded(text: &[u8], known: &Known) -> Vec<Secret> {
    let mut found = find(text, known);
    encoded::find(text, known, &mut found);
    joined(found)
}

/// Whether the lines that `within` touches, or those that could bear on them, hold a credential.
pub fn is_any_near(text: &[u8], within: Range<usize>, known: &Known) -> bool {
    let start = within.start.saturating_sub(REACH_BYTES);
    let end = text.len().min(within.end + REACH_BYTES);
    !find(&text[start..end], known).is_empty()
}

/// The credentials that would be known as such in any text, under any name.
pub fn find_by_format(text: &[u8]) -> Vec<Secret> {
    let mut found = vec![];
    tokens::find(text, &mut found);
    passwords::find(text, &mut found);
    keys::find(text, &mut found);
    joined(found)
}

/// The credentials that bytes hold as ASCII or as UTF-16 of either order.
pub fn find_in_any_width(bytes: &[u8], known: &Known) -> Vec<Vec<u8>> {
    let narrow: Vec<u8> = bytes.iter().copied().filter(|byte| *byte != 0).collect();
    find(&narrow, known).into_iter().map(|secret| narrow[secret.range].to_vec()).collect()
}

/// The text with a placeholder for each known value, for a copy that is kept without its env files.
pub fn without_known_values(text: Vec<u8>, known: &Known) -> Vec<u8> {
    if known.0.is_empty() {
        return text;
    }
    let mut kept = vec![];
    let mut copied = 0;
    for secret in find(&text, known).into_iter().filter(|secret| secret.kind == KNOWN) {
        kept.extend(&text[copied..secret.range.start]);
        kept.extend("⟦secret:known:0⟧".as_bytes());
        copied = secret.range.end;
    }
    kept.extend(&text[copied..]);
    kept
}

/// Sorts the credentials, and joins those that overlap under the kind of the first.
fn joined(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|secret| (secret.range.start, std::cmp::Reverse(secret.range.end)));
    found.dedup_by(|next, last| {
        let overlaps = next.range.start < last.range.end;
        if overlaps {
            last.range.end = last.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}

/// Every kind that a placeholder can name.
pub fn kinds() -> impl Iterator<Item = &'static str> {
    let others =
        [PASSWORD, CREDENTIAL, KNOWN, keys::KIND, tokens::JWT, connection_strings::ACCESS_KEY];
    PROVIDERS.iter().map(|provider| provider.kind).chain(others)
}

/// Whether a value is there to show the format, as in `ghp_xxxx…` or `…EXAMPLE`.
fn is_example(value: &[u8]) -> bool {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "example", "xxxxxx", "placeholder", "redacted", "changeme", "your_", "your-", "_here",
        "-here", "000000000000",
    ];
    let lower = value[..value.len().min(MOST_EXAMPLE_BYTES)].to_ascii_lowercase();
    let is_one_character = lower.len() > 2 && lower.iter().all(|byte| *byte == lower[0]);
    is_one_character
        || WORDS.iter().any(|word| memchr::memmem::find(&lower, word.as_bytes()).is_some())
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
