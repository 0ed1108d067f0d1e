//! Counting, finding and cutting lines. Lines count from 1, and a final newline starts no new one.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memrchr};

/// Texts are compared so many bytes at a time, as one number.
const CHUNK: usize = size_of::<u128>();
/// Room for a line's number and a tab, in all but the longest files.
const NUMBER_BYTES: usize = 7;

pub fn newlines(text: &str) -> usize {
    memchr_iter(b'\n', text.as_bytes()).count()
}

pub fn count(text: &str) -> usize {
    newlines(text) + usize::from(!text.is_empty() && !text.ends_with('\n'))
}

/// The line that holds `offset`.
pub fn number_at(text: &str, offset: usize) -> usize {
    newlines(&text[..offset]) + 1
}

/// The line of each offset, in one pass. The offsets ascend.
pub fn numbers_at(text: &str, offsets: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    let mut passed = 0;
    let mut line = 1;
    offsets.map(move |offset| {
        line += newlines(&text[passed..offset]);
        passed = offset;
        line
    })
}

/// Where line `number` starts, or the end of the text.
pub fn start_of(text: &str, number: usize) -> usize {
    let Some(skipped) = number.checked_sub(2) else { return 0 };
    memchr_iter(b'\n', text.as_bytes()).nth(skipped).map_or(text.len(), |at| at + 1)
}

/// So many lines from the one numbered `first`.
pub fn span(text: &str, first: usize, count: usize) -> &str {
    let rest = &text[start_of(text, first)..];
    &rest[..start_of(rest, count.saturating_add(1))]
}

/// Where the line that holds `offset` starts.
pub fn start_before(text: &str, offset: usize) -> usize {
    memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |at| at + 1)
}

/// The newline at or after `offset`, or the end of the text.
pub fn end_after(text: &str, offset: usize) -> usize {
    memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at)
}

/// Splits after `characters` characters.
pub fn split_after(text: &str, characters: usize) -> (&str, &str) {
    if text.len() <= characters {
        return (text, "");
    }
    text.split_at(text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at))
}

/// The offset after so many UTF-16 units. `None` if that is past the end, or within a character.
pub fn after_units(text: &str, mut units: usize) -> Option<usize> {
    let mut characters = text.chars();
    while units > 0 {
        units = units.checked_sub(characters.next()?.len_utf16())?;
    }
    Some(text.len() - characters.as_str().len())
}

/// At most `width` characters of a line, from a little before the byte at `focus`, with `…` where
/// it is cut.
pub fn excerpt(line: &str, focus: usize, width: usize) -> Cow<'_, str> {
    if split_after(line, width).1.is_empty() {
        return line.into();
    }
    let start =
        line[..focus].char_indices().rev().take(width / 4).last().map_or(focus, |(at, _)| at);
    let (shown, rest) = split_after(&line[start..], width);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", mark(start > 0), mark(!rest.is_empty())).into()
}

/// How many bytes both start with, in whole characters.
pub fn common_prefix(a: &str, b: &str) -> usize {
    let (a_chunks, _) = a.as_bytes().as_chunks();
    let (b_chunks, _) = b.as_bytes().as_chunks();
    let chunks = a_chunks.iter().zip(b_chunks);
    let mut length = CHUNK * chunks.take_while(|pair| are_equal(*pair)).count();
    let rest = a.as_bytes()[length..].iter().zip(&b.as_bytes()[length..]);
    length += rest.take_while(|(a, b)| a == b).count();
    (0..=length).rev().find(|&at| a.is_char_boundary(at)).unwrap_or(0)
}

/// How many bytes both end with, in whole characters.
pub fn common_suffix(a: &str, b: &str) -> usize {
    let (_, a_chunks) = a.as_bytes().as_rchunks();
    let (_, b_chunks) = b.as_bytes().as_rchunks();
    let chunks = a_chunks.iter().rev().zip(b_chunks.iter().rev());
    let mut length = CHUNK * chunks.take_while(|pair| are_equal(*pair)).count();
    let a_rest = a.as_bytes()[..a.len() - length].iter().rev();
    let b_rest = b.as_bytes()[..b.len() - length].iter().rev();
    length += a_rest.zip(b_rest).take_while(|(a, b)| a == b).count();
    (0..=length).rev().find(|&length| a.is_char_boundary(a.len() - length)).unwrap_or(0)
}

/// The part of `new` between what it shares with `old` at its start and at its end.
pub fn changed_part(old: &str, new: &str) -> std::ops::Range<usize> {
    let start = common_prefix(old, new);
    start..new.len() - common_suffix(&old[start..], &new[start..])
}

/// Each line with its newline. The standard library's search has no vector instructions on wasm32.
pub fn each(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain([text.len()]);
    let lines = ends.map(move |end| {
        let line = &text[start..end];
        start = end;
        line
    });
    lines.filter(|line| !line.is_empty())
}

/// Each line behind its number and a tab, and ended.
pub fn numbered(text: &str, first: usize) -> String {
    let mut numbered = String::with_capacity(text.len() + NUMBER_BYTES * count(text));
    let mut digits = itoa::Buffer::new();
    for (number, line) in (first..).zip(each(text)) {
        numbered.push_str(digits.format(number));
        numbered.push('\t');
        numbered.push_str(line);
    }
    if text.is_empty() || text.ends_with('\n') { numbered } else { numbered + "\n" }
}

fn are_equal((a, b): (&[u8; CHUNK], &[u8; CHUNK])) -> bool {
    u128::from_ne_bytes(*a) == u128::from_ne_bytes(*b)
}
