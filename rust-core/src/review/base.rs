//! Carries the user's own edits over into a file's base, so that only agents' work shows as changed.

use std::collections::HashSet;
use std::ops::Range;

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
        copied = end.max(start);
        let typed = &now[typed];
        let replaced = Replaced::new(base, seen, &replaced, overlapped);
        if !replaced.is_touched_up_by(typed) {
            append(&mut carried, typed);
            continue;
        }
        let (before, after) = replaced.own_lines(typed);
        append(&mut carried, &before);
        for hunk in
            overlapped.iter().filter(|hunk| start <= hunk.old.start && hunk.old.end <= copied)
        {
            append(&mut carried, &base[hunk.old.clone()]);
        }
        append(&mut carried, &after);
    }
    append(&mut carried, &base[copied..]);
    // Among lines that look alike, taking a hunk back can pass for an edit beside it.
    (distance(&carried, now) < distance(base, now)).then_some(carried)
}

/// Where a place lies in the base, that comes after these hunks and is in no other.
fn in_base(before: &[Hunk], place: usize) -> usize {
    before.last().map_or(place, |hunk| hunk.old.end + (place - hunk.new.end))
}

/// The lines that one edit of the user's has replaced.
#[derive(Default)]
struct Replaced<'a> {
    agents: Vec<&'a str>,
    others: Vec<&'a str>,
    /// What stood in the place of the agent's.
    original: Vec<&'a str>,
}

impl<'a> Replaced<'a> {
    fn new(base: &'a str, seen: &'a str, range: &Range<usize>, overlapped: &[Hunk]) -> Self {
        let mut replaced = Self::default();
        let mut at = range.start;
        for hunk in overlapped {
            let start = hunk.new.start.max(at);
            replaced.others.extend(seen[at..start].lines());
            at = hunk.new.end.min(range.end);
            replaced.agents.extend(seen[start..at].lines());
            replaced.original.push(&base[hunk.old.clone()]);
        }
        replaced.others.extend(seen[at..range.end].lines());
        replaced
    }

    /// Whether `typed` has no words, or at least half of those that the agent brought in.
    fn is_touched_up_by(&self, typed: &str) -> bool {
        let typed = words(&[typed]);
        let all = words(&self.agents);
        let brought = &all - &words(&self.original);
        let own = if brought.is_empty() { all } else { brought };
        let has_half = !self.agents.is_empty() && 2 * own.intersection(&typed).count() >= own.len();
        !self.original.is_empty() && (typed.is_empty() || has_half)
    }

    /// The lines of a touch-up that are not made from the agent's: those before them, and the rest.
    fn own_lines(&self, typed: &str) -> (String, String) {
        let agents_words = words(&self.agents);
        let other_words = words(&self.others);
        let other_lines: HashSet<&str> = self.others.iter().map(|line| line.trim()).collect();
        let usual_count = agents_words.len().div_ceil(self.agents.len().max(1));
        let is_own = |line: &&str| {
            let all = words(&[line]);
            let shared = all.intersection(&agents_words).count();
            let is_like_others = all.intersection(&other_words).count() > shared;
            let is_unlike = 2 * shared < all.len().min(usual_count.max(1));
            is_like_others || is_unlike || other_lines.contains(line.trim())
        };
        let before: String = typed.split_inclusive('\n').take_while(is_own).collect();
        let after = typed[before.len()..].split_inclusive('\n').filter(is_own).collect();
        (before, after)
    }
}

fn words<'a>(texts: &[&'a str]) -> HashSet<&'a str> {
    let pieces = texts.iter().flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric()));
    pieces.filter(|word| !word.is_empty()).collect()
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
