//! Carries the user's own edits over into a file's base, so that only agents' work shows as changed.

use std::collections::HashSet;

use crate::text::difference::{Hunk, by_line};

/// The base for `now`, which the user has made from `seen`. Where they only touched an agent's lines
/// up, as a formatter does, that becomes a part of its hunk. `None` if the base stays as it is.
pub fn following(base: &str, seen: &str, now: &str) -> Option<String> {
    let pending = by_line(base, seen);
    let mut carried = String::new();
    let mut copied = 0;
    for Hunk { old: replaced, new: typed } in by_line(seen, now) {
        let passed = pending.partition_point(|hunk| hunk.new.end <= replaced.start);
        let reached = pending.partition_point(|hunk| hunk.new.start < replaced.end).max(passed);
        let overlapped = &pending[passed..reached];
        if let (Some(first), Some(last)) = (overlapped.first(), overlapped.last()) {
            let original = &base[first.old.start..last.old.end];
            let within = replaced.start.max(first.new.start)..replaced.end.min(last.new.end);
            if is_touch_up(original, &seen[within], &now[typed.clone()]) {
                continue;
            }
        }
        // A hunk of which a part is left keeps its old lines.
        let start = match overlapped.first() {
            Some(hunk) if hunk.new.start < replaced.start => hunk.old.end,
            _ => in_base(&pending[..passed], replaced.start),
        };
        let end = match overlapped.last() {
            Some(hunk) if replaced.end < hunk.new.end => hunk.old.start,
            _ => in_base(&pending[..reached], replaced.end),
        };
        let start = start.max(copied);
        append(&mut carried, &base[copied..start]);
        append(&mut carried, &now[typed]);
        copied = end.max(start);
    }
    append(&mut carried, &base[copied..]);
    // Among lines that look alike, taking a hunk back can pass for an edit beside it.
    (distance(&carried, now) < distance(base, now)).then_some(carried)
}

/// Where a place lies in the base, that comes after these hunks and is in no other.
fn in_base(before: &[Hunk], place: usize) -> usize {
    before.last().map_or(place, |hunk| hunk.old.end + (place - hunk.new.end))
}

/// Whether `typed` has no words, or at least half of those that the agent brought in.
fn is_touch_up(original: &str, agents: &str, typed: &str) -> bool {
    let typed = words(typed);
    let all = words(agents);
    let brought = &all - &words(original);
    let own = if brought.is_empty() { all } else { brought };
    typed.is_empty() || !agents.is_empty() && 2 * own.intersection(&typed).count() >= own.len()
}

fn words(text: &str) -> HashSet<&str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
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
