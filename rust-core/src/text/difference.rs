//! Where two texts differ, by line and then by word. Whatever lies between the differences is
//! shared.
//!
//! The three-way merge is not a library's, because it has to take changes to neighbouring lines.
//! `diffy` 0.5.2, like `git merge-file`, reports a conflict unless an unchanged line is between
//! them.

use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, InternedInput};

use super::doubt;
use super::lines::{common_prefix, common_suffix};

/// Past this size a changed block is not compared word by word.
const MAX_WORD_DIFF_BYTES: usize = 64 << 10;

/// The byte ranges of one difference in the old and the new text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The finest differences, in order.
pub fn by_word(old: &str, new: &str) -> Vec<Hunk> {
    let mut hunks = vec![];
    for block in by_line(old, new) {
        let old_lines = lines_of(old, &block.old);
        let new_lines = lines_of(new, &block.new);
        let is_large = block.old.len() + block.new.len() > MAX_WORD_DIFF_BYTES;
        if is_large && old_lines.clone().count() == new_lines.clone().count() {
            for (old_line, new_line) in old_lines.zip(new_lines) {
                refine(old, new, Hunk { old: old_line, new: new_line }, &mut hunks);
            }
        } else {
            refine(old, new, block, &mut hunks);
        }
    }
    hunks
}

/// The runs of whole lines that differ, in order.
pub fn by_line(old: &str, new: &str) -> Vec<Hunk> {
    let start = super::lines::start_before(old, common_prefix(old, new));
    let shared_end = &old[old.len() - common_suffix(&old[start..], &new[start..])..];
    let shared_lines = shared_end.find('\n').map_or(0, |at| shared_end.len() - at - 1);
    let middle =
        Hunk { old: start..old.len() - shared_lines, new: start..new.len() - shared_lines };
    compare(old, new, &middle, Algorithm::Histogram, |text| text.split_inclusive('\n').collect())
}

/// `ours`, with what turns `base` into `theirs` merged in. Changes to neighbouring lines do not
/// clash, unless that would join two lines or repeat some. The error is the offset in `ours` of a
/// change that does, or that leaves in doubt where one of theirs belongs.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Result<String, usize> {
    let our_hunks = by_line(base, ours);
    let their_hunks = by_line(base, theirs);
    let mut edits = vec![];
    for Hunk { old, new } in our_hunks.iter().cloned() {
        edits.push(Edit { in_base: old, start_in_ours: Some(new.start), text: &ours[new] });
    }
    for Hunk { old, new } in their_hunks.iter().cloned() {
        edits.push(Edit { in_base: old, start_in_ours: None, text: &theirs[new] });
    }
    edits.sort_by_key(|edit| (edit.in_base.start, edit.in_base.end));
    drop_repeats(&mut edits);
    for (first, second) in edits.iter().zip(edits.iter().skip(1)) {
        if first.clashes_with(second) {
            return Err(first.start_in_ours.or(second.start_in_ours).unwrap_or(0));
        }
    }
    if let Some(hunk) = doubt::cast_by(base, ours, &our_hunks, &their_hunks) {
        return Err(hunk.new.start);
    }

    let mut merged = String::new();
    let mut copied = 0;
    for edit in edits {
        merged.extend([&base[copied..edit.in_base.start], edit.text]);
        copied = edit.in_base.end;
    }
    Ok(merged + &base[copied..])
}

/// What both sides have done alike is done once. Where one edit includes another, the larger stays.
fn drop_repeats(edits: &mut Vec<Edit>) {
    edits.dedup_by(|a, b| a.in_base == b.in_base && a.text == b.text);
    edits.dedup_by(|later, earlier| {
        if later.includes(earlier) {
            std::mem::swap(later, earlier);
        }
        earlier.includes(later)
    });
}

/// What one side of a merge has put in place of some lines of the base.
struct Edit<'a> {
    in_base: Range<usize>,
    text: &'a str,
    /// `None` for an edit of theirs.
    start_in_ours: Option<usize>,
}

