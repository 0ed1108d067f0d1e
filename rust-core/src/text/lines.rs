//! Counting, finding and cutting lines. Lines count from 1, and a final newline starts no new one.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memrchr};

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
    offsets.scan((0, 1), |(last, line), offset| {
        *line += newlines(&text[*last..offset]);
        *last = offset;
        Some(*line)
    })
}

/// Where line `number` starts, or the end of the text.
pub fn start_of(text: &str, number: usize) -> usize {
    let Some(skipped) = number.checked_sub(2) else { return 0 };
    memchr_iter(b'\n', text.as_bytes()).nth(skipped).map_or(text.len(), |at| at + 1)
}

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

/// At most `width` characters of a line, from a little before the byte at `focus`, with `…` where it is cut.
pub fn excerpt(line: &str, focus: usize, width: usize) -> Cow<'_, str> {
    if split_after(line, width).1.is_empty() {
        return line.into();
    }
    let start = line[..focus].char_indices().rev().take(width / 4).last().map_or(focus, |(at, _)| at);
    let (shown, rest) = split_after(&line[start..], width);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", mark(start > 0), mark(!rest.is_empty())).into()
}

/// On wasm32 `==` compares byte by byte.
pub fn same(a: &[u8], b: &[u8]) -> bool {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
    a.len() == b.len() && a_rest == b_rest && a.iter().zip(b).all(are_equal)
}

fn are_equal((a, b): (&[u8; 16], &[u8; 16])) -> bool {
    u128::from_ne_bytes(*a) == u128::from_ne_bytes(*b)
}

/// How many bytes both start with, in whole characters.
pub fn common_prefix(a: &str, b: &str) -> usize {
    let chunks = a.as_bytes().as_chunks().0.iter().zip(b.as_bytes().as_chunks().0);
    let mut length = 16 * chunks.take_while(|pair| are_equal(*pair)).count();
    length += a.as_bytes()[length..].iter().zip(&b.as_bytes()[length..]).take_while(|(a, b)| a == b).count();
    (0..=length).rev().find(|&at| a.is_char_boundary(at)).unwrap_or(0)
}

/// How many bytes both end with, in whole characters.
pub fn common_suffix(a: &str, b: &str) -> usize {
    let chunks = a.as_bytes().as_rchunks().1.iter().rev().zip(b.as_bytes().as_rchunks().1.iter().rev());
    let mut length = 16 * chunks.take_while(|pair| are_equal(*pair)).count();
    let rest = a.as_bytes()[..a.len() - length].iter().rev().zip(b.as_bytes()[..b.len() - length].iter().rev());
    length += rest.take_while(|(a, b)| a == b).count();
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
    ends.map(move |end| &text[std::mem::replace(&mut start, end)..end]).filter(|line| !line.is_empty())
}

/// Each line behind its number and a tab, and ended.
pub fn numbered(text: &str, first: usize) -> String {
    let (mut numbered, mut digits) = (String::with_capacity(text.len() + 7 * count(text)), itoa::Buffer::new());
    for (number, line) in (first..).zip(each(text)) {
        numbered.extend(digits.format(number).chars().chain(['\t']));
        numbered.push_str(line);
    }
    if text.is_empty() || text.ends_with('\n') { numbered } else { numbered + "\n" }
}
