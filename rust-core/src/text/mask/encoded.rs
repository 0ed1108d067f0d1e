//! Base64 that holds a credential, also where it is wrapped over several lines.

use std::ops::Range;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

use super::{KNOWN, Known, Secret, run};

/// Encoders wrap at 60 characters or more.
const NARROWEST_WRAP: usize = 60;
/// No credential is shorter than what this many characters encode.
const SHORTEST: usize = 16;
const SHORTEST_DECODED: usize = SHORTEST / 4 * 3;
const LENIENT: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

pub(super) fn find(text: &[u8], known: &Known, found: &mut Vec<Secret>) {
    let mut at = 0;
    while at < text.len() {
        at += run(&text[at..], |byte| !is_digit(byte));
        let start = at;
        at = end_of_block(text, start);
        if at - start >= SHORTEST && holds_credential(&text[start..at], known) {
            found.extend(lines_of(text, start..at).map(|range| Secret { range, kind: KNOWN }));
        }
    }
}

/// Whether base64 at the end of a line may go on in the next.
pub fn may_go_on(line: &[u8]) -> bool {
    line.last_chunk::<NARROWEST_WRAP>().is_some_and(|end| end.iter().copied().all(is_digit))
}

fn end_of_block(text: &[u8], mut at: usize) -> usize {
    loop {
        let width = run(&text[at..], is_digit);
        at += width;
        let goes_on = matches!(text[at..], [b'\n', next, ..] if is_digit(next));
        if width < NARROWEST_WRAP || !goes_on {
            return at;
        }
        at += 1;
    }
}

fn lines_of(text: &[u8], block: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = block.start;
    text[block].split(|byte| *byte == b'\n').map(move |line| {
        let range = start..start + line.len();
        start = range.end + 1;
        range
    })
}

/// A word may stand right before the base64, so each of the four ways to group it is tried.
fn holds_credential(block: &[u8], known: &Known) -> bool {
    let standard = |byte: &u8| match byte {
        b'\n' => None,
        b'-' => Some(b'+'),
        b'_' => Some(b'/'),
        other => Some(*other),
    };
    let digits: Vec<u8> = block.iter().filter_map(standard).collect();
    (0..4).any(|skipped| {
        let grouped = &digits[skipped..];
        let whole = grouped.len() - usize::from(grouped.len() % 4 == 1);
        let decoded = LENIENT.decode(&grouped[..whole]).unwrap_or_default();
        has_text(&decoded) && !super::find(&decoded, known).is_empty()
    })
}

fn has_text(decoded: &[u8]) -> bool {
    decoded.split(|byte| !byte.is_ascii_graphic()).any(|word| word.len() >= SHORTEST_DECODED)
}

fn is_digit(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}