impl Edit<'_> {
    /// Whether this replaces some lines just as `other` does, and those before or after them too.
    fn includes(&self, other: &Self) -> bool {
        let is_replacement = !other.in_base.is_empty() && other.text.ends_with('\n');
        let starts_alike = self.in_base.start == other.in_base.start && self.starts_with(other);
        let ends_alike = self.in_base.end == other.in_base.end && self.ends_with(other);
        is_replacement && self.in_base.len() > other.in_base.len() && (starts_alike || ends_alike)
    }

    fn starts_with(&self, other: &Self) -> bool {
        self.text.starts_with(other.text)
    }

    /// Only whole lines count.
    fn ends_with(&self, other: &Self) -> bool {
        let rest = self.text.strip_suffix(other.text);
        rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('\n'))
    }

    fn clashes_with(&self, next: &Self) -> bool {
        if self.in_base.end > next.in_base.start || self.in_base == next.in_base {
            return true;
        }
        // Only a text's last line can lack its ending, and nothing may be put after that.
        let is_open_ended = !self.text.is_empty() && !self.text.ends_with('\n');
        // Lines that one side adds may be those that the other has added along with its own edit.
        let may_repeat = self.in_base.is_empty() && next.starts_with(self)
            || next.in_base.is_empty() && self.ends_with(next);
        let are_neighbours = self.in_base.end == next.in_base.start;
        are_neighbours && (is_open_ended && !next.text.is_empty() || may_repeat)
    }
}

fn lines_of<'a>(
    text: &'a str,
    range: &Range<usize>,
) -> impl Iterator<Item = Range<usize>> + Clone + use<'a> {
    text[range.clone()].split_inclusive('\n').scan(range.start, |start, line| {
        *start += line.len();
        Some(*start - line.len()..*start)
    })
}

/// Adds the differences within a block of changed lines to `hunks`.
fn refine(old: &str, new: &str, mut block: Hunk, hunks: &mut Vec<Hunk>) {
    let prefix = common_prefix(&old[block.old.clone()], &new[block.new.clone()]);
    block.old.start += prefix;
    block.new.start += prefix;
    let suffix = common_suffix(&old[block.old.clone()], &new[block.new.clone()]);
    block.old.end -= suffix;
    block.new.end -= suffix;
    if block.old.len() + block.new.len() > MAX_WORD_DIFF_BYTES {
        hunks.push(block);
    } else {
        hunks.extend(compare(old, new, &block, Algorithm::Myers, words));
    }
}

/// Runs of ASCII letters and digits, and every other character alone.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = vec![];
    while let Some(first) = text.chars().next() {
        let ascii_length = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let (word, rest) = text.split_at(ascii_length.max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}

fn compare(
    old: &str,
    new: &str,
    within: &Hunk,
    algorithm: Algorithm,
    split: fn(&str) -> Vec<&str>,
) -> Vec<Hunk> {
    let old_tokens = split(&old[within.old.clone()]);
    let new_tokens = split(&new[within.new.clone()]);
    let mut input = InternedInput::default();
    input.update_before(old_tokens.iter().copied());
    input.update_after(new_tokens.iter().copied());
    let mut diff = Diff::compute(algorithm, &input);
    diff.postprocess_no_heuristic(&input);
    // A token is a slice of its text, so its address gives its offset.
    let bytes = |text: &str, tokens: &[&str], range: Range<u32>, end: usize| {
        let at = |index: u32| {
            tokens
                .get(index as usize)
                .map_or(end, |token| token.as_ptr().addr() - text.as_ptr().addr())
        };
        at(range.start)..at(range.end)
    };
    let hunk = |hunk: gix_imara_diff::Hunk| Hunk {
        old: bytes(old, &old_tokens, hunk.before, within.old.end),
        new: bytes(new, &new_tokens, hunk.after, within.new.end),
    };
    diff.hunks().map(hunk).collect()
}
