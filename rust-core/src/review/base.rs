//! Carries the user's own edits over into a file's base, so that only agents' work shows as changed.

use std::ops::Range;

use crate::text::difference::{Hunk, by_line};

/// The base for `now`, which the user has made from `seen`. What they typed within an agent's lines
/// becomes a part of that hunk. `None` if the base stays as it is.
pub fn following(base: &str, seen: &str, now: &str) -> Option<String> {
    let pending = by_line(base, seen);
    let mut ahead = pending.iter().peekable();
    let mut carried = String::new();
    let mut copied = 0;
    // The ends of the last pending hunk that was passed, in the base and in `seen`.
    let mut passed = (0, 0);
    for Hunk { old: replaced, new: typed } in by_line(seen, now) {
        while let Some(hunk) = ahead.next_if(|hunk| hunk.new.end <= replaced.start) {
            passed = (hunk.old.end, hunk.new.end);
        }
        if ahead.peek().is_some_and(|hunk| overlaps(&hunk.new, &replaced)) {
            continue;
        }
        let start = passed.0 + (replaced.start - passed.1);
        append(&mut carried, &base[copied..start]);
        append(&mut carried, &now[typed]);
        copied = start + replaced.len();
    }
    append(&mut carried, &base[copied..]);
    // Among lines that look alike, taking a hunk back can pass for an edit beside it.
    (distance(&carried, now) < distance(base, now)).then_some(carried)
}

fn overlaps(pending: &Range<usize>, edited: &Range<usize>) -> bool {
    edited.start < pending.end && pending.start < edited.end
}

fn append(text: &mut String, lines: &str) {
    if !text.is_empty() && !text.ends_with('\n') && !lines.is_empty() {
        text.push('\n');
    }
    text.push_str(lines);
}

fn distance(old: &str, new: &str) -> usize {
    by_line(old, new).iter().map(|hunk| hunk.old.len() + hunk.new.len()).sum()
}
