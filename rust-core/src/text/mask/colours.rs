//! Finds credentials in a log that was written for a terminal, where a colour code stands right
//! before a value, or between it and its name.

use memchr::memchr;

use super::{Known, Secret, find_as_it_stands, run};
use crate::text::offsets::OffsetMap;

const ESCAPE: u8 = 0x1B;

pub fn find(text: &[u8], known: &Known, found: &mut Vec<Secret>) {
    let mut plain = vec![];
    let mut map = OffsetMap::default();
    let mut copied = 0;
    while let Some(start) = memchr(ESCAPE, &text[copied..]).map(|at| copied + at) {
        plain.extend(&text[copied..start]);
        copied = start + code_length(&text[start..]);
        map.push(start..copied, plain.len()..plain.len());
    }
    if map.is_empty() {
        return;
    }
    plain.extend(&text[copied..]);
    let in_text = |Secret { range, kind }| Secret {
        range: map.source_or_start(range.start)..map.source_or_start(range.end - 1) + 1,
        kind,
    };
    let in_plain = find_as_it_stands(&plain, known);
    found.extend(in_plain.into_iter().filter(|secret| !secret.range.is_empty()).map(in_text));
}

/// The length of the control code at the start of `text`, whose first byte is an escape.
fn code_length(text: &[u8]) -> usize {
    let [_, b'[', rest @ ..] = text else { return 1 };
    let numbers = run(rest, |byte| byte.is_ascii_digit() || b";:?".contains(&byte));
    "\x1B[".len() + numbers + usize::from(rest.get(numbers).is_some_and(u8::is_ascii_alphabetic))
}
